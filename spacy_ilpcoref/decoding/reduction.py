"""The approximations that make the default program small: contracting mentions, and pruning pairs."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..scores import Array, connect, group
from .blocks import Blocks
from .objective import WORST_LINK, Objective
from .program import Problem
from .solving import merge_gains

_NEGLIGIBLE = 0.005
_LIKELY_LINK, _LIKELY_PAIRS = 0.15, 1.0
_ROUND_SHARE = 4  # one in so many nodes of a large component is contracted before the gains are summed anew


class Reduced(NamedTuple):
    """A window's problem. Each node is a fragment, or an entity that is carried from earlier windows."""

    problem: Problem
    firsts: Array  # (k,) each node's first mention
    probability: Array  # (k, k) that a node's first mention picks its antecedent in an earlier node


def contract(objective: Objective, blocks: Blocks, fragments: Array, start: int, end: int, threshold: float) -> None:
    """From left to right, a mention joins the fragment that holds most of its antecedent probability.

    That share must be above the threshold, its pairs with the fragment must not sum below 0, and no fact may object.
    A mention that a fact ties to another entity is left to the program, since joining would fuse the two unweighed.
    """
    terms = objective.terms(start, end)
    likely = np.flatnonzero(terms.probability > _NEGLIGIBLE)
    options: dict[int, list[tuple[int, float]]] = {}
    for i, j, probability in zip(
        *(part[likely].tolist() for part in (terms.antecedent, terms.anaphor, terms.probability))
    ):
        options.setdefault(j, []).append((i, probability))
    bounds = (objective.first_pairs[start : end + 1] - objective.first_pairs[start]).tolist()
    for j, candidates in options.items():
        shares: dict[int, float] = {}
        for i, probability in candidates:
            fragment = fragments.item(i)
            shares[fragment] = shares.get(fragment, 0.0) + probability
        best = max(shares, key=shares.__getitem__)
        untied = blocks.find(j) in (j, blocks.find(best))
        if shares[best] > threshold and untied and _may_join(blocks, best, j, start):
            pairs = slice(bounds[j - start], bounds[j - start + 1])
            if terms.pair[pairs] @ (fragments.take(terms.antecedent[pairs]) == best) >= 0:
                fragments[j] = best
                blocks.join(best, j)


def _may_join(blocks: Blocks, one: int, other: int, start: int) -> bool:
    """Entities of earlier windows are settled, so what a hint ties to one of them may join no other."""
    one, other = blocks.find(one), blocks.find(other)
    return one == other or (max(one, other) >= start and not blocks.conflict(one, other))


def reduce(objective: Objective, blocks: Blocks, fragments: Array, start: int, end: int) -> Reduced:
    """The program over the fragments has the same form as that over the mentions."""
    terms = objective.terms(start, end)
    earlier, later = fragments.take(terms.antecedent), fragments.take(terms.anaphor)
    firsts = np.unique(fragments[start:end])
    if start:  # carry the entities that could gain a mention, and those that a hint ties to one
        tempting = (terms.probability > _NEGLIGIBLE) | (terms.pair > 0)
        tied = blocks.roots(firsts.tolist())
        firsts = np.unique(np.concatenate([firsts, earlier[tempting], tied[tied < start]]))
    size = len(firsts)
    node = np.full(end, size, dtype=np.int32)  # other entities share one more node, which is cut off below
    node[firsts] = np.arange(size)
    cell = node.take(earlier) * (size + 1) + node.take(later)

    def square(flat: Array) -> Array:
        return flat.reshape(size + 1, size + 1)[:size, :size]

    pair = square(np.bincount(cell, terms.pair, (size + 1) ** 2))
    pair = objective.weights.pair * (pair + pair.T)
    picks = np.flatnonzero(later == terms.anaphor)  # only a fragment's first mention still picks an antecedent
    link = np.full((size + 1) ** 2, WORST_LINK)
    np.maximum.at(link, cell[picks], terms.link[picks].astype(float))
    probability = square(np.bincount(cell[picks], terms.probability[picks], (size + 1) ** 2))
    types = np.zeros((size, objective.types.shape[1]))
    np.add.at(types, node[fragments[start:end]], objective.types[start:end])
    carried = np.flatnonzero(firsts < start)
    types[carried] += objective.settled_types[firsts[carried]]
    pair[blocks.conflicts(firsts.tolist())] = -np.inf
    pair[carried[:, None], carried] = -np.inf
    problem = Problem(pair, objective.anaphoric[firsts], types, square(link), blocks.roots(firsts.tolist()))
    return Reduced(problem, firsts, probability)


def is_settled(objective: Objective, blocks: Blocks, fragments: Array, start: int, end: int) -> bool:
    """A quick test that pruning would leave no pair of fragments, as in most short texts."""
    terms = objective.terms(start, end)
    across = fragments.take(terms.antecedent) != fragments.take(terms.anaphor)
    if (terms.pair[across] > 0).any() or (fragments[start:end] != blocks.roots(range(start, end))).any():
        return False
    return not (np.bincount(terms.anaphor[across] - start, terms.probability[across]) > _LIKELY_LINK).any()


def _edges(reduced: Reduced, pair_weight: float) -> tuple[Array, Array]:
    """The pairs of nodes that pruning keeps: those that must merge, then the others by falling gain."""
    problem = reduced.problem
    assert problem.types is not None and problem.blocks is not None
    forced, gains = problem.blocks[:, None] == problem.blocks, merge_gains(problem)
    likely = (reduced.probability > _LIKELY_LINK) | (problem.pair > _LIKELY_PAIRS * pair_weight)
    first, second = np.nonzero((likely & (gains > 0)) | forced)
    first, second = first[first < second], second[first < second]
    best = problem.types.max(axis=1)
    retyping = (problem.types[first] + problem.types[second]).max(axis=1) - best[first] - best[second]
    gains = np.where(forced[first, second], np.inf, gains[first, second] + retyping)
    order = np.argsort(-gains, kind="stable")[: np.count_nonzero(gains > 0)]
    return first[order], second[order]


def small_components(
    objective: Objective, blocks: Blocks, fragments: Array, start: int, end: int, largest: int
) -> tuple[Reduced, list[list[int]]]:
    """Prune, and give the groups of two or more nodes that are solved alone.

    HiGHS's time explodes with a component's size. In one of over `largest` nodes, the pairs that gain most are
    contracted, a few at a time, until it is small enough or falls apart.
    """
    while True:
        reduced = reduce(objective, blocks, fragments, start, end)
        first, second = _edges(reduced, objective.weights.pair)
        component = connect(len(reduced.firsts), first.tolist(), second.tolist())
        sizes = np.bincount(component, minlength=len(component))
        allowance = np.where(sizes > largest, np.minimum(sizes - largest, sizes // _ROUND_SHARE + 1), 0).tolist()
        touched: set[int] = set()
        merges: list[tuple[int, int]] = []
        for part, one, other in zip(
            *(side.tolist() for side in (component[first], reduced.firsts[first], reduced.firsts[second]))
        ):
            fresh = other not in touched and (one not in touched or blocks.find(one) == blocks.find(other))
            if allowance[part] > 0:
                allowance[part] -= bool(merges)
                if fresh and _may_join(blocks, one, other, start):
                    touched.update((one, other))
                    merges.append((one, other))
                    blocks.join(one, other)
        if not merges:
            return reduced, [nodes for nodes in group(component) if len(nodes) > 1]
        for one, other in sorted(merges, reverse=True):
            fragments[start:end][fragments[start:end] == other] = one
