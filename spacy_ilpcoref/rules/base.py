"""What a rule is, what it gets, and the ways of stating facts that several rules share."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import pairwise

from spacy.tokens import Doc, Span

from ..annotations.hints import trimmed
from ..scores import Facts, Link, Scores
from ..text.mentions import Mentions


class MentionSpans(list[Span]):
    """The first argument of a rule: the list of a Doc's mentions in text order, with what else is known of them."""

    def __init__(self, spans: Iterable[Span], *, doc: Doc, scores: Scores, described: Mentions) -> None:
        super().__init__(spans)
        self.doc, self.scores, self.described = doc, scores, described

    def numbers(self, spans: Sequence[Span]) -> list[int]:
        """The index of each of these spans, which the rule has asked for in its `required`."""
        index = {(start, end): i for i, (start, end) in enumerate(self.scores.spans.tolist())} if spans else {}
        return [index[trimmed(span)] for span in spans]


# A rule may also have a method `required(doc)`. The spans that it returns become mentions, whatever the scorers say.
# Those of a method `proposed(doc)` do too, unless the user supplies all mentions.
Rule = Callable[[MentionSpans, Facts], None]


def required_offsets(rules: Iterable[Rule], doc: Doc, *, are_given: bool = False) -> set[tuple[int, int]]:
    """The token offsets of the spans that some rule needs as mentions, or proposes unless the mentions `are_given`."""
    methods = ("required",) if are_given else ("required", "proposed")
    asking = (getattr(rule, name) for rule in rules for name in methods if hasattr(rule, name))
    return {trimmed(span) for ask in asking for span in ask(doc)}


def chains(identities: Mapping[int, Hashable], reason: str) -> list[Link]:
    """Links between each two successive mentions of one identity."""
    members: dict[Hashable, list[int]] = {}
    for mention in sorted(identities):
        members.setdefault(identities[mention], []).append(mention)
    return [Link(a, b, reason) for mentions in members.values() for a, b in pairwise(mentions)]


def identify(facts: Facts, identities: dict[int, str], reason: str) -> None:
    """State that mentions corefer if and only if they have the same identity, as far as the hints allow."""
    facts.grammar_must_link += chains(identities, reason)
    facts.grammar_attributes[reason] = identities
    facts.identified.update(identities)
