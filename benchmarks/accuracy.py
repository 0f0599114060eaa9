"""The accuracy of some scorers on a split: python benchmarks/accuracy.py dev|test [FOLDER]"""

import sys
from dataclasses import replace
from pathlib import Path

from common import CORPORA, CORPUS, ROOT, pipeline, report

from spacy_ilpcoref.decoding.confidence import CALIBRATION, confidences
from spacy_ilpcoref.evaluation import probes
from spacy_ilpcoref.metrics import compare
from spacy_ilpcoref.pipeline.decoders import best_first, joint
from spacy_ilpcoref.scores import connect
from spacy_ilpcoref.training.tuning import decode, judge, score_corpus


def decoders(documents, singletons):
    """The default decoder and best-first, on the same scores."""
    greedy, program = (
        judge(documents, decode(documents, make()), singletons=singletons) for make in (best_first, joint)
    )
    return {"CoNLL": program.f1(), "best-first": greedy.f1(), "p": compare(greedy, program)["p"]}


def without_grammar(documents):
    def f1(**emptied):
        changed = [document._replace(facts=replace(document.facts, **emptied)) for document in documents]
        return judge(changed, decode(changed, joint())).f1()

    return {"no agreement": f1(grammar_attributes={}), "no binding": f1(grammar_must_link=[], grammar_cannot_link=[])}


def confidence_curve(documents):
    """Precision and recall of MUC's links as min_confidence rises."""
    solutions, curve = decode(documents, joint()), {}
    beliefs = [confidences(d.scores, s.entities, CALIBRATION) for d, s in zip(documents, solutions)]
    for tenth in range(10):
        thinned = []
        for solution, belief in zip(solutions, beliefs):
            kept, first = (belief >= tenth / 10).nonzero()[0].tolist(), {}
            firsts = [first.setdefault(solution.entities[mention], mention) for mention in kept]
            thinned.append(replace(solution, entities=connect(len(belief), firsts, kept)))
        curve[tenth / 10] = judge(documents, thinned, singletons=False).figures()["muc"]
    return curve


def main(split, scores="bundled"):
    figures = {}
    for name in ("gum", "litbank", "ontogum"):
        documents = score_corpus(scores, CORPUS / f"{name}-{split}.spacy")
        figures[name] = decoders(documents, singletons=name != "ontogum")
        if scores == "bundled" and name != "ontogum" and split == "dev":
            figures[name] |= without_grammar(documents)
        if scores == "bundled" and name == "gum":
            figures["curve"] = confidence_curve(documents)
    documents = score_corpus(scores, CORPUS / f"ontogum-{split}.spacy", scheme="gum")
    figures["ontogum, default scheme"] = decoders(documents, singletons=False)
    if split == "test":  # these sets only measure
        nlp = pipeline(scores=scores, singletons=True)
        figures["gap"] = probes.score_gap(nlp, CORPORA / "gap" / "gap-validation.tsv")
        for path in sorted((CORPORA / "winobias").glob("*.dev")):
            figures[path.name] = probes.score_winobias(nlp, path)
        figures["links"] = probes.score_links(nlp, ROOT / "benchmarks" / "links.jsonl")
    report(f"accuracy-{split}-{Path(scores).parent.name or scores}", figures)


if __name__ == "__main__":
    main(*sys.argv[1:])
