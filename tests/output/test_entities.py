"""Names, parts, chunks and look-ups, on clusters that marks give."""

import pytest
import spacy
from conftest import marked
from spacy.tokens import Doc, DocBin

from spacy_ilpcoref.annotations import index
from spacy_ilpcoref.errors import SettingError

NLP = spacy.blank("en")


def span_of(doc, text):
    return doc.char_span(doc.text.index(text), doc.text.index(text) + len(text))


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("[a:Acme's] staff like [a:it].", "Acme"),
        ("[a:A pilot, who was late,] said [a:he] ran.", "the pilot"),
        ("[a:**Ana Holt**] left. [a:She] ran.", "Ana Holt"),
        ("[a:The Hague] grew. We like The Hague, as [a:it] is calm.", "The Hague"),
        ("Part 2 [a:The servants] knew, and [a:they] told.", "the servants"),
        ("[a:She] lost [a:her] way.", "She"),
    ],
)
def test_name(text, name):
    assert marked(NLP, text)._.coref.clusters[0].name == name


def test_the_user_chooses_names():
    doc = marked(NLP, "[a:Ana] has [b:a kayak]. [a:She] likes [b:it].", {"a": "person", "b": "object"})
    text = doc._.coref.resolved_text(name=lambda cluster: "PERSON_1" if cluster.label == "person" else None)
    assert text == "Ana has a kayak. PERSON_1 likes it."
    assert doc._.coref.resolved_text(name=lambda cluster: cluster.name) == doc._.coref.resolved_text()
    for bad in ("Ana", lambda cluster: 3, lambda cluster: " "):
        with pytest.raises(SettingError, match="name"):
            doc._.coref.resolved_text(name=bad)


@pytest.mark.parametrize(
    ("text", "sought", "found"),
    [
        ("[a:Norvik's] staff like [a:it].", "Norvik", True),
        ("[a:Mr Reyes] said [a:he] ran.", "Reyes", True),
        ("The [a:Bank of Peru] said [a:it] won.", "The Bank of Peru", True),
        ("[a:Ilse of Norvik Bank] said [a:she] ran.", "Ilse", True),
        ("[a:Ilse of Norvik Bank] said [a:she] ran.", "Norvik Bank", False),
        ("[a:The Norvik board] said [a:it] won.", "Norvik", False),
        ("[a:Ana and Bo] said [a:they] ran.", "Ana", False),
        ("[a:Ana and Bo] said [a:they] ran.", "Bo", False),
        ("[a:Norvik] Bank shares fell, and [a:it] left.", "Norvik Bank shares", False),
    ],
)
def test_of(text, sought, found):
    doc = marked(NLP, text)
    assert doc._.coref.of(span_of(doc, sought)) == (doc._.coref.clusters[0] if found else None)


def test_parts_of_a_coordination():
    doc = marked(NLP, "[a:[b:Ana], [c:Bo] and [d:Cy]] met [e:[b:her] aunt]. [a:They] ate.")
    group, *others = doc._.coref.clusters
    assert group.parts == others[:3] and not any(cluster.parts for cluster in others)


def test_a_chunk_names_an_entity_once():
    text = "[a:Ana Holt] has [b:a kayak]. [a:She] said [a:she] likes [b:it]. [a:Holt] knows [a:her] mind."
    doc = marked(NLP, text)
    chunks = doc._.coref.chunks([doc[:6], doc[6:12], doc[12:]])
    assert [chunk.text for chunk in chunks] == [
        "Ana Holt has a kayak.",
        "Ana Holt said she likes the kayak.",
        "Holt knows her mind.",
    ]
    ana, kayak = doc._.coref.clusters
    assert [chunk.clusters for chunk in chunks] == [[ana, kayak], [ana, kayak], [ana]]
    with pytest.raises(SettingError, match="several spans"):
        doc._.coref.chunks(doc[:6])


def test_look_ups_read_the_groups_once(monkeypatch):
    doc, reads = marked(NLP, "[a:Ana] met [b:Bo]. [a:She] likes [b:him]. " * 20), []
    read = index.read_members
    monkeypatch.setattr(index, "read_members", lambda spans: reads.append(1) or read(spans))
    for stored in (doc, *DocBin(docs=[doc]).get_docs(NLP.vocab)):
        for token in stored:
            assert (token._.coref is None) == (token.text in "met likes .")
            assert stored._.coref.resolved_text(stored[token.i : token.i + 1])
    assert len(reads) == 4


EDITS = {
    "append": lambda doc, key: doc.spans[key].append(doc[2:3]),
    "extend": lambda doc, key: doc.spans[key].extend([doc[2:3]]),
    "set an item": lambda doc, key: doc.spans[key].__setitem__(1, doc[2:3]),
    "assign": lambda doc, key: doc.spans.__setitem__(key, [doc[:1], doc[2:3]]),
    "update": lambda doc, key: doc.spans.update({key: [doc[:1], doc[2:3]]}),
    "add a group": lambda doc, key: doc.spans.setdefault("coref_clusters_2", [doc[2:3]]),
}


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("is_stored", [False, True])
def test_look_ups_follow_edits(edit, is_stored):
    doc = marked(NLP, "[a:Ana] met Bo. [a:She] left.")
    doc = Doc(NLP.vocab).from_bytes(doc.to_bytes()) if is_stored else doc
    assert doc[2]._.coref is None
    EDITS[edit](doc, "coref_clusters_1")
    assert doc[2:3] in [doc[span.start : span.end] for span in doc[2]._.coref]
    doc.spans.clear()
    assert doc[2]._.coref is None and doc._.coref.resolved_text() == doc.text


def test_a_group_that_the_user_holds_is_still_followed():
    doc = Doc(NLP.vocab).from_bytes(marked(NLP, "[a:Ana] met Bo. [a:She] left.").to_bytes())
    held = doc.spans["coref_clusters_1"]
    assert doc[2]._.coref is None
    held.append(doc[2:3])
    assert doc[2]._.coref == doc[0]._.coref
