"""spaCy's DocBin, with clusters as span groups."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import spacy
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..annotations.clusters import DEFAULT_PREFIX, predicted_prefix
from ..annotations.corpus import to_doc, to_document
from ..document import Document
from ..errors import FormatError
from .files import DEFAULT_ENCODING, read_bytes, replacing
from .limits import MAX_UNPACKED

_BEST_RATIO = 1032  # zlib compresses nothing further


def read_docs(path: Path, vocab: Vocab) -> Iterator[Doc]:
    """The Docs of a DocBin file."""
    return load_docs(read_bytes(path), path, vocab)


def load_docs(data: bytes, path: object, vocab: Vocab) -> Iterator[Doc]:
    """The Docs of a DocBin's bytes. `path` names their origin in errors."""
    try:
        docs = None if _unpacks_past_limit(data) else DocBin(store_user_data=True).from_bytes(data)
    except (ValueError, KeyError, TypeError, zlib.error):
        raise FormatError(f"{path}: not a whole DocBin. Write it again with `ilpcoref convert` or DocBin.") from None
    if docs is None:
        raise FormatError(f"{path}: unpacks to more than the limit of {MAX_UNPACKED // 2**20:,} MiB. Split it.")
    return docs.get_docs(vocab)


def _unpacks_past_limit(data: bytes) -> bool:
    if len(data) * _BEST_RATIO <= MAX_UNPACKED:
        return False
    stream, size = zlib.decompressobj(), 0
    for start in range(0, len(data), 2**14):
        if (size := size + len(stream.decompress(data[start : start + 2**14]))) > MAX_UNPACKED:
            return True
    return False


def read_docbin(path: Path, encoding: str = DEFAULT_ENCODING, *, predicted: bool = False) -> Iterator[Document]:
    """The clusters under the default prefix or, with `predicted`, under the one that `ilp_coref` wrote, if it did."""
    docs, number = read_docs(path, Vocab()), 0
    try:
        for number, doc in enumerate(docs, 1):
            yield to_document(doc, f"{path.stem}-{number}", predicted_prefix(doc) if predicted else DEFAULT_PREFIX)
    except FormatError:
        raise
    except (ValueError, LookupError, TypeError) as error:
        raise FormatError(f"{path}: is damaged near its Doc {number + 1} ({error}). Write it again.") from None


def write_docs(docs: Iterable[Doc], path: Path) -> None:
    with replacing(path) as temporary:
        DocBin(docs=docs).to_disk(temporary)


def tagged(documents: Iterable[Document], pipeline: str) -> Iterator[Doc]:
    """Docs with a pipeline's part-of-speech tags, and the corpus's own sentences."""
    nlp = spacy.load(pipeline, exclude=["parser", "senter", "ner", "lemmatizer", "attribute_ruler"])
    return nlp.pipe((to_doc(document, nlp.vocab) for document in documents), batch_size=1)
