"""Which column of a CoNLL file holds the words."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise

from ..errors import FormatError
from .limits import NUMBER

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
    is_standard = len(columns) > STANDARD and is_number[1] and is_number[2] and (has_name or len(set(columns[1])) == 1)
    if is_standard and not _counts(columns[STANDARD]):
        return STANDARD
    start = int(has_name and len(columns) > 1 and (is_number[1] or len(rows) > 1))
    others = [index for index in range(start, len(columns)) if not is_number[index]]
    if len(others) <= 1:
        return others[0] if others else len(columns) - 1
    if others[0] > 0 and is_number[others[0] - 1] and _may_be_words(*(columns[index] for index in others)):
        return others[0]
    cells = ", ".join(f"{index + 1} for {rows[0][index][:30]!r}" for index in others[:4])
    raise UnknownColumn(
        f"{place}: cannot tell which column holds the words. Name it with --word-column ({cells}), "
        "which `ilpcoref convert`, `score` and `evaluate` take."
    )


def _counts(column: Sequence[str]) -> bool:
    """Whether a column numbers the words of its sentences."""
    if len(column) < 3 or not all(NUMBER.fullmatch(cell) for cell in column):
        return False
    return all(number in (0, 1, before + 1) for before, number in pairwise(map(int, column)))


def _may_be_words(column: Sequence[str], *later: Sequence[str]) -> bool:
    """Tags have no lowercase letter, lemmas lack the capitals of their words, and a speaker's name repeats."""

    def has(test: Callable[[str], bool], columns: Sequence[Sequence[str]]) -> bool:
        return any(any(map(test, each)) for each in columns)

    tests = (lambda cell: cell != cell.upper(), lambda cell: len(cell) > 1 and cell.isalpha() and cell.istitle())
    repeats = sum(before == cell for before, cell in pairwise(column))
    return 2 * repeats <= len(column) and all(has(test, [column]) or not has(test, later) for test in tests)
