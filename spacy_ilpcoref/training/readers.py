"""The corpus readers of the training configs."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from random import Random

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..annotations.clusters import read_clusters, write_clusters
from ..annotations.corpus import set_source, source_of, to_doc
from ..annotations.facts import GOLD_PREFIX
from ..document import Document
from ..errors import SettingError
from ..formats.docbin import read_docbin, read_docs
from ..language import packaged_language
from .augment import Swapper, cut, lower, retokenize

GOLD_MENTIONS = "coref_gold_mentions"
# The share of training pieces that get each change.
_SWAPPED, _RENAMED, _RETOKENIZED, _LOWERED, _UNSPLIT = 0.3, 0.15, 0.7, 0.02, 0.6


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


class Mixture:
    """An endless stream of augmented pieces, with `shares` of the words from each FOLDER/NAME.spacy."""

    def __init__(
        self, folder: Path, shares: dict[str, float], lengths: list[int], swaps: str | None, seed: int
    ) -> None:
        self.shares = {folder / f"{name}.spacy": share for name, share in shares.items() if share > 0}
        if not self.shares or not lengths or min(lengths) < 1:
            raise SettingError("A mixture needs a corpus with a positive share, and positive lengths.")
        self.lengths, self.swaps, self.seed = lengths, swaps, seed
        self._documents: dict[Path, list[Document]] = {}

    def _pieces(self, path: Path, random: Random) -> Iterator[Document]:
        if path not in self._documents:
            self._documents[path] = [document for document in read_docbin(path) if document.words]
            gc.freeze()  # the collector would spend a sixth of the training time on walking the corpora
        if not self._documents[path]:
            raise SettingError(f"{path} holds no text. Give it the share 0.")
        while True:
            pieces = [piece for document in self._documents[path] for piece in cut(document, self.lengths, random)]
            random.shuffle(pieces)
            yield from pieces

    def __call__(self, nlp: Language) -> Iterator[Example]:
        random = Random(self.seed)
        language = packaged_language(nlp.vocab.lang)
        swapper = Swapper(self.swaps, language) if self.swaps and language else None
        if self.swaps and not swapper:
            raise SettingError(f"Swaps need the package's word lists, and {nlp.lang!r} has none. Set swaps to null.")
        split = cache(lambda word: [token.text for token in nlp.make_doc(word)])
        streams = {path: self._pieces(path, random) for path in self.shares}
        served = dict.fromkeys(self.shares, 0.0)
        while True:
            path = min(served, key=served.__getitem__)
            piece = next(streams[path])
            served[path] += len(piece.words) / self.shares[path]
            if swapper and (draw := random.random()) < _SWAPPED + _RENAMED:
                piece = swapper(piece, random, swap=draw < _SWAPPED)
            if random.random() < _RETOKENIZED:
                piece = retokenize(piece, split)
            if random.random() < _LOWERED:
                piece = lower(piece)
            reference = to_doc(piece, nlp.vocab)
            yield Example(bare_copy(reference, sentences=random.random() > _UNSPLIT), reference)
