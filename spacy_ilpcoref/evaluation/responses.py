"""A response's documents beside those of its key, with the mentions of both on the key's words."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, zip_longest
from math import ceil, floor
from unicodedata import normalize

from ..document import Document, Extent, Syntax
from ..errors import FormatError
from ..formats.conll import name_and_part
from ..formats.trees import head_in_tree
from ..metrics import Evaluation, evaluate
from ..metrics.matching import Match, matched

Clusters = list[list[Extent]]
Warn = Callable[[str], None]


def paired(key: dict[str, Document], response: dict[str, Document], warn: Warn) -> dict[str, Document]:
    """The response's documents under the key's names. e2e-coref calls part 2 of a CoNLL document NAME_2."""

    def numbered(name: str) -> str:
        return "{}_{}".format(*name_and_part(name))

    if not key.keys().isdisjoint(response):
        return response
    for names in ({numbered(name): name for name in key}, {name: numbered(name) for name in response}):
        if renamed := {old: new for old, new in names.items() if old in response and new in key}:
            return {renamed.get(name, name): document for name, document in response.items()}
    if len(key) != len(response):
        return response
    warn("no document has a name of the key's, so they are paired in order")
    return dict(zip(key, response.values()))


def score_documents(
    pairs: Iterable[tuple[Document | None, Document | None]],
    *,
    match: Match = "exact",
    singletons: bool = True,
    warn: Warn = lambda message: None,
) -> Evaluation:
    """Score each (key, response). A document that is missing counts as empty."""
    sides = [_clusters(key, response, match, warn) for key, response in pairs]
    for index, name in enumerate(["key", "response"][: {"exact": 0, "partial": 1, "head": 2}[match]]):
        _require_heads([mention for side in sides for cluster in side[index] for mention in cluster], name, warn)
    with_heads = ([[[_with_head(m) for m in cluster] for cluster in side] for side in pair] for pair in sides)
    return evaluate(matched(key, response, match, singletons=singletons) for key, response in with_heads)


def _clusters(key: Document | None, response: Document | None, match: Match, warn: Warn) -> tuple[Clusters, Clusters]:
    gold, found = (_extents(side) if side else [] for side in (key, response))
    if key and response:
        found = _on_key_words(found, response, key, warn)
    if key and response and match == "head" and key.syntax:
        # CorefUD's scorer takes a CoNLL-U file at its word. No other format says that its heads follow UD's rules.
        heads = {(extent.parts, extent.cut): extent.head for _, extent in gold}
        for index, (entity, extent) in enumerate(found):
            if extent.head == -1 or not response.lines:
                head = heads.get((extent.parts, extent.cut), _tree_head(extent, key.syntax))
                found[index] = entity, extent._replace(head=head)
    return _grouped(gold), _grouped(found)


def _extents(document: Document) -> list[tuple[str, Extent]]:
    return list(document.extents) or [
        (m.entity, Extent(((m.start, m.end - 1),), -1 if m.head is None else m.head)) for m in document.mentions
    ]


def _grouped(extents: list[tuple[str, Extent]]) -> Clusters:
    """Of the mentions with one span, the first counts."""
    clusters: dict[str, list[Extent]] = {}
    seen = set()
    for entity, extent in extents:
        if (extent.parts, extent.cut) not in seen:
            seen.add((extent.parts, extent.cut))
            clusters.setdefault(entity, []).append(extent)
    return list(clusters.values())


def _tree_head(extent: Extent, syntax: Sequence[Syntax]) -> float:
    words = [word for first, last in extent.parts for word in range(ceil(first), floor(last) + 1)]
    head = head_in_tree(words, syntax)
    return -1 if head is None else head


def _on_key_words(
    extents: list[tuple[str, Extent]], response: Document, key: Document, warn: Warn
) -> list[tuple[str, Extent]]:
    """Where the two split the same text into other words, characters place the mentions."""
    ours, theirs = ([normalize("NFD", "".join(word.split())) for word in side.words] for side in (key, response))
    if len(ours) == len(theirs) and (ours == theirs or not any(ours) or not any(theirs)):
        return extents
    if "".join(ours) != "".join(theirs):
        different = [index for index, (one, other) in enumerate(zip_longest(ours, theirs)) if one != other]
        found, wanted = ("".join(side.words[different[0] :][:1]) for side in (response, key))
        first = f"at word {different[0] + 1}, with {found!r} for {wanted!r}"
        if len(ours) != len(theirs):
            raise FormatError(
                f"{key.name!r} has {len(theirs)} words, and {len(ours)} in the key, and the texts differ ({first}). "
                "Give both the same tokens."
            )
        warn(f"{key.name!r} differs from the key in {len(different)} of {len(ours)} words, first {first}")
        return extents
    bounds, offsets = ([0, *accumulate(map(len, side))] for side in (ours, theirs))

    def moved(extent: Extent) -> Extent:
        spans = [(offsets[ceil(first)], offsets[floor(last) + 1]) for first, last in extent.parts]
        parts = [(bisect_right(bounds, start) - 1, bisect_left(bounds, end) - 1) for start, end in spans]
        fits = all(start < end for start, end in spans) and spans == [(bounds[a], bounds[b + 1]) for a, b in parts]
        head = bisect_right(bounds, offsets[floor(extent.head)]) - 1 if extent.head >= 0 else -1
        return Extent(tuple(parts), head, () if fits else tuple(offset for span in spans for offset in span))

    return [(entity, moved(extent)) for entity, extent in extents]


def _require_heads(mentions: list[Extent], side: str, warn: Warn) -> None:
    known = Counter(mention.head != -1 for mention in mentions if mention.parts[0][0] != mention.parts[-1][1])
    if known[False] and not known[True]:
        raise FormatError(
            f"The {side}'s mentions have no heads, which this --match needs. Use --match exact, or a key in CoNLL-U "
            "with dependency trees, which give the heads of both sides."
        )
    if known[False]:
        warn(f"{known[False]} of the {side}'s mentions have no head, so their first word is taken for it")


def _with_head(mention: Extent) -> Extent:
    return mention if mention.head != -1 else mention._replace(head=mention.parts[0][0])
