"""Copying trained scorers into the package."""

from __future__ import annotations

import shutil
import tempfile
from pathlib import Path

import numpy as np
import spacy
from thinc.api import Config

from ..pipeline.tuning import TUNING_FILE


def bundle(trained: Path, target: Path) -> None:
    """Weights are rounded to half precision, which halves their zipped size."""
    nlp = spacy.load(trained)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        fresh = Path(scratch) / "fresh"
        for name, component in nlp.pipeline:
            for node in component.model.walk():  # type: ignore[attr-defined]
                for parameter in node.param_names:
                    node.set_param(parameter, node.get_param(parameter).astype(np.float16).astype(np.float32))
            component.to_disk(fresh / name)  # type: ignore[attr-defined]
        config = nlp.config.interpolate()
        settings = {"lang": nlp.lang, "pipeline": nlp.pipe_names}
        Config({"nlp": settings, "components": config["components"]}).to_disk(fresh / "config.cfg")
        if (trained / TUNING_FILE).exists():
            shutil.copy(trained / TUNING_FILE, fresh)
        if target.exists():
            target.rename(Path(scratch) / "old")
        fresh.rename(target)
