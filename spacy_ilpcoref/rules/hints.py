"""The hints that the user gave on one Doc."""

from spacy.tokens import Doc, Span

from ..annotations.hints import BOUNDS, CANNOT_LINK, FIXED, MUST_LINK, hint_pairs, hint_spans
from ..errors import HintError
from ..scores import Facts, Link
from .base import MentionSpans


class Hints:
    """States the Doc's links, fixed values and bounds. Every pipeline runs it, so it needs no registered name."""

    def required(self, doc: Doc) -> list[Span]:
        """Every span that a hint speaks of."""
        return [span for key in (MUST_LINK, CANNOT_LINK, FIXED) for span in hint_spans(doc, key)]

    def __call__(self, mentions: MentionSpans, facts: Facts) -> None:
        doc = mentions.doc
        facts.must_link += _links(mentions, MUST_LINK, "must_link")
        facts.cannot_link += _links(mentions, CANNOT_LINK, "cannot_link")
        _add_fixed(mentions, facts)
        if BOUNDS in doc.spans:  # they replace both of the pipeline's bounds
            facts.min_entities, facts.max_entities = (doc.spans[BOUNDS].attrs.get(key) for key in ("least", "most"))


def _links(mentions: MentionSpans, key: str, reason: str) -> list[Link]:
    ends = mentions.numbers([span for pair in hint_pairs(mentions.doc, key) for span in pair])
    return [Link(first, second, reason) for first, second in zip(ends[::2], ends[1::2])]


def _add_fixed(mentions: MentionSpans, facts: Facts) -> None:
    """A fixed gender or number also excludes the pronouns that disagree, but says nothing between two pronouns."""
    spans, pronouns = hint_spans(mentions.doc, FIXED), mentions.described.pronouns
    for mention, span in zip(mentions.numbers(spans), spans):
        name, _, value = span.label_.partition("=")
        if (other := facts.attributes.setdefault(name, {}).setdefault(mention, value)) != value:
            raise HintError(
                f"{facts.describe(mention, mentions.scores)} has the {name} {other!r} and {value!r}. Keep one."
            )
    for name in ("gender", "number"):
        values = facts.attributes.get(name, {})
        for value in sorted(set(values.values())):
            disagreeing = (i for i, pronoun in pronouns.items() if getattr(pronoun, name) not in ("", value))
            others = {i: f"not {value}" for i in disagreeing if i not in values}
            facts.attributes[f"the fixed {name} {value}"] = others | {i: v for i, v in values.items() if v == value}
