import pytest

from spacy_ilpcoref.formats.registry import read_corpus

MENTION = '<entity_mention><extent><charseq START="{}" END="{}">{}</charseq></extent></entity_mention>'


@pytest.mark.parametrize(
    "extents",
    [
        [(0, 7, "AT&amp;T"), (26, 27, "it")],
        [(0, 7, "AT&amp;amp;T"), (26, 27, "it")],
        [(0, 7, ""), (26, 27, "")],
        [(0, 3, "AT&amp;T"), (16, 17, "it")],
    ],
)
def test_an_escape_may_count_as_written_or_as_one_character(tmp_path, extents):
    (tmp_path / "a.sgm").write_text("<TEXT>AT&amp;T said &LT; 3 &gt; it</TEXT>")
    mentions = "".join(MENTION.format(*extent) for extent in extents)
    (tmp_path / "a.apf.xml").write_text(f'<source_file><entity TYPE="ORG">{mentions}</entity></source_file>')
    (document,) = read_corpus(tmp_path / "a.apf.xml")
    assert (document.words, document.clusters()) == (["AT&T", "said", "<", "3", ">", "it"], [[(0, 1), (5, 6)]])
