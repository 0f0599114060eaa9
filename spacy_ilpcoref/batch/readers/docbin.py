"""spaCy's DocBin as an input. Its Docs keep their tokens and hints."""

from __future__ import annotations

from collections.abc import Iterator

from spacy.vocab import Vocab

from ...errors import FormatError
from ...formats.docbin import load_docs
from ..records import Record
from .stream import Stream

MAX_DOCBIN = 2**30


def read_docbin(stream: Stream) -> Iterator[Record]:
    """A record for each Doc."""
    docs, number = load_docs(stream.read(MAX_DOCBIN), stream.place, Vocab()), 0
    try:
        for number, doc in enumerate(docs, 1):
            yield Record(f"{stream.place}:{number}", doc.to_bytes(exclude=["tensor"]))
    except (ValueError, LookupError, TypeError) as error:
        raise FormatError(f"{stream.place}: is damaged after {number} Docs ({error}). Write it again.") from None
