from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from decoding.random_programs import random_scores

from spacy_ilpcoref.decoding.sampling import draw_entities, together
from spacy_ilpcoref.scores import Link, antecedent_probabilities, connect


@pytest.mark.parametrize("seed", range(3))
def test_the_draws_come_close_to_the_sum_over_all_trees(seed):
    scores = random_scores(seed, 5)
    probability, new = antecedent_probabilities(scores.rank, scores.anaphor, 5)
    pairs = list(zip(scores.antecedent, scores.anaphor, probability))
    exact = np.zeros((5, 5))
    for tree in product(*([(j, new[j]), *((i, p) for i, own, p in pairs if own == j)] for j in range(5))):
        entities = connect(5, range(5), [parent for parent, _ in tree])
        exact += np.prod([p for _, p in tree]) * (entities[:, None] == entities)
    first, second = np.triu_indices(5, 1)
    assert together(draw_entities(scores), first, second) == pytest.approx(exact[first, second], abs=0.08)


def test_a_link_holds_in_every_draw():
    scores = random_scores(0, 4)
    draws = draw_entities(replace(scores, rank=np.full_like(scores.rank, -30)), [Link(3, 1, "a hint")])
    assert together(draws, np.array([1, 0]), np.array([3, 3])).tolist() == [1, 0]
