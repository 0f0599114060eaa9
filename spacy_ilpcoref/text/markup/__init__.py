"""The prose of a text with markup: a string of the text's own length, so that both have the same offsets."""

from __future__ import annotations

from ...errors import SettingError
from .html import read_html
from .markdown import read_markdown
from .mask import Mask
from .subtitles import read_subtitles

_READERS = {"markdown": read_markdown, "html": read_html, "subtitles": read_subtitles}


def check_markup(markup: str | None) -> None:
    """Refuse a kind of markup that has no reader."""
    if markup is not None and markup not in _READERS:
        raise SettingError(f"markup is one of {list(_READERS)}, or null for plain text, not {markup!r}.")


def read_prose(text: str, markup: str) -> str:
    """The text with the signs of `mask` in place of its markup."""
    check_markup(markup)
    mask = Mask(text)
    _READERS[markup](mask)
    mask.cover_addresses()
    return str(mask)
