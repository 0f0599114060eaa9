"""The round brackets with which both CoNLL formats mark mentions."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from ..document import Document, Mention
from ..errors import FormatError


class OpenBrackets:
    """The mentions that a reader has seen start and not yet end."""

    def __init__(self) -> None:
        self._stacks: dict[str, list[tuple[Any, str]]] = {}

    def open(self, key: str, value: Any, place: str) -> None:
        self._stacks.setdefault(key, []).append((value, place))

    def close(self, key: str, place: str) -> Any:
        if not self._stacks.get(key):
            raise FormatError(f"{place}: '{key})' closes a mention that is not open. Add its '({key}' or remove it.")
        return self._stacks[key].pop()[0]

    def require_closed(self) -> None:
        for key, stack in self._stacks.items():
            if stack:
                raise FormatError(
                    f"{stack[0][1]}: the bracket '({key}' is never closed. Add '{key})' to its last word."
                )


def bracket_marks(
    document: Document, opening: Callable[[Mention], str], closing: Callable[[Mention], str]
) -> list[list[str]]:
    """Each word's marks: the mentions that end there, those that start there, then a mention of that word alone."""
    for entity in document.entities():
        if crossing(entity):
            raise FormatError(
                f"{document.name}: two mentions of one entity cross, which brackets cannot express. "
                "Write jsonlines or DocBin."
            )
    marks: list[list[str]] = [[] for _ in document.words]
    for mention in reversed(document.mentions):
        if mention.end - mention.start > 1:
            marks[mention.end - 1].append(f"{closing(mention)})")
    for mention in document.mentions:
        marks[mention.start].append(f"({opening(mention)}" + (")" if mention.end - mention.start == 1 else ""))
    return marks


def crossing(mentions: Iterable[Mention]) -> set[Mention]:
    """Of mentions in text order, those to leave out so that the rest nest."""
    ends: list[int] = []
    found = set()
    for mention in mentions:
        while ends and ends[-1] <= mention.start:
            ends.pop()
        if ends and ends[-1] < mention.end:
            found.add(mention)
        else:
            ends.append(mention.end)
    return found


def whole_sentences(document: Document) -> list[range]:
    """The sentences, joined where a mention runs from one into the next."""
    inside = {index for mention in document.mentions for index in range(mention.start + 1, mention.end)}
    sentences: list[range] = []
    for sentence in document.sentences():
        start = sentences.pop().start if sentence.start in inside else sentence.start
        sentences.append(range(start, sentence.stop))
    return sentences
