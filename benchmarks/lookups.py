"""The time of the same look-ups in a text ten times as long, and how many named entities `of` finds.

python benchmarks/lookups.py [bundled|fast|FOLDER]
"""

import sys

from common import articles, pipeline, report, timed
from spacy import load

from spacy_ilpcoref.annotations.clusters import read_clusters, write_clusters

WORDS = 3000


def repeated(nlp, doc, times):
    """The text several times over, each time with clusters of its own."""
    whole = nlp.make_doc(doc.text * times)
    assert len(whole) == len(doc) * times
    clusters = [
        [m._replace(start=m.start + shift, end=m.end + shift, head=m.head + shift) for m in members]
        for shift in range(0, len(whole), len(doc))
        for members in read_clusters(doc)
    ]
    write_clusters(whole, "coref_clusters", clusters)
    return whole


def seconds(doc):
    """For the first words alone. The fastest of five rounds leaves out the building of the index."""
    spans = [doc[start : start + 20] for start in range(0, WORDS, 20)]
    work = {
        "token._.coref": lambda: [token._.coref for token in doc[:WORDS]],
        "of": lambda: [doc._.coref.of(doc[start : start + 2]) for start in range(WORDS)],
        "resolved_text(span)": lambda: [doc._.coref.resolved_text(span) for span in spans],
        "must_link": lambda: [doc._.coref.must_link(span[:9], span[9:]) for span in spans],
    }
    return {name: min(timed(each)[0] for _ in range(5)) for name, each in work.items()}


def named_entities(scores, texts):
    nlp = load("en_core_web_sm")
    nlp.add_pipe("ilp_coref", config={"scores": scores, "singletons": True})
    kinds = ("PERSON", "ORG", "GPE")
    ents = [ent for doc in nlp.pipe(texts) for ent in doc.ents if ent.label_ in kinds]
    exact, named = sum(e._.coref is not None for e in ents), sum(e.doc._.coref.of(e) is not None for e in ents)
    return {"people, organisations and places": len(ents), "span._.coref": exact, "of": named}


def main(scores="fast"):
    nlp, texts = pipeline(scores=scores), articles()[:6]
    doc = nlp(" ".join(" ".join(texts).split()) + " ")
    short, long = (seconds(repeated(nlp, doc, times)) for times in (1, 10))
    report("lookups", {name: long[name] / short[name] for name in short} | {"ents": named_entities(scores, texts)})


if __name__ == "__main__":
    main(*sys.argv[1:])
