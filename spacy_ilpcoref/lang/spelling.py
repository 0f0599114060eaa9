"""One spelling for the typographic variants of a word."""

from __future__ import annotations

import unicodedata

_PLAIN = str.maketrans(
    dict.fromkeys("“”„‟«»", '"')
    | dict.fromkeys("‘’‚‛`´", "'")
    | {"…": "...", "–": "-", "—": "--"}
    | dict.fromkeys("\ufeff\u200b\u00ad")
)


def plain(text: str) -> str:
    """A word with straight quotation marks and composed accents. It is empty for white space."""
    return unicodedata.normalize("NFC", text).translate(_PLAIN).replace("''", '"').strip()
