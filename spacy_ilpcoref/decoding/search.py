"""The greedy search over a Problem: the solver's first guess, its answer at a limit, and its baseline."""

from __future__ import annotations

import numpy as np

from ..scores import Array, group
from .problem import Problem, Result

_TRIES = 6  # merges tried for each node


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


def search(problem: Problem) -> Result:
    """Merge the pairs that gain most first. The gap is to a bound on which every variable takes its best value."""
    entities = merge_greedily(problem, problem.merge_gains())
    picks = np.zeros(len(problem)) if problem.anaphoric is None else problem.anaphoric
    if problem.link is not None:
        picks = picks + np.where(np.tri(len(problem), dtype=bool), -np.inf, problem.link).max(axis=0)
    bound = np.triu(np.maximum(problem.pair, 0), 1).sum() + np.maximum(picks, 0).sum()
    bound += sum(gains.max(axis=-1).sum() for gains in problem.labelings)
    value = sum(problem.value(nodes) for nodes in group(entities))
    return Result(entities, "greedy", gap=float(bound) - value, method="greedy search")
