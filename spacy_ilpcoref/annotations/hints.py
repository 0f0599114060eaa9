"""What the user knows about a Doc, kept in span groups so that it travels with the Doc."""

from __future__ import annotations

from spacy.tokens import Doc, Span, SpanGroup

from ..errors import HintError
from ..text.words import Words
from .clusters import FORMAT, realign

MUST_LINK = "coref_must_link"  # spans 0 and 1 are a pair, then 2 and 3, and so on
CANNOT_LINK = "coref_cannot_link"
FIXED = "coref_fixed"  # each span's label is "attribute=value"
BOUNDS = "coref_bounds"  # an empty group, whose attrs hold the "least" and the "most" entities
REQUIRED = "coref_required"  # further spans that must be mentions, present only while `ilp_coref` runs


def hint_spans(doc: Doc, key: str) -> list[Span]:
    return list(realign(doc, key)) if key in doc.spans else []


def add_hint(doc: Doc, key: str, *spans: Span) -> None:
    if key not in doc.spans:
        doc.spans[key] = SpanGroup(doc, name=key, attrs={"format": FORMAT})
    realign(doc, key).extend(spans)


def hint_pairs(doc: Doc, key: str) -> list[tuple[Span, Span]]:
    spans = hint_spans(doc, key)
    if len(spans) % 2:
        raise HintError(f"doc.spans[{key!r}] must hold pairs of spans, but has {len(spans)}. Add or remove one.")
    return list(zip(spans[::2], spans[1::2]))


def hinted_offsets(doc: Doc) -> set[tuple[int, int]]:
    """The spans that must be mentions, whatever the mention scorer says."""
    keys = (MUST_LINK, CANNOT_LINK, FIXED, REQUIRED)
    return {(span.start, span.end) for key in keys if key in doc.spans for span in hint_spans(doc, key)}


def check_bounds(least: int | None, most: int | None) -> None:
    given = [bound for bound in (least, most) if bound is not None]
    if any(not isinstance(bound, int) or bound < 1 for bound in given) or given != sorted(given):
        raise HintError(f"Bounds on entities are whole numbers with 1 <= least <= most, not {least} and {most}.")


def trimmed(words: Words, span: Span) -> tuple[int, int]:
    """The span without white space at its ends."""
    start, end = words.tokens.searchsorted([span.start, span.end]).tolist()
    if start == end:
        raise HintError(f"The hint on tokens {span.start}:{span.end} holds no word. Give it a span with words.")
    return words.tokens.item(start), words.tokens.item(end - 1) + 1
