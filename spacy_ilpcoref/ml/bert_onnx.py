"""The layers of `bert` on onnxruntime's 8-bit kernels. The graph is built in memory from the same weights."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from ..scores import Array
from .bert import EPSILON, StoredLayer
from .windows import GELU_SLOPE

_DOMAIN = "com.microsoft"
_LEAST_SIZE = 0.2  # the activation never falls below minus this


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def add(self, operator: str, *inputs: str | Array, outputs: int = 1, domain: str = _DOMAIN, **options: Any) -> Any:
        """Append a node, and give the name of its output, or a list of names."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        results = [f"node{len(self.nodes)}.{number}" for number in range(outputs)]
        self.nodes.append(helper.make_node(operator, names, results, domain=domain, **options))
        return results if outputs > 1 else results[0]

    def _constant(self, value: Array) -> str:
        self.constants.append(numpy_helper.from_array(value, f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def dense(self, inputs: str, layer: StoredLayer, name: str, *, signed: bool = True) -> str:
        """The kernel rounds all its inputs on one scale, so each piece is first divided by its largest value.

        Unless `signed`, no input is far below zero.
        """
        rows, scales, bias = (layer[f"{name}.{part}"] for part in ("rows", "scales", "bias"))
        largest = self.add("ReduceMax", self.add("Abs", inputs, domain="") if signed else inputs, domain="", axes=[2])
        size = self.add("Max", largest, np.array(_LEAST_SIZE, dtype=np.float32), domain="")
        product = self.add("DynamicQuantizeMatMul", self.add("Div", inputs, size, domain=""), rows.T, scales.ravel())
        return self.add("Add", self.add("Mul", product, size, domain=""), bias, domain="")

    def norm(self, inputs: str, residual: str, layer: StoredLayer, name: str) -> str:
        gain, bias = layer[f"{name}.weight"], layer[f"{name}.bias"]
        return self.add("SkipLayerNormalization", inputs, residual, gain, bias, epsilon=EPSILON)

    def model(self, output: str, width: int) -> bytes:
        """The graph from "embedded" to `output`, which both have the shape (1, pieces, width)."""
        shape = [1, "pieces", width]
        ends = ([helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)] for name in ("embedded", output))
        body = helper.make_graph(self.nodes, "bert", next(ends), next(ends), self.constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_DOMAIN, 1)]
        return helper.make_model(body, opset_imports=versions, ir_version=8).SerializeToString()


def _model(layers: Sequence[StoredLayer], heads: int) -> bytes:
    graph, states = _Graph(), "embedded"
    for layer in layers:
        parts = graph.add("Split", graph.dense(states, layer, "attend"), outputs=3, domain="", axis=2)
        seen = graph.add("MultiHeadAttention", *parts, num_heads=heads)
        states = graph.norm(graph.dense(seen, layer, "mix"), states, layer, "first_norm")
        hidden = graph.add("QuickGelu", graph.dense(states, layer, "expand"), alpha=GELU_SLOPE)
        states = graph.norm(graph.dense(hidden, layer, "contract", signed=False), states, layer, "second_norm")
    return graph.model(states, len(layers[0]["mix.bias"]))


def _saturates() -> bool:
    """Whether the quickest kernel clips its sums on this processor, as it does on an x86 without VNNI."""
    graph, ones = _Graph(), np.ones(64, dtype=np.float32)
    product = graph.add("DynamicQuantizeMatMul", "embedded", np.full((64, 64), 127, dtype=np.int8), ones)
    found = _session(graph.model(product, 64), exact=False).run(None, {"embedded": np.tile(ones, (1, 8, 1))})[0]
    return not np.allclose(found, 64 * 127, rtol=0.01)


def _session(model: bytes, *, exact: bool) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # it would keep a plan for every length of window
    options.add_session_config_entry("session.x64quantprecision", str(int(exact)))
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


class OnnxLayers:
    """Runs one window at a time on one thread, which keeps a forked process safe. Use processes for more cores."""

    def __init__(self, layers: Sequence[StoredLayer], heads: int) -> None:
        self.session = _session(_model(layers, heads), exact=_saturates())

    def __call__(self, embedded: Array, lengths: Sequence[int]) -> Array:
        """From (pieces, width) to (pieces, width), for windows of the given lengths."""
        windows = np.split(embedded, list(accumulate(lengths))[:-1])
        return np.concatenate([self.session.run(None, {"embedded": window[None]})[0][0] for window in windows])
