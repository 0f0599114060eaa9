"""CoNLL-2012, and its forms with fewer columns. The last column always holds the coreference."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from urllib.parse import quote, unquote

from ..document import Document, Mention
from ..errors import FormatError
from .brackets import OpenBrackets, bracket_marks, crossing, whole_sentences
from .columns import STANDARD, find_word_column, split_rows
from .files import DEFAULT_ENCODING, PADDING, numbered_lines

_BOUNDARY = re.compile(r"#\s*(begin|end)\s+document ?(.*)", re.IGNORECASE)
_NAME = re.compile(r"\((.*)\);?(?:\s*part\s+(\d{1,9}))?", re.IGNORECASE)
_MARK = re.compile(r"\(([^()|]+)(\)?)|(?<![^()|])([^()|]+)\)")
_EMPTY = ("-", "_", "*")
_SPEAKER, _TYPES, _FULL_WIDTH = 9, 10, 12


def read_conll(path: Path, encoding: str = DEFAULT_ENCODING, *, word_column: int | None = None) -> Iterator[Document]:
    """The documents of a file. `word_column` counts from 1, and is needed only where the columns do not show it."""
    header: str | None = None
    rows: list[tuple[str, str]] = []
    for place, whole in chain(numbered_lines(path, encoding, strip=False), [("", "#end document")]):
        line = whole.strip(PADDING)
        if boundary := _BOUNDARY.match(whole.lstrip(PADDING)):
            if header is not None or any(line for _, line in rows):
                document = _document(_name(header or "") or path.stem, rows, word_column)
                document.header = header if header and header.strip() and header != _header(document.name) else ""
                yield document
            header, rows = boundary[2] if boundary[1].lower() == "begin" else None, []
        elif not line.startswith("#") or (len(line.split()) == 2 and _is_marks(line.split()[1])):
            rows.append((place, line))


def _name(header: str) -> str:
    if match := _NAME.fullmatch(header.strip()):
        return f"{match[1]}#{int(match[2])}" if int(match[2] or 0) else match[1]
    return header.strip()


def name_and_part(name: str) -> tuple[str, int]:
    """We call part 2 of a document NAME#2, and part 0 NAME."""
    match = re.fullmatch(r"(.*)#(\d{1,9})", name := " ".join(name.split()))
    return (match[1], int(match[2])) if match else (name, 0)


def _header(name: str) -> str:
    return "({}); part {:03}".format(*name_and_part(name))


def _is_marks(column: str) -> bool:
    return column in _EMPTY or not _MARK.sub("", column).strip("|")


def _words(lines: list[tuple[str, str]], word_column: int | None) -> tuple[list[list[str]], int]:
    """The columns of each line that is not empty, and the index of the words among them."""
    places = [place for place, line in lines if line]
    rows = split_rows([line for _, line in lines if line])
    for place, columns in zip(places, rows):
        if len(columns) < 2 or not _is_marks(columns[-1]):
            raise FormatError(
                f"{place}: the last column must be '-' or marks such as '(1|(2)', not {columns[-1][:50]!r}."
            )
    usual = Counter(map(len, rows)).most_common(1)[0][0] if rows else 0
    for place, columns in zip(places, rows):
        if word_column and len(columns) <= word_column:
            raise FormatError(f"{place}: has no column {word_column} before the coreference. Correct --word-column.")
        if len(columns) != usual and min(len(columns), usual) <= STANDARD + 1 and not word_column:
            raise FormatError(f"{place}: has {len(columns)} columns, and most rows have {usual}. Repair the row.")
    return rows, word_column - 1 if word_column else find_word_column(rows, places[0]) if rows else 0


def _document(name: str, lines: list[tuple[str, str]], word_column: int | None) -> Document:
    table, word = _words(lines, word_column)
    rows = iter(table)
    document = Document(name)
    brackets = OpenBrackets()
    open_types: list[tuple[int, str]] = []
    labels: dict[tuple[int, int], str] = {}
    order: dict[str, int] = {}
    starts_sentence = True
    for place, line in lines:
        if not line:
            starts_sentence = True
            continue
        columns = next(rows)
        index, full = len(document.words), len(columns) >= _FULL_WIDTH and word == STANDARD
        speaker = unquote(columns[_SPEAKER]) if full and columns[_SPEAKER] not in _EMPTY else ""
        document.add_word(columns[word], starts_sentence=starts_sentence, speaker=speaker)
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
    name, part = name_and_part(document.name)
    header = document.header if _name(document.header) == document.name != "" else _header(document.name)
    first = re.sub(r"\s|^#", "_", name) or f"document{number}"
    lines = [f"#begin document {header}"]
    for sentence in whole_sentences(document):
        for position, index in enumerate(sentence):
            word = "_".join(document.words[index].split())
            speaker = re.sub(r"[\s%]", lambda found: quote(found[0]), document.speakers[index]) or "-"
            last = [speaker, f"{before[index]}*{after[index]}", "|".join(marks[index]) or "-"]
            lines.append("\t".join([first, str(part), str(position), word, *"-----", *last]))
        lines.append("")
    return "\n".join([*lines, "#end document", ""])
