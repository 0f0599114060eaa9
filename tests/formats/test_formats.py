import json
import shutil
from pathlib import Path

import pytest
import udapi
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_ilpcoref.cli import main
from spacy_ilpcoref.document import Document, Mention
from spacy_ilpcoref.errors import FormatError
from spacy_ilpcoref.formats.brackets import crossing
from spacy_ilpcoref.formats.registry import READERS, read_corpus, write_corpus

DATA = Path(__file__).parents[1] / "data"
CLUSTERS = [[(0, 1), (2, 3), (5, 6)], [(2, 4), (9, 10)]]
ENDINGS = [".conll", ".conllu", ".jsonl", ".spacy"]


def essence(document):
    entities = [[(m.start, m.end, m.label) for m in entity] for entity in document.entities()]
    return document.name, document.words, document.speakers, entities


def read_text(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    return list(read_corpus(tmp_path / name))


@pytest.mark.parametrize("name", ["sample.conll", "sample.conllu", "sample.ann", "sample.apf.xml"])
@pytest.mark.parametrize(
    "change",
    [str, lambda text: "\ufeff" + text, lambda text: text.replace("\n", "\r\n"), lambda t: t.replace("\t", "  ")],
)
def test_readers(tmp_path, name, change):
    for path in DATA.glob("sample.*"):
        (tmp_path / path.name).write_bytes(change(path.read_text(encoding="utf-8")).encode())
    (document,) = read_corpus(tmp_path / name)
    assert document.words[:10] == ["Marta", "sold", "her", "kayak", ".", "She", "does", "n't", "miss", "it"]
    assert document.clusters() == CLUSTERS
    assert [mention.label for mention in document.mentions] == ["person", "object", "person", "person", "object"]
    assert [sentence.start for sentence in document.sentences()] == [0, 5]


@pytest.mark.parametrize("columns", [(3, 11), (2, 3, 11), (0, 1, 2, 3, 11), (0, 1, 2, 3, 4, 5, 11)])
def test_short_conll(tmp_path, columns):
    rows = [line.split("\t") for line in (DATA / "sample.conll").read_text(encoding="utf-8").split("\n")]
    text = "\n".join("\t".join(row[i] for i in columns) if len(row) > 1 else row[0] for row in rows)
    (document,) = read_text(tmp_path, "short.conll", text)
    assert (document.words[0], document.words[-1], document.clusters()) == ("Marta", "#1", CLUSTERS)


def test_fastcoref_forms(tmp_path):
    records = [
        {"tokens": ["Marta", "sold", "her", "kayak"], "clusters": [[[0, 0], [2, 2]]]},
        {"text": "Marta  sold her kayak", "clusters": [[[0, 5], [12, 15]]]},
    ]
    documents = read_text(tmp_path, "a.jsonl", "\n".join(map(json.dumps, records)))
    assert [document.clusters() for document in documents] == [[[(0, 1), (2, 3)]]] * 2


@st.composite
def documents(draw):
    words = draw(
        st.lists(st.sampled_from(["a", "é", "(", ")", "#", "_", "-", "*", "|", "100%"]), min_size=1, max_size=12)
    )
    document = Document(draw(st.sampled_from(["a", "b c", "d#2"])))
    for word in words:
        speaker = draw(st.sampled_from(["", "Ana Holt", "B_1", "50%"]))
        document.add_word(word, starts_sentence=draw(st.booleans()), space=draw(st.booleans()), speaker=speaker)
    for _ in range(draw(st.integers(0, 8))):
        start = draw(st.integers(0, len(words) - 1))
        entity, label = draw(st.sampled_from("xyz")), draw(st.sampled_from(["", "PER", "a-b (c)"]))
        document.mentions.append(Mention(start, draw(st.integers(start + 1, len(words))), entity, label))
    crossed = crossing(document.tidy().mentions)
    document.mentions = [mention for mention in document.mentions if mention not in crossed]
    return document


@pytest.mark.parametrize("ending", ENDINGS)
@settings(max_examples=40)
@given(st.lists(documents(), min_size=1, max_size=2))
def test_round_trip(tmp_path_factory, ending, written):
    path = tmp_path_factory.getbasetemp() / f"trip{ending}"
    write_corpus(written, path)
    assert list(map(essence, read_corpus(path))) == list(map(essence, written))


def udapi_entities(path):
    document = udapi.Document()
    document.from_conllu_string(path.read_text(encoding="utf-8"))
    place = {id(node): index for index, node in enumerate(document.nodes)}
    spans = ([(place[id(m.words[0])], place[id(m.words[-1])] + 1) for m in e.mentions] for e in document.coref_entities)
    return sorted(zip(map(sorted, spans), (entity.etype for entity in document.coref_entities)))


def test_udapi_reads_our_conllu(tmp_path):
    assert main(["convert", str(DATA / "sample.conll"), str(DATA / "sample.ann"), str(tmp_path / "a.conllu")]) == 0
    shifted = [[(start + 11, end + 11) for start, end in spans] for spans in CLUSTERS]
    assert udapi_entities(tmp_path / "a.conllu") == list(zip(CLUSTERS + shifted, ["person", "object"] * 2))


def test_real_corpora_round_trip(corpora, tmp_path):
    source = corpora / "gum" / "dep" / "GUM_conversation_risk.conllu"
    (document,) = read_corpus(source)
    for ending in ENDINGS:
        write_corpus([document], tmp_path / f"a{ending}")
        assert essence(next(read_corpus(tmp_path / f"a{ending}"))) == essence(document)
    assert udapi_entities(tmp_path / "a.conllu") == udapi_entities(source)
    assert sorted(map(sorted, document.clusters())) == [spans for spans, _ in udapi_entities(source)]


def test_discontinuous_and_empty_mentions_are_counted(tmp_path, capsys):
    rows = [("1", "(e1[1/2]-x)"), ("1.1", "(e2-x)"), ("2", ""), ("3", "(e1[2/2]-x"), ("4", "e1[2/2])")]
    text = "\n".join(
        "\t".join([number, "w", *"_______", f"Entity={marks}" if marks else "_"]) for number, marks in rows
    )
    assert read_text(tmp_path, "a.conllu", text)[0].clusters() == [[(2, 4)]]
    main(["convert", str(tmp_path / "a.conllu"), str(tmp_path / "a.jsonl")])
    assert "1 mentions of empty nodes alone dropped, 1 discontinuous" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("sample.conll", "\t3)\n", "\t-\n", r"sample.conll:4: the bracket '\(3' is never closed"),
        ("sample.conll", "|(3\n", "\n", r"sample.conll:5: '3\)' closes"),
        ("sample.conllu", "Entity=e2)|", "", r"sample.conllu:6: the bracket '\(e2' is never closed"),
        ("sample.conllu", "sold\t_", "sold", "sample.conllu:5: expected"),
        ("sample.ann", "Marta\tperson", "Maria\tperson", "sample.ann:1: sample.txt has other words"),
        ("sample.apf.xml", 'START="1"', 'START="2"', "E1-1 is 'Marta', but"),
        ("sample.apf.xml", "</document>", "", "sample.apf.xml:16: not well-formed"),
    ],
)
def test_errors_name_their_place_and_leave_no_output(tmp_path, name, old, new, message):
    shutil.copytree(DATA, tmp_path / "in")
    path = tmp_path / "in" / name
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    with pytest.raises(FormatError, match=message):
        write_corpus(read_corpus(path), tmp_path / "out" / "a.jsonl")
    assert not list((tmp_path / "out").iterdir())


def test_convert_never_overwrites_its_input(tmp_path, capsys):
    path = shutil.copy(DATA / "sample.conll", tmp_path)
    assert main(["convert", path, path]) == 2
    assert "also an input" in capsys.readouterr().err


def test_an_empty_cell_between_tabs_is_a_column(tmp_path):
    from spacy_ilpcoref.formats.conll import read_conll

    (tmp_path / "a.conll").write_text("# begin document \n0\tAna\t(1)\n1\t\t_\n2\tleft\t_\n\n# end document\n")
    assert next(read_conll(tmp_path / "a.conll")).words == ["Ana", "_", "left"]


@pytest.mark.parametrize("name", ["sample.ANN", "sample.APF.XML"])
def test_the_text_beside_a_file_may_have_its_extension_in_uppercase(tmp_path, name):
    for path in DATA.glob("sample.*"):
        shutil.copy(path, tmp_path / path.name.upper().replace("SAMPLE", "sample"))
    assert next(read_corpus(tmp_path / name)).clusters() == CLUSTERS


@pytest.mark.parametrize("span", [(1, 3), (-1, 1), (1, 1)])
def test_a_reader_must_give_spans_of_its_words(tmp_path, monkeypatch, span):
    document = Document("story", ["Ann", "left"], mentions=[Mention(*span, "a")])
    monkeypatch.setitem(READERS, "mine", lambda path, encoding: [document])
    with pytest.raises(FormatError, match=r"a\.mine: the mention .* is no span of the 2 words of 'story'"):
        list(read_corpus(tmp_path / "a.mine", "mine"))
