"""Changes that were made to the prose of a text, as they must be written into its markup."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable
from dataclasses import replace

from spacy.tokens import Span

from ..annotations.prose import markup_of
from ..text.markup.mask import HIDDEN, visible
from .resolved import Edit, Replacement, Rewriter

_MARKDOWN_SIGN = re.compile(r"[\\`*\[\]<|~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")


def read_out(prose: str) -> str:
    """Words of the prose as plain text."""
    return " ".join(visible(prose).split())


def write_in(text: str, *, source: str, prose: str, markup: str) -> str:
    """What to write for `text` in place of `source`, which reads as `prose`.

    Markup inside the replaced words stays, before the last new word: "<b>They</b> are" becomes "<b>Acme</b> is".
    """
    text = read_out(text)
    text = _MARKDOWN_SIGN.sub(r"\\\g<0>", text) if markup == "markdown" else html.escape(text, quote=False)
    hidden = (found.span() for found in re.finditer(f"{HIDDEN}+", prose))
    kept = "".join(source[start:end] for start, end in hidden)
    start, space, last = text.rpartition(" ")
    return start + kept + space + last if space else text + kept


def rewrite_source(span: Span, changes: Iterable[Replacement]) -> tuple[str, list[Replacement]]:
    """The text of a span with the changes that were made to the same span of its `prose_doc`, and their new offsets."""
    source, markup = span.text_with_ws if len(span) == len(span.doc) else span.text, markup_of(span.doc) or ""
    parts, records, done, length = [], [], 0, 0
    for change in changes:
        first, last = change.start - span.start_char, change.end - span.start_char
        original = source[first:last]
        text = write_in(change.text, source=original, prose=change.original, markup=markup)
        parts += [source[done:first], text]
        start = length + first - done
        done, length = last, start + len(text)
        records.append(replace(change, original=original, text=text, new_start=start, new_end=length))
    return "".join(parts) + source[done:], records


def rewrite(rewriter: Rewriter, span: Span, edits: Iterable[Edit]) -> tuple[str, list[Replacement]]:
    """A span's text after some edits, in the Doc's markup if it has any, and the replacements in it."""
    text, changes = rewriter.apply(span, edits)
    return rewrite_source(span, changes) if markup_of(span.doc) else (text, changes)
