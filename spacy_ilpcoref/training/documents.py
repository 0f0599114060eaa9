"""The reader of a user's corpus for fine-tuning."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from math import ceil
from pathlib import Path

from spacy.language import Language
from spacy.training import Example

from ..annotations.corpus import to_doc
from ..annotations.coverage import Coverage, set_coverage
from ..document import Document
from ..errors import FormatError, SettingError
from ..evaluation.gold import bare_copy
from ..formats.files import DEFAULT_ENCODING
from ..formats.registry import read_corpus
from ..lang import LanguageData, packaged_language
from .augment import crop
from .coverage import guess_coverage

AUTO = "auto"


def read_labelled(
    path: Path, coverage: str, lang: str, *, source: str | None, encoding: str
) -> tuple[list[Document], Coverage]:
    """A corpus's documents, and its coverage, which is guessed if it is "auto"."""
    stated = None if coverage == AUTO else Coverage.named(coverage)
    documents = [replace(document, scheme="") for document in read_corpus(path, source, encoding) if document.words]
    if not any(len(entity) > 1 for document in documents for entity in document.entities()):
        raise FormatError(f"{path}: no two of its mentions corefer. Check the file and its format.")
    if stated is not None:
        return documents, stated
    return documents, guess_coverage(documents, packaged_language(lang) or LanguageData({}))


def even_pieces(document: Document, most: int) -> list[Document]:
    """The fewest runs of sentences of about equal length that have about `most` words at most."""
    total = len(document.words)
    count, starts = ceil(total / most), [sentence.start for sentence in document.sentences()]
    cuts = [0]
    for aim in (total * number // count for number in range(1, count)):
        nearest = min(starts, key=lambda start: abs(start - aim))
        cuts.append(nearest if abs(nearest - aim) < most // 4 else aim)
    return [crop(document, start, end) for start, end in zip(cuts, [*cuts[1:], total])]


class Documents:
    """A corpus in any format. It gives the same examples each time, so that a frozen encoder can remember them."""

    def __init__(
        self,
        path: Path | None,
        *,
        coverage: str,
        max_length: int = 0,
        source: str | None = None,
        encoding: str = DEFAULT_ENCODING,
    ) -> None:
        if max_length < 0:
            raise SettingError(f"max_length is a number of words, or 0 for whole documents, not {max_length}.")
        self.path, self.coverage, self.max_length = path, coverage, max_length
        self.source, self.encoding = source, encoding
        self._read: tuple[list[Document], Coverage] | None = None

    def __call__(self, nlp: Language) -> Iterator[Example]:
        """The examples, on the corpus's words."""
        if self.path is None:
            raise SettingError("The corpus has no path. Pass both, as in --paths.train TRAIN --paths.dev DEV.")
        if self._read is None:
            path = Path(self.path)
            self._read = read_labelled(path, self.coverage, nlp.vocab.lang, source=self.source, encoding=self.encoding)
        documents, coverage = self._read
        for document in documents:
            for piece in even_pieces(document, self.max_length) if self.max_length else [document]:
                reference = to_doc(piece, nlp.vocab)
                set_coverage(reference, coverage)
                yield Example(bare_copy(reference), reference)
