"""Subjects and objects in plain clauses of the order subject, verb, object. It needs word lists, but no parser."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property

from ..scores import Array
from .data import LanguageData, Pronoun

_LONGEST_CLAUSE = 25  # how far back a shared subject is sought, in words
_ASIDES = {")": "(", "]": "[", "--": "--"}  # the mark that ends one, and the mark that starts it


@dataclass(frozen=True, eq=False)
class Clauses:
    """A text's lowercase words, and its mentions in text order and in word offsets."""

    language: LanguageData
    lowers: list[str]
    sentences: Array
    starts: list[int]
    ends: list[int]
    heads: list[int]
    pronouns: dict[int, Pronoun]

    @cached_property
    def determiners(self) -> dict[int, bool]:
        """For a pronoun that may be an object or a determiner: which, where the mentions around it tell."""
        roles, starts = {}, self.starts
        for index, pronoun in self.pronouns.items():
            if {"object", "determiner"} <= pronoun.roles:
                if index and starts[index - 1] == starts[index]:
                    roles[index] = True
                elif starts[index + 1 : index + 2] == [starts[index] + 1]:
                    roles[index] = False
        return roles

    @cached_property
    def _longest_ending(self) -> dict[int, int]:
        return {end: index for index, end in reversed(list(enumerate(self.ends)))}

    def is_object(self, index: int) -> bool:
        """Whether a pronoun is surely an object: "him", and "her" where it is no determiner."""
        roles = self.pronouns[index].roles
        if "object" not in roles or "subject" in roles:
            return False
        following = "".join(self.lowers[self.ends[index] : self.ends[index] + 1])
        return "determiner" not in roles or not self.determiners.get(
            index, self.language.may_follow_determiner(following)
        )

    def may_bind(self, index: int, reflexive: Pronoun) -> bool:
        """Whether a mention agrees with a reflexive pronoun."""
        subject = self.pronouns.get(index)
        if subject is None:  # a number, or a phrase after a preposition, may only say when or where
            start = self.starts[index]
            governed = start > 0 and self.lowers[start - 1] in self.language.prepositions
            return reflexive.person == "3" and not governed and self.lowers[self.heads[index]][0].isalpha()
        values = ((subject.number, reflexive.number), (subject.gender, reflexive.gender))
        return subject.person == reflexive.person and all(a == b or not a or not b for a, b in values)

    def subject_of(self, index: int) -> int | None:
        """The subject of the verb whose object this mention is, or None where word order does not tell."""
        language, lowers, verb = self.language, self.lowers, self.starts[index] - 1
        if not language.auxiliaries:  # a language file without them does not describe its clauses
            return None
        if verb < 1 or verb + 1 in self._longest_ending:
            return None
        # Phrases that may be misread keep two mentions apart, which is right in either reading, but never join them.
        is_apart = "reflexive" not in self.pronouns[index].roles
        may_be_verb = is_apart and lowers[verb] in language.rewriting.also_verbs  # "men like him"
        if not may_be_verb and not language.may_follow_determiner(lowers[verb]):
            return None
        before = verb - 1
        while before > 0 and (skipped := self._inserted(before) or (self._verbal(before, verb) if is_apart else 0)):
            before -= skipped
        if before < 0:
            return None
        is_coordinated = lowers[before] in language.coordinators
        subject = self._shared_subject(before) if is_coordinated else self._longest_ending.get(before + 1)
        if subject is None or self.sentences[self.starts[subject]] != self.sentences[verb + 1]:
            return None
        is_possessor = lowers[self.ends[subject] - 1] in language.possessive_markers
        is_oblique = subject in self.pronouns and "subject" not in self.pronouns[subject].roles
        return None if is_possessor or is_oblique else subject

    def _inserted(self, last: int) -> int:
        """How many words up to this one are an auxiliary, an adverbial, an emphatic reflexive or an aside."""
        language, word = self.language, self.lowers[last]
        ending = self._longest_ending.get(last + 1)
        if count := language.adverbial_length(self.lowers, last + 1):  # unless it ends a longer mention: "Mr Long"
            return count if ending is None or self.starts[ending] > last - count else 0
        if word == ",":
            start = int(self.sentences.searchsorted(self.sentences[last]))
            commas = [index for index in range(max(start, last - _LONGEST_CLAUSE), last) if self.lowers[index] == ","]
            subject = self._longest_ending.get(commas[0]) if len(commas) == 1 else None
            # A mention after the first comma may be the true subject: "That day, Tom fell, hurt himself and left."
            if subject is None or self.starts[subject] != start or commas[0] + 1 in self.starts:
                return 0
            return last - commas[0] + 1
        if word in _ASIDES:
            opened = (i for i in range(last - 1, max(last - _LONGEST_CLAUSE, 0), -1) if self.lowers[i] == _ASIDES[word])
            return 0 if ending is not None else last + 1 - next(opened, last + 1)
        if (pronoun := language.pronouns.get(word)) and pronoun.roles == {"reflexive"}:  # "Tom himself likes him"
            return int(last in self._longest_ending and (ending is None or self.starts[ending] == last))
        # A name such as "Will" or "Reilly" only looks like one.
        return int((word in language.auxiliaries or language.is_adverb(word)) and ending is None)

    def _verbal(self, last: int, verb: int) -> int:
        """How many words up to this one are a preverb, or the copula of a progressive such as "was watching"."""
        language, lowers, ending = self.language, self.lowers, self._longest_ending.get(last + 1)
        if count := language.preverb_length(lowers, last + 1):
            return count if ending is None else 0
        if lowers[last] not in language.copulas or ending is not None:
            return 0
        return int(any(map(language.is_progressive, lowers[last + 1 : verb + 1])))

    def _shared_subject(self, coordinator: int) -> int | None:
        """In "A met B and thanked C", the mention that opens the sentence, if no other clause may have begun."""
        language, start = self.language, int(self.sentences.searchsorted(self.sentences[coordinator]))
        subject = bisect_left(self.starts, start)
        if self.starts[subject] != start or not self.ends[subject] < coordinator <= start + _LONGEST_CLAUSE:
            return None
        breaks = (language.relatives, language.conjunctions, language.coordinators, language.auxiliaries)
        for word in self.lowers[self.ends[subject] + 1 : coordinator]:
            other = language.pronouns.get(word)
            if not word.isalnum() or any(word in words for words in breaks) or (other and other.roles == {"subject"}):
                return None
        return subject
