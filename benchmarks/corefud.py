"""The CRAC shared tasks' job on GUM: python benchmarks/corefud.py dev|test [bundled|fast|FOLDER]

It runs `ilpcoref resolve` on the split's CoNLL-U, checks the output with UD's validator and udapi, and scores it in
each way. A triple is a CoNLL F1 with its 95% bootstrap interval.
"""

import re
import sys
from pathlib import Path

import udapi
from common import CORPORA, RESULTS, interval, report
from udtools import Validator

from spacy_ilpcoref.cli import main as ilpcoref
from spacy_ilpcoref.evaluation.responses import score_documents
from spacy_ilpcoref.formats.registry import read_corpus
from spacy_ilpcoref.metrics.measures import f1_of


def split_files(split):
    sections = re.split(r"(?m)^## *(\w+)", (CORPORA / "gum" / "splits.md").read_text(encoding="utf-8"))
    names = re.findall(r"GUM_\w+", sections[sections.index(split) + 1])
    return [CORPORA / "gum" / "dep" / f"{name}.conllu" for name in names if "_reddit_" not in name]


def main(split, scores="bundled"):
    name, paths = f"corefud-{split}-{Path(scores).name}", split_files(split)
    output = RESULTS / f"{name}.conllu"
    settings = ["--set", f"scores={scores}", "--set", "singletons=true"]
    if status := ilpcoref(["resolve", *map(str, paths), "--output", str(output), *settings]):
        sys.exit(status)
    keys = [document for path in paths for document in read_corpus(path)]
    pairs = list(zip(keys, read_corpus(output), strict=True))
    state = Validator(lang="en", level=2, check_coref=True).validate_files([str(output)])
    figures = {"documents": len(pairs), "valid": state.passed()}
    figures["mentions"] = sum(len(response.mentions) for _, response in pairs)
    figures["mentions that udapi reads"] = len(udapi.Document(str(output)).coref_mentions)
    for match in ("head", "partial", "exact"):
        for singletons in (False, True):
            counts = score_documents(pairs, match=match, singletons=singletons).counts
            title = f"{match} match, {'with' if singletons else 'without'} singletons"
            figures[title] = interval(counts, lambda total: f1_of(total, "conll"))
    report(name, figures)


if __name__ == "__main__":
    main(*sys.argv[1:])
