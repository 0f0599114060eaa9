"""Clusters in `doc.spans`: one group an entity, under the keys PREFIX_1, PREFIX_2 and so on."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span, SpanGroup
from spacy.vocab import Vocab

from ..document import Member
from ..errors import FormatError
from .watching import WatchedGroup

DEFAULT_PREFIX = "coref_clusters"
# Of the `attrs` of every span group that this package writes. Since 2, a cluster holds what naming needs.
FORMAT = 2
_RECORDS = "ilp_coref"


class ClusterNotes(NamedTuple):
    """What a cluster's span group holds about the cluster as a whole."""

    threshold: float = 0.0  # the least confidence at which resolved text replaces its mentions by default
    whole: Sequence[int] = ()  # the character offsets of a mention that stands for several entities
    parts: Sequence[Sequence[Any]] = ()  # the character offsets and the type of a mention of each of those
    name: str = ""  # a name that no mention gives, such as a speaker's

    def with_parts(self, whole: Span, parts: Iterable[Span]) -> ClusterNotes:
        """These notes, saying that one of the cluster's mentions stands for some others together."""
        rows = [[part.start_char, part.end_char, part.label_] for part in parts]
        return self._replace(whole=[whole.start_char, whole.end_char], parts=rows)


def cluster_keys(doc: Doc, prefix: str) -> list[str]:
    """The keys of the clusters' span groups, in order."""
    numbered = [key for key in doc.spans if key.startswith(prefix + "_") and key[len(prefix) + 1 :].isdecimal()]
    return sorted(numbered, key=lambda key: int(key[len(prefix) + 1 :]))


def write_clusters(
    doc: Doc,
    prefix: str,
    clusters: Iterable[Sequence[Member]],
    record: dict[str, Any] | None = None,
    *,
    notes: Mapping[int, ClusterNotes] | None = None,
) -> None:
    """Replace the clusters under this prefix.

    `record` tells how they were found. It goes into the first group, or with no clusters into `doc.user_data`,
    since much code takes every group in `doc.spans` for a cluster. `notes` go by the clusters' indices.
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
        if notes and number - 1 in notes:
            attrs |= {name: value for name, value in notes[number - 1]._asdict().items() if value}
        doc.spans[key] = WatchedGroup(doc, name=key, spans=spans, attrs=attrs)
    if record is not None and f"{prefix}_1" in doc.spans:
        doc.spans[f"{prefix}_1"].attrs["record"] = record
    elif record is not None:
        doc.user_data[f"{_RECORDS}/{prefix}"] = record


def read_record(doc: Doc, prefix: str) -> dict[str, Any] | None:
    """What `ilp_coref` stored about its solution, or None if it has not run under this prefix."""
    if f"{prefix}_1" in doc.spans:
        return read_attrs(doc.spans[f"{prefix}_1"]).get("record")
    return doc.user_data.get(f"{_RECORDS}/{prefix}")


def find_prefix(doc: Doc) -> str:
    """The default prefix if it is in use, or else the first under which `ilp_coref` wrote."""
    if f"{DEFAULT_PREFIX}_1" in doc.spans or f"{_RECORDS}/{DEFAULT_PREFIX}" in doc.user_data:
        return DEFAULT_PREFIX
    return predicted_prefix(doc)


def predicted_prefix(doc: Doc) -> str:
    """The first prefix under which `ilp_coref` wrote, or else the default one."""
    written = [key[:-2] for key, spans in doc.spans.items() if key.endswith("_1") and "record" in spans.attrs]
    empty = [key.partition("/")[2] for key in doc.user_data if isinstance(key, str) and key.startswith(f"{_RECORDS}/")]
    return [*written, *empty, DEFAULT_PREFIX][0]


def read_attrs(spans: SpanGroup) -> dict[str, Any]:
    """The attrs of one of our span groups, checked to be in a format that this release reads."""
    version = spans.attrs.get("format")
    if isinstance(version, int) and version > FORMAT:
        raise FormatError(
            f"doc.spans[{spans.name!r}] has format {version}, and this release reads up to {FORMAT}. "
            "Upgrade spacy-ilpcoref."
        )
    return spans.attrs


def read_members(spans: SpanGroup) -> list[Member]:
    """The mentions of one cluster's span group."""
    details = {(start, end): rest for start, end, *rest in read_attrs(spans).get("mentions", ())}
    members = []
    for span in spans:
        head, *rest = details.get((span.start_char, span.end_char), (None,))
        head = span.start + head if head is not None and head < len(span) else None
        members.append(Member(span.start, span.end, span.label_, head, *rest))
    return members


def read_notes(spans: SpanGroup) -> ClusterNotes:
    """The notes of one cluster's span group."""
    attrs = read_attrs(spans) if "format" in spans.attrs else {}
    return ClusterNotes(**{name: attrs[name] for name in ClusterNotes._fields if name in attrs})


def read_clusters(doc: Doc, prefix: str = DEFAULT_PREFIX) -> list[list[Member]]:
    """The mentions of each cluster."""
    return [read_members(realign(doc, key)) for key in cluster_keys(doc, prefix) if len(doc.spans[key])]


def realign(doc: Doc, key: str) -> SpanGroup:
    """The group, realigned if its Doc was retokenized: spaCy leaves token offsets stale, but characters right."""
    if not _is_current(doc.spans[key]):
        # Our other groups are realigned along with it, since they can share the cost of the stand-in.
        ours = [name for name, spans in doc.spans.items() if "format" in spans.attrs and "tokens" in spans.attrs]
        stand_in = doc
        for name in {key, *(name for name in ours if not _is_current(doc.spans[name]))}:
            while (stale := _spans_on(stand_in, doc.spans[name])) is None:
                stand_in = Doc(Vocab(), words=["_"] * (2 * len(stand_in) + 1))
            doc.spans[name] = _realigned(doc.spans[name], stale)
    if "tokens" in doc.spans[key].attrs:
        doc.spans[key].attrs["tokens"] = len(doc)
    return doc.spans[key]


def _spans_on(stand_in: Doc, spans: SpanGroup) -> list[Span] | None:
    """spaCy cannot even build a stale span that ends past its Doc, so the group is read on a longer one."""
    try:
        return list(SpanGroup(stand_in).from_bytes(spans.to_bytes()))
    except IndexError:
        return None


def _realigned(spans: SpanGroup, stale: Iterable[Span]) -> SpanGroup:
    doc = spans.doc
    found = (
        doc.char_span(span.start_char, span.end_char, span.label, span.kb_id, alignment_mode="expand", span_id=span.id)
        for span in stale
    )
    attrs: dict[str, Any] = spans.attrs | {"tokens": len(doc)}
    if "mentions" in attrs:  # heads count tokens
        attrs["mentions"] = [[start, end, None, *rest] for start, end, _, *rest in attrs["mentions"]]
    return SpanGroup(doc, name=spans.name, attrs=attrs, spans=[span for span in found if span is not None])


def _is_current(spans: SpanGroup) -> bool:
    try:
        return all(_is_aligned(spans.doc, span) for span in spans)
    except IndexError:
        return False


def _is_aligned(doc: Doc, span: Span) -> bool:
    if span.start == span.end:
        return True
    last = doc[span.end - 1]
    return doc[span.start].idx == span.start_char and last.idx + len(last) == span.end_char
