"""A verb's object is its subject only if it is reflexive."""

from spacy.util import registry

from ..scores import Facts, Link
from .base import MentionSpans


@registry.misc("spacy-ilpcoref.Binding.v1")
class Binding:
    """In "John hurt himself" the two mentions are one entity, and in "John thanked him" they are not."""

    def __call__(self, mentions: MentionSpans, facts: Facts) -> None:
        clauses = mentions.described.clauses
        for index, pronoun in clauses.pronouns.items():
            if "reflexive" in pronoun.roles:
                if (subject := clauses.subject_of(index)) is not None and clauses.may_bind(subject, pronoun):
                    facts.grammar_must_link.append(Link(subject, index, "binding"))
            # Where speakers are confused, keeping "you" from "me" only splits them in the wrong place.
            elif (
                pronoun.person == "3"
                and clauses.is_object(index)
                and (subject := clauses.subject_of(index)) is not None
            ):
                facts.grammar_cannot_link.append(Link(subject, index, "binding"))
