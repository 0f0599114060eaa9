"""What words say about their entities: agreement, binding and speakers. It needs word lists, but no parser."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..lang import Pronoun
from ..scores import Link
from ..text.mentions import Kind, Mentions

_LONGEST_CLAUSE = 25  # how far back a shared subject is sought, in words


def pronouns(mentions: Mentions) -> dict[int, Pronoun]:
    lowers, known = mentions.words.lowers, mentions.language.pronouns
    kinds_and_starts = enumerate(zip(mentions.kinds.tolist(), mentions.starts.tolist()))
    return {index: known[lowers[start]] for index, (kind, start) in kinds_and_starts if kind > Kind.NAME}


def agreement(found: dict[int, Pronoun], attribute: str) -> dict[int, str]:
    """The "gender" or "number" of each personal pronoun. Neuter is left out: a ship or a dog may also be "she"."""
    values = {index: getattr(pronoun, attribute) for index, pronoun in found.items() if pronoun.person}
    return {index: value for index, value in values.items() if value not in ("", "neuter")}


def determiners(mentions: Mentions, found: dict[int, Pronoun]) -> dict[int, bool]:
    """For a pronoun that may be an object or a determiner: which, where the mentions around it tell."""
    roles, starts = {}, mentions.starts.tolist()
    for index, pronoun in found.items():
        if {"object", "determiner"} <= pronoun.roles:
            if index and starts[index - 1] == starts[index]:
                roles[index] = True
            elif starts[index + 1 : index + 2] == [starts[index] + 1]:
                roles[index] = False
    return roles


def binding(mentions: Mentions, found: dict[int, Pronoun]) -> Iterator[tuple[Link, bool]]:
    """A verb's subject with its object pronoun, and whether they are one: "John thanked him", "John hurt himself"."""
    if not mentions.language.auxiliaries:  # a language file without them does not describe its clauses
        return
    starts, ends = mentions.starts.tolist(), mentions.ends.tolist()
    longest_ending = {end: index for index, end in reversed(list(enumerate(ends)))}
    roles = determiners(mentions, found)
    for index, pronoun in found.items():
        reflexive = "reflexive" in pronoun.roles
        # Where speakers are confused, keeping "you" from "me" only splits them in the wrong place.
        plain_object = pronoun.person == "3" and "object" in pronoun.roles and "subject" not in pronoun.roles
        if plain_object and "determiner" in pronoun.roles:
            following = "".join(mentions.words.lowers[ends[index] : ends[index] + 1])
            plain_object = not roles.get(index, mentions.language.may_follow_determiner(following))
        subject = _subject(mentions, starts[index] - 1, longest_ending, found) if reflexive or plain_object else None
        if subject is not None and (not reflexive or _may_bind(mentions, subject, found.get(subject), pronoun)):
            yield Link(subject, index, "binding"), reflexive


def _may_bind(mentions: Mentions, index: int, subject: Pronoun | None, reflexive: Pronoun) -> bool:
    if subject is None:  # a number, or a phrase after a preposition, may only say when or where
        lowers, start = mentions.words.lowers, mentions.starts[index]
        governed = start > 0 and lowers[start - 1] in mentions.language.prepositions
        return reflexive.person == "3" and not governed and lowers[mentions.heads[index]][0].isalpha()
    values = ((getattr(subject, name), getattr(reflexive, name)) for name in ("number", "gender"))
    return subject.person == reflexive.person and all(a == b or not a or not b for a, b in values)


def _subject(mentions: Mentions, verb: int, longest_ending: dict[int, int], found: dict[int, Pronoun]) -> int | None:
    """The mention just before the verb, or in "A met B and thanked C" the one that opens a plain sentence."""
    language, lowers, sentences = mentions.language, mentions.words.lowers, mentions.words.sentences
    if verb < 1 or verb + 1 in longest_ending or not language.may_follow_determiner(lowers[verb]):
        return None
    before = verb - 1
    while before > 0 and (lowers[before] in language.auxiliaries or language.is_adverb(lowers[before])):
        before -= 1
    subject = longest_ending.get(before + 1)
    if lowers[before] in language.coordinators:
        start = int(sentences.searchsorted(sentences[verb]))
        subject = int(mentions.starts.searchsorted(start))
        if mentions.starts[subject] != start or not mentions.ends[subject] < before <= start + _LONGEST_CLAUSE:
            return None
        breaks = (language.relatives, language.conjunctions, language.coordinators, language.auxiliaries)
        for word in lowers[mentions.ends[subject] + 1 : before]:
            other = language.pronouns.get(word)
            if not word.isalnum() or any(word in words for words in breaks) or (other and other.roles == {"subject"}):
                return None
    if subject is None or sentences[mentions.starts[subject]] != sentences[verb + 1]:
        return None
    is_possessor = lowers[mentions.ends[subject] - 1] in language.possessive_markers
    return None if is_possessor or (subject in found and "subject" not in found[subject].roles) else subject


def participants(
    mentions: Mentions, found: dict[int, Pronoun], turns: Sequence[tuple[int, int, str]]
) -> dict[int, str]:
    """Who each "I" and "you" is, from turns of (start, end, speaker) in word offsets.

    "You" is decided only when two people talk. A quotation inside a turn is somebody else's speech.
    """
    people = {speaker for _, _, speaker in turns}
    segments, result = mentions.words.segments, {}
    for start, end, speaker in turns:
        for index in range(*mentions.starts.searchsorted([start, end])):
            pronoun, segment = found.get(index), segments[mentions.starts[index]]
            reported = segment % 2 and not segment == segments[start] == segments[end - 1]
            if pronoun and pronoun.number != "plural" and not reported:
                if pronoun.person == "1":
                    result[index] = speaker
                elif pronoun.person == "2" and len(people) == 2:
                    result[index] = min(people - {speaker})
    return result
