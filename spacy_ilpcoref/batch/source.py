"""The inputs of `ilpcoref resolve`, as one stream of records."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

from ..errors import FormatError
from ..terminal import say
from .inputs import Input, Inputs
from .readers import READERS, WHOLE_FILES
from .readers.stream import Stream
from .records import Frame, Record

# How files start that are no plain text, and how to read each.
_STARTS = {
    r'[\[\s]*\{\s*"[^"\n]*"\s*:': ("JSON", "Add --from jsonl or --from json"),
    r"<!doctype html|<html[\s>]": ("HTML", "Add --from html"),
    r"# (newdoc|sent_id|global\.)": ("CoNLL-U", "Add --from conllu"),
    r"#begin document": ("CoNLL-2012", "Make CoNLL-U of it with `ilpcoref convert`"),
}


def _warn_if_not_plain(record: Record) -> None:
    start = str(record.content or "")[:1000].lstrip()
    for pattern, (name, cure) in _STARTS.items():
        if re.match(pattern, start, re.IGNORECASE):
            say(f"{record.place} looks like {name}, but is read as plain text. {cure}. If it is text, add --from text.")


@dataclass(frozen=True, kw_only=True)
class Source:
    """The records of `--text` and of the inputs. A file that cannot be read is one bad record."""

    inputs: Inputs
    text: str | None
    text_kind: str
    field: str
    added: str | None  # the column to add to a table
    encoding: str

    @property
    def can_reread(self) -> bool:
        """Whether a second pass would give the same records."""
        return all(path is not None and path.is_file() for path, _ in self.inputs.files)

    @property
    def kinds(self) -> list[str]:
        """The format of each input."""
        return [self.text_kind] * (self.text is not None) + [kind for _, kind in self.inputs.files]

    def count(self) -> int | None:
        """The number of records, where the names of the files tell it."""
        return len(self.kinds) if WHOLE_FILES.issuperset(self.kinds) else None

    def __iter__(self) -> Iterator[Record]:
        if self.text is not None:
            yield Record("--text", self.text, frame=Frame("", self.text, "\n", "utf-8"), kind=self.text_kind)
        for number, file in enumerate(self.inputs.files):
            for record in self._read(file):
                if file.kind == "text" and not self.inputs.kind:
                    _warn_if_not_plain(record)
                yield record._replace(kind=file.kind, file=number)

    def _read(self, file: Input) -> Iterator[Record]:
        place = "standard input" if file.path is None else str(file.path)
        try:
            opened: Any = nullcontext(sys.stdin.buffer) if file.path is None else file.path.open("rb")
            with opened as data:
                stream = Stream(data, place, encoding=self.encoding, field=self.field, added=self.added)
                yield from READERS[file.kind](stream)
        except FormatError as error:
            yield Record(place, error=str(error))
        except OSError as error:
            yield Record(place).failed(f"cannot be read ({error.strerror}). Check the file.")
        except UnicodeError as error:
            yield Record(place).failed(f"cannot be read ({error}). Check the file and --encoding.")
