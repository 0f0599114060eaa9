"""That HiGHS decides, what a solution claims, and the limits on the work."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from decoding.random_programs import SEEDS, WEIGHTS, random_scores
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_ilpcoref.decoding import Facts, Link, Rows, highs
from spacy_ilpcoref.decoding.search import search
from spacy_ilpcoref.decoding.solving import solve_in_highs
from spacy_ilpcoref.pipeline.decoders import ilp, joint


def ranked(count, links):
    scores, zeros = random_scores(0, count), np.zeros(count)
    rank = np.array([links.get(pair, -9.0) for pair in zip(scores.antecedent.tolist(), scores.anaphor.tolist())])
    return replace(scores, anaphoricity=zeros, types=np.zeros((count, 2)), pair=np.full(len(rank), -1.5), rank=rank)


@pytest.mark.parametrize(("count", "program"), [(4, "full"), (40, "reduced")])
def test_highs_gives_up_the_best_link_where_greedy_search_cannot(count, program):
    """2 and 3 are two people. 2 slightly prefers the only antecedent that suits 3."""
    scores = ranked(count, {(0, 2): 2.2, (1, 2): 2.0, (0, 3): 2.1})
    facts, decoder = Facts(cannot_link=[Link(2, 3, "a hint")]), joint(contraction=0.9)
    solution = decoder(scores, facts)
    greedy = replace(decoder, solver=lambda problem, limits: search(problem))(scores, facts)
    assert (solution.entities[:4].tolist(), greedy.entities[:4].tolist()) == ([0, 1, 1, 0], [0, 1, 0, 3])
    assert (solution.status, solution.program, solution.merges) == ("optimal", program, {"HiGHS": 2})
    assert (solution.objective, greedy.objective) == pytest.approx((4.1, 2.2), abs=1e-4)
    assert greedy.status == "greedy"


@pytest.mark.parametrize(("count", "program"), [(0, "full"), (1, "full"), (25, "full"), (26, "reduced")])
def test_texts_of_up_to_25_mentions_are_solved_whole(count, program):
    solution = joint()(random_scores(1, count, mean=-3), Facts())
    assert (solution.status, solution.program) == ("optimal", program)
    assert sum(solution.merges.values()) == count - len(set(solution.entities))
    assert ("contraction" in solution.merges) == (program == "reduced")


def test_a_text_that_contraction_settles_claims_no_optimum():
    solution = joint()(ranked(30, {(0, 1): 9.0}), Facts())
    assert (solution.status, solution.program, solution.merges) == ("greedy", "reduced", {"contraction": 1})


@settings(max_examples=25)
@given(SEEDS, st.integers(7, 11), st.sampled_from([-4, -2]))
def test_presolve_and_branching_agree_with_the_integer_search_of_highs(seed, count, mean):
    scores, facts = random_scores(seed, count, mean=mean), Facts([Link(1, 5, "a hint")], [Link(0, 2, "a hint")])
    decoder = joint(max_iterations=10**6, max_nodes=10**4, **WEIGHTS)
    program = decoder.program(scores, facts)
    result = solve_in_highs(program, decoder.limits)
    assert result.status == "optimal"
    assert decoder(scores, facts).objective == pytest.approx(program.objective(result.values), abs=1e-4)


@pytest.mark.parametrize("limit", [2**31, 10**30])
@pytest.mark.parametrize("make", [joint, lambda **limits: ilp("c,a,e", True, True, True, **limits)])
def test_limits_beyond_32_bits(make, limit):
    decoder = make(max_iterations=limit, max_nodes=limit, max_seconds=float("inf"))
    assert decoder(random_scores(3, 10, mean=0), Facts()).status == "optimal"


def market_split(program):
    """Equations that make a relaxation trivial, and an integer search very long."""
    columns, random = program.x[program.above], np.random.default_rng(0)
    coefficients = random.integers(1, 100, (5, len(columns)))
    coefficients = coefficients / (coefficients @ random.integers(0, 2, len(columns)))[:, None]
    return Rows(np.tile(columns, (5, 1)), coefficients, lower=1, upper=1)


def test_max_iterations_limits_the_integer_search_of_highs():
    decoder = ilp("c", constraints={"own": market_split}, max_iterations=2000, max_nodes=10**9, max_seconds=60.0)
    result = solve_in_highs(decoder.program(random_scores(0, 10), Facts()), decoder.limits)
    assert result.status == "limit"  # and not "time_limit"


def test_max_iterations_limits_the_branching(monkeypatch):
    branches, fix = [], highs.Model.fix
    monkeypatch.setattr(highs.Model, "fix", lambda model, values: (branches.append(values), fix(model, values)))
    weights = WEIGHTS | {"pair_weight": 3.0, "pair_shift": 0.0}
    solution = joint(max_iterations=3000, max_nodes=10**9, **weights)(random_scores(0, 20, mean=0), Facts())
    assert solution.status == "limit" and solution.objective < solution.bound
    assert any(branches)


OUTLIVING = """
import threading
import spacy

def work():
    threading.main_thread().join()
    nlp = spacy.blank("en")
    decoder = {"@misc": "spacy-ilpcoref.ILP.v1", "constraints": {"own": {"@misc": "own"}}}
    nlp.add_pipe("ilp_coref", config={"scores": "fast", "decoder": decoder})
    solution = nlp("Marta sold her kayak. She misses it.")._.coref.solution
    print(solution.status, solution.components)

def at_most_one_link(program):
    from spacy_ilpcoref.decoding import Rows
    return Rows(program.x[program.above][None], 1, upper=1)

spacy.blank("en")
spacy.registry.misc.register("own", func=lambda: at_most_one_link)
threading.Thread(target=work).start()
"""


def test_a_thread_that_outlives_the_main_thread():
    done = subprocess.run([sys.executable, "-c", OUTLIVING], capture_output=True, text=True, check=True)
    assert done.stdout == "optimal 1\n", done.stderr
