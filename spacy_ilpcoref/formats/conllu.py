"""CoNLL-U with CorefUD's `Entity=` attribute."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote, unquote

from ..document import Document, Mention, Syntax
from ..errors import FormatError
from .brackets import OpenBrackets, bracket_marks, whole_sentences
from .files import DEFAULT_ENCODING, numbered_lines

FIELDS = "eid-etype-head-other"
_MARK = re.compile(r"\(([^()]+)(\)?)|([^()]+)\)")
_ID = re.compile(r"\d+(?:([-.])(\d+))?")
_PART = re.compile(r"(.+)\[(\d+)/(\d+)\]")


def read_conllu(path: Path, encoding: str = DEFAULT_ENCODING) -> Iterator[Document]:
    reader = _Reader(path.stem, FIELDS.split("-"))
    named = False
    for place, line in numbered_lines(path, encoding):
        if not line:
            reader.end_sentence()
        elif line.startswith("#"):
            key, _, value = (part.strip() for part in line[1:].partition("="))
            if key.split()[:1] == ["newdoc"]:
                if named or reader.document.words:
                    yield reader.finish()
                reader, named = _Reader(value or path.stem, reader.fields), True
            elif key == "global.Entity":
                reader.fields = value.split("-")
            elif key == "speaker":
                reader.speaker = value
        else:
            reader.read_row(line, place)
    if named or reader.document.words:
        yield reader.finish()


class _Reader:
    """The state of reading one document."""

    def __init__(self, name: str, fields: list[str]) -> None:
        self.document = Document(name)
        self.fields = fields
        self.speaker = ""
        self.sentence_start = 0
        self.multiword = (0, True)  # the number of its last word, and whether a space follows
        self.brackets = OpenBrackets()
        self.parts: dict[str, list[Mention]] = {}

    def end_sentence(self) -> None:
        if self.sentence_start < len(self.document.words):
            self.sentence_start, self.speaker, self.multiword = len(self.document.words), "", (0, True)

    def read_row(self, line: str, place: str) -> None:
        columns = [column.strip(" ") for column in line.split("\t")]
        if len(columns) != 10:
            columns = line.split(None, 9)
        number = _ID.fullmatch(columns[0])
        if len(columns) != 10 or not number or not columns[1]:
            raise FormatError(f"{place}: expected a CoNLL-U row of a word's number and 9 more columns, not {line!r}.")
        misc = dict(item.partition("=")[::2] for item in columns[9].split("|"))
        space = misc.get("SpaceAfter") != "No"
        start = len(self.document.words)
        if number[1] == "-":
            self.multiword = (int(number[2]), space)
        elif not number[1]:
            if int(columns[0]) == 1 and start > self.sentence_start:
                self.end_sentence()
            self._add_word(columns, space, unquote(misc.get("Speaker", "")) or self.speaker)
        self._read_marks(misc.get("Entity", ""), start, place)

    def _add_word(self, columns: list[str], space: bool, speaker: str) -> None:
        index, number = len(self.document.words), int(columns[0])
        if number <= self.multiword[0]:
            space = number == self.multiword[0] and self.multiword[1]
        self.document.add_word(columns[1], starts_sentence=index == self.sentence_start, space=space, speaker=speaker)
        if columns[6].isdecimal() and columns[7] != "_":
            head = self.sentence_start + int(columns[6]) - 1 if int(columns[6]) else index
            self.document.syntax.append(Syntax(columns[3], head, columns[7], columns[5]))

    def _read_marks(self, marks: str, start: int, place: str) -> None:
        if _MARK.sub("", marks):
            raise FormatError(f"{place}: cannot read 'Entity={marks}'. Write marks such as '(e1-person' and 'e1)'.")
        for opening, closes, closing in _MARK.findall(marks):
            key = closing or opening.split("-")[0]
            if opening:
                self.brackets.open(key, (start, dict(zip(self.fields, opening.split("-")))), place)
            if closes or closing:
                self._add_mention(key, *self.brackets.close(key, place))

    def _add_mention(self, key: str, start: int, values: dict[str, str]) -> None:
        end = len(self.document.words)
        head = start + int(values["head"]) - 1 if values.get("head", "").isdecimal() else -1
        label = unquote(values.get("etype") or values.get("entity", ""))
        mention = Mention(start, end, key, label, head if start <= head < end else None)
        if part := _PART.fullmatch(key):
            self.parts.setdefault(part[1], []).append(mention._replace(entity=part[1], head=None))
            if part[2] != part[3]:
                return
            mention = max(self.parts.pop(part[1]), key=lambda piece: piece.end - piece.start)
            self.document.notes["discontinuous mentions cut to their longest part"] += 1
        if mention.start == mention.end:
            self.document.notes["mentions of empty nodes alone dropped"] += 1
        else:
            self.document.mentions.append(mention)

    def finish(self) -> Document:
        self.brackets.require_closed()
        document = self.document
        if self.parts:
            raise FormatError(f"{document.name}: a discontinuous mention of {min(self.parts)} lacks its last part.")
        if len(document.syntax) != len(document.words):
            document.syntax = []
        else:
            document.mentions = [m._replace(head=_head(m, document.syntax)) for m in document.mentions]
        return document.tidy()


def _head(mention: Mention, syntax: list[Syntax]) -> int | None:
    """The stated head, or else the first word that depends on none in the mention."""
    if mention.head is not None:
        return mention.head
    words = range(mention.start, mention.end)
    roots = (i for i in words if syntax[i].pos != "PUNCT" and (syntax[i].head == i or syntax[i].head not in words))
    return next(roots, None)


def write_conllu(document: Document, number: int) -> str:
    """One document of a file. Its `number` keeps ids unique within the file."""
    entities = {entity[0].entity: f"d{number}e{index}" for index, entity in enumerate(document.entities(), 1)}

    def opening(mention: Mention) -> str:
        head = "" if mention.head is None else mention.head - mention.start + 1
        label = quote(mention.label, safe="").replace("-", "%2D")
        return f"{entities[mention.entity]}-{label}-{head}".rstrip("-")

    marks = bracket_marks(document, opening, lambda mention: entities[mention.entity])
    lines = [f"# newdoc id = {_one_line(document.name)}", f"# global.Entity = {FIELDS}"]
    for count, sentence in enumerate(whole_sentences(document), 1):
        speakers = {document.speakers[index] for index in sentence}
        lines.append(f"# sent_id = d{number}s{count}")
        if len(speakers) == 1 and speakers != {""}:
            lines.append(f"# speaker = {_one_line(min(speakers))}")
        lines.append("# text = " + _one_line("".join(document.words[i] + " " * document.spaces[i] for i in sentence)))
        for position, index in enumerate(sentence, 1):
            misc = ["Entity=" + "".join(marks[index])] if marks[index] else []
            if not document.spaces[index]:
                misc.append("SpaceAfter=No")
            if len(speakers) > 1 and document.speakers[index]:
                misc.append("Speaker=" + quote(document.speakers[index], safe=""))
            lines.append(
                "\t".join([str(position), _one_line(document.words[index]), *"_______", "|".join(misc) or "_"])
            )
        lines.append("")
    return "\n".join(lines) + "\n"


def _one_line(text: str) -> str:
    return " ".join(text.split())
