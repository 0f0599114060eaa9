"""Which column of a CoNLL file holds the words."""

from __future__ import annotations

from collections.abc import Sequence

from ..errors import FormatError

STANDARD = 3  # the index of the word in CoNLL-2012, after the document, the part and the word's number


class UnknownColumn(FormatError):
    """The file does not show which of its columns holds the words."""


def split_rows(lines: Sequence[str]) -> list[list[str]]:
    """Any white space separates columns, unless only tabs give every row as many: then a word may hold a space."""
    rows = [[cell for cell in line.replace("\t", " ").split(" ") if cell] for line in lines]
    cells = [[cell.strip(" ") or "_" for cell in line.strip().split("\t")] for line in lines]
    if {len(row) for row in cells} == {max(map(len, rows), default=0)}:  # OntoGUM leaves a word's cell empty
        return cells
    tabbed = [[cell.strip(" ") for cell in line.split("\t") if cell.strip(" ")] for line in lines]
    return tabbed if {len(row) for row in tabbed} == {min(map(len, rows), default=0)} else rows


def find_word_column(rows: Sequence[Sequence[str]], place: str) -> int:
    """The index of the column that follows the document's name and the numbers, or of the only one that is neither."""
    columns = list(zip(*rows))[:-1] or [("",)]
    is_number = [all(cell.isdecimal() for cell in column) for column in columns]
    has_name = len(set(columns[0])) == 1
    if len(columns) > STANDARD and is_number[1] and is_number[2] and (has_name or len(set(columns[1])) == 1):
        return STANDARD
    start = int(has_name and len(columns) > 1 and (is_number[1] or len(rows) > 1))
    others = [index for index in range(start, len(columns)) if not is_number[index]]
    if len(others) <= 1:
        return others[0] if others else len(columns) - 1
    first, *later = (any(cell != cell.upper() for cell in columns[index]) for index in others)
    if others[0] > 0 and is_number[others[0] - 1] and (first or not any(later)):  # tags have no lowercase letter
        return others[0]
    cells = ", ".join(f"{index + 1} for {rows[0][index][:30]!r}" for index in others[:4])
    raise UnknownColumn(
        f"{place}: cannot tell which column holds the words. Name it with --word-column ({cells}), "
        "which `ilpcoref convert`, `score` and `evaluate` take."
    )
