"""A Doc's kind of markup, and the copy of the Doc that the scorers and the rules read in its place."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span, SpanGroup

from ..lang.spelling import plain
from ..scores import Array
from ..text.markup import check_markup, read_prose
from ..text.markup.mask import CODE, HIDDEN
from ..text.markup.tokens import fit_tokens
from .clusters import FORMAT, read_attrs, realign

MARKUP = "coref_markup"  # an empty group, whose attrs hold the kind of "markup" and, once it was read, the "prose"
_ATTRIBUTES: list[Any] = ["TAG", "POS", "MORPH", "LEMMA"]


def markup_of(doc: Doc) -> str | None:
    """The kind of markup that the Doc was given or read with."""
    return read_attrs(doc.spans[MARKUP]).get("markup") if MARKUP in doc.spans else None


def set_markup(doc: Doc, markup: str) -> None:
    """Say that this one Doc has markup, for a pipeline whose own `markup` is unset."""
    check_markup(markup)
    doc.spans[MARKUP] = SpanGroup(doc, name=MARKUP, attrs={"format": FORMAT, "markup": markup})


def find_prose(doc: Doc, markup: str, tokenizer: Callable[[str], Doc]) -> None:
    """Tell the prose from the markup, keep it on the Doc, and fit the Doc's tokens to it."""
    set_markup(doc, markup)
    prose = doc.spans[MARKUP].attrs["prose"] = read_prose(doc.text, markup)
    for key in list(doc.spans):
        realign(doc, key)
    fit_tokens(doc, prose, tokenizer)


def prose_doc(doc: Doc) -> Doc:
    """A copy with the signs of `text.markup.mask` for markup, or the Doc itself if it has none.

    Each token keeps its index and its offset. The host's parse and sentences are left out, as it took tags for words.
    """
    prose = doc.spans[MARKUP].attrs.get("prose") if markup_of(doc) else None
    if prose is None:
        return doc
    words, spaces = [], []
    for token in doc:
        end = token.idx + len(token)
        is_in_tag = bool(token.whitespace_) and prose[end - 1 : end + 1] == 2 * HIDDEN
        words.append(prose[token.idx : end + is_in_tag])
        spaces.append(bool(token.whitespace_) and not is_in_tag)
    copy = Doc(doc.vocab, words, spaces, user_data=doc.user_data)
    copy.from_array(_ATTRIBUTES, doc.to_array(_ATTRIBUTES))  # type: ignore[arg-type]
    copy.ents = [span for ent in doc.ents if plain((span := _moved(ent, copy)).text)]  # type: ignore[assignment]
    return copy


def copy_groups(doc: Doc, copy: Doc) -> None:
    """Give the `prose_doc` the Doc's span groups, such as its hints."""
    for key, spans in doc.spans.items():
        copy.spans[key] = SpanGroup(copy, name=spans.name, attrs=spans.attrs, spans=[_moved(s, copy) for s in spans])


def holds_code(copy: Doc, spans: Array) -> Array:
    """Whether there is code or an address in each of these (n, 2) token offsets of a `prose_doc`."""
    code = [token.i for token in copy if CODE in token.text] if MARKUP in copy.spans else []
    before, up_to_end = np.searchsorted(code, spans).T
    return up_to_end > before


def _moved(span: Span, doc: Doc) -> Span:
    return Span(doc, span.start, span.end, span.label, kb_id=span.kb_id, span_id=span.id)
