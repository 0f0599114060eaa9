"""The best partition of one Problem: proven where the limits allow, and always consistent."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..scores import Array, Solution, group
from . import highs
from .highs import Limits
from .program import Constraint, Problem, Program

_TRIES = 6  # merges tried for each node by the greedy search


class Result(NamedTuple):
    entities: Array
    status: str
    gap: float  # how much better than this partition the optimum could be
    values: Array | None = None  # of the program's variables


def merge_greedily(problem: Problem, promise: Array) -> Array:
    """From the blocks, try the pairs in order of `promise` (k, k), and merge wherever the objective rises."""
    size = len(problem)
    entities = np.arange(size)
    members = {nodes[0]: nodes for nodes in group(entities if problem.blocks is None else problem.blocks)}
    for name, nodes in members.items():
        entities[nodes] = name
    worth = {name: problem.value(nodes) for name, nodes in members.items()}
    i, j = np.nonzero(np.triu(promise > 0, 1))
    order = np.lexsort((j - i, -promise[i, j]))
    tried = set()
    for one, other in zip(i[order].tolist(), j[order].tolist()):
        first, second = sorted((int(entities[one]), int(entities[other])))
        attempt = (first, second, len(members[first]), len(members[second]))
        if first == second or attempt in tried:
            continue
        tried.add(attempt)
        merged = sorted(members[first] + members[second])
        if (value := problem.value(merged)) > worth[first] + worth[second]:
            entities[members.pop(second)], members[first], worth[first] = first, merged, value
        if len(tried) >= _TRIES * size:
            break
    return entities


def total_value(problem: Problem, entities: Array) -> float:
    return sum(problem.value(nodes) for nodes in group(entities))


def merge_gains(problem: Problem) -> Array:
    """(k, k): what merging two nodes alone adds, apart from their types."""
    extra = (gains for gains in (problem.link, problem.anaphoric) if gains is not None)
    return sum(extra, start=problem.pair)


def search(problem: Problem) -> Result:
    """A greedy partition, for a problem that is too large for the solver."""
    entities = merge_greedily(problem, merge_gains(problem))
    bound = np.triu(np.maximum(problem.pair, 0), 1).sum()
    picks = np.zeros(len(problem)) if problem.anaphoric is None else problem.anaphoric
    if problem.link is not None:
        picks = picks + np.where(np.tri(len(problem), dtype=bool), -np.inf, problem.link).max(axis=0)
    bound += np.maximum(picks, 0).sum() + (0 if problem.types is None else problem.types.max(axis=1).sum())
    return Result(entities, "limit", float(bound) - total_value(problem, entities))


def solve(program: Program, limits: Limits) -> Result:
    """At a limit: the better of two greedy searches, one of them led by the solver's last assignment."""
    outcome, problem = highs.solve(program, limits), program.problem
    if outcome.status in ("optimal", "infeasible"):
        return Result(program.entities(outcome.values), outcome.status, 0.0, outcome.values)
    gains = merge_gains(problem)
    led = np.where(outcome.values[program.x] > 0.3, 100 * outcome.values[program.x] + np.clip(gains, -20, 20), 0)
    found = [program.values(merge_greedily(problem, promise)) for promise in (led, gains)]
    if not any(broken_rows(program, rounded := outcome.values.round())):
        found.append(rounded)
    values = max(found, key=lambda values: values[:-1] @ program.gains)
    gap = max(outcome.bound - float(values[:-1] @ program.gains), 0.0)
    return Result(program.entities(values), outcome.status, gap, values)


def broken_rows(program: Program, values: Array) -> list[int]:
    """How many rows of each constraint the values violate."""
    return [len(rows.violated(values)) for rows in (*program.rows(), *program.lazy_rows(values))]


def solve_problem(problem: Problem, constraints: Sequence[Constraint], limits: Limits) -> Result:
    """Two nodes have only two partitions, which are quicker to compare than to hand over."""
    if len(problem) != 2 or problem.entities is not None:
        return solve(Program(problem, constraints), limits)
    forced = problem.blocks is not None and problem.blocks[0] == problem.blocks[1]
    together = forced or problem.value([0, 1]) > problem.value([0]) + problem.value([1])
    return Result(np.array([0, 0 if together else 1]), "optimal", 0.0)


def summarize(results: Sequence[Result], entities: Array, types: Array, objective: float, **rest: Any) -> Solution:
    statuses = [result.status for result in results]
    return Solution(
        entities,
        types,
        status=next((status for status in ("time_limit", "limit") if status in statuses), "optimal"),
        objective=objective,
        bound=objective + sum(result.gap for result in results),
        components=len(results),
        optimal_components=statuses.count("optimal"),
        **rest,
    )
