"""In a quotation, "I" is the one whom the words around it name as its speaker."""

from collections.abc import Iterator

from spacy.util import registry

from ..scores import PERSON_TYPES, Facts, Link, Scores
from ..text.attribution import Attribution, attribute, replies
from ..text.mentions import Kind, Mentions
from ..text.quotations import Quotation
from .base import MentionSpans

REASON = "quotations"
_SPEAKING_TYPES = (*PERSON_TYPES, "organization", "ORG", "animal")


@registry.misc("spacy-ilpcoref.Quotations.v1")
class Quotations:
    """In `"I saw him," said Tom`, "I" is Tom and "him" is not. A speaker who is only a guess gives no facts."""

    def __call__(self, mentions: MentionSpans, facts: Facts) -> None:
        described = mentions.described
        if not described.words.quotations:
            return
        is_person = _have_types(mentions.scores, PERSON_TYPES)
        speakers, strings = attributions(mentions.scores, described), described.strings
        apart = replies(described.words, speakers)
        facts.grammar_cannot_link += [Link(a, b, REASON) for a, b in apart if strings[a] != strings[b]]
        for quotation, found in zip(described.words.quotations, speakers):
            if found is None or not found.is_sure or not _is_one_person(described, found.mention, is_person):
                continue
            for index in own_pronouns(described, quotation):
                if described.kinds[index] == Kind.SPEAKER:
                    facts.grammar_must_link.append(Link(found.mention, index, REASON))
                elif described.kinds[index] in (Kind.ADDRESSEE, Kind.MASCULINE, Kind.FEMININE):
                    facts.grammar_cannot_link.append(Link(found.mention, index, REASON))


def attributions(scores: Scores, mentions: Mentions) -> list[Attribution | None]:
    """The speaker of each of the words' quotations, as far as the narration tells."""
    return attribute(mentions, _have_types(scores, _SPEAKING_TYPES)) if mentions.words.quotations else []


def _have_types(scores: Scores, types: tuple[str, ...]) -> list[bool]:
    """Scorers that know none of these types cannot rule any mention out."""
    if set(types).isdisjoint(scores.labels):
        return [True] * len(scores)
    return [scores.labels[label] in types for label in scores.types.argmax(axis=1).tolist()]


def _is_one_person(mentions: Mentions, index: int, is_person: list[bool]) -> bool:
    if pronoun := mentions.pronouns.get(index):
        return pronoun.number != "plural"
    return is_person[index] and mentions.language.coordinators.isdisjoint(mentions.strings[index])


def own_pronouns(mentions: Mentions, quotation: Quotation) -> Iterator[int]:
    """The pronouns of a quotation, up to the first speech that it quotes in turn."""
    texts, (start, end) = mentions.words.texts, quotation
    inner = (i for i in range(start + 1, end - 1) if texts[i][0] in "\"'" and not texts[i - 1][-1].isalnum())
    stop = next(inner, end)
    return (i for i in range(*mentions.starts.searchsorted([start, stop])) if i in mentions.pronouns)
