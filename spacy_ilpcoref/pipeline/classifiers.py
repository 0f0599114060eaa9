"""`ilp_coref_anaphoricity` and `ilp_coref_entity_type`, which are one classifier with different classes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example

from ..annotations.scores import write_scores
from ..ml.layers import split_rows
from ..scores import Array, log_softmax
from ..text.mentions import Mentions
from .base import GetExamples, MentionLevelScorer
from .workspace import Labelled, workspace_of


def cross_entropy(logits: Array, classes: Array) -> tuple[float, Array]:
    """The loss and its gradient, over the rows whose class is not -1."""
    known = np.flatnonzero(classes >= 0)
    log_probabilities = log_softmax(logits)
    gradient = np.exp(log_probabilities) * (classes >= 0)[:, None]
    gradient[known, classes[known]] -= 1
    return -float(log_probabilities[known, classes[known]].sum()), gradient


class Classifier(MentionLevelScorer):
    """The base of the scorers that put each mention into a class."""

    def classes(self, labelled: Labelled) -> list[int]:
        """Each mention's right class, or -1 if it is unknown."""
        raise NotImplementedError

    def predict(self, docs: Iterable[Doc]) -> list[Array]:
        """Each Doc's (mentions, classes) log-probabilities."""
        texts, spaces = self.mentions(docs)
        logits = np.zeros((0, self.model.get_dim("nO")), dtype=np.float32)
        if filled := [index for index, mentions in enumerate(texts) if len(mentions)]:
            logits = self.model.predict(self.model_input([texts[i] for i in filled], [spaces[i] for i in filled]))
        return split_rows(log_softmax(logits), [len(mentions) for mentions in texts])

    def instances(self, examples: Sequence[Example]) -> tuple[list[Mentions], Array]:
        found = self.labelled(examples)
        return [item.mentions for item in found], np.array([c for item in found for c in self.classes(item)], dtype=int)

    def training_input(self, examples: Sequence[Example]) -> list[Mentions] | None:
        texts = [item.mentions for item in self.labelled(examples)]
        return texts if any(texts) else None

    def get_loss(self, examples: Iterable[Example], scores: Array) -> tuple[float, Array]:  # type: ignore[override]
        """Cross-entropy over the mentions whose class is known."""
        return cross_entropy(scores, self.instances(list(examples))[1])


class AnaphoricityClassifier(Classifier):
    """Whether a mention has an antecedent."""

    def prepare(self, get_examples: GetExamples) -> None:
        self.model.set_dim("nO", 2)

    def classes(self, labelled: Labelled) -> list[int]:
        first: dict[int, int] = {}
        return [int(first.setdefault(entity, i) != i) for i, entity in enumerate(labelled.entities.tolist())]

    def set_annotations(self, docs: Iterable[Doc], scores: Sequence[Array]) -> None:
        """Write the log-odds as `anaphoricity`."""
        for doc, rows in zip(docs, scores):
            write_scores(doc, anaphoricity=rows[:, 1] - rows[:, 0])


class EntityTypeClassifier(Classifier):
    """The type of a mention's entity. A corpus without types gives the one label ""."""

    @property
    def labels(self) -> tuple[str, ...]:
        """The types in the training data."""
        return tuple(self.cfg.get("labels", ()))

    def prepare(self, get_examples: GetExamples) -> None:
        labels = {
            mention.label
            for example in get_examples()
            for mention in workspace_of(example.predicted).gold(example).values()
        }
        self.cfg["labels"] = sorted(labels - {""}) or [""]
        self.model.set_dim("nO", len(self.labels), force=True)

    def classes(self, labelled: Labelled) -> list[int]:
        numbers = {label: number for number, label in enumerate(self.labels)}
        return [numbers.get(label, -1) for label in labelled.labels]

    def set_annotations(self, docs: Iterable[Doc], scores: Sequence[Array]) -> None:
        """Write the log-probabilities as `types`, and their `labels`."""
        for doc, rows in zip(docs, scores):
            write_scores(doc, types=rows, labels=list(self.labels))
