"""A frozen table of word pieces, which gives any word a vector."""

from __future__ import annotations

import re
import string
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..scores import Array

_CACHE_SIZE = 50_000
_LONGEST = 100  # BERT does not split a longer run of letters
_IDEOGRAPH = re.compile("[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002ceaf\U0002f800-\U0002fa1f]")


def _spaced(character: str) -> str:
    """BERT sets punctuation and Chinese characters apart, and drops control characters."""
    category = unicodedata.category(character)
    if category[0] == "P" or character in string.punctuation or _IDEOGRAPH.match(character):
        return f" {character} "
    return "" if (category[0] == "C" and character not in "\t\n\r") or character == "\ufffd" else character


def quantize(matrix: Array) -> tuple[Array, Array]:
    """8-bit rows and an (n, 1) scale for each, whose product is close to `matrix`."""
    scales = np.maximum(np.abs(matrix).max(axis=1, keepdims=True), 1e-9) / 127
    return np.round(matrix / scales).astype(np.int8), scales.astype(np.float32)


class PieceTable:
    """BERT's WordPiece vocabulary with one row of 8-bit numbers a piece."""

    def __init__(self, stored: dict[str, Any]) -> None:
        self.stored = stored
        self._ids = {piece: index for index, piece in enumerate(stored["pieces"].split("\n"))}
        self._cache: dict[str, list[int]] = {}

    @classmethod
    def build(cls, pieces: Sequence[str], vectors: Array, *, width: int, lowercase: bool) -> PieceTable:
        """Centre, rotate and quantise pretrained vectors. The rotation lets a narrower table keep the most."""
        centred = vectors.astype(np.float64) - vectors.mean(axis=0)
        rotated = centred @ np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :width]
        rotated /= rotated.std()
        rows, scales = quantize(rotated)
        return cls({"pieces": "\n".join(pieces), "rows": rows, "scales": scales, "lowercase": lowercase})

    def window_ends(self) -> tuple[int, int]:
        """The pieces that BERT puts before and after a window."""
        return self._ids["[CLS]"], self._ids["[SEP]"]

    def split(self, word: str) -> list[int]:
        """The longest pieces from left to right, between punctuation marks."""
        if (known := self._cache.get(word)) is not None:
            return known
        text = word
        if self.stored["lowercase"]:
            text = "".join(c.lower() for c in unicodedata.normalize("NFD", word) if unicodedata.category(c) != "Mn")
        found = [piece for part in "".join(map(_spaced, text)).split() for piece in self._split_part(part)]
        if len(self._cache) >= _CACHE_SIZE:
            self._cache.clear()
        found = self._cache[word] = found or [self._ids["[UNK]"]]
        return found

    def _split_part(self, part: str) -> list[int]:
        if len(part) > _LONGEST:
            return [self._ids["[UNK]"]]
        found, start = [], 0
        while start < len(part):
            for end in range(len(part), start, -1):
                if (piece := self._ids.get(("##" if start else "") + part[start:end])) is not None:
                    found.append(piece)
                    start = end
                    break
            else:
                return [self._ids["[UNK]"]]
        return found

    def rows(self, pieces: Array) -> Array:
        """The vectors of these pieces."""
        return self.stored["rows"][pieces] * self.stored["scales"][pieces]

    def vectors(self, words: Sequence[str]) -> Array:
        """The mean of each word's pieces."""
        splits = [self.split(word) for word in words]
        counts = np.array([len(split) for split in splits])
        pieces = np.array([piece for split in splits for piece in split])
        rows = self.rows(pieces)
        starts = np.cumsum(counts) - counts
        total = rows[starts]
        for offset in range(1, counts.max()):
            longer = np.flatnonzero(counts > offset)
            total[longer] += rows[starts[longer] + offset]
        return total / counts[:, None].astype(np.float32)
