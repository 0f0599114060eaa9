"""Choosing the decoder's weights, and calibrating the confidences, on development data."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import spacy

from ..annotations.clusters import read_clusters
from ..annotations.corpus import source_of
from ..decoding.confidence import evidence
from ..evaluation.analysis import Clusters, membership
from ..evaluation.figures import spans_of
from ..evaluation.gold import GOLD_MENTIONS, GoldCorpus
from ..metrics import Evaluation, evaluate
from ..pipeline.decoders import UNTUNED, joint
from ..pipeline.inner import find_scorers
from ..pipeline.tuning import Tuning, read_tuning, write_tuning
from ..scores import Facts, Scores, Solution, group, sigmoid

CHOICES = {
    "link_shift": (-1.0, -0.5, 0.0, 0.5),
    "doubt_weight": (1.0, 3.0, 6.0),
    "pair_weight": (0.02, 0.03, 0.05, 0.08),
    "pair_shift": (0.5, 1.0, 1.5, 2.0),
    "anaphoricity_weight": (0.1, 0.2, 0.4),
    "type_weight": (0.1, 0.3, 0.6),
}
_LEAST_GAIN = 0.0005  # a smaller gain on dev is noise


class Scored(NamedTuple):
    """One document, ready for any decoder."""

    name: str
    scores: Scores
    facts: Facts
    key: Clusters

    def clusters(self, solution: Solution) -> list[list[tuple[int, int]]]:
        spans = [(start, end) for start, end in self.scores.spans.tolist()]
        kept = (
            members for members in group(solution.entities) if len(members) > 1 or self.scores.mention[members[0]] > 0
        )
        return [[spans[member] for member in members] for members in kept]


def score_corpus(scores: str, corpus: Path, *, gold: bool = False, lang: str = "en", **settings: Any) -> list[Scored]:
    """Run the scorers once."""
    nlp = spacy.blank(lang)
    config = {"scores": scores, "keep_scores": True, "decoder": {"@misc": "spacy-ilpcoref.BestFirst.v1"}}
    nlp.add_pipe("ilp_coref", config=config | {"mentions": GOLD_MENTIONS if gold else None} | settings)
    scored = []
    for example in GoldCorpus(corpus, gold)(nlp):
        doc = nlp(example.predicted)
        found, facts = doc._.coref.kept_scores()
        scored.append(Scored(source_of(doc, "name"), found, facts, read_clusters(example.reference)))
    return scored


def judge(documents: Sequence[Scored], solutions: Sequence[Solution], *, singletons: bool = True) -> Evaluation:
    sides = ((spans_of(document.key), document.clusters(solution)) for document, solution in zip(documents, solutions))
    return evaluate(sides, singletons=singletons)


def decode(documents: Sequence[Scored], decoder: Callable[[Scores, Facts], Solution]) -> list[Solution]:
    return [decoder(document.scores, document.facts) for document in documents]


def tune(
    corpora: Sequence[Sequence[Scored]], report: Callable[[str], None], *, start: dict[str, float] | None = None
) -> dict[str, float]:
    """One pass of coordinate ascent from the weights `start`, on the corpora's mean CoNLL F1."""

    def merit(weights: dict[str, Any]) -> float:
        scores = [judge(documents, decode(documents, joint(**weights))).f1() for documents in corpora]
        report(f"{' '.join(f'{100 * f1:.2f}' for f1 in scores)}  {weights}")
        return float(np.mean(scores))

    best = {name: UNTUNED[name] for name in CHOICES} | (start or {})
    highest = merit(best)
    for name, values in CHOICES.items():
        for value in [value for value in values if value != best[name]]:
            if (found := merit(best | {name: value})) > highest + _LEAST_GAIN:
                best, highest = best | {name: value}, found
    return best


def fit(
    scores: str, corpora: Sequence[Path], report: Callable[[str], None], *, lang: str = "en", write: bool = False
) -> Tuning:
    """Fit all of a set of scorers' tuning, starting from what they have. `write` stores it in their folder."""
    folder = find_scorers(scores)
    before = read_tuning(folder)
    scored = [score_corpus(scores, path, lang=lang) for path in corpora]
    weights: dict[str, Any] = tune(scored, report, start=before.decoder)
    fitted = replace(before, decoder=weights, calibration=calibrate(scored[0], decode(scored[0], joint(**weights))))
    if write:
        write_tuning(fitted, folder)
    return fitted


def calibrate(documents: Sequence[Scored], solutions: Sequence[Solution]) -> list[float]:
    """Logistic regression by Newton's method, with a unit Gaussian prior."""
    rows, right = [], []
    for document, solution in zip(documents, solutions):
        clusters, spans = group(solution.entities), [(start, end) for start, end in document.scores.spans.tolist()]
        rows.append(evidence(document.scores, solution.entities)[[m for members in clusters for m in members]])
        right += [
            flag for flags in membership(document.key, [[spans[m] for m in ms] for ms in clusters]) for flag in flags
        ]
    features = np.vstack(rows)
    weights = np.zeros(features.shape[1])
    for _ in range(25):
        belief = sigmoid(features @ weights)
        curvature = (features.T * (belief * (1 - belief))) @ features + np.eye(len(weights))
        weights -= np.linalg.solve(curvature, features.T @ (belief - right) + weights)
    return weights.round(3).tolist()
