"""The two approximations that make the default program small: contracting mentions, and pruning pairs."""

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


class Reduced(NamedTuple):
    """A window's problem. Each node is a fragment, or an entity that is carried from earlier windows."""

    problem: Problem
    firsts: Array  # (k,) each node's first mention
    probability: Array  # (k, k) that a node's first mention picks its antecedent in an earlier node


def contract(objective: Objective, blocks: Blocks, fragments: Array, start: int, end: int, threshold: float) -> None:
    """From left to right, a mention joins the fragment that holds most of its antecedent probability.

    That share must be above the threshold, its pairs with the fragment must not sum below 0, and no fact may object.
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
        if shares[best] <= threshold or blocks.conflict(best, j):
            continue
        # Entities of earlier windows are settled: a mention that a hint ties to one of them may join no other.
        tied, target = blocks.find(j), blocks.find(best)
        pairs = slice(bounds[j - start], bounds[j - start + 1])
        if (tied == target or max(tied, target) >= start) and (
            terms.pair[pairs] @ (fragments.take(terms.antecedent[pairs]) == best) >= 0
        ):
            fragments[j] = best
            blocks.join(best, j)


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


def components(reduced: Reduced, pair_weight: float, *, prune: bool) -> list[list[int]]:
    """The groups of two or more nodes that are solved alone. Without `prune`, this loses nothing."""
    problem = reduced.problem
    assert problem.link is not None and problem.anaphoric is not None and problem.blocks is not None
    if prune:
        likely = (reduced.probability > _LIKELY_LINK) | (problem.pair > _LIKELY_PAIRS * pair_weight)
        kept = likely & (merge_gains(problem) > 0)
    else:
        # Splitting an entity may leave a node with a worse antecedent or none, so any link could matter.
        kept = problem.pair > -np.inf
    first, second = np.nonzero(np.triu(kept | (problem.blocks[:, None] == problem.blocks), 1))
    return [nodes for nodes in group(connect(len(problem), first.tolist(), second.tolist())) if len(nodes) > 1]
