"""The objective of docs/program.md with all its terms, and the soft costs of attributes."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from decoding.random_programs import SEEDS, WEIGHTS, partitions, random_scores
from hypothesis import given
from hypothesis import strategies as st

from spacy_ilpcoref.decoding import Facts, Link
from spacy_ilpcoref.errors import SettingError
from spacy_ilpcoref.pipeline.decoders import joint
from spacy_ilpcoref.scores import group

ATTRIBUTES = {"gender": 0.7, "number": 0.4, "animacy": 0.0}
ALL_TERMS = WEIGHTS | {
    "link_shift": 0.5,
    "same_name_bonus": 2.0,
    "support_weight": 1.5,
    "pair_decay": 0.5,
    "blend": 0.25,
}
ALL_TERMS |= {f"{name}_weight": weight for name, weight in ATTRIBUTES.items()}
NAMES = {0: "Ivo", 1: "Ann", 3: "Ivo"}


def full_scores(seed, count):
    random = np.random.default_rng(seed)
    attributes = {name: random.dirichlet([0.4] * values, count) for name, values in zip(ATTRIBUTES, (3, 2, 2))}
    return replace(random_scores(seed, count), mention=random.normal(1, 1, count), attributes=attributes)


def documented_objective(scores, entities):
    doubt, link, pair = np.minimum(scores.mention, 0), {}, {}
    for i, j, same, rank in zip(scores.antecedent, scores.anaphor, scores.pair, scores.rank):
        name = 2.0 * (NAMES.get(i, i) == NAMES.get(j, j))
        link[i, j] = 0.75 * rank + 0.25 * same + 0.5 + name + doubt[i] + doubt[j]
        pair[i, j] = 0.4 * ((j - i) / 20) ** -0.5 * max(same + 1 + name, -8)
    none = [1 / (1 + sum(np.exp(link[i, j]) for i in range(j))) for j in range(len(scores))]
    total = 0.0
    for members in group(np.array(entities)):
        total += 0.3 * scores.types[members].sum(axis=0).max()
        total += sum(pair[i, j] + 1.5 * np.exp(link[i, j]) * none[j] for i, j in combinations(members, 2))
        for j in members[1:]:
            total += 0.2 * scores.anaphoricity[j] + max(max(link[i, j] - 1.5 * none[j], -15) for i in members if i < j)
        for name, weight in ATTRIBUTES.items():
            smoothed = scores.attributes[name][members] + 0.05
            total += weight * np.log(smoothed / smoothed.max(axis=1, keepdims=True)).sum(axis=0).max()
    return total


@given(SEEDS, st.integers(4, 6))
def test_a_short_text_gets_the_optimum_of_the_documented_objective(seed, count):
    scores = full_scores(seed, count)
    solution = joint(**ALL_TERMS)(scores, Facts(names=NAMES))
    best = max(documented_objective(scores, entities) for entities in partitions(count))
    assert (solution.status, solution.program) == ("optimal", "full")
    assert documented_objective(scores, solution.entities) == pytest.approx(best, abs=1e-4) == solution.objective


@given(SEEDS, st.sampled_from([4, 600]))
def test_a_reduced_text_reports_the_same_objective(seed, window):
    scores = full_scores(seed, 10)
    solution = joint(max_full=0, window=window, max_component=4, **ALL_TERMS)(scores, Facts(names=NAMES))
    assert solution.objective == pytest.approx(documented_objective(scores, solution.entities), abs=1e-4)


def chain(name, rows, strength):
    """Each mention may link to the one before it, and has no other score."""
    count = len(rows)
    anaphor, zeros = np.arange(1, count), np.zeros(count)
    pairs = {"antecedent": anaphor - 1, "anaphor": anaphor, "pair": zeros[1:], "rank": np.array(strength, dtype=float)}
    plain = replace(random_scores(0, count), anaphoricity=zeros, types=np.zeros((count, 2)), **pairs)
    return replace(plain, attributes={name: np.array(rows, dtype=float)})


@pytest.mark.parametrize("name", ATTRIBUTES)
@pytest.mark.parametrize(
    "path", [{}, {"max_full": 0}, {"max_full": 0, "window": 2}], ids=["full", "reduced", "windows"]
)
def test_attributes_hold_across_a_mention_that_has_none(name, path):
    def entities(strength, weight=1.0, facts=None):
        scores = chain(name, [[1, 0], [0.5, 0.5], [0, 1], [0, 1]], [6, strength, 6])
        return joint(**path, **{f"{name}_weight": weight})(scores, facts or Facts()).entities.tolist()

    assert entities(1.5) == [0, 0, 2, 2]
    assert entities(1.5, weight=0.0) == [0, 0, 0, 0]
    assert entities(5) == [0, 0, 0, 0]  # the cost is soft, as a singular "they" needs
    assert entities(1.5, facts=Facts(must_link=[Link(1, 2, "a hint")])) == [0, 0, 0, 0]


def test_weights_of_attributes_that_the_scorers_lack_change_nothing():
    scores = random_scores(0, 8)
    assert joint(gender_weight=5.0)(scores, Facts()).objective == joint()(scores, Facts()).objective


@pytest.mark.parametrize(
    "setting", [{"gender_weight": -1.0}, {"blend": 1.5}, {"pair_decay": -0.5}, {"pair_decay": float("nan")}]
)
def test_weights_out_of_range_are_refused(setting):
    with pytest.raises(SettingError):
        joint(**setting)
