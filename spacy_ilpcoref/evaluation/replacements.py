"""How many of the replacements in resolved text are right, and how many pronouns they reach."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from spacy.tokens import Doc

from ..annotations.clusters import DEFAULT_PREFIX
from ..document import Member
from ..lang import Pronoun
from ..output.entities import Entities, entities_of
from ..output.resolved import Rewriter
from .analysis import calibration_error


class Outcome(NamedTuple):
    """What became of one third-person pronoun that has a name in the key, or that can be replaced."""

    pronoun: str  # its kind, such as "he" for "him"
    is_nameable: bool  # its gold entity has a mention that is no pronoun
    confidence: float | None  # None if it is replaced at no threshold
    is_default: bool  # it is replaced by default
    is_right: bool


class Key:
    """The gold entities of a reference Doc."""

    def __init__(self, reference: Doc) -> None:
        self.entities = entities_of(reference, DEFAULT_PREFIX)

    def entity(self, member: Member, *, exact: bool = True) -> int | None:
        """The gold entity of the mention with these edges. Unless `exact`, that of a mention with its head will do."""
        if exact or self.entities.namer.pronoun(member):
            return self.entities.index.by_span.get(member[:2], (None,))[0]
        return self.entities.named_by(member.start, member.end)

    def is_right(self, member: Member, main: Member, *, exact: bool = True) -> bool:
        """Whether a mention and the one that names it are in one gold entity."""
        entity = self.entity(member, exact=exact)
        return entity is not None and entity == self.entity(main, exact=exact)

    def has_parts(self, member: Member, found: Entities, cluster: int) -> bool:
        """Whether a mention's gold entity has the parts of a predicted cluster."""
        entity, parts = self.entity(member), {self.entity(found.main(part)) for part in found.parts(cluster)}
        return entity is not None and parts == set(self.entities.parts(entity))


def outcomes(reference: Doc, doc: Doc, *, exact: bool = True) -> Iterator[Outcome]:
    """The outcomes of a resolved Doc, which has the reference's tokens."""
    key, found = Key(reference), entities_of(doc, doc._.coref.prefix)
    namer, gold = found.namer, key.entities.index.members
    nameable = {m[:2]: m for ms in gold if not all(map(namer.pronoun, ms)) for m in ms}
    every = {edit.member[:2]: edit for edit in Rewriter(doc, found, min_confidence=0).edits(0, len(doc))}
    default = {edit.member[:2] for edit in Rewriter(doc, found).edits(0, len(doc))}
    for span in sorted(nameable.keys() | every.keys()):
        edit = every.get(span)
        if not (pronoun := namer.pronoun(edit.member if edit else nameable[span])) or pronoun.person != "3":
            continue
        confidence, is_right = None, False
        if edit:
            confidence = found.confidence(edit.cluster, edit.member)
            if found.name(edit.cluster):
                is_right = key.is_right(edit.member, found.main(edit.cluster), exact=exact)
            elif found.parts(edit.cluster):
                is_right = key.has_parts(edit.member, found, edit.cluster)
        yield Outcome(_kind(pronoun, found), span in nameable, confidence, span in default, is_right)


def _kind(pronoun: Pronoun, entities: Entities) -> str:
    """The subject pronoun of the same gender and number."""
    form = ("3", pronoun.gender, pronoun.number or "plural")
    known = entities.language.pronouns.items()
    return next((w for w, p in known if "subject" in p.roles and (p.person, p.gender, p.number) == form), "other")


def figures(found: Sequence[Outcome], threshold: float | None = None) -> dict[str, Any]:
    """The precision and reach at a threshold, or by default. A share of nothing is None."""
    if threshold is None:
        made = [outcome for outcome in found if outcome.is_default]
    else:
        made = [outcome for outcome in found if outcome.confidence is not None and outcome.confidence >= threshold]
    right, nameable = sum(outcome.is_right for outcome in made), sum(outcome.is_nameable for outcome in found)
    return {
        "replaced": len(made),
        "right": right,
        "pronouns": nameable,
        "precision": right / len(made) if made else None,
        "reach": sum(o.is_right and o.is_nameable for o in made) / nameable if nameable else None,
    }


def by_pronoun(found: Sequence[Outcome]) -> dict[str, dict[str, Any]]:
    """The default figures of each kind of pronoun, and of "all"."""
    kinds = sorted({outcome.pronoun for outcome in found})
    return {kind: figures([one for one in found if one.pronoun == kind]) for kind in kinds} | {"all": figures(found)}


def calibration(found: Sequence[Outcome]) -> float | None:
    """The calibration error of all replacements, whatever their confidence."""
    rows = [(outcome.confidence, outcome.is_right) for outcome in found if outcome.confidence is not None]
    return calibration_error(*np.array(rows, dtype=float).T) if rows else None
