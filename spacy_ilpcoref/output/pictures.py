"""Clusters for the eye: HTML, displaCy and the terminal. The user's text stays text in each."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from html import escape
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader
from spacy.tokens import Doc, Span

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_ANSI_COLORS = (33, 166, 34, 162, 37, 136, 99, 160, 70, 32, 131, 133)


class Entity(NamedTuple):
    """A cluster, as a picture shows it."""

    name: str
    label: str
    confidence: float | None
    mentions: Sequence[Span]


def _events(doc: Doc, entities: Sequence[Entity]) -> Iterator[tuple[str, Any]]:
    """("text", str), ("open", entity) and ("close", entity), properly nested. A crossing mention opens twice."""
    text = doc.text
    starts: dict[int, list[tuple[int, int]]] = {}
    for number, entity in enumerate(entities):
        for span in filter(len, entity.mentions):
            starts.setdefault(span.start_char, []).append((span.end_char, number))
    stack: list[tuple[int, int]] = []
    done = 0
    for place in sorted({*starts, *(end for spans in starts.values() for end, _ in spans)}):
        yield "text", text[done:place]
        opening, done = list(starts.get(place, ())), place
        while any(end == place for end, _ in stack):
            yield "close", stack[-1][1]
            opening += [top] if (top := stack.pop())[0] > place else []
        for mention in sorted(opening, reverse=True):
            stack.append(mention)
            yield "open", mention[1]
    yield "text", text[done:]


@cache
def _macros() -> Any:
    """The macros of view.html. Every value that they print is escaped."""
    return Environment(loader=PackageLoader(__package__, ""), autoescape=True).get_template("view.html").module


def html_view(doc: Doc, entities: Sequence[Entity], heading: str = "") -> str:
    """One Doc's text and list of entities, for a page or a notebook that has the assets."""
    return str(_macros().view(_events(doc, entities), entities, heading))


def html_assets(body: str) -> str:
    """Put the style and the script before some views."""
    return f"{_macros().assets()}{body}"


def html_page(views: Iterable[str], title: str) -> str:
    """HTML needs no closing tags for the page, so more views may simply be appended."""
    return f"{_macros().head(title)}{html_assets(''.join(views))}"


def displacy_spans(doc: Doc, entities: Sequence[Entity]) -> dict[str, Any]:
    """displaCy escapes tokens but not labels, so those are escaped here."""
    spans = [
        {"start_token": span.start, "end_token": span.end, "label": escape(f"{entity.label} {number}".strip())}
        for number, entity in enumerate(entities, 1)
        for span in entity.mentions
    ]
    return {"text": doc.text, "tokens": [token.text for token in doc], "spans": spans}


def terminal_view(doc: Doc, entities: Sequence[Entity], *, color: bool) -> str:
    """The text with numbered brackets, and the list of entities. Control characters never reach the terminal."""

    def paint(number: int | None) -> str:
        if not color:
            return ""
        return "\x1b[0m" if number is None else f"\x1b[38;5;{_ANSI_COLORS[number % len(_ANSI_COLORS)]}m"

    def safe(text: str) -> str:
        return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))

    parts: list[str] = []
    stack: list[int | None] = [None]
    for event, value in _events(doc, entities):
        if event == "text":
            parts.append(safe(value))
        elif event == "open":
            stack.append(value)
            parts.append(f"{paint(value)}[")
        else:
            stack.pop()
            parts.append(f"]{value + 1}{paint(stack[-1])}")
    lines = ["".join(parts).rstrip(), ""]
    for number, entity in enumerate(entities):
        details = ", ".join(
            filter(None, [entity.label, "" if entity.confidence is None else f"{entity.confidence:.2f}"])
        )
        name = safe(" ".join(entity.name.split()) + (f" ({details})" if details else ""))
        lines.append(f"{paint(number)}{number + 1}{paint(None)} {name}")
    return "\n".join(lines).rstrip()
