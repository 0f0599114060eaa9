"""`ilp_coref_mentions`: finds nested mentions and their heads."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model

from ..annotations.clusters import realign
from ..annotations.coverage import Coverage, coverage_of
from ..annotations.hints import hinted_offsets
from ..annotations.scores import offsets, write_mentions
from ..errors import SettingError
from ..lang.phrases import guess_head
from ..ml.layers import split_rows
from ..ml.spans import IMPOSSIBLE, SpanScores, select
from ..scores import CERTAIN, Array, in_text_order, log_softmax, sigmoid
from ..text.words import Words
from .base import Scorer
from .partial import known_spans, span_heads
from .workspace import workspace_of

_HEAD_WEIGHT = 0.3
_MARKS = re.compile(r"[:.,]?[*_~]+|[•◦▪‣●]")


class Found(NamedTuple):
    """One Doc's mentions, in token offsets."""

    spans: Array
    heads: Array
    logits: Array


class MentionScorer(Scorer):
    """Takes the spans whose probability is over `threshold`, or those of the group `given`, and all hinted spans."""

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        *,
        threshold: float,
        given: str | None,
        loss_weight: float,
        scorer: Callable | None,
    ) -> None:
        if not 0 < threshold < 1:
            raise SettingError(f"The threshold of {name!r} is a probability above 0 and below 1, not {threshold}.")
        if given is None and model.attrs.get("needs_given"):
            raise SettingError(f"The model of {name!r} finds no mentions. Set 'given' to the key of your span group.")
        super().__init__(vocab, model, name, loss_weight=loss_weight, scorer=scorer)
        self.threshold, self.given = threshold, given

    def predict(self, docs: Iterable[Doc]) -> list[Found]:
        """Each Doc's mentions, with their heads and log-odds."""
        docs = list(docs)
        spaces = self.workspaces(docs)
        texts, scores = [space.words for space in spaces], SpanScores(np.zeros((0, 1)), np.zeros(0))
        if filled := [words for words in texts if len(words)]:
            scores = self.model.predict(self.model_input(filled, spaces))
        return [self._find(doc, words, part) for doc, words, part in zip(docs, texts, _split(scores, texts))]

    def _find(self, doc: Doc, words: Words, scores: SpanScores) -> Found:
        required = hinted_offsets(doc)
        if self.given is not None:
            if self.given not in doc.spans:
                raise SettingError(f"Mentions are to come from doc.spans[{self.given!r}]. Set it on every Doc.")
            required.update(map(tuple, offsets(realign(doc, self.given)).tolist()))
        fixed = words.from_tokens(np.array(sorted(required))).tolist() if required else []
        chosen = {(start, end): CERTAIN for start, end in fixed if start < end}
        if self.given is None:
            chosen = select(_without_marks(_on_tokens(scores.spans, words), words), self.threshold, chosen)
        spans = in_text_order(chosen)
        head_scores = scores.heads.tolist()
        if self.model.attrs.get("needs_given"):
            heads = [guess_head(words.lowers, start, end, self.language) for start, end in spans]
        else:
            heads = [max(range(start, end), key=head_scores.__getitem__) for start, end in spans]
        in_tokens = words.to_tokens(np.array(spans, dtype=np.int32).reshape(-1, 2))
        return Found(in_tokens, words.tokens[heads], np.array([chosen[span] for span in spans], dtype=np.float32))

    def set_annotations(self, docs: Iterable[Doc], scores: Sequence[Found]) -> None:
        """Replace the mentions of each Doc, and with them all its scores."""
        for doc, found in zip(docs, scores):
            write_mentions(doc, found.spans, heads=found.heads, mention=found.logits)

    def training_input(self, examples: Sequence[Example]) -> list[Words]:
        return [workspace_of(example.predicted).words for example in examples]

    def get_loss(  # type: ignore[override]
        self, examples: Iterable[Example], scores: SpanScores, *, anchor: SpanScores | None = None
    ) -> tuple[float, SpanScores]:
        """Logistic loss over spans, and a softmax over each gold mention's words for its head.

        With an `anchor`, that gives the heads, and the probability of each span that the labels leave unknown.
        """
        examples = list(examples)
        texts = self.training_input(examples)
        truth = np.zeros_like(scores.spans)
        parts = zip(_split(scores, texts), _split(anchor or scores, texts), split_rows(truth, list(map(len, texts))))
        inside, right, offset = [], [], 0
        for example, words, (part, before, target) in zip(examples, texts, parts):
            space, widest = workspace_of(example.predicted), part.spans.shape[1]
            gold, is_partial = space.gold(example), coverage_of(example.reference) < Coverage.COMPLETE
            # The later scorers also learn from the other spans that we take, as they will meet such when predicting.
            others = [span for span in select(part.spans, 0.4, {}) if span not in gold]
            space.spurious = others if is_partial else others[: len(gold) // 3]
            if anchor is not None:
                space.heads = {span: span[0] + int(before.heads[slice(*span)].argmax()) for span in [*gold, *others]}
            if is_partial:
                known = known_spans(gold, span_heads(before.heads, widest), words, self.language)
                target[~known] = sigmoid(before.spans[~known])
            for (start, end), mention in gold.items():
                if end - start <= widest:
                    target[start, end - start - 1] = part.spans[start, end - start - 1] != IMPOSSIBLE
                    if not start <= (head := space.heads.get((start, end), mention.head)) < end:
                        head = guess_head(words.lowers, start, end, self.language)
                    inside.append((offset + start, offset + end))
                    right.append(offset + head)
            offset += len(words)
        loss = float((np.logaddexp(0, scores.spans) - truth * scores.spans).sum())
        d_heads = np.zeros_like(scores.heads)
        if inside:
            starts, ends = np.array(inside).T
            places = starts[:, None] + np.arange((ends - starts).max())
            valid = places < ends[:, None]
            log_probabilities = log_softmax(np.where(valid, scores.heads.take(places, mode="clip"), -np.inf))
            loss -= _HEAD_WEIGHT * float(log_probabilities[np.arange(len(right)), right - starts].sum())
            d_heads += np.bincount(places[valid], np.exp(log_probabilities[valid]), len(d_heads))
            d_heads -= np.bincount(right, minlength=len(d_heads))
        return loss, SpanScores(sigmoid(scores.spans) - truth, _HEAD_WEIGHT * d_heads)


def _split(scores: SpanScores, texts: Sequence[Words]) -> list[SpanScores]:
    counts = [len(words) for words in texts]
    return list(map(SpanScores, split_rows(scores.spans, counts), split_rows(scores.heads, counts)))


def _on_tokens(logits: Array, words: Words) -> Array:
    """Rule out the spans that start or end inside a merged token, and those that end on a trailer."""
    inside = words.tokens[1:] == words.tokens[:-1]
    if not inside.any():
        return logits
    inside = np.concatenate([[False], inside, np.zeros(logits.shape[1], dtype=bool)])
    may_end = np.zeros_like(inside)
    may_end[words.last_words(words.tokens)] = True
    starts = np.arange(len(logits))[:, None]
    return np.where(inside[starts] | ~may_end[starts + np.arange(logits.shape[1])], IMPOSSIBLE, logits)


def _without_marks(logits: Array, words: Words) -> Array:
    """Give the score of a span that starts or ends with a bullet or a mark of emphasis to the span without it."""
    marks = [index for index, text in enumerate(words.texts) if not text[0].isalnum() and _MARKS.fullmatch(text)]
    if not marks:
        return logits
    logits, widest = logits.copy(), logits.shape[1]
    for mark in marks:
        if mark + 1 < len(logits):
            logits[mark + 1, :-1] = np.maximum(logits[mark + 1, :-1], logits[mark, 1:])
        logits[mark] = IMPOSSIBLE
    for mark in reversed(marks):
        starts = np.arange(max(mark - widest + 1, 0), mark)
        logits[starts, mark - starts - 1] = np.maximum(logits[starts, mark - starts - 1], logits[starts, mark - starts])
        logits[starts, mark - starts] = IMPOSSIBLE
    return logits
