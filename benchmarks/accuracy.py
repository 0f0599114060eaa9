"""The accuracy of a model on a split: python benchmarks/accuracy.py dev|test [bundled|fast|FOLDER [numpy|onnx]]

Figures are percentages. A triple is a figure with its 95% bootstrap interval.
"""

import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from common import CORPORA, CORPUS, ROOT, interval, pipeline, report, share

from spacy_ilpcoref.annotations.corpus import to_doc, to_document
from spacy_ilpcoref.evaluation import probes
from spacy_ilpcoref.evaluation.gold import bare_copy
from spacy_ilpcoref.evaluation.pronouns import pronoun_results
from spacy_ilpcoref.formats.registry import read_corpus
from spacy_ilpcoref.lang import packaged_language
from spacy_ilpcoref.metrics import evaluate
from spacy_ilpcoref.metrics.measures import f1_of
from spacy_ilpcoref.training.distillation.sources import read_sources

ENGLISH = packaged_language("en")
PRONOUNS = {
    "he": "he him his himself",
    "she": "she her hers herself",
    "it": "it its itself",
    "they": "they them their theirs themselves",
}


def resolve(nlp, keys):
    """Each key with the pipeline's response to its bare words, in the key's annotation scheme."""
    docs = nlp.pipe(bare_copy(to_doc(key, nlp.vocab)) for key in keys)
    return [(key, to_document(doc, key.name)) for key, doc in zip(keys, docs)]


def conll(pairs, *, singletons=True):
    counts = evaluate(((key.clusters(), response.clusters()) for key, response in pairs), singletons=singletons).counts
    return interval(counts, lambda total: f1_of(total, "conll"))


def answers(pairs):
    """For each document, its third-person pronouns with whether they are right."""
    return [list(pronoun_results(key, response, ENGLISH)) for key, response in pairs]


def by_pronoun(pairs):
    found = answers(pairs)
    kinds = {name: words.split() for name, words in PRONOUNS.items()}
    figures = {
        name: share([[right for word, right in each if word in words] for each in found])
        for name, words in kinds.items()
    }
    return figures | {"all": share([[right for _, right in each] for each in found])}


def grouped(pairs, part):
    groups = defaultdict(list)
    for key, response in pairs:
        groups[part(key.name)].append((key, response))
    return sorted(groups.items())


def by_genre(pairs):
    """A genre has two documents, so its pronouns are resampled, and its CoNLL F1 gets no interval."""
    return {
        genre: {
            "CoNLL": conll(members)[0],
            "pronouns": share([[right] for each in answers(members) for _, right in each]),
        }
        for genre, members in grouped(pairs, lambda name: name.split("_")[1])
    }


def confidence_curve(pairs, nlp):
    """Precision and recall of MUC's links as min_confidence rises."""
    docs, curve = list(nlp.pipe(bare_copy(to_doc(key, nlp.vocab)) for key, _ in pairs)), {}
    for least in (0, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9):
        responses = [
            [[(m.start, m.end) for m, belief in zip(c, c.confidences) if belief >= least] for c in doc._.coref.clusters]
            for doc in docs
        ]
        sides = zip((key.clusters() for key, _ in pairs), responses)
        curve[least] = evaluate(sides, singletons=False).figures()["muc"]
    return curve


def held_out(nlp):
    """The model-labelled passages and the model-written texts that train nothing."""
    sources, figures = read_sources(ROOT / "assets", CORPORA), {}
    for group in ("labels", "written"):
        pairs = resolve(nlp, [passage.document for passage in dict(sources[group]())[f"{group}-dev"]])
        figures[f"{group}, by pronoun"] = by_pronoun(pairs)
        if group == "labels":
            by_source = grouped(pairs, lambda name: name.rsplit(":", 2)[1])
            figures["labels, by source"] = {source: by_pronoun(members)["all"] for source, members in by_source}
    return figures


def short_texts(nlp):
    """These sets only measure."""
    figures = {"gap": probes.score_gap(nlp, CORPORA / "gap" / "gap-validation.tsv")}
    for path in sorted((CORPORA / "winobias").glob("*.dev")):
        figures[path.name] = probes.score_winobias(nlp, path)
    for name in ("links", "everyday"):
        figures[name] = probes.score_links(nlp, ROOT / "benchmarks" / f"{name}.jsonl")
    return figures


def main(split, scores="bundled", runtime="numpy"):
    nlp, figures = pipeline(scores=scores, runtime=runtime, singletons=True), {}
    keys = {name: list(read_corpus(CORPUS / f"{name}-{split}.spacy")) for name in ("gum", "litbank", "ontogum")}
    pairs = {name: resolve(nlp, documents) for name, documents in keys.items()}
    pairs["ontogum, default scheme"] = resolve(nlp, [replace(key, scheme="gum") for key in keys["ontogum"]])
    for name, found in pairs.items():
        figures[name] = conll(found, singletons=not name.startswith("ontogum"))
    figures["gum, by pronoun"] = by_pronoun(pairs["gum"])
    figures |= {f"gum, {genre}": found for genre, found in by_genre(pairs["gum"]).items()}
    if split == "test":
        figures |= short_texts(nlp) | {"curve": confidence_curve(pairs["gum"], nlp)}
    else:
        figures |= held_out(nlp)
    report(f"accuracy-{split}-{Path(scores).name}-{runtime}", figures)


if __name__ == "__main__":
    main(*sys.argv[1:])
