"""The default decoder's objective, which extends the papers' with each mention's choice of one antecedent."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..errors import HintError
from ..scores import Array, Facts, Scores, antecedent_probabilities

WORST_LINK = -15.0  # the gain of picking an antecedent that was not scored, and the floor for any that was
_WORST_PAIR = -8.0
TYPE = "type"  # the attribute that fixes a mention's type


@dataclass(frozen=True)
class Weights:
    """docs/program.md gives the formula."""

    pair: float
    pair_shift: float
    anaphoricity: float
    type: float
    link_shift: float
    doubt: float
    same_name: float


class Terms(NamedTuple):
    """The gains of some scored pairs."""

    antecedent: Array
    anaphor: Array
    link: Array
    pair: Array  # not yet weighted
    probability: Array  # of the link, in its anaphor's softmax


class Objective:
    def __init__(self, scores: Scores, facts: Facts, weights: Weights) -> None:
        self.scores, self.weights = scores, weights
        self.first_pairs = scores.first_pairs()
        self.anaphoric = weights.anaphoricity * scores.anaphoricity.astype(float)
        self.types = weights.type * scores.types.astype(float) if scores.labels else np.zeros((len(scores), 1))
        for mention, label in facts.attributes.get(TYPE, {}).items():
            if label not in scores.labels:
                raise HintError(
                    f"{facts.describe(mention, scores)} has the type {label!r}. Use one of {scores.labels}."
                )
            self.types[mention] = np.where(np.array(scores.labels) == label, 0.0, -np.inf)
        self.settled_types = np.zeros_like(self.types)  # of each entity, summed over the windows that are decided
        self._doubt = weights.doubt * np.minimum(scores.mention, 0)
        self._names = -1 - np.arange(len(scores), dtype=np.int32)
        first: dict[str, int] = {}
        for mention, name in facts.names.items():
            self._names[mention] = first.setdefault(name, mention)
        self._last: tuple[tuple[int, int], Terms] | None = None

    def terms(self, start: int, end: int) -> Terms:
        """Of the anaphors from `start` to `end`."""
        if self._last is None or self._last[0] != (start, end):
            scores, weights, pairs = self.scores, self.weights, slice(self.first_pairs[start], self.first_pairs[end])
            i, j = scores.antecedent[pairs], scores.anaphor[pairs]
            bonus = np.float32(weights.same_name) * (self._names.take(i) == self._names.take(j))
            link = scores.rank[pairs] + weights.link_shift + bonus + self._doubt.take(i) + self._doubt.take(j)
            pair = np.maximum(scores.pair[pairs] + weights.pair_shift + bonus, _WORST_PAIR)
            probability = antecedent_probabilities(link, j - start, end - start)[0]
            self._last = ((start, end), Terms(i, j, np.maximum(link, WORST_LINK), pair, probability))
        return self._last[1]

    def best_types(self, entities: Array) -> tuple[Array, float]:
        """Each mention's type when all of an entity share one, and what they add to the objective."""
        totals = np.zeros_like(self.types)
        np.add.at(totals, entities, self.types)
        types = totals.argmax(axis=1)[entities] if self.scores.labels else np.full(len(entities), -1)
        return types, float(totals.max(axis=1).sum())

    def link_value(self, entities: Array, start: int, end: int) -> float:
        """What the anaphors from `start` to `end` add to the objective, apart from their types."""
        terms = self.terms(start, end)
        same = np.flatnonzero(entities.take(terms.antecedent) == entities.take(terms.anaphor))
        best = np.full(end - start, WORST_LINK)
        np.maximum.at(best, terms.anaphor[same] - start, terms.link[same].astype(float))
        anaphors = entities[start:end] != np.arange(start, end)
        pairs = self.weights.pair * terms.pair[same].sum(dtype=float)
        return float(pairs + (best + self.anaphoric[start:end])[anaphors].sum())
