"""CoNLL-2012, and its forms with fewer columns. The last column always holds the coreference."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote, unquote

from ..document import Document, Mention
from ..errors import FormatError
from .brackets import OpenBrackets, bracket_marks, crossing, whole_sentences
from .files import DEFAULT_ENCODING, numbered_lines

_BOUNDARY = re.compile(r"#\s*(begin|end)\s+document\s*(.*)")
_NAME = re.compile(r"\((.*)\);?(?:\s*part\s+(\d+))?")
_MARK = re.compile(r"\(([^()|]+)(\)?)|([^()|]+)\)")
_EMPTY = ("-", "_", "*")
_SPEAKER, _TYPES, _FULL_WIDTH = 9, 10, 12


def read_conll(path: Path, encoding: str = DEFAULT_ENCODING) -> Iterator[Document]:
    name: str | None = None
    rows: list[tuple[str, list[str]]] = []
    for place, line in numbered_lines(path, encoding):
        if boundary := _BOUNDARY.match(line):
            if name is not None or any(columns for _, columns in rows):
                yield _document(name or path.stem, rows)
            name, rows = _name(boundary[2]) if boundary[1] == "begin" else None, []
        elif not line.startswith("#") or (len(line.split()) == 2 and _is_marks(line.split()[1])):
            rows.append((place, re.split(r"[ \t]+", line) if line else []))
    if name is not None or any(columns for _, columns in rows):
        yield _document(name or path.stem, rows)


def _name(header: str) -> str:
    if match := _NAME.fullmatch(header):
        return f"{match[1]}#{int(match[2])}" if int(match[2] or 0) else match[1]
    return header


def _is_marks(column: str) -> bool:
    return column in _EMPTY or not _MARK.sub("", column).strip("|")


def _document(name: str, rows: list[tuple[str, list[str]]]) -> Document:
    document = Document(name)
    brackets = OpenBrackets()
    open_types: list[tuple[int, str]] = []
    labels: dict[tuple[int, int], str] = {}
    order: dict[str, int] = {}
    starts_sentence = True
    for place, columns in rows:
        if not columns:
            starts_sentence = True
            continue
        if len(columns) < 2 or not _is_marks(columns[-1]):
            raise FormatError(f"{place}: the last column must be '-' or marks such as '(1|(2)', not {columns[-1]!r}.")
        index, full = len(document.words), len(columns) >= _FULL_WIDTH
        speaker = unquote(columns[_SPEAKER]) if full and columns[_SPEAKER] not in _EMPTY else ""
        document.add_word(columns[min(len(columns) - 2, 3)], starts_sentence=starts_sentence, speaker=speaker)
        starts_sentence = False
        if full and "*" in (types := _bare_type(columns[_TYPES])):
            before, _, after = types.partition("*")
            open_types += [(index, label) for label in before.split("(")[1:]]
            for _ in range(min(after.count(")"), len(open_types))):
                start, label = open_types.pop()
                labels[start, index + 1] = unquote(label)
        for opening, closes, closing in _MARK.findall(columns[-1]):
            if opening:
                brackets.open(opening, index, place)
                order.setdefault(opening, len(order))
            if closes or closing:
                entity = opening or closing
                document.mentions.append(Mention(brackets.close(entity, place), index + 1, entity))
    brackets.require_closed()
    document.mentions.sort(key=lambda m: order[m.entity])  # the reference scorer gives a repeated span to the first
    document.mentions = [m._replace(label=labels.get((m.start, m.end), "")) for m in document.mentions]
    return document.tidy()


def _bare_type(column: str) -> str:
    """OntoNotes writes a one-word name as "(PERSON)", without the star."""
    return column if "*" in column else column.replace(")", "*)", 1)


def write_conll(document: Document, number: int) -> str:
    """One document in twelve columns. The mentions' types go, nested, into the named-entity column."""
    entities = {entity[0].entity: str(index) for index, entity in enumerate(document.entities())}
    marks = bracket_marks(document, lambda mention: entities[mention.entity], lambda mention: entities[mention.entity])
    typed = [mention for mention in document.mentions if mention.label]
    left_out = crossing(typed)
    document.notes["types of crossing mentions left out"] += len(left_out)
    before, after = [""] * len(document.words), [""] * len(document.words)
    for mention in typed:
        if mention not in left_out:
            before[mention.start] += "(" + quote(mention.label, safe="")
            after[mention.end - 1] += ")"
    match = re.fullmatch(r"(.*)#(\d+)", name := " ".join(document.name.split()))
    name, part = (match[1], int(match[2])) if match else (name, 0)
    first = re.sub(r"\s|^#", "_", name) or f"document{number}"
    lines = [f"#begin document ({name}); part {part:03}"]
    for sentence in whole_sentences(document):
        for position, index in enumerate(sentence):
            word = "_".join(document.words[index].split())
            speaker = re.sub(r"[\s%]", lambda found: quote(found[0]), document.speakers[index]) or "-"
            last = [speaker, f"{before[index]}*{after[index]}", "|".join(marks[index]) or "-"]
            lines.append("\t".join([first, str(part), str(position), word, *"-----", *last]))
        lines.append("")
    return "\n".join([*lines, "#end document", ""])
