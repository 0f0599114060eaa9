"""Choosing a corpus reader or writer by name, or by a file's ending."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from spacy.vocab import Vocab

from ..annotations.corpus import to_doc
from ..document import Document
from ..errors import FormatError
from .docbin import write_docs
from .files import DEFAULT_ENCODING, replacing

# Each format's file extensions. The module of that name has `read_NAME`, and `write_NAME` if we write it as text.
_EXTENSIONS = {
    "conllu": (".conllu",),
    "conll": ("conll", ".key", ".response"),
    "litbank": (".ann",),
    "docbin": (".spacy",),
    "jsonlines": (".jsonl", ".jsonlines"),
    "ace": ("apf.xml", ".rdc.xml"),
    "craft": (),
    "marked": (".marked",),
}
# Other corpora keep such files beside their own, so in a folder these count only if nothing above is there.
_SHARED_EXTENSIONS = {"craft": ".xml", "marked": ".txt"}
_MODULES = {name: vars(import_module(f".{name}", __package__)) for name in _EXTENSIONS}
READERS = {name: module[f"read_{name}"] for name, module in _MODULES.items()}
WRITERS = {name: module[f"write_{name}"] for name, module in _MODULES.items() if f"write_{name}" in module}


def format_of(path: Path) -> str | None:
    return next((name for name, endings in _EXTENSIONS.items() if path.name.lower().endswith(endings)), None)


def corpus_files(path: Path, name: str | None = None) -> list[tuple[Path, str]]:
    """A file, or a folder's files of known endings, each with its format."""
    if name is not None and name not in READERS:
        raise FormatError(f"There is no format {name!r}. Choose one of {list(READERS)}.")
    shared = {ending: other for other, ending in _SHARED_EXTENSIONS.items() if name in (None, other)}
    if not path.is_dir():
        if found := name or format_of(path) or shared.get(path.suffix.lower()):
            return [(path, found)]
        raise FormatError(f"{path}: the ending tells no format. Name one of {list(READERS)} with --from.")
    inside = [file for file in sorted(path.rglob("*")) if file.is_file() and not file.name.startswith(".")]
    if files := [(file, found) for file in inside if (found := format_of(file)) and name in (None, found)]:
        return files
    for ending, other in shared.items():
        if files := [(file, other) for file in inside if file.suffix.lower() == ending]:
            return files
    raise FormatError(
        f"{path}: holds no corpus file. Use the endings {[e for ends in _EXTENSIONS.values() for e in ends]}."
    )


def read_corpus(
    path: Path,
    name: str | None = None,
    encoding: str = DEFAULT_ENCODING,
    *,
    word_column: int | None = None,
    predicted: bool = False,
) -> Iterator[Document]:
    """The documents of a file or a folder.

    `word_column` is for CoNLL. Where a file has a system's clusters beside the gold ones, `predicted` picks the former.
    """
    either = {"predicted": predicted}
    options: dict[str, Any] = {"conll": {"word_column": word_column}, "jsonlines": either, "docbin": either}
    for file, found in corpus_files(path, name):
        for document in READERS[found](file, encoding, **options.get(found, {})):
            if outside := [m for m in document.mentions if not 0 <= m.start < m.end <= len(document.words)]:
                raise FormatError(
                    f"{file}: the mention {outside[0].start}:{outside[0].end} is no span of the {len(document.words)} "
                    f"words of {document.name!r}. Check its offsets, which count words from 0 and exclude the end."
                )
            yield document


def write_corpus(documents: Iterable[Document], path: Path, name: str | None = None) -> None:
    name = name or format_of(path)
    if name == "docbin":
        vocab = Vocab()
        write_docs((to_doc(document, vocab) for document in documents), path)
    elif name in WRITERS:
        with replacing(path) as temporary, temporary.open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(WRITERS[name](document, number) for number, document in enumerate(documents, 1))
    else:
        raise FormatError(f"{path}: cannot write this format. Name one of {[*WRITERS, 'docbin']} with --to.")
