"""How long fine-tuning runs by default, and how often it evaluates. tests/cli has the tests of the command."""

import pytest
from spacy.util import load_config_from_str

from spacy_ilpcoref.document import Document
from spacy_ilpcoref.training.config import config_text
from spacy_ilpcoref.training.finetuning import _schedule


def text_of(count):
    document = Document("text")
    for index in range(count):
        document.add_word("word", starts_sentence=index % 25 == 0)
    return document


def schedule(training, dev, steps=None):
    found = _schedule(training, dev, load_config_from_str(config_text("fast")), steps)
    return found["max_steps"], found["eval_frequency"]


def test_more_data_gets_more_steps_and_fewer_epochs():
    article = text_of(6600)
    few, many = (schedule([article] * count, [text_of(100)])[0] for count in (2, 20))
    assert 2 * few < many < 7 * few and many <= 600
    assert schedule([text_of(10)], [text_of(10)]) == (30, 5)


@pytest.mark.parametrize(
    ("steps", "dev_words", "every"), [(12, 100, 2), (12, 6000, 4), (12, 30000, 12), (13, 100, 13), (1, 100, 1)]
)
def test_the_last_step_is_evaluated_and_large_dev_data_seldom(steps, dev_words, every):
    assert schedule([text_of(10)], [text_of(dev_words)], steps) == (steps, every)
