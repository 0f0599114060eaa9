"""Tokens that fit the prose. A tokenizer for plain text makes one token of `title="she">She`."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span, SpanGroup

from ..runs import tokenize
from .mask import HIDDEN, TAIL, visible

_SHOWN = re.compile(f"[^{HIDDEN}{TAIL}]{TAIL}*")
_ATTRIBUTES: list[Any] = [
    "HEAD",
    "DEP",
    "SENT_START",
    "ENT_IOB",
    "ENT_TYPE",
    "ENT_KB_ID",
    "ENT_ID",
    "TAG",
    "POS",
    "MORPH",
    "LEMMA",
]
_KEPT = ("user_data", "user_hooks", "user_span_hooks", "user_token_hooks", "cats", "sentiment", "has_unknown_spaces")


def fit_tokens(doc: Doc, prose: str, tokenizer: Callable[[str], Doc]) -> None:
    """Cut words loose from the markup around them, and join those that markup divides, as in "Zo&euml;".

    Tokens that hold no markup stay. The text, its annotations and `doc.spans` keep their character offsets.
    """
    text, cuts, joins = doc.text, set[int](), []
    edges = np.array([(token.idx, token.idx + len(token)) for token in doc]).reshape(-1, 2)
    is_marked = [text[start:end] != prose[start:end] for start, end in edges.tolist()]
    words = np.array(list(_words(prose, tokenizer))).reshape(-1, 2)
    firsts, ends = edges[:, 1].searchsorted(words[:, 0], "right"), edges[:, 0].searchsorted(words[:, 1])
    for (start, end), first, stop in zip(words.tolist(), firsts.tolist(), ends.tolist()):
        if any(is_marked[first:stop]):
            cuts.update((start, end))
            if stop - first > 1 and text[start:end] != prose[start:end]:
                joins.append((start, end))
    cuts -= set(edges.ravel().tolist())
    if not cuts and not joins:
        return
    groups = {key: (spans.name, spans.attrs, [_place(span) for span in spans]) for key, spans in doc.spans.items()}
    _split(doc, cuts)
    with doc.retokenize() as retokenizer:
        for start, end in joins:
            retokenizer.merge(doc.char_span(start, end, alignment_mode="expand"))  # type: ignore[arg-type]
    for key, (name, attrs, places) in groups.items():
        found = (doc.char_span(start, end, **labels, alignment_mode="expand") for start, end, labels in places)
        doc.spans[key] = SpanGroup(doc, name=name, attrs=attrs, spans=[span for span in found if span is not None])


def _place(span: Span) -> tuple[int, int, dict[str, Any]]:
    return span.start_char, span.end_char, {"label": span.label, "kb_id": span.kb_id, "span_id": span.id}


def _words(prose: str, tokenizer: Callable[[str], Doc]) -> Iterator[tuple[int, int]]:
    """The character offsets of the tokens that the prose would have without its markup."""
    shown = [found.span() for found in _SHOWN.finditer(prose)]
    for token in tokenize(visible(prose), tokenizer):
        if not token.is_space:
            yield shown[token.idx][0], shown[token.idx + len(token) - 1][1]


def _split(doc: Doc, cuts: Collection[int]) -> None:
    """Split tokens in place. `Retokenizer.split` moves all tokens for each split, so its time is quadratic."""
    text, starts = doc.text, np.array([token.idx for token in doc])
    spaces = {token.idx + len(token) for token in doc if token.whitespace_}
    pieces = [(a, b) for a, b in pairwise(sorted({*starts.tolist(), *cuts, *spaces, len(text)})) if a not in spaces]
    places = np.arange(len(pieces))
    parents = starts.searchsorted([start for start, _ in pieces], "right") - 1
    firsts = parents.searchsorted(np.arange(len(doc)))
    is_first = firsts[parents] == places
    table = doc.to_array(_ATTRIBUTES).astype(np.int64)[parents]
    heads, relations, sentence_starts, iob = table.T[:4]
    if is_parsed := doc.has_annotation("DEP"):
        heads[:] = firsts[parents + heads * is_first] - places
        relations[~is_first] = np.uint64(doc.vocab.strings.add("dep")).astype(np.int64)
    sentence_starts[~is_first] = -1 if doc.has_annotation("SENT_START") else 0
    iob[~is_first & (iob == 3)] = 1  # inside an entity, and not its beginning
    table[np.bincount(parents)[parents] > 1, -1] = 0  # a piece does not have the whole token's lemma
    kept, tensor, memory = {name: getattr(doc, name) for name in _KEPT}, doc.tensor, doc.mem
    doc.__init__(doc.vocab, [text[a:b] for a, b in pieces], [b in spaces for _, b in pieces])  # type: ignore[misc]
    doc.mem.refs.append(memory)  # a Token that the caller still holds points into it
    used = [column for column in range(len(_ATTRIBUTES)) if column not in ((2,) if is_parsed else (0, 1))]
    doc.from_array([_ATTRIBUTES[column] for column in used], table[:, used].astype(np.uint64))  # type: ignore[arg-type]
    for name, value in (kept | {"tensor": tensor[parents] if len(tensor) == len(starts) else tensor}).items():
        setattr(doc, name, value)
