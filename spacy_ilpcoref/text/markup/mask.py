"""The signs that stand for markup, character for character. All but `CODE` are no word and no part of one."""

from __future__ import annotations

import re
from html import unescape

HIDDEN = "\u200b"  # markup that reads as nothing
TAIL = "\u00ad"  # the rest of what reads as one character, as "amp;" does after "&"
BLOCK = "\u2029"  # a block starts or ends here
QUOTED_BLOCK = "\f"  # the same, before text in a block quotation
VOICE = "\u2028"  # a line starts here, with a name that the markup declares a speaker's
CODE = "\ufffc"  # code or an address that has a word's place in a sentence

_ADDRESS = re.compile(rf"""\b(?:https?://|ftp://|www\.)[^\s<>"{HIDDEN}]*[^\s<>"{HIDDEN}.,;:!?'’”)\]]""", re.IGNORECASE)
_REFERENCE = re.compile(r"&#?\w{1,32};?")


def visible(prose: str) -> str:
    """A stretch of prose without the signs that only keep its length."""
    return prose.replace(HIDDEN, "").replace(TAIL, "")


class Mask:
    """A text whose markup is being covered."""

    def __init__(self, text: str) -> None:
        self.text, self._signs = text, list(text)

    def __str__(self) -> str:
        return "".join(self._signs)

    def put(self, start: int, prose: str) -> None:
        """Let the characters from `start` on read as `prose`."""
        self._signs[start : start + len(prose)] = prose

    def hide(self, start: int, end: int, sign: str = "") -> None:
        """Cover a range, with a `sign` at its start."""
        self.put(start, sign.ljust(end - start, HIDDEN)[: end - start])

    def contract(self, start: int, end: int, word: str) -> None:
        """Let a range read as the fewer characters of `word`."""
        self.put(start, word.ljust(end - start, TAIL))

    def decode(self, start: int, end: int) -> None:
        """Read the character references in a range, such as "&amp;"."""
        for found in _REFERENCE.finditer(self.text, start, end):
            if len(word := unescape(found[0])) > 2 or word == found[0]:
                continue
            if word.isspace() or not word:
                self.hide(*found.span(), " " if word else "")
            else:
                self.contract(*found.span(), word)

    def cover_addresses(self) -> None:
        """Cover the URLs that stand in the prose itself."""
        for found in _ADDRESS.finditer(str(self)):
            self.contract(*found.span(), CODE)
