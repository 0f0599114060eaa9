"""One spelling for the typographic variants of a word."""

from __future__ import annotations

import re
import unicodedata

BLANK_LINE = re.compile(r"\n[^\n]*\n|\r[ \t]*\r|[\f\u2029]")
_PLAIN = str.maketrans(
    dict.fromkeys("“”„‟«»", '"')
    | dict.fromkeys("‘’‚‛`´", "'")
    | {"…": "...", "–": "-", "—": "--"}
    | dict.fromkeys("\ufeff\u200b\u00ad")
)

_TRAILER = re.compile(
    r"(?<=..[\u0300-\u036f])\.$"  # a full stop after a decomposed accent
    r"|(?<=[\w\u0300-\u036f])[.,;:!?)\"'”’]{0,3}((\[\^?\w[\w,–-]{0,19}\]?){1,9}|[†‡]{1,3})$"  # footnote marks
    r"|(?<=[\w\u0300-\u036f])[.,;:]([¹²³⁰-⁹][¹²³⁰-⁹,]{0,9}|\(\d{1,3}\)?)$"
    r"|(?<=[^\W\d_¹²³⁰-⁹]{3})[¹²³⁰-⁹][¹²³⁰-⁹,]{0,9}$"  # but not the power of "km²"
)


def split_trailer(token: str) -> tuple[str, str]:
    """A token's word, and what spaCy's tokenizer failed to split off its end, as in "IBM.[1" or a decomposed "Zoë."."""
    found = _TRAILER.search(token)
    return (token[: found.start()], found[0]) if found else (token, "")


def plain(text: str) -> str:
    """A word with straight quotation marks and composed accents. It is empty for white space."""
    return unicodedata.normalize("NFC", text).translate(_PLAIN).replace("''", '"').strip()
