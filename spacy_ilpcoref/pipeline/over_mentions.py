"""The base of the three scorers that read mentions."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example

from ..annotations.gold import gold_mentions
from ..annotations.scores import read_mentions
from ..scores import Array, in_text_order
from ..text.mentions import Mentions, describe_mentions
from ..text.words import read_words
from .base import Scorer


class Labelled(NamedTuple):
    """An example's gold mentions, with the mention scorer's mistakes on it as entities of their own."""

    mentions: Mentions
    entities: Array
    labels: list[str]


class MentionScorer(Scorer):
    def read(self, docs: Iterable[Doc]) -> list[Mentions]:
        docs = list(docs)
        self.encoded(docs)
        return [read_mentions(doc, self.language) for doc in docs]

    def labelled(self, examples: Iterable[Example]) -> list[Labelled]:
        return [self._labelled(example) for example in examples]

    def _labelled(self, example: Example) -> Labelled:
        words, gold = read_words(example.predicted), gold_mentions(example)
        cached = words.shared.get("labelled")
        if cached is None or cached[0] is not gold:
            spans = in_text_order([*gold, *words.shared.get("spurious", ())])
            heads = np.array([gold[span].head if span in gold else -1 for span in spans])
            mentions = describe_mentions(words, np.array(spans, dtype=np.int32).reshape(-1, 2), heads, self.language)
            entities = np.array([gold[span].entity if span in gold else -1 - i for i, span in enumerate(spans)])
            labels = [gold[span].label if span in gold else "" for span in spans]
            cached = words.shared["labelled"] = (gold, Labelled(mentions, entities, labels))
        return cached[1]


def split_rows(rows: Array, counts: Sequence[int]) -> list[Array]:
    ends = np.cumsum(counts).tolist()
    return [rows[end - count : end] for count, end in zip(counts, ends)]
