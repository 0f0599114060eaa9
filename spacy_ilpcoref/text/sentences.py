"""Sentence boundaries, for a Doc that has none."""

from __future__ import annotations

import re
from collections.abc import Sequence

_SENTENCE_END = re.compile(r"[.!?。！？؟।]+")


def sentence_starts(texts: Sequence[str], segments: Sequence[int], paragraph: Sequence[bool]) -> list[bool]:
    """Whether each word starts a sentence. Closing brackets and quotation marks stay with the sentence before."""
    starts = []
    ended = ""
    for index, text in enumerate(texts):
        trails = text in ")]" or (text in "\"'" and index > 0 and segments[index] == segments[index - 1])
        if is_end := not text[0].isalnum() and _SENTENCE_END.fullmatch(text):
            starts.append(paragraph[index])
        else:  # after "?", "!" or a closing mark, a lowercase letter continues the sentence
            continues = (text[0].islower() and ended != ".") or text in ",;:"
            starts.append(paragraph[index] or (bool(ended) and not trails and not continues))
        ended = text if is_end else ended + text if ended and trails else ""
    return starts
