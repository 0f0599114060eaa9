"""LitBank's TSV: NAME.ann with the mentions, beside NAME.txt with one sentence a line."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from ..document import Document, Mention
from ..errors import FormatError
from .files import DEFAULT_ENCODING, companion, numbered_lines
from .limits import NUMBER


def read_litbank(path: Path, encoding: str = DEFAULT_ENCODING) -> Iterator[Document]:
    """Appositives and predicates, which LitBank keeps out of the chains, become entities of their own."""
    document = Document(path.stem)
    sentences = []
    for _, line in numbered_lines(companion(path.with_suffix(".txt")), encoding):
        words = line.split()
        sentences.append(range(len(document.words), len(document.words) + len(words)))
        for position, word in enumerate(words):
            document.add_word(word, starts_sentence=position == 0)
    mentions: dict[str, Mention] = {}
    chains: list[tuple[str, str, str]] = []
    for place, line in numbered_lines(path, encoding):
        columns = line.split()
        if not columns or columns[0] in ("APPOS", "COP"):
            continue
        if columns[0] == "COREF" and len(columns) >= 3:
            chains.append((place, columns[1], " ".join(columns[2:])))
        elif columns[0] == "MENTION" and len(columns) >= 9 and all(map(NUMBER.fullmatch, columns[2:6])):
            try:
                start, last = (sentences[int(columns[i])][int(columns[i + 1])] for i in (2, 4))
            except IndexError:
                start, last = 0, -1
            if document.words[start : last + 1] != columns[6:-2]:
                raise FormatError(f"{place}: {path.stem}.txt has other words at this place. Restore the matching text.")
            mentions[columns[1]] = Mention(start, last + 1, columns[1], columns[-2])
        else:
            raise FormatError(f"{place}: expected a MENTION, COREF, APPOS or COP row of LitBank, not {line!r}.")
    for place, name, entity in chains:
        if name not in mentions:
            raise FormatError(f"{place}: no MENTION row defines {name}. Add one, or remove this row.")
        mentions[name] = mentions[name]._replace(entity=entity)
    document.mentions = list(mentions.values())
    yield document.tidy()
