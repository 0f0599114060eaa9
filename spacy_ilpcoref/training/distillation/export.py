"""A trained PyTorch model as a pipeline of our thinc components, which gives the same scores."""

from __future__ import annotations

from typing import Any
from zlib import crc32

import numpy as np
import spacy
from spacy.language import Language
from thinc.api import Model
from torch import Tensor

from ...errors import SettingError
from ...lang import LanguageData
from ...ml.bert import MATRICES
from ...ml.layers import set_weights
from ...ml.pieces import quantize
from ...scores import Array
from .batches import MAX_WIDTH, PAIR_WINDOW
from .encoders import Recurrent, Transformer
from .passages import SCHEMES, TYPES
from .recipes import Learner


def _array(tensor: Tensor) -> Array:
    return np.ascontiguousarray(tensor.detach().float().cpu().numpy())


def _copy(model: Model, **modules: Any) -> None:
    """Give each named layer the weights of its twin."""
    for name, module in modules.items():
        layer = model.get_ref(name)
        if layer.name == "dense":
            set_weights(layer, W=_array(module.weight.T), b=_array(module.bias))
        elif layer.name == "embedding":
            set_weights(layer, E=_array(module.weight))
        elif layer.name == "bilstm":
            _copy_lstm(layer, module)
        else:
            _copy(layer, words=module.dense, features=module.features)


def _copy_lstm(layer: Model, directions: Any) -> None:
    """PyTorch has the candidate before the output gate, and its sigmoid(z) is our (1 + tanh(z / 2)) / 2."""

    def gates(name: str) -> Array:
        both = np.stack([np.atleast_2d(_array(getattr(lstm, f"{name}_l0")).T) for lstm in directions])
        enter, keep, candidate, show = np.split(both, 4, axis=2)
        return np.ascontiguousarray(np.concatenate([enter / 2, keep / 2, show / 2, candidate], axis=2))

    set_weights(layer, W=gates("weight_ih"), U=gates("weight_hh"), b=gates("bias_ih") + gates("bias_hh"))


def bert_weights(encoder: Transformer, window: int) -> dict[str, Any]:
    """The weights of `ml.bert_encoder`, with the large matrices at 8 bits."""
    layers = []
    for block in encoder.blocks:
        layer = {name: _array(value) for name, value in block.state_dict().items()}
        for name in MATRICES:
            layer[f"{name}.rows"], layer[f"{name}.scales"] = quantize(layer.pop(f"{name}.weight"))
        layers.append(layer)
    return {
        "layers": layers,
        "heads": encoder.blocks[0].heads,
        "positions": _array(encoder.positions.weight[:window]),
        "hints": _array(encoder.hints.weight),
        "norm.weight": _array(encoder.norm.weight),
        "norm.bias": _array(encoder.norm.bias),
    }


def to_pipeline(learner: Learner, language: LanguageData) -> Language:
    """The scorers of a model that can ship."""
    if learner.table is None or int(learner.settings["frozen_layers"]):
        raise SettingError(
            f"The model {learner.name!r} can only teach. "
            "Export an uncased BERT with no frozen layers, or a recurrent model."
        )
    nlp, theirs, encoder = spacy.blank("en"), learner.model, learner.model.encoder
    sizes = {name: int(learner.settings[name]) for name in ("span_width", "mention_width", "pair_width", "window")}

    def add(name: str, architecture: str, settings: dict[str, Any], cfg: dict[str, Any], **dims: int) -> Model:
        model = {"@architectures": f"spacy-ilpcoref.{architecture}.v1", "width": encoder.width, **dims}
        component: Any = nlp.add_pipe(f"ilp_coref_{name}", config={"model": model, **settings})
        component.cfg = cfg
        return component.model

    mark = crc32(b"".join(_array(weights).tobytes() for weights in encoder.parameters()))
    own = {"schemes": list(SCHEMES), "id": f"{learner.name}-{mark:08x}"}
    if isinstance(encoder, Recurrent):
        model = add("encoder", "Encoder", {}, own, depth=len(encoder.layers), table_width=encoder.table.shape[1])
        lstms = {f"lstm_{number}": layer for number, layer in enumerate(encoder.layers)}
        _copy(model, project=encoder.project, spelling=encoder.spell, place=encoder.place, **lstms)
    else:
        model = add("encoder", "BertEncoder", {}, own, window=sizes["window"])
        model.attrs["weights"] = bert_weights(encoder, sizes["window"])
    model.attrs["table"] = learner.table

    shared = {"language": language.data, "encoder_id": own["id"]}
    settings = {"threshold": float(learner.settings["threshold"])}
    model = add("mentions", "SpanScorer", settings, shared, hidden_width=sizes["span_width"], max_width=MAX_WIDTH)
    _copy(model, project=theirs.spans.project)
    set_weights(model, **{name: _array(getattr(theirs.spans, name)) for name in model.param_names})
    for name, classifier, cfg in (
        ("anaphoricity", theirs.anaphoricity, shared),
        ("entity_type", theirs.types, shared | {"labels": list(TYPES)}),
        ("attributes", theirs.attributes, shared),
    ):
        model = add(name, "MentionClassifier", {}, cfg, hidden_width=classifier.out.in_features)
        for node in (model, model.get_ref("output")):
            node.set_dim("nO", classifier.out.out_features)
        _copy(model, mention=classifier.mention, output=classifier.out)
    widths = {"mention_width": sizes["mention_width"], "hidden_width": sizes["pair_width"]}
    settings = {"window": int(learner.settings.get("pair_window", PAIR_WINDOW))}
    model, pairs = add("pairwise", "PairScorer", settings, shared, **widths), theirs.pairs
    _copy(model, mention=pairs.mention, antecedent=pairs.earlier, anaphor=pairs.later, output=pairs.out)
    _copy(model, similarity=pairs.similarity, features=pairs.features)
    return nlp
