"""What the client and the workers send each other."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple


class Job(NamedTuple):
    """All that decides the output, apart from the records and the model's files."""

    version: str  # of this package
    model: str
    settings: str  # JSON
    format: str
    output_field: str
    rewriting: str  # JSON
    color: bool
    one_each: bool  # whether each input has an output of its own


class Piece(NamedTuple):
    """A batch's share of one output."""

    output: int  # its index
    texts: int  # how many were resolved
    bad: int  # how many records were bad
    lost: int  # how many of those should have been copied, and could not be
    data: bytes


class Done(NamedTuple):
    """The result of a batch."""

    pieces: list[Piece]
    errors: list[str]
    warnings: Sequence[str] = ()  # each is shown once in a run
