"""A pipeline that resolves coreference, from any pipeline's name."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import spacy
from confection import ConfigValidationError
from spacy.language import Language

from ..errors import SettingError
from .inner import WEIGHTS, find_scorers


def _factories(config: Any) -> dict[str, str]:
    return {config["components"][name].get("factory"): name for name in config["nlp"]["pipeline"]}


def load_pipeline(model: str, settings: dict[str, Any]) -> Language:
    """Trained or shipped scorers become the `scores` of a blank pipeline. Any other pipeline gets `ilp_coref`."""
    try:
        if (Path(model) / "config.cfg").is_file():
            config = spacy.util.load_config(Path(model) / "config.cfg")
            factories = _factories(config)
            if (
                "ilp_coref" not in factories
                and all(str(name).startswith("ilp_coref_") for name in factories)
                and factories
            ):
                model, settings = f"blank:{config['nlp']['lang']}", {"scores": model} | settings
        elif find_scorers(model).parent == WEIGHTS and not spacy.util.is_package(model):
            model, settings = "blank:en", {"scores": model} | settings
        nlp = spacy.load(model)
        factories = _factories(nlp.config)
        if "ilp_coref" not in factories:
            nlp.add_pipe(
                "ilp_coref", config=({"scores": "upstream"} if "ilp_coref_pairwise" in factories else {}) | settings
            )
        elif settings:
            nlp = spacy.load(model, config={"components": {factories["ilp_coref"]: settings}})
    except (OSError, ImportError) as error:
        raise SettingError(f"Cannot load the pipeline {model!r}. Install it, or check its path. {error}") from None
    except ConfigValidationError as error:
        reason = str(error).split("\n{")[0].strip()  # the whole config follows
        raise SettingError(f"A setting of ilp_coref is wrong; docs/settings.md lists them. {reason}") from None
    return nlp
