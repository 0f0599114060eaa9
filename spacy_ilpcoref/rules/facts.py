"""Gathers the facts about a Doc's mentions: the user's hints, the pipeline's settings, the host's entities, grammar."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from spacy.tokens import Doc, Span

from ..annotations.clusters import cluster_keys, read_clusters
from ..annotations.corpus import SPEAKERS
from ..annotations.gold import GOLD_PREFIX
from ..annotations.hints import BOUNDS, CANNOT_LINK, FIXED, MUST_LINK, hint_pairs, hint_spans, trimmed
from ..errors import HintError
from ..lang import Pronoun
from ..scores import Facts, Link, Scores
from ..text.mentions import Kind, Mentions
from ..text.words import Words, read_words
from . import grammar
from .names import character_links

_ENT_ODDS = 3.0  # the log-odds that the host's label adds to a type
Offsets = tuple[int, int]


@dataclass(frozen=True)
class Knowledge:
    """The settings of `ilp_coref` that state facts."""

    aliases: Sequence[Sequence[tuple[str, ...]]]  # each entity's names, as words
    ent_types: dict[str, str]
    kb_ids: bool
    agreement: Sequence[str]
    binding: bool
    recurring_names: int

    def alias_matches(self, words: Words) -> dict[Offsets, int]:
        """Each alias in the text, with its entity's number. Of overlapping ones the leftmost, then longest, counts."""
        names = {name: number for number, names in enumerate(self.aliases) for name in names}
        lengths, firsts = sorted({len(name) for name in names}, reverse=True), {name[0] for name in names}
        matches, free = {}, 0
        for start, text in enumerate(words.texts if names else ()):
            for length in lengths if text in firsts else ():
                if start >= free and (name := tuple(words.texts[start : start + length])) in names:
                    free = start + len(name)
                    matches[words.tokens.item(start), words.tokens.item(free - 1) + 1] = names[name]
        return matches

    def _ents(self, doc: Doc) -> list[Span]:
        wanted = doc.ents if self.ent_types or self.kb_ids else ()
        return [ent for ent in wanted if (ent.label_ in self.ent_types or self._kb_id(ent)) and ent.text.strip()]

    def _kb_id(self, ent: Span) -> str:
        return ent.kb_id_ if self.kb_ids and ent.kb_id_ != "NIL" else ""

    def required(self, doc: Doc) -> set[Offsets]:
        """The spans that must be mentions."""
        words = read_words(doc)
        spans = [span for key in (MUST_LINK, CANNOT_LINK, FIXED) for span in hint_spans(doc, key)]
        spans += [ent for ent in self._ents(doc) if self._kb_id(ent)]
        return {trimmed(words, span) for span in spans} | self.alias_matches(words).keys()

    def gather(self, doc: Doc, scores: Scores, mentions: Mentions, found: dict[int, Pronoun]) -> tuple[Scores, Facts]:
        """The scores hold every required span. They come back with the host's labels weighed in."""
        words, facts = mentions.words, Facts(texts=MentionTexts(doc, scores))
        number = {(start, end): index for index, (start, end) in enumerate(scores.spans.tolist())}
        for key, stated, name in (
            (MUST_LINK, facts.must_link, "must_link"),
            (CANNOT_LINK, facts.cannot_link, "cannot_link"),
        ):
            stated += [
                Link(number[trimmed(words, a)], number[trimmed(words, b)], name) for a, b in hint_pairs(doc, key)
            ]
        facts.must_link += _chains({number[span]: n for span, n in self.alias_matches(words).items()}, "an alias")
        _add_fixed(
            facts, scores, [(number[trimmed(words, span)], span.label_) for span in hint_spans(doc, FIXED)], found
        )
        if BOUNDS in doc.spans:
            facts.min_entities, facts.max_entities = (doc.spans[BOUNDS].attrs.get(key) for key in ("least", "most"))
        if turns := hint_spans(doc, SPEAKERS):
            places = words.from_tokens(np.array([(turn.start, turn.end) for turn in turns])).tolist()
            in_words = [(start, end, turn.label_) for (start, end), turn in zip(places, turns) if start < end]
            _add_identities(facts, grammar.participants(mentions, found, in_words), "speakers")
        if ents := self._ents(doc):
            _add_identities(facts, {number[trimmed(words, e)]: e.kb_id_ for e in ents if self._kb_id(e)}, "kb_id")
            scores = self._weigh_labels(scores, mentions, ents)
        for attribute in self.agreement:
            facts.grammar_attributes[f"{attribute} agreement"] = grammar.agreement(found, attribute)
        facts.names = {i: " ".join(mentions.strings[i]) for i in np.flatnonzero(mentions.kinds == Kind.NAME).tolist()}
        links = list(grammar.binding(mentions, found)) if self.binding else []
        if 0 < self.recurring_names <= len(facts.names):
            genders, titles = grammar.agreement(found, "gender"), mentions.language.titles
            links = [*character_links(facts.names, genders, scores, titles, self.recurring_names), *links]
        for link, together in links:
            (facts.grammar_must_link if together else facts.grammar_cannot_link).append(link)
        if cluster_keys(doc, GOLD_PREFIX):
            gold = {m[:2]: (n, m.label) for n, members in enumerate(read_clusters(doc, GOLD_PREFIX)) for m in members}
            known = [gold.get(span, (-1 - index, "")) for span, index in number.items()]
            facts.gold_entities, facts.gold_types = [entity for entity, _ in known], [label for _, label in known]
        return scores, facts

    def _weigh_labels(self, scores: Scores, mentions: Mentions, ents: Iterable[Span]) -> Scores:
        """An entity's label speaks for each mention whose head it holds."""
        types, heads = scores.types.copy(), mentions.words.tokens[mentions.heads]
        labels = np.full(int(mentions.words.tokens[-1]) + 1, -1)
        for ent in ents:
            if ent.label_ in self.ent_types:
                if self.ent_types[ent.label_] not in scores.labels:
                    raise HintError(f"ent_types names the type {self.ent_types[ent.label_]!r}. Use {scores.labels}.")
                labels[ent.start : ent.end] = scores.labels.index(self.ent_types[ent.label_])
        labelled = np.flatnonzero(labels[heads] >= 0)
        types[labelled, labels[heads[labelled]]] += _ENT_ODDS
        return replace(scores, types=types)


class MentionTexts(Sequence[str]):
    """Only messages need them, so they are made when asked for."""

    def __init__(self, doc: Doc, scores: Scores) -> None:
        self._doc, self._spans = doc, scores.spans

    def __len__(self) -> int:
        return len(self._spans)

    def __getitem__(self, index: int) -> str:  # type: ignore[override]
        start, end = self._spans[index].tolist()
        return self._doc[start:end].text


def _chains(identities: dict[int, object], reason: str) -> list[Link]:
    """Links between each two successive mentions of one identity."""
    members: dict[object, list[int]] = {}
    for mention, identity in sorted(identities.items()):
        members.setdefault(identity, []).append(mention)
    return [Link(a, b, reason) for mentions in members.values() for a, b in pairwise(mentions)]


def _add_identities(facts: Facts, identities: dict[int, str], reason: str) -> None:
    facts.grammar_must_link += _chains(dict(identities), reason)
    facts.grammar_attributes[reason] = identities


def _add_fixed(facts: Facts, scores: Scores, fixed: Iterable[tuple[int, str]], found: dict[int, Pronoun]) -> None:
    """A fixed gender or number also excludes the pronouns that disagree, but says nothing between two pronouns."""
    for mention, label in fixed:
        name, _, value = label.partition("=")
        if (other := facts.attributes.setdefault(name, {}).setdefault(mention, value)) != value:
            raise HintError(f"{facts.describe(mention, scores)} has the {name} {other!r} and {value!r}. Keep one.")
    for name in ("gender", "number"):
        values = facts.attributes.get(name, {})
        for value in sorted(set(values.values())):
            others = {i: f"not {value}" for i, pronoun in found.items() if getattr(pronoun, name) not in ("", value)}
            others = {i: text for i, text in others.items() if i not in values}
            facts.attributes[f"the fixed {name} {value}"] = others | {i: v for i, v in values.items() if v == value}
