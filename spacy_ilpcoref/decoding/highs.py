"""Solving a Program with HiGHS. No other module imports it."""

from __future__ import annotations

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import highspy
import numpy as np

from ..errors import SettingError, SolverError
from ..scores import Array
from .program import ABSENT, Program, Rows

_STATUS = highspy.HighsModelStatus
_POOLED = 400  # a larger set of rows is added like lazy rows, as few of them ever bind
_RUN_COST = 20  # in iterations, so that endless cheap rounds also reach the limit


@dataclass(frozen=True)
class Limits:
    """The work allowed for one program. Only `seconds` depends on the machine, so it is only a backstop."""

    iterations: int
    nodes: int
    seconds: float

    def __post_init__(self) -> None:
        if min(self.iterations, self.nodes) < 0 or self.seconds <= 0:
            raise SettingError(f"max_iterations and max_nodes must be 0 or more, and max_seconds above 0: {self}.")


class Outcome(NamedTuple):
    status: str  # "optimal", "infeasible", "limit" or "time_limit"
    values: Array  # the optimum, or else the last assignment, which may be fractional or break rows
    bound: float


def solve(program: Program, limits: Limits, *, lazily: bool = True) -> Outcome:
    """Solve the relaxation, adding violated rows, and go to integers only if its optimum is fractional.

    HiGHS fixes its number of threads at the first solve of each thread, and refuses other numbers later. On a thread
    of our own we neither meet the host's choice nor force ours on it, and a forked child waits for no lost workers.
    """
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(_solve, program, limits, lazily).result()


def _solve(program: Program, limits: Limits, lazily: bool) -> Outcome:
    values = np.append(program.gains > 0, False).astype(float)
    bound = float(np.maximum(program.gains, 0).sum())
    rows = program.rows(lazy_too=not lazily)
    if not len(program.gains):
        return Outcome("infeasible" if any(len(r.violated(values)) for r in rows) else "optimal", values, 0.0)
    pool = [r for r in rows if lazily and len(r) > _POOLED and r.lower == -np.inf and r.upper >= 0]
    highs = _load(program, [r for r in rows if not any(r is pooled for pooled in pool)])
    iterations, nodes, deadline = limits.iterations, limits.nodes, time.monotonic() + limits.seconds
    integral = False
    while iterations > 0 and (nodes > 0 or not integral):
        # The clock adds up over the runs of a relaxation, but starts anew for each integer run.
        seconds = max(deadline - time.monotonic(), 0.0) + (0.0 if integral else highs.getRunTime())
        _options(highs, simplex_iteration_limit=iterations, mip_max_nodes=nodes, time_limit=seconds)
        _check(highs.run(), "solve the program")
        status, info = highs.getModelStatus(), highs.getInfo()
        iterations -= _RUN_COST + max(info.simplex_iteration_count, 0)
        nodes -= max(info.mip_node_count, 1) if integral else 0
        if status in (_STATUS.kInfeasible, _STATUS.kUnboundedOrInfeasible):
            return Outcome("infeasible", values, -np.inf)
        if status == _STATUS.kOptimal or (integral and info.primal_solution_status == highspy.kSolutionStatusFeasible):
            values = np.append(highs.getSolution().col_value, 0.0)
            bound = min(bound, info.mip_dual_bound if integral else info.objective_function_value)
        if status != _STATUS.kOptimal:
            if status not in (_STATUS.kTimeLimit, _STATUS.kIterationLimit, _STATUS.kSolutionLimit):
                raise SolverError(f"HiGHS ended with {status.name}. Check that the scores are of a moderate size.")
            return Outcome("time_limit" if status == _STATUS.kTimeLimit else "limit", values, bound)
        whole = integral or np.abs(values - values.round()).max() < 1e-6
        values = values.round() if whole else values
        if _add_rows(highs, [r.violated(values) for r in (*pool, *program.lazy_rows(values))]):
            continue
        if whole:
            return Outcome("optimal", values, float(values[:-1] @ program.gains))
        integral = True
        _make_integral(highs, len(program.gains))
    return Outcome("limit", values, bound)


def write_program(program: Program, path: str | Path) -> None:
    """Write the program with all its rows, as LP or MPS by the file's ending."""
    if Path(path).suffix not in (".lp", ".mps") or not Path(path).parent.is_dir():
        raise SettingError(f"Cannot write a program to {path}. Name a .lp or .mps file in a folder that exists.")
    highs = _load(program, program.rows(lazy_too=True))
    _make_integral(highs, len(program.gains))
    _check(highs.changeObjectiveOffset(program.problem.offset), "set the objective")
    for column, name in enumerate(program.names()):
        _check(highs.passColName(column, name), "name a variable")
    _check(highs.writeModel(str(path)), f"write {path}")


def _check(status: Any, action: str) -> None:
    if status == highspy.HighsStatus.kError:
        raise SolverError(f"HiGHS could not {action}. Check any constraints and paths of your own.")


def _options(highs: Any, **options: Any) -> None:
    for name, value in options.items():
        _check(highs.setOptionValue(name, value), f"set {name} to {value}")


def _load(program: Program, rows: Sequence[Rows]) -> Any:
    highs, count = highspy.Highs(), len(program.gains)
    _options(highs, output_flag=False, threads=1, presolve="off", mip_rel_gap=0.0)
    _check(highs.addVars(count, np.zeros(count), np.ones(count)), "add the variables")
    _check(highs.changeColsCost(count, np.arange(count, dtype=np.int32), program.gains), "set the objective")
    _check(highs.changeObjectiveSense(highspy.ObjSense.kMaximize), "set the objective")
    _add_rows(highs, rows)
    return highs


def _make_integral(highs: Any, count: int) -> None:
    kinds = np.full(count, int(highspy.HighsVarType.kInteger), dtype=np.uint8)
    _check(highs.changeColsIntegrality(count, np.arange(count, dtype=np.int32), kinds), "make the variables integers")
    _options(highs, presolve="on", mip_heuristic_run_feasibility_jump=False)


def _add_rows(highs: Any, sets: Sequence[Rows]) -> bool:
    """Whether there were any."""
    for rows in filter(len, sets):
        present = rows.columns != ABSENT
        sizes = present.sum(axis=1, dtype=np.int32)
        columns, coefficients = rows.columns[present], np.broadcast_to(rows.coefficients, present.shape)[present]
        lower, upper = (np.full(len(rows), float(side)) for side in (rows.lower, rows.upper))
        starts = np.cumsum(sizes, dtype=np.int32) - sizes
        added = highs.addRows(len(rows), lower, upper, len(columns), starts, columns, coefficients.astype(float))
        _check(added, "add the rows")
    return any(map(len, sets))
