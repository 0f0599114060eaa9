import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from spacy_ilpcoref.ml.pieces import PieceTable

tokenizers = pytest.importorskip("tokenizers")

LETTERS = "abeéZİßΣσςдЙ中文あがカ한글किताबمرح€©½²😀-'’.…—_1\u200d\u00ad\u0301\ufffd\x00"
SIMPLE = "abeziσςдиあかカ\u1112\u1161\u11ab\u1100\u1173\u11afकिताबمرح€©½²1"
PIECES = ["[UNK]", "[CLS]", "[SEP]", "ab", "##be", *"中-'’.…_", *SIMPLE, *(f"##{letter}" for letter in SIMPLE)]
REFERENCE = tokenizers.BertWordPieceTokenizer({piece: number for number, piece in enumerate(PIECES)})


@given(st.text(LETTERS, min_size=1, max_size=6))
@example("a" * 101)
@example("किताब")
def test_words_split_as_in_berts_tokenizer(word):
    table = PieceTable({"pieces": "\n".join(PIECES), "lowercase": True})
    assert table.split(word) == (REFERENCE.encode(word, add_special_tokens=False).ids or [0])
