import pytest
import spacy
from conftest import ROOT
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc
from treebanks import TREEBANK, assert_valid, udapi_document, without_coreference
from udapi.block.corefud.movehead import MoveHead

from spacy_ilpcoref.annotations.corpus import to_document
from spacy_ilpcoref.document import Document, Mention
from spacy_ilpcoref.errors import FormatError
from spacy_ilpcoref.formats.brackets import crossing
from spacy_ilpcoref.formats.registry import read_corpus, write_corpus


def read(tmp_path, text):
    (tmp_path / "in.conllu").write_bytes(text.encode())
    return list(read_corpus(tmp_path / "in.conllu"))


def written(tmp_path, documents):
    write_corpus(documents, tmp_path / "out.conllu")
    return (tmp_path / "out.conllu").read_text(encoding="utf-8")


def test_the_validator_can_fail():
    with pytest.raises(AssertionError):
        assert_valid(ROOT / "tests" / "data" / "sample.conllu")


@pytest.mark.parametrize("change", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n"), str.rstrip])
def test_all_but_the_coreference_is_kept(tmp_path, change):
    (document,) = read(tmp_path, change(TREEBANK))
    assert written(tmp_path, [document]) == TREEBANK.replace("Bridge=e1<e2|", "").replace("e1", "d1e1").replace(
        "e2", "d1e2"
    )
    assert document.notes == {"Bridge and SplitAnte attributes dropped": 1}
    assert_valid(tmp_path / "out.conllu", level=5)


@pytest.mark.parametrize(("index", "head"), [(1, "her"), (2, "bag"), (3, "old"), (4, "bag")])
def test_a_head_index_counts_empty_nodes(tmp_path, index, head):
    (document,) = read(tmp_path, TREEBANK.replace("object-4", f"object-{index}"))
    assert [document.words[m.head] for m in document.mentions if m.label == "object"] == [head]
    written(tmp_path, [document])
    assert udapi_document(tmp_path / "out.conllu").coref_entities[1].mentions[0].head.form == head


def test_a_file_without_declarations_gets_them(tmp_path):
    bare = "".join(TREEBANK.splitlines(keepends=True)[2:])
    assert written(tmp_path, read(tmp_path, bare)).startswith("# newdoc id = in\n# global.Entity = eid-etype-head")
    assert_valid(tmp_path / "out.conllu")


def test_comments_above_newdoc_stay_with_their_document(tmp_path):
    text = f"# global.columns = ID\n{TREEBANK}# note = b\n{TREEBANK.replace('trip', 'walk')}"
    documents = read(tmp_path, text)
    assert [document.lines[0] for document in documents] == ["# global.columns = ID", "# note = b"]
    assert without_coreference(written(tmp_path, documents)) == without_coreference(text)


def test_a_mention_of_one_word_precedes_closing_brackets(tmp_path):
    document = Document("a", mentions=[Mention(0, 2, "x"), Mention(1, 2, "y")])
    for word in ("about", "her"):
        document.add_word(word, starts_sentence=False)
    assert "\tEntity=(d1e2)d1e1)\n" in written(tmp_path, [document])


@st.composite
def documents(draw):
    document = Document(draw(st.sampled_from(["", "a/b", "c\nd", "e\u0301"])))
    for word in draw(st.lists(st.sampled_from(["a", "e\u0301", "\u0301", "b\u00a0 c", "#", "_", "|"]), max_size=9)):
        speaker = draw(st.sampled_from(["", " ", "A|B=\nC"]))
        document.add_word(word, starts_sentence=draw(st.booleans()), space=draw(st.booleans()), speaker=speaker)
    for _ in range(draw(st.integers(0, 8)) if document.words else 0):
        start = draw(st.integers(0, len(document.words) - 1))
        end = draw(st.integers(start + 1, len(document.words)))
        label = draw(st.sampled_from(["", "person", "PER", "a-b (c), d:e"]))
        head = draw(st.none() | st.integers(start, end - 1))
        document.mentions.append(Mention(start, end, draw(st.sampled_from("xyz")), label, head))
    crossed = {mention for entity in document.tidy().entities() for mention in crossing(entity)}
    document.mentions = [mention for mention in document.mentions if mention not in crossed]
    return document


@settings(max_examples=60)
@given(st.lists(documents(), min_size=1, max_size=3).filter(lambda found: found[0].words))
def test_whatever_we_write_is_valid_and_keeps_heads_and_labels(tmp_path_factory, found):
    def essence(documents):
        return [[[(m.start, m.end, m.label, m.head) for m in e] for e in d.entities()] for d in documents if d.words]

    folder = tmp_path_factory.getbasetemp()
    written(folder, found)
    assert_valid(folder / "out.conllu")
    assert essence(read_corpus(folder / "out.conllu")) == essence(found)


def test_a_parse_is_written_around_white_space_in_the_terms_of_ud(tmp_path):
    doc = Doc(
        spacy.blank("en").vocab,
        words=["Sell", "\n ", "it", "to", "New York"],
        heads=[0, 0, 1, 0, 3],
        deps=["ROOT", "dep", "dobj", "prep", "pobj"],
        pos=["VERB", "SPACE", "PRON", "ADP", "PROPN"],
        morphs=["", "", "NumType=Card|Number=Sing", "", ""],
    )
    rows = [line.split("\t") for line in written(tmp_path, [to_document(doc, "a")]).split("\n") if "\t" in line]
    assert [" ".join([row[1], row[3], *row[5:8], row[9]]) for row in rows] == [
        "Sell VERB _ 0 root _",
        "it PRON Number=Sing|NumType=Card 1 obj _",
        "to ADP _ 1 dep Relation=prep",
        "New X _ 5 dep _",
        "York PROPN _ 3 dep Relation=pobj",
    ]
    assert_valid(tmp_path / "out.conllu")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("didn't\t_\t_\t_\t_\t_\t_\t_\t_", "didn't\t_\t_\t_\t_\t_\t_\t_\tEntity=(e9)", ":8: a multiword token"),
        ("(e1-person-1)\n2", "(e1[2/2]-person-1)\n2", r":16: e1\[2/2\] continues"),
        ("(e1-person-1)\n2", "(e1[1/2]-person-1)\n2", "lacks its last part"),
        ("\n2\ttook", "\n\n2\ttook", ":18: has word 2 where its sentence needs word 1"),
        ("4\told\told\tADJ\tJJ\t_\t5\tamod\t5:amod\t_\n", "", ":20: has word 5 where its sentence needs word 4"),
    ],
)
def test_misplaced_marks_and_rows_are_refused(tmp_path, old, new, message):
    with pytest.raises(FormatError, match=message):
        read(tmp_path, TREEBANK.replace(old, new))


def test_gum_becomes_valid_and_its_heads_are_those_of_udapi(corpora, tmp_path):
    source = corpora / "gum" / "dep" / "GUM_conversation_risk.conllu"
    text = written(tmp_path, read_corpus(source))
    assert without_coreference(text) == without_coreference(source.read_text(encoding="utf-8"))
    assert_valid(tmp_path / "out.conllu")
    mentions = udapi_document(tmp_path / "out.conllu").coref_mentions
    assert len(mentions) > 200 and [m for m in mentions if MoveHead().find_head(m)[0] is not m.head] == []
