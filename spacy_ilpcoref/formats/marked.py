"""Texts whose mentions are marked in place, as in "[a:Marta] sold [a:her] kayak"."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..errors import FormatError

NON_REFERRING = "-"
_PARTS = re.compile(r"\\(?P<escaped>[\[\]])|\[(?P<entity>[a-z]{1,2}|-):|(?P<bracket>[\[\]])|[^\[\]\\]+|\\")


class Mark(NamedTuple):
    """A marked mention, in characters of the text without its marks."""

    start: int
    end: int
    entity: str


def unmark(marked: str, place: object) -> tuple[str, list[Mark]]:
    """The text without its marks, and the marks. `place` names the text in errors."""
    text, marks = "", []
    opened: list[tuple[str, int]] = []
    for part in _PARTS.finditer(marked):
        if part["entity"]:
            opened.append((part["entity"], len(text)))
        elif part["bracket"] == "]" and opened:
            entity, start = opened.pop()
            marks.append(Mark(start, len(text), entity))
        elif part["bracket"]:
            near = marked[max(part.start() - 20, 0) : part.end() + 20]
            raise FormatError(f"{place}: the bracket in {near!r} is part of no mark. Write \\[ or \\] for a plain one.")
        else:
            text += part["escaped"] or part[0]
    if opened:
        raise FormatError(f"{place}: the mark before {text[opened[-1][1] :][:30]!r} is never closed. Add a ].")
    return text, marks


def split_texts(content: str) -> list[str]:
    """The texts of a file, which lines of "===" separate."""
    return [text.strip() for text in re.split(r"(?m)^===[ \t]*$", content) if text.strip()]
