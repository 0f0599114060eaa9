import json
from pathlib import Path

import pytest
import spacy
from conftest import marked

from spacy_ilpcoref.errors import SettingError

CASES = [json.loads(line) for line in (Path(__file__).parents[1] / "data" / "resolved.jsonl").read_text().splitlines()]
MORE = {
    "[a:Marta] waved. Tom fixed [a:her] lovely kayak and gave [a:her] flowers.": (
        "Marta waved. Tom fixed Marta's lovely kayak and gave Marta flowers."
    ),
    "[a:Ivo] says [a:he]'ll go, [a:he]'d left, [a:he]'d stay, [a:he]'s ill and [a:he]'s been out.": (
        "Ivo says Ivo will go, Ivo had left, Ivo would stay, Ivo is ill and Ivo has been out."
    ),
    "[a:Ivo’s] dog likes [a:him] and [a:his] cat.": "Ivo’s dog likes Ivo and Ivo’s cat.",
    "[a:A pilot] landed. [a:He] left.": "A pilot landed. The pilot left.",
    "[a:He] is [a:a pilot].": "He is a pilot.",
    "[a:Acme] says [a:they] are sorry and [a:they]'ve paid.": "Acme says Acme is sorry and Acme has paid.",
    "[a:James] lost [a:his] keys.": "James lost James's keys.",
    "[a:The children] lost [a:their] keys.": "The children lost the children's keys.",
    "[a:Growers] cover [a:their] vines.": "Growers cover growers' vines.",
    "[a:Lena\nBrandt] left. [a:She] ran.": "Lena\nBrandt left. Lena Brandt ran.",
    "[a:Ana Holt, who runs the port,] says [a:she] is sure.": "Ana Holt, who runs the port, says Ana Holt is sure.",
    "[a:The weddings] paid. Then [a:it] ended.": "The weddings paid. Then it ended.",
    "[a:The news] came, and [a:it] hurt.": "The news came, and the news hurt.",
    "[a:The bike] won. We like [a:bikes], as [a:they] last.": "The bike won. We like bikes, as bikes last.",
    "We thank [a:the Beatles] for [a:their] songs.": "We thank the Beatles for the Beatles' songs.",
    "We chose [a:it] as [a:the venue].": "We chose it as the venue.",
    "[a:We will win]. [a:It] is sure.": "We will win. It is sure.",
}


@pytest.fixture(scope="module", params=["blank:en", "en_core_web_sm"])
def host(request):
    if request.param == "en_core_web_sm":
        pytest.importorskip("en_core_web_sm")
    return spacy.load(request.param)


@pytest.mark.parametrize("case", CASES, ids=[case["kind"] for case in CASES])
def test_cases(host, case):
    assert marked(host, case["text"])._.coref.resolved_text() == case["resolved"]


@pytest.mark.parametrize("text", MORE)
def test_grammar(host, text):
    assert marked(host, text)._.coref.resolved_text() == MORE[text]


@pytest.mark.parametrize(
    ("mention", "name"),
    [
        ("bar owner Ana Holt", "Ana Holt"),
        ("Ana Holt of Acme", "Ana Holt"),
        ("Anna van der Holt", "Anna van der Holt"),
        ("the Prime Minister of Peru", "the Prime Minister of Peru"),
    ],
)
def test_a_person_is_named_without_a_role(host, mention, name):
    doc = marked(host, f"We met [a:{mention}] and thanked [a:her].", {"a": "person"})
    assert doc._.coref.replacements()[0].text == name


def test_the_main_mention_is_no_possessive_if_another_serves(host):
    assert marked(host, "[a:Acme's] fans love [a:Acme].")._.coref.clusters[0].main.text == "Acme"


def test_names_that_contain_each_other_end(host):
    assert len(marked(host, "[a:[b:Their] dog] and [b:[a:its] owners] met [a:it].")._.coref.resolved_text()) < 120


@pytest.fixture
def doc():
    text = '[a:Marta Ruiz] has [b:a kayak]. "[a:I] am fond of [b:it]," [a:Ruiz] said. [a:She]\'s happy.'
    return marked(spacy.blank("en"), text, {"a": "person", "b": "object"})


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, '"I am fond of the kayak," Ruiz said. Marta Ruiz is happy.'),
        ({"labels": ["object"]}, '"I am fond of the kayak," Ruiz said. She\'s happy.'),
        ({"mentions": "pronouns"}, '"Marta Ruiz is fond of the kayak," Ruiz said. Marta Ruiz is happy.'),
        ({"mentions": "all"}, '"Marta Ruiz is fond of the kayak," Marta Ruiz said. Marta Ruiz is happy.'),
        ({"style": "brackets"}, '"I am fond of it [the kayak]," Ruiz said. She\'s [Marta Ruiz] happy.'),
    ],
)
def test_options_and_offsets(doc, options, expected):
    text = doc._.coref.resolved_text(**options)
    assert text == "Marta Ruiz has a kayak. " + expected
    for change in doc._.coref.replacements(**options):
        assert doc.text[change.start : change.end] == change.original
        assert text[change.new_start : change.new_end] == change.text


def test_a_span_is_resolved_with_the_whole_document(doc):
    assert doc._.coref.resolved_text(doc[-4:]) == "Marta Ruiz is happy."
    (change,) = doc._.coref.replacements(doc[-4:])
    assert (change.start, change.new_start, change.cluster) == (doc[-4].idx, 0, 0)


def test_least_confidence_and_edits(nlp):
    doc = nlp("Marta sold the kayak. She was sad about Tom.")
    confidence = doc._.coref.replacements(min_confidence=0)[0].confidence
    assert doc._.coref.resolved_text(min_confidence=confidence) != doc.text
    assert doc._.coref.resolved_text(min_confidence=confidence + 0.0001) == doc.text
    doc.spans["coref_clusters_1"] = [doc[5:6], doc[9:10]]
    assert doc._.coref.resolved_text() == "Marta sold the kayak. Tom was sad about Tom."


def test_bad_option(doc):
    with pytest.raises(SettingError, match="third_person"):
        doc._.coref.resolved_text(mentions="nouns")
