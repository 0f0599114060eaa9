"""Coreference metrics over plain clusters."""

from .measures import Evaluation, evaluate
from .significance import compare

__all__ = ["Evaluation", "compare", "evaluate"]
