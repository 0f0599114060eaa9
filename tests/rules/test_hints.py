"""What the user knows, grammar, and explanations, through the whole pipeline."""

import numpy as np
import pytest
import spacy
from conftest import TEXT, pipeline, texts_of
from spacy.tokens import Doc, Span

from spacy_ilpcoref.decoding import Facts, Link, Scores
from spacy_ilpcoref.decoding.partition import Partition
from spacy_ilpcoref.errors import HintError, SettingError
from spacy_ilpcoref.lang import packaged_language
from spacy_ilpcoref.rules import Binding, MentionSpans
from spacy_ilpcoref.rules.names import character_links
from spacy_ilpcoref.text.mentions import describe_mentions
from spacy_ilpcoref.text.words import read_words


@pytest.fixture(scope="module")
def nlp():
    return pipeline(keep_scores=True, singletons=True)


def together(one, other):
    return one._.coref is not None and one._.coref == other._.coref


def test_links_hold_also_on_missed_spans_and_after_serialisation(nlp):
    doc = nlp.make_doc(TEXT)
    doc._.coref.must_link(doc[1:2], doc[6])
    doc._.coref.cannot_link(doc[0:1], doc[5:6])
    doc = nlp(Doc(nlp.vocab).from_bytes(doc.to_bytes()))
    assert together(doc[1], doc[6]) and not together(doc[0], doc[5])
    assert doc._.coref.explain(doc[1], doc[6]).decided_by == "must_link"
    assert doc._.coref.explain(doc[0], doc[5]).decided_by == "cannot_link"


def test_a_link_against_the_scores_fuses_nobody_else(nlp):
    for name, other in ((0, 2), (2, 0)):
        doc = nlp.make_doc("Marta met Ana. She smiled.")
        doc._.coref.must_link(doc[name], doc[4])
        assert together(nlp(doc)[name], doc[4]) and not together(doc[other], doc[4])


def test_a_contradiction_names_its_spans(nlp):
    doc = nlp.make_doc(TEXT)
    doc._.coref.must_link(doc[0], doc[2])
    doc._.coref.must_link(doc[2], doc[5])
    doc._.coref.cannot_link(doc[0], doc[5])
    with pytest.raises(
        HintError, match=r"cannot_link puts 'Marta' \(tokens 0:1\) apart from 'She'.*'her' \(tokens 2:3\)"
    ):
        nlp(doc)
    assert "coref_mentions" not in doc.spans


def test_fixed_values(nlp):
    doc = nlp.make_doc(TEXT)
    doc._.coref.fix(doc[0], gender="masculine", label="animal")
    doc._.coref.fix(doc[2:4], number="plural")
    nlp(doc)
    assert doc[0]._.coref.label == "animal"
    assert not together(doc[0], doc[5]) and not together(doc[2:4], doc[7])


@pytest.mark.parametrize(
    ("hint", "message"),
    [
        (lambda doc: doc._.coref.fix(doc[0], gender="f"), "masculine"),
        (lambda doc: doc._.coref.fix(doc[0], label="PERSON"), "'person'"),
        (lambda doc: [doc._.coref.fix(doc[0], number=number) for number in ("singular", "plural")], "Keep one"),
        (lambda doc: doc._.coref.must_link(doc[0], doc.copy()[1]), "of this Doc"),
        (lambda doc: doc._.coref.must_link(doc[0], doc[1:1]), "no word"),
        (lambda doc: doc._.coref.cannot_link(doc[0], doc[0]), "itself"),
        (lambda doc: doc._.coref.bound_entities(least=3, most=2), "least <= most"),
        (lambda doc: doc._.coref.bound_entities(least=50), "Widen"),
    ],
)
def test_bad_hints(nlp, hint, message):
    doc = nlp.make_doc(TEXT)
    with pytest.raises(HintError, match=message):
        hint(doc)
        nlp(doc)


@pytest.mark.parametrize(
    ("repeats", "bounds"), [(1, {"most": 1}), (1, {"least": 4}), (15, {"most": 1}), (15, {"least": 60})]
)
def test_bounds(nlp, repeats, bounds):
    doc = nlp.make_doc(" ".join([TEXT] * repeats))
    doc._.coref.bound_entities(**bounds)
    assert len(nlp(doc)._.coref.clusters) == min(bounds.values())


def test_aliases_hold_across_windows(tmp_path):
    decoder = {"@misc": "spacy-ilpcoref.Joint.v1", "window": 20}
    pipeline(aliases=[["IBM", "Big Blue"]], decoder=decoder).to_disk(tmp_path)
    doc = spacy.load(tmp_path)("IBM grew. " + "Rain fell on the roof of a barn. " * 120 + "Big\nBlue shrank.")
    assert [span.text for span in doc[0]._.coref] == ["IBM", "Big\nBlue"]
    assert doc._.coref.solution.program == "windowed"


def test_the_hosts_entities():
    def resolved(**config):
        nlp = pipeline(singletons=True, **config)
        doc = nlp.make_doc("Paris is big. Paris is small. Lutetia is old.")
        doc.ents = [Span(doc, i, i + 1, "X", kb_id=kb_id) for i, kb_id in ((0, "Q1"), (4, "Q2"), (8, "Q1"))]
        return nlp(doc)

    assert texts_of(resolved())[0][:2] == ["Paris", "Paris"]
    assert texts_of(resolved(kb_ids=True)) == [["Paris", "Lutetia"], ["Paris"]]
    plain, weighed = (
        resolved(keep_scores=True, ent_types=types)._.coref.kept_scores()[0] for types in ({}, {"X": "person"})
    )
    assert (weighed.types - plain.types)[0].round(3).tolist() == [3 * (label == "person") for label in plain.labels]


def test_speakers(nlp):
    doc = nlp.make_doc("I saw you. I know you did. I am glad.")
    for turn, speaker in ((doc[0:4], "Ann"), (doc[4:9], "Bo"), (doc[9:], "Ann")):
        doc._.coref.set_speaker(turn, speaker)
    assert [[span.start for span in cluster] for cluster in nlp(doc)._.coref.clusters] == [[0, 6, 9], [2, 4]]
    assert doc._.coref.explain(doc[0], doc[4]).decided_by == "speakers"


@pytest.mark.parametrize(("agreement", "expected"), [(["gender"], False), ([], True)])
def test_agreement_spans_the_whole_cluster(agreement, expected):
    eager = {"@misc": "spacy-ilpcoref.Joint.v1", "link_shift": 30.0}
    doc = pipeline(agreement=agreement, decoder=eager)("He left. The doctor came. She sat.")
    assert together(doc[0], doc[7]) == expected


@pytest.mark.parametrize("binding", [True, False])
def test_binding_can_be_switched_off(binding):
    doc = pipeline(binding=binding, decoder={"@misc": "spacy-ilpcoref.Joint.v1", "link_shift": 30.0})(
        "John thanked him."
    )
    assert together(doc[0], doc[2]) != binding


@pytest.mark.parametrize(
    ("text", "spans", "expected"),
    [
        ("John has never thanked him", [(0, 1), (4, 5)], [(0, 1, False)]),
        ("John 's mother hurt herself", [(0, 3), (0, 2), (4, 5)], [(0, 2, True)]),
        ("John met Bill and thanked him", [(0, 1), (2, 3), (5, 6)], [(0, 2, False)]),
        ("Tom quite likes him", [(0, 1), (3, 4)], [(0, 1, False)]),
        ("Tom no longer even trusts himself", [(0, 1), (5, 6)], [(0, 1, True)]),
        ("Tom , of course , likes him", [(0, 1), (6, 7)], [(0, 1, False)]),
        ("Tom today thanked him", [(0, 1), (1, 2), (3, 4)], [(0, 2, False)]),
        ("Then Reilly thanked him", [(1, 2), (3, 4)], [(0, 1, False)]),
        ("Ann knew Mr Long hurt himself", [(0, 1), (2, 4), (5, 6)], [(1, 2, True)]),
        ("That day , Tom fell , hurt himself", [(0, 2), (3, 4), (7, 8)], []),
        ("Tom does not like him", [(0, 1), (4, 5)], [(0, 1, False)]),
        ("The boys all like them", [(0, 2), (4, 5)], [(0, 1, False)]),
        ("Tom met men like himself", [(0, 1), (2, 3), (4, 5)], []),
        ("Tom looks like him", [(0, 1), (3, 4)], []),
        ("Tom has been quietly watching him", [(0, 1), (5, 6)], [(0, 1, False)]),
        ("Tom is not going to help him", [(0, 1), (6, 7)], [(0, 1, False)]),
        ("The thief was probably him", [(0, 2), (4, 5)], []),
        ("The trouble is trusting himself", [(0, 2), (4, 5)], []),
        ("Tom himself likes him", [(0, 1), (1, 2), (3, 4)], [(0, 2, False)]),
        ("Tom ( a pilot ) likes him", [(0, 1), (2, 4), (6, 7)], [(0, 2, False)]),
        ("Tom -- a pilot -- hurt himself", [(0, 1), (2, 4), (6, 7)], [(0, 2, True)]),
        ("Tom will one day thank him", [(0, 1), (2, 4), (5, 6)], [(0, 2, False)]),
        ("At last thank him", [(3, 4)], []),
        ("Bo , who in May hurt himself", [(0, 1), (4, 5), (6, 7)], []),
        ("Ann sold her kayak", [(0, 1), (2, 4), (2, 3)], []),
        ("Acme said it grew", [(0, 1), (2, 3)], []),
        ("John asked Bill to help him", [(0, 1), (2, 3), (5, 6)], []),
        ("John looked around him", [(0, 1), (3, 4)], []),
    ],
)
def test_binding_patterns(nlp, text, spans, expected):
    mentions = describe_mentions(read_words(nlp.make_doc(text)), np.array(spans), None, packaged_language("en"))
    Binding()(MentionSpans([], doc=None, scores=None, described=mentions), facts := Facts())
    found = {True: facts.grammar_must_link, False: facts.grammar_cannot_link}
    assert [(link.first, link.second, same) for same, links in found.items() for link in links] == expected


@pytest.mark.parametrize("least", [10, 0])
def test_recurring_names_outweigh_the_scores(least):
    text = "Ann met Mr. Okafor. " * 10
    shy, eager = (
        texts_of(pipeline(recurring_names=least, decoder={"@misc": "spacy-ilpcoref.Joint.v1", **weights})(text))
        for weights in ({"link_shift": -50.0, "pair_weight": 0.0}, {"pair_shift": 50.0, "pair_weight": 1.0})
    )
    expected = [["Ann"] * 10, ["Mr. Okafor"] * 10]
    assert (shy == expected, eager == expected) == (bool(least), bool(least))


@pytest.mark.parametrize(("genders", "expected"), [({}, [0, 1, 0, 3]), ({8: "masculine", 9: "feminine"}, [0, 0, 2, 3])])
def test_forms_of_a_name_join_by_their_pooled_scores(genders, expected):
    words = ["lee", "mr lee", "miss lee", "ann"] * 2 + ["he", "she"]
    names = dict(enumerate(words[:8]))
    later, earlier = np.tril_indices(10, -1)
    likely = {("lee", "mr lee"): 1.0, ("lee", "miss lee"): 2.0, ("he", "lee"): 1.0, ("miss lee", "she"): 1.0}
    pair = np.array([likely.get(tuple(sorted((words[i], words[j]))), -1.0) for i, j in zip(earlier, later)])
    spans, zeros = np.arange(10)[:, None] + [0, 1], np.zeros(10)
    scores = Scores(spans, zeros, zeros, zeros[:, None], ("person",), earlier, later, pair, pair)
    links = list(character_links(names, genders, scores, packaged_language("en"), 2))
    facts = Facts(
        grammar_must_link=[link for link, same in links if same],
        grammar_cannot_link=[link for link, same in links if not same],
    )
    assert Partition(scores, facts).roots(range(8)).tolist() == expected * 2


def test_a_users_constraint():
    @spacy.registry.misc("test.first_alone.v1")
    def make():
        return lambda mentions, facts: facts.cannot_link.extend(Link(0, i, "my rule") for i in range(1, len(mentions)))

    doc = pipeline(keep_scores=True, constraints={"mine": {"@misc": "test.first_alone.v1"}})(TEXT)
    assert doc[0]._.coref is None
    assert doc._.coref.explain(doc[0], doc[5]).decided_by == "my rule"


def test_a_greedy_decoder_refuses_hints():
    nlp = pipeline(decoder={"@misc": "spacy-ilpcoref.BestFirst.v1"}, aliases=[["Marta", "it"]])
    with pytest.raises(SettingError, match="cannot obey hints"):
        nlp(TEXT)


def test_explanations_by_scores(nlp):
    doc = nlp(TEXT)
    same, other = doc._.coref.explain(doc[0], doc[5]), doc._.coref.explain(doc[7], doc[0])
    assert (same.together, same.decided_by, other.together, other.decided_by) == (True, "scores", False, "scores")
    assert same.pair_probability > 0.5 > other.pair_probability
    assert "'She' (tokens 5:6)" in str(same)
    assert doc._.coref.explain(doc[0], doc[1]).decided_by == "the mention scorer"
    doc = pipeline()(TEXT)
    with pytest.raises(SettingError, match="keep_scores"):
        doc._.coref.explain(doc[0], doc[5])


def test_min_confidence_spares_hints():
    nlp = pipeline(min_confidence=1.0, keep_scores=True)
    doc = nlp.make_doc(TEXT)
    doc._.coref.must_link(doc[0], doc[5])
    assert texts_of(nlp(doc)) == [["Marta", "She"]]
    assert doc._.coref.explain(doc[0], doc[2]).decided_by.startswith("min_confidence")
