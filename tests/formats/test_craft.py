import pytest
from tiny_craft import write_article

from spacy_ilpcoref.errors import FormatError
from spacy_ilpcoref.formats.registry import read_corpus

ARTICLE = "[a:Abc1] in [b:mice]\n\n[b:The mice] lack [a:Abc1]/Abc2, and [b:they] live."


def chains(document):
    return [[" ".join(document.words[m.start : m.end]) for m in entity] for entity in document.entities()]


def replace_in(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def test_chains_come_from_a_file_or_from_the_whole_release(tmp_path):
    path = write_article(tmp_path, "1", ARTICLE)
    replace_in(path, "</graph-space>", '<triple subject="v0" property="APPOS Head" object="v1"/></graph-space>')
    (document,) = read_corpus(path)
    assert chains(document) == [["Abc1", "Abc1"], ["mice", "The mice", "they"]]
    assert [document.words[sentence.start] for sentence in document.sentences()] == ["Abc1", "The"]
    assert list(read_corpus(tmp_path)) == [document]


def test_a_discontinuous_mention_keeps_its_longest_part(tmp_path):
    path = write_article(tmp_path, "1", ARTICLE)
    replace_in(path, '<span id="s2"', '<span start="5" end="7">in</span><span id="s2"')
    (document,) = read_corpus(path)
    assert chains(document)[1] == ["mice", "The mice", "they"]
    assert document.notes == {"discontinuous mentions cut to their longest part": 1}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (">they<", ">them<", "the article has 'they'"),
        ('start="0"', "", "no start and end"),
        ('object="v1"', 'object="v9"', "t1 leads to no span"),
        ("</document>", "", "not well-formed"),
        ("graph-space", "other", "no Knowtator-2 chains"),
    ],
)
def test_errors_name_their_cause(tmp_path, old, new, message):
    replace_in(path := write_article(tmp_path, "1", ARTICLE), old, new)
    with pytest.raises(FormatError, match=message):
        list(read_corpus(path))


def test_the_article_may_lie_beside_its_annotation(tmp_path):
    path = write_article(tmp_path, "1", ARTICLE).rename(tmp_path / "1.xml")
    with pytest.raises(FormatError, match=r"Put 1\.txt beside it"):
        list(read_corpus(path))
    (tmp_path / "articles" / "txt" / "1.txt").rename(tmp_path / "1.txt")
    assert len(next(read_corpus(path)).mentions) == 5


def test_the_real_corpus(corpora):
    document = next(read_corpus(corpora / "craft" / "coreference-annotation" / "knowtator-2" / "16611361.xml"))
    assert len(document.mentions) > 300 and min(map(len, document.entities())) == 2
