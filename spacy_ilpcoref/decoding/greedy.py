import numpy as np


def best_antecedents(values, anaphor):
    """For each anaphor with pairs, the pair with the highest value, and the nearest among equals."""
    if not len(anaphor):
        return np.zeros(0, dtype=int)
    starts = np.flatnonzero(np.diff(anaphor, prepend=-1))
    best = np.repeat(np.maximum.reduceat(values, starts), np.diff(starts, append=len(anaphor)))
    found = np.flatnonzero(values == best)
    return found[np.diff(anaphor[found], append=-1) != 0]
