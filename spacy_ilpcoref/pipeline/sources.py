"""Trained scorers as the components of an ordinary pipeline, which training can take over."""

from __future__ import annotations

from typing import Any

from spacy.language import Language
from spacy.util import dict_to_dot, load_config, load_config_from_str, load_model_from_config
from spacy.vocab import Vocab
from thinc.api import Config

from ..errors import ScorerError
from .inner import find_scorers
from .tuning import read_tuning

PACKAGE = "spacy_ilpcoref"  # as the `source` of a component, or for `spacy.load`


def scorer_configs(scores: str) -> tuple[str, dict[str, dict[str, Any]]]:
    """The language of a set of scorers, and each one's config under its name."""
    if not (path := find_scorers(scores) / "config.cfg").is_file():
        raise ScorerError(f"{path} is missing. Name the scorers 'bundled' or 'fast', or a folder of trained ones.")
    config = load_config(path, interpolate=True)
    found = {name: dict(config["components"][name]) for name in config["nlp"]["pipeline"]}
    found = {name: settings for name, settings in found.items() if settings["factory"].startswith("ilp_coref_")}
    if not found:
        raise ScorerError(f"{path.parent} has no ilp_coref_ components. Name the folder that its 'scores' came from.")
    return config["nlp"]["lang"], found


def source_name(scores: str, name: str) -> str:
    """What `shipped_pipeline` calls a component of the scorers "bundled" or "fast"."""
    return name if scores == "bundled" else name.replace("ilp_coref", scores)


def load_scorers(nlp: Language, scores: str) -> None:
    """Give each scorer of a pipeline the weights that it has in this set."""
    for name in scorer_configs(scores)[1]:
        nlp.get_pipe(name).from_disk(find_scorers(scores) / name)  # type: ignore[attr-defined]


def shipped_pipeline(vocab: Vocab | bool, *, config: dict[str, Any] | None = None, **selection: Any) -> Language:
    """The bundled scorers and `ilp_coref`, and disabled, the fast scorers. The options are those of `spacy.load`."""
    components, folders = {}, {}
    for scores in ("bundled", "fast"):
        for name, settings in scorer_configs(scores)[1].items():
            components[source_name(scores, name)] = settings
            folders[source_name(scores, name)] = find_scorers(scores) / name
    components["ilp_coref"] = {"factory": "ilp_coref", "scores": "upstream"}
    fast = [name for name in components if name.startswith("fast")]
    whole = Config({"nlp": {"lang": "en", "pipeline": list(components), "disabled": fast}, "components": components})
    overrides = dict_to_dot(config or {}, for_overrides=True)
    whole = load_config_from_str(whole.to_str(), overrides=overrides)
    nlp = load_model_from_config(whole, vocab=vocab, auto_fill=True, **selection)
    loaded: dict[str, Any] = dict(nlp.components)
    for name in loaded.keys() & folders.keys():
        loaded[name].from_disk(folders[name])
    if "ilp_coref" in loaded and nlp.get_pipe_config("ilp_coref")["scores"] == "upstream":
        scores = "fast" if source_name("fast", "ilp_coref_encoder") in nlp.pipe_names else "bundled"
        loaded["ilp_coref"].tuning = read_tuning(find_scorers(scores))
    elif "ilp_coref" in loaded:  # it has its own scorers, so nothing would read these
        for name in folders.keys() & set(nlp.pipe_names):
            nlp.disable_pipe(name)
    return nlp
