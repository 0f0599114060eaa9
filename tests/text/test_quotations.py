import pytest
import spacy

from spacy_ilpcoref.text.words import read_words

NLP = spacy.blank("en")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I loved the '90s, and I was young.", []),
        ("I loved the ’90s and the ‘80s, and I was young.", []),
        ("Wait 'til I get the dogs' bowls.", []),
        ("'Tis late, and I was goin to bed.", []),
        ("It was 'bout time I was goin' home.", []),
        ("In '99 and in '05 I left.", []),
        ('In the \'90s she said, "I am young."', ['" I am young . "']),
        ("In the '90s she said, 'I am young.'", ["' I am young . '"]),
        ("'I loved the '90s,' she said.", ["' I loved the ' 90s , '"]),
        ("'Tis late,' he said.", ["' Tis late , '"]),
        ("It is the 'best' one.", ["' best '"]),
        ("'I went home.\n\n'I slept,' he said.", ["' I went home .", "' I slept , '"]),
        ('Ana: He said "no\nBo: I know.', ['" no']),
    ],
)
def test_quotations(text, expected):
    words = read_words(NLP(text))
    assert [" ".join(words.texts[start:end]) for start, end in words.quotations] == expected
