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
from .candidates import KINDS
from .decoders import UNTUNED

TUNING_FILE = "tuning.json"
INHERITED = "ilp_coref_tuning"  # in the meta.json of scorers from `spacy train`: the tuning that they started with
_NAMING = {"bias": -0.5, "joined_odds": 0.4, "belongs": 0.4, "name_belongs": 0.4}  # rough, for scorers with no fit


@dataclass(frozen=True)
class Tuning:
    """The content of the file. Each fitted thing is a field, whose default serves scorers that were not tuned for it.

    The defaults give the results of release 0.1.0.
    """

    decoder: dict[str, float] = field(default_factory=dict)  # weights and effort of Joint.v1, under its settings' names
    calibration: list[float] = field(default_factory=lambda: list(CALIBRATION))
    naming: dict[str, dict[str, float]] = field(default_factory=lambda: {kind: dict(_NAMING) for kind in KINDS})
    threshold: float = 0.0  # the least confidence at which resolved text replaces a mention by default
    lone_plurals: bool = False  # whether a lone "they" with split antecedents is written as a cluster

    def __post_init__(self) -> None:
        if unknown := self.decoder.keys() - UNTUNED.keys():
            raise ValueError(f"the decoder has no weights {sorted(unknown)}, only {list(UNTUNED)}")
        if self.naming.keys() != set(KINDS) or not 0 <= self.threshold <= 1:
            raise ValueError(f"the naming has weights for each of {list(KINDS)}, and the threshold is from 0 to 1")
        values: list[Any] = [*self.decoder.values(), *self.calibration]
        values += [weight for weights in self.naming.values() for weight in weights.values()]
        if len(self.calibration) != FEATURES or not all(type(v) in (int, float) and isfinite(v) for v in values):
            raise ValueError(f"each weight is a number, and the calibration is a list of {FEATURES} numbers")


def read_tuning(folder: Path) -> Tuning:
    """The tuning of the scorers in a folder: their own, or else the one that they inherited."""
    if not (path := folder / TUNING_FILE).exists() and not (path := folder / "meta.json").exists():
        return Tuning()
    text = read_text(path)
    try:
        content = json.loads(text)
        return Tuning(**(content if path.name == TUNING_FILE else content.get(INHERITED, {})))
    except (ValueError, TypeError, AttributeError) as error:
        raise ScorerError(f"{path} is no tuning: {error}. Write it anew with `ilpcoref tune --write`.") from None


def write_tuning(tuning: Tuning, folder: Path) -> None:
    """Store a tuning with the scorers in a folder."""
    with replacing(folder / TUNING_FILE) as temporary:
        temporary.write_text(json.dumps(asdict(tuning), indent=1) + "\n", encoding="utf-8")
