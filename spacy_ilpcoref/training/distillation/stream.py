"""An endless stream of cropped and augmented passages."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from random import Random

import numpy as np

from ...document import Mention
from ...lang import LanguageData
from ...text.words import Words, words_of
from ..augment import Swapper, lower
from .passages import Coverage, Origin, Passage

_WHOLE = 130  # a text of at most this many words is seldom cropped
_SWAPPED, _RENAMED, _LOWERED, _RESPLIT, _MISCUT = 0.3, 0.1, 0.015, 0.4, 0.06
_SWAPPED_WRITTEN = 0.5  # these texts hold most of the pronouns that stand for a job


class Stream:
    """Gives batches in which each named set of passages has its share of the words.

    Each passage is cropped to one of the `lengths`, in words.
    """

    def __init__(
        self,
        sets: Mapping[str, list[Passage]],
        shares: Mapping[str, float],
        language: LanguageData,
        *,
        words: int,
        lengths: Sequence[int],
    ) -> None:
        self.sets, self.shares, self.words, self.lengths = sets, shares, words, lengths
        self.swapper = Swapper("en", language)
        # A long passage is drawn more often, since only a crop of it is used.
        self.weights = {name: list(accumulate(max(len(p.document.words), 300) for p in sets[name])) for name in shares}

    def batches(self, seed: int) -> Iterator[list[tuple[Passage, Words]]]:
        """Batches of about `words` words."""
        random = Random(seed)
        served = {name: random.random() * self.words for name in self.shares}
        while True:
            batch, size = [], 0
            while size < self.words:
                name = min(served, key=served.__getitem__)
                whole = random.choices(self.sets[name], cum_weights=self.weights[name])[0]
                passage = _crop(whole, random.choice(self.lengths), random)
                served[name] += len(passage.document.words) / self.shares[name]
                size += len(passage.document.words)
                batch.append(self._augment(passage, random))
            yield batch

    def _augment(self, passage: Passage, random: Random) -> tuple[Passage, Words]:
        document = passage.document
        swapped = _SWAPPED_WRITTEN if passage.coverage == Coverage.ENTITIES else _SWAPPED
        if (draw := random.random()) < swapped + _RENAMED:
            document = self.swapper(document, random, swap=draw < swapped)
        if random.random() < _LOWERED:
            document = lower(document)
        starts = None if random.random() < _RESPLIT else document.sentence_starts
        passage = _with_doubts(replace(passage, document=document), random)
        return passage, words_of(document.words, document.spaces, starts)


def _crop(passage: Passage, length: int, random: Random) -> Passage:
    size = len(passage.document.words)
    if size <= length * 1.2 or (size <= _WHOLE and random.random() < 0.85):
        return passage
    cuts = np.flatnonzero([True, *passage.document.sentence_starts[1:], True])
    aim = min(max(random.randint(-length // 3, size - length * 2 // 3), 0), size - length)
    start = int(cuts[cuts.searchsorted(aim, "right") - 1])
    return passage.crop(start, int(cuts[min(int(cuts.searchsorted(start + length)), len(cuts) - 1)]))


def _with_doubts(passage: Passage, random: Random) -> Passage:
    """Keep half of the doubtful spans. A model soon knows a complete corpus by heart, so there some are made up."""
    kept = [pair for pair in passage.mentions() if pair[1] != Origin.DOUBTFUL or random.random() < 0.5]
    if passage.coverage == Coverage.COMPLETE:
        kept += [(m, Origin.DOUBTFUL) for m in _miscut(passage.document.mentions, len(passage.document.words), random)]
    return passage.with_mentions(kept)


def _miscut(mentions: Sequence[Mention], size: int, random: Random) -> Iterator[Mention]:
    for number, mention in enumerate(mentions):
        if random.random() < _MISCUT and mention.end - mention.start > 1:
            end = random.randint(mention.start + 1, min(mention.end + 4, size))
            yield Mention(mention.start, end, f"miscut{number}", head=mention.head)
