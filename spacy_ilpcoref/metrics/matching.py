"""Head match and partial match, by which the CRAC shared tasks pair a response's mentions with the key's."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Hashable, Iterable
from typing import Literal

from ..document import Extent
from .assignment import best_pairs

Match = Literal["exact", "head", "partial"]


def matched(
    key: Iterable[Collection[Extent]], response: Iterable[Collection[Extent]], match: Match, *, singletons: bool = True
) -> tuple[list[list[Hashable]], list[list[Hashable]]]:
    """Both sides' clusters, in which two mentions are equal if they match. Each mention matches at most one other.

    With "head", the two have the same head. With "partial", the response's lies within the key's and holds its head.
    Equal mentions are paired first, and the rest so that they cover the largest share of the key's mentions.
    Singletons that do not count are removed beforehand, so they take no partner from a mention that counts.
    """
    key, response = ([members for members in side if singletons or len(members) > 1] for side in (key, response))

    def identity(mention: Extent) -> Extent:
        return mention if match == "head" else mention._replace(head=-1)

    partner: dict[Extent, Extent] = {}
    if match != "exact":
        gold, found = ({identity(m): m for members in side for m in members} for side in (key, response))
        partner = _partners(
            sorted(gold[name] for name in gold.keys() - found.keys()),
            sorted(found[name] for name in found.keys() - gold.keys()),
            match,
        )
    return (
        [[identity(mention) for mention in members] for members in key],
        [[identity(partner.get(mention, mention)) for mention in members] for members in response],
    )


def _partners(gold: list[Extent], found: list[Extent], match: Match) -> dict[Extent, Extent]:
    by_head = sorted(range(len(gold)), key=lambda index: gold[index].head)
    heads = [gold[index].head for index in by_head]
    similarity = {}
    for column, mention in enumerate(found):
        for first, last in [(mention.head, mention.head)] if match == "head" else mention.parts:
            for row in by_head[bisect_left(heads, first) : bisect_right(heads, last)]:
                if match == "head" or _lies_within(mention, gold[row]):
                    similarity[row, column] = _overlap(mention, gold[row]) / _overlap(gold[row], gold[row])
    return {found[column]: gold[row] for row, column in best_pairs(similarity)}


def _lies_within(inner: Extent, outer: Extent) -> bool:
    return all(any(start <= first and last <= end for start, end in outer.parts) for first, last in inner.parts)


def _overlap(one: Extent, other: Extent) -> float:
    shared = (min(a[1], b[1]) - max(a[0], b[0]) for a in one.parts for b in other.parts)
    return sum(length + 1 for length in shared if length >= 0)
