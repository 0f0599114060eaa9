"""Docs to measure on: the gold words of a reference, with or without its other annotation."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..annotations.clusters import read_clusters, write_clusters
from ..annotations.corpus import set_source, source_of
from ..annotations.gold import GOLD_PREFIX
from ..errors import SettingError
from ..formats.docbin import read_docs

GOLD_MENTIONS = "coref_gold_mentions"


def bare_copy(reference: Doc, *, sentences: bool = False) -> Doc:
    """A Doc of the gold words and spaces, in the gold annotation scheme."""
    words, spaces = [token.text for token in reference], [bool(token.whitespace_) for token in reference]
    starts: list[bool | int | None] | None = [token.is_sent_start for token in reference] if sentences else None
    doc = Doc(reference.vocab, words=words, spaces=spaces, sent_starts=starts)
    set_source(doc, name=source_of(reference, "name"), scheme=source_of(reference, "scheme"))
    return doc


def with_gold(reference: Doc) -> Doc:
    """A Doc with the gold sentences and mentions, the stored tags, and the clusters for the oracles."""
    doc, clusters = bare_copy(reference, sentences=True), read_clusters(reference)
    doc.spans[GOLD_MENTIONS] = [doc[member.start : member.end] for members in clusters for member in members]
    write_clusters(doc, GOLD_PREFIX, clusters)
    for token, original in zip(doc, reference):
        token.tag = original.tag
    return doc


class GoldCorpus:
    """A DocBin on its gold words. With `gold`, the pipeline also gets all that `with_gold` gives."""

    def __init__(self, path: Path | None, gold: bool = False) -> None:
        self.path, self.gold = path, gold

    def __call__(self, nlp: Language) -> Iterator[Example]:
        if self.path is None:
            raise SettingError("The corpus has no path. Pass one, such as --paths.dev corpus/gum-dev.spacy.")
        for reference in read_docs(Path(self.path), nlp.vocab):
            yield Example(with_gold(reference) if self.gold else bare_copy(reference), reference)
