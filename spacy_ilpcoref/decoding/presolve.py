"""Splitting a program into independent parts with no loss, by ruling out the links that no optimum can use."""

from __future__ import annotations

import numpy as np

from ..scores import Array, connect
from .problem import Problem
from .program import TOLERANCE
from .search import merge_greedily


def presolve(problem: Problem) -> tuple[Array, list[Array]]:
    """A partition, and the nodes of each independent part in which it is not yet proven optimal.

    A node adds at most its *ceiling* to the objective: the gain of its best link and of all its positive pairs. The
    partition falls short of the ceilings by some *slack*. A link that alone falls further short is in no better
    partition. Without such links the nodes fall into parts, each with less slack, and so the test is repeated.
    """
    assert problem.link is not None and problem.anaphoric is not None
    nodes = np.arange(size := len(problem))
    if size < 2:
        return nodes, []
    above = nodes[:, None] < nodes
    pair, link = np.where(above, problem.pair, -np.inf), problem.link + problem.anaphoric
    gains, attraction = pair + link, np.maximum(pair, 0)
    is_free = problem.blocks is None or len(set(problem.blocks.tolist())) == size
    if is_free and (gains - attraction + attraction.sum(axis=0)).max() <= 0:  # no ceiling above 0, as in many sentences
        return nodes, []
    costs = np.zeros((size, size))
    costs[above] = problem.relabeling_costs(*np.nonzero(above))

    def achieved_by(entities: Array) -> Array:
        """What each node adds, with its entity's cost of sharing labels charged to the first node."""
        earlier = (entities[:, None] == entities) & above
        picked = np.where(entities == nodes, 0, link.max(axis=0, where=earlier, initial=-np.inf))
        return picked + pair.sum(axis=0, where=earlier) - problem.label_losses(entities)

    entities = _best_first(gains - costs, problem.blocks)
    if (achieved := achieved_by(entities)).min() == -np.inf:
        achieved = achieved_by(entities := merge_greedily(problem, gains - costs))
    parts = np.zeros(size, dtype=int)
    while True:
        by_link = gains - attraction + attraction.sum(axis=0)
        ceiling = by_link.max(axis=0, initial=0)
        slack = np.bincount(parts, ceiling - achieved)[parts] + TOLERANCE
        usable = ceiling - by_link + costs <= slack
        may_move = (usable & (entities[:, None] != entities)).any(axis=0) | ((entities != nodes) & (ceiling <= slack))
        if not may_move.any():
            return entities, []
        finer = connect(size, *(side.tolist() for side in np.nonzero(usable)))
        if (finer == parts).all():
            return entities, [np.flatnonzero(parts == part) for part in sorted(set(parts[may_move].tolist()))]
        parts, gains = finer, np.where(usable, gains, -np.inf)
        attraction = attraction * (parts[:, None] == parts)


def _best_first(gains: Array, blocks: Array | None) -> Array:
    """Each node joins its block, and takes its best link if that gains. The result may hold a forbidden pair."""
    later = np.flatnonzero(gains.max(axis=0) > 0)
    links = list(zip(gains.argmax(axis=0)[later].tolist(), later.tolist()))
    first: dict[int, int] = {}
    for node, block in enumerate([] if blocks is None else blocks.tolist()):
        if first.setdefault(block, node) != node:
            links.append((first[block], node))
    return connect(len(gains), (one for one, _ in links), (other for _, other in links))
