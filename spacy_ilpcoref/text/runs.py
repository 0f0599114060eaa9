"""Long runs without white space, such as minified scripts. spaCy takes quadratic time or more in each."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import pairwise

from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

LONGEST_RUN = 300
_RUN = re.compile(rf"(?<!\S)\S{{{LONGEST_RUN + 1},}}")
# A piece ends before a tag if it can, and else outside a word. One long token would be as slow, in `like_url`.
_PIECE = re.compile(rf".{{1,{LONGEST_RUN}}}(?=<|$)|.{{1,{LONGEST_RUN}}}(?=\W)|.{{{LONGEST_RUN}}}")


def tokenize(text: str, tokenizer: Callable[[str], Doc]) -> Doc:
    """The tokenizer's Doc, with each longer run read in pieces. A custom tokenizer gets the whole text."""
    runs = _RUN.finditer(text) if isinstance(tokenizer, Tokenizer) else ()
    cuts = [
        piece.start() for run in runs for piece in _PIECE.finditer(text, *run.span()) if piece.start() > run.start()
    ]
    if not cuts:
        return tokenizer(text)
    parts = [tokenizer(text[start:end]) for start, end in pairwise([0, *cuts, len(text)])]
    return Doc.from_docs(parts, ensure_whitespace=False, attrs=["NORM"])
