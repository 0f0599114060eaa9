"""`ilp_coref_attributes`: the gender, number and animacy of each mention's entity. This scorer is optional."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example

from ..annotations.scores import write_scores
from ..ml.attributes import ATTRIBUTE_SIZES, ATTRIBUTES, known_attributes
from ..scores import Array, log_softmax
from .base import GetExamples
from .classifiers import Classifier, cross_entropy


def _by_attribute(logits: Array) -> list[Array]:
    return np.split(logits, np.cumsum(ATTRIBUTE_SIZES)[:-1], axis=1)


class AttributeClassifier(Classifier):
    """One model whose outputs form a softmax for each attribute."""

    def prepare(self, get_examples: GetExamples) -> None:
        self.model.set_dim("nO", sum(ATTRIBUTE_SIZES))

    def set_annotations(self, docs: Iterable[Doc], scores: Sequence[Array]) -> None:
        """Write the probabilities as `attributes`."""
        for doc, rows in zip(docs, scores):
            parts = zip(ATTRIBUTES, _by_attribute(rows))
            write_scores(doc, attributes={name: np.exp(log_softmax(part)) for name, part in parts})

    def get_loss(  # type: ignore[override]
        self, examples: Iterable[Example], scores: Array, *, anchor: Array | None = None
    ) -> tuple[float, Array]:
        """Cross-entropy over the values that the gold entities show. The others keep those of the `anchor`."""
        found = self.labelled(examples)
        known = np.vstack([known_attributes(item.mentions.kinds, item.entities, item.labels) for item in found])
        anchors = [None] * len(ATTRIBUTES) if anchor is None else _by_attribute(anchor)
        losses, gradients = zip(*map(cross_entropy, _by_attribute(scores), known.T, anchors))
        return sum(losses), np.hstack(gradients)
