"""Test sets that ask about one pronoun or a few links: GAP, WinoBias, and texts with marks such as "[a:Marta]"."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..annotations.clusters import read_clusters
from ..errors import FormatError
from ..formats.files import numbered_lines, read_text

Offsets = tuple[int, int]


class GapRow(NamedTuple):
    """One passage of the GAP corpus, with its pronoun and its two names."""

    text: str
    pronoun: Offsets
    names: list[tuple[Offsets, bool]]  # each with whether the pronoun refers to it


def read_gap(path: Path) -> Iterator[GapRow]:
    """The rows of one of GAP's TSV files."""
    for number, row in enumerate(
        csv.DictReader(io.StringIO(read_text(path)), delimiter="\t", quoting=csv.QUOTE_NONE), 2
    ):
        try:
            text = row["Text"].replace("``", ' "').replace("''", '" ')  # plain quotation marks, at the same offsets
            places = {
                key: (int(row[f"{key}-offset"]), int(row[f"{key}-offset"]) + len(row[key]))
                for key in ("Pronoun", "A", "B")
            }
            yield GapRow(
                text, places["Pronoun"], [(places[key], row[f"{key}-coref"].upper() == "TRUE") for key in "AB"]
            )
        except (KeyError, TypeError, ValueError, AttributeError):
            raise FormatError(f"{path}:{number}: not a row of GAP. Use the file as it was published.") from None


def _refers(doc: Doc, pronoun: Offsets, phrase: Offsets) -> bool:
    """Whether the pronoun's cluster has a mention whose head lies in the phrase."""
    for members in read_clusters(doc, doc._.coref.prefix):
        if any(_characters(doc[m.start : m.end]) == pronoun for m in members):
            return any(phrase[0] <= doc[m.end - 1 if m.head is None else m.head].idx < phrase[1] for m in members)
    return False


def _characters(span: Span) -> Offsets:
    return span.start_char, span.end_char


def score_gap(nlp: Language, path: Path) -> dict[str, Any]:
    """A pipeline's figures on one of GAP's TSV files."""
    rows = list(read_gap(path))
    answers = [
        (_refers(doc, row.pronoun, name), right, row.text[slice(*row.pronoun)].lower())
        for row, doc in zip(rows, nlp.pipe(row.text for row in rows))
        for name, right in row.names
    ]

    def f1(pronouns: str = "") -> float:
        chosen = [(said, right) for said, right, word in answers if not pronouns or word in pronouns.split()]
        return 2 * sum(said and right for said, right in chosen) / max(sum(said + right for said, right in chosen), 1)

    return {"f1": f1(), "masculine": f1("he him his"), "feminine": f1("she her hers"), "rows": len(rows)}


def _unmark(text: str, opening: str) -> tuple[str, list[tuple[str, Offsets]]]:
    """The text without its marks, and each mark's name and characters, in order of their ends."""
    plain, marks = "", []
    stack: list[tuple[str, int]] = []
    for part in re.split(f"({opening}|\\])", text):
        if part == "]" and stack:
            name, start = stack.pop()
            marks.append((name, (start, len(plain))))
        elif re.fullmatch(opening, part):
            stack.append((part, len(plain)))
        else:
            plain += part
    return plain, marks


def score_winobias(nlp: Language, path: Path) -> dict[str, Any]:
    """The share of sentences in which the first pronoun is linked to the marked person and to no other noun phrase."""
    items = [_unmark(line.partition(" ")[2], r"\[") for _, line in numbered_lines(path) if line]
    right = 0
    for (_, marks), doc in zip(items, nlp.pipe(text for text, _ in items)):
        person, pronoun = marks[0][1], marks[1][1]
        cluster = [span for c in doc._.coref.clusters if pronoun in map(_characters, c.mentions) for span in c]
        others = [span for span in cluster if len(span) > 1 and not span.start_char < person[1] <= span.end_char]
        right += _refers(doc, pronoun, person) and not others
    return {"accuracy": right / len(items), "sentences": len(items)}


def score_links(nlp: Language, path: Path) -> dict[str, Any]:
    """Marks with one letter must corefer, and others must not. A predicted mention matches by its last character."""
    cases = [json.loads(line) for _, line in numbered_lines(path) if line]
    failed = []
    for case in cases:
        text, marks = _unmark(case["text"], r"\[[a-z]:")
        found = [(span, n) for n, cluster in enumerate(nlp(text)._.coref.clusters) for span in cluster.mentions]

        def cluster(start: int, end: int, found: list[tuple[Span, int]] = found) -> int | None:
            ending = [(abs(span.start_char - start), n) for span, n in found if span.end_char == end]
            return min(ending)[1] if ending else None

        placed = [(name, cluster(*place)) for name, place in marks]
        if any((a == b) != (x == y and x is not None) for (a, x), (b, y) in combinations(placed, 2)):
            failed.append(case["kind"])
    return {"passed": len(cases) - len(failed), "cases": len(cases), "failed": failed}
