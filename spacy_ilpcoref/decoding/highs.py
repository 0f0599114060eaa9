"""The linear relaxation of a Program, as HiGHS solves it. No other module imports highspy."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import highspy
import numpy as np

from ..errors import SettingError, SolverError
from ..scores import Array
from .limits import Budget, LimitReached
from .program import ABSENT, TOLERANCE, Program, Rows

_STATUS = highspy.HighsModelStatus
_LARGEST_OPTION = 2**31 - 1  # HiGHS keeps its limits in 32-bit integers
_POOLED = 400  # a larger set of rows is added like lazy rows, as few of them ever bind
_RUN_COST = 20  # in iterations, so that endless cheap rounds also reach the limit
_CHECK_COST = 100  # in iterations: about what HiGHS's integer search does between two chances to interrupt it
_Result = TypeVar("_Result")


class Optimum(NamedTuple):
    """The best assignment of a relaxation. `values` has one extra 0 at its end, which ABSENT picks."""

    values: Array
    objective: float

    @property
    def is_integral(self) -> bool:
        """Whether every variable is 0 or 1."""
        return bool(np.abs(self.values - self.values.round()).max() < TOLERANCE)


class Model:
    """A program in HiGHS. Rows are added once they are violated, and each run starts from the last one's basis.

    Use it inside `on_own_thread`. `latest` is the last optimum found, which may violate rows that were not yet added.
    """

    def __init__(self, program: Program, budget: Budget) -> None:
        self._program, self._budget = program, budget
        rows = program.rows()
        self._pool = [part for part in rows if _is_pooled(part)]
        self._highs = _load(program, [part for part in rows if not _is_pooled(part)])
        self._fixed: Mapping[int, int] = {}
        self._integral = False
        self.latest = Optimum(np.append(program.gains > 0, False).astype(float), np.maximum(program.gains, 0).sum())

    def fix(self, values: Mapping[int, int]) -> None:
        """Hold these columns at 0 or 1, and free those that were held before."""
        for column in {*self._fixed, *values}:
            _check(self._highs.changeColBounds(column, values.get(column, 0), values.get(column, 1)), "fix a variable")
        self._fixed = values

    def make_integral(self) -> None:
        """From now on, `solve` runs HiGHS's own integer search."""
        _make_integral(self._highs, len(self._program.gains))
        _options(self._highs, presolve="on", mip_heuristic_run_feasibility_jump=False)
        self._integral = True

    def solve(self, *, above: float = -np.inf) -> Optimum | None:
        """The optimum under all rows, or None if no assignment beats `above`. It raises LimitReached."""
        while self._run() and self.latest.objective > above + TOLERANCE:
            values = self.latest.values
            violated = [rows.violated(values) for rows in (*self._pool, *self._program.lazy_rows(values))]
            if not any(map(len, violated)):
                return self.latest
            _add_rows(self._highs, violated)
        return None

    def _run(self) -> bool:
        """Solve with the rows so far, and say whether they are feasible."""
        highs, budget = self._highs, self._budget
        budget.require(node=self._integral)
        if self._integral:
            self._run_integer_search()
        else:  # the clock adds up over the runs of a relaxation
            iterations = min(budget.iterations, _LARGEST_OPTION)
            _options(highs, simplex_iteration_limit=iterations, time_limit=budget.seconds + highs.getRunTime())
            _check(highs.run(), "solve the program")
        status, info = highs.getModelStatus(), highs.getInfo()
        budget.iterations -= _RUN_COST + max(info.simplex_iteration_count, 0)
        budget.nodes -= max(info.mip_node_count, 1) if self._integral else 0
        if status in (_STATUS.kInfeasible, _STATUS.kUnboundedOrInfeasible):
            return False
        has_values = self._integral and info.primal_solution_status == highspy.kSolutionStatusFeasible
        if status == _STATUS.kOptimal or has_values:
            bound = info.mip_dual_bound if self._integral else info.objective_function_value
            found = Optimum(np.append(highs.getSolution().col_value, 0.0), bound)
            self.latest = Optimum(found.values.round(), bound) if self._integral or found.is_integral else found
        if status == _STATUS.kTimeLimit:
            raise LimitReached("time_limit")
        if status in (_STATUS.kIterationLimit, _STATUS.kSolutionLimit, _STATUS.kInterrupt):
            raise LimitReached("limit")
        if status != _STATUS.kOptimal:
            raise SolverError(f"HiGHS ended with {status.name}. Check that the scores are of a moderate size.")
        return True

    def _run_integer_search(self) -> None:
        """It obeys no limit on iterations and counts none while it runs, so its chances to interrupt stand in."""
        checks = self._budget.iterations // _CHECK_COST

        def count(event: Any) -> None:
            nonlocal checks
            checks -= 1
            if checks < 0:
                event.interrupt()

        highs = self._highs
        _options(highs, mip_max_nodes=min(self._budget.nodes, _LARGEST_OPTION), time_limit=self._budget.seconds)
        highs.cbMipInterrupt.subscribe(count)
        _check(highs.run(), "solve the program")
        highs.cbMipInterrupt.unsubscribe(count)


def on_own_thread(work: Callable[[], _Result]) -> _Result:
    """Do work with HiGHS on a new thread, and wait for it.

    HiGHS fixes its number of threads at the first solve of each thread, and refuses other numbers later. On a thread
    of our own we neither meet the host's choice nor force ours on it, and a forked child waits for no lost workers.
    An executor will not do, as it takes no work once the main thread has ended.
    """
    result: Future[_Result] = Future()

    def run() -> None:
        try:
            result.set_result(work())
        except BaseException as error:
            result.set_exception(error)

    thread = threading.Thread(target=run)
    try:
        thread.start()
    except RuntimeError:  # Python 3.12.0 to 3.12.2 start no thread after the main one has ended
        return work()
    thread.join()
    return result.result()


def write_program(program: Program, path: str | Path) -> None:
    """Write the program with all its rows, as LP or MPS by the file's extension."""
    if Path(path).suffix not in (".lp", ".mps") or not Path(path).parent.is_dir():
        raise SettingError(f"Cannot write a program to {path}. Name a .lp or .mps file in a folder that exists.")
    highs = _load(program, program.rows(lazy_too=True))
    _make_integral(highs, len(program.gains))
    _check(highs.changeObjectiveOffset(program.problem.offset), "set the objective")
    for column, name in enumerate(program.names()):
        _check(highs.passColName(column, name), "name a variable")
    _check(highs.writeModel(str(path)), f"write {path}")


def _is_pooled(rows: Rows) -> bool:
    return len(rows) > _POOLED and rows.lower == -np.inf and rows.upper >= 0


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


def _add_rows(highs: Any, sets: Sequence[Rows]) -> None:
    for rows in filter(len, sets):
        present = rows.columns != ABSENT
        sizes = present.sum(axis=1, dtype=np.int32)
        columns, coefficients = rows.columns[present], (present * rows.coefficients)[present]
        lower, upper = (np.full(len(rows), float(side)) for side in (rows.lower, rows.upper))
        starts = sizes.cumsum(dtype=np.int32) - sizes
        added = highs.addRows(len(rows), lower, upper, len(columns), starts, columns, coefficients.astype(float))
        _check(added, "add the rows")
