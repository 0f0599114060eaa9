"""The finished batches of a run, in a hidden folder that survives a kill."""

from __future__ import annotations

import json
import os
import shutil
import struct
import sys
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import IO, Any

from ..errors import FormatError
from ..formats.files import replacing
from ..terminal import say
from .job import Done, Piece

FORMAT = 2
_KEPT_ERRORS = 100
_HEAD = struct.Struct(">5Q")  # the four numbers of a Piece, and the size of its data


@dataclass(frozen=True)
class State:
    """How far a run has come. It is stored with a checksum, as `state.json`."""

    job: list[Any]
    records: int = 0
    digest: str = ""  # of those records
    size: int = 0  # of the complete part of the data file
    crc: int = 0  # of that part
    failures: int = 0
    errors: list[str] = field(default_factory=list)


def _checksum(state: object) -> int:
    return zlib.crc32(json.dumps(state).encode())


def _try_lock(file: IO[bytes]) -> bool:
    """The system frees the lock when the process ends, however it ends."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


class Journal:
    """Pieces of output in the order of their batches. What follows the last complete batch is cut off on opening."""

    def __init__(self, folder: Path, job: Sequence[Any], *, output: object) -> None:
        self.folder, self._fresh = folder, State([FORMAT, *job])
        self._made_parent = not folder.parent.exists()
        parts = (folder / name for name in ("lock", "data", "state.json"))
        if folder.is_file() or any(path.exists() and not path.is_file() for path in parts):
            raise FormatError(f"{folder} is not as a run leaves it. Remove it, and run again.")
        folder.mkdir(0o700, parents=True, exist_ok=True)
        self._lock = (folder / "lock").open("ab")
        if not _try_lock(self._lock):
            self._lock.close()
            raise FormatError(f"Another run is writing {output}. Wait for it, or name another output.")
        self._data = (folder / "data").open("a+b")
        self.state = self._saved() or self._fresh
        if self.state is self._fresh:
            self.restart()
        self._data.truncate(self.state.size)

    def _saved(self) -> State | None:
        if not (self.folder / "state.json").exists():
            return None
        try:
            saved = json.loads((self.folder / "state.json").read_bytes())
            state = State(**saved["state"]) if saved["checksum"] == _checksum(saved["state"]) else None
        except (ValueError, TypeError, KeyError, RecursionError):
            state = None
        if state is None or state.crc != self._crc(state.size):
            say(f"{self.folder} is damaged or from another release, so this run starts anew")
            return None
        if state.job != self._fresh.job:
            say("the options or the model have changed since the interrupted run, so this one starts anew")
            return None
        return state

    def _crc(self, size: int) -> int:
        crc = self._data.seek(0)
        while chunk := self._data.read(min(size, 2**20)):
            crc, size = zlib.crc32(chunk, crc), size - len(chunk)
        return crc

    def restart(self) -> None:
        """Drop all finished work."""
        (self.folder / "state.json").unlink(missing_ok=True)
        self.state = self._fresh
        self._data.truncate(0)

    def append(self, done: Done, *, records: int, digest: str) -> None:
        """Store a batch of so many records. `digest` covers them and all before them."""
        data = b"".join(_HEAD.pack(*piece[:-1], len(piece.data)) + piece.data for piece in done.pieces)
        self._data.seek(0, os.SEEK_END)
        self._data.write(data)
        self._data.flush()
        os.fsync(self._data.fileno())
        self.state = replace(
            self.state,
            records=self.state.records + records,
            digest=digest,
            size=self.state.size + len(data),
            crc=zlib.crc32(data, self.state.crc),
            failures=self.state.failures + len(done.errors),
            errors=[*self.state.errors, *done.errors][:_KEPT_ERRORS],
        )
        with replacing(self.folder / "state.json") as temporary, temporary.open("w", encoding="utf-8") as file:
            json.dump({"state": asdict(self.state), "checksum": _checksum(asdict(self.state))}, file)
            file.flush()
            os.fsync(file.fileno())

    def pieces(self) -> Iterator[Piece]:
        """All that was stored."""
        self._data.seek(0)
        while head := self._data.read(_HEAD.size):
            output, texts, bad, lost, size = _HEAD.unpack(head)
            yield Piece(output, texts, bad, lost, self._data.read(size))

    def close(self) -> None:
        """Leave nothing behind unless there is work to go on from."""
        self._data.close()
        self._lock.close()  # Windows cannot remove an open file
        if not self.state.records:
            shutil.rmtree(self.folder, ignore_errors=True)
            if self._made_parent and not any(self.folder.parent.iterdir()):
                self.folder.parent.rmdir()
