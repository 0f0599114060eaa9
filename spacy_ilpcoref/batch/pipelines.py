"""The pipelines of a worker. Each is loaded once, and again when a later run finds that its files have changed."""

from __future__ import annotations

import hashlib
import json
from contextlib import suppress
from functools import lru_cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from spacy.language import Language

from ..errors import HintError, SettingError
from ..pipeline.classifiers import EntityTypeClassifier
from ..pipeline.loading import load_pipeline
from ..pipeline.mentions import MentionScorer
from ..pipeline.resolver import Resolver
from .job import Job


@lru_cache(maxsize=8)
def fingerprint(job: Job, run: str) -> str:
    """A hash of the files of the job's model on this machine. `run` names the run, so that each run looks anew."""
    digest = hashlib.sha256()
    for name in (job.model, str(json.loads(job.settings).get("scores", ""))):
        for path in _model_files(name):
            with path.open("rb") as file:
                for chunk in iter(partial(file.read, 2**20), b""):
                    digest.update(chunk)
    return digest.hexdigest()


def _model_files(name: str) -> list[Path]:
    """The config, and the files of the components that it lists. Others, such as logs, may change freely."""
    package = find_spec(name) if name.isidentifier() else None
    configs = [Path(name) / "config.cfg"] if name else []
    configs += Path(package.origin).parent.glob("*/config.cfg") if package and package.origin else []
    found = []
    for config in filter(Path.is_file, configs):
        text = config.read_text(encoding="utf-8", errors="replace")
        for part in sorted(config.parent.iterdir()):
            if part.name in ("config.cfg", "tokenizer", "vocab", "tuning.json") or f'"{part.name}"' in text:
                found += sorted(filter(Path.is_file, [part, *part.rglob("*")]))
    return found


def pipeline(job: Job, run: str) -> Language:
    """The job's pipeline."""
    return _load(job.model, job.settings, fingerprint(job, run))


@lru_cache(maxsize=2)
def _load(model: str, settings: str, files: str) -> Language:
    """A fault of the pipeline must stop the run, and not count as a bad record, so it is tried on an empty text."""
    nlp = load_pipeline(model, json.loads(settings))
    doc = nlp.make_doc("")
    for finder in _components(nlp, MentionScorer):
        if finder.given:
            doc.spans[finder.given] = []
    with suppress(HintError):  # an empty text cannot have min_entities
        nlp(doc)
    return nlp


def _components(nlp: Language, kind: type) -> list[Any]:
    own = [component for _, component in nlp.pipeline]
    inner = [part for each in own if isinstance(each, Resolver) for part in each._inner.components.values()]
    return [component for component in own + inner if isinstance(component, kind)]


def reads_markup(nlp: Language) -> bool:
    """Scorers that run before `ilp_coref` cannot be kept from reading markup as words."""
    return not any(resolver._inner.upstream for resolver in _components(nlp, Resolver))


def rewriting_options(job: Job, nlp: Language) -> dict[str, Any]:
    """The options for resolved text, with each label spelt as the model spells it."""
    options = json.loads(job.rewriting)
    known = [label for classifier in _components(nlp, EntityTypeClassifier) for label in classifier.labels]
    if known and options.get("labels"):
        spelling = {label.casefold(): label for label in known} | {label: label for label in known}
        labels = [spelling.get(label) or spelling.get(label.casefold()) for label in options["labels"]]
        if None in labels:
            raise SettingError(
                f"The model has no entity type {options['labels'][labels.index(None)]!r}. "
                f"Give --label one of these, and repeat it for more: {', '.join(known)}."
            )
        options["labels"] = labels
    return options
