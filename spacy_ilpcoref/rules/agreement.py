"""The pronouns and titles of one entity agree."""

from dataclasses import dataclass

from spacy.util import registry

from ..errors import SettingError
from ..lang.titles import read_name
from ..scores import Facts
from ..text.mentions import Mentions
from .base import MentionSpans


@registry.misc("spacy-ilpcoref.Agreement.v1")
@dataclass(frozen=True)
class Agreement:
    """No entity holds personal pronouns that differ in one of the `attributes`, which are "gender" and "number".

    A name with a title such as "Mr" or "Queen" has that title's gender.
    """

    attributes: list[str]

    def __post_init__(self) -> None:
        if not set(self.attributes) <= {"gender", "number"}:
            raise SettingError(f"agreement lists 'gender', 'number', both or neither, not {self.attributes}.")

    def __call__(self, mentions: MentionSpans, facts: Facts) -> None:
        for attribute in self.attributes:
            titled = title_genders(mentions.described) if attribute == "gender" else {}
            facts.grammar_attributes[f"{attribute} agreement"] = pronoun_values(mentions.described, attribute) | titled


def title_genders(mentions: Mentions) -> dict[int, str]:
    """The gender of each name whose title has one."""
    genders = {name: read_name(name, mentions.language).gender for name in set(mentions.names.values())}
    return {index: genders[name] for index, name in mentions.names.items() if genders[name]}


def pronoun_values(mentions: Mentions, attribute: str) -> dict[int, str]:
    """The "gender" or "number" of each personal pronoun. Neuter is left out: a ship or a dog may also be "she"."""
    values = {index: getattr(pronoun, attribute) for index, pronoun in mentions.pronouns.items() if pronoun.person}
    return {index: value for index, value in values.items() if value not in ("", "neuter")}
