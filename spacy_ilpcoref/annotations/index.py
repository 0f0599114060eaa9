"""The clusters under one prefix as tables, so that a look-up takes no longer in a longer Doc."""

from __future__ import annotations

from bisect import bisect_left
from functools import cached_property
from typing import Any

from spacy.attrs import IDX
from spacy.tokens import Doc, Span, Token

from ..document import Member
from .clusters import ClusterNotes, cluster_keys, find_prefix, read_members, read_notes, realign
from .watching import memo_of, watch

Placed = tuple[int, Member]  # a mention, after the number of its cluster


class ClusterIndex:
    """Clusters are numbered as in `doc._.coref.clusters`. `index_of` gives the index that is current."""

    def __init__(self, doc: Doc, prefix: str) -> None:
        keys = cluster_keys(doc, prefix)
        self.keys = [key for key in keys if len(realign(doc, key))]
        self.numbers = {key: number for number, key in enumerate(self.keys)}
        self.members = [read_members(doc.spans[key]) for key in self.keys]
        self.notes: list[ClusterNotes] = [read_notes(doc.spans[key]) for key in self.keys]
        self.derived: dict[Any, Any] = {}  # for what others work out from this index
        self._characters, self._tags = doc.to_array(IDX).tolist(), _tags(doc)
        self._unwatched = {key: _content(doc, key) for key in keys if not watch(doc, key)}

    def is_current(self, doc: Doc, near: Span | Token | None) -> bool:
        """Whether the changes that empty no memo have not happened: to tokens, to tags, or to an unwatched group."""
        if len(doc) != len(self._characters) or _tags(doc) != self._tags:
            return False
        if any(token.idx != self._characters[token.i] for token in ([near] if isinstance(near, Token) else near or ())):
            return False
        if any(_content(doc, key) != content for key, content in self._unwatched.items()):
            return False
        self._unwatched = {key: content for key, content in self._unwatched.items() if not watch(doc, key)}
        return True

    @cached_property
    def by_span(self) -> dict[tuple[int, int], Placed]:
        """The mention at each pair of token offsets. One that stands in several clusters counts in the first."""
        found: dict[tuple[int, int], Placed] = {}
        for number, members in enumerate(self.members):
            for member in members:
                found.setdefault((member.start, member.end), (number, member))
        return found

    @cached_property
    def by_token(self) -> dict[int, int]:
        """For each token in a mention, the cluster of the shortest mention that holds it."""
        longest_first = sorted(self.by_span.values(), key=lambda pair: (pair[1].start - pair[1].end, -pair[0]))
        return {token: number for number, member in longest_first for token in range(member.start, member.end)}

    @cached_property
    def _ordered(self) -> list[Placed]:
        filled = (pair for pair in self.by_span.values() if pair[1].start < pair[1].end)
        return sorted(filled, key=lambda pair: (pair[1].start, -pair[1].end))

    @cached_property
    def _starts(self) -> list[int]:
        return [member.start for _, member in self._ordered]

    def starting(self, start: int, end: int) -> list[Placed]:
        """The mentions that start in a range of tokens, in text order and outer ones first."""
        return self._ordered[bisect_left(self._starts, start) : bisect_left(self._starts, end)]

    def within(self, start: int, end: int) -> list[Placed]:
        """The mentions that lie wholly in a range of tokens, in the same order."""
        return [pair for pair in self.starting(start, end) if pair[1].end <= end]

    def noted_parts(self, cluster: int) -> list[int | Member]:
        """The stored parts of a cluster, as long as it has the mention that they belong to.

        Each is the number of a cluster, or a mention that is in none.
        """
        notes = self.notes[cluster]
        if not notes.parts or self.by_span.get(self._tokens_at(*notes.whole), (None,))[0] != cluster:
            return []
        members = (Member(*self._tokens_at(start, end), label) for start, end, label in notes.parts)
        return [self.by_span.get(member[:2], (member,))[0] for member in members if member.start < member.end]

    def _tokens_at(self, start: int, end: int) -> tuple[int, int]:
        return bisect_left(self._characters, start), bisect_left(self._characters, end)


def _tags(doc: Doc) -> tuple[int, ...]:
    return (doc[0].pos, doc[0].tag) if len(doc) else ()


def _content(doc: Doc, key: str) -> list[tuple[int, int, int]]:
    return [(span.start, span.end, span.label) for span in doc.spans[key]]


def index_of(doc: Doc, prefix: str, *, near: Span | Token | None = None) -> ClusterIndex:
    """The index of a Doc's present clusters. `near` is the part of the Doc that the caller will ask about."""
    index = memo_of(doc).get(prefix)
    if index is None or not index.is_current(doc, near):
        index = memo_of(doc)[prefix] = ClusterIndex(doc, prefix)
    return index


def prefix_of(doc: Doc) -> str:
    """`find_prefix`, which may have to read every key, remembered until the next edit."""
    memo, key = memo_of(doc), (find_prefix, len(doc.user_data))
    if key not in memo:
        memo[key] = find_prefix(doc)
    return memo[key]
