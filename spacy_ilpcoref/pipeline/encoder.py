"""`ilp_coref_encoder`: word vectors for the neural scorers. It leaves `doc.tensor` alone."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate

from ..annotations.corpus import source_of
from ..errors import SettingError
from ..ml.encoder import MAX_SCHEMES, Encoding
from ..ml.layers import Backprop
from ..ml.pieces import PieceTable
from ..scores import Array
from ..text.words import Words, read_words
from .base import Component, GetExamples


class Encoder(Component):
    """The scorers add their gradients to one array, which goes back through the model once, when next it is needed."""

    def __init__(self, vocab: Vocab, model: Model, name: str, *, scheme: str | None) -> None:
        super().__init__(vocab, model, name)
        self.scheme = scheme
        self._pending: tuple[Backprop, Array] | None = None

    def initialize(  # type: ignore[override]
        self,
        get_examples: GetExamples,
        *,
        nlp: Language | None = None,
        table: Any = None,
        schemes: list[str] | None = None,
    ) -> None:
        """`schemes` names the annotation guidelines among the training data, the default first."""
        if len(schemes or ()) > MAX_SCHEMES:
            raise SettingError(f"The encoder tells at most {MAX_SCHEMES} schemes apart. List fewer.")
        self.model.attrs["table"] = table
        self.model.initialize()
        self.cfg = {"schemes": list(schemes or ())}

    def scheme_number(self, scheme: str | None) -> int:
        self.require_trained()
        if scheme and scheme not in self.cfg["schemes"]:
            raise SettingError(
                f"The scorers know the schemes {self.cfg['schemes']}, not {scheme!r}. Choose among them."
            )
        return self.cfg["schemes"].index(scheme) if scheme else 0

    def _input(self, docs: Sequence[Doc], sources: Sequence[Doc]) -> tuple[list[Words], list[int]]:
        self.require_trained()
        names = [self.scheme or (source_of(doc, "scheme") if self.cfg["schemes"] else "") for doc in sources]
        return [read_words(doc) for doc in docs], [self.scheme_number(name) for name in names]

    def predict(self, docs: Iterable[Doc]) -> Encoding | None:
        docs = list(docs)
        inputs = self._input(docs, docs)
        return self.model.predict(inputs) if any(inputs[0]) else None

    def set_annotations(self, docs: Iterable[Doc], scores: Encoding | None) -> None:
        start = 0
        for words in map(read_words, docs):
            if scores is not None:
                words.shared["encoding"] = Encoding(*(part[start : start + len(words)] for part in scores))
            start += len(words)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        self._backprop()
        examples = list(examples)
        docs = [example.predicted for example in examples]
        texts, schemes = self._input(docs, [example.reference for example in examples])
        if any(texts):
            set_dropout_rate(self.model, drop)
            encoding, backprop = self.model.begin_update((texts, schemes))
            self.set_annotations(docs, encoding)
            gradient = np.zeros_like(encoding.vectors)
            for words, part in zip(texts, np.split(gradient, np.cumsum([len(words) for words in texts]))):
                words.shared["gradient"] = part
            self._pending = (backprop, gradient)
        if sgd:
            self.finish_update(sgd)
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        return losses

    def _backprop(self) -> None:
        """`Language.update` may ask us to finish before the scorers have run. Then the gradient waits a step."""
        if self._pending is not None and self._pending[1].any():
            self._pending[0](self._pending[1])
            self._pending = None

    def finish_update(self, sgd: Optimizer) -> None:
        self._backprop()
        for node in self.model.walk():
            if hasattr(node, "step"):
                node.step(sgd)
        self.model.finish_update(sgd)

    def get_state(self) -> dict[str, Any]:
        """Thinc passes over an attribute that it cannot serialise, so the table is saved beside the model."""
        return super().get_state() | {"table": self.model.attrs["table"].stored if self.cfg else None}

    def set_state(self, state: dict[str, Any]) -> None:
        super().set_state(state)
        self.model.attrs["table"] = state["table"] and PieceTable(state["table"])
