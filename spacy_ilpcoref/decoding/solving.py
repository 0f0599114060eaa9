"""The best partition of one Program: proven where the limits allow, and always consistent."""

from __future__ import annotations

import heapq
from collections.abc import Sequence
from itertools import count
from typing import Any

import numpy as np

from ..scores import Array, Solution
from .highs import Model, on_own_thread
from .limits import Budget, LimitReached, Limits
from .problem import Result
from .program import TOLERANCE, Program
from .search import merge_greedily


def branch_and_cut(program: Program, limits: Limits) -> Result:
    """Solve a program by branching on pairs, with HiGHS solving the relaxation of each node.

    highspy takes no lazy rows during its own integer search, which must therefore start anew for each round of them.
    Here all nodes share their rows and their basis.
    """
    return on_own_thread(_BranchAndCut(program, limits).run)


class _BranchAndCut:
    def __init__(self, program: Program, limits: Limits) -> None:
        self._program, self._budget = program, Budget(limits)
        self._best: Array | None = None
        self._objective = -np.inf

    def run(self) -> Result:
        program, model, order = self._program, Model(self._program, self._budget), count()
        # Each open node has minus its parent's objective, so that the most promising comes first, and its fixed pairs.
        nodes: list[tuple[float, int, dict[int, int]]] = [(-np.inf, next(order), {})]
        try:
            while nodes and -nodes[0][0] > self._objective + TOLERANCE:
                if fixed := nodes[0][2]:
                    self._budget.require(node=True)
                    self._budget.nodes -= 1
                model.fix(fixed)
                optimum = model.solve(above=self._objective)
                heapq.heappop(nodes)
                if optimum and optimum.is_integral:
                    self._offer(optimum.values)
                elif optimum:
                    column = _branching_column(program, optimum.values)
                    for value in (1, 0):
                        heapq.heappush(nodes, (-optimum.objective, next(order), fixed | {column: value}))
        except LimitReached as limit:
            bound = -nodes[0][0] if nodes[0][2] else model.latest.objective
            return _at_limit(program, limit.status, bound, model.latest.values, self._best)
        if self._best is None:
            return Result(np.arange(program.size), "infeasible")
        return Result(program.entities(self._best), "optimal", values=self._best)

    def _offer(self, values: Array) -> None:
        if (objective := self._program.objective(values)) > self._objective:
            self._best, self._objective = values, objective


def _branching_column(program: Program, values: Array) -> int:
    """An undecided pair whose two nodes have the most gain at stake, and best one that is partly a link."""
    doubt = np.minimum(values, 1 - values)
    if (pairs := doubt[program.x]).max() <= TOLERANCE:
        return int(doubt.argmax())
    stakes = (pairs * np.abs(np.append(program.gains, 0)[program.x])).sum(axis=1) + 0.01
    urgency = np.where(pairs > TOLERANCE, pairs * np.outer(stakes, stakes) * (1 + 5 * values[program.a]), 0)
    return int(program.x.flat[urgency.argmax()])


def solve_in_highs(program: Program, limits: Limits) -> Result:
    """Solve the relaxation, and leave a fractional one to HiGHS's own integer search, which suits rows of any form."""
    if not len(program.gains):
        values = np.zeros(1)
        return Result(
            np.arange(program.size), "optimal" if program.is_feasible(values) else "infeasible", values=values
        )

    def run() -> Result:
        model = Model(program, Budget(limits))
        bound = np.inf
        try:
            if (optimum := model.solve()) and not optimum.is_integral:
                bound = optimum.objective
                model.make_integral()
                optimum = model.solve()
        except LimitReached as limit:
            return _at_limit(program, limit.status, min(bound, model.latest.objective), model.latest.values, None)
        if optimum is None:
            return Result(np.arange(program.size), "infeasible")
        return Result(program.entities(optimum.values), "optimal", values=optimum.values)

    return on_own_thread(run)


def _at_limit(program: Program, status: str, bound: float, latest: Array, best: Array | None) -> Result:
    """The best of the solver's assignments and of two greedy searches, one of them led by its latest relaxation.

    If none of these obeys all rows, the result has no `values`.
    """
    gains = program.problem.merge_gains()
    led = np.where(latest[program.x] > 0.3, 100 * latest[program.x] + np.clip(gains, -20, 20), 0)
    found = [program.values(merge_greedily(program.problem, promise)) for promise in (led, gains)]
    found += [latest.round()] if best is None else [best]
    feasible = [values for values in found if program.is_feasible(values)]
    values = max(feasible or found[:2], key=program.objective)
    gap = max(float(bound) - program.objective(values), 0.0)
    return Result(program.entities(values), status, gap, values=values if feasible else None)


def summarize(results: Sequence[Result], entities: Array, types: Array, objective: float, **rest: Any) -> Solution:
    """The solution of a program whose components gave these results. Its status is the weakest of theirs."""
    statuses = [result.status for result in results]
    return Solution(
        entities,
        types,
        status=next((status for status in ("time_limit", "limit", "greedy") if status in statuses), "optimal"),
        objective=objective,
        bound=objective + sum(result.gap for result in results),
        components=len(results),
        optimal_components=statuses.count("optimal"),
        **rest,
    )
