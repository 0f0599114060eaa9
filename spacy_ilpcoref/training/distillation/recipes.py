"""The sections of configs/distillation.ini, and the models that they describe."""

from __future__ import annotations

from configparser import ConfigParser, SectionProxy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from ...errors import SettingError
from ...formats.files import read_text, replacing
from ...ml.pieces import PieceTable
from .pretrained import load_recurrent, load_transformer
from .scorers import Scorers

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
torch.backends.cuda.enable_cudnn_sdp(False)  # it plans anew for every shape, and no two batches have one shape


@dataclass
class Learner:
    """A named model, with its section of the config and its table of word pieces."""

    name: str
    settings: SectionProxy
    model: Scorers
    table: PieceTable | None


def read_section(config: Path, name: str) -> SectionProxy:
    """One section. A key that it lacks comes from the section that its `like` names."""
    parser = ConfigParser(interpolation=None)
    parser.read_string(read_text(config), str(config))
    if name not in parser:
        raise SettingError(f"{config} has no section [{name}]. Choose among {parser.sections()}.")
    if like := parser[name].get("like"):
        parser[name] = {**read_section(config, like), **parser[name]}
    return parser[name]


def new_learner(config: Path, name: str, stored_table: dict[str, Any] | None = None) -> Learner:
    """The model of the section [model.NAME], with its pretrained weights."""
    settings = read_section(config, f"model.{name}")
    encoder: Any
    table: PieceTable | None
    if "lstm_width" in settings:
        sizes = int(settings["lstm_width"]), int(settings["lstm_depth"])
        encoder, table = load_recurrent(settings["pretrained"], *sizes, stored_table)
    else:
        encoder, table = load_transformer(settings["pretrained"])
        encoder.adapt(frozen=int(settings["frozen_layers"]), dropout=float(settings["dropout"]))
    widths = {key: int(settings[key]) for key in ("span_width", "mention_width", "pair_width")}
    return Learner(name, settings, Scorers(encoder, **widths).to(DEVICE), table)


def save_learner(learner: Learner, path: Path) -> None:
    """Keep the trained weights at half precision. A recurrent model keeps its table, as its rotation may vary."""
    trained = ((name, value) for name, value in learner.model.named_parameters() if value.requires_grad)
    weights = {name: value.detach().half().cpu() for name, value in trained}
    table = learner.table.stored if learner.table and "lstm_width" in learner.settings else None
    with replacing(path) as temporary:
        torch.save({"name": learner.name, "weights": weights, "table": table}, temporary)


def load_learner(config: Path, path: Path) -> Learner:
    """Read a file of `save_learner`."""
    if not path.is_file():
        raise SettingError(f"{path} is missing. Run the steps before this one, as docs/training.md lists them.")
    saved = torch.load(path, weights_only=False)
    learner = new_learner(config, saved["name"], saved["table"])
    learner.model.load_state_dict(learner.model.state_dict() | saved["weights"])
    return learner
