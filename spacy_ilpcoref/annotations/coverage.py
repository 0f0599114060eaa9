"""How much of its text a corpus marks, which decides what an unmarked phrase means."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Sequence
from enum import IntEnum
from typing import TypeVar

from spacy.tokens import Doc

from ..errors import SettingError
from .corpus import SOURCE, set_source, source_of

Mention = TypeVar("Mention", bound=Hashable)


class Coverage(IntEnum):
    """Each value says more about the unmarked phrases than the one before it."""

    LINKS = 0  # some mentions are marked: any other phrase may corefer with them
    ENTITIES = 1  # all mentions of some entities: other phrases may corefer only with each other
    CHAINS = 2  # all entities that are mentioned twice: other phrases may be mentions, but corefer with nothing
    COMPLETE = 3  # all mentions: other phrases are none

    @classmethod
    def named(cls, name: str) -> Coverage:
        """The value of this name, in any letter case."""
        if name.upper() not in cls.__members__:
            raise SettingError(f"The coverage is one of {[str(value) for value in cls]}, not {name!r}.")
        return cls[name.upper()]

    def __str__(self) -> str:
        return self.name.lower()


def stated_coverage(doc: Doc) -> Coverage | None:
    """What `set_coverage` said of a reference Doc."""
    return Coverage.named(name) if (name := source_of(doc, "coverage")) else None


def coverage_of(doc: Doc) -> Coverage:
    """A reference Doc is complete unless it says otherwise."""
    stated = stated_coverage(doc)
    return Coverage.COMPLETE if stated is None else stated


def set_coverage(doc: Doc, coverage: Coverage) -> None:
    """Say how much of a reference Doc is marked."""
    if SOURCE not in doc.spans:
        set_source(doc)
    doc.spans[SOURCE].attrs["coverage"] = str(coverage)


def comparable(
    key: Sequence[Collection[Mention]], response: Iterable[Collection[Mention]], coverage: Coverage
) -> tuple[list[set[Mention]], list[set[Mention]]]:
    """The key and the response, without the parts of the response that a partial key cannot judge."""
    gold, found = [set(cluster) for cluster in key], [set(cluster) for cluster in response]
    marked = set().union(*gold)
    if coverage == Coverage.CHAINS:
        gold, found = ([cluster for cluster in side if len(cluster) > 1] for side in (gold, found))
    elif coverage == Coverage.ENTITIES:
        found = [cluster for cluster in found if cluster & marked]
    elif coverage == Coverage.LINKS:
        found = [cluster & marked for cluster in found if cluster & marked]
    return gold, found
