"""The turns of a transcript or a chat, from their labels."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ..lang import LanguageData
from ..lang.speech import speech_of
from ..lang.titles import name_key
from .labels import Label, bare_label_at, given_name, label_above, label_at, word_alone
from .lines import Layout, Line

_NEXT_ON_LINE = re.compile(r"(?<=[.?!…\"”])[ \t]+(?=[^\W\d_a-z])|[ \t]+(?=\[)")
_INTERRUPTION = re.compile(
    r"\s*(?:#{1,6}\s|[-=_*]{3,}|>>|[-–]\s*\w|[♪♫])"
)  # a heading, a rule, or another's unlabelled turn
_UNLABELLED = re.compile(r"\s*(?:>>|[-–]\s*\w|[♪♫])")  # the last of those, or a song
_OPENING = 200  # characters
_SPARSE = 4  # a text with more lines than this for each label is prose


class Named(NamedTuple):
    """A place where the layout names a person, in character offsets."""

    start: int
    end: int
    person: str  # equal for one person


class Turn(NamedTuple):
    """One person's words, in character offsets. An empty value is unknown."""

    start: int
    end: int
    speaker: str
    addressee: str | None = None  # None leaves it to the number of people who take turns


def person_key(name: str, language: LanguageData) -> str:
    """One string for the spellings of a name."""
    return name_key(name.casefold().replace("_", " ").split(), language)


def is_role(key: str, language: LanguageData) -> bool:
    """Whether a label is one such as "doctor", "Speaker 2" or "B", and no name."""
    words = re.findall(r"[^\W\d]+", key)
    return len(key) == 1 or (bool(key) and not words) or not speech_of(language).roles.isdisjoint(words)


def find_turns(
    layout: Layout, lines: Sequence[Line], language: LanguageData, is_person: Callable[[Named], bool]
) -> tuple[list[Turn], list[Named]]:
    """The turns among these lines, and their labels. `is_person` judges the labels that nothing else vouches for."""
    placed = list(_labels(layout.text, lines, language))
    if len(bare := _bare_labels(layout.text, lines, language)) > len(placed):
        placed = sorted((dict(bare) | dict(placed)).items())
    keys = _keys(layout.text, [label for _, label in placed], language)
    talking = {key for (n, label), key in zip(placed, keys) if _is_personal(layout.text, lines, n, label, language)}
    # Labels that recur and say "I" or "you" are a dialogue's, however odd they are as names.
    is_dialogue = len(talking) > 1 and sum(key in talking for key in keys) > len(talking)
    vouched = talking if is_dialogue else {key for (_, label), key in zip(placed, keys) if label.is_timed} & talking
    # In running prose, a label that stands once is a heading, whatever it looks like.
    is_prose = len(placed) * _SPARSE < sum(line.is_new for line in lines)
    lone = {key for key, count in Counter(keys).items() if count == 1 and is_prose}
    speakers = _speakers(
        [label for _, label in placed],
        keys,
        language,
        lambda name: name.person in vouched or (name.person not in lone and is_person(name)),
    )
    counts = Counter(key for key in keys if key in speakers)
    is_transcript = len(counts) > 1 and counts.total() > len(counts)
    turns, names = [], []
    for index, ((number, label), key) in enumerate(zip(placed, keys)):
        if key not in speakers:
            continue
        later = (
            other for other in range(index + 1, len(placed)) if _ends_turn(placed[other][1], keys[other], speakers)
        )
        limit = next((placed[other][1].start for other in later), len(layout.text))
        end = _turn_end(lines, number, label, limit, is_long=is_transcript or label.is_timed)
        is_known = speech_of(language).crowds.isdisjoint(key.split()) or key[-1].isdecimal()
        turns.append(Turn(label.speech, max(end, label.speech), key if is_known else ""))
        turns += _unlabelled(lines, number, end, limit) if is_transcript or label.is_timed else []
        names += [Named(label.start, label.end, key)] if is_known else []
    return turns, names


def _unlabelled(lines: Sequence[Line], number: int, end: int, limit: int) -> Iterator[Turn]:
    """The lines between a turn and the next label that a dash gives to somebody else. After a colon they are a list."""
    for index in range(number + 1, len(lines)):
        line, before = lines[index], lines[index - 1]
        if line.end > limit or (before.end == end and before.text.endswith(":")):
            break
        if line.start >= end and _UNLABELLED.match(line.text):
            yield Turn(line.start, line.end, "", "")


def _keys(text: str, labels: Sequence[Label], language: LanguageData) -> list[str]:
    """The person of each label. "Reyes, Tom" is "Reyes", unless there is a "Reyes, Ana" too."""
    names = [(given_name(text, label), label.name) for label in labels]
    if any(re.fullmatch(r"Q\d+", name) for _, name in names):  # the numbers count questions, and not people
        names = [(given, re.sub(r"(?<=^[QA])\d+$", "", name)) for given, name in names]
    bearers = Counter(name for given, name in set(names) if given)
    return [person_key(f"{given} {name}" if bearers[name] > 1 else name, language) for given, name in names]


def _is_personal(text: str, lines: Sequence[Line], number: int, label: Label, language: LanguageData) -> bool:
    """Whether the first words after a label hold "I" or "you"."""
    line = lines[min(number + (label.speech >= lines[number].end), len(lines) - 1)]
    words = re.findall(r"[^\W\d]+", text[label.speech : min(line.end, label.speech + _OPENING)].lower())
    pronouns = (language.pronouns[word] for word in words if word in language.pronouns)
    return any(pronoun.person in ("1", "2") and pronoun.number != "plural" for pronoun in pronouns)


def _ends_turn(label: Label, key: str, speakers: set[str]) -> bool:
    """What follows "Note:" is nobody's speech, but "[laughs]" only interrupts it."""
    return key in speakers or (label.is_capitalised and not label.is_bracketed)


def _turn_end(lines: Sequence[Line], number: int, label: Label, limit: int, *, is_long: bool) -> int:
    """A turn goes on to the next label. Unless it `is_long`, it also ends with its paragraph."""
    last = lines[number]
    for index in range(number + 1, len(lines)):
        line = lines[index]
        is_elsewhere = line.depth != last.depth or (line.is_new and _INTERRUPTION.match(line.text))
        has_paused = line.paragraph != last.paragraph and last.end > label.speech and not is_long
        if line.end > limit or is_elsewhere or has_paused:
            break
        last = line
    return min(last.end, limit)


def _labels(text: str, lines: Sequence[Line], language: LanguageData) -> Iterator[tuple[int, Label]]:
    """Each label, after the number of its line."""
    particles = speech_of(language).particles
    for number, line in enumerate(lines):
        label = label_at(text, line.start, line.end) if line.is_new else None
        if label is None and number + 1 < len(lines):
            label = label_above(text, line[:2], lines[number + 1][:2])
        if label is None:
            continue
        words = label.name.split()
        is_name = label.is_capitalised and all(not word[0].islower() or word in particles for word in words)
        if is_name or len(words) == 1 or (len(words) == 2 and is_role(words[1].lower(), language)):
            yield number, label
            yield from ((number, other) for other in _later_on_line(text, label, line.end, language))


def _bare_labels(text: str, lines: Sequence[Line], language: LanguageData) -> list[tuple[int, Label]]:
    """The labels without a colon or a time. Most must recur, two must say "I" or "you", and they must alternate."""
    shaped = enumerate(bare_label_at(text, line.start, line.end) for line in lines)
    found = [(number, label) for number, label in shaped if label and label.is_capitalised]
    names = [label.name.casefold() for _, label in found]
    returns = sum(first == third != second for first, second, third in zip(names, names[1:], names[2:]))
    recurring = sum(count for count in Counter(names).values() if count > 1)
    talking = {label.name for number, label in found if _is_personal(text, lines, number, label, language)}
    if not returns or 2 * recurring < len(found) or len(talking) < 2:
        return []
    alone = enumerate(word_alone(text, line.start, line.end) for line in lines)
    roles = {n: label for n, label in alone if label and label.is_capitalised and is_role(label.name.lower(), language)}
    return sorted((roles | dict(found)).items())


def _later_on_line(text: str, first: Label, end: int, language: LanguageData) -> list[Label]:
    """In a transcript that has lost its line breaks, the labels after sentences. Some must recur or be roles."""
    places = (gap.end() for gap in _NEXT_ON_LINE.finditer(text, first.speech, end))
    shaped = (label_at(text, place, min(end, place + 60)) for place in places)
    found = [
        label
        for label in shaped
        if label
        and label.is_bracketed == first.is_bracketed
        and (label.is_bracketed or (label.is_capitalised and label.speech == label.end + 1))
        and not re.search(r"[^.]{5}\. ", label.name)
    ]
    found = [label for before, label in pairwise([first, *found]) if label.start >= before.speech]
    counts = Counter(label.name for label in [first, *found])
    recurs = len(counts) > 1 and counts.total() > len(counts)
    return [label for label in found if recurs or is_role(person_key(label.name, language), language)]


def _speakers(
    labels: Sequence[Label], keys: Sequence[str], language: LanguageData, is_person: Callable[[Named], bool]
) -> set[str]:
    """The keys of the labels that are speakers'."""
    speech, counts = speech_of(language), Counter(keys)
    sure: set[str] = set()
    doubtful: dict[str, list[Named]] = {}
    for label, key in zip(labels, keys):
        words = re.findall(r"[^\W\d]+", key)
        if not words and label.is_timed:  # a telephone number
            sure.add(key)
        if not words or (len(key) == 1 and not _has_partner(label, key, counts)):
            continue
        if len(key) == 1 or words[-1] in speech.roles - {"a"} or words[0] in speech.roles - {"a"} | speech.crowds:
            is_heading = len(words) > 1 and words[-1] in speech.headings  # "Patient history:"
            sure |= set() if is_heading else {key}
        elif words[0] in speech.headings or words[-1] in speech.headings or re.search(r"\b\d+$", key):
            continue
        elif label.is_timed and not label.is_bracketed and counts[key] > 1:
            sure.add(key)
        elif counts[key] > 1 or (label.is_capitalised and not label.is_bracketed) or len(counts) > 1:
            doubtful.setdefault(key, []).append(Named(label.start, label.end, key))
    people = {key for key, places in doubtful.items() if 2 * sum(map(is_person, places)) >= len(places)}
    known = sure | people
    # Whoever takes turns with people is one of them.
    if 2 * len(known) >= len(sure) + len(doubtful):
        known |= {key for key in doubtful if counts[key] > 1 or len(known) > 1}
    return known


def _has_partner(label: Label, key: str, counts: Counter[str]) -> bool:
    """Whether a single letter is a speaker's, as "A" is beside "Q". In "A. Scope" and "[a]" it numbers an item."""
    is_numbering = label.is_bracketed or not label.name.isupper()
    return not is_numbering and any(other != key for other in counts) and (key != "a" or "q" in counts or "b" in counts)
