"""The model-labelled pronouns under assets/labels, which are offsets into the texts of `raw`."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

from ..errors import FormatError
from ..formats.files import numbered_lines
from ..formats.marked import NON_REFERRING, Mark
from .raw import SOURCES, read_source


class LabelledPassage(NamedTuple):
    """A passage with its third-person pronouns and the other mentions of their entities."""

    source: str
    name: str
    start: int
    text: str
    marks: list[Mark]


def read_label_file(path: Path, texts: Mapping[str, str]) -> Iterator[LabelledPassage]:
    """The passages of one file, cut from the texts that it names."""
    for place, line in numbered_lines(path):
        if line:
            yield _passage(json.loads(line), path.stem, texts, place)


def _passage(row: dict[str, Any], source: str, texts: Mapping[str, str], place: str) -> LabelledPassage:
    text = texts.get(row["name"], "")[row["start"] : row["end"]]
    if crc32(text.encode()) != row["checksum"]:
        raise FormatError(f"{place}: {row['name']!r} is not the text that was labelled. Fetch the corpora again.")
    marks = [Mark(start, end, str(number)) for number, spans in enumerate(row["entities"]) for start, end in spans]
    marks += [Mark(start, end, NON_REFERRING) for start, end in row["nonreferring"]]
    return LabelledPassage(source, row["name"], row["start"], text, marks)


def read_labels(folder: Path, root: Path) -> Iterator[LabelledPassage]:
    """The labelled passages of every raw source."""
    for source in SOURCES:
        yield from read_label_file(folder / f"{source}.jsonl", read_source(root, source))
