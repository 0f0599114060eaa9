"""An encoder that fine-tunes a Hugging Face model, through spacy-transformers and PyTorch."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer

from ..errors import SettingError
from ..scores import Array
from ..text.words import Words
from .encoder import PLACE_ROWS, chunk_lengths, places
from .encoding import EncoderInput, Encoding, lexical_vectors
from .layers import OPS, Backprop, dense, dropout_mask, embedding, initialize_layers, masked, named_layers

_PIECES = 512  # what one pass of a BERT-like model holds
_LENGTH_STEP = 16  # PyTorch compiles its CPU kernels anew for each length


def build_hugging_face_encoder(transformer: Model) -> Model:
    """From an EncoderInput to an Encoding: a `build_transformer` layer, plus each word's place and scheme."""
    width = transformer.get_ref("project").get_dim("nO")
    layers = named_layers(transformer=transformer, place=embedding(PLACE_ROWS, width))
    return Model("ilpcoref_hugging_face", _encode, init=initialize_layers, dims={"nO": width}, ops=OPS, **layers)


def _encode(model: Model, inputs: EncoderInput, is_train: bool) -> tuple[Encoding, Backprop]:
    texts, schemes = inputs
    vectors, backprop_transformer = model.get_ref("transformer")(texts, is_train)
    vectors, backprop_place = model.get_ref("place")((vectors, places(texts, schemes)), is_train)
    lexical = _static_vectors(model.get_ref("transformer").get_ref("transformer"), texts)
    return Encoding(vectors, lexical), lambda d_vectors: backprop_transformer(backprop_place(d_vectors))


def _static_vectors(wrapper: Any, texts: Sequence[Words]) -> Array:
    """Each word as the sum of its pieces' input embeddings, which are never trained."""
    numbers: dict[str, int] = {}
    rows = [numbers.setdefault(text, len(numbers)) for words in texts for text in words.texts]
    table = wrapper.transformer.get_input_embeddings().weight.detach()
    splits = wrapper.tokenizer([f" {text}" for text in numbers], add_special_tokens=False)["input_ids"]
    return lexical_vectors(np.stack([table[pieces].float().sum(dim=0).cpu().numpy() for pieces in splits]))[rows]


def build_transformer(
    name: str,
    *,
    width: int,
    hidden_width: int,
    layers: int,
    frozen_layers: int,
    window: int,
    rate_factor: float,
    bfloat16: bool,
) -> Model:
    """From a list of Words to (n, width), by the first `layers` layers of the model `name`.

    The embeddings and the first `frozen_layers` stay fixed. The rest learn at `rate_factor` times the optimizer's
    rate, with an AdamW of their own, since a config has one optimizer. `bfloat16` pays on processors that have it.
    """
    try:
        from spacy_transformers.layers import TransformerModel
    except ImportError as error:
        raise SettingError("A transformer from the hub needs: pip install 'spacy-ilpcoref[transformers]'") from error
    # Dropout inside attention would rule out PyTorch's fast kernel on the CPU.
    changes = {"num_hidden_layers": layers, "attention_probs_dropout_prob": 0.0}
    transformer = TransformerModel(name, _whole_docs, {"use_fast": True}, changes)
    attrs = {"dropout_rate": 0.0, "window": window, "frozen": frozen_layers, "rate": rate_factor, "bfloat16": bfloat16}
    return _FineTuned(
        "ilpcoref_transformer",
        _forward,
        init=_init,
        **named_layers(transformer=transformer, project=dense(hidden_width, width)),
        attrs=attrs,
        ops=OPS,
    )


class _FineTuned(Model):
    """Thinc walks a model's nodes to update them, so `Encoder.finish_update` calls `step` before that."""

    torch_optimizer: Any = None

    def step(self, optimizer: Optimizer) -> None:
        import torch

        parameters = [p for p in self.get_ref("transformer").transformer.parameters() if p.grad is not None]  # type: ignore
        if not parameters:
            return
        if self.torch_optimizer is None:  # small updates would vanish in bfloat16, so it works on float32 copies
            self.torch_optimizer = torch.optim.AdamW([p.detach().float().clone() for p in parameters], fused=True)
        settings = self.torch_optimizer.param_groups[0]
        settings["lr"] = optimizer.learn_rate * self.attrs["rate"]
        for copy, parameter in zip(settings["params"], parameters):
            copy.grad, parameter.grad = parameter.grad.float(), None
        torch.nn.utils.clip_grad_norm_(settings["params"], 1.0)
        self.torch_optimizer.step()
        for copy, parameter in zip(settings["params"], parameters):
            parameter.data.copy_(copy)


def _whole_docs(docs: Sequence[Doc]) -> list[list[Span]]:
    return [[doc[:]] for doc in docs]


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    for layer in model.layers:
        layer.initialize()
    found, expected = model.get_ref("transformer").get_dim("nO"), model.get_ref("project").get_dim("nI")
    if found != expected:
        raise SettingError(f"The transformer is {found} wide. Set its hidden_width to that, not {expected}.")


def _windows(texts: Sequence[Words], window: int, tokenizer: Any) -> list[Doc]:
    """Docs that each fit one pass. Spacing follows from the words, as some corpora have lost the original."""
    vocab, docs = Vocab(), []

    def add(words: list[str]) -> None:
        attached = [word in ".,;:!?)" or ("'" in word[:2] and 1 < len(word) < 4) for word in words[1:]]
        doc = Doc(vocab, words=words, spaces=[not flag for flag in [*attached, True]])
        if len(words) > 1 and len(tokenizer(doc.text, verbose=False)["input_ids"]) > _PIECES:
            add(words[: len(words) // 2])
            add(words[len(words) // 2 :])
        else:
            docs.append(doc)

    for words in texts:
        start = 0
        for length in chunk_lengths(words.sentences, window):
            add(words.texts[start : start + length])
            start += length
    return docs


def _forward(model: Model, texts: Sequence[Words], is_train: bool) -> tuple[Array, Backprop]:
    import torch

    wrapper: Any = model.get_ref("transformer")
    network, tokenizer = wrapper.transformer, wrapper.tokenizer
    network.to(torch.bfloat16 if model.attrs["bfloat16"] else torch.float32).train(is_train)
    for module in (network.embeddings, *network.encoder.layer[: model.attrs["frozen"]]):
        module.requires_grad_(False).eval()
    outputs = []
    with torch.set_grad_enabled(is_train):
        # One window a pass needs little padding, and no result depends on its neighbours in a batch.
        for doc in _windows(texts, model.attrs["window"], tokenizer):
            pieces = tokenizer(
                doc.text,
                return_offsets_mapping=True,
                truncation=True,
                max_length=_PIECES,
                padding=True,
                pad_to_multiple_of=_LENGTH_STEP,
            )
            inputs = {
                key: torch.tensor([pieces[key]], device=network.device) for key in ("input_ids", "attention_mask")
            }
            states = network(**inputs).last_hidden_state[0].float()
            outputs.append(torch.from_numpy(_pooling(doc, pieces["offset_mapping"])).to(states.device) @ states)
    pooled = torch.cat(outputs)
    array = pooled.detach().cpu().numpy()
    mask = dropout_mask(model, array, is_train, 0.5)
    vectors, backprop_dense = model.get_ref("project")(masked(array, mask), is_train)

    def backprop(d_vectors: Array) -> None:
        pooled.backward(torch.from_numpy(masked(backprop_dense(d_vectors), mask)).to(pooled.device))

    return vectors, backprop


def _pooling(doc: Doc, offsets: Sequence[tuple[int, int]]) -> Array:
    """(words, pieces): the mean over the pieces that overlap each word."""
    starts, ends = np.array(offsets).T
    words = np.array([(token.idx, token.idx + len(token)) for token in doc])
    overlap = ((starts < words[:, 1:]) & (ends > words[:, :1])).astype(np.float32)
    return overlap / np.maximum(overlap.sum(axis=1, keepdims=True), 1)
