"""Who speaks each quotation, from the words around it. The surer signs are tried first."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ..lang.speech import speech_of
from .mentions import Kind, Mentions
from .quotations import Quotation
from .words import Words

_PAUSES = (",", "-", "--", ":", ";")
_CAPITALISED = (Kind.NAME, Kind.SPEAKER)
_NEAR = 40  # the most words of narration between two quotations of one speaker, or of one exchange


class Attribution(NamedTuple):
    """A quotation's speaker, as the index of a mention, and the sign that tells it."""

    mention: int
    sign: str

    @property
    def is_sure(self) -> bool:
        """Whether the text says it, and does not only suggest it."""
        return self.sign in ("tag", "lead-in", "continuation")


def attribute(mentions: Mentions, may_speak: Sequence[bool]) -> list[Attribution | None]:
    """The speaker of each of the words' quotations. `may_speak` tells which mentions are people or organizations."""
    text = _Narration(mentions, may_speak)
    found: list[Attribution | None] = []
    for number in range(len(text.quotations)):
        lead = text.lead_in(number, follows_tag=bool(found and found[-1] and found[-1].sign == "tag"))
        found.append(lead if lead and lead.is_sure else text.tag(number) or lead)
    for number in range(1, len(found)):
        if not found[number] and (before := found[number - 1]) and text.continues(number):
            is_sure = before.is_sure and text.is_sure(number)
            found[number] = Attribution(before.mention, "continuation" if is_sure else "paragraph")
    for exchange in text.exchanges():
        for turn in exchange:
            known = next(filter(None, (found[number] for number in turn)), None)
            if known is None and (mention := text.actor(turn[0])) is not None:
                found[turn[0]] = known = Attribution(mention, "action")
            _fill(found, turn, known, "paragraph")
        # Two people take turns, so a turn with no sign is that of the turn before last, or else after next.
        for earlier, later in [*zip(exchange, exchange[2:]), *reversed([*zip(exchange[2:], exchange)])]:
            _fill(found, later, found[earlier[0]], "alternation")
    return found


def _fill(found: list[Attribution | None], turn: Sequence[int], known: Attribution | None, sign: str) -> None:
    for number in turn if known else ():
        found[number] = found[number] or (known and known._replace(sign=sign))


def replies(words: Words, found: Sequence[Attribution | None]) -> Iterator[tuple[int, int]]:
    """The speakers of a quotation and of the one that answers it, where the text names both.

    A new paragraph alone shows no answer, since news gives one speaker several.
    """
    paragraphs = [0] * len(words) if words.paragraphs is None else words.paragraphs.tolist()
    for (before, one), (quotation, other) in pairwise(zip(words.quotations, found)):
        if one and other and one.is_sure and other.sign == "tag" and _is_closed(words, before):
            is_new = paragraphs[quotation.start - 1] != paragraphs[quotation.start]
            is_near = words.sentences[quotation.start] - words.sentences[before.end - 1] <= 1
            is_question, is_answer = (words.texts[end - 2] == "?" for end in (before.end, quotation.end))
            if (is_near and is_question and not is_answer) if is_new else before.end == quotation.start:
                yield one.mention, other.mention


def is_speech(words: Words, quotation: Quotation) -> bool:
    """Whether a quotation is an utterance, and no title or term within a sentence."""
    (start, end), texts = quotation, words.texts
    is_finished = end - start > 2 and not texts[end - 1 - _is_closed(words, quotation)][-1].isalnum()
    is_apart = not start or not texts[start - 1][-1].isalnum()
    return is_finished and (
        is_apart or (words.paragraphs is not None and words.paragraphs[start - 1] != words.paragraphs[start])
    )


def _is_closed(words: Words, quotation: Quotation) -> bool:
    return quotation.end - quotation.start > 1 and words.texts[quotation.end - 1] == words.texts[quotation.start]


class _Narration:
    """The words outside quotations, and the mentions there that may speak."""

    def __init__(self, mentions: Mentions, may_speak: Sequence[bool]) -> None:
        words, self._language, self._speech = mentions.words, mentions.language, speech_of(mentions.language)
        self.quotations, self._texts, self._lowers = words.quotations, [*words.texts, "."], [*words.lowers, "."]
        self._words, self._sentences, self._kinds = words, words.sentences, mentions.kinds
        self._paragraphs = [0] * len(words) if words.paragraphs is None else words.paragraphs.tolist()
        self._starts, self._ends, self._pronouns = mentions.starts.tolist(), mentions.ends.tolist(), mentions.pronouns
        # Where one quotation directly follows another, the breaks between the speakers' paragraphs were lost.
        adjacent = (b.start for a, b in pairwise(self.quotations) if a.end == b.start)
        self._run_together = {self._paragraphs[i] for i in adjacent if self._paragraphs[i] == self._paragraphs[i - 1]}
        self._may_speak = [
            ("subject" in pronoun.roles and mentions.kinds[index] != Kind.NEUTER)
            if (pronoun := mentions.pronouns.get(index))
            else may and self._lowers[self._ends[index] - 1] not in self._language.possessive_markers
            for index, may in enumerate(may_speak)
        ]

    def exchanges(self) -> list[list[list[int]]]:
        """The runs of dialogue, each as its turns, and each turn as the numbers of its quotations."""
        exchanges: list[list[list[int]]] = []
        for number, quotation in enumerate(self.quotations):
            if not is_speech(self._words, quotation):
                continue
            if not exchanges or self.gap(number) > _NEAR:
                exchanges.append([])
            if not (exchanges[-1] and self.continues(number)):
                exchanges[-1].append([])
            exchanges[-1][-1].append(number)
        return exchanges

    def gap(self, number: int) -> int:
        """How many words of narration precede a quotation."""
        return self.quotations[number].start - (self.quotations[number - 1].end if number else 0)

    def _sentence(self, word: int) -> range:
        return range(*self._sentences.searchsorted([self._sentences[word], self._sentences[word] + 1]).tolist())

    def _speakers(self, start: int, end: int) -> Iterator[int]:
        """The mentions that start in a range and may speak, outer ones first."""
        return (
            i for i in range(bisect_left(self._starts, start), bisect_left(self._starts, end)) if self._may_speak[i]
        )

    def _skip(self, word: int, limit: int) -> int:
        """The next word that is no adverb or auxiliary."""
        while word < limit and (self._lowers[word] in self._language.auxiliaries or self._is_adverb(word)):
            word += 1
        return word

    def _is_adverb(self, word: int) -> bool:
        return self._language.is_adverb(self._texts[word]) or self._texts[word] == "later"

    def _after(self, number: int) -> range:
        """The narration from a quotation to the end of that sentence, within its paragraph."""
        start = self.quotations[number].end
        limit = self.quotations[number + 1].start if number + 1 < len(self.quotations) else len(self._paragraphs)
        while start < limit and self._texts[start] in _PAUSES:
            start += 1
        if start == limit or self._paragraphs[start] != self._paragraphs[self.quotations[number].end - 1]:
            return range(start, start)
        return range(start, min(limit, self._sentence(start).stop))

    def tag(self, number: int) -> Attribution | None:
        """The clause that follows: `"No," said Ilse` and `"No," Ilse said`."""
        if not (after := self._after(number)) or not _is_closed(self._words, quotation := self.quotations[number]):
            return None
        verbs, lowers, start, source = self._speech.verbs, self._lowers, after.start, self._speech.source
        last, is_utterance = self._texts[quotation.end - 2], is_speech(self._words, quotation)
        runs_on = is_utterance and last != "." and (last == "," or self._texts[start][0].islower())
        if source and lowers[start : start + len(source)] == source:
            subject = start + len(source)
        else:
            is_inverted = lowers[start] in verbs or (runs_on and self._language.is_participle(self._texts[start]))
            is_inverted &= is_utterance or start > quotation.end
            subject = start + 1 + self._is_adverb(start + 1) if is_inverted else -1
        if (mention := next(self._speakers(subject, subject + 1), None)) is not None:
            return Attribution(mention, "tag")
        if last != "," and self._texts[start].istitle() and lowers[start] in self._language.function_words:
            return None  # "The" opens a new sentence
        for mention in self._speakers(start, start + 1):
            verb = self._ends[mention]
            if lowers[verb] == "," and "," in lowers[verb + 1 : after.stop]:  # an apposition
                verb = lowers.index(",", verb + 1) + 1
            verb = self._skip(verb, after.stop)
            is_said = verb < after.stop and lowers[verb] in verbs and (is_utterance or start > quotation.end)
            # `"No." He said that he would stay.` has no tag.
            is_new = last == "." or (self._texts[start][0].isupper() and self._kinds[mention] not in _CAPITALISED)
            is_whole = not is_new and lowers[min(verb + 1, after.stop)] not in self._language.relatives
            if runs_on or (is_said and (is_whole or verb + 2 >= after.stop) and lowers[after.stop - 1] != ":"):
                return Attribution(mention, "tag")
        return None

    def _before(self, number: int) -> range:
        """The narration in the sentence that ends before a quotation, or runs into it."""
        start = self.quotations[number].start
        return range(max(self._sentence(start - 1).start, start - self.gap(number)), start) if start else range(0)

    def lead_in(self, number: int, *, follows_tag: bool) -> Attribution | None:
        """The clause that runs into it: `Ilse said, "No."`. `follows_tag` is whether a tag told the speaker before."""
        before = self._before(number)
        if not before or (last := self._texts[before[-1]]) in ".!?" or last == "...":
            return None
        if self._paragraphs[before[-1]] != self._paragraphs[before.stop] and last not in _PAUSES:
            return None
        if follows_tag and before.start < self._after(number - 1).stop:
            return None  # it is the tag of the one before
        source = self._speech.source
        if source and self._lowers[before.start : before.start + len(source)] == source:
            mention = next(self._speakers(before.start + len(source), before.start + len(source) + 1), None)
            return None if mention is None else Attribution(mention, "lead-in")
        for verb in reversed(before):
            if self._lowers[verb] in self._speech.verbs and (found := self._subject_of(verb, before)):
                is_direct = last in _PAUSES or verb == before[-1]
                return Attribution(found[0], "lead-in" if is_direct and found[1] else "report")
        mention = self._subject(before) if last in _PAUSES and is_speech(self._words, self.quotations[number]) else None
        return None if mention is None else Attribution(mention, "action")

    def _subject_of(self, verb: int, clause: range) -> tuple[int, bool] | None:
        """The subject of a verb of speech, and whether it is the only one that the words allow."""
        if verb and self._lowers[verb - 1] in self._language.copulas | self._language.definite:
            return None  # "is called", "the note"
        for mention in self._speakers(clause.start, verb):
            if self._ends[mention] <= verb == self._skip(self._ends[mention], verb) and not self._is_governed(mention):
                return mention, True
        if verb == clause.start and (mention_after := next(self._speakers(verb + 1, verb + 2), None)) is not None:
            return mention_after, True
        subject = self._subject(range(clause.start, verb))
        others = (i for i in self._speakers(clause.start, verb) if i != subject and i in self._pronouns)
        return None if subject is None else (subject, self._starts[subject] == clause.start and not any(others))

    def _is_governed(self, mention: int) -> bool:
        before = self._lowers[self._starts[mention] - 1]
        is_preposition = before in self._language.prepositions and before not in self._speech.subordinators
        return mention not in self._pronouns and is_preposition

    def _subject(self, clause: range) -> int | None:
        """The first speaker that opens a clause."""
        openers = self._language.coordinators | self._language.conjunctions
        for mention in self._speakers(clause.start, clause.stop):
            before = self._starts[mention] - 1
            if (
                before < clause.start
                or mention in self._pronouns
                or self._lowers[before] in openers
                or self._lowers[before] in _PAUSES
                or self._language.is_adverb(self._lowers[before])
            ):
                return mention
        return None

    def continues(self, number: int) -> bool:
        """Whether the speaker of the quotation before goes on, after a tag or in a new paragraph of one speech."""
        before, quotation, gap = self.quotations[number - 1], self.quotations[number], self.gap(number)
        if not number or not is_speech(self._words, quotation):
            return False
        if not gap:
            return (
                not _is_closed(self._words, before)
                and self._paragraphs[before.start] != self._paragraphs[quotation.start]
            )
        if self._paragraphs[before.end - 1] != self._paragraphs[quotation.start] or not is_speech(self._words, before):
            return False
        is_tag = self._after(number - 1).stop == quotation.start and self.tag(number - 1) is not None
        if self._paragraphs[quotation.start] not in self._run_together:
            return is_tag or (gap <= _NEAR and self._texts[quotation.start - 1] in ".!?")
        return is_tag and (self._texts[quotation.start - 1] in _PAUSES or self._texts[before.end - 2] == ",")

    def is_sure(self, number: int) -> bool:
        """Whether a quotation that `continues` can be no other's."""
        start = self.quotations[number].start
        if not self.gap(number) or self._texts[start - 1] in _PAUSES:
            return True
        return self._paragraphs[start] not in self._run_together and self._after(number - 1).stop == start

    def actor(self, number: int) -> int | None:
        """The subject of the sentence before or after it, in its paragraph."""
        before, start = self._before(number), self.quotations[number].start
        if before and self._paragraphs[before[-1]] == self._paragraphs[start]:
            return self._subject(before)
        after = self._after(number)
        return next(self._speakers(after.start, after.start + 1), None) if after and self._paragraphs[-1] else None
