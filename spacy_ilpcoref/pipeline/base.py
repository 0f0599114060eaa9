"""What our trainable components share: saving, and training on the encoder's vectors."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate

from ..errors import ScorerError, SettingError
from ..formats.files import replacing
from ..lang import LanguageData, packaged_language, read_language
from ..text.words import Words, read_words

FORMAT = 1  # of every saved component
GetExamples = Callable[[], Iterable[Example]]


def seal(content: dict[str, Any]) -> bytes:
    body = srsly.msgpack_dumps(content)
    return srsly.msgpack_dumps({"format": FORMAT, "checksum": zlib.crc32(body), "body": body})


def unseal(data: bytes, origin: object) -> dict[str, Any]:
    cure = "Reinstall spacy-ilpcoref if these are its own weights, or else restore the file or train again."
    try:
        sealed = srsly.msgpack_loads(data)
        version, intact = int(sealed["format"]), zlib.crc32(sealed["body"]) == sealed["checksum"]
    except (ValueError, KeyError, TypeError):
        version, intact = FORMAT, False
    if version > FORMAT:
        raise ScorerError(
            f"{origin} has format {version}, and this release reads up to {FORMAT}. Upgrade spacy-ilpcoref."
        )
    if not intact:
        raise ScorerError(f"{origin} is damaged. {cure}")
    return srsly.msgpack_loads(sealed["body"])


class Sealed:
    """Saving as one file with a format version and a checksum, from `get_state` and `set_state`."""

    name: str

    def get_state(self) -> dict[str, Any]:
        raise NotImplementedError

    def set_state(self, state: dict[str, Any]) -> None:
        raise NotImplementedError

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return seal(self.get_state())

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Any:
        self.set_state(unseal(bytes_data, f"The data of {self.name!r}"))
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        with replacing(Path(path) / "component.bin") as temporary:
            temporary.write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Any:
        file = Path(path) / "component.bin"
        self.set_state(unseal(file.read_bytes() if file.is_file() else b"", file))
        return self


class Component(Sealed, TrainablePipe):  # type: ignore[misc]
    """`cfg` holds what training decided, and is empty until then. Settings are attributes."""

    def __init__(self, vocab: Vocab, model: Model, name: str) -> None:
        self.vocab, self.model, self.name = vocab, model, name
        self.cfg: dict[str, Any] = {}

    def require_trained(self) -> None:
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
        self.cfg = state["cfg"]


class Scorer(Component):
    """A subclass turns examples into the model's input in `training_input`, and its output into a loss."""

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
        language = read_language(Path(language_data)) if language_data else packaged_language(self.vocab.lang)
        if language is None:
            raise SettingError(
                f"There are no word lists for the language {self.vocab.lang!r}. Write a language file, and set "
                f"language_data to its path under [initialize.components.{self.name}]."
            )
        self.cfg = {"language": language.data}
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

    def encoded(self, docs: Iterable[Doc]) -> list[Words]:
        """Each Doc's words, with the encoder's vectors if the model reads them."""
        self.require_trained()
        texts = [read_words(doc) for doc in docs]
        width = self.model.attrs.get("input_width")
        for words in texts:
            encoding = words.shared.get("encoding")
            if width and len(words) and (encoding is None or encoding.vectors.shape[1] != width):
                raise ScorerError(
                    f"{self.name!r} needs word vectors of the width {width}. Put 'ilp_coref_encoder' with that width "
                    "before it, with no change of tokens or sentences between them. A frozen encoder must be among "
                    "the annotating_components."
                )
        return texts

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        validate_examples(examples, f"{type(self).__name__}.update")
        texts = self.encoded(example.predicted for example in examples)
        examples = [example for example, words in zip(examples, texts) if len(words)]
        if not examples or hasattr(self.model, "fit") or (inputs := self.training_input(examples)) is None:
            return losses
        set_dropout_rate(self.model, drop)
        outputs, backprop = self.model.begin_update(inputs)
        loss, gradient = self.get_loss(examples, outputs)
        d_vectors = backprop(gradient)
        start = 0
        for words in texts:
            if d_vectors is not None and "gradient" in words.shared:
                words.shared["gradient"] += self.loss_weight * d_vectors[start : start + len(words)]
            start += len(words)
        if sgd:
            self.finish_update(sgd)
        losses[self.name] += loss
        return losses
