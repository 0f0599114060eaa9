"""Whom "you" means within a turn, as in "Tom, can you call?", and which words there only report another's."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from ..lang.speech import speech_of
from ..lang.titles import name_key, read_name
from .mentions import Mentions
from .turns import is_role

_LONGEST_NAME, _LONGEST_REPORT = 4, 25  # in words


def callings(people: Iterable[str], mentions: Mentions) -> dict[str, str]:
    """The person whom each name calls: the whole name, or a first name or a title and surname that only one has."""
    language, people = mentions.language, set(people)
    short: dict[str, set[str]] = {}
    for person in people:
        if not is_role(person, language) and len(words := read_name(person, language).words) > 1:
            short.setdefault(words[0], set()).add(person)
            if (title := person.split()[0]) != words[0]:
                short.setdefault(f"{title} {words[-1]}", set()).add(person)
    found = {name: min(holders) for name, holders in short.items() if len(holders) == 1}
    return {name: person for name, person in (found | {person: person for person in people}).items() if len(name) > 1}


def vocatives(mentions: Mentions, start: int, end: int, names: Mapping[str, str]) -> Iterator[tuple[int, str]]:
    """Each of `names` that stands apart from its clause in a range of words, as its place and its person."""
    words, language = mentions.words, mentions.language
    lowers, firsts = words.lowers, {name.split()[0] for name in names}
    for place in range(start, end):
        first = lowers[place].lstrip("@").rstrip(".")
        if language.title_spellings.get(first, first) not in firsts or words.quoted[place]:
            continue
        is_tagged = "@" in (lowers[max(place - 1, 0)], lowers[place][0])
        for stop in range(min(place + _LONGEST_NAME, end), place, -1):
            person = names.get(name_key([first, *lowers[place + 1 : stop]], language))
            if person and (
                is_tagged or (_opens_vocative(mentions, start, place) and _ends_vocative(mentions, stop, end))
            ):
                yield place, person
                break


def _opens_vocative(mentions: Mentions, start: int, place: int) -> bool:
    """Whether a pause precedes a name, with at most a word such as "and", "now" or "thanks" between."""
    language, speech = mentions.language, speech_of(mentions.language)
    second, before = [".", ".", *mentions.words.lowers[max(start, place - 2) : place]][-2:]
    if not before[-1].isalnum() or speech.greeting.fullmatch(before) or speech.closing.fullmatch(before):
        return True
    return not second[-1].isalnum() and (before in language.coordinators or before in speech.openers)


def _ends_vocative(mentions: Mentions, stop: int, end: int) -> bool:
    """Whether a pause follows a name, and then no apposition, relative clause or further name."""
    words, language = mentions.words, mentions.language
    if stop == end or words.lowers[stop - 1] == ".":
        return True
    if words.lowers[stop] != "," or stop + 1 == end:
        return words.lowers[stop] in (",", ".", "?", "!", ":", "-", "--")
    following = words.lowers[stop + 1]
    is_name = words.texts[stop + 1][0].isupper() and following not in language.pronouns
    is_described = following in language.definite or following in language.relatives
    return not is_name and (not is_described or _has_addressee(mentions, stop, end))


def _has_addressee(mentions: Mentions, start: int, end: int) -> bool:
    """Whether "you" comes before the next comma, as in "Tom, the slides that you sent are late"."""
    for lower in mentions.words.lowers[start + 1 : end]:
        if lower in ",.?!":
            break
        if (pronoun := mentions.language.pronouns.get(lower)) and pronoun.person == "2":
            return True
    return False


def is_reported(mentions: Mentions, index: int) -> bool:
    """Whether a pronoun is in speech that is quoted without marks, as in "and she said, I quit"."""
    words, language, place = mentions.words, mentions.language, int(mentions.starts[index])
    for comma in range(place - 1, max(place - _LONGEST_REPORT, 1), -1):
        if words.sentences[comma] != words.sentences[place]:
            break
        if words.lowers[comma] == "," and words.lowers[comma - 1] in speech_of(language).verbs:
            subject, before = language.pronouns.get(words.lowers[comma - 2]), words.lowers[max(comma - 3, 0)]
            if subject and subject.person == "3" and subject.gender != "neuter" and before not in language.prepositions:
                return True
    return False


def is_plural_address(mentions: Mentions, index: int) -> bool:
    """Whether a second-person pronoun means several, as in "yourselves", "you two" and "each of you"."""
    speech, place, pronoun = speech_of(mentions.language), int(mentions.starts[index]), mentions.pronouns[index]
    if pronoun.number or "determiner" in pronoun.roles:
        return pronoun.number == "plural"
    lowers = mentions.words.lowers
    before, after = ["", "", *lowers[max(place - 2, 0) : place]][-2:], [*lowers[place + 1 : place + 3], "", ""]
    is_determiner = after[0] in mentions.language.indefinite or after[1] in mentions.language.definite  # "all the"
    is_counted = after[0] in speech.plural and not is_determiner
    return is_counted or (before[0] in speech.several and before[1] == speech.partitive)
