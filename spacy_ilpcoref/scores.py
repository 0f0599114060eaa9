"""The plain records that pass from the scorers to a decoder, and back."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import ScorerError

Array = NDArray[Any]
PERSON_TYPES = ("person", "PERSON", "PER")  # in GUM, OntoNotes and ACE


@dataclass(frozen=True)
class Scores:
    """What the scorers say about one text: n mentions in text order, and p scored pairs.

    Pairs are sorted by anaphor, then by antecedent. A pair that is not listed was not scored.
    """

    spans: Array  # (n, 2) token offsets, the end excluded
    mention: Array  # (n,) log-odds of being a mention
    anaphoricity: Array  # (n,) log-odds of having an antecedent
    types: Array  # (n, len(labels)) log-probabilities
    labels: tuple[str, ...]
    antecedent: Array  # (p,) the earlier mention of each pair
    anaphor: Array  # (p,) the later one
    pair: Array  # (p,) log-odds of being one entity
    rank: Array  # (p,) logit in a softmax over the anaphor's antecedents, where "none" has 0
    # (n, values) probabilities under each attribute's name, such as "gender". An entity should have one value of each.
    attributes: Mapping[str, Array] = field(default_factory=dict)

    def __post_init__(self) -> None:
        n, p = len(self.spans), len(self.anaphor)
        shapes = {"mention": (n,), "anaphoricity": (n,), "types": (n, len(self.labels))}
        for name, shape in (shapes | dict.fromkeys(("antecedent", "pair", "rank"), (p,))).items():
            values = getattr(self, name)
            if values.shape != shape or not np.isfinite(values).all():
                raise ScorerError(
                    f"The scores' '{name}' must hold finite numbers in the shape {shape}, but has the shape "
                    f"{values.shape}. Check the component that writes it, and run it after the last change of mentions."
                )
        for name, values in self.attributes.items():
            if values.ndim != 2 or len(values) != n or not values.shape[1] or not ((values >= 0) & (values <= 1)).all():
                raise ScorerError(
                    f"The scores' attribute '{name}' must hold a row of probabilities from 0 to 1 for each of the {n} "
                    f"mentions, and has the shape {values.shape}. Check the component that writes it."
                )

    def __len__(self) -> int:
        return len(self.spans)

    def first_pairs(self) -> Array:
        """The pairs of anaphor j are those from `result[j]` to `result[j + 1]`."""
        return np.searchsorted(self.anaphor, np.arange(len(self) + 1, dtype=self.anaphor.dtype))

    def with_spans(self, spans: Iterable[tuple[int, int]]) -> Scores:
        """Add mentions about which the scorers said nothing."""
        known = [(start, end) for start, end in self.spans.tolist()]
        merged = in_text_order({*known, *spans})
        if len(merged) == len(known):
            return self
        position = {span: index for index, span in enumerate(merged)}
        moved = np.array([position[span] for span in known], dtype=np.int32)

        def spread(values: Array, default: float) -> Array:
            result = np.full((len(merged), *values.shape[1:]), default, dtype=np.float32)
            result[moved] = values
            return result

        return replace(
            self,
            spans=np.array(merged, dtype=np.int32),
            mention=spread(self.mention, CERTAIN),
            anaphoricity=spread(self.anaphoricity, 0.0),
            types=spread(self.types, -np.log(max(len(self.labels), 1))),
            antecedent=moved[self.antecedent],
            anaphor=moved[self.anaphor],
            attributes={name: spread(values, 1 / values.shape[1]) for name, values in self.attributes.items()},
        )


CERTAIN = 20.0  # the log-odds of a mention that the user supplied


@dataclass(frozen=True)
class Link:
    """A statement about two mentions, by index, and where it came from."""

    first: int
    second: int
    reason: str


@dataclass
class Facts:
    """What is known about the mentions apart from their scores. Every field may stay empty."""

    must_link: list[Link] = field(default_factory=list)
    cannot_link: list[Link] = field(default_factory=list)
    # Mentions with different values of one attribute never corefer: {"gender": {3: "feminine"}}.
    attributes: dict[str, dict[int, str]] = field(default_factory=dict)
    # The same three, as grammar suggests them. They hold wherever they contradict no hint.
    grammar_must_link: list[Link] = field(default_factory=list)
    grammar_cannot_link: list[Link] = field(default_factory=list)
    grammar_attributes: dict[str, dict[int, str]] = field(default_factory=dict)
    names: dict[int, str] = field(default_factory=dict)  # the text of each mention that is a proper name
    min_entities: int | None = None
    max_entities: int | None = None
    texts: Sequence[str] = ()  # of each mention
    gold_entities: list[int] | None = None  # for the oracles alone
    gold_types: list[str] | None = None
    # The mentions whose identity the user gave, as by a speaker or a kb_id. `min_confidence` never drops them.
    identified: set[int] = field(default_factory=set)
    attributed: set[int] = field(default_factory=set)  # those whose identity the text's own turns give
    given_names: dict[int, str] = field(default_factory=dict)  # for a mention, what its entity is to be called

    def describe(self, mention: int, scores: Scores) -> str:
        """Name a mention in a message."""
        start, end = scores.spans[mention]
        return f"{self.texts[mention]!r} (tokens {start}:{end})" if self.texts else f"mention {mention}"


@dataclass(frozen=True)
class Solution:
    """A clustering, and how far it is proven. Objectives are maximised."""

    entities: Array  # (n,) each mention's entity, named by its first mention
    types: Array  # (n,) index into the labels, or -1
    status: str = "greedy"  # "optimal", "limit" (of work), "time_limit" or "greedy"
    program: str = "none"  # what the status speaks of: "full", "reduced", "windowed" or "none"
    objective: float | None = None
    bound: float | None = None
    components: int = 0
    optimal_components: int = 0
    anaphoric: Array | None = None  # (n,) the program's y, where it may differ from "not first in its entity"
    merges: Mapping[str, int] = field(default_factory=dict)  # how many each stage of the default decoder made


def in_text_order(spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """Sort by start, and put a mention before those that it contains."""
    return sorted(spans, key=lambda span: (span[0], -span[1]))


def sigmoid(logits: Array) -> Array:
    """Probabilities from log-odds."""
    return 0.5 + 0.5 * np.tanh(0.5 * logits)


def log_softmax(logits: Array) -> Array:
    """Log-probabilities from each row of logits."""
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


def antecedent_probabilities(rank: Array, anaphor: Array, count: int) -> tuple[Array, Array]:
    """The softmax of `rank` for each pair, and each of the `count` anaphors' probability of no antecedent."""
    odds = np.exp(np.minimum(rank, 200), dtype=np.float64)
    total = 1.0 + np.bincount(anaphor, odds, count)
    return odds / total[anaphor], 1.0 / total


def connect(count: int, first: Iterable[int], second: Iterable[int]) -> Array:
    """The connected components of a graph, each named by its lowest node."""
    parent = list(range(count))

    def root(node: int) -> int:
        while parent[node] != node:
            parent[node] = parent[parent[node]]
            node = parent[node]
        return node

    for a, b in zip(first, second):
        a, b = root(a), root(b)
        parent[max(a, b)] = min(a, b)
    for node in range(count):
        parent[node] = parent[parent[node]]
    return np.array(parent, dtype=np.int64)


def group(entities: Array) -> list[list[int]]:
    """The members of each entity, in order of first mention."""
    members: dict[int, list[int]] = {}
    for mention, entity in enumerate(entities.tolist()):
        members.setdefault(entity, []).append(mention)
    return list(members.values())
