import csv
import io

import pytest
from commands import RESOLVED, errors, records, resolve, texts
from conftest import TEXT
from hypothesis import given
from hypothesis import strategies as st

from spacy_ilpcoref.batch.readers.tables import write_cell
from spacy_ilpcoref.batch.records import Frame
from spacy_ilpcoref.errors import FormatError

CELLS = st.text("aé ,;\t|\"'\r\n=\u2028", max_size=6)


@given(
    st.lists(st.tuples(CELLS, CELLS, CELLS), max_size=5),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    CELLS,
    st.sampled_from([None, "new"]),
)
def test_only_the_texts_cell_changes(rows, separator, quoting, new, added):
    rows, new, file = [(f"{n}{a}", b, c) for n, (a, b, c) in enumerate(rows)], f"a{new}", io.StringIO(newline="")
    csv.writer(file, delimiter=separator, quoting=quoting).writerows([("id", "text", "note"), *rows])
    found = records(file.getvalue().encode(), "csv", added=added)
    assert (texts(found), errors(found)) == ([row[1] for row in rows], [])
    cells = (record.frame.raw if record.content is None else write_cell(new, record.frame) for record in found)
    written = "".join(record.frame.before + cell + record.frame.after for record, cell in zip(found, cells))
    header, *body = csv.reader(io.StringIO(written, newline=""), delimiter=separator, strict=True)
    assert header == ["id", "text", "note", *[added] * bool(added)]
    assert body == [[a, b, c, new] if added else [a, new, c] for a, b, c in rows]


@pytest.mark.parametrize(
    "table",
    [
        "id,text\n1,{}\n",
        '\ufeff"id";"text"\r\n"007";"{}"',
        "sep=;\nid;text;price\n1;{};1,5\n",
        "Text\nExported today, at noon\n\nid, Text ,note\n1,{},=1+1\n,,\n\n",
        'id, text, note\r1, "{}", "a, b"\r',
        'id\ttext\tnote\n1\t{}\t"Stop," he said\n2\n',
        "id,text,,\n1,{},,,\n",
        "text\n{}\n",
    ],
)
def test_a_table_is_written_as_it_came(tmp_path, table):
    (tmp_path / "a.csv").write_bytes(table.format(TEXT).encode())
    assert resolve(tmp_path / "a.csv", "-o", tmp_path / "b.csv") == 0
    assert (tmp_path / "b.csv").read_bytes() == table.format(RESOLVED).encode()


@pytest.mark.parametrize(
    ("encoding", "named", "mark"),
    [("cp1252", "cp1252", ""), ("utf-16-be", "utf-16", "\ufeff"), ("utf-16-le", "utf-16", "\ufeff")],
)
def test_the_encoding_stays_and_a_column_is_added(tmp_path, capsysbinary, encoding, named, mark):
    (tmp_path / "a.tsv").write_bytes(f"{mark}body\tcafé\r\n{TEXT}\té\r\nNo.\r\n".encode(encoding))
    assert resolve(tmp_path / "a.tsv", "--field", "body", "--encoding", named, "--output-field", "new") == 0
    expected = f"{mark}body\tcafé\tnew\r\n{TEXT}\té\t{RESOLVED}\r\nNo.\t\tNo.\r\n"
    assert capsysbinary.readouterr().out == expected.encode(encoding)


@pytest.mark.parametrize("text", ["=1+1", "+a", "-a", "@a", "\ta", "\ra", "  =a", "＝a"])
@pytest.mark.parametrize("raw", ["", "a", '"a"'])
def test_no_written_cell_is_a_formula(text, raw):
    cell = write_cell(text, Frame("", raw, "", "utf-8", ","))
    assert next(csv.reader([cell])) == [f"'{text}"]


def test_a_cell_with_no_replacement_is_left_and_its_copy_is_guarded(tmp_path, capsys):
    (tmp_path / "a.csv").write_text("id,text\n1,-5\n")
    assert resolve(tmp_path / "a.csv") == resolve(tmp_path / "a.csv", "--output-field", "=new") == 0
    assert capsys.readouterr().out == "id,text\n1,-5\nid,text,'=new\n1,-5,'-5\n"


@pytest.mark.parametrize(
    ("row", "message"), [(b'2,"open', "quoted cell"), (b"2,a,b", "3 cells"), (b"2,\0", "NUL"), (b"2,\xe9", "not utf-8")]
)
def test_a_bad_row_is_reported_and_copied(tmp_path, capsys, row, message):
    table = b'id,text\n1,"a\nb"\n' + row + b"\n3,%s\n"
    (tmp_path / "a.csv").write_bytes(table % TEXT.encode())
    assert resolve(tmp_path / "a.csv", "-o", tmp_path / "b.csv") == 1
    assert (tmp_path / "b.csv").read_bytes() == table % RESOLVED.encode()
    assert message in capsys.readouterr().err.partition("a.csv:4: ")[2]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (b"id;body\n1;a\n", "'id;body'. Name the text's column with --field"),
        (b"text,text\n", "2 columns"),
        (b"text,new\n", "is taken"),
        ("id,text\n".encode("utf-16"), "--encoding utf-16"),
    ],
)
def test_a_header_that_cannot_work(table, message):
    with pytest.raises(FormatError, match=message):
        records(table, "csv", added="new")


def test_every_cell_becomes_a_field():
    (record,) = [record for record in records(b"a,text,a,\n1,b,2,3\n", "csv") if record.fields]
    assert record.fields == {"a": "1", "text": "b", "a 3": "2", "column 4": "3"}


def test_commas_in_a_table_of_one_column_are_text():
    assert texts(records(b'text\nWell, well; no.\n"a, ""b"""\n', "csv")) == ["Well, well; no.", 'a, "b"']


@pytest.mark.parametrize("new", ['"Big" Ann left', "Ann, Jr left", "Ann\nLee left"])
def test_a_cell_is_quoted_for_a_mark_that_is_new(new):
    assert next(csv.reader([write_cell(new, Frame("", 'She "left"', "", "utf-8", ","), old='She "left"')])) == [new]


@pytest.mark.parametrize("table", ["text\nWell, well. {}\n", 'id\ttext\n1\t"Stop," we said. {}\n'])
def test_a_cell_with_no_quoting_gets_none(tmp_path, table):
    (tmp_path / "a.tsv").write_text(table.format("Marta came. Rain fell on the skipper."))
    aliases = ("--set", 'aliases=[["Marta", "the skipper"]]', "--mentions", "all")
    assert resolve(tmp_path / "a.tsv", "-o", tmp_path / "b.tsv", *aliases) == 0
    assert (tmp_path / "b.tsv").read_text() == table.format("Marta came. Rain fell on Marta.")
