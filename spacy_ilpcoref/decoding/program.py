"""The one builder of integer programs: gains in, numbered 0/1 variables and rows out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..scores import Array, connect
from .problem import Problem

ABSENT = -1  # in place of a column: a variable that is always 0
TOLERANCE = 1e-6  # a smaller difference is rounding error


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
        """The rows that an assignment breaks. `values` has one extra 0 at its end, which ABSENT picks."""
        if not len(self):
            return self
        coefficients = np.full(self.columns.shape, self.coefficients)
        total = (values[self.columns] * coefficients).sum(axis=1)
        broken = (total > self.upper + TOLERANCE) | (total < self.lower - TOLERANCE)
        return Rows(self.columns[broken], coefficients[broken], self.lower, self.upper)


Constraint = Callable[..., Rows]


def lazy(constraint: Constraint) -> Constraint:
    """Mark `constraint(program, values)`, which gives rows that `values` may violate, or all its rows for None."""
    constraint.is_lazy = True  # type: ignore[attr-defined]
    return constraint


class Program:
    """`x`, `y`, `z`, `a` and `w` hold each variable's column, in the shape of its gains. `x` is symmetric."""

    def __init__(self, problem: Problem, constraints: Sequence[Constraint]) -> None:
        self.problem, self.constraints = problem, constraints
        self.size = size = len(problem)
        self.gains = np.zeros(0)
        self.above = np.arange(size)[:, None] < np.arange(size)
        self.x = self._variables(problem.pair, self.above)
        self.x = np.maximum(self.x, self.x.T)
        self.y = self._variables(problem.anaphoric, np.ones(size, dtype=bool))
        self.a = self._variables(problem.link, self.above & (self.x != ABSENT))
        self.z = self._labels(problem.types, (size, 0))
        self.w = self._labels(problem.attributes, (size, 0, 1))

    def _variables(self, gains: Array | None, wanted: Array) -> Array:
        columns = np.full(wanted.shape, ABSENT, dtype=np.int32)
        if gains is not None:
            wanted = wanted & (gains > -np.inf)
            columns[wanted] = len(self.gains) + np.arange(wanted.sum())
            self.gains = np.concatenate([self.gains, gains[wanted]])
        return columns

    def _labels(self, gains: Array | None, empty: tuple[int, ...]) -> Array:
        """A label that suits every node less than one other label does is in no optimum, and gets no variables."""
        if gains is None:
            return np.zeros(empty, dtype=np.int32)
        dominated = (gains[..., :, None] < gains[..., None, :]).all(axis=0).any(axis=-1)
        return self._variables(gains, np.broadcast_to(~dominated, gains.shape))

    def rows(self, *, lazy_too: bool = False) -> list[Rows]:
        """The rows of each constraint that is not lazy, and with `lazy_too` all rows of the others."""
        rows = [constraint(self) for constraint in self.constraints if not hasattr(constraint, "is_lazy")]
        return rows + self.lazy_rows(None) if lazy_too else rows

    def lazy_rows(self, values: Array | None) -> list[Rows]:
        """The rows of each lazy constraint that `values` may violate."""
        return [constraint(self, values) for constraint in self.constraints if hasattr(constraint, "is_lazy")]

    def is_feasible(self, values: Array) -> bool:
        """Whether an assignment obeys every constraint."""
        return not any(len(rows.violated(values)) for rows in (*self.rows(), *self.lazy_rows(values)))

    def objective(self, values: Array) -> float:
        """The gain of an assignment, without the problem's offset."""
        return float(values[:-1] @ self.gains)

    def entities(self, values: Array) -> Array:
        """The partition that an assignment stands for."""
        first, second = np.nonzero((values[self.x] > 0.5) & self.above)
        return connect(self.size, first.tolist(), second.tolist())

    def values(self, entities: Array) -> Array:
        """The best assignment that stands for this partition."""
        values = np.zeros(len(self.gains) + 1)
        same = entities[:, None] == entities
        anaphors = np.flatnonzero((same & self.above).any(axis=0))
        values[self.x[same]] = values[self.y[anaphors]] = 1
        if self.problem.link is not None:
            antecedents = np.where(same & self.above, self.problem.link, -np.inf).argmax(axis=0)
            values[self.a[antecedents[anaphors], anaphors]] = 1
        for columns, gains in ((self.z, self.problem.types), (self.w, self.problem.attributes)):
            if gains is not None:
                totals = np.zeros(columns.shape)
                np.add.at(totals, entities, np.where(columns == ABSENT, -np.inf, gains))
                values[np.take_along_axis(columns, totals.argmax(axis=-1)[entities][..., None], -1)] = 1
        values[ABSENT] = 0
        return values

    def names(self) -> list[str]:
        """Each column's name, such as `x_0_2`."""
        names = [""] * len(self.gains)
        for letter, columns in zip("xyzaw", (np.where(self.above, self.x, ABSENT), self.y, self.z, self.a, self.w)):
            for place in np.argwhere(columns != ABSENT).tolist():
                names[columns[tuple(place)]] = "_".join(map(str, [letter, *place]))
        return names
