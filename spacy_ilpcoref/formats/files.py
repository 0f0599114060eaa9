"""Reading text files, and writing files whole or not at all."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ..errors import FormatError
from .limits import MAX_FILE, MAX_RECORD, too_large, too_long

DEFAULT_ENCODING = "utf-8-sig"
PADDING = " \t\ufeff"  # files that were joined with `cat` have byte-order marks between their lines


def decode(data: bytes, place: object, encoding: str = DEFAULT_ENCODING) -> str:
    cure = "Save it as UTF-8, or name its encoding, such as --encoding utf-16 or --encoding cp1252."
    try:
        text = data.decode(encoding)
    except UnicodeError as error:
        raise FormatError(f"{place}: not {encoding.removesuffix('-sig')} text ({error}). {cure}") from None
    if "\0" in text:
        raise FormatError(f"{place}: holds NUL bytes, as UTF-16 and binary files do. {cure}")
    return text


def read_up_to(file: BinaryIO, limit: int, place: object) -> bytes:
    """All the bytes of a file or a pipe, if they are no more than `limit`. A larger file is refused unread."""
    data, size = bytearray(), 0
    with suppress(OSError):  # not every stream has a file behind it
        size = os.fstat(file.fileno()).st_size
    while size <= limit and (chunk := file.read(2**20)):
        data += chunk
        size = len(data)
    if size > limit:
        raise FormatError(too_large(place, limit))
    return bytes(data)


def read_bytes(path: Path) -> bytes:
    """The bytes of a corpus file."""
    try:
        with path.open("rb") as file:
            return read_up_to(file, MAX_FILE, path)
    except OSError as error:
        raise FormatError(f"{path}: cannot be read ({error.strerror}). Check the path.") from None


def read_text(path: Path, encoding: str = DEFAULT_ENCODING) -> str:
    """The file's text, with every line end as a line feed."""
    return decode(read_bytes(path), path, encoding).replace("\r\n", "\n").replace("\r", "\n")


def numbered_lines(path: Path, encoding: str = DEFAULT_ENCODING, *, strip: bool = True) -> Iterator[tuple[str, str]]:
    """Each line, after its place as "file:line"."""
    for number, line in enumerate(read_text(path, encoding).split("\n"), 1):
        if len(line) > MAX_RECORD:
            raise FormatError(too_long(f"{path}:{number}"))
        yield f"{path}:{number}", line.strip(PADDING) if strip else line


def companion(path: Path) -> Path:
    """The file that an annotation file refers to, whose extension may be in uppercase."""
    upper = path.with_suffix(path.suffix.upper())
    return upper if not path.is_file() and upper.is_file() else path


def is_stream(path: Path) -> bool:
    """Whether this is a named pipe or a device, which can be written to but must not be replaced."""
    return path.exists() and not path.is_file() and not path.is_dir()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a file to write to, which takes the place of `path` only if the block succeeds.

    An existing file keeps its permissions, a symbolic link keeps pointing to it, and a stream is written directly.
    """
    if is_stream(path):
        yield path
        return
    path = Path(os.path.realpath(path))
    if path.is_dir():
        raise FormatError(f"{path} is a folder. Name a file to write.")
    path.parent.mkdir(parents=True, exist_ok=True)
    old = path.stat() if path.exists() else None
    temporary = path.with_name(f".{path.name[:50]}.{os.getpid()}.tmp")
    try:
        temporary.touch(0o600 if old else 0o666)
        yield temporary
        if old and hasattr(os, "chown"):
            with suppress(OSError):  # only root may give a file away, and only a member may choose its group
                os.chown(temporary, -1, old.st_gid)
                os.chown(temporary, old.st_uid, -1)
        if old:
            temporary.chmod(stat.S_IMODE(old.st_mode))
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def require_other(output: Path, inputs: Iterable[Path]) -> None:
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise FormatError(f"{output} is also an input. Write the output elsewhere.")
