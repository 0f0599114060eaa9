"""The default decoder: the joint program under all facts, whole for a short text and reduced for a long one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import ClassVar

import numpy as np

from ..errors import HintError, SettingError
from ..scores import Array, Facts, Scores, Solution
from .bounds import meet_bounds
from .constraints import ATTRIBUTES, EXTENDED, entity_bounds
from .limits import Limits
from .objective import Objective, Weights
from .papers import MAX_MENTIONS, require_small
from .partition import Partition
from .presolve import presolve
from .problem import Problem, Result
from .program import Program
from .reduction import Window, whole_problem
from .search import search
from .solving import branch_and_cut, summarize

_EXACT_BOUNDS = 40  # bounds on the number of entities go into the full program for at least this many mentions


def extended_program(problem: Problem) -> Program:
    """The problem with the default decoder's constraints."""
    attributes = () if problem.attributes is None else ATTRIBUTES
    return Program(problem, (*EXTENDED, *attributes, *(() if problem.entities is None else (entity_bounds,))))


def solve_exactly(problem: Problem, limits: Limits) -> Result:
    """Solve with HiGHS. Two nodes have only two partitions, which are quicker to compare than to hand over."""
    if len(problem) != 2 or problem.entities is not None:
        return branch_and_cut(extended_program(problem), limits)
    forced = problem.blocks is not None and problem.blocks[0] == problem.blocks[1]
    together = forced or problem.value([0, 1]) > problem.value([0]) + problem.value([1])
    return Result(np.array([0, 0 if together else 1]), "optimal", method="comparison")


@dataclass(frozen=True, kw_only=True)
class JointDecoder:
    """The decoder `spacy-ilpcoref.Joint.v1`. docs/settings.md explains the settings."""

    weights: Weights
    limits: Limits
    reduce: bool
    max_full: int
    contraction: float
    window: int
    max_component: int
    solver: Callable[[Problem, Limits], Result] = solve_exactly  # of each component; benchmarks put baselines here
    # The settings that were chosen explicitly, if the scorers' tuning is to fill in the rest.
    given: dict[str, float] | None = field(default=None, repr=False, compare=False)
    obeys_hints: ClassVar[bool] = True

    def __post_init__(self) -> None:
        if not all(float(size).is_integer() for size in (self.max_full, self.max_component)):
            raise SettingError(f"max_full and max_component are whole numbers: {self.max_full}, {self.max_component}.")
        if not 0 < self.contraction <= 1 or min(self.window, self.max_component) < 2:
            raise SettingError("The decoder needs a contraction above 0 and up to 1, and window, max_component >= 2.")
        if not 0 <= self.max_full <= MAX_MENTIONS:
            raise SettingError(f"max_full is a number of mentions from 0 to {MAX_MENTIONS}, not {self.max_full}.")

    def program(self, scores: Scores, facts: Facts, *, grammar: bool = True) -> Program:
        """The full program, with nothing contracted or pruned. Without `grammar`, only hints constrain it."""
        require_small(scores)
        problem = whole_problem(Objective(scores, facts, self.weights), Partition(scores, facts, grammar=grammar))
        return extended_program(replace(problem, entities=_bounds(facts, len(scores))))

    def __call__(self, scores: Scores, facts: Facts) -> Solution:
        count = len(scores)
        if not self.reduce:
            require_small(scores)
        objective, partition = Objective(scores, facts, self.weights), Partition(scores, facts)
        solve = self._solve_whole if self._takes_whole(count) else self._solve_in_windows
        solution = solve(objective, _Tally(partition, count))
        least, most = _bounds(facts, count)
        return solution if least <= len(partition) <= most else self._solve_bounded(objective, facts, solution.entities)

    def _takes_whole(self, count: int) -> bool:
        return not self.reduce or count <= min(self.max_full, self.window)

    def _solve_whole(self, objective: Objective, tally: _Tally) -> Solution:
        mentions = np.arange(len(objective.scores))
        problem = whole_problem(objective, tally.partition)
        entities, parts = presolve(problem)
        results = [self.solver(problem.part(nodes), self.limits) for nodes in parts]
        for nodes, result in zip(parts, results):
            tally.join(nodes, result.entities, result.method)
            entities[nodes] = nodes[result.entities]
        tally.join(mentions, entities, "presolve")
        types, value = objective.best_types(entities)
        value += objective.link_value(entities, 0, len(mentions))
        return summarize(results, entities, types, value, program="full", merges=tally.merges)

    def _solve_in_windows(self, objective: Objective, tally: _Tally) -> Solution:
        windows = self._windows(count := len(objective.scores))
        entities, results, value = np.arange(count), [], 0.0
        for start, end in windows:
            results += self._solve_window(Window(objective, tally.partition, entities, start=start, end=end), tally)
            entities[start:end] = tally.partition.roots(range(start, end))
            if end < count:
                objective.settle(entities, start, end)
            value += objective.link_value(entities, start, end)
        types, label_value = objective.best_types(entities)
        program = "windowed" if len(windows) > 1 else "reduced"
        solution = summarize(results, entities, types, value + label_value, program=program, merges=tally.merges)
        return solution if results else replace(solution, status="greedy")  # the reductions left nothing to solve

    def _windows(self, count: int) -> list[tuple[int, int]]:
        parts = max(-(-count // self.window), 1)
        return list(pairwise(count * part // parts for part in range(parts + 1)))

    def _solve_window(self, window: Window, tally: _Tally) -> list[Result]:
        window.contract(self.contraction)
        tally.count("contraction")
        reduced, components = window.components(self.max_component)
        tally.count("cap")
        results = []
        for nodes in map(np.array, components):
            problem = reduced.problem.part(nodes)
            too_large = len(nodes) > self.max_component
            results.append(search(problem)._replace(status="limit") if too_large else self.solver(problem, self.limits))
            tally.join(reduced.firsts[nodes], results[-1].entities, results[-1].method)
        return results

    def _solve_bounded(self, objective: Objective, facts: Facts, unbounded: Array) -> Solution:
        """The best clustering is outside the bounds on entities, so find one within them. Grammar yields to bounds."""
        scores, proven = objective.scores, False
        least, most = _bounds(facts, count := len(scores))
        for grammar in (True, False):
            status = "limit"
            if least <= min(most, count) and (count <= _EXACT_BOUNDS or self._takes_whole(count)):
                result = branch_and_cut(self.program(scores, facts, grammar=grammar), self.limits)
                status, proven = result.status, result.status == "infeasible"
                if proven:
                    continue
                if result.values is not None:
                    return self._of_full_program(objective, result)
            for guide in (unbounded, np.arange(count)):
                found = meet_bounds(objective, Partition(scores, facts, grammar=grammar), guide, least=least, most=most)
                if found is not None:
                    return self._of_full_program(objective, Result(found, status, np.inf, "greedy search"))
        wanted = f"at least {least}" if facts.max_entities is None else f"{least} to {most}"
        raise HintError(
            f"{'There is no' if proven else 'The decoder found no'} clustering of the {count} mentions into "
            f"{wanted} entities that obeys the hints. Widen min_entities and max_entities, or remove hints."
        )

    def _of_full_program(self, objective: Objective, result: Result) -> Solution:
        """The gap is at most that to the bound on which every variable takes its best value."""
        count, entities = len(result.entities), result.entities
        (types, value), ceiling = objective.best_types(entities), objective.best_types(np.arange(count))[1]
        for start, end in self._windows(count):
            value += objective.link_value(entities, start, end)
            ceiling += objective.link_ceiling(start, end)
        result = result._replace(gap=min(result.gap, max(ceiling - value, 0.0)))
        merges = {result.method: count - len(np.unique(entities))}
        return summarize([result], entities, types, value, program="full", merges=merges)


class _Tally:
    """A partition of the mentions, and how many merges each stage has made in it."""

    def __init__(self, partition: Partition, mentions: int) -> None:
        self.partition, self._blocks = partition, mentions
        self.merges: Counter[str] = Counter()
        self.count("facts")

    def count(self, stage: str) -> None:
        """Credit a stage with the merges since the last count."""
        if merged := self._blocks - len(self.partition):
            self.merges[stage] += merged
            self._blocks -= merged

    def join(self, mentions: Array, entities: Array, stage: str) -> None:
        """Join the mentions as a partition of them says."""
        for mention, first in zip(mentions.tolist(), mentions[entities].tolist()):
            if mention != first:
                self.partition.join(mention, first)
        self.count(stage)


def _bounds(facts: Facts, count: int) -> tuple[int, int]:
    least = facts.min_entities or 0
    return least, max(count, least) if facts.max_entities is None else facts.max_entities
