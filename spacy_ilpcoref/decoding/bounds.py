"""Meeting bounds on the number of entities greedily, for a text that is too long for one unreduced program."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from ..scores import Array, group
from .greedy import best_antecedents
from .objective import WORST_LINK, Objective
from .partition import Partition

_STEP = 400


def _best_links(objective: Objective, entities: Array, *, inside: bool) -> list[tuple[float, int, int]]:
    """Each mention's best (gain, antecedent, anaphor) inside or outside its entity, the best first."""
    links: list[tuple[float, int, int]] = []
    for start, end in pairwise([*range(0, len(entities), _STEP), len(entities)]):
        terms = objective.terms(start, end)
        gains = np.where((entities[terms.antecedent] == entities[terms.anaphor]) == inside, terms.link, -np.inf)
        best = best_antecedents(gains, terms.anaphor)
        best = best[gains[best] >= WORST_LINK]
        links += zip(gains[best].tolist(), terms.antecedent[best].tolist(), terms.anaphor[best].tolist())
    return sorted(links, reverse=True)


def meet_bounds(objective: Objective, partition: Partition, entities: Array, *, least: int, most: int) -> Array | None:
    """Rebuild `entities` in a fresh partition, strongest links first, and stop or go on until the count fits."""
    mentions = range(len(entities))

    def join(one: int, other: int) -> bool:
        if possible := partition.find(one) != partition.find(other) and not partition.conflict(one, other):
            partition.join(one, other)
        return possible

    inside = [(i, j) for _, i, j in _best_links(objective, entities, inside=True)]
    for i, j in [*inside, *enumerate(entities.tolist())]:
        if len(partition) > least:
            join(i, j)
    for _ in range(3):
        for _, i, j in _best_links(objective, partition.roots(mentions), inside=False) if len(partition) > most else ():
            if len(partition) > most:
                join(i, j)
    if len(partition) > most:  # whatever is left goes, smallest first, to the largest entity that accepts it
        firsts = [members[0] for members in sorted(group(partition.roots(mentions)), key=len, reverse=True)]
        hosts = firsts[:most]
        for first in reversed(firsts[most:]):
            if len(partition) > most and not any(join(host, first) for host in hosts):
                hosts.append(first)
    return partition.roots(mentions) if least <= len(partition) <= most else None
