"""Meeting bounds on the number of entities greedily, for a text that is too long for one unreduced program."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from ..scores import Array, group
from .blocks import Blocks
from .greedy import best_antecedents
from .objective import WORST_LINK, Objective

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


def meet_bounds(objective: Objective, blocks: Blocks, entities: Array, least: int, most: int) -> Array | None:
    """Rebuild `entities` from fresh blocks, strongest links first, and stop or go on until the count fits."""
    mentions = range(len(entities))
    count = len(set(blocks.roots(mentions).tolist()))

    def join(one: int, other: int) -> bool:
        nonlocal count
        if possible := blocks.find(one) != blocks.find(other) and not blocks.conflict(one, other):
            blocks.join(one, other)
            count -= 1
        return possible

    inside = [(i, j) for _, i, j in _best_links(objective, entities, inside=True)]
    for i, j in [*inside, *enumerate(entities.tolist())]:
        if count > least:
            join(i, j)
    for _ in range(3):
        for _, i, j in _best_links(objective, blocks.roots(mentions), inside=False) if count > most else ():
            if count > most:
                join(i, j)
    if count > most:  # whatever is left goes, smallest first, to the largest entity that accepts it
        firsts = [members[0] for members in sorted(group(blocks.roots(mentions)), key=len, reverse=True)]
        hosts = firsts[:most]
        for first in reversed(firsts[most:]):
            if count > most and not any(join(host, first) for host in hosts):
                hosts.append(first)
    return blocks.roots(mentions) if least <= count <= most else None
