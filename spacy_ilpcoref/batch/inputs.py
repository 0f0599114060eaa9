"""The files that the arguments of `ilpcoref resolve` name, and an account of those that a folder does not give."""

from __future__ import annotations

import os
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ..errors import FormatError
from ..formats.files import is_stream
from ..formats.registry import format_of
from .readers import EXTENSIONS

_CORPUS = "is a corpus. First make CoNLL-U or a DocBin of it with `ilpcoref convert`"
_NOT_TEXT = {
    **dict.fromkeys((".gz", ".bz2", ".xz", ".zst", ".zip", ".tar"), "is an archive. Unpack it first"),
    **dict.fromkeys((".xlsx", ".xls", ".ods", ".parquet"), "is a table that we do not read. Save it as CSV"),
    **dict.fromkeys((".pdf", ".docx", ".doc", ".odt", ".rtf", ".epub"), "is not plain text. Save it as text or HTML"),
    **dict.fromkeys((".xml", ".yaml", ".yml", ".toml", ".ipynb"), "holds structured data. Save its texts as JSONL"),
}
_AMBIGUOUS = (".key", ".response")  # CoNLL files have these extensions, and so may prose


class Input(NamedTuple):
    """One file to read."""

    path: Path | None  # None for standard input
    kind: str


class Inputs:
    """The inputs in the order in which they are read. `notes` tell the user what was skipped."""

    def __init__(self, names: Sequence[str], *, kind: str | None) -> None:
        self.files: list[Input] = []
        self.folders: list[Path] = []
        self.notes: list[str] = []
        self.kind = kind
        for name in names:
            if name == "-":
                self.files.append(Input(None, kind or "text"))
            elif Path(name).is_dir():
                self._add_folder(Path(name))
            else:
                self._add_file(Path(name))
        self._starts = [os.path.abspath(name if os.path.isdir(name) else Path(name).parent) for name in names]

    def relative(self, path: Path) -> Path:
        """A file's path from the deepest folder that holds all the inputs."""
        return Path(os.path.relpath(path, self._root))

    @cached_property
    def _root(self) -> str:
        try:
            return os.path.commonpath(self._starts)
        except ValueError:
            raise FormatError("The inputs are on several drives. Run the command once for each.") from None

    def _add_file(self, path: Path) -> None:
        if not path.exists():
            raise FormatError(f"{path} does not exist. Check the path, or pass a text with --text.")
        is_corpus = format_of(path) and path.suffix.lower() not in (*EXTENSIONS, *_AMBIGUOUS)
        if not self.kind and (reason := _CORPUS if is_corpus else _NOT_TEXT.get(path.suffix.lower())):
            raise FormatError(f"{path} {reason}, or add --from text to read it as it is.")
        self.files.append(Input(path, self.kind or EXTENSIONS.get(path.suffix.lower(), "text")))

    def _add_folder(self, root: Path) -> None:
        skipped: dict[str, list[Path]] = {}
        found = [Input(path, self.kind or EXTENSIONS[path.suffix.lower()]) for path in self._walk(root, skipped)]
        notes = [f"{root}: skipped {_describe(reason, paths)}" for reason, paths in skipped.items()]
        if not found:
            cure = f"Use the extensions {', '.join(EXTENSIONS)}, or name the files."
            raise FormatError("\n".join([f"{root} holds no file to resolve. {cure}", *notes]))
        self.files += found
        self.notes += notes

    def _walk(self, root: Path, skipped: dict[str, list[Path]]) -> Iterator[Path]:
        """In the order of their names. Linked folders come last, so that a folder is read under its own name."""
        seen, stack, links = set(root.resolve().parents), [root], deque[Path]()
        while stack or links:
            path, reason = stack.pop() if stack else links.popleft(), ""
            if path != root and path.name.startswith("."):
                reason = "hidden folder{s}" if path.is_dir() else "hidden file{s}"
            elif path.is_dir() and path.resolve() in seen:
                reason = "link{s} to a folder that is read already or holds this one"
            elif path.is_dir():
                seen.add(path.resolve())
                self.folders.append(path)
                children = sorted(path.iterdir())
                linked = dict.fromkeys(child for child in children if child.is_symlink() and child.is_dir())
                links.extend(linked)
                stack += [child for child in reversed(children) if child not in linked]
            elif path.suffix.lower() not in EXTENSIONS:
                reason = "file{s} with an unknown extension" if path.exists() else "broken link{s}"
            elif is_stream(path):
                reason = "pipe{s} or device{s}"
            else:
                yield path
            if reason:
                skipped.setdefault(reason, []).append(path)


def _describe(reason: str, paths: Sequence[Path]) -> str:
    kinds = Counter((path.suffix.lower() or path.name) if "extension" in reason else path.name for path in paths)
    examples = [name for name, _ in kinds.most_common(5)] + ["..."] * (len(kinds) > 5)
    return f"{len(paths)} {reason.format(s='s' * (len(paths) > 1))} ({', '.join(examples)})"
