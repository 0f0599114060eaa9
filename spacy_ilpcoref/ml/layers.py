"""Small pieces that the architectures share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from thinc.api import Model, NumpyOps

from ..scores import Array

OPS = NumpyOps(use_blis=False)
Backprop = Callable[..., Any]


def weights(model: Model, *names: str) -> list[Array]:
    """The parameters of these names."""
    return [np.asarray(model.get_param(name)) for name in names]


def add_gradients(model: Model, **gradients: Any) -> None:
    """Add to the gradients of the named parameters."""
    for name, gradient in gradients.items():
        model.inc_grad(name, np.ascontiguousarray(gradient))  # type: ignore[arg-type]


def set_weights(model: Model, **values: Array) -> None:
    """Set the named parameters, in single precision."""
    for name, value in values.items():
        model.set_param(name, value.astype(np.float32))  # type: ignore[arg-type]


def normal(*shape: int, scale: float) -> Array:
    """Random weights with the deviation `scale`."""
    return np.random.normal(0.0, scale, shape)


def join(arrays: Sequence[Array]) -> Array:
    """Concatenate, with no copy of a single array."""
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def split_rows(rows: Array, counts: Sequence[int]) -> list[Array]:
    """The opposite of `join`: views with these numbers of rows."""
    ends = np.cumsum(counts).tolist()
    return [rows[end - count : end] for count, end in zip(counts, ends)]


def scatter(count: int, rows: Array, values: Array) -> Array:
    """The gradient of `table[rows]` for a table of `count` rows."""
    table = np.zeros((count, values.shape[1]), dtype=values.dtype)
    scatter_into(table, rows, values)
    return table


def scatter_into(table: Array, rows: Array, values: Array) -> None:
    """Add each row of `values` to its row of `table`, also where `rows` repeats."""
    if len(rows):
        OPS.scatter_add(table, np.ascontiguousarray(rows, dtype=np.int32), np.ascontiguousarray(values))  # type: ignore


def dropout_mask(model: Model, like: Array, is_train: bool, share: float = 1.0) -> Array | None:
    """A mask for `share` of the training config's dropout rate, or None when there is nothing to drop."""
    rate = model.attrs["dropout_rate"] * share if is_train else 0.0
    if not rate:
        return None
    random = np.random.default_rng(np.random.randint(2**31))
    keep = np.frombuffer(random.bytes(like.size), dtype=np.uint8).reshape(like.shape) >= round(rate * 256)
    return keep * like.dtype.type(1 / (1 - rate))


def masked(values: Array, mask: Array | None) -> Array:
    """Apply a mask from `dropout_mask`."""
    return values if mask is None else values * mask


def named_layers(**layers: Model) -> dict[str, Any]:
    """The arguments that give a Model these layers, each under its name for `get_ref`. Saved weights go by order."""
    return {"layers": list(layers.values()), "refs": layers}


def initialize_layers(model: Model, X: Any = None, Y: Any = None) -> None:
    """The `init` of a model that has no weights but those of its layers."""
    for layer in model.layers:
        layer.initialize()


def dense(inputs: int, outputs: int | None, *, scale: float = 1.0) -> Model:
    """Y = X W + b, where W starts with the deviation `scale` / sqrt(inputs)."""
    return Model(
        "dense",
        _dense,
        init=_init_dense,
        dims={"nI": inputs, "nO": outputs},
        params={"W": None, "b": None},
        attrs={"scale": scale},
        ops=OPS,
    )


def _init_dense(model: Model, X: Any = None, Y: Any = None) -> None:
    inputs, outputs = model.get_dim("nI"), model.get_dim("nO")
    set_weights(model, W=normal(inputs, outputs, scale=model.attrs["scale"] / np.sqrt(inputs)), b=np.zeros(outputs))


def _dense(model: Model, inputs: Array, is_train: bool) -> tuple[Array, Backprop]:
    matrix, bias = weights(model, "W", "b")
    outputs = inputs @ matrix
    outputs += bias

    def backprop(d_outputs: Array) -> Array:
        add_gradients(model, W=inputs.T @ d_outputs, b=d_outputs.sum(axis=0))
        return d_outputs @ matrix.T

    return outputs, backprop


def embedding(rows: int, width: int) -> Model:
    """From (total, rows): adds in place to `total` (n, width) what each line of `rows` (features, n) picks."""
    return Model("embedding", _embed, init=_init_embedding, dims={"nV": rows, "nO": width}, params={"E": None}, ops=OPS)


def _init_embedding(model: Model, X: Any = None, Y: Any = None) -> None:
    set_weights(model, E=normal(model.get_dim("nV"), model.get_dim("nO"), scale=0.05))


def _embed(model: Model, inputs: tuple[Array, Array], is_train: bool) -> tuple[Array, Backprop]:
    (total, rows), (table,) = inputs, weights(model, "E")
    for line in rows:
        total += table.take(line, axis=0)

    def backprop(d_total: Array) -> Array:
        d_table = np.zeros_like(table)
        for line in rows:
            scatter_into(d_table, line, d_total)
        add_gradients(model, E=d_table)
        return d_total

    return total, backprop
