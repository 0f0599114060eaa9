"""How often two mentions are one entity, when each mention draws its antecedent from the scorers' probabilities."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ..scores import Array, Link, Scores, antecedent_probabilities, connect

DRAWS = 128
_STEP = 2000  # mentions at a time, which bounds the memory
_QUANTILES = np.random.default_rng(0).permuted(np.tile((np.arange(DRAWS) + 0.5) / DRAWS, (509, 1)), axis=1)


def draw_entities(scores: Scores, links: Sequence[Link] = ()) -> Array:
    """(n, DRAWS): in each draw, the first mention of each mention's entity. `links` hold in every draw.

    The draws are stratified and fixed, so a text always gets the same ones.
    """
    count, first_pairs = len(scores), scores.first_pairs()
    parents = np.repeat(np.arange(count, dtype=np.int32)[:, None], DRAWS, axis=1)
    for start, end in pairwise([*range(0, count, _STEP), count]):
        first, last = first_pairs[start], first_pairs[end]
        probability, _ = antecedent_probabilities(scores.rank[first:last], scores.anaphor[first:last] - start, _STEP)
        total = np.concatenate([[0.0], np.cumsum(probability)])
        quantiles = _QUANTILES[np.arange(start, end) % len(_QUANTILES)]
        chosen = first - 1 + total.searchsorted(total[first_pairs[start:end] - first, None] + quantiles)
        has_antecedent = chosen < first_pairs[start + 1 : end + 1, None]
        parents[start:end][has_antecedent] = scores.antecedent[chosen[has_antecedent]]
    if links:
        blocks = connect(count, (link.first for link in links), (link.second for link in links))
        linked = blocks != np.arange(count)
        parents[linked] = blocks[linked, None]
    while not np.array_equal(further := np.take_along_axis(parents, parents, axis=0), parents):
        parents = further
    return parents


def together(draws: Array, first: Array, second: Array) -> Array:
    """For each of some pairs of mentions, the share of the draws in which they are one entity."""
    shares = np.zeros(len(first))
    for start in range(0, len(first), _STEP):
        part = slice(start, start + _STEP)
        shares[part] = (draws[first[part]] == draws[second[part]]).mean(axis=1)
    return shares
