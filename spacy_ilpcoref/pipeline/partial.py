"""What partial labels tell about the spans and the pairs that they do not mark."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from ..annotations.coverage import Coverage
from ..lang import LanguageData
from ..scores import Array
from ..text.mentions import Kind, Mentions
from ..text.words import Words


def span_heads(head_scores: Array, widest: int) -> Array:
    """(words, widest): the word with the highest head score in the span of 1, 2, ... words from each word."""
    heads = np.repeat(np.arange(len(head_scores))[:, None], widest, axis=1)
    for extra in range(1, widest):
        best, last = heads[:, extra - 1], np.minimum(heads[:, 0] + extra, len(heads) - 1)
        heads[:, extra] = np.where(head_scores[last] > head_scores[best], last, best)
    return heads


def known_spans(marked: Iterable[tuple[int, int]], heads: Array, words: Words, language: LanguageData) -> Array:
    """(words, widest): the marked spans, and those that they rule out by crossing them or by having their head.

    `heads` is from `span_heads`. A coordination has the head of one of its members, and is no rival of it.
    """
    known, widest = np.zeros(heads.shape, dtype=bool), heads.shape[1]
    coordinators = np.cumsum([0, *(word in language.coordinators for word in words.lowers)])
    for start, end in marked:
        near = slice(max(start - widest, 0), end)
        starts = np.arange(len(heads))[near, None]
        ends = np.minimum(starts + np.arange(1, widest + 1), len(heads))
        crosses = ((starts < start) & (start < ends) & (ends < end)) | ((start < starts) & (end < ends))
        alike = coordinators[ends] - coordinators[starts] == coordinators[end] - coordinators[start]
        known[near] |= crosses | (alike & (heads[near] == heads[start, min(end - start, widest) - 1]))
    return known


def known_pairs(mentions: Mentions, marked: Array, coverage: Coverage, antecedent: Array, anaphor: Array) -> Array:
    """Whether the labels tell if each pair corefers.

    Even those who mark links alone pick a pronoun's antecedent from among the noun phrases before it, so the phrases
    that they passed over count against it.
    """
    if coverage >= Coverage.CHAINS:
        return np.ones(len(anaphor), dtype=bool)
    other = ~marked & ~_easily_left_out(mentions, marked)
    both = marked[antecedent] & marked[anaphor]
    passed_over = marked[anaphor] & other[antecedent]
    if coverage == Coverage.ENTITIES:
        return both | passed_over | (marked[antecedent] & other[anaphor])
    return both | (passed_over & (mentions.kinds[anaphor] > Kind.NAME))


def _easily_left_out(mentions: Mentions, marked: Array) -> Array:
    """The mentions that may be of a marked entity all the same: pronouns, predicates and repetitions."""
    lowers, copulas = mentions.words.lowers, mentions.language.copulas
    heads = [lowers[head] for head in mentions.heads.tolist()]
    repeated = {heads[index] for index in np.flatnonzero(marked)}
    repeated.update(word for index, name in mentions.names.items() if marked[index] for word in name.split())
    places = zip(heads, mentions.starts.tolist())
    loose = [head in repeated or not copulas.isdisjoint(lowers[max(start - 2, 0) : start]) for head, start in places]
    return np.array(loose, dtype=bool) | (mentions.kinds > Kind.NAME)
