"""What the readers give to the workers: one text each, with what is needed to write it back."""

from __future__ import annotations

from typing import Any, NamedTuple

SAME = "same"  # the output format that writes each input back in its own format


class Frame(NamedTuple):
    """A record's share of its file. The frames of a file, joined and encoded, give its bytes."""

    before: str
    raw: str  # the part that the result replaces
    after: str
    codec: str
    separator: str = ""  # of a table's cells


class Record(NamedTuple):
    """A text, an error, or a part of a file that holds neither, such as a header."""

    place: str  # its file and line, for messages
    content: str | bytes | None = None  # a text, or a serialised Doc
    fields: dict[str, Any] | None = None  # of a JSON object or a table's row
    error: str = ""
    frame: Frame | None = None
    kind: str = "text"  # a key of `readers.READERS`
    file: int = 0  # the index of its input

    def failed(self, reason: object) -> Record:
        """This record as a bad one."""
        return self._replace(content=None, fields=None, error=f"{self.place}: {reason}")
