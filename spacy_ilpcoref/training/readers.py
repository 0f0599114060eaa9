"""The training configs' reader of mixed and augmented corpora."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from functools import cache
from math import inf
from pathlib import Path
from random import Random

from spacy.language import Language
from spacy.training import Example

from ..annotations.corpus import to_doc
from ..document import Document
from ..errors import SettingError
from ..evaluation.gold import bare_copy
from ..formats.docbin import read_docbin
from ..lang import packaged_language
from .augment import Swapper, cut, lower, retokenize

# The share of training pieces that get each change.
_SWAPPED, _RENAMED, _RETOKENIZED, _LOWERED, _UNSPLIT = 0.3, 0.15, 0.7, 0.02, 0.6


class Mixture:
    """A stream of augmented pieces, with `shares` of the words from each FOLDER/NAME.spacy.

    An epoch ends after `words`, or never if that is None. The next one has other pieces.
    """

    def __init__(
        self,
        folder: Path,
        shares: dict[str, float],
        lengths: list[int],
        swaps: str | None,
        seed: int,
        words: int | None = None,
    ) -> None:
        self.shares = {folder / f"{name}.spacy": share for name, share in shares.items() if share > 0}
        if not self.shares or not lengths or min(lengths) < 1:
            raise SettingError("A mixture needs a corpus with a positive share, and positive lengths.")
        self.lengths, self.swaps, self.seed, self.words = lengths, swaps, seed, words
        self._epochs = 0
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
        random = Random(self.seed + 1000 * self._epochs)
        language = packaged_language(nlp.vocab.lang)
        swapper = Swapper(self.swaps, language) if self.swaps and language else None
        if self.swaps and not swapper:
            raise SettingError(f"Swaps need the package's word lists, and {nlp.lang!r} has none. Set swaps to null.")
        split = cache(lambda word: [token.text for token in nlp.make_doc(word)])
        streams = {path: self._pieces(path, random) for path in self.shares}
        served = dict.fromkeys(self.shares, 0.0)
        left = self.words or inf
        while left > 0:
            path = min(served, key=served.__getitem__)
            piece = next(streams[path])
            served[path] += len(piece.words) / self.shares[path]
            left -= len(piece.words)
            if swapper and (draw := random.random()) < _SWAPPED + _RENAMED:
                piece = swapper(piece, random, swap=draw < _SWAPPED)
            if random.random() < _RETOKENIZED:
                piece = retokenize(piece, split)
            if random.random() < _LOWERED:
                piece = lower(piece)
            reference = to_doc(piece, nlp.vocab)
            yield Example(bare_copy(reference, sentences=random.random() > _UNSPLIT), reference)
        self._epochs += 1
