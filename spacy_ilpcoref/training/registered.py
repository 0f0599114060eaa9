"""The registered functions of training. Every `spacy.blank()` imports this module, so they import late."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from spacy.util import registry


@registry.misc("spacy-ilpcoref.HubTable.v1")
def hub_table(name: str, width: int, lowercase: bool, revision: str = "main") -> Any:
    """A word-piece table, which is downloaded when training first needs it."""
    from .table import HubTable

    return HubTable(name, width=width, lowercase=lowercase, revision=revision)


@registry.callbacks("spacy-ilpcoref.InheritTuning.v1")
def inherit_tuning(scores: str) -> Callable:
    """For `after_init`: what is trained starts with the decoder's weights, calibration and threshold of `scores`."""
    from .config import inherit_tuning

    return partial(inherit_tuning, scores=scores)


@registry.readers("spacy-ilpcoref.Mixture.v1")
def mixture(
    folder: Path,
    shares: dict[str, float],
    lengths: list[int],
    swaps: str | None = None,
    seed: int = 0,
    words: int | None = None,
) -> Callable:
    from .readers import Mixture

    return Mixture(Path(folder), shares, lengths, swaps, seed, words)


@registry.readers("spacy-ilpcoref.Documents.v1")
def documents(
    path: Path | None,
    coverage: str = "auto",
    max_length: int = 0,
    source: str | None = None,
    encoding: str = "utf-8-sig",
) -> Callable:
    """A corpus in any format of `ilpcoref convert`, with its coverage, for fine-tuning."""
    from .documents import Documents

    return Documents(path, coverage=coverage, max_length=max_length, source=source, encoding=encoding)


@registry.loggers("spacy-ilpcoref.Progress.v1")
def progress() -> Callable:
    """A progress bar, and the summed loss and the dev score at each evaluation."""
    from .progress import show_progress

    return show_progress


@registry.schedules("spacy-ilpcoref.WarmupLinear.v1")
def warmup_linear(initial_rate: float, warmup_steps: int, total_steps: int | str) -> Any:
    """Thinc's schedule of that name, which may take `total_steps` from a variable.

    Outside its training loop, as in `spacy debug data` and `nlp.update`, spaCy makes the optimizer without filling in
    variables, and never steps a schedule. There the rate is constant.
    """
    from thinc.api import warmup_linear

    return initial_rate if isinstance(total_steps, str) else warmup_linear(initial_rate, warmup_steps, total_steps)
