"""A word-piece table from the model hub."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

from ..errors import SettingError
from ..ml.pieces import PieceTable


class HubTable(PieceTable):
    """The table of `download_table`, fetched at its first use, so that checking a config needs no network."""

    def __init__(self, name: str, **options: Any) -> None:
        self._download = partial(download_table, name, **options)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or "stored" in vars(self) or "_download" not in vars(self):
            raise AttributeError(name)
        super().__init__(self._download().stored)
        return getattr(self, name)


def download_table(name: str, *, width: int, lowercase: bool, revision: str) -> PieceTable:
    """The input embeddings of a BERT-like model, by its name on the hub or its folder."""
    try:
        from safetensors import safe_open

        folder = Path(name)
        if not folder.is_dir():
            from huggingface_hub import snapshot_download

            folder = Path(snapshot_download(name, revision=revision, allow_patterns=["vocab.txt", "model.safetensors"]))
    except ImportError as error:
        raise SettingError("Getting a word-piece table needs: pip install 'spacy-ilpcoref[train]'") from error
    if not (folder / "vocab.txt").is_file() or not (folder / "model.safetensors").is_file():
        raise SettingError(f"{name} lacks vocab.txt or model.safetensors. Choose a model with a WordPiece vocabulary.")
    pieces = (folder / "vocab.txt").read_text(encoding="utf-8").rstrip("\n").split("\n")
    with safe_open(folder / "model.safetensors", "numpy") as tensors:
        names = tensors.keys()
        vectors = tensors.get_tensor(next(key for key in names if key.endswith("word_embeddings.weight")))
    return PieceTable.build(pieces, vectors[: len(pieces)], width=width, lowercase=lowercase)
