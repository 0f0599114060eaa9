"""The pronouns of one entity agree."""

from dataclasses import dataclass

from spacy.util import registry

from ..errors import SettingError
from ..scores import Facts
from ..text.mentions import Mentions
from .base import MentionSpans


@registry.misc("spacy-ilpcoref.Agreement.v1")
@dataclass(frozen=True)
class Agreement:
    """No entity holds personal pronouns that differ in one of the `attributes`, which are "gender" and "number"."""

    attributes: list[str]

    def __post_init__(self) -> None:
        if not set(self.attributes) <= {"gender", "number"}:
            raise SettingError(f"agreement lists 'gender', 'number', both or neither, not {self.attributes}.")

    def __call__(self, mentions: MentionSpans, facts: Facts) -> None:
        for attribute in self.attributes:
            facts.grammar_attributes[f"{attribute} agreement"] = pronoun_values(mentions.described, attribute)


def pronoun_values(mentions: Mentions, attribute: str) -> dict[int, str]:
    """The "gender" or "number" of each personal pronoun. Neuter is left out: a ship or a dog may also be "she"."""
    values = {index: getattr(pronoun, attribute) for index, pronoun in mentions.pronouns.items() if pronoun.person}
    return {index: value for index, value in values.items() if value not in ("", "neuter")}
