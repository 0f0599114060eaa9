"""`ilp_coref_anaphoricity` and `ilp_coref_entity_type`, which are one classifier with different classes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example

from ..annotations.coverage import Coverage
from ..annotations.scores import write_scores
from ..ml.classifier import add_classes
from ..ml.layers import split_rows
from ..scores import Array, log_softmax
from ..text.mentions import Mentions
from .base import GetExamples, MentionLevelScorer
from .workspace import Labelled, workspace_of


def cross_entropy(logits: Array, classes: Array, anchor: Array | None = None) -> tuple[float, Array]:
    """The loss and its gradient. A row whose class is -1 has the logits `anchor` as its goal, or else no goal."""
    known, log_probabilities = classes >= 0, log_softmax(logits)
    goal = np.zeros_like(log_probabilities)
    goal[known, classes[known]] = 1
    if anchor is not None:  # it lacks the classes that were added since
        goal[~known, : anchor.shape[1]] = np.exp(log_softmax(anchor[~known]))
    gradient = np.exp(log_probabilities) * goal.sum(axis=1, keepdims=True) - goal
    return float((goal * (np.log(np.maximum(goal, 1e-30)) - log_probabilities)).sum()), gradient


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

    def get_loss(  # type: ignore[override]
        self, examples: Iterable[Example], scores: Array, *, anchor: Array | None = None
    ) -> tuple[float, Array]:
        """Cross-entropy over the mentions whose class is known. The others keep the classes of the `anchor`."""
        return cross_entropy(scores, self.instances(list(examples))[1], anchor)


class AnaphoricityClassifier(Classifier):
    """Whether a mention has an antecedent."""

    def prepare(self, get_examples: GetExamples) -> None:
        self.model.set_dim("nO", 2)

    def classes(self, labelled: Labelled) -> list[int]:
        first: dict[int, int] = {}
        classes = [int(first.setdefault(entity, i) != i) for i, entity in enumerate(labelled.entities.tolist())]
        if labelled.coverage < Coverage.CHAINS:  # an entity's first mark may have an unmarked antecedent
            for index in first.values():
                if not labelled.known(np.arange(index), np.full(index, index)).all():
                    classes[index] = -1
        return classes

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

    def adapt(self, examples: Sequence[Example]) -> None:
        """Add the types that the scorer does not have yet."""
        labels = {label for item in self.labelled(examples) for label in item.labels}
        if new := sorted(label for label in labels - {""} if self._number(label) < 0):
            self.cfg["labels"] = [*self.labels, *new]
            add_classes(self.model, len(new))

    def _number(self, label: str) -> int:
        """The place of a type among `labels`. One in capitals, such as "PERSON", also matches its lowercase form."""
        return next((self.labels.index(form) for form in (label, label.lower()) if form in self.labels), -1)

    def classes(self, labelled: Labelled) -> list[int]:
        numbers = {label: self._number(label) for label in set(labelled.labels)}
        return [numbers[label] for label in labelled.labels]

    def set_annotations(self, docs: Iterable[Doc], scores: Sequence[Array]) -> None:
        """Write the log-probabilities as `types`, and their `labels`."""
        for doc, rows in zip(docs, scores):
            write_scores(doc, types=rows, labels=list(self.labels))
