"""The objects that `doc._.coref` hands out: clusters, quotations and chunks."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from spacy.tokens import Doc, Span

from ..annotations.index import index_of, prefix_of
from ..document import Member
from .entities import Entities, entities_of
from .resolved import Replacement, Rewriter


@dataclass(frozen=True)
class Cluster:
    """One entity: a view of `doc.spans[key]`."""

    doc: Doc
    key: str

    def _place(self) -> tuple[Entities, int]:
        entities = entities_of(self.doc, self.key.rpartition("_")[0])
        return entities, entities.index.numbers[self.key]

    @property
    def mentions(self) -> list[Span]:
        """Its spans."""
        index_of(self.doc, self.key.rpartition("_")[0])  # which realigns them after a change of tokens
        return list(self.doc.spans[self.key])

    @property
    def main(self) -> Span:
        """The mention that names the entity best."""
        entities, number = self._place()
        return self.doc.spans[self.key][entities.main_position(number)]

    @property
    def name(self) -> str:
        """The string that resolved text uses, or the text of the main mention if no mention can serve as a name."""
        entities, number = self._place()
        return Rewriter(self.doc, entities).own_name(number)

    @property
    def parts(self) -> list[Cluster]:
        """The clusters that a plural stands for, as a coordination or through split antecedents."""
        entities, number = self._place()
        keys, parts = entities.index.keys, entities.parts(number)
        return [LoneCluster(self.doc, "", p) if isinstance(p, Member) else Cluster(self.doc, keys[p]) for p in parts]

    @property
    def label(self) -> str:
        """The entity's type."""
        entities, number = self._place()
        return entities.labels[number]

    @property
    def confidences(self) -> list[float | None]:
        """For each mention, the probability that it belongs here. It is None for one that the user added."""
        index = index_of(self.doc, self.key.rpartition("_")[0])
        return [member.confidence for member in index.members[index.numbers[self.key]]]

    @property
    def confidence(self) -> float | None:
        """The expected share of its mentions that belong here."""
        known = [confidence for confidence in self.confidences if confidence is not None]
        return sum(known) / len(known) if known else None

    def __iter__(self) -> Iterator[Span]:
        return iter(self.mentions)

    def __len__(self) -> int:
        return len(self.doc.spans[self.key])

    def __repr__(self) -> str:
        return f"{self.main.text}: {self.mentions}"


@dataclass(frozen=True, repr=False)
class LoneCluster(Cluster):
    """A speaker or a plural's part that is mentioned once, and so has no group in `doc.spans`. Its `key` is empty."""

    member: Member

    @property
    def mentions(self) -> list[Span]:
        return [self.main]

    @property
    def main(self) -> Span:
        return Span(self.doc, self.member.start, self.member.end, self.member.label)

    @property
    def name(self) -> str:
        return Rewriter(self.doc, entities_of(self.doc, prefix_of(self.doc))).own_name(self.member)

    @property
    def parts(self) -> list[Cluster]:
        return []

    @property
    def label(self) -> str:
        return self.member.label

    @property
    def confidences(self) -> list[float | None]:
        return [None]

    def __len__(self) -> int:
        return 1


@dataclass(frozen=True)
class Quote:
    """A quotation with its marks, and the cluster of its speaker if one was found."""

    span: Span
    speaker: Cluster | None


@dataclass(frozen=True)
class Chunk:
    """A span's text, in which each entity is named once."""

    span: Span
    text: str
    clusters: list[Cluster]  # those that it mentions, in order
    replacements: list[Replacement]
