"""How far resolved text can be trusted: python benchmarks/replacements.py dev|test|cases [bundled|fast|FOLDER]

Figures are percentages. A triple is a figure with its 95% bootstrap interval over documents.
"""

import json
import re
import sys
from functools import cache
from pathlib import Path

from common import CORPUS, ROOT, interval, pipeline, report

from spacy_ilpcoref.annotations.corpus import to_doc
from spacy_ilpcoref.evaluation.gold import bare_copy
from spacy_ilpcoref.evaluation.replacements import Key, calibration, figures, outcomes
from spacy_ilpcoref.formats.registry import read_corpus
from spacy_ilpcoref.output.entities import entities_of


def precision_and_reach(documents, threshold=None):
    rows = [figures(found, threshold) for found in documents]
    result = {"replaced": sum(row["replaced"] for row in rows)}
    for name, whole in (("precision", "replaced"), ("reach", "pronouns")):
        counts = [(row["right"], row[whole]) for row in rows if row[whole]]
        result[name] = interval(counts, lambda total: total[..., 0] / total[..., 1]) if counts else None
    return result


def split_antecedents(pairs):
    """Of the entities whose first mention is a third-person pronoun and that have parts."""
    counts = {"marked": 0, "found": 0, "right": 0}
    for reference, doc in pairs:
        key, found = Key(reference), entities_of(doc, doc._.coref.prefix)
        for name, entities in (("marked", key.entities), ("found", found)):
            for cluster, (first, *_) in enumerate(entities.index.members):
                if (pronoun := entities.namer.pronoun(first)) and pronoun.person == "3" and entities.parts(cluster):
                    counts[name] += 1
                    counts["right"] += name == "found" and key.has_parts(first, found, cluster)
    return counts


def corpus(nlp, name):
    """In GUM, a name must have the edges of a gold mention. The partial corpora are matched by head."""
    references = [to_doc(document, nlp.vocab) for document in read_corpus(CORPUS / f"{name}.spacy")]
    pairs, is_gum = list(zip(references, nlp.pipe(map(bare_copy, references)))), name.startswith("gum")
    documents = [list(outcomes(*pair, exact=is_gum)) for pair in pairs]
    result = {name: precision_and_reach(documents)}
    for pronoun in ("he", "she", "it", "they"):
        result[f"{name}, {pronoun}"] = precision_and_reach([[o for o in d if o.pronoun == pronoun] for d in documents])
    for threshold in (0, 0.5, 0.7, 0.9):
        result[f"{name}, from {threshold}"] = precision_and_reach(documents, threshold)
    result[f"{name}, calibration error"] = calibration([outcome for found in documents for outcome in found])
    return result | ({f"{name}, split antecedents": split_antecedents(pairs)} if is_gum else {})


def cases(name):
    return [json.loads(line) for line in (ROOT / "benchmarks" / f"{name}.jsonl").read_text("utf-8").splitlines()]


def short_texts(scores):
    """The cases of rewrites.jsonl that have marks need no model, and are tests."""
    nlp_with = cache(lambda markup=None: pipeline(scores=scores, markup=markup))

    def is_rewritten(case):
        text = nlp_with(**case.get("config", {}))(case["text"])._.coref.resolved_text(**case.get("options", {}))
        is_equal = text == case.get("resolved", case["text"] if case.get("unchanged") else text)
        return (
            is_equal
            and all(s in text for s in case.get("has", ()))
            and not any(s in text for s in case.get("never", ()))
        )

    def has_parts(case):
        doc, place = nlp_with()(case["text"]), re.search(rf"\b{case['plural']}\b", case["text"])
        cluster = doc.char_span(*place.span())._.coref
        return cluster is not None and [part.main.text for part in cluster.parts] == case["members"]

    unmarked, result = [case for case in cases("rewrites") if "[a:" not in case["text"]], {}
    for name, chosen, passes in (("rewrites", unmarked, is_rewritten), ("groups", cases("groups"), has_parts)):
        failed = [case.get("kind", case["text"]) for case in chosen if not passes(case)]
        result[name] = {"passed": len(chosen) - len(failed), "cases": len(chosen), "failed": failed}
    return result


def main(split, scores="bundled"):
    names = {"dev": ("gum-dev", "gum-unused", "labels-dev", "written-dev"), "test": ("gum-test",), "cases": ()}[split]
    nlp = pipeline(scores=scores)
    result = {"threshold": nlp.get_pipe("ilp_coref").tuning.threshold}
    for name in names:
        result |= corpus(nlp, name)
    report(f"replacements-{split}-{Path(scores).name}", result | ({} if split == "dev" else short_texts(scores)))


if __name__ == "__main__":
    main(*sys.argv[1:])
