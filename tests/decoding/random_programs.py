"""Random scores, and all partitions for brute force."""

import numpy as np
from hypothesis import strategies as st

from spacy_ilpcoref.decoding import Scores
from spacy_ilpcoref.scores import log_softmax

SEEDS = st.integers(0, 10**6)
WEIGHTS = {
    "pair_weight": 0.4,
    "pair_shift": 1.0,
    "anaphoricity_weight": 0.2,
    "type_weight": 0.3,
    "link_shift": 0.0,
    "doubt_weight": 1.0,
}


def random_scores(seed, count, scored=1.0, mean=-0.5):
    random = np.random.default_rng(seed)
    anaphor, antecedent = np.nonzero(np.tril(random.random((count, count)) < scored, -1))
    return Scores(
        spans=np.array([(i, i + 1) for i in range(count)]).reshape(-1, 2),
        mention=np.ones(count),
        anaphoricity=random.normal(0, 2, count),
        types=log_softmax(random.normal(0, 2, (count, 2))),
        labels=("a", "b"),
        antecedent=antecedent,
        anaphor=anaphor,
        pair=random.normal(mean, 2, len(anaphor)),
        rank=random.normal(mean, 2, len(anaphor)),
    )


def partitions(count):
    if not count:
        yield ()
        return
    for start in partitions(count - 1):
        for entity in {*start, count - 1}:
            yield (*start, entity)
