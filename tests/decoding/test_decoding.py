"""The decoders against brute force, and against the facts that they must obey."""

from dataclasses import replace
from itertools import combinations, product

import highspy
import numpy as np
import pytest
from decoding.random_programs import SEEDS, WEIGHTS, partitions, random_scores
from hypothesis import given
from hypothesis import strategies as st

from spacy_ilpcoref.decoding import Facts, Link, Rows, Scores, write_program
from spacy_ilpcoref.errors import HintError, SettingError
from spacy_ilpcoref.pipeline import decoders
from spacy_ilpcoref.scores import group


def extended_objective(scores, entities):
    pairs = {(i, j): (p, r) for i, j, p, r in zip(scores.antecedent, scores.anaphor, scores.pair, scores.rank)}
    total = 0.0
    for members in group(np.array(entities)):
        total += 0.3 * scores.types[members].sum(axis=0).max()
        total += 0.4 * sum(max(pairs[pair][0] + 1, -8) for pair in combinations(members, 2) if pair in pairs)
        for j in members[1:]:
            total += 0.2 * scores.anaphoricity[j] + max([-15] + [pairs[i, j][1] for i in members if (i, j) in pairs])
    return total


def obeys(entities, facts):
    return (
        all(entities[link.first] == entities[link.second] for link in facts.must_link)
        and all(entities[link.first] != entities[link.second] for link in facts.cannot_link)
        and all(
            entities[i] != entities[j]
            for values in facts.attributes.values()
            for i, j in combinations(values, 2)
            if values[i] != values[j]
        )
        and (facts.min_entities or 0) <= len(set(entities)) <= (facts.max_entities or len(entities))
    )


def random_facts(seed, count, truth=None):
    """With `truth`, facts that this partition obeys."""
    random = np.random.default_rng(seed + 1)
    facts = Facts()
    for _ in range(random.integers(0, count + 1)):
        i, j = random.choice(count, 2, replace=False).tolist()
        together = random.random() < 0.4 if truth is None else truth[i] == truth[j]
        (facts.must_link if together else facts.cannot_link).append(Link(i, j, "a hint"))
    marked = random.choice(count, count // 3, replace=False).tolist()
    facts.attributes["gender"] = {i: "mf"[(random.integers(2) if truth is None else truth[i]) % 2] for i in marked}
    return facts


@given(SEEDS, st.integers(0, 6), st.sampled_from([1.0, 0.6]))
def test_unreduced_program_equals_brute_force(seed, count, scored):
    scores = random_scores(seed, count, scored)
    solution = decoders.joint(reduce=False, **WEIGHTS)(scores, Facts())
    best = max(extended_objective(scores, entities) for entities in partitions(count))
    assert (solution.status, solution.program) == ("optimal", "full")
    assert extended_objective(scores, solution.entities) == pytest.approx(best, abs=1e-4)
    assert solution.objective == pytest.approx(best, abs=1e-4) == solution.bound


@given(SEEDS, st.integers(2, 6), st.none() | st.integers(1, 4), st.none() | st.integers(1, 5))
def test_hints_and_bounds_give_the_best_clustering_or_an_error(seed, count, least, most):
    scores = random_scores(seed, count)
    facts = replace(random_facts(seed, count), min_entities=least, max_entities=most)
    allowed = [entities for entities in partitions(count) if obeys(entities, facts)]
    decoder = decoders.joint(reduce=False, **WEIGHTS)
    if not allowed:
        with pytest.raises(HintError):
            decoder(scores, facts)
        return
    solution = decoder(scores, facts)
    assert obeys(solution.entities, facts)
    assert solution.objective == pytest.approx(max(extended_objective(scores, e) for e in allowed), abs=1e-4)


@given(
    SEEDS,
    st.integers(2, 50),
    st.sampled_from([3, 10, 600]),
    st.sampled_from([{}, {"max_iterations": 0}, {"max_iterations": 30}, {"max_nodes": 0}, {"max_component": 3}]),
    st.sampled_from([None, "min_entities", "max_entities"]),
)
def test_hints_hold_through_reductions_windows_and_limits(seed, count, window, limits, bound):
    random = np.random.default_rng(seed)
    truth = random.integers(0, max(count // 3, 2), count)
    scores, facts = random_scores(seed, count, 0.5, -2.5), random_facts(seed, count, truth)
    facts.attributes["type"] = {i: "ab"[truth[i] // 2 % 2] for i in range(0, count, 5)}
    grammar = random_facts(seed + 7, count)
    facts.grammar_must_link, facts.grammar_cannot_link = grammar.must_link, grammar.cannot_link
    facts.grammar_attributes = {"agreement": grammar.attributes["gender"]}
    if bound:
        setattr(facts, bound, len(set(truth)) + 2 * (bound == "max_entities"))
    if seed % 2:
        scores = replace(scores, attributes={"number": random.dirichlet([0.3, 0.3], count)})
    settings = {"max_iterations": 300, "max_nodes": 2, "number_weight": 1.0, "max_full": 25 * (seed % 3 == 0)} | limits
    solution = decoders.joint(window=window, **settings, **WEIGHTS)(scores, facts)
    assert obeys(solution.entities, facts)
    assert all(solution.entities[members[0]] == members[0] for members in group(solution.entities))
    assert all(scores.labels[solution.types[i]] == label for i, label in facts.attributes["type"].items())
    assert (solution.types == solution.types[solution.entities]).all()
    assert solution.objective <= solution.bound < np.inf


@given(SEEDS, st.sampled_from([0, 25, 60]))
def test_a_limit_is_reported_with_a_true_bound(seed, iterations):
    scores = random_scores(seed, 7)
    best = decoders.joint(reduce=False, **WEIGHTS)(scores, Facts())
    cut = decoders.joint(reduce=False, max_iterations=iterations, **WEIGHTS)(scores, Facts())
    assert cut.objective == pytest.approx(extended_objective(scores, cut.entities), abs=1e-4)
    assert cut.objective - 1e-4 <= best.objective <= cut.bound + 1e-4
    assert cut.status == "limit" or (iterations and cut.objective == pytest.approx(best.objective, abs=1e-4))


def test_the_clock_is_reported_as_such():
    solution = decoders.joint(reduce=False, max_seconds=1e-9, **WEIGHTS)(random_scores(0, 30), Facts())
    assert (solution.status, solution.optimal_components) == ("time_limit", 0)


def test_grammar_yields_to_hints():
    facts = Facts(grammar_attributes={"agreement": {0: "masculine", 1: "feminine"}})
    scores = random_scores(0, 2, mean=9)
    assert decoders.joint()(scores, facts).entities.tolist() == [0, 1]
    assert decoders.joint()(scores, replace(facts, must_link=[Link(0, 1, "a hint")])).entities.tolist() == [0, 0]
    assert decoders.joint()(scores, replace(facts, max_entities=1)).entities.tolist() == [0, 0]


def papers_cost(scores, models, switches):
    """The least cost over all assignments of x, y and z, straight from the papers."""
    count, pairs = len(scores), list(zip(scores.antecedent.tolist(), scores.anaphor.tolist()))
    link, anaphor = 1 / (1 + np.exp(-scores.pair)), 1 / (1 + np.exp(-scores.anaphoricity))
    costs = []
    for bits in product((0, 1), repeat=len(pairs)):
        x = dict(zip(pairs, bits))
        triples = [(x[i, j], x[j, k], x[i, k]) for i, j, k in combinations(range(count), 3)]
        if any(on and pattern in triples for on, pattern in zip(switches, [(1, 1, 0), (1, 0, 1), (0, 1, 1)])):
            continue
        cost = -np.log(np.where(bits, link, 1 - link)).sum()
        if "a" in models:
            cost -= np.log(np.where([any(x[i, j] for i in range(j)) for j in range(count)], anaphor, 1 - anaphor)).sum()
        if "e" in models:
            typings = (z for z in product((0, 1), repeat=count) if all(z[i] == z[j] for i, j in pairs if x[i, j]))
            cost -= max(scores.types[np.arange(count), list(z)].sum() for z in typings)
        costs.append(cost)
    return min(costs)


@pytest.mark.parametrize("models", ["c", "c,a", "c,e", "c,a,e"])
@pytest.mark.parametrize("switches", list(product((False, True), repeat=3)))
def test_papers_systems_equal_brute_force(models, switches):
    for seed, count in enumerate([1, 4, 4, 4, 4, 4, 5]):
        scores = random_scores(seed, count, mean=0)
        solution = decoders.ilp(models, *switches)(scores, Facts())
        assert solution.status == "optimal"
        assert -solution.objective == pytest.approx(papers_cost(scores, models, switches), abs=1e-5)


@given(SEEDS, st.integers(0, 25))
def test_coref_ilp_equals_all_links_above_half(seed, count):
    scores = random_scores(seed, count, mean=-3)
    assert (decoders.ilp("c")(scores, Facts()).entities == decoders.all_links()(scores, Facts()).entities).all()


def test_papers_program_at_a_limit_is_consistent():
    solution = decoders.ilp("c,a,e", True, True, True, max_iterations=30)(random_scores(0, 25, mean=0), Facts())
    assert solution.status == "limit" and solution.objective < solution.bound
    assert (solution.anaphoric == (solution.entities != np.arange(25))).all()


def test_a_users_rows_join_the_program():
    def one_antecedent(program):
        return Rows(np.where(program.above, program.x, -1).T, 1, upper=1)

    scores = random_scores(0, 5, mean=9)
    free, limited = (decoders.ilp("c", constraints=own)(scores, Facts()) for own in ({}, {"one": one_antecedent}))
    kept = sum(scores.pair[scores.anaphor == j].max() for j in range(1, 5))
    assert free.objective - limited.objective == pytest.approx(scores.pair.sum() - kept)


GREEDY = Scores(
    spans=np.array([(i, i + 1) for i in range(4)]),
    mention=np.ones(4),
    anaphoricity=np.array([-1.0, 1, 1, -0.5]),
    types=np.log([[0.9, 0.1], [0.1, 0.9], [0.9, 0.1], [0.9, 0.1]]),
    labels=("a", "b"),
    antecedent=np.array([0, 0, 1, 0, 1, 2]),
    anaphor=np.array([1, 2, 2, 3, 3, 3]),
    pair=np.array([-1.0, 3, 1, -2, -2, 1]),
    rank=np.array([-1.0, 3, 1, -2, -2, 1]),
)


@pytest.mark.parametrize(
    ("decoder", "entities"),
    [
        (decoders.closest_first(), [0, 1, 1, 1]),
        (decoders.best_first(), [0, 1, 0, 0]),
        (decoders.all_links(), [0, 0, 0, 0]),
        (decoders.cascade("a", force=False), [0, 1, 1, 3]),
        (decoders.cascade("a", threshold=0.3, force=False), [0, 1, 1, 1]),
        (decoders.cascade("a"), [0, 0, 0, 3]),
        (decoders.cascade("e"), [0, 1, 0, 0]),
        (decoders.cascade("a,e"), [0, 1, 0, 3]),
        (decoders.oracle("a"), [0, 1, 1, 1]),
        (decoders.oracle("e"), [0, 1, 0, 3]),
        (decoders.oracle("a,e"), [0, 1, 0, 1]),
        (decoders.oracle_link(), [0, 1, 0, 3]),
    ],
)
def test_greedy_decoders(decoder, entities):
    assert decoder(GREEDY, Facts(gold_entities=[0, 1, 0, 1], gold_types=list("abab"))).entities.tolist() == entities


def test_an_oracle_needs_gold():
    with pytest.raises(SettingError, match="coref_gold_1"):
        decoders.oracle("a")(GREEDY, Facts())


@pytest.mark.parametrize("ending", [".lp", ".mps"])
@pytest.mark.parametrize("decoder", [decoders.joint(reduce=False), decoders.ilp(anti_euclideanity=True)])
def test_a_written_program_has_the_same_optimum(tmp_path, decoder, ending):
    scores, path = random_scores(3, 7), tmp_path / f"program{ending}"
    write_program(decoder.program(scores, Facts()), path)
    highs = highspy.Highs()
    highs.silent()
    highs.readModel(str(path))
    highs.run()
    assert "x_0_1" in path.read_text()
    assert highs.getObjectiveValue() == pytest.approx(decoder(scores, Facts()).objective, abs=1e-3)
