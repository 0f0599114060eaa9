"""Clusters in `doc.spans`: one group an entity, under the keys PREFIX_1, PREFIX_2 and so on."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span, SpanGroup

from ..errors import FormatError

DEFAULT_PREFIX = "coref_clusters"
FORMAT = 1  # of the `attrs` of every span group that this package writes


class Member(NamedTuple):
    """A mention to be written, in token offsets."""

    start: int
    end: int
    label: str
    head: int | None = None
    confidence: float | None = None


def cluster_keys(doc: Doc, prefix: str) -> list[str]:
    numbered = [key for key in doc.spans if key.startswith(prefix + "_") and key[len(prefix) + 1 :].isdecimal()]
    return sorted(numbered, key=lambda key: int(key[len(prefix) + 1 :]))


def write_clusters(doc: Doc, prefix: str, clusters: Iterable[Sequence[Member]]) -> None:
    """Replace the clusters under this prefix."""
    for key in cluster_keys(doc, prefix):
        del doc.spans[key]
    for number, members in enumerate(clusters, 1):
        spans = [Span(doc, member.start, member.end, member.label) for member in members]
        # Details go by character offsets, so that they outlive a user's edits to the group.
        details = [
            [span.start_char, span.end_char, None if head is None else head - start, confidence]
            for span, (start, _, _, head, confidence) in zip(spans, members)
        ]
        key = f"{prefix}_{number}"
        doc.spans[key] = SpanGroup(doc, name=key, spans=spans, attrs={"format": FORMAT, "mentions": details})


def read_attrs(spans: SpanGroup) -> dict[str, Any]:
    if spans.attrs.get("format", FORMAT) > FORMAT:
        raise FormatError(
            f"doc.spans[{spans.name!r}] has format {spans.attrs['format']}, and this release reads up to {FORMAT}. "
            "Upgrade spacy-ilpcoref."
        )
    return spans.attrs


def read_members(spans: SpanGroup) -> list[Member]:
    details = {(start, end): rest for start, end, *rest in read_attrs(spans).get("mentions", ())}
    members = []
    for span in spans:
        head, confidence = details.get((span.start_char, span.end_char), (None, None))
        head = span.start + head if head is not None and head < len(span) else None
        members.append(Member(span.start, span.end, span.label_, head, confidence))
    return members


def read_clusters(doc: Doc, prefix: str = DEFAULT_PREFIX) -> list[list[Member]]:
    return [read_members(realign(doc, key)) for key in cluster_keys(doc, prefix) if len(doc.spans[key])]


def realign(doc: Doc, key: str) -> SpanGroup:
    """Mend a group whose Doc was retokenized: spaCy leaves its token offsets stale, but its characters right."""
    spans = doc.spans[key]
    # After a merge, a stale span may end past the Doc and cannot even be built, so offsets come from the bytes.
    try:
        if all(_is_aligned(doc, span) for span in spans):
            return spans
    except IndexError:
        pass
    mended = [
        doc.char_span(span.start_char, span.end_char, span.label, span.kb_id, alignment_mode="expand") for span in spans
    ]
    doc.spans[key] = SpanGroup(doc, name=spans.name, attrs=spans.attrs, spans=[s for s in mended if s is not None])
    return doc.spans[key]


def _is_aligned(doc: Doc, span: Span) -> bool:
    if span.start == span.end:
        return True
    last = doc[span.end - 1]
    return doc[span.start].idx == span.start_char and last.idx + len(last) == span.end_char
