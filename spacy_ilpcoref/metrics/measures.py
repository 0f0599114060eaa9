"""MUC, B³, both CEAFs and LEA, as the CoNLL reference scorer counts them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass

import numpy as np

from ..errors import CorefError
from ..scores import Array
from .assignment import best_alignment

Clusters = Iterable[Collection[Hashable]]
MEASURES = ("muc", "bcub", "ceafm", "ceafe", "lea", "mentions")
AVERAGES = {"conll": ("muc", "bcub", "ceafe"), "mela": ("muc", "bcub", "ceafm")}


@dataclass(frozen=True)
class Evaluation:
    counts: Array  # (documents, measures, 4): recall's numerator and denominator, then precision's

    def figures(self) -> dict[str, dict[str, float]]:
        """Recall, precision and F1 of each measure over all documents, as fractions."""
        table = dict(zip(MEASURES, _fractions(self.counts.sum(axis=0))))
        table |= {name: np.mean([table[part] for part in parts], axis=0) for name, parts in AVERAGES.items()}
        return {name: dict(zip("rpf", values.tolist())) for name, values in table.items()}

    def f1(self, measure: str = "conll") -> float:
        return float(f1_of(self.counts.sum(axis=0), measure))


def f1_of(counts: Array, measure: str) -> Array:
    """The F1 of a measure or an average, for counts of the shape (..., measures, 4)."""
    parts = [MEASURES.index(part) for part in AVERAGES.get(measure, (measure,))]
    return _fractions(counts)[..., parts, 2].mean(axis=-1)


def _fractions(counts: Array) -> Array:
    def divide(above: Array, below: Array) -> Array:
        return above / np.where(below > 0, below, 1)

    recall, precision = divide(counts[..., 0], counts[..., 1]), divide(counts[..., 2], counts[..., 3])
    return np.stack([recall, precision, divide(2 * recall * precision, recall + precision)], axis=-1)


def evaluate(documents: Iterable[tuple[Clusters, Clusters]], *, singletons: bool = True) -> Evaluation:
    """Score each document's (key, response). Without `singletons`, both sides lose their one-mention clusters."""
    least = 1 if singletons else 2
    counts = [
        _count(*([members for members in map(set, side) if len(members) >= least] for side in sides))
        for sides in documents
    ]
    return Evaluation(np.array(counts, dtype=float).reshape(-1, len(MEASURES), 4))


def _count(key: list[set[Hashable]], response: list[set[Hashable]]) -> list[list[float]]:
    key_sizes, response_sizes = [len(members) for members in key], [len(members) for members in response]
    owner = {mention: index for index, members in enumerate(response) for mention in members}
    if len(owner) != sum(response_sizes) or len(set().union(*key)) != sum(key_sizes):
        raise CorefError("A mention is in two clusters. Give each mention to one.")
    shared = Counter((k, owner[mention]) for k, members in enumerate(key) for mention in members if mention in owner)
    by_mention = best_alignment(dict(shared))
    by_entity = best_alignment({(k, r): 2 * n / (key_sizes[k] + response_sizes[r]) for (k, r), n in shared.items()})
    links = sum(n - 1 for n in shared.values())

    def side(overlaps: list[tuple[int, int, int]], sizes: list[int]) -> list[list[float]]:
        """Numerators and denominators, from overlaps of (mentions in common, own size, the other's size)."""
        mentions = sum(sizes)
        lea = sum(n * (n - 1) / (own - 1) if own > 1 else other == 1 for n, own, other in overlaps)
        return [
            [links, mentions - len(sizes)],
            [sum(n * n / own for n, own, _ in overlaps), mentions],
            [by_mention, mentions],
            [by_entity, len(sizes)],
            [lea, mentions],
            [shared.total(), mentions],
        ]

    overlaps = [(n, key_sizes[k], response_sizes[r]) for (k, r), n in shared.items()]
    recall = side(overlaps, key_sizes)
    precision = side([(n, other, own) for n, own, other in overlaps], response_sizes)
    return [left + right for left, right in zip(recall, precision)]
