"""Chunks of a text that can be read alone, with no more replaced in them than that needs."""

from __future__ import annotations

from spacy.tokens import Span

from ..document import Member
from .entities import Entities, Part
from .markup import rewrite
from .resolved import Replacement, Rewriter


def resolve_chunk(rewriter: Rewriter, span: Span) -> tuple[str, list[Replacement], list[int]]:
    """A chunk's text, its replacements, and the clusters that it mentions.

    An entity is named at its first mention that can be replaced, unless the chunk has its name somewhere.
    """
    entities, mentions = rewriter.entities, rewriter.index.within(span.start, span.end)
    named: set[Part] = {cluster for cluster, member in mentions if _names(entities, cluster, member)}
    edits = []
    for edit in rewriter.edits(span.start, span.end):
        parts = entities.parts(edit.cluster)
        is_listed = all(p in named or (isinstance(p, Member) and span.start <= p.start < span.end) for p in parts)
        if edit.cluster not in named and not (parts and is_listed):
            edits.append(edit)
            named |= {edit.cluster, *parts}
    return (*rewrite(rewriter, span, edits), list(dict.fromkeys(cluster for cluster, _ in mentions)))


def _names(entities: Entities, cluster: int, member: Member) -> bool:
    """Whether a mention's head is a word of the name, as a surname is of a full name."""
    name, own, lowers = entities.name(cluster), entities.namer.name(member), entities.tokens.lowers
    if name is None or own is None:
        return False
    return lowers[own.head] in lowers[name.start : name.end] and (own.proper or not name.proper)
