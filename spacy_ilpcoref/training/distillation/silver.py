"""The teacher's labels as offsets, so that a student can be trained again with no teacher.

A line of a file is one passage: a checksum of its text, and a column for each property of its mentions. Offsets count
characters other than white space, so they hold under any tokenizer.
"""

from __future__ import annotations

import json
import lzma
from collections.abc import Iterable, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any
from zlib import crc32

from ...document import Mention
from ...errors import FormatError
from ...formats.files import replacing
from .passages import TYPES, Origin, Passage, entity_numbers

_LABELS = ("", *TYPES)


def _checksum(passage: Passage) -> int:
    return crc32("".join(passage.document.words).encode())


def _offsets(passage: Passage) -> list[int]:
    return [0, *accumulate(map(len, passage.document.words))]


def _row(passage: Passage) -> dict[str, Any]:
    mentions, offsets = passage.document.mentions, _offsets(passage)
    starts = [offsets[m.start] for m in mentions]
    latest: dict[int, int] = {}
    back = []
    for index, entity in enumerate(entity_numbers(passage).tolist()):
        back.append(index - latest.get(entity, index))
        latest[entity] = index
    return {
        "checksum": _checksum(passage),
        "scheme": passage.document.scheme,
        "gap": [start - before for before, start in zip([0, *starts], starts)],  # from the last mention's start
        "length": [offsets[m.end] - offsets[m.start] for m in mentions],
        "after_head": [-1 if m.head is None else offsets[m.end] - offsets[m.head + 1] for m in mentions],
        "back": back,  # mentions since the last one of its entity, or 0
        "type": [_LABELS.index(m.label) for m in mentions],
        "origin": [int(origin) for origin in passage.origins],
    }


def write_silver(passages: Iterable[Passage], path: Path) -> None:
    """Write the mentions and clusters of the passages, and none of their text."""
    with replacing(path) as temporary, lzma.open(temporary, "wt", encoding="utf-8") as file:
        file.writelines(json.dumps(_row(passage), separators=(",", ":")) + "\n" for passage in passages)


def _labelled(passage: Passage, row: dict[str, Any]) -> Passage:
    word_at = {offset: index for index, offset in enumerate(_offsets(passage))}
    entities: list[str] = []
    mentions = []
    columns = (row[name] for name in ("length", "after_head", "back", "type", "origin"))
    for start, length, after_head, back, label, origin in zip(accumulate(row["gap"]), *columns):
        entities.append(entities[-back] if back else str(len(entities)))
        end = start + length
        if start in word_at and end in word_at:
            head = word_at[end - after_head] - 1 if after_head >= 0 and end - after_head in word_at else None
            mentions.append((Mention(word_at[start], word_at[end], entities[-1], _LABELS[label], head), Origin(origin)))
    return passage.in_scheme(row["scheme"]).with_mentions(mentions)


def read_silver(path: Path, passages: Sequence[Passage]) -> list[Passage]:
    """Put a file's labels on the passages that they were made for."""
    by_text = {_checksum(passage): passage for passage in passages}
    with lzma.open(path, "rt", encoding="utf-8") as file:
        rows = [json.loads(line) for line in file]
    if missing := [number for number, row in enumerate(rows, 1) if row["checksum"] not in by_text]:
        raise FormatError(
            f"{path}:{missing[0]}: no prepared passage has the text that was labelled, nor for {len(missing) - 1} more "
            "lines. Restore the corpora and assets/written, or have a teacher label them anew."
        )
    return [_labelled(by_text[row["checksum"]], row) for row in rows]
