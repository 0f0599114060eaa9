"""The integer programs of Denis and Baldridge (2007, 2009), with their costs and no approximation."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..errors import HintError, SettingError, SolverError
from ..scores import Facts, Scores, Solution, connect, group
from .constraints import ANAPHORICITY, EQUIVALENCE, TYPES
from .limits import Limits
from .problem import Problem
from .program import Constraint, Program
from .solving import solve_in_highs, summarize

MAX_MENTIONS = 1000
UNSCORED = -8.0  # the log-odds of a pair that the scorer passed over
SYSTEMS: dict[str, tuple[Constraint, ...]] = {"c": (), "c,a": ANAPHORICITY, "c,e": TYPES, "c,a,e": ANAPHORICITY + TYPES}


def require_small(scores: Scores) -> None:
    """Refuse a text whose full program would not fit in memory."""
    if len(scores) > MAX_MENTIONS:
        raise SettingError(
            f"An unreduced program takes at most {MAX_MENTIONS} mentions, and this text has {len(scores)}. "
            "Split the text, or use the default decoder."
        )


@dataclass(frozen=True)
class PapersProgram:
    """A system is its list of constraints. The objective is minus the papers' cost.

    Choosing 1 over 0 saves -log(1 - p) + log(p), which is the scorer's log-odds.
    """

    constraints: tuple[Constraint, ...]
    limits: Limits
    obeys_hints: ClassVar[bool] = False

    def program(self, scores: Scores, facts: Facts) -> Program:
        """The program of the whole text."""
        require_small(scores)
        pair = np.full((len(scores), len(scores)), UNSCORED)
        pair[scores.antecedent, scores.anaphor] = scores.pair
        anaphoric = scores.anaphoricity.astype(float) if set(ANAPHORICITY) & set(self.constraints) else None
        types = scores.types.astype(float) if set(TYPES) & set(self.constraints) and scores.labels else None
        cost = np.triu(np.logaddexp(0, pair), 1).sum() + (0 if anaphoric is None else np.logaddexp(0, anaphoric).sum())
        constraints = [constraint for constraint in self.constraints if types is not None or constraint not in TYPES]
        return Program(Problem(pair, anaphoric, types, offset=-float(cost)), constraints)

    def __call__(self, scores: Scores, facts: Facts) -> Solution:
        whole = self.program(scores, facts)
        entities = np.arange(len(scores))
        types = scores.types.argmax(axis=1) if scores.labels else np.full(len(scores), -1)
        anaphoric = None if whole.problem.anaphoric is None else np.zeros(len(scores), dtype=bool)
        results, objective = [], whole.problem.offset
        for nodes in map(np.array, self._components(whole)):
            if len(nodes) == 1 and self._is_published():
                objective += whole.problem.value(nodes.tolist())
                continue
            program = Program(whole.problem.part(nodes), whole.constraints)
            result = solve_in_highs(program, self.limits)
            if result.status == "infeasible":
                raise HintError("No assignment obeys all the decoder's constraints. Loosen those that you added.")
            if result.values is None:
                raise SolverError(
                    "The limit came before any assignment that obeys your constraints. Raise max_iterations."
                )
            results.append(result)
            objective += program.objective(result.values)
            entities[nodes] = nodes[result.entities]
            if whole.problem.types is not None:
                types[nodes] = result.values[program.z].argmax(axis=1)
            if anaphoric is not None:
                anaphoric[nodes] = result.values[program.y] > 0.5
        return summarize(results, entities, types, objective, program="full", anaphoric=anaphoric)

    def _is_published(self) -> bool:
        return set(self.constraints) <= {*ANAPHORICITY, *TYPES, *EQUIVALENCE}

    def _components(self, whole: Program) -> list[list[int]]:
        """No optimum needs a link that cannot gain even with its anaphor's reward, so such links split the program.

        That holds for the papers' constraints. A user's own could tie any mentions together.
        """
        if not self._is_published():
            return group(np.zeros(whole.size))
        reward = 0 if whole.problem.anaphoric is None else np.maximum(whole.problem.anaphoric, 0)
        first, second = np.nonzero(whole.above & (whole.problem.pair + reward > 0))
        return group(connect(whole.size, first.tolist(), second.tolist()))
