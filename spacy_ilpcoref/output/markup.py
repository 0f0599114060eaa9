"""Changes that were made to the prose of a text, as they must be written into its markup."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable
from dataclasses import replace

from spacy.tokens import Span

from ..annotations.prose import markup_of
from ..lang.tokens import Tokens
from ..text.markup.mask import HIDDEN, visible
from .resolved import Edit, Replacement, Rewriter

_MARKDOWN_SIGN = re.compile(r"[\\`*\[\]<|~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_HIDDEN_RUN = re.compile(f"{HIDDEN}+")


def _escaped(prose: str, markup: str) -> str:
    text = visible(prose)
    return _MARKDOWN_SIGN.sub(r"\\\g<0>", text) if markup == "markdown" else html.escape(text, quote=False)


def _write_in(edit: Edit, change: Replacement, source: str, tokens: Tokens, markup: str) -> str:
    """What to write in place of `source`, which reads as `change.original`.

    Each word changes where it stands, so the tags, line breaks and times of cues between the words stay.
    """
    if not edit.words:
        return source + _escaped(change.text[len(change.original) :], markup)
    parts, done = [], 0
    for token, word in sorted(edit.words.items()):
        start, end = (offset - change.start for offset in tokens.word_range(token))
        gap = source[done:start]
        tags = (source[slice(*found.span())] for found in _HIDDEN_RUN.finditer(change.original, start, end))
        parts += [gap if word else _markup_in(gap, change.original[done:start]), _escaped(word, markup), *tags]
        done = end
    return "".join(parts) + source[done:]


def _markup_in(gap: str, prose: str) -> str:
    """What must stay of the gap before a word that is dropped."""
    return "" if gap.isspace() else "".join(sign for sign, read in zip(gap, prose) if not sign == read == " ")


def rewrite(rewriter: Rewriter, span: Span, edits: Iterable[Edit]) -> tuple[str, list[Replacement]]:
    """A span's text after some edits, in the Doc's markup if it has any, and the replacements in it."""
    edits = list(edits)
    text, changes = rewriter.apply(span, edits)
    if not (markup := markup_of(span.doc)):
        return text, changes
    source = span.text_with_ws if len(span) == len(span.doc) else span.text
    parts, records, done, length = [], [], 0, 0
    for edit, change in zip(edits, changes):
        first, last = change.start - span.start_char, change.end - span.start_char
        original = source[first:last]
        text = _write_in(edit, change, original, rewriter.tokens, markup)
        parts += [source[done:first], text]
        start = length + first - done
        done, length = last, start + len(text)
        records.append(replace(change, original=original, text=text, new_start=start, new_end=length))
    return "".join(parts) + source[done:], records
