"""The saved form of our components."""

from __future__ import annotations

import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import srsly

from ..errors import ScorerError
from ..formats.files import replacing

FORMAT = 2  # of every saved component. Since 2, `ilp_coref` holds the tuning of its scorers.


def _pack(content: dict[str, Any]) -> bytes:
    body = srsly.msgpack_dumps(content)
    return srsly.msgpack_dumps({"format": FORMAT, "checksum": zlib.crc32(body), "body": body})


def _unpack(data: bytes, origin: object) -> dict[str, Any]:
    cure = "Reinstall spacy-ilpcoref if these are its own weights, or else restore the file or train again."
    try:
        packed = srsly.msgpack_loads(data)
        version, intact = int(packed["format"]), zlib.crc32(packed["body"]) == packed["checksum"]
    except (ValueError, KeyError, TypeError):
        version, intact = FORMAT, False
    if version > FORMAT:
        raise ScorerError(
            f"{origin} has format {version}, and this release reads up to {FORMAT}. Upgrade spacy-ilpcoref."
        )
    if not intact:
        raise ScorerError(f"{origin} is damaged. {cure}")
    return srsly.msgpack_loads(packed["body"])


class SavedState:
    """Saving as one file with a format version and a checksum, from `get_state` and `set_state`."""

    name: str

    def get_state(self) -> dict[str, Any]:
        """All that is to be saved, as data that msgpack takes."""
        raise NotImplementedError

    def set_state(self, state: dict[str, Any]) -> None:
        """Take over what `get_state` gave, in this or an earlier format."""
        raise NotImplementedError

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """Serialize the component."""
        return _pack(self.get_state())

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Any:
        """Load the component in place, and return it."""
        self.set_state(_unpack(bytes_data, f"The data of {self.name!r}"))
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Save the component into a folder. A failure leaves the old file."""
        with replacing(Path(path) / "component.bin") as temporary:
            temporary.write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Any:
        """Load the component in place from a folder, and return it."""
        file = Path(path) / "component.bin"
        self.set_state(_unpack(file.read_bytes() if file.is_file() else b"", file))
        return self
