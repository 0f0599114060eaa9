"""The formats that `ilpcoref resolve` reads. A reader is a function from a `Stream` to its records."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from ..records import Record
from .conllu import read_conllu
from .docbin import read_docbin
from .objects import read_json, read_json_lines
from .stream import Stream
from .tables import read_csv, read_tsv
from .texts import read_text

READERS: dict[str, Callable[[Stream], Iterator[Record]]] = {
    "text": read_text,
    "markdown": read_text,
    "html": read_text,
    "subtitles": read_text,
    "jsonl": read_json_lines,
    "json": read_json,
    "csv": read_csv,
    "tsv": read_tsv,
    "docbin": read_docbin,
    "conllu": read_conllu,
}
EXTENSIONS = {
    ".txt": "text",
    ".md": "markdown",
    ".markdown": "markdown",
    ".html": "html",
    ".htm": "html",
    ".vtt": "subtitles",
    ".srt": "subtitles",
    ".jsonl": "jsonl",
    ".jsonlines": "jsonl",
    ".ndjson": "jsonl",
    ".ldjson": "jsonl",
    ".jl": "jsonl",
    ".json": "json",
    ".csv": "csv",
    ".tsv": "tsv",
    ".spacy": "docbin",
    ".conllu": "conllu",
}
WHOLE_FILES = frozenset(kind for kind, reader in READERS.items() if reader is read_text)
MARKUPS = WHOLE_FILES - {"text"}  # each is also a value of the setting `markup`
OBJECTS = frozenset({"jsonl", "json"})
TABLES = frozenset({"csv", "tsv"})
