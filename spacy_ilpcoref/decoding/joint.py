"""The default decoder: the extended joint program, reduced, in windows, under all facts."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import ClassVar

import numpy as np

from ..errors import HintError, SettingError
from ..scores import Array, Facts, Scores, Solution
from .blocks import Blocks
from .bounds import meet_bounds
from .constraints import EXTENDED, entity_bounds
from .highs import Limits
from .objective import Objective, Weights
from .papers import require_small
from .program import Program
from .reduction import contract, is_settled, reduce, small_components
from .solving import Result, search, solve, solve_problem, summarize

_EXACT_BOUNDS = 40  # up to this many mentions, bounds on the number of entities go into an unreduced program


@dataclass(frozen=True)
class JointDecoder:
    weights: Weights
    limits: Limits
    reduce: bool
    contraction: float
    window: int
    max_component: int
    obeys_hints: ClassVar[bool] = True

    def __post_init__(self) -> None:
        if not 0 < self.contraction <= 1 or min(self.window, self.max_component) < 2:
            raise SettingError("The decoder needs a contraction above 0 and up to 1, and window, max_component >= 2.")
        if min(self.weights.pair, self.weights.anaphoricity, self.weights.type, self.weights.doubt) < 0:
            raise SettingError(f"The decoder's weights must not be negative: {self.weights}.")

    def program(self, scores: Scores, facts: Facts, *, grammar: bool = True) -> Program:
        """The whole program, unreduced."""
        require_small(scores)
        blocks, count = Blocks(scores, facts, grammar=grammar), len(scores)
        problem = reduce(Objective(scores, facts, self.weights), blocks, np.arange(count), 0, count).problem
        return Program(replace(problem, entities=_bounds(facts, count)), (*EXTENDED, entity_bounds))

    def __call__(self, scores: Scores, facts: Facts) -> Solution:
        count = len(scores)
        if not self.reduce:
            require_small(scores)
        objective, blocks = Objective(scores, facts, self.weights), Blocks(scores, facts)
        parts = -(-count // self.window) if self.reduce else min(count, 1)
        windows = list(pairwise(count * part // max(parts, 1) for part in range(parts + 1)))
        entities, results, value = np.arange(count), [], 0.0
        for start, end in windows:
            results += self._solve_window(objective, blocks, entities, start, end)
            entities[start:end] = blocks.roots(range(start, end))
            if end < count:
                np.add.at(objective.settled_types, entities[start:end], objective.types[start:end])
            value += objective.link_value(entities, start, end)
        program = "full" if not self.reduce else "windowed" if parts > 1 else "reduced"
        least, most = _bounds(facts, count)
        if not least <= len(np.unique(entities)) <= most:
            unbounded = value + objective.best_types(entities)[1] + sum(result.gap for result in results)
            result, exact = self._solve_bounded(objective, facts, entities, least, most)
            entities, program = result.entities, "full" if exact else program
            value = sum(objective.link_value(entities, start, end) for start, end in windows)
            gap = result.gap if exact else max(unbounded - value - objective.best_types(entities)[1], 0.0)
            results = [result._replace(gap=gap)]
        types, type_value = objective.best_types(entities)
        return summarize(results, entities, types, value + type_value, program=program)

    def _solve_window(
        self, objective: Objective, blocks: Blocks, entities: Array, start: int, end: int
    ) -> list[Result]:
        """Join the blocks of one window's entities, with all before it settled."""
        if self.reduce:
            contract(objective, blocks, entities, start, end, self.contraction)
            if is_settled(objective, blocks, entities, start, end):
                return []
            reduced, components = small_components(objective, blocks, entities, start, end, self.max_component)
        else:
            reduced, components = reduce(objective, blocks, entities, start, end), [list(range(end))]
        results = []
        for members in components:
            nodes = np.array(members)
            problem = reduced.problem.part(nodes)
            too_large = self.reduce and len(nodes) > self.max_component
            results.append(search(problem) if too_large else solve_problem(problem, EXTENDED, self.limits))
            for node, first in zip(members, nodes[results[-1].entities].tolist()):
                blocks.join(reduced.firsts.item(node), reduced.firsts.item(first))
        return results

    def _solve_bounded(
        self, objective: Objective, facts: Facts, entities: Array, least: int, most: int
    ) -> tuple[Result, bool]:
        """A result within the bounds, and whether it comes from the unreduced program. Grammar yields to bounds."""
        scores, proven = objective.scores, False
        for grammar in (True, False):
            status = "limit"
            if least <= min(most, len(scores)) and (len(scores) <= _EXACT_BOUNDS or not self.reduce):
                result = solve(self.program(scores, facts, grammar=grammar), self.limits)
                status, proven = result.status, result.status == "infeasible"
                if proven:
                    continue
                if least <= len(np.unique(result.entities)) <= most:
                    return result, True
            for guide in (entities, np.arange(len(scores))):
                found = meet_bounds(objective, Blocks(scores, facts, grammar=grammar), guide, least, most)
                if found is not None:
                    return Result(found, status, 0.0), False
        raise HintError(
            f"{'There is no' if proven else 'The decoder found no'} clustering of the {len(scores)} mentions into "
            f"{least} to {most} entities that obeys the hints. Widen min_entities and max_entities, or remove hints."
        )


def _bounds(facts: Facts, count: int) -> tuple[int, int]:
    least = facts.min_entities or 0
    return least, max(count, least) if facts.max_entities is None else facts.max_entities
