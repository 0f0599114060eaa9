"""spaCy's DocBin, with clusters as span groups."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

import spacy
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..annotations.corpus import to_doc, to_document
from ..document import Document
from ..errors import FormatError
from .files import DEFAULT_ENCODING, read_bytes, replacing


def read_docs(path: Path, vocab: Vocab) -> Iterator[Doc]:
    """The Docs of a DocBin file."""
    return load_docs(read_bytes(path), path, vocab)


def load_docs(data: bytes, path: object, vocab: Vocab) -> Iterator[Doc]:
    """The Docs of a DocBin's bytes. `path` names their origin in errors."""
    try:
        docs = DocBin(store_user_data=True).from_bytes(data)
    except (ValueError, KeyError, TypeError):
        raise FormatError(f"{path}: not a whole DocBin. Write it again with `ilpcoref convert` or DocBin.") from None
    return docs.get_docs(vocab)


def read_docbin(path: Path, encoding: str = DEFAULT_ENCODING) -> Iterator[Document]:
    for number, doc in enumerate(read_docs(path, Vocab()), 1):
        yield to_document(doc, f"{path.stem}-{number}")


def write_docs(docs: Iterable[Doc], path: Path) -> None:
    with replacing(path) as temporary:
        DocBin(docs=docs).to_disk(temporary)


def tagged(documents: Iterable[Document], pipeline: str) -> Iterator[Doc]:
    """Docs with a pipeline's part-of-speech tags, and the corpus's own sentences."""
    nlp = spacy.load(pipeline, exclude=["parser", "senter", "ner", "lemmatizer", "attribute_ruler"])
    return nlp.pipe((to_doc(document, nlp.vocab) for document in documents), batch_size=1)
