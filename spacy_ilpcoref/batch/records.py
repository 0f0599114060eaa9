"""The inputs of `ilpcoref resolve`, as one stream of records."""

from __future__ import annotations

import io
import json
import os
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple

from spacy.vocab import Vocab

from ..errors import FormatError
from ..formats.docbin import read_docs
from ..formats.files import decode, require_other

_ENDINGS = {".txt": "text", ".md": "text", ".jsonl": "jsonl", ".ndjson": "jsonl", ".spacy": "docbin"}


class Record(NamedTuple):
    place: str
    content: str | bytes = ""  # a text, or a serialised Doc
    fields: dict[str, Any] | None = None  # a JSONL line's
    error: str = ""


class Source:
    def __init__(
        self, inputs: Sequence[str], text: str | None, kind: str | None, field: str, encoding: str, output: Path | None
    ) -> None:
        self.inputs = list(inputs) or (["-"] if text is None else [])
        self.text, self.kind, self.field, self.encoding = text, kind, field, encoding
        self.can_reread = all(name != "-" and (Path(name).is_file() or Path(name).is_dir()) for name in self.inputs)
        for name in self.inputs:
            if name != "-" and not Path(name).exists():
                raise FormatError(f"{name} does not exist. Check the path, or pass a text with --text.")
            if Path(name).is_dir() and next(_walk(Path(name)), None) is None:
                raise FormatError(
                    f"{name} holds no file to resolve. Use the endings {list(_ENDINGS)}, or name the files."
                )
            if output and Path(name).is_dir() and Path(name).resolve() in (output.resolve(), *output.resolve().parents):
                raise FormatError(f"{output} lies in the input folder {name}. Write the output elsewhere.")
        if output and output.exists():
            require_other(output, (path for path in self._files() if str(path) != "-"))
            if "-" in self.inputs and os.path.samestat(os.fstat(sys.stdin.fileno()), output.stat()):
                raise FormatError(f"{output} is also the standard input. Write the output elsewhere.")

    def _files(self) -> Iterator[Path]:
        for path in map(Path, self.inputs):
            yield from _walk(path) if path.is_dir() else [path]

    def _kind(self, path: Path) -> str:
        return self.kind or _ENDINGS.get(path.suffix.lower(), "text")

    def count(self) -> int | None:
        """The number of records, where the names of the files tell it."""
        kinds = Counter(map(self._kind, self._files()))
        return kinds["text"] + (self.text is not None) if kinds.keys() <= {"text"} else None

    def __iter__(self) -> Iterator[Record]:
        if self.text is not None:
            yield Record("--text", self.text)
        for path in self._files():
            kind, piped = self._kind(path), str(path) == "-"
            place = "standard input" if piped else str(path)
            try:
                if kind == "docbin":
                    for number, doc in enumerate(read_docs(Path("/dev/stdin") if piped else path, Vocab()), 1):
                        yield Record(f"{place}:{number}", doc.to_bytes(exclude=["tensor"]))
                    continue
                with sys.stdin.buffer if piped else path.open("rb") as file:
                    if kind == "jsonl":
                        yield from self._lines(file, place)
                    else:
                        yield Record(place, decode(file.read(), place, self.encoding))
            except FormatError as error:
                yield Record(place, error=str(error))
            except (OSError, UnicodeError) as error:
                yield Record(place, error=f"{place}: cannot be read ({error}). Check the file and --encoding.")

    def _lines(self, file: IO[bytes], name: str) -> Iterator[Record]:
        for number, line in enumerate(io.TextIOWrapper(file, self.encoding, "surrogateescape"), 1):  # type: ignore
            place = f"{name}:{number}"
            try:
                decode(line.encode("utf-8", "surrogateescape"), place)
                fields = json.loads(line.lstrip("\ufeff")) if line.strip() else None
            except FormatError as error:
                if "\0" in line:  # all the other lines would fail too
                    raise
                yield Record(place, error=str(error))
            except (ValueError, RecursionError) as error:
                yield Record(place, error=f"{place}: not JSON ({error}). Put one whole object on each line.")
            else:
                if isinstance(fields, dict) and isinstance(fields.get(self.field), str):
                    yield Record(place, fields[self.field], fields)
                elif line.strip():
                    yield Record(
                        place, error=f"{place}: no text in the field {self.field!r}. Name its field with --field."
                    )


def _walk(folder: Path) -> Iterator[Path]:
    """In a fixed order, without hidden files."""
    for path in sorted(folder.iterdir()):
        if not path.name.startswith("."):
            if path.is_dir() and not path.is_symlink():
                yield from _walk(path)
            elif path.suffix.lower() in _ENDINGS:
                yield path
