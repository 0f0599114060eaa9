import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from spacy_ilpcoref.cli import main
from spacy_ilpcoref.errors import CorefError
from spacy_ilpcoref.metrics import compare, evaluate
from spacy_ilpcoref.metrics.assignment import best_alignment, best_pairs
from spacy_ilpcoref.metrics.measures import f1_of
from spacy_ilpcoref.metrics.significance import two_sided_p

KEY = [{1, 3, 5}, {2}, {4, 6, 7}]


@pytest.mark.parametrize(
    ("response", "muc", "bcub", "ceaf"),
    [
        ([{1, 2, 3, 6}, {4, 5, 7}], (0.50, 0.40, 0.44), (0.62, 0.45, 0.52), 0.57),
        ([set(range(1, 8))], (1.0, 0.67, 0.80), (1.0, 0.39, 0.56), 0.43),
    ],
)
def test_table_1_of_2009(response, muc, bcub, ceaf):
    figures = evaluate([(KEY, response)]).figures()
    assert tuple(figures["muc"].values()) == pytest.approx(muc, abs=0.005)
    assert tuple(figures["bcub"].values()) == pytest.approx(bcub, abs=0.005)
    assert figures["ceafm"]["f"] == pytest.approx(ceaf, abs=0.005)
    assert figures["mela"]["f"] == pytest.approx((muc[2] + bcub[2] + ceaf) / 3, abs=0.005)


def test_lea():
    # Recall: (3 * 1/3 + 4 * 1/6) / 7. Precision: (2 * 1 + 2 * 0 + 4 * 1/6) / 8.
    figures = evaluate([(["abc", "defg"], ["ab", "cd", "fghi"])]).figures()["lea"]
    assert (figures["r"], figures["p"]) == pytest.approx((5 / 21, 1 / 3))
    assert evaluate([(["a", "b"], ["a", "bc"])]).figures()["lea"]["r"] == 0.5


def test_singletons_can_be_left_out():
    sides = [(["ab", "c"], ["ab", "d"])]
    assert evaluate(sides, singletons=False).f1() == 1 > evaluate(sides).f1()


def test_a_mention_in_two_clusters_is_refused():
    with pytest.raises(CorefError, match="two clusters"):
        evaluate([(["ab"], ["ab", "bc"])])


@given(st.integers(0, 10**6), st.integers(1, 9), st.integers(1, 9))
def test_alignment_equals_scipy(seed, height, width):
    random = np.random.default_rng(seed)
    matrix = random.integers(1, 6, (height, width)) * (random.random((height, width)) < 0.4)
    expected = matrix[optimize.linear_sum_assignment(matrix, maximize=True)].sum()
    assert best_alignment({(i, j): matrix[i, j] for i, j in np.argwhere(matrix).tolist()}) == pytest.approx(expected)


@given(st.floats(-9, 9), st.integers(1, 200))
def test_t_distribution_equals_scipy(t, freedom):
    assert two_sided_p(t, freedom) == pytest.approx(2 * stats.t.sf(abs(t), freedom), abs=1e-7)


def test_comparison():
    worse = evaluate((KEY, response) for response in ([{1, 3}], [{1, 2}], [{4, 6}, {1, 5}], [{2}], [{1, 3, 5}]))
    better = evaluate([(KEY, KEY)] * 5)
    found = compare(worse, better)
    assert found["p"] == pytest.approx(
        stats.ttest_rel(*(f1_of(side.counts, "conll") for side in (worse, better))).pvalue
    )
    assert 0 < found["low"] < found["difference"] < found["high"]
    assert compare(worse, worse) == {"difference": 0, "t": None, "p": 1, "low": 0, "high": 0}


def test_all_cases_of_the_reference_scorer(corpora, capsys):
    folder = corpora / "scorer-cases"
    expected = json.loads((folder / "expected.json").read_text())
    assert len(expected) == 36
    for name, case in expected.items():
        assert main(["score", str(folder / case.pop("key")), str(folder / name), "--json"]) == 0, name
        found = json.loads(capsys.readouterr().out)
        for measure, figures in case.items():
            assert found[measure] == pytest.approx(figures, abs=1e-5), (name, measure)


def test_score_reports_missing_documents_and_compares(tmp_path, capsys):
    def write(name, **documents):
        records = [{"doc_key": key, "tokens": list("abc"), "clusters": clusters} for key, clusters in documents.items()]
        (tmp_path / name).write_text("\n".join(map(json.dumps, records)))
        return str(tmp_path / name)

    pair = [[[0, 0], [2, 2]]]
    key, response = write("key.jsonl", one=pair, two=pair), write("response.jsonl", one=pair, three=[])
    assert main(["score", key, response, "--json"]) == 0
    out, err = capsys.readouterr()
    assert list(json.loads(out)) == ["muc", "bcub", "ceafm", "ceafe", "lea", "conll", "mela"]
    assert json.loads(out)["muc"]["r"] == 0.5
    assert f"'two' is missing from {response}" in err and f"'three' is missing from {key}" in err
    assert main(["score", key, response, key]) == 0
    assert "+33.33" in capsys.readouterr().out


@pytest.mark.parametrize("seed", range(6))
def test_large_sparse_alignments_equal_scipy(seed):
    random = np.random.default_rng(seed)
    gains = random.integers(1, 3, (300, 280)) if seed % 2 else random.random((300, 280))
    matrix = gains * (random.random(gains.shape) < 0.004 * (1 + seed))
    pairs = best_pairs({(i, j): matrix[i, j] for i, j in np.argwhere(matrix).tolist()})
    rows, columns = zip(*pairs)
    assert len(set(rows)) == len(set(columns)) == len(pairs)
    assert matrix[rows, columns].sum() == pytest.approx(matrix[optimize.linear_sum_assignment(matrix, True)].sum())


def test_ceaf_of_one_connected_group_too_large_for_a_matrix():
    key, response = ([{2 * i + shift, 2 * i + shift + 1} for i in range(30_000)] for shift in (0, 1))
    figures = evaluate([(key, response)]).figures()
    assert figures["ceafm"]["f"] == figures["ceafe"]["f"] == 0.5
