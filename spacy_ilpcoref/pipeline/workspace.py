"""What the components hand to each other about one Doc, apart from mentions and scores. None of it is ever saved."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from spacy.attrs import ORTH, SENT_START, SPACY, TAG
from spacy.tokens import Doc, SpanGroup
from spacy.training import Example

from ..annotations.coverage import Coverage, coverage_of
from ..annotations.gold import GoldMention, gold_mentions
from ..annotations.scores import read_mentions
from ..lang import LanguageData
from ..ml.encoding import Encoding
from ..scores import Array, in_text_order
from ..text.mentions import Mentions, describe_mentions
from ..text.words import Words, read_words
from .partial import known_pairs

WORKSPACE = "coref_workspace"


class Gradient(NamedTuple):
    """Where the scorers send their gradients in one training step."""

    d_vectors: Array  # (words, width), which each scorer adds to
    report: Callable[[object], None]  # a scorer calls it with itself when it is done


class Labelled(NamedTuple):
    """An example's gold mentions, with the other spans that the mention scorer took as entities of their own."""

    mentions: Mentions
    entities: Array
    labels: list[str]
    coverage: Coverage

    def known(self, antecedent: Array, anaphor: Array) -> Array:
        """Whether `entities` is right about each of these pairs, as far as the labels tell."""
        return known_pairs(self.mentions, self.entities >= 0, self.coverage, antecedent, anaphor)


@dataclass(eq=False)
class Workspace:
    """Holds for one state of a Doc's tokens and sentences. After a change, `workspace_of` gives an empty one."""

    words: Words
    encoding: Encoding | None = None
    encoder_id: str = ""  # of the encoder that made the encoding
    anchor: Encoding | None = None  # in fine-tuning, the encoding by the weights that it started from
    gradient: Gradient | None = None
    heads: dict[tuple[int, int], int] = field(default_factory=dict)  # in fine-tuning, the heads that stay as they were
    spurious: list[tuple[int, int]] = field(default_factory=list)  # the mention scorer's mistakes in this training step
    _mentions: tuple[bytes, Mentions] | None = None
    _gold: tuple[Doc, dict[tuple[int, int], GoldMention]] | None = None
    _labelled: Labelled | None = None

    def mentions(self, doc: Doc, language: LanguageData) -> Mentions:
        """The Doc's predicted mentions, which are described only once for all scorers."""
        spans, heads = read_mentions(doc, self.words)
        state = spans.tobytes() + heads.tobytes()
        if self._mentions is None or self._mentions[0] != state or self._mentions[1].language.data != language.data:
            self._mentions = (state, describe_mentions(self.words, spans, heads, language))
        return self._mentions[1]

    def gold(self, example: Example) -> dict[tuple[int, int], GoldMention]:
        """The example's gold mentions by their word offsets."""
        if self._gold is None or self._gold[0] is not example.reference:
            self._gold, self._labelled = (example.reference, gold_mentions(example, self.words)), None
        return self._gold[1]

    def labelled(self, example: Example, language: LanguageData) -> Labelled:
        """The mentions that the later scorers learn from."""
        gold = self.gold(example)
        if self._labelled is None:
            spans = in_text_order([*gold, *self.spurious])
            known = [gold.get(span, GoldMention(-1 - index, "", -1)) for index, span in enumerate(spans)]
            heads = np.array([self.heads.get(span, mention.head) for span, mention in zip(spans, known)])
            mentions = describe_mentions(self.words, np.array(spans, dtype=np.int32).reshape(-1, 2), heads, language)
            entities, labels = np.array([m.entity for m in known], dtype=int), [m.label for m in known]
            self._labelled = Labelled(mentions, entities, labels, coverage_of(example.reference))
        return self._labelled


class _Holder(SpanGroup):
    """An empty group. A Doc takes no other object that lives as long as it does and stays out of its saved form."""

    workspace: Workspace
    tokens: bytes


def workspace_of(doc: Doc) -> Workspace:
    """The Doc's workspace, which is made when first asked for."""
    holder, table = doc.spans.get(WORKSPACE), doc.to_array([ORTH, SPACY, SENT_START, TAG])
    tokens = table[:, :3].tobytes()
    if not isinstance(holder, _Holder) or holder.tokens != tokens:
        holder = doc.spans[WORKSPACE] = _Holder(doc, name=WORKSPACE)
        holder.workspace, holder.tokens = Workspace(read_words(doc)), tokens
    words = holder.workspace.words
    words.tags = table[words.tokens, 3]  # a tagger may stand between two scorers
    return holder.workspace
