"""How a Doc's clusters were found, as plain data that spaCy can serialise."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np

from ..scores import Array, Facts, Link, Scores, Solution
from .clusters import FORMAT

_LINKS = ("must_link", "cannot_link", "grammar_must_link", "grammar_cannot_link")
_PLAIN = ("min_entities", "max_entities", "gold_entities", "gold_types")
_ATTRIBUTES = ("attributes", "grammar_attributes")


@dataclass(frozen=True)
class SolutionReport:
    """What `doc._.coref.solution` gives. docs/reference.md explains each field."""

    status: str
    program: str
    objective: float | None
    bound: float | None
    components: int
    optimal_components: int

    @property
    def gap(self) -> float | None:
        return None if self.objective is None or self.bound is None else self.bound - self.objective


class StoredQuote(NamedTuple):
    """A quotation in character offsets, with a mention of its speaker and that mention's type."""

    start: int
    end: int
    speaker: Sequence[int] | None = None
    label: str = ""


def make_record(
    solution: Solution, kept: tuple[Scores, Facts, Array] | None, quotes: Sequence[StoredQuote] = ()
) -> dict[str, Any]:
    """`kept` is the scores, the facts, and each mention's character offsets."""
    record: dict[str, Any] = {"format": FORMAT} | ({"quotes": list(map(list, quotes))} if quotes else {})
    record["solution"] = {field.name: getattr(solution, field.name) for field in fields(SolutionReport)}
    if kept is not None:
        scores, facts, characters = kept
        plain: dict[str, Any] = {name: [[a.first, a.second, a.reason] for a in getattr(facts, name)] for name in _LINKS}
        for name in _ATTRIBUTES:
            plain[name] = {key: list(map(list, values.items())) for key, values in getattr(facts, name).items()}
        plain |= {name: getattr(facts, name) for name in _PLAIN} | {"names": list(map(list, facts.names.items()))}
        arrays: dict[str, Any] = {name: np.array(v) for name, v in vars(scores).items() if isinstance(v, np.ndarray)}
        arrays["attributes"] = {name: np.array(values) for name, values in scores.attributes.items()}
        record |= {"scores": arrays, "labels": list(scores.labels), "facts": plain}
        record |= {"entities": solution.entities, "characters": characters}
    return record


def read_kept(record: dict[str, Any]) -> tuple[Scores, Facts]:
    """The scores and facts that `keep_scores` stored in a record."""
    plain = record["facts"]
    facts = Facts(names=dict(plain["names"]), **{name: plain[name] for name in _PLAIN})
    for name in _LINKS:
        setattr(facts, name, [Link(*link) for link in plain[name]])
    for name in _ATTRIBUTES:
        setattr(facts, name, {key: dict(values) for key, values in plain[name].items()})
    return Scores(labels=tuple(record["labels"]), **record["scores"]), facts
