"""The pronouns and titles of one entity agree."""

from collections.abc import Iterator
from dataclasses import dataclass

from spacy.util import registry

from ..errors import SettingError
from ..lang.titles import PersonalName, is_abbreviated_title, is_couple, titled_name
from ..scores import Facts
from ..text.mentions import Mentions
from .base import MentionSpans


@registry.misc("spacy-ilpcoref.Agreement.v1")
@dataclass(frozen=True)
class Agreement:
    """No entity holds personal pronouns that differ in one of the `attributes`, which are "gender" and "number".

    A name with a title such as "Mr" or "Queen" has that title's gender, and "Miss Bell" is not "Mrs Bell".
    """

    attributes: list[str]

    def __post_init__(self) -> None:
        if not set(self.attributes) <= {"gender", "number"}:
            raise SettingError(f"agreement lists 'gender', 'number', both or neither, not {self.attributes}.")

    def __call__(self, mentions: MentionSpans, facts: Facts) -> None:
        for attribute in self.attributes:
            facts.grammar_attributes[f"{attribute} agreement"] = pronoun_values(mentions.described, attribute)
        if "gender" in self.attributes:
            names = dict(titled_names(mentions.described))
            facts.grammar_attributes["gender agreement"] |= {index: name.gender for index, name in names.items()}
            facts.grammar_attributes.update(_statuses(names))


def titled_names(mentions: Mentions) -> Iterator[tuple[int, PersonalName]]:
    """Each name whose title has a gender. A couple has a gender of its own, as it is neither of its members."""
    language, lowers, texts = mentions.language, mentions.words.lowers, mentions.words.texts
    starts, ends = mentions.starts.tolist(), mentions.ends.tolist()
    reach = dict(sorted(zip(starts, ends)))  # the furthest end from each start
    for index, (start, end, head) in enumerate(zip(starts, ends, mentions.heads.tolist())):
        title = start - 1 - (start > 1 and lowers[start - 1] == ".")
        if title >= 0 and reach.get(title, 0) < end and is_abbreviated_title(lowers[title], language):
            start = title  # the mention left it out
        is_name = index in mentions.names or is_abbreviated_title(lowers[start], language)  # as "mr holt" is
        if not is_name or index in mentions.pronouns:
            continue
        name = titled_name(lowers[start:end], texts[start:end], head - start, language)
        if is_couple(lowers[start:end], language):
            yield index, PersonalName((), "couple", "")
        elif name and name.gender:
            yield index, name


def _statuses(names: dict[int, PersonalName]) -> dict[str, dict[int, str]]:
    """Miss Bell is not Mrs Bell. She may become Mrs Holt, so each name has an attribute of its own."""
    found: dict[str, dict[int, str]] = {}
    for index, name in names.items():
        if name.status:
            found.setdefault(f"the titles of {' '.join(name.words).title()}", {})[index] = name.status
    return {reason: values for reason, values in found.items() if len(set(values.values())) > 1}


def pronoun_values(mentions: Mentions, attribute: str) -> dict[int, str]:
    """The "gender" or "number" of each personal pronoun. Neuter is left out: a ship or a dog may also be "she"."""
    values = {index: getattr(pronoun, attribute) for index, pronoun in mentions.pronouns.items() if pronoun.person}
    return {index: value for index, value in values.items() if value not in ("", "neuter")}
