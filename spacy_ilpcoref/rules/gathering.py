"""From scored mentions to what the decoder gets: the scores with the host's labels weighed in, and the facts."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
from spacy.tokens import Doc

from ..annotations.clusters import cluster_keys, read_clusters
from ..annotations.gold import GOLD_PREFIX
from ..errors import HintError
from ..scores import Facts, Scores
from ..text.mentions import Mentions
from .base import MentionSpans, Rule

_ENT_ODDS = 3.0  # the log-odds that the host's label adds to a type


def gather_facts(
    doc: Doc, scores: Scores, mentions: Mentions, rules: Iterable[Rule], *, least: int | None, most: int | None
) -> Facts:
    """Run the rules in order. `least` and `most` are the pipeline's bounds on the number of entities."""
    offsets = [(start, end) for start, end in scores.spans.tolist()]
    facts = Facts(texts=_MentionTexts(doc, scores), names=dict(mentions.names), min_entities=least, max_entities=most)
    if cluster_keys(doc, GOLD_PREFIX):
        gold = {m[:2]: (n, m.label) for n, members in enumerate(read_clusters(doc, GOLD_PREFIX)) for m in members}
        known = [gold.get(span, (-1 - index, "")) for index, span in enumerate(offsets)]
        facts.gold_entities, facts.gold_types = [entity for entity, _ in known], [label for _, label in known]
    spans = [doc[start:end] for start, end in offsets]
    for rule in rules:
        rule(MentionSpans(spans, doc=doc, scores=scores, described=mentions), facts)
    _require_indices(facts, len(spans))
    return facts


def _require_indices(facts: Facts, count: int) -> None:
    links = chain(facts.must_link, facts.cannot_link, facts.grammar_must_link, facts.grammar_cannot_link)
    attributes = chain(facts.attributes.items(), facts.grammar_attributes.items())
    for source, indices in chain(((link.reason, (link.first, link.second)) for link in links), attributes):
        for index in indices:
            if not (isinstance(index, int | np.integer) and 0 <= index < count):
                raise HintError(
                    f"The fact {source!r} names the mention {index!r}. Have its rule give a mention's place in the "
                    f"list that it gets, from 0 to {count - 1}."
                )


def weigh_labels(doc: Doc, scores: Scores, mentions: Mentions, ent_types: Mapping[str, str]) -> Scores:
    """Let the label of each span of `doc.ents` speak for the type of each mention whose head it holds."""
    ents = [ent for ent in doc.ents if ent.label_ in ent_types] if ent_types else []
    if not ents:
        return scores
    types, heads, labels = scores.types.copy(), mentions.words.tokens[mentions.heads], np.full(len(doc), -1)
    for ent in ents:
        if ent_types[ent.label_] not in scores.labels:
            raise HintError(f"ent_types names the type {ent_types[ent.label_]!r}. Use {scores.labels}.")
        labels[ent.start : ent.end] = scores.labels.index(ent_types[ent.label_])
    labelled = np.flatnonzero(labels[heads] >= 0)
    types[labelled, labels[heads[labelled]]] += _ENT_ODDS
    return replace(scores, types=types)


class _MentionTexts(Sequence[str]):
    """Only messages need them, so they are made when asked for."""

    def __init__(self, doc: Doc, scores: Scores) -> None:
        self._doc, self._spans = doc, scores.spans

    def __len__(self) -> int:
        return len(self._spans)

    def __getitem__(self, index: int) -> str:  # type: ignore[override]
        start, end = self._spans[index].tolist()
        return self._doc[start:end].text
