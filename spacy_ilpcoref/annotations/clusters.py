"""Clusters in `doc.spans`: one group an entity, under the keys PREFIX_1, PREFIX_2 and so on."""

from __future__ import annotations

import struct
from collections.abc import Iterable, Sequence
from typing import Any

import srsly
from spacy.tokens import Doc, Span, SpanGroup

from ..document import Member
from ..errors import FormatError

DEFAULT_PREFIX = "coref_clusters"
FORMAT = 1  # of the `attrs` of every span group that this package writes
_RECORDS = "ilp_coref"


def cluster_keys(doc: Doc, prefix: str) -> list[str]:
    numbered = [key for key in doc.spans if key.startswith(prefix + "_") and key[len(prefix) + 1 :].isdecimal()]
    return sorted(numbered, key=lambda key: int(key[len(prefix) + 1 :]))


def write_clusters(
    doc: Doc, prefix: str, clusters: Iterable[Sequence[Member]], record: dict[str, Any] | None = None
) -> None:
    """Replace the clusters under this prefix.

    `record` tells how they were found. It goes into the first group, or with no clusters into `doc.user_data`,
    since much code takes every group in `doc.spans` for a cluster.
    """
    for key in cluster_keys(doc, prefix):
        del doc.spans[key]
    doc.user_data.pop(f"{_RECORDS}/{prefix}", None)
    for number, members in enumerate(clusters, 1):
        spans = [Span(doc, member.start, member.end, member.label) for member in members]
        # Details go by character offsets, so that they outlive a user's edits to the group.
        details = [
            [span.start_char, span.end_char, None if m.head is None else m.head - m.start, *m[4:]]
            for span, m in zip(spans, members)
        ]
        key, attrs = f"{prefix}_{number}", {"format": FORMAT, "tokens": len(doc), "mentions": details}
        doc.spans[key] = SpanGroup(doc, name=key, spans=spans, attrs=attrs)
    if record is not None and f"{prefix}_1" in doc.spans:
        doc.spans[f"{prefix}_1"].attrs["record"] = record
    elif record is not None:
        doc.user_data[f"{_RECORDS}/{prefix}"] = record


def read_record(doc: Doc, prefix: str) -> dict[str, Any] | None:
    if f"{prefix}_1" in doc.spans:
        return read_attrs(doc.spans[f"{prefix}_1"]).get("record")
    return doc.user_data.get(f"{_RECORDS}/{prefix}")


def find_prefix(doc: Doc) -> str:
    """The default prefix if it is in use, or else the first under which `ilp_coref` wrote."""
    if f"{DEFAULT_PREFIX}_1" in doc.spans or f"{_RECORDS}/{DEFAULT_PREFIX}" in doc.user_data:
        return DEFAULT_PREFIX
    written = [key[:-2] for key, spans in doc.spans.items() if key.endswith("_1") and "record" in spans.attrs]
    empty = [key.partition("/")[2] for key in doc.user_data if isinstance(key, str) and key.startswith(f"{_RECORDS}/")]
    return [*written, *empty, DEFAULT_PREFIX][0]


def read_attrs(spans: SpanGroup) -> dict[str, Any]:
    version = spans.attrs.get("format")
    if isinstance(version, int) and version > FORMAT:
        raise FormatError(
            f"doc.spans[{spans.name!r}] has format {version}, and this release reads up to {FORMAT}. "
            "Upgrade spacy-ilpcoref."
        )
    return spans.attrs


def read_members(spans: SpanGroup) -> list[Member]:
    details = {(start, end): rest for start, end, *rest in read_attrs(spans).get("mentions", ())}
    members = []
    for span in spans:
        head, *rest = details.get((span.start_char, span.end_char), (None,))
        head = span.start + head if head is not None and head < len(span) else None
        members.append(Member(span.start, span.end, span.label_, head, *rest))
    return members


def read_clusters(doc: Doc, prefix: str = DEFAULT_PREFIX) -> list[list[Member]]:
    return [read_members(realign(doc, key)) for key in cluster_keys(doc, prefix) if len(doc.spans[key])]


def realign(doc: Doc, key: str) -> SpanGroup:
    """Mend a group whose Doc was retokenized: spaCy leaves its token offsets stale, but its characters right."""
    spans = doc.spans[key]
    try:
        if all(_is_aligned(doc, span) for span in spans):
            if "tokens" in spans.attrs:
                spans.attrs["tokens"] = len(doc)
            return spans
    except IndexError:
        pass
    # A stale span that ends past the Doc cannot even be built, so the offsets come from the group's saved form.
    saved = [struct.unpack(">QQQllll", span) for span in srsly.msgpack_loads(spans.to_bytes())["spans"]]
    mended = [
        doc.char_span(start, end, label, kb_id, alignment_mode="expand", span_id=span_id)
        for span_id, kb_id, label, _, _, start, end in saved
    ]
    attrs = spans.attrs | {"tokens": len(doc)}
    if "mentions" in attrs:  # heads count tokens
        attrs["mentions"] = [[start, end, None, *rest] for start, end, _, *rest in attrs["mentions"]]
    doc.spans[key] = SpanGroup(doc, name=spans.name, attrs=attrs, spans=[span for span in mended if span is not None])
    return doc.spans[key]


def _is_aligned(doc: Doc, span: Span) -> bool:
    if span.start == span.end:
        return True
    last = doc[span.end - 1]
    return doc[span.start].idx == span.start_char and last.idx + len(last) == span.end_char
