"""Whether two responses to the same documents differ by more than chance."""

from __future__ import annotations

import math

import numpy as np

from ..errors import CorefError
from .measures import Evaluation, f1_of

RESAMPLES = 2000


def compare(first: Evaluation, second: Evaluation, measure: str = "conll") -> dict[str, float | None]:
    """The second's F1 minus the first's, a paired t-test over documents, and a seeded 95% bootstrap interval."""
    count = len(first.counts)
    if count != len(second.counts) or count < 2:
        raise CorefError(f"A comparison needs the same two or more documents, not {count} and {len(second.counts)}.")
    differences = f1_of(second.counts, measure) - f1_of(first.counts, measure)
    mean, spread = float(differences.mean()), float(differences.std(ddof=1))
    t = mean / spread * math.sqrt(count) if spread > 1e-12 else None
    draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES)
    before, after = (f1_of(np.tensordot(draws, side.counts, 1), measure) for side in (first, second))
    low, high = np.percentile(after - before, [2.5, 97.5]).tolist()
    return {
        "difference": second.f1(measure) - first.f1(measure),
        "t": t,
        "p": float(abs(mean) < 1e-12) if t is None else two_sided_p(t, count - 1),
        "low": low,
        "high": high,
    }


def two_sided_p(t: float, freedom: int) -> float:
    """Student's t, by the finite series in cos(angle) that whole degrees of freedom allow."""
    angle = math.atan(abs(t) / math.sqrt(freedom))
    odd = freedom % 2
    term, series = math.cos(angle) ** odd, 0.0
    for power in range(odd, freedom - 1, 2):
        series += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    inside = math.sin(angle) * series
    return max(0.0, 1 - ((angle + inside) * 2 / math.pi if odd else inside))
