"""Documents from a text whose mentions are given in characters."""

from __future__ import annotations

import re
from bisect import bisect_left
from functools import cache
from typing import Any

import spacy

from ..document import Document, Mention
from ..errors import FormatError
from .limits import MAX_TEXT


@cache
def _tokenizer() -> Any:
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    return nlp


def from_characters(name: str, text: str, mentions: list[Mention]) -> Document:
    """Tokenize a text whose mentions count characters, and split a token where a mention ends inside it.

    A blank line ends a sentence, as it does for the pipeline.
    """
    if len(text) > MAX_TEXT:
        raise FormatError(f"{name}: has {len(text):,} characters, over the limit of {MAX_TEXT:,}. Split it.")
    for mention in mentions:
        if not 0 <= mention.start < mention.end <= len(text) or text[mention.start : mention.end].isspace():
            raise FormatError(
                f"{name}: the mention {list(mention[:2])} holds no word of the text. Correct its offsets."
            )
    cuts = {offset for mention in mentions for offset in mention[:2]}
    document, starts, pending = Document(name), [], True
    for token in _tokenizer()(text):
        pending = pending or token.is_sent_start or bool(re.search(r"\n.*\n", token.text))
        start, end = token.idx, token.idx + len(token)
        for cut in () if token.is_space else sorted(cuts.intersection(range(start + 1, end)) | {end}):
            document.add_word(text[start:cut], starts_sentence=pending, space=text[cut : cut + 1].isspace())
            starts.append(start)
            start, pending = cut, False
    document.mentions = [
        m._replace(start=bisect_left(starts, m.start), end=bisect_left(starts, m.end)) for m in mentions
    ]
    return document.tidy()
