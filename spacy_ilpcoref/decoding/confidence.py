"""How likely each mention is to be in the right cluster: a logistic model over the scores and the solution."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ..scores import Array, Scores, antecedent_probabilities, sigmoid

FEATURES = 14
# For scorers that have no tuning of their own. Pipelines saved by release 0.1.0 rely on these values.
CALIBRATION = (-1.735, 0.243, 0.396, 0.055, -0.369, -0.051, -0.061, -1.039, 2.474, 0.282, -1.759, 0.285, 0.414, -2.351)
_STEP = 2000


def _logit(probability: Array) -> Array:
    probability = np.clip(probability, 0.002, 0.998)
    return np.log(probability / (1 - probability))


def evidence(scores: Scores, entities: Array) -> Array:
    """(n, FEATURES). Mentions in clusters and singletons have separate features."""
    count, first_pairs = len(scores), scores.first_pairs()
    backward, forward, agreement, partners, stray = np.zeros((5, count))
    new = np.ones(count)
    for start, end in pairwise([*range(0, count, _STEP), count]):
        pairs = slice(first_pairs[start], first_pairs[end])
        i, j = scores.antecedent[pairs], scores.anaphor[pairs]
        probability, new[start:end] = antecedent_probabilities(scores.rank[pairs], j - start, end - start)
        stray += np.bincount(i, probability, count)
        same = np.flatnonzero(entities.take(i) == entities.take(j))
        i, j, probability, belief = i[same], j[same], probability[same], sigmoid(scores.pair[pairs][same])
        backward += np.bincount(j, probability, count)
        forward += np.bincount(i, probability, count)
        agreement += np.bincount(i, belief, count) + np.bincount(j, belief, count)
        partners += np.bincount(i, minlength=count) + np.bincount(j, minlength=count)
    first, size = entities == np.arange(count), np.bincount(entities, minlength=count)[entities]
    link = _logit(np.where(first, np.minimum(forward, 1), backward))
    agreement /= np.maximum(partners, 1)
    mention = np.clip(scores.mention, -3, 7)
    cohesion, soundness = (
        np.bincount(entities, part, count)[entities] / size for part in (agreement, sigmoid(mention))
    )
    ones = np.ones(count)
    linked = [ones, link, _logit(agreement), mention, first, first * link, np.log(size), cohesion, soundness, agreement]
    alone = [ones, _logit(new), mention, np.minimum(stray, 1)]
    return np.vstack([np.array(linked) * (size > 1), np.array(alone) * (size == 1)]).T


def confidences(scores: Scores, entities: Array, coefficients: Sequence[float]) -> Array:
    """(n,): the probability that each mention is in the right cluster, under a calibration."""
    return sigmoid(evidence(scores, entities) @ np.array(coefficients))
