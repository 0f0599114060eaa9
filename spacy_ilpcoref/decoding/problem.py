"""The gains of an integer program, before any variable is numbered, and a partition that answers it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..scores import Array


@dataclass(frozen=True)
class Problem:
    """The gains of a program over k nodes, which are mentions or groups of them, in order of first mention.

    Matrices are read above the diagonal. A gain of -inf rules the choice out, and None leaves the variables out.
    """

    pair: Array  # (k, k) of x: i and j are one entity
    anaphoric: Array | None = None  # (k,) of y: j has an antecedent
    types: Array | None = None  # (k, t) of z: i has the type t
    link: Array | None = None  # (k, k) of a: i is the antecedent that j picks
    blocks: Array | None = None  # (k,) nodes with the same number must be one entity
    entities: tuple[int, int] | None = None  # the least and the most
    offset: float = 0.0
    attributes: Array | None = None  # (k, attributes, v) of w: i has the value v of an attribute

    def __len__(self) -> int:
        return len(self.pair)

    @property
    def labelings(self) -> list[Array]:
        """The gains of the types and of the attributes. An entity takes one label along the last axis of each."""
        return [gains for gains in (self.types, self.attributes) if gains is not None]

    def part(self, nodes: Array) -> Problem:
        """The problem over some nodes, in rising order."""
        square = (nodes[:, None], nodes)

        def pick(values: Array | None, where: Any) -> Array | None:
            return None if values is None else values[where]

        return Problem(
            self.pair[square],
            anaphoric=pick(self.anaphoric, nodes),
            types=pick(self.types, nodes),
            link=pick(self.link, square),
            blocks=pick(self.blocks, nodes),
            attributes=pick(self.attributes, nodes),
        )

    def value(self, members: Sequence[int]) -> float:
        """What one entity adds to the objective. Its members come in rising order."""
        nodes = np.array(members)
        total = sum(gains[nodes].sum(axis=0).max(axis=-1).sum() for gains in self.labelings)
        if len(nodes) > 1:
            square, above = (nodes[:, None], nodes), nodes[:, None] < nodes
            total += self.pair[square][above].sum()
            if self.anaphoric is not None:
                total += self.anaphoric[nodes[1:]].sum()
            if self.link is not None:
                total += np.where(above, self.link[square], -np.inf)[:, 1:].max(axis=0).sum()
        return float(total)

    def merge_gains(self) -> Array:
        """(k, k): what merging two nodes alone adds, apart from `relabeling_costs`."""
        return sum((gains for gains in (self.link, self.anaphoric) if gains is not None), start=self.pair)

    def relabeling_costs(self, first: Array, second: Array) -> Array:
        """What each of these pairs of nodes loses by sharing one type and one value of each attribute."""
        costs = np.zeros(len(first))
        for gains in self.labelings:
            best = gains.max(axis=-1)
            lost = best[first] + best[second] - (gains[first] + gains[second]).max(axis=-1)
            costs += lost if lost.ndim == 1 else lost.sum(axis=1)
        return costs

    def label_losses(self, entities: Array) -> Array:
        """(k,): the same for each entity of a partition, at its first node."""
        losses = np.zeros(len(entities))
        for gains in self.labelings:
            totals = np.zeros(gains.shape)
            np.add.at(totals, entities, gains.max(axis=-1, keepdims=True) - gains)
            losses += totals.min(axis=-1) if gains.ndim == 2 else totals.min(axis=-1).sum(axis=1)
        return losses


class Result(NamedTuple):
    """A partition of one Problem's nodes, and how far it is proven."""

    entities: Array  # (k,) each node's entity, named by its first node
    status: str  # as in Solution, or "infeasible"
    gap: float = 0.0  # how much better than this partition the optimum could be
    method: str = "HiGHS"  # what `Solution.merges` counts its merges under
    values: Array | None = None  # of the program's variables
