"""Texts whose mentions are marked in place, as in "[a:Marta] sold [a:her] kayak"."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import count, product
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple

from ..document import Document, Mention
from ..errors import FormatError
from ..lang import packaged_language
from .characters import from_characters
from .files import DEFAULT_ENCODING, read_text
from .limits import MAX_DEPTH, TOO_DEEP

NON_REFERRING = "-"
_PARTS = re.compile(r"\\(?P<escaped>[\[\]\\])|\[(?P<entity>\w+|-):|(?P<bracket>[\[\]])|[^\[\]\\]+|\\")
_SEPARATOR = re.compile(r"(?m)^[ \t]*={3,}[ \t]*$")


class Mark(NamedTuple):
    """A marked mention, in characters of the text without its marks."""

    start: int
    end: int
    entity: str


def unmark(marked: str, place: object) -> tuple[str, list[Mark]]:
    """The text without its marks, and the marks. `place` names the text in errors."""
    text, marks = "", []
    opened: list[tuple[str, int]] = []
    for part in _PARTS.finditer(marked):
        if part["entity"]:
            opened.append((part["entity"].lower(), len(text)))
            if len(opened) > MAX_DEPTH:
                raise FormatError(f"{place}: {TOO_DEEP}")
        elif part["bracket"] == "]" and opened:
            entity, start = opened.pop()
            marks.append(Mark(start, len(text), entity))
        elif part["bracket"]:
            near = marked[max(part.start() - 20, 0) : part.end() + 20]
            raise FormatError(f"{place}: the bracket in {near!r} is part of no mark. Write \\[ or \\] for a plain one.")
        else:
            text += part["escaped"] or part[0]
    if opened:
        raise FormatError(f"{place}: the mark before {text[opened[-1][1] :][:30]!r} is never closed. Add a ].")
    return text, marks


def split_texts(content: str) -> list[str]:
    """The texts of a file, which lines of "===" separate."""
    return [text.strip() for text in _SEPARATOR.split(content) if text.strip()]


def has_marks(text: object) -> bool:
    """Whether this is a text in which a mark opens."""
    return isinstance(text, str) and any(part["entity"] for part in _PARTS.finditer(text))


def marked_document(name: str, marked: str, place: object) -> Document:
    """A tokenized text. Each mention that is marked as not referring is an entity of its own."""
    text, marks = unmark(marked, place)
    mentions = []
    for start, end, entity in marks:
        if not (inside := text[start:end]).strip():
            raise FormatError(f"{place}: the mark after {text[:start][-30:]!r} holds no word. Fill or remove it.")
        start, end = end - len(inside.lstrip()), start + len(inside.rstrip())
        mentions.append(Mention(start, end, f"{entity}{start}" if entity == NON_REFERRING else entity))
    return from_characters(name, text, mentions)


def read_marked(path: Path, encoding: str = DEFAULT_ENCODING) -> Iterator[Document]:
    """The texts between lines of "===". The marks' names hold within one text."""
    content, line, number = read_text(path, encoding), 1, 0
    if not has_marks(content):
        raise FormatError(f"{path}: holds no mark such as [a:Marta]. Add some, or name its format with --from.")
    parts = _SEPARATOR.split(content)
    for part in parts:
        if marked := part.strip():
            first, number = line + part[: part.index(marked)].count("\n"), number + 1
            document = marked_document(f"{path.stem}-{number}", marked, f"{path}, the text at line {first}")
            if len(parts) == 1 and _restarts_on_each_line(marked):
                raise FormatError(
                    f"{path}: its lines look like separate texts that use the same letters. Put a line of === "
                    "between the texts, or at the end of the file if it is one text."
                )
            yield document
        line += part.count("\n")


def _restarts_on_each_line(marked: str) -> bool:
    """Whether every marked line opens the same entity first, and most of them with a phrase that no other has."""
    openings = [found for line in marked.lower().split("\n") if (found := re.search(r"\[(\w+):([^]]*)", line))]
    pronouns = getattr(packaged_language("en"), "pronouns", {})
    phrases = {opening[2].strip() for opening in openings} - pronouns.keys()
    return len({opening[1] for opening in openings}) == 1 and len(phrases) > max(1, len(openings) / 2)


def write_marked(document: Document, number: int) -> str:
    """One sentence a line, and a line of "===" after the text. Types and speakers are left out."""
    names = ("".join(letters) for size in count(1) for letters in product(ascii_lowercase, repeat=size))
    letters: dict[str, str] = defaultdict(lambda: next(names))
    starting = defaultdict(list)
    for mention in document.tidy().mentions:
        starting[mention.start].append(mention)
    text, ends = "", list[int]()
    for index, word in enumerate(document.words):
        if index and document.spaces[index - 1]:
            text += "\n" if document.sentence_starts[index] and not _SEPARATOR.match(word) else " "
        for mention in starting[index]:
            if ends and mention.end > ends[-1]:
                raise FormatError(f"{document.name}: mentions cross at {word!r}, which marks cannot show. Use .spacy.")
            text += f"[{letters[mention.entity]}:"
            ends.append(mention.end)
        text += re.sub(r"([\[\]\\])", r"\\\1", word)
        while ends and ends[-1] == index + 1:
            text += "]"
            ends.pop()
    return f"{text}\n===\n"
