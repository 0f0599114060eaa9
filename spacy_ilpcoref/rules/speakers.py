""" "I" is the speaker of a turn, and "you" is whom the turn addresses."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from spacy.tokens import Doc, Span
from spacy.util import registry

from ..annotations.turns import Talk, read_talk, speaker_spans
from ..lang.speech import speech_of
from ..scores import PERSON_TYPES, Facts, Link, connect
from ..text.addressing import callings, is_plural_address, is_reported, vocatives
from ..text.turns import Named, is_role
from .base import MentionSpans

REASON = "speakers"
_SOME_SPEAKER, _SOME_ADDRESSEE = "(an unknown speaker)", "(an unknown addressee)"
_INTERVIEW = frozenset("qa")


@registry.misc("spacy-ilpcoref.Speakers.v1")
@dataclass(frozen=True)
class Speakers:
    """Tells who each "I" and "you" is, from the turns that `set_speaker` marked and, with `find`, from the layout.

    A quotation inside a turn is somebody else's speech.
    """

    find: bool = True

    def proposed(self, doc: Doc) -> list[Span]:
        """The label and each "I" of a turn, and the names in the headers, greetings and signatures of mail."""
        return speaker_spans(doc, find=self.find)

    def __call__(self, mentions: MentionSpans, facts: Facts) -> None:
        described, scores = mentions.described, mentions.scores
        numbers = {span: index for index, span in enumerate(zip(described.starts.tolist(), described.ends.tolist()))}

        def is_person(label: Named) -> bool:
            if (index := numbers.get(label[:2])) is None or not scores.labels:
                return False
            return scores.labels[scores.types[index].argmax()] in PERSON_TYPES

        talk = read_talk(mentions.doc, described.words, described.language, is_person if self.find else None)
        if talk.turns:
            labels = {numbers[label[:2]]: label.person for label in talk.labels if label[:2] in numbers}
            _Identities(mentions, talk, labels, facts).state()


class _Identities:
    """The person of each mention that the turns tell one for."""

    def __init__(self, mentions: MentionSpans, talk: Talk, labels: dict[int, str], facts: Facts) -> None:
        self.spans, self.mentions, self.talk, self.facts = mentions, mentions.described, talk, facts
        self.owners = np.full(len(self.mentions.words), -1)  # the turn of each word
        for number, turn in enumerate(talk.turns):
            self.owners[turn.start : turn.end] = number
        self.labels = {index: person for index, person in labels.items() if not self._is_overruled(index, person)}
        self.blocks = connect(len(mentions), (a.first for a in facts.must_link), (a.second for a in facts.must_link))
        self.same = self._joined_by_hints()
        turns = (talk.turns[number] for number in np.unique(self.owners).tolist() if number >= 0)
        self.taking_turns = {self._person(turn.speaker) for turn in turns if turn.speaker and turn.addressee is None}
        self.names = callings({turn.speaker for turn in talk.turns} | set(labels.values()), self.mentions)
        self.people: dict[int, str] = {index: self._person(person) for index, person in self.labels.items()}
        self.unknown: dict[int, str] = {}  # the pronouns that are none of these people
        self.unaddressed: dict[int, str] = {}  # each "I" or "you" that must get no name at all
        self.others: list[tuple[str, int]] = []  # a speaker, and a third-person pronoun in his or her words
        self.hinted: set[int] = set()

    def _is_overruled(self, label: int, person: str) -> bool:
        """Whether the user gave the turn after a label to somebody else."""
        end = int(self.mentions.ends[label])
        hinted = [turn for turn in self.owners[end : end + 3].tolist() if turn in self.talk.hinted]
        return bool(hinted) and self.talk.turns[hinted[-1]].speaker != person

    def _joined_by_hints(self) -> dict[str, str]:
        """Two labels that the user has linked, as by an alias, are one speaker."""
        people = list(dict.fromkeys(self.labels.values()))
        numbers, first = {person: number for number, person in enumerate(people)}, dict[int, int]()
        own = [numbers[person] for person in self.labels.values()]
        linked = [first.setdefault(self.blocks[label], number) for label, number in zip(self.labels, own)]
        return {person: people[root] for person, root in zip(people, connect(len(people), own, linked).tolist())}

    def _person(self, key: str) -> str:
        return self.same.get(key, key)

    def _pronouns(self, number: int) -> Iterator[int]:
        """The pronouns that are a turn's own."""
        mentions, (start, end, _, addressee) = self.mentions, self.talk.turns[number]
        words = mentions.words
        is_one_quotation = addressee is None and words.segments[start] == words.segments[end - 1]
        for index in range(*mentions.starts.searchsorted([start, end])):
            place = mentions.starts[index]
            is_own = self.owners[place] == number and (is_one_quotation or not words.quoted[place])
            if is_own and index in mentions.pronouns and index not in self.labels and not is_reported(mentions, index):
                yield index

    def _read_turn(self, number: int) -> None:
        turn, mentions, sentences = self.talk.turns[number], self.mentions, self.mentions.words.sentences
        speaker, addressee = self._person(turn.speaker), self._person(turn.addressee or "")
        is_among_many = turn.addressee is None and len(self.taking_turns) > 2
        if turn.addressee is None and speaker and len(self.taking_turns) == 2:
            addressee = min(self.taking_turns - {speaker})
        if turn.addressee is None and speaker in _INTERVIEW <= self.taking_turns:  # whoever else speaks up
            addressee = min(_INTERVIEW - {speaker})
        found = () if addressee else vocatives(mentions, turn.start, turn.end, self.names)
        called = [(place, self._person(person)) for place, person in found if self._person(person) != speaker]
        for index in self._pronouns(number):
            pronoun, place, person = mentions.pronouns[index], mentions.starts[index], ""
            if pronoun.person == "1" and pronoun.number != "plural":
                person, self.unknown[index] = speaker, _SOME_SPEAKER
            elif pronoun.person == "2":
                if not is_plural_address(mentions, index):
                    near = [call for call in called if 0 <= sentences[place] - sentences[call[0]] <= 1]
                    person = addressee or min(near, key=lambda call: abs(call[0] - place), default=(0, ""))[1]
                self.unknown[index] = _SOME_ADDRESSEE
                if is_among_many and not person:
                    self.unaddressed[index] = f"addressed in turn {number + 1}"
            elif pronoun.person == "3" and speaker:
                self.others.append((speaker, index))
            if (turn.speaker, turn.addressee) == ("", "") and index in self.unknown and not person:  # nobody's words
                self.unaddressed[index] = self.unknown[index]
            if person:
                self.people[index] = person
                self.hinted.update([index] if number in self.talk.hinted else [])

    def _strangers(self) -> Iterator[tuple[str, int]]:
        """Each name in a turn that has nothing of its speaker's, after that speaker. A role may have any name."""
        mentions = self.mentions
        for index, name in mentions.names.items():
            number = self.owners[mentions.starts[index]]
            if number < 0 or number in self.talk.hinted or index in self.labels:
                continue
            speaker = self.talk.turns[number].speaker
            is_alike = any(a[:3] == b[:3] for a in name.split() for b in speaker.split())
            if not is_alike and "@" not in speaker and not is_role(speaker, mentions.language):
                yield self._person(speaker), index

    def _named(self) -> dict[int, str]:
        """The names in the running text that are a speaker's."""
        language = self.mentions.language
        known = {name: person for name, person in self.names.items() if not is_role(person, language)}
        return {i: self._person(known[name]) for i, name in self.mentions.names.items() if name in known}

    def _layout(self) -> dict[int, str]:
        """The mentions that only belong to the layout: "Ilse 0:03" around a label, and "Subject" before its colon."""
        starts, ends, lowers = self.mentions.starts, self.mentions.ends, [*self.mentions.words.lowers, ""]
        opening = {starts[label]: ends[label] for label in self.labels}
        outside = (i for i in np.flatnonzero(self.owners[starts] < 0).tolist() if i not in self.labels)
        fields = speech_of(self.mentions.language).headings
        return {
            i: f"layout at word {starts[i]}"
            for i in outside
            if ends[i] > opening.get(starts[i], ends[i])
            or (lowers[starts[i]] in fields and lowers[starts[i] + 1] == ":")
        }

    def state(self) -> None:
        """Add to the facts."""
        facts, talk = self.facts, self.talk
        for number in range(len(talk.turns)):
            self._read_turn(number)
        overruled = {label.start for label in talk.labels}
        named = {i: person for i, person in self._named().items() if self.mentions.starts[i] not in overruled}
        # Where the user's links join two of these people, the label or the earlier mention tells who they are.
        by_block, anchors, people = dict[int, str](), dict[str, int](), dict[int, str]()
        for index, person in (self.people | named).items():
            if by_block.setdefault(self.blocks[index], person) == person:
                people[index] = person
                # Each is linked to one anchor, and not to the one before it, so that a hint can take out any one alone.
                if (anchor := anchors.setdefault(person, index)) != index:
                    facts.grammar_must_link.append(Link(anchor, index, REASON))
        unknown = {index: value for index, value in self.unknown.items() if self.blocks[index] not in by_block}
        facts.grammar_attributes[REASON] = unknown | people
        if apart := self.unaddressed | self._layout():
            facts.grammar_attributes["turns"] = dict.fromkeys(range(len(self.spans)), "other") | apart
        speaking = {people[i] for i in people if i in self.mentions.pronouns}
        others = ((person, i) for person, i in (*self.others, *self._strangers()) if people.get(i) != person)
        facts.grammar_cannot_link += [Link(anchors[person], i, REASON) for person, i in others if person in speaking]
        facts.identified.update(self.hinted & people.keys())
        facts.attributed.update(people.keys() - self.hinted)
        self._name({person: anchors[person] for person in speaking})

    def _name(self, anchors: dict[str, int]) -> None:
        """The user's name for a speaker holds. A label such as "Speaker 2" holds too, as no mention is a surer name."""
        words, language = self.mentions.words, self.mentions.language
        names = {self._person(self.talk.turns[number].speaker): name for number, name in self.talk.hinted.items()}
        with_mentions = set(self.labels.values())
        for start, end, person in self.talk.labels:
            label = " ".join(words.texts[start:end])
            if is_role(person, language) or person not in with_mentions or (label.islower() and "@" not in label):
                names.setdefault(self._person(person), label[0] if person in _INTERVIEW else label)
        self.facts.given_names |= {anchors[person]: name for person, name in names.items() if person in anchors}
