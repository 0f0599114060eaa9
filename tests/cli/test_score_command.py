import json

import pytest
from commands import resolve
from treebanks import TREEBANK

from spacy_ilpcoref.cli import main

WORDS = ["Ana", "Holt", "did", "n't", "stay", ".", "She", "took", "her", "old", "bag", "."]


@pytest.fixture
def score(tmp_path, capsys):
    """The figures for two files, each given as CoNLL-U text, a JSON record or a path. `score.said` has the messages."""

    def run(key, response, *options, status=0):
        paths = []
        for name, content in (("key", key), ("response", response)):
            paths.append(tmp_path / f"{name}.{'jsonl' if isinstance(content, dict) else 'conllu'}")
            if isinstance(content, str | dict):
                paths[-1].write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
            else:
                paths[-1] = content
        assert main(["score", *map(str, paths), "--json", *options]) == status
        out, run.said = capsys.readouterr()
        return out and json.loads(out)

    return run


def record(*clusters, tokens=WORDS):
    return {"doc_key": "trip", "tokens": tokens, "clusters": clusters}


@pytest.mark.parametrize(
    ("span", "matches"),
    [([0, 1], "exact head partial"), ([0, 0], "head partial"), ([1, 1], ""), ([0, 2], "head"), ([0, 4], "")],
)
@pytest.mark.parametrize("match", ["exact", "head", "partial"])
def test_the_tree_of_the_key_gives_the_heads_of_a_response(score, span, matches, match):
    found = score(TREEBANK, record([span, [6, 6], [8, 8]]), "--match", match, "--no-singletons")
    assert found["muc"]["f"] == (1 if match in matches else 0.5)


def test_a_conllu_response_is_taken_at_its_word(score):
    response = TREEBANK.replace("(e1-person-1|", "(e1-person-2|")
    assert [score(TREEBANK, response, "--match", m)["muc"]["f"] for m in ("exact", "head", "partial")] == [1, 0.5, 1]


def test_a_mention_matches_only_one_and_the_larger_overlap_wins(score):
    key = TREEBANK.replace("Entity=(e1-person-1)\n2", "Entity=(e2-object-1)\n2")
    found = score(key, record([[6, 6], [9, 10]], [[10, 10]]), "--match", "head")
    assert (found["muc"]["p"], found["ceafm"]["p"]) == (1, pytest.approx(2 / 3))


def test_empty_nodes_and_discontinuous_mentions_count_whole(score):
    key = TREEBANK.replace("4:advmod\t_", "4:advmod\tEntity=(e1-person-1)")
    assert score(key, key)["muc"]["r"] == 1 and score(key, TREEBANK)["muc"]["r"] == pytest.approx(2 / 3)
    assert score.said == ""
    key = TREEBANK.replace("(e1-person-1|", "(e1[1/2]-person-1|").replace("Entity=e1)", "Entity=e1[1/2])")
    key = key.replace("5:advmod\t_", "5:advmod\tEntity=(e1[2/2]-person-1)")
    assert [score(key, TREEBANK, "--match", match)["muc"]["r"] for match in ("exact", "partial")] == [0.5, 1]


@pytest.mark.parametrize("match", ["head", "partial"])
def test_a_key_without_heads_is_refused(score, match):
    score(record([[0, 1], [6, 6]]), TREEBANK, "--match", match, status=2)
    assert "key's mentions have no heads" in score.said


def test_predicted_clusters_are_scored_against_the_gold_ones_beside_them(score):
    both = record([[0, 1], [6, 6], [8, 8]]) | {"predicted_clusters": [[[6, 6], [8, 8]]]}
    assert score(both, both)["muc"] == pytest.approx({"r": 0.5, "p": 1, "f": 2 / 3})
    assert score(both, both | {"predicted_clusters": []})["conll"]["f"] == 0


@pytest.mark.parametrize(
    ("extension", "options"), [("jsonl", ["--output-field", "found"]), ("spacy", ["--set", "span_cluster_prefix=c"])]
)
def test_our_own_output_is_not_scored_by_the_gold_clusters_in_it(score, tmp_path, extension, options):
    gold, key, output = tmp_path / "gold.jsonl", tmp_path / f"key.{extension}", tmp_path / f"out.{extension}"
    gold.write_text(json.dumps({"text": "Marta sold her kayak. She misses it.", "clusters": [[[6, 10], [26, 32]]]}))
    assert main(["convert", str(gold), str(key)]) == 0
    assert resolve(gold if extension == "jsonl" else key, "-o", output, *options) == 0
    assert score(key, output)["conll"]["f"] == 0


def test_other_tokens_of_the_same_text_are_aligned(score):
    tokens = ["Ana Holt", "didn't", "stay", ".", "S", "he", "took", "her", "old", "bag."]
    assert score(TREEBANK, record([[0, 0], [4, 5], [7, 7]], tokens=tokens))["muc"]["f"] == 1
    assert score(TREEBANK, record([[0, 0], [5, 5], [7, 7]], tokens=tokens))["muc"]["f"] == 0.5


def test_other_texts_are_reported(score):
    score(TREEBANK, record(tokens=["Eva", *WORDS[1:]]))
    assert "differs from the key in 1 of 12 words, first at word 1, with 'Eva' for 'Ana'" in score.said
    score(TREEBANK, record(tokens=WORDS[:-1]), status=2)
    assert "response.jsonl: 'trip' has 11 words, and 12 in the key" in score.said


def test_the_names_of_e2e_coref_are_paired_with_those_of_conll(score):
    key = TREEBANK + TREEBANK.replace("id = trip\n", "id = trip#1\n")
    assert score(key, record([[0, 1], [6, 6], [8, 8]]) | {"doc_key": "trip_1"})["muc"]["r"] == 0.5
    assert "'trip' is missing" in score.said and "trip#1" not in score.said


@pytest.mark.parametrize(
    ("field", "warns"), [("predictions", True), ("span_clusters", True), ("clusters_strings", False)]
)
def test_predictions_under_another_name_are_pointed_out(score, field, warns):
    score(TREEBANK, record([[0, 1], [6, 6]]) | {field: []})
    assert (f'to use "{field}", rename it "predicted_clusters"' in score.said) == warns
