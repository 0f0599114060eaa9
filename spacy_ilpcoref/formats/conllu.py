"""Reading CoNLL-U with CorefUD's coreference."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import unquote

from ..document import Document, Syntax
from ..errors import FormatError
from .conllu_writer import HEADER, NEWDOC, write_conllu
from .corefud import FIELDS, EntityReader
from .files import DEFAULT_ENCODING, PADDING, numbered_lines
from .limits import NUMBER

__all__ = ["document_lines", "read_conllu", "read_document", "write_conllu"]

_ID = re.compile(r"(?P<word>[0-9]{1,9})(?:-(?P<last>[0-9]{1,9})|\.(?P<empty>[0-9]{1,3}))?")
_SPLIT = re.compile(r"([^,<]+)<([^,<]+)")
_Line = tuple[str, str]  # its place and its text


def read_conllu(path: Path, encoding: str = DEFAULT_ENCODING) -> Iterator[Document]:
    """The documents of a file, which `# newdoc` separates."""
    fields = FIELDS
    for lines in document_lines(numbered_lines(path, encoding, strip=False)):
        reader = _Reader(path.stem, fields, coreference=True)
        yield reader.read(lines)
        fields = reader.entities.fields


def read_document(lines: Iterable[_Line], default_name: str) -> Document:
    """One document without its coreference, which is not looked at."""
    return _Reader(default_name, FIELDS, coreference=False).read(lines)


def document_lines(lines: Iterable[_Line]) -> Iterator[list[_Line]]:
    """The lines of each document. Comments above a `# newdoc` belong to the document that it opens."""
    current: list[_Line] = []
    end = 0  # of the last row or `# newdoc`
    for place, whole in lines:
        line = whole.strip(PADDING)
        if NEWDOC.match(line) and end:
            yield current[:end]
            current = current[end:]
        current.append((place, whole))
        if NEWDOC.match(line) or (line and not line.startswith("#")):
            end = len(current)
    if end:
        yield current[:end]


class _Reader:
    """The state of reading one document."""

    def __init__(self, name: str, fields: str, *, coreference: bool) -> None:
        self.document, self.entities, self.coreference = Document(name), EntityReader(fields), coreference
        self.speaker = ""
        self.sentence_start = 0
        self.multiword = (0, True)  # the number of its last word, and whether a space follows

    def read(self, lines: Iterable[_Line]) -> Document:
        document = self.document
        for place, whole in lines:
            if not (line := whole.strip(PADDING)):
                self._end_sentence()
            elif line.startswith("#"):
                self._read_comment(line)
                document.lines.append(whole.lstrip(PADDING).rstrip("\t"))
            else:
                self._read_row(line, place)
        self._end_sentence()
        syntax, count = document.syntax, len(document.words)
        is_flat = all(word.relation in ("root", "dep") for word in syntax)  # what we write where there is no parse
        if is_flat or len(syntax) != count or any(word.head >= count for word in syntax):
            document.syntax = []
        self.entities.finish(document)
        return document.tidy()

    def _end_sentence(self) -> None:
        if self.sentence_start < len(self.document.words):
            self.sentence_start, self.speaker, self.multiword = len(self.document.words), "", (0, True)
            self.document.lines.append("")

    def _read_comment(self, line: str) -> None:
        self._end_sentence()
        key, _, value = (part.strip() for part in line[1:].partition("="))
        if NEWDOC.match(line):
            self.document.name = value or self.document.name
        elif key == "global.Entity":
            self.entities.fields = value
        elif key == "speaker":
            self.speaker = value
        elif key == HEADER:
            self.document.header = " ".join(unquote(value).splitlines())

    def _read_row(self, line: str, place: str) -> None:
        columns = [column.strip(" ") for column in line.split("\t")]
        if len(columns) != 10:
            columns = line.split(None, 9)
        number = _ID.fullmatch(columns[0]) if columns else None
        if len(columns) != 10 or not number or not columns[1].strip() or "\t" in columns[9]:
            raise FormatError(
                f"{place}: expected a CoNLL-U row of a word's number and 9 more columns, not {line[:200]!r}."
            )
        if int(number["word"]) == (0 if number["empty"] else 1):
            self._end_sentence()
        self.document.lines.append("\t".join(columns))
        misc = dict(item.partition("=")[::2] for item in columns[9].split("|"))
        space, marks = misc.get("SpaceAfter") != "No", misc.get("Entity", "") if self.coreference else ""
        if number["last"]:
            self.multiword = (int(number["last"]), space)
            if marks:
                raise FormatError(f"{place}: a multiword token cannot have 'Entity='. Move it to the token's words.")
        elif number["empty"]:
            # Those that open a sentence come after those that end the one before.
            step = (1000 * (int(number["word"]) == 0) + int(number["empty"]) + 1) / 2048
            self.entities.read(marks, len(self.document.words) - 1 + step, place)
        else:
            due = len(self.document.words) - self.sentence_start + 1
            if int(number["word"]) != due and NUMBER.fullmatch(columns[6]):  # the heads would be other words
                raise FormatError(
                    f"{place}: has word {columns[0]} where its sentence needs word {due}. Restore a missing row, "
                    "remove an empty line or a comment inside the sentence, or renumber the words and their heads."
                )
            self.entities.read(marks, len(self.document.words), place)
            self._add_word(columns, space, unquote(misc.get("Speaker", "")) or self.speaker)
        for part, plural in _SPLIT.findall(misc.get("SplitAnte", "") if self.coreference else ""):
            if part not in (parts := self.document.parts.setdefault(plural, [])):
                parts.append(part)

    def _add_word(self, columns: list[str], space: bool, speaker: str) -> None:
        index, number = len(self.document.words), int(columns[0])
        if number <= self.multiword[0]:
            space = number == self.multiword[0] and self.multiword[1]
        self.document.add_word(columns[1], starts_sentence=index == self.sentence_start, space=space, speaker=speaker)
        if NUMBER.fullmatch(columns[6]) and columns[7] != "_":
            head = self.sentence_start + int(columns[6]) - 1 if int(columns[6]) else index
            self.document.syntax.append(Syntax(columns[3], head, columns[7], columns[5]))
