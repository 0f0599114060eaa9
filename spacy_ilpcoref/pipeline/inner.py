"""Where `ilp_coref` gets its scores: from a private pipeline that it loads late, or from the components before it."""

from __future__ import annotations

import threading
import warnings
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import Config

from ..errors import ScorerError, SettingError
from ..ml.bert_encoder import Runtime, layers_class
from .encoder import Encoder
from .mentions import MentionScorer
from .tuning import Tuning, read_tuning

WEIGHTS = Path(__file__).parent.parent / "weights"
BUNDLED = WEIGHTS / "bundled"
_BATCH_WORDS = 3000  # for the recurrent encoder, larger batches gain nothing and leave the cache
_LOADING = threading.RLock()


def find_scorers(source: str) -> Path:
    """The folder that a value of `scores` names. A user's own folder goes before the package's, except "bundled"."""
    if source == "bundled":
        return BUNDLED
    if (Path(source) / "config.cfg").is_file() or not source.isidentifier():
        return Path(source)
    return WEIGHTS / source if (WEIGHTS / source).is_dir() else Path(source)


class InnerPipeline:
    """The private components run on the host's Docs, and may write nothing but `doc.spans`."""

    def __init__(self, source: str, *, language: str, mentions: str | None, scheme: str | None, runtime: str) -> None:
        layers_class(runtime)
        self.runtime = runtime
        self.source, self.language, self.mentions, self.scheme = source, language, mentions, scheme
        self.upstream = source == "upstream"
        self._saved: dict[str, Any] | None = None
        self._components: dict[str, Any] | None = None
        self._tuning: Tuning | None = None
        self._config = ""
        if self.upstream and (mentions or scheme):
            raise SettingError(
                "With scores='upstream', set 'given' on ilp_coref_mentions and 'scheme' on ilp_coref_encoder, in place "
                "of 'mentions' and 'scheme' on ilp_coref."
            )
        if self.upstream and runtime != "numpy":
            raise SettingError("'runtime' applies to the scorers that ilp_coref loads. Set 'scores' to their folder.")
        if find_scorers(source).parent == WEIGHTS:
            self._require_language("en")

    def _require_language(self, trained: str) -> None:
        if trained != self.language:
            raise ScorerError(
                f"The scorers {self.source!r} are for the language {trained!r}, and this pipeline is for "
                f"{self.language!r}. Train scorers for it, and set 'scores' to their path."
            )

    @property
    def tuning(self) -> Tuning:
        """The decoder's weights and the calibration that belong to these scorers."""
        if self._tuning is None:
            self._tuning = Tuning() if self.upstream else read_tuning(find_scorers(self.source))
        return self._tuning

    @tuning.setter
    def tuning(self, tuning: Tuning) -> None:
        self._tuning = tuning

    @property
    def batch_words(self) -> int:
        """How many words the encoder wants to see at once."""
        encoders = (part for part in self.components.values() if isinstance(part, Encoder))
        return next((encoder.model.attrs.get("batch_words", _BATCH_WORDS) for encoder in encoders), _BATCH_WORDS)

    @property
    def loaded(self) -> list[Any]:
        """The components, or none if they have not been asked for."""
        return list((self._components or {}).values())

    @property
    def components(self) -> dict[str, Any]:
        """The components by name, which are loaded when first asked for."""
        with _LOADING:
            if self._components is None:
                self._components = {} if self.upstream else self._load()
                self._saved = None
            return self._components

    def _load(self) -> dict[str, Any]:
        folder = find_scorers(self.source)
        if self._saved is None and not (folder / "config.cfg").is_file():
            cure = "Set 'scores' to 'fast', 'bundled', 'upstream', or a folder from `spacy train`."
            raise ScorerError(
                f"{folder} has no config.cfg. {'Reinstall spacy-ilpcoref.' if folder.parent == WEIGHTS else cure}"
            )
        self._config = self._saved["config"] if self._saved else (folder / "config.cfg").read_text(encoding="utf-8")
        config = Config().from_str(self._config)
        self._require_language(config["nlp"]["lang"])
        # A bare Language spares the compiling of a tokenizer that would never run.
        inner = Language(Vocab(), create_tokenizer=lambda nlp: lambda text: Doc(nlp.vocab))
        components = {}
        for name in config["nlp"]["pipeline"]:
            settings = dict(config["components"][name])
            factory = settings.pop("factory")
            if factory == "ilp_coref":
                continue
            if others := set(inner.get_factory_meta(factory).assigns) - {"doc.spans"}:
                raise ScorerError(
                    f"{name!r} of {folder} sets {sorted(others)}, which private scorers may not. Add those components "
                    "to your own pipeline, and use scores='upstream'."
                )
            component: Any = inner.create_pipe(factory, name, config=settings)
            components[name] = component
            if self._saved and name in self._saved["components"]:
                component.from_bytes(self._saved["components"][name], exclude=["vocab"])
            elif not self._saved and hasattr(component, "from_disk"):
                component.from_disk(folder / name, exclude=["vocab"])
        self._configure(components)
        return components

    def _configure(self, components: dict[str, Any]) -> None:
        for kind, setting, value in ((MentionScorer, "given", self.mentions), (Encoder, "scheme", self.scheme)):
            owners = [component for component in components.values() if isinstance(component, kind)]
            if value is not None and not owners:
                raise SettingError(
                    f"The scorers {self.source!r} have no component that takes {value!r}. Leave it unset."
                )
            for owner in owners if value is not None else ():
                setattr(owner, setting, value)
        for encoder in (component for component in components.values() if isinstance(component, Encoder)):
            if "runtime" in encoder.model.attrs:
                encoder.model.attrs["runtime"] = Runtime(self.runtime)
                return
        if self.runtime != "numpy":
            raise SettingError(
                f"runtime={self.runtime!r} runs the bundled transformer, and these scorers have another encoder. "
                "Leave 'runtime' unset."
            )

    def run(self, docs: Sequence[Doc]) -> None:
        """Score a batch. Each component gets all its Docs in one call."""
        for component in self.components.values():
            if hasattr(component, "predict") and hasattr(component, "set_annotations"):
                component.set_annotations(docs, component.predict(docs))
            else:
                for doc in docs:
                    component(doc)

    def get_state(self) -> dict[str, Any]:
        """The weights themselves and their tuning, so that a saved pipeline keeps its scores in later releases."""
        return {"scorers": self._weights(), "tuning": asdict(self.tuning)}

    def _weights(self) -> dict[str, Any] | None:
        if self.upstream or self._saved is not None:
            return self._saved
        saved = {
            name: part.to_bytes(exclude=["vocab"])
            for name, part in self.components.items()
            if hasattr(part, "to_bytes")
        }
        return {"source": self.source, "config": self._config, "components": saved}

    def set_state(self, state: dict[str, Any]) -> None:
        """Take saved weights, unless `scores` names other ones. The default name does not count as naming any."""
        saved = state["scorers"]
        source = saved["source"] if saved else "upstream"
        self._saved, self._components, self._tuning = None, None, None
        if self.source == source or (saved and self.source == "bundled"):
            self._saved, self._tuning = saved, Tuning(**state.get("tuning", {}))
        else:
            warnings.warn(
                f"The data was saved with scores={source!r}, but this ilp_coref has scores={self.source!r} and keeps "
                f"those. To use the saved ones, create it with scores={source!r}.",
                stacklevel=2,
            )

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_saved": self._weights(), "_tuning": self.tuning, "_components": None}
