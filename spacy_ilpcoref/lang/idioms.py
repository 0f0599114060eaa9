"""Pronouns that must stay, whatever they are linked to: those of idioms and formulas, and pieces of longer words."""

from __future__ import annotations

from itertools import islice

from .data import LanguageData
from .tokens import Tokens

_CONTEXT = 9  # in words, on each side


def is_fixed(tokens: Tokens, index: int, language: LanguageData) -> bool:
    """Whether the pronoun at this token is part of a fixed expression or of a word.

    The patterns of the language file see the lowercase words around it, as in ". rides on <her> own .".
    """
    before = tokens.words[index - 1][-1] if tokens.is_attached(index) else " "
    after = tokens.words[index + 1][:1] if tokens.is_attached(index + 1) and not tokens.spellings[index].after else " "
    is_compound = after == "-" and tokens.texts[index + 1] == "-" and tokens.is_attached(index + 2)
    if before.isalnum() or after.isalnum() or "/" in (before, after) or is_compound:
        return True
    if before == "-" and tokens.texts[index - 1] == "-" and tokens.is_attached(index - 1):
        return True
    left, right = ([tokens.lowers[i] for i in islice(tokens.onward(index + step, step), _CONTEXT)] for step in (-1, 1))
    edges = [["."] if len(side) < _CONTEXT else [] for side in (left, right)]
    context = ["", *edges[0], *reversed(left), f"<{tokens.lowers[index]}>", *right, *edges[1], ""]
    return bool(language.rewriting.idioms.search(" ".join(context)))
