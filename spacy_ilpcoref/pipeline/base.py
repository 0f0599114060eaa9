"""What our trainable components share: weights, word lists, and training on the encoder's vectors."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate

from ..annotations.coverage import Coverage, coverage_of, stated_coverage
from ..errors import ScorerError, SettingError
from ..lang import LanguageData, packaged_language, read_language
from ..ml.encoding import join_encodings
from ..ml.layers import split_rows
from ..text.mentions import Mentions
from .saving import SavedState
from .workspace import Labelled, Workspace, workspace_of

GetExamples = Callable[[], Iterable[Example]]


class Component(SavedState, TrainablePipe):  # type: ignore[misc]
    """`cfg` holds what training decided, and is empty until then. Settings are attributes."""

    def __init__(self, vocab: Vocab, model: Model, name: str) -> None:
        self.vocab, self.model, self.name = vocab, model, name
        self.cfg: dict[str, Any] = {}
        self._is_loaded = False
        self._anchor: Model | None = None

    def anchor(self, examples: Sequence[Example]) -> Model | None:
        """The model as it was loaded, if the examples are for fine-tuning, which they are if they state a coverage.

        Where their labels say nothing, the anchor's output is the target. So the unknown is neither learned as
        negative, nor left to drift while the rest is learned.
        """
        if not self._is_loaded:
            if any(coverage_of(example.reference) < Coverage.COMPLETE for example in examples):
                raise SettingError(
                    f"Partial labels need trained scorers to start from, and {self.name!r} is new. Take it from a "
                    "'source', as the config of `ilpcoref init-config` does, or set the coverage to 'complete'."
                )
        elif any(stated_coverage(example.reference) is not None for example in examples):
            if self._anchor is None:
                self._anchor = self.model if self.model.attrs.get("frozen") else deepcopy(self.model)
            return self._anchor
        return None

    def require_trained(self) -> None:
        """Raise a ScorerError unless the component was initialized or loaded."""
        if not self.cfg:
            raise ScorerError(
                f"{self.name!r} is untrained. Train it with `spacy train`, or for the bundled English scorers add "
                "only 'ilp_coref'."
            )

    def get_state(self) -> dict[str, Any]:
        return {"cfg": self.cfg, "model": self.model.to_bytes() if self.cfg else None}

    def set_state(self, state: dict[str, Any]) -> None:
        if state["model"] is not None:
            try:
                self.model.from_bytes(state["model"])
            except ValueError as error:
                raise ScorerError(
                    f"The weights of {self.name!r} fit another model. Use their config. ({error})"
                ) from None
        self.cfg, self._is_loaded, self._anchor = state["cfg"], bool(state["cfg"]), None


class Scorer(Component):
    """The base of the scorers. A subclass gives the model its input in `training_input`, and defines the loss."""

    def __init__(self, vocab: Vocab, model: Model, name: str, *, loss_weight: float, scorer: Callable | None) -> None:
        super().__init__(vocab, model, name)
        self.loss_weight, self.scorer = loss_weight, scorer
        self._language: LanguageData | None = None

    @property
    def language(self) -> LanguageData:
        """The word lists that it was trained with."""
        self.require_trained()
        if self._language is None or self._language.data is not self.cfg["language"]:
            self._language = LanguageData(self.cfg["language"])
        return self._language

    def initialize(  # type: ignore[override]
        self, get_examples: GetExamples, *, nlp: Language | None = None, language_data: str | None = None
    ) -> None:
        """Start training. `language_data` is the path of a language file, if the package has none for the language."""
        language = read_language(Path(language_data)) if language_data else packaged_language(self.vocab.lang)
        if language is None:
            raise SettingError(
                f"There are no word lists for the language {self.vocab.lang!r}. Write a language file, and set "
                f"language_data to its path under [initialize.components.{self.name}]."
            )
        self.cfg = {"language": language.data, "encoder_id": None}  # any encoder will do until the first update
        self._is_loaded = False
        self.prepare(get_examples)
        self.model.initialize()
        if hasattr(self.model, "fit"):  # a convex model goes straight to its optimum
            self.model.fit(*self.instances(list(get_examples())))

    def prepare(self, get_examples: GetExamples) -> None:
        """Set the model's missing dimensions."""

    def instances(self, examples: Sequence[Example]) -> tuple[Any, Any]:
        """The model's input, and the right output, for the gold mentions."""
        raise NotImplementedError

    def training_input(self, examples: Sequence[Example]) -> Any:
        """The model's input, or None if there is nothing to learn from."""
        raise NotImplementedError

    @property
    def reads_encoding(self) -> bool:
        """Whether the model takes the encoder's vectors along with its input."""
        return bool(self.model.attrs.get("input_width"))

    def workspaces(self, docs: Iterable[Doc], *, training: bool = False) -> list[Workspace]:
        """Each Doc's workspace, checked to hold the encoding that the model was trained on, if it reads one."""
        self.require_trained()
        spaces, width = [workspace_of(doc) for doc in docs], self.model.attrs.get("input_width")
        for space in (space for space in spaces if width and len(space.words)):
            if space.encoding is None or space.encoding.vectors.shape[1] != width:
                raise ScorerError(
                    f"{self.name!r} needs word vectors of the width {width}. Put 'ilp_coref_encoder' with that width "
                    "before it, with no change of tokens or sentences between them. A frozen encoder must be among "
                    "the annotating_components."
                )
            if training:
                self.cfg["encoder_id"] = space.encoder_id
            elif self.cfg.get("encoder_id", "") not in (None, space.encoder_id):  # in format 1, both have no id
                raise ScorerError(
                    f"{self.name!r} was trained on the vectors of another encoder than the one before it. Take both "
                    "from one trained pipeline, or train them together."
                )
        return spaces

    def model_input(self, inputs: Any, spaces: Sequence[Workspace], *, for_anchor: bool = False) -> Any:
        """The inputs as the model takes them. They must cover all words of these workspaces."""
        if not self.reads_encoding:
            return inputs
        encodings = [(for_anchor and space.anchor) or space.encoding for space in spaces if len(space.words)]
        return inputs, join_encodings([encoding for encoding in encodings if encoding])

    def is_fully_labelled(self, examples: Sequence[Example]) -> bool:
        """Whether the labels give every output a goal, so that fine-tuning can spare the anchor's pass."""
        return False

    def adapt(self, examples: Sequence[Example]) -> None:
        """In fine-tuning, make room in the model for what is new in a batch."""

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Learn from a batch, and send the gradient of the word vectors to the encoder."""
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        validate_examples(examples, f"{type(self).__name__}.update")
        spaces = self.workspaces((example.predicted for example in examples), training=True)
        examples = [example for example, space in zip(examples, spaces) if len(space.words)]
        if examples and not hasattr(self.model, "fit") and (inputs := self.training_input(examples)) is not None:
            before = {}
            if (anchor := self.anchor(examples)) is not None and not self.is_fully_labelled(examples):
                before["anchor"] = anchor.predict(self.model_input(inputs, spaces, for_anchor=True))
                self.adapt(examples)
            set_dropout_rate(self.model, drop)
            outputs, backprop = self.model.begin_update(self.model_input(inputs, spaces))
            loss, gradient = self.get_loss(examples, outputs, **before)
            d_vectors = backprop(gradient)
            if self.reads_encoding:
                for space, part in zip(spaces, split_rows(d_vectors, [len(space.words) for space in spaces])):
                    if space.gradient:
                        space.gradient.d_vectors[:] += self.loss_weight * part
            if sgd:
                self.finish_update(sgd)
            losses[self.name] += loss
        if spaces and spaces[0].gradient:
            spaces[0].gradient.report(self)
        return losses


class MentionLevelScorer(Scorer):
    """The base of the three scorers that read mentions."""

    def mentions(self, docs: Iterable[Doc]) -> tuple[list[Mentions], list[Workspace]]:
        """Each Doc's predicted mentions, and its workspace."""
        docs = list(docs)
        spaces = self.workspaces(docs)
        return [space.mentions(doc, self.language) for doc, space in zip(docs, spaces)], spaces

    def labelled(self, examples: Iterable[Example]) -> list[Labelled]:
        """Each example's mentions to learn from."""
        return [workspace_of(example.predicted).labelled(example, self.language) for example in examples]
