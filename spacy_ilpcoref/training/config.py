"""The config that fine-tunes a set of scorers."""

from __future__ import annotations

import json
from dataclasses import asdict
from pathlib import Path
from string import Template

from spacy.language import Language

from ..errors import ScorerError
from ..pipeline.inner import WEIGHTS, find_scorers
from ..pipeline.sources import PACKAGE, scorer_configs, source_name
from ..pipeline.tuning import INHERITED, read_tuning

_TEMPLATE = Path(__file__).with_name("finetune.cfg")


def config_text(scores: str, components: str = "", after_init: str = "null") -> str:
    """The config, with these blocks under [components]."""
    lang, scorers = scorer_configs(scores)
    template = Template(_TEMPLATE.read_text(encoding="utf-8"))
    pipeline = json.dumps(list(scorers))
    return template.safe_substitute(lang=lang, pipeline=pipeline, components=components, after_init=after_init)


def sourcing_config(scores: str) -> str:
    """The config for `spacy train`. It names shipped scorers by their package, and so works on any machine."""
    names, folder = scorer_configs(scores)[1], find_scorers(scores)
    is_shipped = folder.parent == WEIGHTS
    if not is_shipped and not (folder / "meta.json").is_file():
        raise ScorerError(f"{folder} is no whole pipeline, which spaCy needs for a source. Use `ilpcoref finetune`.")
    path = folder.resolve().as_posix()
    source = json.dumps(PACKAGE if is_shipped else path).replace("$", "$$")
    blocks = (
        f'\n[components.{name}]\nsource = {source}\ncomponent = "{source_name(scores, name) if is_shipped else name}"\n'
        for name in names
    )
    callback = {"@callbacks": "spacy-ilpcoref.InheritTuning.v1", "scores": scores if is_shipped else path}
    return config_text(scores, "".join(blocks), json.dumps(callback).replace("$", "$$"))


def inherit_tuning(nlp: Language, *, scores: str) -> Language:
    """Note the tuning of a set of scorers in the pipeline's meta, which spaCy saves with each checkpoint."""
    scorer_configs(scores)
    nlp.meta[INHERITED] = asdict(read_tuning(find_scorers(scores)))
    return nlp
