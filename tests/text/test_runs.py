import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_ilpcoref.text.runs import LONGEST_RUN, tokenize

NLP = spacy.blank("en")
PARTS = ["x" * LONGEST_RUN, "<b>" * 60, "can't", "(it).", " ", "  ", "\n", "\xa0"]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PARTS), max_size=12))
def test_the_text_stays_and_no_token_is_long(parts):
    doc = tokenize("".join(parts), NLP.tokenizer)
    assert doc.text == "".join(parts) and all(len(token) <= LONGEST_RUN for token in doc)


def test_the_words_around_a_run_stay():
    doc = tokenize(f"I can't,<img/src={'x' * 700}>Marta, go.", NLP.tokenizer)
    assert [token.norm_ for token in (*doc[:4], *doc[-3:])] == ["i", "can", "not", ",", ",", "go", "."]


def test_a_custom_tokenizer_gets_the_whole_text():
    assert len(tokenize("x" * 700, lambda text: spacy.tokens.Doc(NLP.vocab, [text]))) == 1
