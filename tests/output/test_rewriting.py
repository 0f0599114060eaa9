"""What resolved text must never do, whatever the clusters."""

import json
import unicodedata

import pytest
import spacy
from conftest import ROOT, marked
from hypothesis import given
from hypothesis import strategies as st

from spacy_ilpcoref.annotations.clusters import Member, write_clusters
from spacy_ilpcoref.errors import SettingError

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
        "Well {[a:cough]} [a:it] works.",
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


def resolved(text, label="person", **options):
    return marked(NLP, text, {"a": label})._.coref.resolved_text(**{"mentions": "pronouns"} | options)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Well, Ana and [a:I] agree.", "Well, Ana and Acme agree."),
        ("The unions and [a:they] have met.", "The unions and Acme have met."),
        ("Do [a:you] and Ana agree?", "Do Acme and Ana agree?"),
        ("It rained and [a:they] want it.", "It rained and Acme wants it."),
        ("We met Ana and [a:I] am glad.", "We met Ana and Acme is glad."),
        ("We met Ana and [a:I] left.", "We met Ana and Acme left."),
        ("We think Ana and [a:I] agree.", None),
        ("We met Bo and Ana and [a:I] like it.", None),
        ("One of [a:them] left.", None),
        ("[a:They] are good engineers.", None),
        ("[a:They] are hiring engineers.", "Acme is hiring engineers."),
        ("[a:They] need not reply.", "Acme need not reply."),
        ("[a:They] co-own it.", "Acme co-owns it."),
        ("[a:THEY] ARE LATE.", "Acme IS LATE."),
        ("[a:You] fool!", None),
        ("[a:I] dunno, [a:I] thi", None),
        ("Let [a:her] go.", "Let Acme go."),
        ("Let [a:her] dog go.", "Let Acme's dog go."),
        ("That made [a:her] happy.", "That made Acme happy."),
        ("We found [a:her] happy place.", "We found Acme's happy place."),
        ("We told [a:her] everything.", "We told Acme everything."),
    ],
)
def test_the_sentence_stays_grammatical(text, expected):
    plain = text.replace("[a:", "").replace("]", "")
    assert resolved(f"[a:Acme] wrote. {text}", "organization") == f"Acme wrote. {expected or plain}"


@pytest.mark.parametrize(
    ("text", "refers"),
    [
        ("[a:It] remains to be seen who wins.", False),
        ("[a:It] is too early to judge.", False),
        ("[a:It] is not known if Bo left.", False),
        ("[a:It] is hard to find a buyer.", False),
        ("[a:It] is a shame that Bo left.", False),
        ("[a:It] shall be the tenant's duty to pay.", False),
        ("[a:It] was Bo who left.", False),
        ("[a:It] is rather odd, however, that Bo left.", False),
        ("Tradition has [a:it] that Bo left.", False),
        ("[a:It] took three weeks to agree.", False),
        ("[a:It] doesn't matter who won.", False),
        ("Is [a:it] possible to pay?", False),
        ("We would appreciate [a:it] if Bo came.", False),
        ("[a:It] is easy to use.", True),
        ("[a:It] is likely to buy a bank.", True),
        ("[a:It] is a firm that grows.", True),
        ("[a:It] took three firms to court.", True),
    ],
)
def test_an_it_that_stands_for_a_later_clause_stays(text, refers):
    assert resolved(f"[a:Acme] fell. {text}", "organization").count("Acme") == 1 + refers


@pytest.mark.parametrize(
    ("mention", "name"),
    [
        ("U.S. Treasury Secretary Ana Holt", "Ana Holt"),
        ("Acme's chief executive Ana Holt", "Ana Holt"),
        ("The painter Ana van Holt", "Ana van Holt"),
        ("President Ana Holt", "President Ana Holt"),
        ("Acme chief Holt", "Acme chief Holt"),
        ("The Deputy Prime Minister", "the Deputy Prime Minister"),
        ("The deputy, Ana Holt, 54,", "Ana Holt"),
        ("The deputy, Bo's sister,", "the deputy"),
        ("A woman from Austin, Texas,", "the woman from Austin"),
        ("The mayor of Troy, New York,", "the mayor of Troy"),
        ("The mayor of Troy, Dr. Ana Holt,", "Dr. Ana Holt"),
        ("Even Ana", "Ana"),
    ],
)
def test_a_persons_name_goes_without_the_role(mention, name):
    assert resolved(f"[a:{mention}] said that [a:she] left.").endswith(f" said that {name} left.")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(a) [a:Each Party] keeps [a:its] records.", "(a) Each Party keeps its records."),
        ("1.1 [a:No Party] sells [a:its] rights.", "1.1 No Party sells its rights."),
        ("[a:Macy's] is big. [a:It] pays [a:its] staff.", "Macy's is big. Macy's pays Macy's staff."),
        ("[a:Acme's] increased sales helped [a:it].", "Acme's increased sales helped Acme."),
        ("[a:ACME] PAYS [a:ITS] STAFF.", "ACME PAYS ACME'S STAFF."),
        ("[a:ACME] GROWS\n\n[a:Acme] says [a:it] won.", "ACME GROWS\n\nAcme says Acme won."),
    ],
)
def test_the_names_of_organizations(text, expected):
    assert resolved(text, "organization") == expected


def test_a_name_that_the_user_gives_to_one_person_is_singular():
    assert resolved("[a:Lars] says [a:I] like it.", name=lambda cluster: "lars") == "Lars says lars likes it."


def test_labels_may_have_any_letter_case():
    assert resolved("[a:Ana] lost [a:her] hat.", labels=["PERSON"]) == "Ana lost Ana's hat."


def test_a_token_is_no_span_to_resolve():
    doc = marked(NLP, "[a:Ana] lost [a:her] hat.")
    with pytest.raises(SettingError, match=r"doc\[2:3\]"):
        doc._.coref.resolved_text(doc[2])


def test_of_finds_a_name_in_apposition():
    doc = marked(NLP, "[a:The deputy, Ana Holt,] left [b:the city of Leeds] for [c:the bank of Hull].", {"a": "person"})
    deputy, city, _ = doc._.coref.clusters
    assert [doc._.coref.of(span) for span in (doc[3:5], doc[10], doc[15])] == [deputy, city, None]
