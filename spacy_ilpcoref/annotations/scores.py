"""The annotation that the four scorers write and `ilp_coref` reads: `doc.spans["coref_mentions"]` and its `attrs`."""

from __future__ import annotations

from typing import Any

import numpy as np
from spacy.tokens import Doc, Span, SpanGroup

from ..errors import ScorerError
from ..scores import CERTAIN, Array, Scores
from ..text.words import Words
from .clusters import FORMAT, read_attrs

MENTIONS = "coref_mentions"
_WRITERS = {
    "anaphoricity": "ilp_coref_anaphoricity",
    "types": "ilp_coref_entity_type",
    "labels": "ilp_coref_entity_type",
    "antecedent": "ilp_coref_pairwise",
    "anaphor": "ilp_coref_pairwise",
    "pair": "ilp_coref_pairwise",
}


def write_mentions(doc: Doc, spans: Array, **attrs: Any) -> None:
    """Replace the mentions, given in token offsets, and with them all scores."""
    group = [Span(doc, start, end) for start, end in spans.tolist()]
    doc.spans[MENTIONS] = SpanGroup(doc, name=MENTIONS, spans=group, attrs={"format": FORMAT})
    write_scores(doc, **attrs)


def write_scores(doc: Doc, **attrs: Any) -> None:
    """Add a scorer's arrays to the Doc's mentions."""
    doc.spans[MENTIONS].attrs.update(attrs)


def offsets(spans: SpanGroup) -> Array:
    """(n, 2): the token offsets of a group's spans."""
    return np.array([(span.start, span.end) for span in spans], dtype=np.int32).reshape(-1, 2)


def _mention_group(doc: Doc) -> SpanGroup:
    if MENTIONS not in doc.spans:
        raise ScorerError(
            f"The Doc has no doc.spans[{MENTIONS!r}]. Put 'ilp_coref_mentions', or a component of yours that writes "
            "this group, before the other scorers and 'ilp_coref'."
        )
    return doc.spans[MENTIONS]


def _ordered_offsets(spans: SpanGroup) -> Array:
    found = offsets(spans)
    later_start, later_end = np.diff(found, axis=0).T
    if ((later_start < 0) | ((later_start == 0) & (later_end >= 0))).any():
        raise ScorerError(
            f"doc.spans[{MENTIONS!r}] must hold each span once, sorted by (start, -end). Sort it where it is written."
        )
    return found


def read_mentions(doc: Doc, words: Words) -> tuple[Array, Array]:
    """The mentions' (n, 2) offsets in the Doc's words, and their heads, which are -1 if unknown."""
    spans = _mention_group(doc)
    found, heads = words.from_tokens(_ordered_offsets(spans)), spans.attrs.get("heads")
    if (found[:, 0] >= found[:, 1]).any():
        raise ScorerError(f"doc.spans[{MENTIONS!r}] holds a span with no word in it. Leave out such spans.")
    if heads is None or len(heads) != len(spans):
        return found, np.full(len(spans), -1)
    return found, words.last_words(np.asarray(heads))


def read_scores(doc: Doc) -> Scores:
    """All that the scorers wrote, checked, with the pairs in order."""
    spans = _mention_group(doc)
    attrs = read_attrs(spans)
    for name, writer in _WRITERS.items():
        if name not in attrs:
            raise ScorerError(
                f"doc.spans[{MENTIONS!r}].attrs has no {name!r}. Put {writer!r}, or a component of yours that writes "
                "it, after the mentions and before 'ilp_coref'."
            )
    antecedent, anaphor = (np.asarray(attrs[name], dtype=np.int32) for name in ("antecedent", "anaphor"))
    pair, rank = (np.asarray(values, dtype=np.float32) for values in (attrs["pair"], attrs.get("rank", attrs["pair"])))
    if len(anaphor) and antecedent.shape == anaphor.shape == pair.shape == rank.shape:
        if antecedent.min() < 0 or anaphor.max() >= len(spans) or (antecedent >= anaphor).any():
            raise ScorerError(f"Each scored pair needs 0 <= antecedent < anaphor < {len(spans)}. Check their writer.")
        step = anaphor[1:] - anaphor[:-1]
        if ((step < 0) | ((step == 0) & (antecedent[1:] <= antecedent[:-1]))).any():
            order = np.unique(anaphor.astype(np.int64) * len(spans) + antecedent, return_index=True)[1]
            antecedent, anaphor, pair, rank = antecedent[order], anaphor[order], pair[order], rank[order]
    types = np.asarray(attrs["types"], dtype=np.float32)
    return Scores(
        spans=_ordered_offsets(spans),
        mention=np.asarray(attrs["mention"] if "mention" in attrs else [CERTAIN] * len(spans), dtype=np.float32),
        anaphoricity=np.asarray(attrs["anaphoricity"], dtype=np.float32),
        types=types if len(spans) else np.zeros((0, len(attrs["labels"])), dtype=np.float32),
        labels=tuple(attrs["labels"]),
        antecedent=antecedent,
        anaphor=anaphor,
        pair=pair,
        rank=rank,
        attributes={name: np.asarray(rows, dtype=np.float32) for name, rows in attrs.get("attributes", {}).items()},
    )
