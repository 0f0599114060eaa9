"""GUM's clusters, rewritten by its gold syntax to follow the OntoNotes guidelines, as training data."""

from __future__ import annotations

from dataclasses import replace

from ..document import Document, Mention
from ..errors import FormatError


def to_ontonotes(document: Document) -> Document:
    """Singletons stay, since they teach the mention scorer."""
    children: list[list[int]] = [[] for _ in document.words]
    for index, word in enumerate(document.syntax):
        if word.head != index:
            children[word.head].append(index)
    mentions = []
    for entity in document.entities():
        chain = 0
        for position, mention in enumerate(_kept(entity, document, children)):
            chain += position > 0 and _is_indefinite(mention, document, children)
            mentions.append(mention._replace(entity=f"{mention.entity}.{chain}"))
    return replace(document, mentions=mentions, scheme="ontonotes", notes=document.notes.copy()).tidy()


def _kept(entity: list[Mention], document: Document, children: list[list[int]]) -> list[Mention]:
    """Predicates and common-noun modifiers go, an appositive joins its anchor, and a clause shrinks to its verb."""
    kept: list[Mention] = []
    for mention in entity:
        if mention.head is None:
            continue
        word = document.syntax[mention.head]
        relations = {document.syntax[child].relation for child in children[mention.head]}
        clause = word.pos == "VERB" or any(
            mention.start <= child < mention.end and document.syntax[child].relation == "cop"
            for child in children[mention.head]
        )
        last = kept[-1] if kept else None
        if clause:
            kept.append(mention._replace(start=mention.head, end=mention.head + 1))
        elif word.relation == "appos" and last and mention.start - last.end <= 2:
            kept[-1] = last._replace(end=max(last.end, mention.end))
        elif not (
            (word.relation in ("compound", "amod") and word.pos != "PROPN")
            or word.relation == "expl"
            or (("cop" in relations and "case" not in relations) or word.relation == "xcomp")
            or (last and mention.end <= last.end and word.pos != "PRON")
        ):
            kept.append(mention)
    return kept


def _is_indefinite(mention: Mention, document: Document, children: list[list[int]]) -> bool:
    """An indefinite or generic mention never refers back."""
    if mention.head is None or document.syntax[mention.head].pos not in ("NOUN", "NUM"):
        return False
    determiners = [document.syntax[child] for child in children[mention.head] if child >= mention.start]
    return not any(
        word.relation == "nmod:poss" or any(mark in word.features for mark in ("Definite=Def", "PronType=Dem", "=Tot"))
        for word in determiners
    )


def with_singletons(ontogum: Document, gum: Document) -> Document:
    """OntoGUM's chains, which GUM's authors converted, with the singletons, heads and types that its files lack."""
    if len(ontogum.words) != len(gum.words):
        raise FormatError(f"OntoGUM and GUM differ in the words of {gum.name}. Fetch the corpora again.")
    types = {mention.head: mention.label for mention in gum.mentions}
    chains = []
    for mention in ontogum.mentions:
        inside = range(mention.start, mention.end)
        roots = [i for i in inside if gum.syntax[i].head not in inside or gum.syntax[i].head == i]
        head = next((i for i in roots if gum.syntax[i].pos != "PUNCT"), mention.start)
        chains.append(mention._replace(head=head, label=types.get(head, "")))
    singletons = [
        mention._replace(entity=f"single{number}")
        for number, mention in enumerate(to_ontonotes(gum).mentions)
        if not any(
            mention.head == other.head
            or mention.start < other.start < mention.end < other.end
            or other.start < mention.start < other.end < mention.end
            for other in chains
        )
    ]
    return replace(gum, mentions=chains + singletons, scheme="ontonotes", notes=gum.notes.copy()).tidy()
