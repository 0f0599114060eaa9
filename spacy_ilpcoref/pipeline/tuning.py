"""What was fitted on development data for one set of scorers, and is kept beside their weights."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from math import isfinite
from pathlib import Path
from typing import Any

from ..decoding.confidence import CALIBRATION, FEATURES
from ..errors import ScorerError
from ..formats.files import read_text, replacing
from .decoders import UNTUNED

TUNING_FILE = "tuning.json"


@dataclass(frozen=True)
class Tuning:
    """The content of the file. Each fitted thing is a field, whose default serves scorers that were not tuned for it.

    The defaults are the values that every model had in release 0.1.0.
    """

    decoder: dict[str, float] = field(default_factory=dict)  # weights and effort of Joint.v1, under its settings' names
    calibration: list[float] = field(default_factory=lambda: list(CALIBRATION))

    def __post_init__(self) -> None:
        if unknown := self.decoder.keys() - UNTUNED.keys():
            raise ValueError(f"the decoder has no weights {sorted(unknown)}, only {list(UNTUNED)}")
        values: list[Any] = [*self.decoder.values(), *self.calibration]
        if len(self.calibration) != FEATURES or not all(type(v) in (int, float) and isfinite(v) for v in values):
            raise ValueError(f"each weight is a number, and the calibration is a list of {FEATURES} numbers")


def read_tuning(folder: Path) -> Tuning:
    """The tuning of the scorers in a folder."""
    if not (path := folder / TUNING_FILE).exists():
        return Tuning()
    text = read_text(path)
    try:
        return Tuning(**json.loads(text))
    except (ValueError, TypeError, AttributeError) as error:
        raise ScorerError(f"{path} is no tuning: {error}. Write it anew with `ilpcoref tune --write`.") from None


def write_tuning(tuning: Tuning, folder: Path) -> None:
    """Store a tuning with the scorers in a folder."""
    with replacing(folder / TUNING_FILE) as temporary:
        temporary.write_text(json.dumps(asdict(tuning), indent=1) + "\n", encoding="utf-8")
