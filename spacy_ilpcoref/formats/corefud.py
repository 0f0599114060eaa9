"""CorefUD's `Entity=` attribute, which marks mentions in the last column of CoNLL-U."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from math import ceil, floor
from typing import NamedTuple
from urllib.parse import quote, unquote

from ..document import Document, Extent, Mention
from ..errors import FormatError
from .brackets import OpenBrackets, bracket_marks
from .limits import NUMBER
from .trees import head_in_tree

FIELDS = "eid-etype-head-other"
ZEROS_DROPPED = "mentions of empty nodes alone dropped"
PARTS_DROPPED = "discontinuous mentions cut to their longest part"
_MARK = re.compile(r"\(([^()]+)(\)?)|(?<![^()])([^()]+)\)")
_PART = re.compile(r"(.+)\[(\d+)/(\d+)\]")
# CorefUD's types, and those of ACE in their terms.
_TYPES = {
    **{name: name for name in ("person", "place", "organization", "animal", "plant", "object", "substance")},
    **{name: name for name in ("time", "number", "abstract", "event")},
    **{"per": "person", "org": "organization", "veh": "object", "wea": "object"},
    **dict.fromkeys(("gpe", "loc", "fac"), "place"),
}


class _Marked(NamedTuple):
    entity: str
    parts: list[range]  # of nodes, which are the words and the empty nodes
    label: str
    head: int | None  # counted from 1 over the nodes of all parts


class EntityReader:
    """Gathers one document's mentions from its rows."""

    def __init__(self, fields: str) -> None:
        self.fields = fields  # as `# global.Entity` declares them
        self._positions: list[float] = []
        self._brackets = OpenBrackets()
        self._unfinished: dict[str, list[list[range]]] = {}
        self._found: list[_Marked] = []

    def read(self, marks: str, position: float, place: str) -> None:
        """Take the marks of the next node. Its position is as in an `Extent`."""
        self._positions.append(position)
        if _MARK.sub("", marks):
            raise FormatError(
                f"{place}: cannot read 'Entity={marks[:80]}'. Write marks such as '(e1-person' and 'e1)'."
            )
        for opening, closes, closing in _MARK.findall(marks):
            values = dict(zip(self.fields.split("-"), opening.split("-")))
            key = closing or opening.split("-")[0]
            if opening:
                self._brackets.open(key, (len(self._positions) - 1, values), place)
            if closes or closing:
                self._close(key, place)

    def _close(self, key: str, place: str) -> None:
        start, values = self._brackets.close(key, place)
        parts = [range(start, len(self._positions))]
        if part := _PART.fullmatch(key):
            key, stack = part[1], self._unfinished.setdefault(part[1], [])
            if part[2] != "1" and not stack:
                raise FormatError(
                    f"{place}: {part[0]} continues a mention that has no first part. Add {key}[1/{part[3]}]."
                )
            parts = parts if part[2] == "1" else stack.pop() + parts
            if part[2] != part[3]:
                stack.append(parts)
                return
        other = dict(item.partition(":")[::2] for item in values.get("other", "").split(","))
        label = unquote(other.get("label", values.get("etype") or values.get("entity", "")))
        is_stated = NUMBER.fullmatch(values.get("head", "")) and other.get("guessed") != "head"
        self._found.append(_Marked(key, parts, label, int(values["head"]) if is_stated else None))

    def finish(self, document: Document) -> None:
        """Give the document its `extents`, and as its `mentions` what a span of words can hold of them."""
        self._brackets.require_closed()
        for key in (key for key, stack in self._unfinished.items() if stack):
            raise FormatError(f"{document.name}: a discontinuous mention of {key} lacks its last part. Add it.")
        for marked in self._found:
            parts = tuple((self._positions[part[0]], self._positions[part[-1]]) for part in marked.parts)
            spans = [range(ceil(first), floor(last) + 1) for first, last in parts]
            head = self._stated_head(marked)
            if head is None and document.syntax:
                head = head_in_tree([word for span in spans for word in span], document.syntax)
            document.extents.append((marked.entity, Extent(parts, -1 if head is None else head)))
            if not (span := max(spans, key=len)):
                document.notes[ZEROS_DROPPED] += 1
                continue
            if len(spans) > 1:
                document.notes[PARTS_DROPPED] += 1
            if head is None or head not in span:
                head = head_in_tree(span, document.syntax) if document.syntax else None
            word = None if head is None else int(head)
            document.mentions.append(Mention(span.start, span.stop, marked.entity, marked.label, word))

    def _stated_head(self, marked: _Marked) -> float | None:
        index = (marked.head or 0) - 1
        for part in marked.parts:
            if 0 <= index < len(part):
                return self._positions[part[index]]
            index -= len(part)
        return None


def entity_marks(document: Document, number: int, empty_nodes: Sequence[int] = ()) -> list[str]:
    """The value of `Entity=` for each word. `number` keeps the ids unique within the file.

    A head's index counts empty nodes too, so `empty_nodes` gives the number of words before each of them.
    CorefUD allows one type for an entity, from a fixed list. A mention's label that differs goes into the last field.
    """
    entities = document.entities()
    ids = {entity[0].entity: f"d{number}e{index}" for index, entity in enumerate(entities, 1)}
    types = {entity[0].entity: _entity_type(entity) for entity in entities}

    def opening(mention: Mention) -> str:
        head = mention.start if mention.head is None else mention.head
        between = bisect_right(empty_nodes, head) - bisect_left(empty_nodes, mention.start + 1)
        other = [] if mention.label == types[mention.entity] else ["label:" + quote(mention.label, safe="")]
        if mention.head is None and other:  # only fields at the end may be left out
            other.insert(0, "guessed:head")
        index = head - mention.start + between + 1 if other or mention.head is not None else ""
        last = ",".join(other).replace("-", "%2D")
        return f"{ids[mention.entity]}-{types[mention.entity]}-{index}-{last}".rstrip("-")

    return ["".join(marks) for marks in bracket_marks(document, opening, lambda mention: ids[mention.entity])]


def _entity_type(mentions: list[Mention]) -> str:
    counts = Counter(_TYPES.get(mention.label.lower(), "other") for mention in mentions if mention.label)
    return counts.most_common(1)[0][0] if counts else ""
