"""The prose of Markdown, by markdown-it-py: CommonMark with tables and strikethrough.

That parser gives the lines of a block, but no offsets within it. So its inline rules are wrapped, and each covers the
characters that it has consumed.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from .html import read_html
from .mask import BLOCK, CODE, HIDDEN, QUOTED_BLOCK, Mask

_LINE_BREAK = re.compile(r"\r\n?|\n")
_FRONT_MATTER = re.compile(
    r"\ufeff?(---|\+\+\+)[ \t]*\r?\n(?=[\w#\"'\[]).*?\n(\1|\.\.\.)[ \t]*(?=[\r\n]|\Z)", re.DOTALL
)
# The parser strips and re-indents lines, unescapes a table's pipes and replaces NUL. All else is as in the source.
_VERBATIM = re.compile(r"[^\s|\ufffd](?:[^\n|\ufffd]*[^\s|\ufffd])?|\|")


def read_markdown(mask: Mask) -> None:
    """Cover front matter, code, the marks of blocks and emphasis, the targets of links, images, and HTML tags."""
    front = _FRONT_MATTER.match(mask.text)
    origin = front.end() if front else int(mask.text.startswith("\ufeff"))
    lines = [origin, *(found.end() for found in _LINE_BREAK.finditer(mask.text, origin)), len(mask.text)]
    mask.hide(0, len(mask.text))
    env: dict[str, Any] = {}
    done, quotations = 0, 0
    for token in _parser().parse(mask.text[origin:], env):
        quotations += token.nesting if token.tag == "blockquote" else 0
        if token.type in ("inline", "html_block") and token.map:
            start, end = max(done, lines[token.map[0]]), lines[min(token.map[1], len(lines) - 1)]
            inner = Mask(token.content)
            if token.type == "inline":
                _read_inline(inner, env)
            else:
                read_html(inner)
            done = _copy_back(inner, mask, (start, end), QUOTED_BLOCK if quotations else BLOCK) or done


def _copy_back(inner: Mask, mask: Mask, within: tuple[int, int], sign: str) -> int:
    """Put a block's prose at its place in the source, with `sign` before it. Returns where it ends, or 0."""
    prose, (cursor, end), done = str(inner), within, 0
    for part in _VERBATIM.finditer(inner.text):
        if (start := mask.text.find(part[0], cursor, end)) < 0:
            continue
        if done:
            gap = prose[done : part.start()]
            sign = "\n" if "\n" in gap else " " if gap.strip(HIDDEN) else ""
        before = start - 1
        while before > 0 and mask.text[before] == " " != sign:  # a space after a token is no part of any token
            before -= 1
        if before >= 0:
            mask.put(before, sign)
        mask.put(start, prose[part.start() : part.end()])
        cursor, done = start + len(part[0]), part.end()
    return cursor if done else 0


def _read_inline(mask: Mask, env: dict[str, Any]) -> None:
    tags: list[tuple[int, int]] = []
    _parser().inline.parse(mask.text, _parser(), env | {"mask": mask, "tags": tags}, [])
    if tags:  # what they do to the text between them is for the reader of HTML to say
        outline = Mask("x" * len(mask.text))
        for start, end in tags:
            outline.put(start, mask.text[start:end])
        read_html(outline := Mask(str(outline)))
        for found in re.finditer("[^x]+", str(outline)):
            mask.put(found.start(), found[0])


def _cover(name: str, state: Any, start: int) -> None:
    """Cover what the inline rule of this name has just consumed, from `start` on."""
    mask, end = state.env["mask"], state.pos
    if name in ("backticks", "autolink") and state.src[start:end].strip("`"):
        mask.contract(start, end, CODE)
    elif name == "image" or (name in ("emphasis", "strikethrough") and _is_delimiter(state)):
        mask.hide(start, end)
    elif name == "link":
        mask.hide(start, start + 1)
        mask.hide(state.md.helpers.parseLinkLabel(state, start, True), end)
    elif name == "escape" and state.src[start + 1 : start + 2].isspace():
        mask.hide(start, start + 1)
    elif name == "escape" and end - start == 2 and not state.src[start + 1].isalnum():
        mask.contract(start, end, state.src[start + 1])
    elif name == "entity":
        mask.decode(start, end)
    elif name == "html_inline":
        state.env["tags"].append((start, end))


def _is_delimiter(state: Any) -> bool:
    """The underscore of "snake_case" and the asterisk of "2 * 3" can neither open nor close emphasis."""
    return state.delimiters[-1].open or state.delimiters[-1].close


def _covering(name: str, rule: Callable[[Any, bool], bool]) -> Callable[[Any, bool], bool]:
    def run(state: Any, silent: bool) -> bool:
        start, matched = state.pos, rule(state, silent)
        if matched and not silent and state.src == state.env["mask"].text:  # an image's text is parsed on its own
            _cover(name, state, start)
        return matched

    return run


@cache
def _parser() -> Any:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"]).disable("inline")
    ruler = parser.inline.ruler
    for name, rule in zip(ruler.get_active_rules(), ruler.getRules("")):
        if name not in ("text", "newline"):
            ruler.at(name, _covering(name, rule))
    return parser
