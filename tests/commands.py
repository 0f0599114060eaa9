"""Running `ilpcoref resolve` in tests, with the fast model and no abstaining."""

import io
import sys

from spacy_ilpcoref.batch.readers import READERS
from spacy_ilpcoref.batch.readers.stream import Stream
from spacy_ilpcoref.cli import main

RESOLVED = "Marta sold Marta's kayak. Marta misses Marta's kayak."
ARGUMENTS = ["resolve", "--set", "scores=fast", "--min-confidence", "0"]
COMMAND = [sys.executable, "-m", "spacy_ilpcoref", *ARGUMENTS]


def resolve(*arguments):
    return main([*ARGUMENTS, *map(str, arguments)])


def tree(folder):
    """The bytes of each file under a folder, by its relative path."""
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def records(data, kind, *, field="text", added=None, encoding="utf-8"):
    """What a reader makes of some bytes."""
    stream = Stream(io.BufferedReader(io.BytesIO(data)), "a", encoding=encoding, field=field, added=added)
    return list(READERS[kind](stream))


def texts(found):
    return [record.content for record in found if record.content is not None]


def errors(found):
    return [record.error for record in found if record.error]
