"""What the user knows about a Doc, kept in span groups so that it travels with the Doc."""

from __future__ import annotations

from numbers import Integral

from spacy.tokens import Doc, Span, SpanGroup

from ..errors import HintError
from ..lang.spelling import plain
from .clusters import FORMAT, realign

MUST_LINK = "coref_must_link"  # spans 0 and 1 are a pair, then 2 and 3, and so on
CANNOT_LINK = "coref_cannot_link"
FIXED = "coref_fixed"  # each span's label is "attribute=value"
BOUNDS = "coref_bounds"  # an empty group, whose attrs hold the "least" and the "most" entities
REQUIRED = "coref_required"  # further spans that must be mentions, present only while `ilp_coref` runs


def hint_spans(doc: Doc, key: str) -> list[Span]:
    """The spans of one kind of hint, on the Doc's present tokens."""
    return list(realign(doc, key)) if key in doc.spans else []


def add_hint(doc: Doc, key: str, *spans: Span) -> None:
    """Append spans to the hints of one kind."""
    if key not in doc.spans:
        doc.spans[key] = SpanGroup(doc, name=key, attrs={"format": FORMAT})
    for span in spans:  # `extend` would copy the whole group each time
        doc.spans[key].append(span)


def hint_pairs(doc: Doc, key: str) -> list[tuple[Span, Span]]:
    """The two ends of each link of one kind."""
    spans = hint_spans(doc, key)
    if len(spans) % 2:
        raise HintError(f"doc.spans[{key!r}] must hold pairs of spans, but has {len(spans)}. Add or remove one.")
    return list(zip(spans[::2], spans[1::2]))


def hinted_offsets(doc: Doc) -> set[tuple[int, int]]:
    """The spans that must be mentions, whatever the mention scorer says."""
    keys = (MUST_LINK, CANNOT_LINK, FIXED, REQUIRED)
    return {(span.start, span.end) for key in keys if key in doc.spans for span in hint_spans(doc, key)}


def check_bounds(least: int | None, most: int | None) -> tuple[int | None, int | None]:
    """The bounds as Python's own integers, which numpy's are not."""
    given = [bound for bound in (least, most) if bound is not None]
    if any(
        not isinstance(bound, Integral) or isinstance(bound, bool) or bound < 1 for bound in given
    ) or given != sorted(given):
        raise HintError(f"Bounds on entities are whole numbers with 1 <= least <= most, not {least} and {most}.")
    return least and int(least), most and int(most)


def trimmed(span: Span) -> tuple[int, int]:
    """The token offsets of a span without the white space at its ends."""
    filled = [token.i for token in span if plain(token.text)]
    if not filled:
        raise HintError(f"The hint on tokens {span.start}:{span.end} holds no word. Give it a span with words.")
    return filled[0], filled[-1] + 1
