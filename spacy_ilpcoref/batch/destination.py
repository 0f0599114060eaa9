"""Where the output of `ilpcoref resolve` goes, in which format, and how it is put in place."""

from __future__ import annotations

import os
import shutil
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from spacy.tokens import DocBin

from ..errors import FormatError, SettingError
from ..formats.files import is_stream, replacing, require_other
from ..output.pictures import html_page
from .inputs import Inputs
from .readers import EXTENSIONS, TABLES
from .records import SAME
from .render import format_for

_EXTENSION_OF = {"text": ".txt", "jsonl": ".jsonl", "conllu": ".conllu", "docbin": ".spacy", "html": ".html"}
_FORMATS = {extension: kind for extension, kind in EXTENSIONS.items() if kind in _EXTENSION_OF} | {".md": "text"}
_WRITTEN_BACK = TABLES | {"html", "subtitles"}  # by default, even into a pipe


def _stem(name: Path) -> str:
    """Windows and macOS take A.jsonl and a.jsonl for one file."""
    return str(name.with_suffix("")).casefold()


class Destination:
    """Standard output or another stream, one file, a folder of DocBin parts, or a folder with a file for each input.

    `files` are those that appear when the run is complete. A stream has none, and is written as the run goes.
    """

    def __init__(self, output: str | None, chosen: str | None, inputs: Inputs, kinds: Sequence[str]) -> None:
        self.path = None if output in (None, "-") else Path(output or "")
        self.in_parts = bool(self.path and chosen == "docbin" and self.path.suffix.lower() != ".spacy")
        is_folder = bool(self.path and output) and (str(output).endswith(("/", os.sep)) or os.path.isdir(str(output)))
        self.one_each = is_folder and not self.in_parts
        self.format = chosen or self._default_format(inputs, kinds)
        self.formats = [format_for(self.format, kind) for kind in (kinds if self.one_each else kinds[:1])]
        if self.format == SAME and not self.one_each and len(kinds) > 1:
            raise SettingError("Each input needs a file of its own to keep its format. Add --output FOLDER/.")
        # A DocBin is whole only at the end, so a named pipe gets it then, as a file would.
        is_whole = self.path is not None and self.path.suffix.lower() == ".spacy" and self.formats == ["docbin"]
        if self.path is None or (is_stream(self.path) and not is_whole) or self.path == Path("/dev/stdout"):
            if self.formats == ["docbin"]:
                raise SettingError("A DocBin needs a place. Add --output FILE.spacy.")
            self.files = []
        else:
            self.files = self._names(self.path, inputs, kinds) if self.one_each else [self.path]
            self._require_free(self.path, inputs)

    def _default_format(self, inputs: Inputs, kinds: Sequence[str]) -> str:
        only = kinds[0] if len(kinds) == 1 else None
        if self.one_each:
            return SAME
        if self.path is None:
            piped = "conllu" if set(kinds) == {"conllu"} else SAME if only in _WRITTEN_BACK else "text"
            return "clusters" if sys.stdout.isatty() else piped
        extension = self.path.suffix.lower()
        both = {extension, *(path.suffix.lower() for path, _ in inputs.files if path)} >= {".srt", ".vtt"}
        if only in _WRITTEN_BACK | {"json", "markdown"} and EXTENSIONS.get(extension) == only and not both:
            return SAME
        if extension in _FORMATS:
            return _FORMATS[extension]
        if extension in EXTENSIONS:
            raise SettingError(
                f"A {extension} file is written only from one {extension} input. For several, add --output FOLDER/. "
                "For another format, add --format."
            )
        raise SettingError(
            f"The extension of {self.path} tells no format. Use one of {', '.join(_EXTENSION_OF.values())}, add "
            "--format, or end a folder's name with a slash."
        )

    def _names(self, folder: Path, inputs: Inputs, kinds: Sequence[str]) -> list[Path]:
        """Inputs that differ only in their extensions keep them, as in a.md.jsonl and a.txt.jsonl."""
        names = [inputs.relative(path) for path, _ in inputs.files if path]
        if len(names) < len(kinds):
            raise SettingError("Standard input and --text have no name to be written under. Name a file for --output.")
        if self.format != SAME:
            extension = _EXTENSION_OF.get(self.format, ".txt")
            stems = Counter(map(_stem, names))
            names = [Path(f"{name if stems[_stem(name)] > 1 else name.with_suffix('')}{extension}") for name in names]
        for name, count in Counter(names).items():
            if count > 1:
                raise SettingError(f"{count} inputs would be written to {folder / name}. Name each input once.")
        return [folder / name for name in names]

    def _require_free(self, path: Path, inputs: Inputs) -> None:
        if (self.in_parts and path.exists()) or (self.one_each and path.is_file()):
            raise FormatError(f"{path} exists, and is not a file that this run may replace. Name another --output.")
        sources = [file for file, _ in inputs.files if file and file.exists()]
        by_inode = {file.stat().st_ino: file for file in sources}
        folders = {Path(os.path.realpath(folder)): folder for folder in reversed(inputs.folders)}
        for file in self.files:
            if file.is_dir():
                raise FormatError(f"{file} is a folder, where a file is to be written. Name another --output.")
            if file.exists() and file.stat().st_ino in by_inode:
                require_other(file, sources)
            if holder := next((folders[p] for p in Path(os.path.realpath(file)).parents if p in folders), None):
                raise FormatError(f"{file} lies in the input folder {holder}. Write the output elsewhere.")
        piped = any(file is None for file, _ in inputs.files)
        if piped and path.exists() and os.path.samestat(os.fstat(sys.stdin.fileno()), path.stat()):
            raise FormatError(f"{path} is also the standard input. Write the output elsewhere.")

    @property
    def journal_folder(self) -> Path:
        """The hidden folder that holds the work until it is complete."""
        assert self.path is not None
        return self.path / ".ilpcoref.partial" if self.one_each else self.path.with_name(f".{self.path.name}.partial")

    def header(self) -> bytes:
        """What comes before the first record of an output."""
        return html_page([], "Coreference").encode() if self.format == "html" else b""

    def write(self, index: int, parts: Iterable[bytes]) -> None:
        """Put one of the `files` in place, whole."""
        if self.in_parts:
            self._write_parts(parts)
            return
        with replacing(self.files[index]) as temporary, temporary.open("wb") as file:
            if self.formats[index] == "docbin":
                merged = DocBin(store_user_data=True)
                for part in parts:
                    merged.merge(DocBin(store_user_data=True).from_bytes(part))
                parts = [merged.to_bytes()]
            file.write(self.header())
            file.writelines(parts)
            file.flush()
            with suppress(OSError):  # a pipe has nothing to sync
                os.fsync(file.fileno())

    def _write_parts(self, parts: Iterable[bytes]) -> None:
        whole = self.journal_folder / "whole"
        shutil.rmtree(whole, ignore_errors=True)
        whole.mkdir()
        for number, part in enumerate(parts, 1):
            (whole / f"{number:08}.spacy").write_bytes(part)
        shutil.move(whole, os.path.realpath(self.files[0]))
