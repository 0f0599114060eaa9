"""The constraints. Those of Denis and Baldridge have the names that they give them. In each, i < j < k."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ..scores import Array
from .program import ABSENT, TOLERANCE, Program, Rows, lazy

_SHARED_PICKS = 4  # the most antecedents in one row of `corefer_through_antecedent`
_LEAST_CUT = 1e-3  # such a row is not worth another run if it is violated by less
_NO_ROWS = Rows(np.zeros((0, 1), dtype=np.int32), 1)


def _terms(*columns: Array) -> Array:
    return np.concatenate([part if part.ndim == 2 else part[:, None] for part in columns], axis=1)


def _ending_at_each(program: Program, variables: Array) -> Array:
    return np.where(program.above, variables, ABSENT).T


def resolve_only_anaphors(program: Program) -> Rows:
    """x_ij <= y_j. It implies 2007's "do not resolve non-anaphors"."""
    i, j = np.nonzero(program.above & (program.x != ABSENT))
    return Rows(_terms(program.x[i, j], program.y[j]), (1, -1), upper=0)


def resolve_all_anaphors(program: Program) -> Rows:
    """y_j <= sum_i x_ij"""
    return Rows(_terms(program.y, _ending_at_each(program, program.x)), [1] + [-1] * program.size, upper=0)


def one_type(program: Program) -> Rows:
    """sum_t z_it = 1"""
    return Rows(program.z, 1, lower=1, upper=1)


def _same_label(program: Program, labels: Array, values: Array | None) -> Rows:
    """x_ij + l_i - l_j <= 1, for each column l of `labels` and both orders of i and j."""
    one, other = np.nonzero(program.x != ABSENT if values is None else values[program.x] > 0)
    pair, label = np.nonzero(labels[one] != ABSENT if values is None else values[labels[one]] > values[labels[other]])
    one, other = one[pair], other[pair]
    return Rows(_terms(program.x[one, other], labels[one, label], labels[other, label]), (1, 1, -1), upper=1)


@lazy
def same_type(program: Program, values: Array | None) -> Rows:
    """1 - x_ij >= z_it - z_jt and 1 - x_ij >= z_jt - z_it"""
    return _same_label(program, program.z, values)


def one_value(program: Program) -> Rows:
    """sum_v w_iv = 1, for each attribute"""
    return Rows(program.w.reshape(-1, program.w.shape[2]), 1, lower=1, upper=1)


@lazy
def same_value(program: Program, values: Array | None) -> Rows:
    """1 - x_ij >= w_iv - w_jv and 1 - x_ij >= w_jv - w_iv, for each attribute"""
    size, attributes, width = program.w.shape
    return _same_label(program, program.w.reshape(size, attributes * width), values)


def _triangles(program: Program, values: Array | None, placed: Callable[[Array, Array, Array], Array]) -> Rows:
    """x_uv >= x_cu + x_cv - 1 for u < v, with the shared node c where `placed` wants it."""
    weight = np.asarray(program.x != ABSENT, dtype=float) if values is None else values[program.x]
    centre, neighbour = np.nonzero(weight > TOLERANCE)
    later = centre.searchsorted(centre, "right") - np.arange(len(centre)) - 1
    first = np.repeat(np.arange(len(centre)), later)
    second = first + 1 + np.arange(len(first)) - np.repeat(np.cumsum(later) - later, later)
    c, u, v = centre[first], neighbour[first], neighbour[second]
    found = np.flatnonzero(placed(c, u, v))
    if values is not None:  # the worst row for each missing link is enough for one round
        excess = (weight[c, u] + weight[c, v] - weight[u, v] - 1)[found]
        found = found[excess > TOLERANCE][np.argsort(-excess[excess > TOLERANCE], kind="stable")]
        found = found[np.unique(u[found] * program.size + v[found], return_index=True)[1]]
    c, u, v = c[found], u[found], v[found]
    return Rows(_terms(program.x[c, u], program.x[c, v], program.x[u, v]), (1, 1, -1), upper=1)


@lazy
def transitivity(program: Program, values: Array | None) -> Rows:
    """x_ik >= x_ij + x_jk - 1"""
    return _triangles(program, values, lambda shared, u, v: (u < shared) & (shared < v))


@lazy
def euclideanity(program: Program, values: Array | None) -> Rows:
    """x_jk >= x_ij + x_ik - 1"""
    return _triangles(program, values, lambda shared, u, v: shared < u)


@lazy
def anti_euclideanity(program: Program, values: Array | None) -> Rows:
    """x_ij >= x_ik + x_jk - 1"""
    return _triangles(program, values, lambda shared, u, v: v < shared)


@lazy
def equivalence(program: Program, values: Array | None) -> Rows:
    """The three above, whose violated rows are quicker to find in one pass."""
    return _triangles(program, values, lambda shared, u, v: u < v)


def pick_one_antecedent(program: Program) -> Rows:
    """sum_i a_ij = y_j. With the next, it implies `resolve_all_anaphors`."""
    return Rows(_terms(program.y, program.a.T), [1] + [-1] * program.size, lower=0, upper=0)


def antecedent_corefers(program: Program) -> Rows:
    """a_ij <= x_ij"""
    present = program.a != ABSENT
    return Rows(_terms(program.a[present], program.x[present]), (1, -1), upper=0)


@lazy
def corefer_through_antecedent(program: Program, values: Array | None) -> Rows:
    """x_ik <= y_k - sum_{j in S} (a_jk - x_ij), for any set S of k's antecedents but i.

    If k picks j, then k is with an earlier i only if j is. The other constraints imply this for 0/1 values, so the
    program written out needs no such row. It keeps the relaxation from dividing a mention between two entities.
    """
    if values is None:
        return _NO_ROWS
    picked = values[program.a]
    if not len(k := np.flatnonzero(((picked > TOLERANCE) & (picked < 1 - TOLERANCE)).any(axis=0))):
        return _NO_ROWS
    j = np.argsort(-picked[:, k], axis=0, kind="stable")[:_SHARED_PICKS].T  # (divided mentions, picks)
    a, x = program.a[j, k[:, None]], program.x[:, j]  # x is (i, divided mentions, picks)
    in_set = (values[a] > values[x] + TOLERANCE) & (np.arange(program.size)[:, None, None] != j)
    excess = values[program.x[:, k]] - values[program.y[k]] + ((values[a] - values[x]) * in_set).sum(axis=2)
    i, place = np.nonzero((excess > _LEAST_CUT) & program.above[:, k])
    a, x = (np.where(in_set[i, place], columns, ABSENT) for columns in (a[place], x[i, place]))
    coefficients = [1, -1] + [1] * j.shape[1] + [-1] * j.shape[1]
    return Rows(_terms(program.x[i, k[place]], program.y[k[place]], a, x), coefficients, upper=0)


def must_link(program: Program) -> Rows:
    """x_ij = 1 for i and j of one block. A cannot-link needs no row, as its x is left out."""
    blocks = np.arange(program.size) if program.problem.blocks is None else program.problem.blocks
    return Rows(program.x[program.above & (blocks[:, None] == blocks)][:, None], 1, lower=1)


def entity_bounds(program: Program) -> Rows:
    """least <= n - sum_j y_j <= most"""
    least, most = program.problem.entities or (0, program.size)
    return Rows(program.y[None, :], 1, lower=program.size - most, upper=program.size - least)


ANAPHORICITY = (resolve_only_anaphors, resolve_all_anaphors)
TYPES = (one_type, same_type)
EQUIVALENCE = (transitivity, euclideanity, anti_euclideanity)
ATTRIBUTES = (one_value, same_value)
ANTECEDENTS = (resolve_only_anaphors, pick_one_antecedent, antecedent_corefers, corefer_through_antecedent)
EXTENDED = (*ANTECEDENTS, *TYPES, equivalence, must_link)
