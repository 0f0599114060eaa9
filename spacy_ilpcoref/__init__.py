"""Coreference resolution for spaCy by integer linear programming."""

from typing import Any

from . import moved

moved.install()


def load(*, vocab: Any = True, **overrides: Any) -> Any:
    """What `spacy.load("spacy_ilpcoref")` and a config's `source` call: a pipeline with the shipped scorers."""
    from .pipeline.sources import shipped_pipeline

    return shipped_pipeline(vocab, **overrides)
