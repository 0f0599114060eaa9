"""The one builder of integer programs: gains in, numbered 0/1 variables and rows out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..scores import Array, connect

ABSENT = -1  # in place of a column: a variable that is always 0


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

    def __len__(self) -> int:
        return len(self.pair)

    def part(self, nodes: Array) -> Problem:
        """The problem over some nodes, in rising order."""
        square = (nodes[:, None], nodes)

        def pick(values: Array | None, where: Any) -> Array | None:
            return None if values is None else values[where]

        return Problem(
            self.pair[square],
            pick(self.anaphoric, nodes),
            pick(self.types, nodes),
            pick(self.link, square),
            pick(self.blocks, nodes),
        )

    def value(self, members: Sequence[int]) -> float:
        """What one entity adds to the objective. Its members come in rising order."""
        nodes = np.array(members)
        total = 0.0 if self.types is None else self.types[nodes].sum(axis=0).max()
        if len(nodes) > 1:
            square, above = (nodes[:, None], nodes), nodes[:, None] < nodes
            total += self.pair[square][above].sum()
            if self.anaphoric is not None:
                total += self.anaphoric[nodes[1:]].sum()
            if self.link is not None:
                total += np.where(above, self.link[square], -np.inf)[:, 1:].max(axis=0).sum()
        return float(total)


@dataclass(frozen=True)
class Rows:
    """Inequalities `lower <= sum(coefficients * variables) <= upper`, one for each line of `columns`."""

    columns: Array  # (rows, terms)
    coefficients: Any  # anything that broadcasts to the columns
    lower: float = -np.inf
    upper: float = np.inf

    def __len__(self) -> int:
        return len(self.columns)

    def violated(self, values: Array) -> Rows:
        """`values` has one extra 0 at its end, which ABSENT picks."""
        coefficients = np.broadcast_to(self.coefficients, self.columns.shape)
        total = (values[self.columns] * coefficients).sum(axis=1)
        broken = (total > self.upper + 1e-6) | (total < self.lower - 1e-6)
        return Rows(self.columns[broken], coefficients[broken], self.lower, self.upper)


Constraint = Callable[..., Rows]


def lazy(constraint: Constraint) -> Constraint:
    """Mark `constraint(program, values)`, which gives rows that `values` may violate, or all its rows for None."""
    constraint.is_lazy = True  # type: ignore[attr-defined]
    return constraint


class Program:
    """`x`, `y`, `z` and `a` hold each variable's column, in the shape of its gains. `x` is symmetric."""

    def __init__(self, problem: Problem, constraints: Sequence[Constraint]) -> None:
        self.problem, self.constraints = problem, constraints
        self.size = size = len(problem)
        self.gains = np.zeros(0)
        self.above = np.arange(size)[:, None] < np.arange(size)
        self.x = self._variables(problem.pair, self.above)
        self.x = np.maximum(self.x, self.x.T)
        self.y = self._variables(problem.anaphoric, np.ones(size, dtype=bool))
        self.a = self._variables(problem.link, self.above & (self.x != ABSENT))
        self.z = self._variables(problem.types, _undominated(problem.types, size))

    def _variables(self, gains: Array | None, wanted: Array) -> Array:
        columns = np.full(wanted.shape, ABSENT, dtype=np.int32)
        if gains is not None:
            wanted = wanted & (gains > -np.inf)
            columns[wanted] = len(self.gains) + np.arange(wanted.sum())
            self.gains = np.concatenate([self.gains, gains[wanted]])
        return columns

    def rows(self, *, lazy_too: bool = False) -> list[Rows]:
        rows = [constraint(self) for constraint in self.constraints if not hasattr(constraint, "is_lazy")]
        return rows + self.lazy_rows(None) if lazy_too else rows

    def lazy_rows(self, values: Array | None) -> list[Rows]:
        return [constraint(self, values) for constraint in self.constraints if hasattr(constraint, "is_lazy")]

    def entities(self, values: Array) -> Array:
        first, second = np.nonzero((values[self.x] > 0.5) & self.above)
        return connect(self.size, first.tolist(), second.tolist())

    def values(self, entities: Array) -> Array:
        """The best assignment that stands for this partition."""
        values = np.zeros(len(self.gains) + 1)
        same = entities[:, None] == entities
        anaphors = np.flatnonzero((same & self.above).any(axis=0))
        values[self.x[same]] = values[self.y[anaphors]] = 1
        if self.problem.link is not None:
            values[
                self.a[np.where(same & self.above, self.problem.link, -np.inf).argmax(axis=0)[anaphors], anaphors]
            ] = 1
        if self.problem.types is not None:
            totals = np.zeros(self.z.shape)
            np.add.at(totals, entities, np.where(self.z == ABSENT, -np.inf, self.problem.types))
            values[self.z[np.arange(self.size), totals.argmax(axis=1)[entities]]] = 1
        values[ABSENT] = 0
        return values

    def names(self) -> list[str]:
        names = [""] * len(self.gains)
        for letter, columns in (
            ("x", np.where(self.above, self.x, ABSENT)),
            ("y", self.y),
            ("z", self.z),
            ("a", self.a),
        ):
            for place in np.argwhere(columns != ABSENT).tolist():
                names[columns[tuple(place)]] = "_".join(map(str, [letter, *place]))
        return names


def _undominated(types: Array | None, size: int) -> Array:
    """A type that suits every node less than one other type does is in no optimum."""
    if types is None:
        return np.zeros((size, 0), dtype=bool)
    dominated = np.any((types[:, :, None] < types[:, None, :]).all(axis=0), axis=1)
    return np.broadcast_to(~dominated, types.shape)
