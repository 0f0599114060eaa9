"""`ilp_coref_pairwise`: scores pairs of mentions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model

from ..annotations.coverage import Coverage, coverage_of
from ..annotations.scores import write_scores
from ..errors import SettingError
from ..ml.layers import join, split_rows
from ..ml.pairs import Pairs, candidate_pairs
from ..scores import Array, antecedent_probabilities, sigmoid
from ..text.mentions import Mentions
from .base import MentionLevelScorer


class PairwiseScorer(MentionLevelScorer):
    """Scores each mention with the `window` mentions before it: as its antecedent, and as the same entity."""

    def __init__(
        self, vocab: Vocab, model: Model, name: str, *, window: int | None, loss_weight: float, scorer: Callable | None
    ) -> None:
        if window is not None and window < 1:
            raise SettingError(f"The window of {name!r} is a positive number of mentions, or null for all: {window}.")
        super().__init__(vocab, model, name, loss_weight=loss_weight, scorer=scorer)
        self.window = window

    def _pairs(self, texts: Sequence[Mentions]) -> tuple[Pairs, list[tuple[Array, Array]]]:
        """The pairs of the whole batch, and of each text."""
        each = [candidate_pairs(mentions, self.window) for mentions in texts]
        shifts = np.cumsum([0] + [len(mentions) for mentions in texts[:-1]], dtype=np.int32)
        antecedent, anaphor = (
            join([pairs[side] + shift if shift else pairs[side] for pairs, shift in zip(each, shifts)])
            for side in (0, 1)
        )
        return Pairs([mentions for mentions in texts if len(mentions.words)], antecedent, anaphor), each

    def predict(self, docs: Iterable[Doc]) -> list[dict[str, Array]]:
        """Each Doc's scored pairs, with their logits `rank` and `pair`."""
        texts, spaces = self.mentions(docs)
        (pairs, each), logits = self._pairs(texts), np.zeros((0, 2), dtype=np.float32)
        if len(pairs.anaphor):
            logits = self.model.predict(self.model_input(pairs, spaces))
        return [
            {"antecedent": antecedent, "anaphor": anaphor, "rank": rows[:, 0], "pair": rows[:, 1]}
            for (antecedent, anaphor), rows in zip(each, split_rows(logits, [len(anaphor) for _, anaphor in each]))
        ]

    def set_annotations(self, docs: Iterable[Doc], scores: Sequence[dict[str, Array]]) -> None:
        """Write the pairs and their logits."""
        for doc, arrays in zip(docs, scores):
            write_scores(doc, **arrays)

    def instances(self, examples: Sequence[Example]) -> tuple[Pairs, Array]:
        found = self.labelled(examples)
        pairs = self._pairs([item.mentions for item in found])[0]
        entities = join([item.entities for item in found])
        return pairs, entities[pairs.antecedent] == entities[pairs.anaphor]

    def training_input(self, examples: Sequence[Example]) -> Pairs | None:
        pairs = self.instances(examples)[0]
        return pairs if len(pairs.anaphor) else None

    def is_fully_labelled(self, examples: Sequence[Example]) -> bool:
        return all(coverage_of(example.reference) >= Coverage.CHAINS for example in examples)

    def get_loss(  # type: ignore[override]
        self, examples: Iterable[Example], scores: Array, *, anchor: Array | None = None
    ) -> tuple[float, Array]:
        """`rank` maximises the summed probability of the right antecedents, and `pair` is logistic.

        A pair that the labels leave unknown is no rival of a right antecedent. Elsewhere the `anchor` is its goal.
        """
        found, before = self.labelled(examples), scores if anchor is None else anchor
        pairs, each = self._pairs([item.mentions for item in found])
        anaphor, count, entities = pairs.anaphor, int(pairs.anaphor[-1]) + 1, join([item.entities for item in found])
        same = entities[pairs.antecedent] == entities[anaphor]
        known = join([item.known(*ends) for item, ends in zip(found, each)])
        linked = np.bincount(anaphor, same, count) > 0

        rank = np.where(known | ~linked[anaphor], scores[:, 0], -np.inf)
        probability, none = antecedent_probabilities(rank, anaphor, count)
        right = np.maximum(np.bincount(anaphor, probability * same, count), 1e-300)
        guess, no_guess = antecedent_probabilities(np.where(known, -np.inf, before[:, 0]), anaphor, count)
        goal = np.where(linked[anaphor], probability * same / right[anaphor], guess)
        guessed = ~known & ~linked[anaphor]
        loss = -np.log(np.where(linked, right, none / no_guess)).sum()
        loss += (guess * (before[:, 0] - scores[:, 0]))[guessed].sum()

        # An anaphor has many pairs and one ranking, so its pairs share a fixed weight.
        weight = np.minimum(0.25, 6 / np.bincount(anaphor)[anaphor])
        truth = np.where(known, same, sigmoid(before[:, 1]))
        loss += (weight * (np.logaddexp(0, scores[:, 1]) - truth * scores[:, 1])).sum()
        gradient = np.stack([probability - goal, weight * (sigmoid(scores[:, 1]) - truth)], axis=1)
        return float(loss), gradient.astype(scores.dtype)
