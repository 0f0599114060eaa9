"""`ilp_coref_encoder`: word vectors for the neural scorers. It leaves `doc.tensor` alone."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate

from ..annotations.corpus import source_of
from ..errors import SettingError
from ..ml.encoder import MAX_SCHEMES
from ..ml.encoding import EncoderInput, Encoding
from ..ml.layers import Backprop, split_rows
from ..ml.pieces import PieceTable
from ..scores import Array
from .base import Component, GetExamples, Scorer
from .host import is_running, updated_after
from .memory import Memory, shared_memory
from .workspace import Gradient, Workspace, workspace_of


@dataclass(eq=False)
class _Step:
    """A forward pass in training, whose gradient the scorers are still summing."""

    backprop: Backprop
    d_vectors: Array
    awaited: list[object]  # the scorers of the running pipeline that have not reported
    reported: bool = False
    optimizer: Optimizer | None = None  # set if the update was asked for before any scorer had run


def _by_doc(docs: Iterable[Doc], encoding: Encoding) -> Iterator[tuple[Workspace, Encoding]]:
    spaces = [workspace_of(doc) for doc in docs]
    counts = [len(space.words) for space in spaces]
    return zip(spaces, map(Encoding, split_rows(encoding.vectors, counts), split_rows(encoding.lexical, counts)))


class Encoder(Component):
    """Runs any model with the interface of `ml.encoding`.

    In training the scorers add their gradients to one array, which goes back through the model when the last has run.
    """

    def __init__(self, vocab: Vocab, model: Model, name: str, *, scheme: str | None) -> None:
        super().__init__(vocab, model, name)
        self.scheme = scheme
        self._step: _Step | None = None
        self._memory: Memory | None = None  # made by the first update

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
        self.model.attrs["table"] = table or self.model.attrs.get("table")  # `spacy debug data` initializes a source
        self._is_loaded, self._memory = False, None
        self.model.initialize()
        self.cfg = {"schemes": list(schemes or ()), "id": uuid4().hex}

    def scheme_number(self, scheme: str | None) -> int:
        """The place of an annotation scheme among those of the training data. None is the first."""
        self.require_trained()
        if scheme and scheme not in self.cfg["schemes"]:
            raise SettingError(
                f"The scorers know the schemes {self.cfg['schemes']}, not {scheme!r}. Choose among them."
            )
        return self.cfg["schemes"].index(scheme) if scheme else 0

    def _input(self, docs: Sequence[Doc], sources: Sequence[Doc]) -> EncoderInput:
        self.require_trained()
        names = [self.scheme or (source_of(doc, "scheme") if self.cfg["schemes"] else "") for doc in sources]
        return EncoderInput([workspace_of(doc).words for doc in docs], [self.scheme_number(name) for name in names])

    def predict(self, docs: Iterable[Doc]) -> Encoding | None:
        """One encoding of all the Docs' words, from one call of the model. None if they have no words."""
        self._finish_step()
        docs = list(docs)
        inputs = self._input(docs, docs)
        if not any(inputs.texts):
            return None
        memory = shared_memory() or (self._memory if self._memory and is_running(Language.evaluate) else None)
        if memory and self.model.attrs.get("frozen"):
            return memory.encode(self.model, inputs)
        return self.model.predict(inputs)

    def set_annotations(self, docs: Iterable[Doc], scores: Encoding | None) -> None:
        """Put each Doc's part of the encoding into its workspace."""
        if scores is not None:
            for space, part in _by_doc(docs, scores):
                space.encoding, space.encoder_id = part, self.cfg.get("id", "")

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Encode a batch for the scorers to learn from. The encoder has no loss of its own."""
        self._finish_step()
        examples = list(examples)
        docs = [example.predicted for example in examples]
        inputs = self._input(docs, [example.reference for example in examples])
        memory = self._memory = shared_memory() or self._memory or Memory()
        if any(inputs.texts) and self.model.attrs.get("frozen"):
            self.set_annotations(docs, memory.encode(self.model, inputs))
        elif any(inputs.texts):
            if (anchor := self.anchor(examples)) is not None:
                for space, part in _by_doc(docs, memory.encode(anchor, inputs)):
                    space.anchor = part
            set_dropout_rate(self.model, drop)
            encoding, backprop = self.model.begin_update(inputs)
            self.set_annotations(docs, encoding)
            later = updated_after(self)
            awaited: list[object] = [scorer for scorer in later if isinstance(scorer, Scorer) and scorer.reads_encoding]
            self._step = _Step(backprop, np.zeros_like(encoding.vectors), awaited)
            for doc, rows in zip(docs, split_rows(self._step.d_vectors, [len(words) for words in inputs.texts])):
                workspace_of(doc).gradient = Gradient(rows, self._hear_from)
        if sgd:
            self.finish_update(sgd)
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        """Update the weights. `Language.update` asks before the scorers have run, and then it follows the last one."""
        if self._step:
            self._step.optimizer = sgd
            self._finish_step()
        else:
            for node in self.model.walk():
                if hasattr(node, "step"):
                    node.step(sgd)
            self.model.finish_update(sgd)

    def _hear_from(self, scorer: object) -> None:
        if step := self._step:
            step.reported = True
            if scorer in step.awaited:
                step.awaited.remove(scorer)
                if not step.awaited:
                    self._finish_step()

    def _finish_step(self) -> None:
        """Also called before the weights are read, since a loop that calls each `update` itself awaits nobody."""
        if (step := self._step) and step.reported:
            self._step = None
            step.backprop(step.d_vectors)
            if step.optimizer:
                self.finish_update(step.optimizer)

    def get_state(self) -> dict[str, Any]:
        """Thinc passes over an attribute that it cannot serialise, so the table is saved beside the model."""
        self._finish_step()
        table = self.model.attrs.get("table") if self.cfg else None
        return super().get_state() | {"table": table and table.stored}

    def set_state(self, state: dict[str, Any]) -> None:
        super().set_state(state)
        self._memory = None
        self.model.attrs["table"] = state["table"] and PieceTable(state["table"])
