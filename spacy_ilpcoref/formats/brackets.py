"""The round brackets with which both CoNLL formats mark mentions."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import accumulate
from typing import Any

from ..document import Document, Mention
from ..errors import FormatError
from .limits import MAX_DEPTH


class OpenBrackets:
    """The mentions that a reader has seen start and not yet end."""

    def __init__(self) -> None:
        self._stacks: dict[str, list[tuple[Any, str]]] = {}
        self._count = 0

    def open(self, key: str, value: Any, place: str) -> None:
        """Note where a mention starts. `close` gives the value back."""
        self._count += 1
        if self._count > MAX_DEPTH:
            first = next(f"'({name}' at {stack[0][1]}" for name, stack in self._stacks.items() if stack)
            raise FormatError(f"{place}: more than the limit of {MAX_DEPTH} mentions are open. Close some, as {first}.")
        self._stacks.setdefault(key, []).append((value, place))

    def close(self, key: str, place: str) -> Any:
        """The value of the innermost open mention with this key."""
        if not self._stacks.get(key):
            raise FormatError(f"{place}: '{key})' closes a mention that is not open. Add its '({key}' or remove it.")
        self._count -= 1
        return self._stacks[key].pop()[0]

    def require_closed(self) -> None:
        """Refuse a document that ends inside a mention."""
        for key, stack in self._stacks.items():
            if stack:
                raise FormatError(
                    f"{stack[0][1]}: the bracket '({key}' is never closed. Add '{key})' to its last word."
                )


def bracket_marks(
    document: Document, opening: Callable[[Mention], str], closing: Callable[[Mention], str]
) -> list[list[str]]:
    """Each word's marks, in CorefUD's order.

    Closing brackets precede opening ones. A mention of that word alone is last if any opens there, and else first.
    """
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
        here, is_alone = marks[mention.start], mention.end - mention.start == 1
        is_first = is_alone and not any(mark.startswith("(") for mark in here)
        here.insert(0 if is_first else len(here), f"({opening(mention)}" + ")" * is_alone)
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
    reach = [0] * (len(document.words) + 1)
    for mention in document.mentions:
        reach[mention.start + 1] = max(reach[mention.start + 1], mention.end)
    reach = list(accumulate(reach, max))  # the furthest end of the mentions that start before each word
    sentences: list[range] = []
    for sentence in document.sentences():
        start = sentences.pop().start if reach[sentence.start] > sentence.start else sentence.start
        sentences.append(range(start, sentence.stop))
    return sentences
