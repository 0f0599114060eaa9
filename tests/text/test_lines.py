"""Line breaks end the sentences of lists, headings and transcripts, and leave no trace in wrapped prose."""

import textwrap
from itertools import groupby

import pytest
import spacy

from spacy_ilpcoref.text.words import read_words

NLP = spacy.blank("en")
PROSE = (
    "On Monday the board of Norvik Bank met Ilse Brandvold in Oslo - her first visit since May 2019. Tom Reyes, who "
    "chairs the Audit Committee, put it to Ilse: the branch in Bergen must close by 12:30 on Friday. She counted to "
    "10. Then she told Mr Reyes and Amalia Ferrin that the Norvik Foundation would pay for New Year at the Grand Hotel."
)


def sentences(doc):
    words = read_words(doc)
    runs = groupby(zip(words.sentences.tolist(), words.texts), lambda pair: pair[0])
    return [" ".join(text for _, text in run) for _, run in runs]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "lines",
    [
        ["Action items", "- Fergus will send his slides by Friday", "- Amalia will book the room"],
        ["Before you leave the office on Friday, do this", "* lock the door", "* feed the fish"],
        ["Bring", "a) a tent", "b) two poles"],
        ["Ilse: I sent the report to the people in", "Tom: thanks", "Ilse: sure"],
        ["[doctor] how are you", "[patient] i feel dizzy"],
        ["oskar: the charger was in the drawer of the desk", "piet: which desk do you mean"],
        ["00:01 so we start with the figures for May", "00:07 and then the slides for the board"],
        ["Norvik Buys Harbour Savings", "The bank said on Monday that it would pay in shares and close two branches."],
        ["# A heading that is as long as the line below it is", "the text starts with a lowercase letter here."],
        ["Fergus will send his slides by Friday", "Amalia will book the room for Monday"],
        ["milk", "brown eggs", "bread"],
        ["Thanks,", "Ilse Brandvold", "Head of Sales"],
        ["**Ilse:** I sent the report to the board", "**Tom:** I will read it on the train"],
    ],
    ids=lambda lines: lines[0],
)
def test_each_line_is_a_sentence(lines, newline):
    assert sentences(NLP(newline.join(lines))) == [sentence for line in lines for sentence in sentences(NLP(line))]


@pytest.mark.parametrize("width", range(24, 121))
def test_wrapping_changes_no_sentence(width):
    assert sentences(NLP(textwrap.fill(PROSE, width))) == sentences(NLP(PROSE))


def test_a_wrapped_list_item_is_one_sentence():
    text = "- Fergus will send the slides for the meeting to\n  Amalia Ferrin by Friday.\n- Tom will wait"
    assert [sentence.split()[1] for sentence in sentences(NLP(text))] == ["Fergus", "Tom"]


def test_lines_also_divide_the_hosts_sentences():
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    assert sentences(nlp("Come. Bring\n- a tent\n- two poles")) == ["Come .", "Bring", "- a tent", "- two poles"]
