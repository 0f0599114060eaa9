"""Encoders that start from a model on the Hugging Face hub, or in a folder."""

from __future__ import annotations

import json
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor

from ...ml.pieces import PieceTable, quantize
from .encoders import Block, Recurrent, Transformer

_PARTS = {
    "mix": "attention.output.dense",
    "first_norm": "attention.output.LayerNorm",
    "expand": "intermediate.dense",
    "contract": "output.dense",
    "second_norm": "output.LayerNorm",
}


def _folder(name: str) -> Path:
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub import snapshot_download

    return Path(snapshot_download(name, allow_patterns=["config.json", "tokenizer.json", "model.safetensors"]))


def _tensors(folder: Path) -> dict[str, Tensor]:
    found = load_file(folder / "model.safetensors")
    return {name.removeprefix("roberta.").removeprefix("bert."): value.float() for name, value in found.items()}


def _pieces(folder: Path) -> list[str]:
    vocabulary = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8"))["model"]["vocab"]
    return sorted(vocabulary, key=vocabulary.__getitem__)


def _rows(table: PieceTable) -> Tensor:
    return torch.from_numpy(table.stored["rows"] * table.stored["scales"])


def load_transformer(name: str) -> tuple[Transformer, PieceTable | None]:
    """An uncased BERT, which can ship and so comes with its table, or a RoBERTa, which can only teach."""
    folder = _folder(name)
    config, tensors = json.loads((folder / "config.json").read_text(encoding="utf-8")), _tensors(folder)
    ships = config["model_type"] == "bert"
    sizes = (config["hidden_size"], config["intermediate_size"], config["num_attention_heads"])
    blocks = [Block(*sizes, quick=ships, epsilon=config["layer_norm_eps"]) for _ in range(config["num_hidden_layers"])]
    words, positions = tensors["embeddings.word_embeddings.weight"], tensors["embeddings.position_embeddings.weight"]
    table = None
    if ships:
        pieces = _pieces(folder)
        rows, scales = quantize(words.numpy()[: len(pieces)])
        table = PieceTable({"pieces": "\n".join(pieces), "rows": rows, "scales": scales, "lowercase": True})
        model = Transformer(_rows(table), len(positions), blocks, table.split, table.window_ends())
    else:
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.no_padding()

        @lru_cache(maxsize=200_000)
        def split(word: str) -> list[int]:
            spaced = (word[0].isalnum() and word != "n't") or word in '("$-&'
            return tokenizer.encode(" " * spaced + word, add_special_tokens=False).ids[:8]

        positions = positions[config["pad_token_id"] + 1 :]  # RoBERTa counts from there
        model = Transformer(words, len(positions), blocks, split, (config["bos_token_id"], config["eos_token_id"]))
    state = {"positions.weight": positions + tensors["embeddings.token_type_embeddings.weight"][0]}
    for kind in ("weight", "bias"):
        state[f"norm.{kind}"] = tensors[f"embeddings.LayerNorm.{kind}"]
        for depth in range(len(blocks)):
            theirs, ours = f"encoder.layer.{depth}", f"blocks.{depth}"
            attention = [tensors[f"{theirs}.attention.self.{part}.{kind}"] for part in ("query", "key", "value")]
            state[f"{ours}.attend.{kind}"] = torch.cat(attention)
            state |= {f"{ours}.{part}.{kind}": tensors[f"{theirs}.{source}.{kind}"] for part, source in _PARTS.items()}
    model.load_state_dict(model.state_dict() | state)
    return model, table


def load_recurrent(name: str, width: int, depth: int, stored: dict | None = None) -> tuple[Recurrent, PieceTable]:
    """A new recurrent encoder over the word pieces of an uncased BERT, or over a `stored` table."""
    if stored is None:
        folder = _folder(name)
        pieces = _pieces(folder)
        vectors = np.asarray(_tensors(folder)["embeddings.word_embeddings.weight"])[: len(pieces)]
        stored = PieceTable.build(pieces, vectors, width=vectors.shape[1], lowercase=True).stored
    table = PieceTable(stored)
    return Recurrent(_rows(table), table.split, width, depth), table
