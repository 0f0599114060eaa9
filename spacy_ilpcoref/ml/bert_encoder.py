"""The transformer encoder that needs no PyTorch: a fine-tuned BERT whose weights are frozen at 8 bits."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from thinc.api import Model

from ..errors import SettingError
from ..scores import Array
from .bert import NumpyLayers, normalize
from .encoding import LEXICAL_WIDTH, EncoderInput, Encoding, lexical_vectors
from .layers import OPS, Backprop
from .pieces import PieceTable
from .windows import piece_input

RUNTIMES = ("numpy", "onnx")
_GROUP = 600  # pieces in one pass: enough for full speed in the products, and few enough for the cache
_STARTING = threading.Lock()
Layers = Callable[[Array, Sequence[int]], Array]


def layers_class(runtime: str) -> Callable[..., Layers]:
    """What runs the layers under this setting. A SettingError says if it is unknown or not installed."""
    if runtime not in RUNTIMES:
        raise SettingError(f"'runtime' is one of {RUNTIMES}, not {runtime!r}.")
    if runtime == "numpy":
        return NumpyLayers
    try:
        from .bert_onnx import OnnxLayers
    except ImportError as error:
        raise SettingError(
            f"runtime='onnx' needs the extra 'onnx' ({error}). Install spacy-ilpcoref[onnx], or use runtime='numpy'."
        ) from None
    return OnnxLayers


class Runtime:
    """The layers, made ready when first needed. Thinc does not save this, so saved weights run on either runtime."""

    def __init__(self, name: str = "numpy") -> None:
        self.name = name
        self._ready: tuple[object, Layers] | None = None

    def layers(self, weights: dict[str, Any]) -> Layers:
        """The function that runs these weights."""
        with _STARTING:
            if self._ready is None or self._ready[0] is not weights:
                self._ready = weights, layers_class(self.name)(weights["layers"], weights["heads"])
            return self._ready[1]

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return Runtime, (self.name,)


def build_bert_encoder(width: int, window: int) -> Model:
    """From an EncoderInput to an Encoding. A word's vector is the mean of its pieces.

    `attrs["weights"]` holds "layers" (see `bert.StoredLayer`), the number of "heads", the embeddings "positions" and
    "hints", and their "norm.weight" and "norm.bias".
    """
    attrs = {"weights": None, "table": None, "runtime": Runtime(), "batch_words": _GROUP, "frozen": True}
    return Model("ilpcoref_bert", _forward, init=_init, dims={"nO": width, "nW": window}, attrs=attrs, ops=OPS)


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    if model.attrs["weights"] is None:
        raise SettingError(
            "spacy-ilpcoref.BertEncoder.v1 is frozen, and cannot be trained from scratch. Take it from the shipped "
            "scorers with 'source', as the config from `ilpcoref init-config` does."
        )


def _groups(lengths: list[int]) -> Iterator[list[int]]:
    group: list[int] = []
    for length in lengths:
        if group and sum(group) + length > _GROUP * 1.3:
            yield group
            group = []
        group.append(length)
    yield group


def _forward(model: Model, inputs: EncoderInput, is_train: bool) -> tuple[Encoding, Backprop]:
    weights = model.attrs["weights"]
    table: PieceTable = model.attrs["table"]
    layers = model.attrs["runtime"].layers(weights)
    pieces = piece_input(*inputs, split=table.split, ends=table.window_ends(), window=model.get_dim("nW"))
    counts = np.bincount(pieces.words[pieces.words >= 0])
    vectors = np.zeros((len(counts), model.get_dim("nO")), dtype=np.float32)
    lexical = np.zeros_like(vectors[:, :LEXICAL_WIDTH])
    end = 0
    for lengths in _groups(pieces.lengths.tolist()):
        part = slice(end, end := end + sum(lengths))
        static = table.rows(pieces.ids[part])
        embedded = (
            static + weights["positions"][pieces.positions[part]] + weights["hints"][pieces.hints[:, part]].sum(0)
        )
        normalize(embedded.T, weights["norm.weight"][:, None], weights["norm.bias"][:, None])
        inside = pieces.words[part] >= 0
        words, firsts = np.unique(pieces.words[part][inside], return_index=True)
        vectors[words] += np.add.reduceat(layers(embedded, lengths)[inside], firsts) / counts[words, None]
        lexical[words] += np.add.reduceat(static[inside, :LEXICAL_WIDTH], firsts) / counts[words, None]
    return Encoding(vectors, lexical_vectors(lexical)), lambda d_vectors: None
