"""Files that are one text each: plain text, Markdown, HTML and subtitles."""

from __future__ import annotations

from collections.abc import Iterator

from ..records import Frame, Record
from .stream import Stream


def read_text(stream: Stream) -> Iterator[Record]:
    """The file as one record."""
    text = stream.text()
    yield Record(stream.place, text, frame=Frame(stream.bom, text, "", stream.codec))
