"""CoNLL-U as an input. Its documents keep their words, sentences and speakers."""

from __future__ import annotations

from collections.abc import Iterator

from ...formats.conllu import document_lines
from ..records import Record
from .stream import Stream

MAX_CONLLU = 2**30


def read_conllu(stream: Stream) -> Iterator[Record]:
    """A record for each document. It has no frame, as a bad one must not reach the output with its gold clusters."""
    lines = stream.text(MAX_CONLLU).replace("\r\n", "\n").replace("\r", "\n").split("\n")
    for document in document_lines((f"{stream.place}:{number}", line) for number, line in enumerate(lines, 1)):
        first = next(index for index, (_, line) in enumerate(document) if line.strip())
        yield Record(document[first][0], "\n".join(line for _, line in document[first:]))
