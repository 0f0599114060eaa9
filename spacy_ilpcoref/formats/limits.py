"""How large and how deeply nested an input may be. docs/formats.md lists these for users."""

from __future__ import annotations

import re

MAX_FILE = 2**30  # bytes
MAX_UNPACKED = 2**32  # the bytes of a DocBin after decompression
MAX_RECORD = 16 * 2**20  # the bytes of a file that is one text, and the characters of a line or a cell
MAX_TEXT = 1_000_000  # the characters of a text that must be tokenized, as in spaCy
MAX_DEPTH = 100  # of JSON, of XML and of mentions in brackets
NUMBER = re.compile(r"[0-9]{1,9}")  # an index or an offset
JSON_TOKEN = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"?|[\[\]{},]', re.DOTALL)
JSON_STEPS = {"[": 1, "{": 1, "]": -1, "}": -1}
TOO_DEEP = f"is nested deeper than the limit of {MAX_DEPTH} levels. Flatten it."


def is_too_deep(raw: str) -> bool:
    """Whether this JSON is nested past the limit. It is not parsed, as that would recurse."""
    depth = 0
    for token in JSON_TOKEN.finditer(raw) if raw.count("[") + raw.count("{") > MAX_DEPTH else ():
        if (depth := depth + JSON_STEPS.get(token[0], 0)) > MAX_DEPTH:
            return True
    return False


def too_long(place: str) -> str:
    """The error for a line or a cell that is over the limit."""
    return f"{place}: is longer than the limit of {MAX_RECORD:,} characters. Split it."


def too_large(place: object, limit: int) -> str:
    """The error for a file that has more than `limit` bytes."""
    return f"{place}: is larger than the limit of {limit // 2**20:,} MiB. Split it."
