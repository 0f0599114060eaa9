"""The registered functions of training. Every `spacy.blank()` imports this module, so they import late."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from spacy.util import registry


@registry.misc("spacy-ilpcoref.HubTable.v1")
def hub_table(name: str, width: int, lowercase: bool, revision: str = "main") -> Any:
    from .table import download_table

    return download_table(name, width=width, lowercase=lowercase, revision=revision)


@registry.readers("spacy-ilpcoref.Mixture.v1")
def mixture(
    folder: Path, shares: dict[str, float], lengths: list[int], swaps: str | None = None, seed: int = 0
) -> Callable:
    from .readers import Mixture

    return Mixture(Path(folder), shares, lengths, swaps, seed)
