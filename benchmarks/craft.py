"""The learning curve of fine-tuning on CRAFT: python benchmarks/craft.py dev|test [bundled|fast|FOLDER [ARTICLES...]]

Figures are CoNLL F1, and a triple has the 95% bootstrap interval over documents. The scorers stay in training/craft.
"""

import shutil
import sys
from functools import partial
from pathlib import Path

from accuracy import conll, resolve
from common import CORPUS, ROOT, pipeline, report, timed

from spacy_ilpcoref.formats.registry import read_corpus
from spacy_ilpcoref.pipeline.memory import sharing_encodings
from spacy_ilpcoref.training.corpora import CRAFT_SIZES
from spacy_ilpcoref.training.finetuning import Options, finetune


def measure(scores, split, scheme=None):
    """CRAFT marks no singletons, so they count on GUM alone."""
    nlp = pipeline(scores=str(scores), scheme=scheme, singletons=True)
    craft, gum = (resolve(nlp, list(read_corpus(CORPUS / f"{name}.spacy"))) for name in (f"craft-{split}", "gum-dev"))
    return {f"craft {split}": conll(craft, singletons=False), "gum dev": conll(gum)}


def train(scores, articles):
    """What `ilpcoref finetune` does by default. Returns the scorers' folder and the CPU minutes."""
    output = ROOT / "training" / "craft" / f"{Path(scores).name}-{articles}"
    shutil.rmtree(output, ignore_errors=True)
    corpora = CORPUS / f"craft-train-{articles}.spacy", CORPUS / "craft-dev.spacy"
    seconds, _ = timed(lambda: finetune(*corpora, output, Options(scores=scores), partial(print, file=sys.stderr)))
    return output, round(seconds / 60, 1)


def main(split, scores="bundled", *sizes):
    with sharing_encodings():  # for measuring; `finetune` starts with a memory of its own, so its time is whole
        figures = {"0": measure(scores, split), "0, scheme ontonotes": measure(scores, split, "ontonotes")}
        for articles in sizes or CRAFT_SIZES:
            output, minutes = train(scores, articles)
            figures[str(articles)] = measure(output, split) | {"cpu minutes": minutes}
    report(f"craft-{split}-{Path(scores).name}", figures)


if __name__ == "__main__":
    main(*sys.argv[1:])
