"""The turns that a layout shows. No scorer takes part: a doubtful label is a person's if it is in PEOPLE."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_ilpcoref.lang import packaged_language
from spacy_ilpcoref.text.conversation import read_conversation
from spacy_ilpcoref.text.markup import read_prose

ENGLISH = packaged_language("en")
PEOPLE = {"ana", "bo", "ana holt", "dr bo"}


def turns(text):
    found = read_conversation(text, ENGLISH, lambda name: name.person in PEOPLE).turns
    return [(turn.speaker, turn.addressee, text[turn.start : turn.end].strip(" *\t\r\n")) for turn in found]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\n\n"])
@pytest.mark.parametrize(
    "shape",
    [
        "{}: {}",
        "{} : {}",
        "**{}:** {}",
        "- {}: {}",
        "[{}] {}",
        "<{}> {}",
        "{} (host): {}",
        "[00:01:02] {}: {}",
        "{} (01:02): {}",
        "{}  1:02\n{}",
        "{}\n01:02\n{}",
        "00:01:02 {}\n{}",
        "3/4/25, 09:12 - {}: {}",
        "{} (she/her)  10:32 AM\n{}",
        "{}, Maria   0:03\n{}",
        "{} — Yesterday at 10:32 AM\n{}",
        "10:01:02 From {} to Everyone:\n\t{}",
        "10:01:02\t From  {} : {}",
        "00:01\t{}\t{}",
        "* {}: {}",
        "12. {}: {}",
        "{} 🌸: {}",
        "\u200e[3/4/25, 9:15:02\u202fAM] ~ {}: {}",
        "2025-03-04T09:15:02Z {}: {}",
        "[Mar 4, 2025, 9:15 AM] {}: {}",
        "[0.00s -> 2.50s] {}: {}",
        "{} -- Head of Sales\n{}",
    ],
)
def test_shapes_of_turns(shape, newline):
    said = [("Ana", "I left."), ("Bo", "I ran."), ("ANA", "Did you?")]
    text = newline.join(shape.format(*turn) for turn in said)
    assert turns(text) == [(name.lower(), None, words) for name, words in said]


@pytest.mark.parametrize(
    ("text", "speakers"),
    [
        ("Q: Where?\nA: Home.", ["q", "a"]),
        ("Q. Where?\nA. Home.", ["q", "a"]),
        ("[doctor] how are you ?\n[patient] fine [laughs] .", ["doctor", "patient"]),
        ("Speaker 1: Hi.\nSPEAKER_02: Hi.\nAll: Hi.", ["speaker 1", "speaker 02", ""]),
        ("MOD: What do you see?\nP7: I see a button.\nMOD: Press it.", ["mod", "p7", "mod"]),
        ("Ana Holt: Hi.\nBo: Hi.\nAna: Bye.", ["ana holt", "bo", "ana holt"]),
        ("Ana: I left. Bo: I ran. Ana: Why?", ["ana", "bo", "ana"]),
        ("Note: I left.\nStep 1: I ran.\nStep 2: You ran.\nWarning: I fell.", []),
        ("Colour: red\nWeight: 2 kg\nColour: blue", []),
        ("Holt, Ana: I left.\nHolt, Cy: I ran.\nHolt, Ana: Why?", ["ana holt", "cy holt", "ana holt"]),
        ("ANA\nI left.\n\nDR. BO (softly)\nI ran.\n\nANA\nWhy?", ["ana", "dr bo", "ana"]),
        ("ANA. I left.\nBO. I ran.\nANA. Why?", ["ana", "bo", "ana"]),
        ("Ana - I left.\nBo - I ran.\nAna - Why?", ["ana", "bo", "ana"]),
        ("Ana\tI left.\nBo\tI ran.\nAna\tWhy?", ["ana", "bo", "ana"]),
        ("FEES. You pay.\nTERM. You stay.\nNOTICES. You write.\nLAW. It holds.", []),
        ("Ana - slides\nBo - room\nAna - lunch", []),
        ("NOTE\nI left.\n\nWARNING\nYou fall.\n\nNOTE\nI ran.", []),
        ("A. Scope\nB. Term", []),
        ("We met.\n\nIt rained.\n\nWe left.\n\nIt stopped.\n\nBo: I like the name.", []),
    ],
)
def test_which_labels_are_speakers(text, speakers):
    assert [speaker for speaker, _, _ in turns(text)] == speakers


def test_a_heading_ends_a_turn():
    assert [words for _, _, words in turns("Ana: I left.\nEarly.\nNote: I typed this.\nBo: Hi.")] == [
        "I left.\nEarly.",
        "Hi.",
    ]


@pytest.mark.parametrize(
    ("text", "people"),
    [
        ("From: Ana Holt <a@example.org>\nTo: Bo Lind\n\nHi Bo,\n\nI left.\n\nThanks,\nAna", ("ana holt", "bo lind")),
        ("from: Holt, Ana\r\nsent: Monday\r\nto: Lind, Bo\r\n\r\nI left.", ("ana holt", "bo lind")),
        ("From: Ana Holt\nTo: Bo Lind, Cy Moe\n\nI left.", ("ana holt", "")),
        ("Dear Mr. Lind,\n\nI left.\n\nYours sincerely,\nAna Holt", ("ana holt", "mr lind")),
        ("Hi all,\n\nI left.\n\nBesos,\nAna", ("ana", "")),
        ("Hi Bo, I left. Thanks, Ana", ("ana", "bo")),
        ("I ran.\n\nOn 3 May 2025 at 09:12, Ana Holt <a@example.org> wrote:\n> I left.", ("ana holt", "")),
        ("From: Bo Lind\nTo: Ana Holt\nSubject: Re: x\n\n> I left.\n\nI ran.", ("ana holt", "bo lind")),
        ("From: Bo Lind\nTo: Cy Moe\nSubject: x\n\n> I left.\n\nI ran.", ("", "")),
        ("From: Bo\nTo: Cy\n\nI ran.\n\n-----Original Message-----\nFrom: Ana\nTo: Bo\n\nI left.", ("ana", "bo")),
    ],
)
def test_who_writes_to_whom(text, people):
    assert [turn[:2] for turn in turns(text) if "I left" in turn[2]] == [people]


@pytest.mark.parametrize(
    "date",
    [
        "Mon, Mar 3, 2025 at 9:12 AM",
        "Mon, Mar 3, 2025 at 9:12\u202fPM",
        "Mar 3, 2025, at 9:12 a.m.,",
        "Monday, March 3, 2025 at 09:12:00 AM PST,",
        "Mon, 3 Mar 2025 09:12:00 +0100 (CET),",
        "03/03/2025 09:12,",
        "2025-03-03 09:12",
        "3 March,",
        "March 3rd,",
        "Monday,",
    ],
)
@pytest.mark.parametrize("author", ["Ana Holt", "Ana Holt <a1@example.org>", "Holt, Ana <a@example.org>"])
def test_the_date_of_a_quoted_reply_is_no_part_of_its_author(date, author):
    assert turns(f"On {date} {author} wrote:\n> I left.") == [("ana holt", "", "I left.")]


def test_a_voice_tag_names_a_speaker_whatever_the_scorers_say():
    prose = read_prose("WEBVTT\n\n00:01.000 --> 00:02.000\n<v.loud Moe>Go.\n<v Room B>No.\nListen: wait.", "subtitles")
    assert [speaker for speaker, _, _ in turns(prose)] == ["moe", "room b"]


PIECES = ["Ana", "Bo", "Q", ": ", ":", "\n", "\n\n", " ", "[", "]", "> ", "From: ", "To: ", "Hi ", "Thanks,", ", "]
PIECES += ["01:02", "wrote:", "On ", "I left.", "*", "--", "-", "a@example.org", "\u200b", "\f", "_", ".", "BO", "\t"]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_turns_and_names_lie_in_any_text(text):
    found = read_conversation(text, ENGLISH)
    assert all(0 <= part.start < part.end <= len(text) for part in (*found.turns, *found.names))


def test_a_contact_without_a_name_takes_turns():
    text = "09:15 - Ana: I left.\n09:16 - +44 7700 900123: I ran."
    assert turns(text) == [("ana", None, "I left."), ("+44 7700 900123", None, "I ran.")]


def test_a_role_alone_on_its_line_ends_the_turn_before():
    text = "Ana -- CEO\nI left.\nBo -- Analyst\nI ran.\nAna -- CEO\nI know.\nOperator\nI will end."
    assert turns(text)[-2:] == [("ana", None, "I know."), ("operator", None, "I will end.")]


def test_a_dash_or_a_song_is_nobodys_turn_but_a_list_is_left_open():
    start = "Ana: I left.\nBo: I ran.\nAna: I know"
    assert turns(f"{start}.\n- I do not.\n♪ I sing ♪")[3:] == [("", "", "- I do not."), ("", "", "♪ I sing ♪")]
    assert not turns(f"{start}:\n- I do not.")[3:]


def test_the_subject_of_a_reply_is_not_its_authors():
    mail = "From: Ana\nTo: Bo\nSubject: {}\n\nYes."
    assert turns(mail.format("I need you"))[0] == ("ana", "bo", "I need you")
    assert turns(mail.format("RE: I need you"))[0] == ("", "", "RE: I need you")
