"""Changes that were made to the prose of a text, as they must be written into its markup."""

from __future__ import annotations

import html
import re

from ..text.markup.mask import HIDDEN, visible

_MARKDOWN_SIGN = re.compile(r"[\\`*\[\]<|~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")


def read_out(prose: str) -> str:
    """Words of the prose as plain text."""
    return " ".join(visible(prose).split())


def write_in(text: str, *, source: str, prose: str, markup: str) -> str:
    """What to write for `text` in place of `source`, which reads as `prose`.

    Markup inside the replaced words stays, before the last new word: "<b>They</b> are" becomes "<b>Acme</b> is".
    """
    text = read_out(text)
    text = _MARKDOWN_SIGN.sub(r"\\\g<0>", text) if markup == "markdown" else html.escape(text, quote=False)
    hidden = (found.span() for found in re.finditer(f"{HIDDEN}+", prose))
    kept = "".join(source[start:end] for start, end in hidden)
    start, space, last = text.rpartition(" ")
    return start + kept + space + last if space else text + kept
