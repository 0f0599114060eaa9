"""The config that fine-tunes a set of scorers."""

from __future__ import annotations

import json
from pathlib import Path
from string import Template

from ..errors import ScorerError
from ..pipeline.inner import WEIGHTS, find_scorers
from ..pipeline.sources import PACKAGE, scorer_configs, source_name

_TEMPLATE = Path(__file__).with_name("finetune.cfg")


def config_text(scores: str, components: str = "") -> str:
    """The config, with these blocks under [components]."""
    lang, scorers = scorer_configs(scores)
    template = Template(_TEMPLATE.read_text(encoding="utf-8"))
    return template.safe_substitute(lang=lang, pipeline=json.dumps(list(scorers)), components=components)


def sourcing_config(scores: str) -> str:
    """The config for `spacy train`. It names shipped scorers by their package, and so works on any machine."""
    names, folder = scorer_configs(scores)[1], find_scorers(scores)
    is_shipped = folder.parent == WEIGHTS
    if not is_shipped and not (folder / "meta.json").is_file():
        raise ScorerError(f"{folder} is no whole pipeline, which spaCy needs for a source. Use `ilpcoref finetune`.")
    source = json.dumps(PACKAGE if is_shipped else folder.resolve().as_posix()).replace("$", "$$")
    blocks = (
        f'\n[components.{name}]\nsource = {source}\ncomponent = "{source_name(scores, name) if is_shipped else name}"\n'
        for name in names
    )
    return config_text(scores, "".join(blocks))
