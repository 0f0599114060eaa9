"""The names of people that recur in a long text. Over a book, small errors would scatter one name and fuse two."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from spacy.util import registry

from ..errors import SettingError
from ..lang import LanguageData
from ..lang.titles import read_name
from ..scores import PERSON_TYPES, Array, Facts, Link, Scores, antecedent_probabilities, sigmoid
from .agreement import pronoun_values
from .base import MentionSpans, chains

_MAIN_NAMES = 60  # only the commonest names are compared with each other


@registry.misc("spacy-ilpcoref.RecurringNames.v1")
@dataclass(frozen=True)
class RecurringNames:
    """A person's name that occurs `least` times is one entity, and is joined with or kept from the other such names."""

    least: int

    def __post_init__(self) -> None:
        if self.least < 0:
            raise SettingError(f"recurring_names is a number of occurrences, or 0 for off, not {self.least}.")

    def __call__(self, mentions: MentionSpans, facts: Facts) -> None:
        described = mentions.described
        if 0 < self.least <= len(described.names):
            genders, language = pronoun_values(described, "gender"), described.language
            for link, together in character_links(described.names, genders, mentions.scores, language, self.least):
                (facts.grammar_must_link if together else facts.grammar_cannot_link).append(link)


def character_links(
    names: dict[int, str], genders: dict[int, str], scores: Scores, language: LanguageData, least: int
) -> Iterator[tuple[Link, bool]]:
    """Links for the names that occur `least` times, and whether each joins or separates.

    Two names stay apart if their titles contradict, or they share no other word. Otherwise they join if their pairs,
    pooled over the whole text, are likelier than not, and they lean to pronouns of the same `genders`. No one window
    sees enough of a name to tell.
    """
    places = _recurring(names, scores, language, least)
    recurring = {mention: name for name, mentions in places.items() for mention in mentions}
    yield from ((link, True) for link in chains(recurring, "a recurring name"))
    main = list(places.values())[:_MAIN_NAMES]
    parsed = [read_name(name, language) for name in places]
    related = []
    for one, other in combinations(range(len(main)), 2):
        if set(parsed[one].words).isdisjoint(parsed[other].words) or parsed[one].contradicts(parsed[other]):
            yield Link(main[one][0], main[other][0], "different recurring names"), False
        else:
            related.append((one, other))
    if related:
        belief, votes = _pooled(scores, main), _gender_votes(scores, genders)
        lean = [votes[mentions].sum() for mentions in main]
        for one, other in sorted(related, key=lambda pair: -belief[pair]):
            if belief[one, other] > 0.5 and lean[one] * lean[other] >= 0:
                yield Link(main[one][0], main[other][0], "forms of a recurring name"), True


def _recurring(names: dict[int, str], scores: Scores, language: LanguageData, least: int) -> dict[str, list[int]]:
    """The mentions of each name that is mostly taken for a person's, the commonest name first."""
    places: dict[str, list[int]] = {}
    for mention, name in names.items():
        places.setdefault(name, []).append(mention)
    personal = np.array([label in PERSON_TYPES for label in scores.labels])
    return {
        name: mentions
        for name, mentions in sorted(places.items(), key=lambda item: -len(item[1]))
        if len(mentions) >= least
        and read_name(name, language).words
        and personal.any()
        and personal[scores.types[mentions].argmax(axis=1)].mean() > 0.5
    }


def _gender_votes(scores: Scores, genders: dict[int, str]) -> Array:
    """How much likelier feminine pronouns are than masculine ones to pick each mention as their antecedent."""
    sign = np.zeros(len(scores), dtype=np.int8)
    sign[list(genders)] = [1 if gender == "feminine" else -1 for gender in genders.values()]
    voting = np.flatnonzero(sign[scores.anaphor])
    pronoun = scores.anaphor[voting]
    probability = antecedent_probabilities(scores.rank[voting], pronoun, len(scores))[0]
    return np.bincount(scores.antecedent[voting], probability * sign[pronoun], len(scores))


def _pooled(scores: Scores, groups: Sequence[list[int]]) -> Array:
    """(k, k): the mean probability of the scored pairs between each two groups of mentions, or 0 if there are none."""
    size = len(groups)
    number = np.full(len(scores), -1, dtype=np.int8)
    for index, mentions in enumerate(groups):
        number[mentions] = index
    earlier, later = number[scores.antecedent], number[scores.anaphor]
    named = np.flatnonzero((earlier >= 0) & (later >= 0))
    cell = earlier[named].astype(int) * size + later[named]
    total, count = (np.bincount(cell, w, size**2).reshape(size, size) for w in (sigmoid(scores.pair[named]), None))
    return (total + total.T) / np.maximum(count + count.T, 1)
