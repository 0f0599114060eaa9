"""The prose of HTML, by the standard library's parser."""

from __future__ import annotations

import re
from collections import Counter
from html.parser import HTMLParser

from ...errors import FormatError
from .mask import BLOCK, CODE, QUOTED_BLOCK, Mask

_UNREAD = frozenset(("script", "style", "pre", "textarea", "template", "svg", "xmp"))
_INLINE_CODE = frozenset(("code", "kbd", "samp", "var", "tt", "math"))
_BLOCKS = _UNREAD - {"svg"} | frozenset(
    re.findall(
        r"\w+",
        """address article aside blockquote body button caption center dd details dialog div dl dt fieldset figcaption
        figure footer form h1 h2 h3 h4 h5 h6 head header hgroup hr html legend li main menu nav noscript ol option p
        section select summary table tbody td tfoot th thead title tr ul""",
    )
)
_MAX_UNENDED = 20  # older parsers search the rest of the text for the end of each
_SPACE = str.maketrans("\n\r\t\f", "    ")


def read_html(mask: Mask) -> None:
    """Cover tags, comments, scripts and code. A line break in the source is a space, and `<br>` is a line break."""
    reader = _Reader(mask)
    mask.hide(0, len(mask.text))
    # The parser tells no offsets within text that it has decoded, and some of its versions refuse an unknown "<![".
    reader.feed(mask.text.replace("&", "x").replace("<![", "<!x"))
    reader.is_closing = True  # the parser has stopped at the first tag that never ends, if there is one
    reader.close()


class _Reader(HTMLParser):
    """Uncovers the text between tags."""

    def __init__(self, mask: Mask) -> None:
        super().__init__()
        self._mask, self._lines = mask, [0, *(found.end() for found in re.finditer("\n", mask.text))]
        self._open: Counter[str] = Counter()
        self._code = ""  # the element of inline code that is open
        self._unended, self.is_closing = 0, False

    def _offset(self) -> int:
        line, column = self.getpos()
        return self._lines[line - 1] + column

    def _is_unread(self) -> bool:
        return any(self._open[tag] for tag in _UNREAD)

    def _end_block(self, tag: str) -> None:
        if tag in _BLOCKS:
            self._code = ""
            self._mask.put(self._offset(), QUOTED_BLOCK if self._open["blockquote"] else BLOCK)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._open[tag] += 1
        self._end_block(tag)
        if self._code or self._is_unread():
            return
        if tag in _INLINE_CODE:
            self._code = tag
            self._mask.put(self._offset(), CODE)
        elif tag == "br":
            self._mask.put(self._offset(), "\n")

    def handle_endtag(self, tag: str) -> None:
        self._open[tag] = max(self._open[tag] - 1, 0)
        self._end_block(tag)
        if tag == self._code:
            self._code = ""

    def handle_data(self, data: str) -> None:
        self._unended += len(data) > 1 and data[0] == "<" and self.is_closing
        if self._unended > _MAX_UNENDED:
            raise FormatError(f'More than {_MAX_UNENDED} tags or comments never end. Write "<" in text as "&lt;".')
        if not self._code and not self._is_unread():
            start = self._offset()
            self._mask.put(start, self._mask.text[start : start + len(data)].translate(_SPACE))
            self._mask.decode(start, start + len(data))
