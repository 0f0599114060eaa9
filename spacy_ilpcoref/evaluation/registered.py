"""The registered functions of evaluation. Every `spacy.blank()` imports this module, so they import late."""

from collections.abc import Callable
from pathlib import Path

from spacy.util import registry


@registry.readers("spacy-ilpcoref.Corpus.v1")
def corpus(path: Path | None, gold: bool = False) -> Callable:
    """A reader of the examples in a DocBin."""
    from .gold import GoldCorpus

    return GoldCorpus(path, gold)


def _scorer(name: str, function: str) -> None:
    @registry.scorers(f"spacy-ilpcoref.{name}.v1")
    def make() -> Callable:
        from . import figures

        return getattr(figures, function)


_scorer("MentionScores", "score_mentions")
_scorer("AnaphoricityScores", "score_anaphoricity")
_scorer("EntityTypeScores", "score_entity_type")
_scorer("PairwiseScores", "score_pairwise")
_scorer("ClusterScores", "score_clusters")
