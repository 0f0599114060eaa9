"""A text with its mentions, as a corpus holds it."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple


class Mention(NamedTuple):
    """A mention in a corpus document, in word offsets."""

    start: int
    end: int  # excluded
    entity: str
    label: str = ""
    head: int | None = None  # the index of its head word in the document


class Member(NamedTuple):
    """A mention of a cluster, in token offsets."""

    start: int
    end: int
    label: str
    head: int | None = None
    confidence: float | None = None
    determiner: bool | None = None  # whether a pronoun such as "her" begins a longer mention
    naming: float | None = None  # the probability that it and the cluster's main mention are one entity
    is_main: bool = False
    is_linked: bool = False  # whether a hint of the user's puts it in the cluster


class Extent(NamedTuple):
    """Where a mention lies. A word's position is its index, and an empty node's is between those of two words."""

    parts: tuple[tuple[float, float], ...]  # the first and last position of each continuous part
    head: float = -1  # -1 if it is unknown
    cut: tuple[int, ...] = ()  # its character offsets, if it starts or ends inside one of the key's words


class Syntax(NamedTuple):
    """One word's line of a dependency tree."""

    pos: str
    head: int  # its own index for a root
    relation: str
    features: str
    lemma: str = ""
    tag: str = ""


@dataclass
class Document:
    """What every corpus reader gives and every writer takes. The lists that describe words have one item a word."""

    name: str
    words: list[str] = field(default_factory=list)
    spaces: list[bool] = field(default_factory=list)
    sentence_starts: list[bool] = field(default_factory=list)
    speakers: list[str] = field(default_factory=list)  # of each word; "" if unknown
    mentions: list[Mention] = field(default_factory=list)
    scheme: str = ""  # the annotation guidelines that the mentions follow
    syntax: list[Syntax] = field(default_factory=list)  # of each word, or empty
    notes: Counter[str] = field(default_factory=Counter)  # what the reader had to change or leave out
    parts: dict[str, list[str]] = field(default_factory=dict)  # of each plural entity that has split antecedents
    header: str = ""  # what follows "#begin document " in its CoNLL-2012 file, by which the reference scorer pairs it
    # Only CoNLL-U gives these two: its lines, and each mention's entity and extent, with all parts and empty nodes.
    lines: list[str] = field(default_factory=list, compare=False, repr=False)
    extents: list[tuple[str, Extent]] = field(default_factory=list, compare=False, repr=False)

    def add_word(self, word: str, *, starts_sentence: bool, space: bool = True, speaker: str = "") -> None:
        """Append a word. `space` tells whether white space follows it."""
        self.words.append(word)
        self.spaces.append(space)
        self.sentence_starts.append(starts_sentence)
        self.speakers.append(speaker)

    def tidy(self) -> Document:
        """Put the mentions in text order, and keep the first of those with one span."""
        unique: dict[tuple[int, int], Mention] = {}
        for mention in self.mentions:
            if unique.setdefault((mention.start, mention.end), mention) is not mention:
                self.notes["repeated mentions dropped"] += 1
        self.mentions = sorted(unique.values(), key=lambda mention: (mention.start, -mention.end))
        return self

    def entities(self) -> list[list[Mention]]:
        """The mentions of each entity, in order of first mention."""
        entities: dict[str, list[Mention]] = {}
        for mention in self.mentions:
            entities.setdefault(mention.entity, []).append(mention)
        return list(entities.values())

    def clusters(self) -> list[list[tuple[int, int]]]:
        """The word offsets of each entity's mentions."""
        return [[(mention.start, mention.end) for mention in entity] for entity in self.entities()]

    def sentences(self) -> list[range]:
        """The word indices of each sentence."""
        starts = [index for index, flag in enumerate(self.sentence_starts) if flag or index == 0]
        return [range(start, end) for start, end in zip(starts, [*starts[1:], len(self.words)])]
