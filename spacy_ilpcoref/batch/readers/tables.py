"""CSV and TSV. Each row is a record, and all but its text's cell is written back as it came."""

from __future__ import annotations

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from ...errors import FormatError
from ...formats.limits import MAX_RECORD, too_long
from ..records import Frame, Record
from .stream import Line, Stream

HEADER_LINES = 50  # how far down the header is looked for
_NO_SEPARATOR = "\x1f"  # for a table of one column, whose commas are text
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")  # how a cell starts that a spreadsheet would compute


class _Row(NamedTuple):
    line: int
    raw: str | None  # with its line end; None if it is over the limit
    cells: list[str] | None  # None if its quotation marks do not match
    quoting: bool = True  # whether a quotation mark at the start of a cell quotes it


class _Header(NamedTuple):
    line: int
    separator: str
    padded: bool  # whether spaces follow the separators
    names: list[str]
    column: int  # of the text


def read_csv(stream: Stream) -> Iterator[Record]:
    """A record for each row. The header tells the separator."""
    return _read_table(stream, ",;\t|")


def read_tsv(stream: Stream) -> Iterator[Record]:
    """As `read_csv`, with the tab tried first."""
    return _read_table(stream, "\t,;|")


def write_cell(text: str, frame: Frame, *, old: object = None) -> str:
    """The source of a cell that holds this text. An apostrophe keeps a spreadsheet from taking it for a formula.

    A cell whose source is its `old` text had no quoting, and gets some only for a mark that is new to it.
    """
    text = "'" + text if _FORMULA.match(text) else text
    has_new_mark = any(mark in text and mark not in frame.raw for mark in frame.separator + '"\r\n')
    if frame.raw == old and not has_new_mark and (text[:1] != '"' or frame.raw[:1] == '"'):
        return text
    quoted = frame.raw.startswith('"') and frame.raw.endswith('"')
    special = frame.separator + "\r\n" + ("" if '"' in frame.raw and frame.raw[0] != '"' != text[:1] else '"')
    return '"' + text.replace('"', '""') + '"' if quoted or any(mark in text for mark in special) else text


def _read_table(stream: Stream, separators: str) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))
    lines = stream.lines()
    first = list(islice(lines, HEADER_LINES))
    header = _find_header(stream, first, separators)
    above = "".join(line.text or "" for line in first[: header.line - 1])
    yield Record(stream.place, frame=Frame(stream.bom + above, "", "", stream.codec))
    separator = header.separator if len(header.names) > 1 else _NO_SEPARATOR
    for row in _rows(chain(first[header.line - 1 :], lines), separator, padded=header.padded):
        yield _record(stream, header, row)


def _rows(lines: Iterable[Line], separator: str, *, padded: bool) -> Iterator[_Row]:
    """A row whose quotation marks do not match is one line long, so that it takes no later row with it."""
    ahead, taken, rest = deque[Line](), list[Line](), iter(lines)

    def texts() -> Iterator[str]:
        while line := (ahead.popleft() if ahead else next(rest, None)):
            taken.append(line)
            if line.text is None:
                raise csv.Error
            yield line.text.replace("\0", " ")  # which the csv module of Python 3.10 refuses

    while True:
        taken.clear()
        try:
            cells = next(csv.reader(texts(), delimiter=separator, skipinitialspace=padded, strict=True))
        except StopIteration:
            return
        except csv.Error:
            ahead.extendleft(reversed(taken[1:]))
            number, text = taken[0]
            # Many programs write TSV with no quoting at all, and a text may then start with a quotation mark.
            plain = text is not None and separator in ("\t", _NO_SEPARATOR)
            yield _Row(number, text, (text or "").rstrip("\r\n").split(separator) if plain else None, quoting=False)
        else:
            yield _Row(taken[0].number, "".join(line.text or "" for line in taken), cells)


def _find_header(stream: Stream, lines: list[Line], separators: str) -> _Header:
    """The first row that names the field. A row of one name counts last, since it may be a title."""
    found = []
    for separator in separators:
        for row in _rows(lines, separator, padded=True):
            names = [cell.strip() for cell in row.cells or ()]
            columns = [i for i, name in enumerate(names) if name == stream.field] or [
                i for i, name in enumerate(names) if name.casefold() == stream.field.strip().casefold()
            ]
            if columns:
                padded = f"{separator} " in re.sub('"[^"]*"', '""', row.raw or "")
                found.append((_Header(row.line, separator, padded, names, columns[0]), len(columns)))
    if not found:
        start = next((text for _, text in lines if text and text.strip()), "")
        raise FormatError(
            f"{stream.place}: "
            + (
                stream.check("".join(text or "" for _, text in lines))
                or f"no column is named {stream.field!r} in the first {HEADER_LINES} lines, which start with "
                f"{start.strip()[:100]!r}. Name the text's column with --field, or add a header."
            )
        )
    header, count = min(found, key=lambda each: (sum(map(bool, each[0].names)) == 1, each[0].line))
    place = f"{stream.place}:{header.line}"
    if problem := stream.check("".join(header.names)):
        raise FormatError(f"{place}: {problem}")
    if count > 1:
        raise FormatError(f"{place}: {count} columns are named {stream.field!r}. Rename all but one.")
    if stream.added in header.names:
        raise FormatError(f"{place}: the column {stream.added!r} is taken. Name another with --output-field.")
    return header


def _record(stream: Stream, header: _Header, row: _Row) -> Record:
    place, width = f"{stream.place}:{row.line}", len(header.names)
    if row.raw is None:
        return Record(place, error=too_long(place))
    whole = Record(place, frame=Frame(row.raw, "", "", stream.codec))
    if problem := stream.check(row.raw):
        return whole.failed(problem)
    if row.cells is None:
        return whole.failed('a quoted cell does not end as it should. Close it, and double each " inside it.')
    if any(cell.strip() for cell in row.cells[width:]):
        return whole.failed(
            f"has {len(row.cells)} cells, and the header has {width}. Quote each cell that holds {header.separator!r}."
        )
    if not any(cell.strip() for cell in row.cells):
        return whole
    cells = [*row.cells, *[""] * (width - len(row.cells))]
    if stream.added is None:
        start, end = _cell_range(row, min(header.column, len(row.cells) - 1), header)
        start, missing = end if header.column >= len(row.cells) else start, ""
    else:
        start = end = _cell_range(row, min(width, len(row.cells)) - 1, header)[1]
        missing = header.separator * (max(width - len(row.cells), 0) + 1)
    frame = Frame(row.raw[:start] + missing, row.raw[start:end], row.raw[end:], stream.codec, header.separator)
    if row.line == header.line:
        return Record(place, frame=frame._replace(raw=write_cell(stream.added, frame)) if stream.added else frame)
    fields: dict[str, str] = {}
    for number, (name, cell) in enumerate(zip(header.names, cells), 1):
        if name or cell:
            fields[name if name and name not in fields else f"{name or 'column'} {number}"] = cell
    return Record(place, cells[header.column], fields, frame=frame)


def _cell_range(row: _Row, column: int, header: _Header) -> tuple[int, int]:
    """Where a cell stands in the row's source, with its quotation marks."""
    raw, start, end = row.raw or "", 0, -1
    for cell in (row.cells or [])[: column + 1]:
        start = end + 1
        while header.padded and row.quoting and raw.startswith(" ", start):
            start += 1
        end = start + len(cell) + (cell.count('"') + 2 if row.quoting and raw.startswith('"', start) else 0)
    return start, end
