"""The default decoder's objective, which extends the papers' with each mention's choice of one antecedent."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..errors import HintError, SettingError
from ..scores import Array, Facts, Scores, antecedent_probabilities

WORST_LINK = -15.0  # the gain of picking an antecedent that was not scored, and the floor for any that was
_WORST_PAIR = -8.0
_USUAL_DISTANCE = 20  # in mentions. A pair this far apart has `pair_weight`, whatever the decay
_SMOOTHING = 0.05  # added to an attribute's probabilities, so that a mention's least likely value costs about 3 at most
TYPE = "type"  # the attribute of the facts that fixes a mention's type


@dataclass(frozen=True, kw_only=True)
class Weights:
    """The numbers in the objective. docs/program.md gives the formula."""

    pair: float
    pair_shift: float
    anaphoricity: float
    type: float
    link_shift: float
    doubt: float
    same_name: float
    support: float = 0.0
    pair_decay: float = 0.0
    blend: float = 0.0
    attributes: dict[str, float] = field(default_factory=dict)  # under the names of `Scores.attributes`

    def __post_init__(self) -> None:
        weights = [self.pair, self.anaphoricity, self.type, self.doubt, self.support, *self.attributes.values()]
        if not np.isfinite([*weights, self.pair_shift, self.link_shift, self.same_name]).all() or min(weights) < 0:
            raise SettingError(f"The decoder's weights must be finite, and must not be negative: {self}.")
        if not (0 <= self.pair_decay <= 2 and 0 <= self.blend <= 1):
            raise SettingError(f"pair_decay is a number from 0 to 2, and blend one from 0 to 1: {self}.")


class Terms(NamedTuple):
    """The gains of some scored pairs."""

    antecedent: Array
    anaphor: Array
    link: Array  # the gain of a
    pair: Array  # the gain of x
    affinity: Array  # the shifted log-odds of one entity, before any weight
    probability: Array  # of the link, in its anaphor's softmax


class Objective:
    """The gains of one text's mentions and pairs."""

    def __init__(self, scores: Scores, facts: Facts, weights: Weights) -> None:
        self.scores, self.weights = scores, weights
        self.first_pairs = scores.first_pairs()
        self.anaphoric = weights.anaphoricity * scores.anaphoricity.astype(float)
        self.types = _type_gains(scores, facts, weights.type)
        self.attributes = _attribute_gains(scores, weights.attributes)
        self._labelings = [gains for gains in (self.types, self.attributes) if gains is not None]
        self._settled: list[Array] = []  # the labelings of each entity, summed over the windows that are decided
        self._settled_end = 0
        self._doubt = weights.doubt * np.minimum(scores.mention, 0)
        self._names = -1 - np.arange(len(scores), dtype=np.int32)
        first: dict[str, int] = {}
        for mention, name in facts.names.items():
            self._names[mention] = first.setdefault(name, mention)
        self._pair_weights = weights.pair * (np.arange(len(scores)).clip(1) / _USUAL_DISTANCE) ** -weights.pair_decay
        self._last: tuple[tuple[int, int], Terms] | None = None

    def terms(self, start: int, end: int) -> Terms:
        """The terms of the anaphors from `start` to `end`."""
        if self._last is None or self._last[0] != (start, end):
            self._last = ((start, end), self._compute_terms(start, end))
        return self._last[1]

    def _compute_terms(self, start: int, end: int) -> Terms:
        scores, weights, pairs = self.scores, self.weights, slice(self.first_pairs[start], self.first_pairs[end])
        i, j, rank, pair = (values[pairs] for values in (scores.antecedent, scores.anaphor, scores.rank, scores.pair))
        counts = np.diff(self.first_pairs[start : end + 1])  # repeating a value of each anaphor is quicker than `take`
        bonus = np.float32(weights.same_name) * (self._names.take(i) == self._names[start:end].repeat(counts))
        link = rank + weights.blend * (pair - rank) if weights.blend else rank
        link = link + weights.link_shift + bonus + self._doubt.take(i) + self._doubt[start:end].repeat(counts)
        probability, new = antecedent_probabilities(link, j - start, end - start)
        affinity = np.maximum(pair + weights.pair_shift + bonus, _WORST_PAIR)
        gain = np.multiply(
            affinity, self._pair_weights.take(j - i) if weights.pair_decay else weights.pair, dtype=float
        )
        if weights.support:
            gain += weights.support * probability
            link = link - (weights.support * new).repeat(counts)
        return Terms(i, j, np.maximum(link, WORST_LINK), gain, affinity, probability)

    def settle(self, entities: Array, start: int, end: int) -> None:
        """Note the entities of a window's mentions, for the windows after it."""
        self._settled = self._settled or [np.zeros_like(gains) for gains in self._labelings]
        self._settled_end = end
        for totals, gains in zip(self._settled, self._labelings):
            np.add.at(totals, entities[start:end], gains[start:end])

    def settled_attributes(self, first: int) -> Array:
        """The gains of the attributes of a settled entity, or else of its first mention alone."""
        assert self.attributes is not None
        return self._settled[1][first] if first < self._settled_end else self.attributes[first]

    def summed_labelings(self, firsts: Array, nodes: Array, start: int) -> tuple[Array, Array | None]:
        """The gains of types and attributes of the nodes that begin at `firsts`, with what is settled of them.

        `nodes` holds the node of each mention of the window that begins at `start`.
        """
        sums = [totals[firsts] for totals in self._settled] or [np.zeros_like(g[firsts]) for g in self._labelings]
        for totals, gains in zip(sums, self._labelings):
            np.add.at(totals, nodes, gains[start : start + len(nodes)])
        return sums[0], None if self.attributes is None else sums[1]

    def best_types(self, entities: Array) -> tuple[Array, float]:
        """Each mention's type when all of an entity share one, and what types and attributes add to the objective."""
        sums = [np.zeros_like(gains) for gains in self._labelings]
        for totals, gains in zip(sums, self._labelings):
            np.add.at(totals, entities, gains)
        types = sums[0].argmax(axis=1)[entities] if self.scores.labels else np.full(len(entities), -1)
        return types, float(sum(totals.max(axis=-1).sum() for totals in sums))

    def link_value(self, entities: Array, start: int, end: int) -> float:
        """What the anaphors from `start` to `end` add to the objective, apart from their types and attributes."""
        terms = self.terms(start, end)
        same = np.flatnonzero(entities.take(terms.antecedent) == entities.take(terms.anaphor))
        anaphors = entities[start:end] != np.arange(start, end)
        return float(terms.pair[same].sum() + self._best_picks(same, start, end)[anaphors].sum())

    def link_ceiling(self, start: int, end: int) -> float:
        """A bound on `link_value` for any entities: every variable takes its best value."""
        picks = self._best_picks(slice(None), start, end)
        return float(np.maximum(self.terms(start, end).pair, 0).sum() + np.maximum(picks, 0).sum())

    def _best_picks(self, pairs: Array | slice, start: int, end: int) -> Array:
        terms, best = self.terms(start, end), np.full(end - start, WORST_LINK)
        np.maximum.at(best, terms.anaphor[pairs] - start, terms.link[pairs].astype(float))
        return best + self.anaphoric[start:end]


def _type_gains(scores: Scores, facts: Facts, weight: float) -> Array:
    """(n, t). A type that a hint fixes rules out the others."""
    gains = weight * scores.types.astype(float) if scores.labels else np.zeros((len(scores), 1))
    for mention, label in facts.attributes.get(TYPE, {}).items():
        if label not in scores.labels:
            raise HintError(f"{facts.describe(mention, scores)} has the type {label!r}. Use one of {scores.labels}.")
        gains[mention] = np.where(np.array(scores.labels) == label, 0.0, -np.inf)
    return gains


def _attribute_gains(scores: Scores, weights: dict[str, float]) -> Array | None:
    """(n, attributes, v), 0 for a mention's likeliest value. Attributes with fewer values get unlikely ones added."""
    names = [name for name in scores.attributes if weights.get(name)]
    if not names:
        return None
    gains = np.zeros((len(scores), len(names), max(scores.attributes[name].shape[1] for name in names)))
    for place, name in enumerate(names):
        gains[:, place, : scores.attributes[name].shape[1]] = scores.attributes[name]
    gains = np.log(gains + _SMOOTHING)
    return (gains - gains.max(axis=2, keepdims=True)) * np.array([weights[name] for name in names])[:, None]
