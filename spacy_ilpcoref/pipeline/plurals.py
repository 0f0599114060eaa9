"""The entities that a plural pronoun stands for together, as in "Ana met Bo. They left" and "Ana and Bo left. They"."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..document import Member
from ..lang.naming import Namer
from ..lang.noun_phrases import conjuncts
from ..scores import PERSON_TYPES, Scores, Solution, antecedent_probabilities
from ..text.mentions import Kind, Mentions

_AGENTS = (*PERSON_TYPES, "organization", "ORG", "animal")
_THINGS = ("object", "substance", "plant", "place")
# Corpora have too few split antecedents to fit a confidence to, so its range is fixed.
_LEAST, _MOST = 0.3, 0.9
_REACH = 40  # how many mentions back the parts may lie


class Plural(NamedTuple):
    """One entity with parts. All are numbers of mentions."""

    mention: int
    parts: list[int]
    confidence: float | None = None  # for split antecedents, the probability that these are its parts


class Plurals:
    """Finds them in one solved text."""

    def __init__(self, namer: Namer, scores: Scores, mentions: Mentions, solution: Solution) -> None:
        self.namer, self.scores, self.mentions = namer, scores, mentions
        self.entities, self.spans = solution.entities.tolist(), scores.spans.tolist()
        self.labels = [(*scores.labels, "")[number] for number in solution.types.tolist()]
        self.sentences = mentions.words.sentences[mentions.starts].tolist()

    def __iter__(self) -> Iterator[Plural]:
        pronouns = [index for index, pronoun in self.mentions.pronouns.items() if pronoun.number == "plural"]
        wanted = {self.entities[index] for index in pronouns if self.mentions.pronouns[index].person}
        for index, entity in enumerate(self.entities):
            if entity in wanted and (parts := self._conjuncts(index)):
                yield Plural(index, parts)
            elif entity == index and self.mentions.kinds[index] == Kind.PLURAL and (split := self._split(index)):
                yield split

    def _conjuncts(self, index: int) -> list[int]:
        inner, (start, end) = {}, self.spans[index]
        for other in range(index + 1, len(self.spans)):
            if self.spans[other][0] >= end:
                break
            if self.spans[other][1] <= end:
                inner[self.spans[other][0], self.spans[other][1]] = other
        joined = conjuncts(self.namer.tokens.lowers, (start, end), [*inner], self.namer.language)
        return [inner[span] for span in joined]

    def _split(self, pronoun: int) -> Plural | None:
        """A pronoun with no antecedent stands for two entities if they alone are of their kind in the words before it.

        Those are the rest of its sentence, or else that and the sentence before. Unless a word such as "both" says that
        there are two, the pronoun must be a subject, and the two must be people or the like.
        """
        place, lowers = self.mentions.starts[pronoun], self.mentions.words.lowers
        is_dual = not self.namer.rules.dual.isdisjoint(lowers[max(place - 2, 0) : place + 4])
        is_agent = "subject" in self.mentions.pronouns[pronoun].roles and self.labels[pronoun] in _AGENTS
        earlier = [i for i in range(max(pronoun - _REACH, 0), pronoun) if self._may_be_part(i, pronoun)]
        for back in (0, 1):
            near = [i for i in earlier if self.sentences[pronoun] - self.sentences[i] <= back]
            for types in (_AGENTS, _THINGS) if is_dual else (_AGENTS,) if is_agent else ():
                found = [i for i in near if self.labels[i] in types]
                outer = [i for i in found if not self._is_inside(i, found)]
                parts = sorted({self.entities[i]: i for i in reversed(outer)}.values())
                if len(parts) > 2 or any(map(self._is_plural, found)):
                    return None
                if len(parts) == 2:
                    is_alike = self.labels[parts[0]] == self.labels[parts[1]]
                    confidence = self._confidence(pronoun, parts) if is_alike else 0.0
                    return Plural(pronoun, parts, confidence) if confidence >= _LEAST else None
        return None

    def _may_be_part(self, index: int, pronoun: int) -> bool:
        """Those who talk are not "they", and neither is the label of a turn."""
        own, (_, end) = self.mentions.pronouns.get(index), self.spans[index]
        if own and (own.person != "3" or "reflexive" in own.roles):
            return False
        return self.scores.mention[index] > 0 and end <= self.spans[pronoun][0] and self.namer.tokens.lower(end) != ":"

    def _is_plural(self, index: int) -> bool:
        if pronoun := self.mentions.pronouns.get(index):
            return pronoun.number == "plural"
        head = int(self.mentions.words.tokens[self.mentions.heads[index]])
        name = self.namer.name(Member(self.spans[index][0], self.spans[index][1], self.labels[index], head))
        return name is None or bool(name.plural)

    def _is_inside(self, index: int, others: Sequence[int]) -> bool:
        """Whether a mention only modifies another, as "Acme" does in "the head of Acme"."""
        return any(other < index and self.spans[index][1] <= self.spans[other][1] for other in others)

    def _confidence(self, pronoun: int, parts: list[int]) -> float:
        """It falls quickly with the scorers' belief in any antecedent other than the parts."""
        scores = self.scores
        pairs = slice(*scores.anaphor.searchsorted(np.array([pronoun, pronoun + 1], dtype=scores.anaphor.dtype)))
        probability, new = antecedent_probabilities(scores.rank[pairs], scores.anaphor[pairs] - pronoun, 1)
        entities = [self.entities[part] for part in parts]
        of_parts = [self.entities[other] in entities for other in scores.antecedent[pairs].tolist()]
        return _MOST * float(new[0] + probability[np.array(of_parts, dtype=bool)].sum()) ** 2
