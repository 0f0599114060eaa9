"""What resolved text must never do, whatever the clusters."""

import json
import unicodedata

import pytest
import spacy
from conftest import ROOT, marked
from hypothesis import given
from hypothesis import strategies as st

from spacy_ilpcoref.annotations.clusters import Member, write_clusters

NLP = spacy.blank("en")
LINES = (ROOT / "benchmarks" / "rewrites.jsonl").read_text("utf-8").splitlines()
CASES = [case for case in map(json.loads, LINES) if "[a:" in case["text"]]
WORDS = (
    "he She her his it its They them their I my you we us José Zoë Åsa 한글 ﬁrm Ǆ the a dog dogs Acme U.S. and of who "
    "is are say has 's 're 'd n't own most two . , ! \" ’ ( ) - ** _ <b> [1] 😀 \u200b \ufeff \u0301"
)
WORDS = WORDS.split(" ")


@pytest.mark.parametrize("case", CASES, ids=[case["kind"] for case in CASES])
def test_marked_cases(case):
    text = marked(NLP, case["text"])._.coref.resolved_text(**case.get("options", {}))
    assert text == case.get("resolved", text)
    assert all(part in text for part in case.get("has", ())) and not any(part in text for part in case.get("never", ()))


@pytest.mark.parametrize(
    "text",
    [
        "[a:Most banks] cut [a:their] rates.",
        "[a:Each tenant] pays [a:his] share.",
        "[a:A third of the staff] lost [a:their] jobs.",
        "[a:Nobody] raised [a:their] hand.",
        "[a:The second] fails on [a:its] terms.",
        "[a:That the dam broke] is known. [a:It] hurt.",
        "[a:Prices rose]. [a:It] hurt.",
        "[a:<b>Acme</b>] won, and [a:it] grew.",
        "[a:They] became [a:my new friends].",
        "[a:The plan] failed. [a:It] turns out that we erred.",
        "[a:Ana] did [a:her] best.",
        "[a:The pilot] or [a:his] or her deputy signs.",
        "[a:Acme] says [a:they] buy wood and sell chairs.",
        "[a:Acme] says [a:they] cut prices.",
    ],
)
def test_what_stays(text):
    doc = marked(NLP, text)
    assert doc._.coref.resolved_text() == doc.text


@pytest.mark.parametrize(
    ("text", "resolved"),
    [
        ("[a:Acme] wrote. [a:They] often try hard.", "Acme wrote. Acme often tries hard."),
        ("[a:Acme] wrote. Why don't [a:they] pay?", "Acme wrote. Why doesn't Acme pay?"),
        ("[a:eBay] wrote. [a:It] won.", "eBay wrote. eBay won."),
        ("[a:Acme Inc.] wrote. We sued [a:it].", "Acme Inc. wrote. We sued Acme Inc."),
    ],
)
def test_grammar(text, resolved):
    assert marked(NLP, text)._.coref.resolved_text() == resolved


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_a_name_keeps_its_unicode_form_and_takes_no_full_stop(form):
    doc = marked(NLP, unicodedata.normalize(form, "[a:José] met [b:Zoë]. [b:She] thanked [a:him]."))
    assert doc._.coref.resolved_text() == unicodedata.normalize(form, "José met Zoë. Zoë thanked José.")


@st.composite
def docs(draw):
    gaps = st.sampled_from([" ", " ", " ", " ", "", "\n", "\r\n\r\n", "\u00a0", "  "])
    parts = draw(st.lists(st.tuples(st.sampled_from(WORDS), gaps), min_size=8, max_size=30))
    doc = NLP(
        unicodedata.normalize(draw(st.sampled_from(["NFC", "NFD", "NFKC", "NFKD"])), "".join(map("".join, parts)))
    )
    clusters = [[], [], []]
    for token in doc:
        number, length = draw(st.integers(0, 3)), draw(st.sampled_from([1, 1, 1, 2, 4]))
        if number < len(clusters):
            clusters[number].append(Member(token.i, min(token.i + length, len(doc)), ("person", "object", "")[number]))
    write_clusters(doc, "coref_clusters", filter(None, clusters))
    return doc


@given(docs(), st.sampled_from(["third_person", "pronouns", "all"]), st.sampled_from(["replace", "brackets"]))
def test_text_outside_the_replacements_never_changes(doc, mentions, style):
    coref, options = doc._.coref, {"mentions": mentions, "style": style}
    (chunk,) = coref.chunks([doc[:]], **options)
    whole = coref.resolved_text(**options), coref.replacements(**options)
    for text, changes in (whole, (chunk.text, chunk.replacements)):
        old = new = 0
        for change in changes:
            assert old <= change.start < change.end and doc.text[old : change.start] == text[new : change.new_start]
            old, new = change.end, change.new_end
            assert (doc.text[change.start : old], text[change.new_start : new]) == (change.original, change.text)
        assert doc.text[old:] == text[new:]
    assert all(isinstance(cluster.name, str) and cluster not in cluster.parts for cluster in coref.clusters)
