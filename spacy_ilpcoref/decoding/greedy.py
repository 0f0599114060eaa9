"""The decoders that link each mention on its own: baselines, cascades and oracles."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import ClassVar

import numpy as np

from ..errors import SettingError
from ..scores import Array, Facts, Scores, Solution, connect, sigmoid


def _last_of_each(found: Array, anaphor: Array) -> Array:
    return found[np.diff(anaphor[found], append=-1) != 0]


def best_antecedents(values: Array, anaphor: Array) -> Array:
    """For each anaphor that has pairs, the pair with the highest value, and the nearest among equals."""
    if not len(anaphor):
        return np.zeros(0, dtype=int)
    starts = np.flatnonzero(np.diff(anaphor, prepend=-1))
    best = np.repeat(np.maximum.reduceat(values, starts), np.diff(starts, append=len(anaphor)))
    return _last_of_each(np.flatnonzero(values == best), anaphor)


@dataclass(frozen=True)
class Greedy:
    """Links by one of three rules, after the filters on anaphoricity and type.

    `anaphoricity` and `types` are None, "predicted" (a cascade) or "gold" (an oracle). With `force`, a mention that
    passes the anaphoricity filter takes its best antecedent if none is above .5, as in 2009 but not in 2007.
    """

    rule: str  # "closest", "best", "all", or "gold" for ORACLE-LINK
    _: KW_ONLY
    anaphoricity: str | None = None
    types: str | None = None
    threshold: float = 0.5
    force: bool = False
    obeys_hints: ClassVar[bool] = False

    def __post_init__(self) -> None:
        if not 0 <= self.threshold <= 1:
            raise SettingError(f"The anaphoricity threshold is a probability from 0 to 1, not {self.threshold}.")

    def __call__(self, scores: Scores, facts: Facts) -> Solution:
        count, i, j = len(scores), scores.antecedent, scores.anaphor
        types = scores.types.argmax(axis=1) if scores.labels else np.full(count, -1)
        anaphoric = sigmoid(scores.anaphoricity) > self.threshold if self.anaphoricity else np.ones(count, dtype=bool)
        kinds = types if self.types else np.zeros(count)
        if "gold" in (self.rule, self.anaphoricity, self.types):
            if facts.gold_entities is None or facts.gold_types is None:
                raise SettingError("An oracle needs the right clusters in doc.spans['coref_gold_1'] and on. Set them.")
            previous = _previous_in_entity(facts.gold_entities)
            anaphoric = previous >= 0 if self.anaphoricity == "gold" else anaphoric
            kinds = np.array(facts.gold_types) if self.types == "gold" else kinds
        if self.rule == "gold":
            linked = np.flatnonzero(anaphoric & (previous >= 0))
            return Solution(connect(count, previous[linked].tolist(), linked.tolist()), types)
        values = np.where(
            anaphoric[j] & (kinds[i] == kinds[j]), scores.rank if self.rule == "best" else scores.pair, -np.inf
        )
        chosen, best = np.flatnonzero(values > 0), best_antecedents(values, j)
        if self.rule != "all":
            chosen = _last_of_each(chosen, j) if self.rule == "closest" else best[values[best] > 0]
        if self.force and self.anaphoricity:
            chosen = np.concatenate([chosen, best[(values[best] <= 0) & (values[best] > -np.inf)]])
        return Solution(connect(count, i[chosen].tolist(), j[chosen].tolist()), types)


def _previous_in_entity(entities: list[int]) -> Array:
    latest: dict[int, int] = {}
    previous = []
    for mention, entity in enumerate(entities):
        previous.append(latest.get(entity, -1))
        latest[entity] = mention
    return np.array(previous, dtype=int)
