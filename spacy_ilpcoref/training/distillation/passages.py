"""A training text, with a record of which of its mentions a corpus marks and which a model found."""

from __future__ import annotations

import pickle
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import IntEnum
from pathlib import Path

import numpy as np

from ...document import Document, Mention
from ...errors import FormatError
from ...formats.files import replacing
from ...scores import Array
from ...text.mentions import Kind, Mentions
from ..augment import crop

SCHEMES = ("gum", "ontonotes", "litbank", "tne")
TYPES = ("abstract", "animal", "event", "object", "organization", "person", "place", "plant", "substance", "time")
SAME, DIFFERENT, UNKNOWN = 1, -1, 0


class Coverage(IntEnum):
    """What a corpus says about the phrases that it does not mark."""

    LINKS = 0  # nothing
    PRONOUNS = 1  # they corefer with no marked pronoun
    ENTITIES = 2  # they corefer with nothing marked
    COMPLETE = 3  # they are no mentions


class Origin(IntEnum):
    """Where a mention comes from."""

    MARKED = 0
    FOUND = 1  # by a model
    DOUBTFUL = 2  # a span that a model nearly took for a mention; the later scorers must learn to meet such


@dataclass(frozen=True)
class Passage:
    """A document, with the origin of each of its mentions."""

    document: Document
    origins: list[Origin]
    coverage: Coverage

    def with_mentions(self, mentions: Iterable[tuple[Mention, Origin]]) -> Passage:
        """The same words with other mentions. Of those with one span, the first stays."""
        unique = {(mention.start, -mention.end): (mention, origin) for mention, origin in reversed(list(mentions))}
        ordered = [unique[span] for span in sorted(unique)]
        document = replace(self.document, mentions=[mention for mention, _ in ordered])
        return Passage(document, [origin for _, origin in ordered], self.coverage)

    def mentions(self) -> list[tuple[Mention, Origin]]:
        """Each mention with its origin."""
        return list(zip(self.document.mentions, self.origins))

    def sure(self) -> Passage:
        """The passage without its doubtful spans."""
        return self.with_mentions(pair for pair in self.mentions() if pair[1] != Origin.DOUBTFUL)

    def in_scheme(self, scheme: str) -> Passage:
        """The passage under another annotation scheme."""
        return replace(self, document=replace(self.document, scheme=scheme))

    def crop(self, start: int, end: int) -> Passage:
        """The words from `start` to `end`, with the mentions inside them."""
        origins = [origin for mention, origin in self.mentions() if start <= mention.start and mention.end <= end]
        return Passage(crop(self.document, start, end), origins, self.coverage)


def entity_numbers(passage: Passage) -> Array:
    """For each mention, the index of the first mention of its entity."""
    first: dict[str, int] = {}
    return np.array([first.setdefault(m.entity, i) for i, m in enumerate(passage.document.mentions)], dtype=np.int32)


def known_relations(passage: Passage, mentions: Mentions, i: Array, j: Array) -> Array:
    """SAME, DIFFERENT or UNKNOWN for each pair of mentions, going by the marks alone."""
    entities = entity_numbers(passage)
    marked = (np.array(passage.origins) == Origin.MARKED) | (passage.coverage == Coverage.COMPLETE)
    if not marked.any():
        return np.zeros(len(i), dtype=np.int8)
    pronoun = mentions.kinds > Kind.NAME
    closed = marked & ((passage.coverage >= Coverage.ENTITIES) | (pronoun & (passage.coverage == Coverage.PRONOUNS)))
    # No partial corpus marks predicates, and a label may pass over a pronoun or a repeated noun.
    lowers, copulas = mentions.words.lowers, mentions.language.copulas
    free = pronoun | np.array([not copulas.isdisjoint(lowers[max(s - 2, 0) : s]) for s in mentions.starts.tolist()])
    if passage.coverage == Coverage.PRONOUNS:
        heads = np.array([lowers[head] for head in mentions.heads.tolist()])
        free |= np.isin(heads, heads[marked])
    both = marked[i] & marked[j]
    different = both | (closed[i] & ~free[j]) | (closed[j] & ~free[i])
    return np.where(both & (entities[i] == entities[j]), SAME, np.where(different, DIFFERENT, UNKNOWN)).astype(np.int8)


def save_passages(passages: list[Passage], path: Path) -> None:
    """Write a working file, which only the next step of the same workflow reads."""
    with replacing(path) as temporary:
        temporary.write_bytes(pickle.dumps(passages))


def load_passages(path: Path) -> list[Passage]:
    """Read a file of `save_passages`."""
    if not path.is_file():
        raise FormatError(f"{path} is missing. Run the steps before this one, as docs/training.md lists them.")
    return pickle.loads(path.read_bytes())
