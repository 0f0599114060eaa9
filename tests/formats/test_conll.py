import pytest

from spacy_ilpcoref.cli import main
from spacy_ilpcoref.errors import FormatError
from spacy_ilpcoref.formats.registry import read_corpus

WORDS = [("Cats", "cat", "NOUN", "(3)"), ("like", "like", "VERB", "-"), ("7", "7", "NUM", "(3)")]


def write(tmp_path, layout, header="(a); part 000", name="a.conll"):
    rows = [layout.format(i=i, n=i + 1, w=w, l=lemma, t=tag) + f"\t{c}" for i, (w, lemma, tag, c) in enumerate(WORDS)]
    (tmp_path / name).write_text("\n".join([f"#begin document {header}", *rows, "", "#end document", ""]))
    return tmp_path / name


@pytest.mark.parametrize("separator", [" ", "\t"])
@pytest.mark.parametrize(
    "layout",
    [
        "{w}",
        "{w} {n}",
        "a {w}",
        "{n} {w} {t}",
        "{n} {w} {l} {t}",
        "a {i} {w} {t}",
        "0 {i} {w} {l}",
        "12 0 {i} {w} {t}",
        "a 0 5 {n} {w} {t}",
        "{n} {w} {l} {l} {t} {t} _ _ 2 2 dep dep * *",
    ],
)
def test_the_word_column_is_found(tmp_path, layout, separator):
    (document,) = read_corpus(write(tmp_path, layout.replace(" ", separator)))
    assert (document.words, document.clusters()) == (["Cats", "like", "7"], [[(0, 1), (2, 3)]])
    assert set(document.speakers) == {""}


@pytest.mark.parametrize(
    ("layout", "column"),
    [("{w} {t}", 1), ("{l} {w} {t}", 2), ("{n} {t} {w}", 3), ("a {w} {l}", 2), ("{n} Bob {w}", 3), ("{n} {l} {w}", 3)],
)
def test_an_unknown_column_is_asked_for(tmp_path, capsys, layout, column):
    path, output = str(write(tmp_path, layout)), tmp_path / "a.jsonl"
    assert main(["convert", path, str(output)]) == 2
    message = capsys.readouterr().err
    assert "a.conll:2: cannot tell" in message and f"{column} for 'Cats'" in message
    assert main(["convert", path, str(output), "--word-column", str(column)]) == 0
    assert next(read_corpus(output)).words == ["Cats", "like", "7"]
    assert main(["score", path, str(output)]) == 0  # which can do without the words
    assert main(["convert", path, str(output), "--word-column", "4"]) == 2


def test_a_word_may_hold_a_space_between_tabs_and_a_short_row_is_refused(tmp_path):
    (tmp_path / "a.conll").write_text("1\tNew York\tPROPN\t(1)\n2\tsleeps\tVERB\t-\n3\t.\tPUNCT\t-\n")
    assert next(read_corpus(tmp_path / "a.conll")).words == ["New York", "sleeps", "."]
    (tmp_path / "a.conll").write_text("1\tYork\t(1)\n2\tsleeps\t-\n3\t-\n")
    with pytest.raises(FormatError, match=r"a.conll:3: has 2 columns, and most rows have 3"):
        list(read_corpus(tmp_path / "a.conll"))


@pytest.mark.parametrize("between", [".conll", ".conllu", ".jsonl", ".spacy"])
@pytest.mark.parametrize("header", ["(a); part 0", "(b/c); part 002", "(a); part 12", "(a); ", "(a b)", "a"])
def test_the_header_comes_back_as_it_was(tmp_path, header, between):
    paths = [str(write(tmp_path, "{w}", header)), str(tmp_path / f"b{between}"), str(tmp_path / "c.conll")]
    assert main(["convert", *paths[:2]]) == main(["convert", *paths[1:]]) == 0
    assert (tmp_path / "c.conll").read_text().split("\n")[0] == f"#begin document {header}"
