"""An open input, read whole or by lines, and never further than a limit."""

from __future__ import annotations

import codecs
import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from ...formats.files import decode, read_up_to
from ...formats.limits import MAX_RECORD

_WIDE = re.compile(rb"\xff\xfe|\xfe\xff|(?:[^\0]\0){2}|(?:\0[^\0]){2}")  # how UTF-16 starts


class Line(NamedTuple):
    """A line with its line end. One that is over the limit has no text."""

    number: int
    text: str | None


class Stream:
    """An input and the options for reading it. Its byte-order mark is kept apart, so that it can be written back."""

    def __init__(self, file: io.BufferedReader, place: str, *, encoding: str, field: str, added: str | None) -> None:
        self.file, self.place, self.field, self.added = file, place, field, added
        self._start = file.peek(4)[:4]
        self.codec = codecs.lookup(encoding).name.removesuffix("-sig")
        if self.codec in ("utf-16", "utf-32"):  # these would hide the byte order, and write a new mark for each record
            self.codec += "-be" if self._start.startswith("\ufeff".encode(f"{self.codec}-be")) else "-le"
        self.bom = "\ufeff" if self._start.decode(self.codec, "replace").startswith("\ufeff") else ""

    def read(self, limit: int) -> bytes:
        """All the bytes, if they are no more than `limit`."""
        return read_up_to(self.file, limit, self.place)

    def text(self, limit: int = MAX_RECORD) -> str:
        """All the text, with its line ends as they are."""
        return decode(self.read(limit), self.place, self.codec).removeprefix(self.bom)

    def lines(self) -> Iterator[Line]:
        """Each line. Bytes that do not decode are kept for `check`, so that they spoil only their own record."""
        if not self.codec.startswith(("utf-16", "utf-32")) and _WIDE.match(self._start):
            decode(self._start, self.place, self.codec)
        lines = io.TextIOWrapper(self.file, self.codec, "surrogateescape", newline="")
        try:
            lines.read(len(self.bom))
            for number, text in enumerate(iter(lambda: lines.readline(MAX_RECORD), ""), 1):
                whole = True
                while len(text) == MAX_RECORD and text[-1] not in "\r\n":
                    whole, text = False, lines.readline(MAX_RECORD)
                yield Line(number, text if whole else None)
        finally:
            if not self.file.closed:
                lines.detach()

    def check(self, text: str) -> str:
        """What is wrong with the bytes of some lines, if anything."""
        if "\0" in text:
            return "holds a NUL byte, so the file may be damaged here. Remove it."
        if bad := re.search("[\udc80-\udcff]", text):
            return (
                f"not {self.codec} text (byte {ord(bad[0]) - 0xDC00:#x}). "
                "Save it as UTF-8, or name its encoding, such as --encoding cp1252."
            )
        return ""
