"""Why two mentions are together or apart."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..scores import Array, Facts, Link, Scores, antecedent_probabilities, sigmoid
from .greedy import best_antecedents
from .partition import Partition, describe, shortest_chain


@dataclass(frozen=True)
class Explanation:
    """What `doc._.coref.explain` gives. `print` shows it in sentences."""

    together: bool
    decided_by: str  # "scores", or the name of a hint, constraint or setting
    reasons: tuple[str, ...]
    pair_probability: float | None = None  # that they are one entity; None if the pair was not scored
    antecedent_probability: float | None = None  # that the later one picks the earlier as its antecedent

    def __str__(self) -> str:
        lines = [f"{'Together' if self.together else 'Apart'}, decided by {self.decided_by}.", *self.reasons]
        if self.pair_probability is not None:
            lines.append(
                f"P(same entity) = {self.pair_probability:.2f}, P(antecedent) = {self.antecedent_probability:.2f}"
            )
        return "\n  ".join(lines)


def explain(scores: Scores, facts: Facts, entities: Array, one: int, other: int) -> Explanation:
    """Why two mentions, given by index, are together or apart in `entities`."""
    one, other = sorted((one, other))
    probability, new = antecedent_probabilities(scores.rank, scores.anaphor, len(scores))
    together = bool(entities[one] == entities[other])
    if together:
        decided_by, reasons = _why_together(scores, facts, entities, one, other, probability)
    else:
        decided_by, reasons = _why_apart(scores, facts, entities, one, other, probability, new)
    found = np.flatnonzero((scores.antecedent == one) & (scores.anaphor == other))
    if not len(found):
        return Explanation(together, decided_by, (*reasons, "The scorer did not score this pair."))
    return Explanation(
        together, decided_by, tuple(reasons), float(sigmoid(scores.pair[found])[0]), float(probability[found[0]])
    )


def _why_together(
    scores: Scores, facts: Facts, entities: Array, one: int, other: int, probability: Array
) -> tuple[str, list[str]]:
    stated = [link for link in Partition(scores, facts).links if entities[link.first] == entities[link.second]]
    inside = (entities[scores.antecedent] == entities[one]) & (entities[scores.anaphor] == entities[one])
    best = best_antecedents(np.where(inside, probability, -1), scores.anaphor)
    picked = [
        Link(int(scores.antecedent[pair]), int(scores.anaphor[pair]), f"the antecedent score ({probability[pair]:.2f})")
        for pair in best[inside[best]]
    ]
    chain = shortest_chain(one, other, stated) or shortest_chain(one, other, [*stated, *picked])
    stated_pairs = {frozenset((link.first, link.second)) for link in stated}
    names = dict.fromkeys(link.reason for link in chain if frozenset((link.first, link.second)) in stated_pairs)
    default = "the bound on entities" if facts.max_entities == len(np.unique(entities)) else "scores"
    return " and ".join(names) or default, [describe(link, "with", scores, facts) for link in chain]


def _why_apart(
    scores: Scores, facts: Facts, entities: Array, one: int, other: int, probability: Array, new: Array
) -> tuple[str, list[str]]:
    partition = Partition(scores, facts)
    for mention in np.flatnonzero(np.isin(entities, entities[[one, other]])).tolist():
        partition.join(mention, int(entities[mention]))
    if conflict := partition.conflict(one, other):
        return conflict.reason, [describe(conflict, "apart from", scores, facts)]

    def share(entity: int) -> float:
        return float(probability[(scores.anaphor == other) & (entities[scores.antecedent] == entity)].sum())

    reason = (
        f"{facts.describe(other, scores)} gives {share(entities[one]):.2f} of its antecedent probability to the entity "
        f"of {facts.describe(one, scores)}, {share(entities[other]):.2f} to its own and {new[other]:.2f} to none"
    )
    return "the bound on entities" if facts.min_entities == len(np.unique(entities)) else "scores", [reason]
