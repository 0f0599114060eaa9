"""Learning from partial labels, and `nlp.update` on `ilp_coref`."""

import pickle

import numpy as np
import pytest
import spacy
from conftest import TEXT, letter_table, marked, offsets_of, pipeline, texts_of
from spacy.training import Example

from spacy_ilpcoref.annotations.coverage import Coverage, comparable, set_coverage
from spacy_ilpcoref.errors import SettingError
from spacy_ilpcoref.lang import packaged_language
from spacy_ilpcoref.ml.spans import SpanScores
from spacy_ilpcoref.pipeline.partial import known_spans, span_heads
from spacy_ilpcoref.pipeline.workspace import workspace_of
from spacy_ilpcoref.text.words import read_words

STORY = "The cook met [a:the old guide] at the inn. The cook thanked [a:her] for it."
UNMARKED = [(0, 2), (7, 9), (10, 12), (15, 16)]
CHANGED = "[a:Marta] met [b:Ines]. [b:She] thanked [a:her]."


@pytest.fixture(scope="module")
def shipped():
    return spacy.load("spacy_ilpcoref")


def example_of(nlp, text, coverage=None, labels=None):
    reference = marked(nlp.make_doc, text, labels)
    if coverage is not None:
        set_coverage(reference, coverage)
    return Example(nlp.make_doc(reference.text), reference)


def test_a_mark_rules_out_only_the_spans_that_cross_it_or_have_its_head():
    doc = spacy.blank("en")("the old guide and Tom left")
    heads = span_heads(np.array([0, 1, 5, 0, 3, 0]), 6)
    known = known_spans([(0, 3)], heads, read_words(doc), packaged_language("en"))
    found = {doc[start : start + extra + 1].text for start, extra in zip(*np.nonzero(known))}
    assert {"the old guide", "old guide", "guide", "guide and Tom"} <= found
    assert not found & {"the old guide and Tom", "old", "Tom", "left"}


@pytest.mark.parametrize("coverage", list(Coverage))
def test_an_unmarked_span_is_negative_only_if_the_labels_are_complete(shipped, coverage):
    example = example_of(shipped, STORY, coverage)
    scores = SpanScores(np.full((len(example), 5), -1.0), np.arange(len(example), dtype=float))
    gradient = shipped.get_pipe("fast_mentions").get_loss([example], scores, anchor=scores)[1].spans
    assert gradient[3, 2] < 0 < gradient[4, 1]  # "the old guide" against "old guide"
    assert [gradient[start, end - start - 1] > 0 for start, end in UNMARKED] == [coverage == Coverage.COMPLETE] * 4


@pytest.mark.parametrize(
    ("coverage", "negatives"),
    [
        (Coverage.LINKS, {"cook-her", "inn-her"}),
        (Coverage.ENTITIES, {"cook-her", "inn-her", "cook-guide", "guide-inn", "guide-cook"}),
        (Coverage.CHAINS, None),
    ],
)
def test_which_pairs_are_negative(shipped, coverage, negatives):
    example, scorer = example_of(shipped, STORY, coverage), shipped.get_pipe("fast_pairwise")
    workspace_of(example.predicted).spurious = UNMARKED
    pairs = scorer.training_input([example])
    words = [example.predicted[head].text for head in pairs.texts[0].heads.tolist()]
    names = np.array([f"{words[i]}-{words[j]}" for i, j in zip(pairs.antecedent, pairs.anaphor)])
    scores = np.random.default_rng(0).normal(size=(len(names), 2))
    gradient = scorer.get_loss([example], scores, anchor=scores)[1]
    assert set(names[gradient[:, 1] > 1e-9]) == (negatives or set(names) - {"guide-her"})
    assert set(names[gradient[:, 1] < -1e-9]) == {"guide-her"}

    moved = scores + np.random.default_rng(1).normal(size=scores.shape)
    loss, gradient = scorer.get_loss([example], moved, anchor=scores)
    for place in np.ndindex(moved.shape):
        nudged = moved.copy()
        nudged[place] += 1e-6
        slope = (scorer.get_loss([example], nudged, anchor=scores)[0] - loss) / 1e-6
        assert slope == pytest.approx(gradient[place], abs=1e-4)


def test_a_partial_key_judges_only_what_it_can():
    key, response = [{1, 2}, {3}], [{1, 2, 4}, {3}, {5, 6}, {7}]
    assert [comparable(key, response, coverage) for coverage in Coverage] == [
        (key, [{1, 2}, {3}]),
        (key, [{1, 2, 4}, {3}]),
        ([{1, 2}], [{1, 2, 4}, {5, 6}]),
        (key, response),
    ]


@pytest.mark.parametrize("scores", ["bundled", "fast"])
def test_update_trains_the_private_scorers_and_they_are_saved(scores, tmp_path):
    spacy.util.fix_random_seed(0)
    nlp = pipeline(scores=scores)
    text, wanted = CHANGED, [["Marta", "her"], ["Ines", "She"]]
    if texts_of(nlp("Marta met Ines. She thanked her.")) == wanted:
        text, wanted = "[a:Marta] met [b:Ines]. [a:She] thanked [b:her].", [["Marta", "She"], ["Ines", "her"]]
    example = example_of(nlp, text, labels={"a": "sailor", "b": "PERSON"})
    losses = [nlp.update([example])["ilp_coref"] for _ in range(40)]
    assert losses[-1] < losses[0] / 2
    nlp.to_disk(tmp_path)
    for other in (nlp, spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
        doc = other(example.text)
        assert texts_of(doc) == wanted
        assert [cluster.label for cluster in doc._.coref.clusters] == ["sailor", "person"]
    assert texts_of(pipeline(scores=scores)(example.text)) != wanted


def test_update_says_when_it_has_nothing_to_learn():
    nlp = pipeline(scores="fast")
    with pytest.warns(UserWarning, match="coref_clusters_1"):
        assert nlp.update([example_of(nlp, TEXT)]) == {"ilp_coref": 0}
    with pytest.warns(UserWarning, match="no scorers to train"):
        pipeline(scores="upstream").update([example_of(nlp, CHANGED)])
    with pytest.raises(SettingError, match="one of"):
        nlp.update([example_of(nlp, CHANGED)], component_cfg={"ilp_coref": {"coverage": "all"}})


@pytest.mark.filterwarnings("error:'ilp_coref'")
def test_training_another_component_leaves_the_scorers_alone():
    nlp = pipeline(scores="fast")
    nlp.add_pipe("textcat_multilabel")
    before = nlp.get_pipe("ilp_coref").to_bytes()
    examples = [Example.from_dict(nlp.make_doc(TEXT), {"cats": {"boats": 1}})]
    optimizer = nlp.initialize(lambda: examples)
    assert nlp.update(examples, sgd=optimizer)["textcat_multilabel"] > 0
    assert nlp.get_pipe("ilp_coref").to_bytes() == before


def test_new_scorers_refuse_partial_labels():
    nlp = spacy.blank("en")
    encoder = nlp.add_pipe("ilp_coref_encoder", config={"model": {"width": 8, "depth": 1, "table_width": 4}})
    encoder.initialize(list, table=letter_table(4))
    with pytest.raises(SettingError, match="trained scorers to start from"):
        nlp.update([example_of(nlp, STORY, Coverage.LINKS)])


def test_a_frozen_encoder_reads_each_text_once():
    nlp = spacy.load("spacy_ilpcoref", enable=["fast_encoder", "fast_mentions"], config={"nlp": {"disabled": []}})
    model, calls = nlp.get_pipe("fast_encoder").model, []
    model.attrs["frozen"], forward = True, model._func
    model._func = lambda model, inputs, is_train: calls.append(len(inputs.texts)) or forward(model, inputs, is_train)
    first, second = example_of(nlp, STORY), example_of(nlp, CHANGED)
    for batch in ([first], [first, second], [second, first]):
        nlp.update(batch)
    nlp.evaluate([first, second])
    assert calls == [1, 1]


def test_the_package_loads_as_a_pipeline(shipped, nlp):
    assert offsets_of(shipped(TEXT)) == offsets_of(nlp(TEXT))
    assert shipped.get_pipe("ilp_coref").tuning == nlp.get_pipe("ilp_coref").tuning


@pytest.mark.parametrize("coverage", list(Coverage))
def test_the_pairs_do_without_the_anchor_only_where_it_changes_nothing(shipped, coverage):
    examples, scorer = [example_of(shipped, STORY, coverage)], shipped.get_pipe("fast_pairwise")
    workspace_of(examples[0].predicted).spurious = UNMARKED
    count = len(scorer.training_input(examples).anaphor)
    scores, anchor = np.random.default_rng(0).normal(size=(2, count, 2))
    alone, anchored = (scorer.get_loss(examples, scores, anchor=given)[1] for given in (None, anchor))
    assert scorer.is_fully_labelled(examples) == np.allclose(alone, anchored)
