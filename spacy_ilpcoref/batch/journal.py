"""An output that grows in a hidden folder beside its place, survives a kill, and appears only when whole."""

from __future__ import annotations

import json
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from spacy.tokens import DocBin

from ..errors import FormatError
from ..formats.files import replacing

FORMAT = 1
_KEPT_ERRORS = 100


class Journal:
    """`state` says how much of the data file is complete. Anything after that is cut off on opening."""

    def __init__(self, output: Path, job: Sequence[Any], *, docbin: bool) -> None:
        self.output, self.docbin = output, docbin
        self.folder = output.with_name(f".{output.name}.partial")
        self.in_parts = docbin and output.suffix != ".spacy"
        if output.exists() and (self.in_parts or not output.is_file()):
            raise FormatError(f"{output} exists, and is not a file that this run may replace. Name another --output.")
        self.folder.mkdir(parents=True, exist_ok=True)
        self._data = (self.folder / "data").open("a+b")
        self._lock()
        self._fresh: dict[str, Any] = {
            "format": FORMAT,
            "job": list(job),
            "records": 0,
            "digest": "",
            "size": 0,
            "failures": 0,
            "errors": [],
        }
        saved = self.folder / "state.json"
        self.state: dict[str, Any] = json.loads(saved.read_bytes()) if saved.is_file() else self._fresh
        same_job = all(self.state[key] == self._fresh[key] for key in ("format", "job"))
        if not same_job or self.state["size"] > self._data.seek(0, os.SEEK_END):
            self.restart()
        self._data.truncate(self.state["size"])

    def _lock(self) -> None:
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(self._data, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise FormatError(
                    f"Another run is writing {self.output}. Wait for it, or name another output."
                ) from None

    def restart(self) -> None:
        (self.folder / "state.json").unlink(missing_ok=True)
        self.state = self._fresh
        self._data.truncate(0)

    def append(self, data: bytes, records: int, digest: str, errors: Sequence[str]) -> None:
        self._data.write(len(data).to_bytes(8, "big") + data if self.docbin else data)
        self._data.flush()
        os.fsync(self._data.fileno())
        self.state = self.state | {
            "records": self.state["records"] + records,
            "digest": digest,
            "size": self._data.seek(0, os.SEEK_END),
            "failures": self.state["failures"] + len(errors),
            "errors": [*self.state["errors"], *errors][:_KEPT_ERRORS],
        }
        with replacing(self.folder / "state.json") as temporary, temporary.open("w", encoding="utf-8") as file:
            json.dump(self.state, file)
            file.flush()
            os.fsync(file.fileno())

    def _parts(self) -> Iterator[bytes]:
        self._data.seek(0)
        while size := int.from_bytes(self._data.read(8), "big"):
            yield self._data.read(size)

    def finish(self) -> None:
        whole = self.folder / ("whole" if self.docbin else "data")
        if self.in_parts:
            whole.mkdir(exist_ok=True)
            for number, part in enumerate(self._parts(), 1):
                (whole / f"{number:08}.spacy").write_bytes(part)
        elif self.docbin:
            merged = DocBin(store_user_data=True)
            for part in self._parts():
                merged.merge(DocBin(store_user_data=True).from_bytes(part))
            merged.to_disk(whole)
        self._data.close()
        whole.replace(self.output)
        shutil.rmtree(self.folder)

    def close(self) -> None:
        """Leave nothing behind unless there is work to go on from."""
        self._data.close()
        if not self.state["records"]:
            shutil.rmtree(self.folder, ignore_errors=True)
