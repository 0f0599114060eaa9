"""Which mentions must be one entity, and which never can be."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import HintError
from ..scores import Array, Facts, Link, Scores


@dataclass(frozen=True)
class Conflict(Link):
    """Two mentions with different values of the attribute that `reason` names."""

    values: tuple[str, str] = ("", "")


class Partition:
    """Blocks of mentions that are one entity. They only grow, and obey the facts as long as no conflict is joined.

    The hints always hold, or raise a HintError. With `grammar`, so does each grammatical fact that contradicts none.
    """

    def __init__(self, scores: Scores, facts: Facts, *, grammar: bool = True) -> None:
        self._parent = list(range(len(scores)))
        self._blocks = len(scores)
        self._values: dict[int, dict[str, tuple[str, int]]] = {}  # of each root: a value, and a mention that has it
        self._apart: dict[int, list[Link]] = {}
        self.links: list[Link] = []  # the must-links that hold
        self._add_conflicts(facts.cannot_link, facts.attributes)
        for link in facts.cannot_link:
            if link.first == link.second:
                raise HintError(f"{link.reason} keeps {facts.describe(link.first, scores)} from itself. Remove it.")
        for link in facts.must_link:
            if conflict := self.conflict(link.first, link.second):
                chain = shortest_chain(conflict.first, conflict.second, [*self.links, link])
                raise HintError(
                    f"The hints contradict each other: {describe(conflict, 'apart from', scores, facts)}, but "
                    f"{'; '.join(describe(step, 'with', scores, facts) for step in chain)}. Remove one of them."
                )
            self._add_link(link)
        if grammar:
            open_links = [link for link in facts.grammar_cannot_link if self.find(link.first) != self.find(link.second)]
            self._add_conflicts(open_links, facts.grammar_attributes)
            for link in facts.grammar_must_link:
                if not self.conflict(link.first, link.second):
                    self._add_link(link)

    def __len__(self) -> int:
        """The number of blocks."""
        return self._blocks

    def _add_link(self, link: Link) -> None:
        self.links.append(link)
        self.join(link.first, link.second)

    def _add_conflicts(self, links: Iterable[Link], attributes: dict[str, dict[int, str]]) -> None:
        """A block in which hints have joined two values of an attribute has no value of it."""
        for link in links:
            for mention in (link.first, link.second):
                self._apart.setdefault(self.find(mention), []).append(link)
        for name, values in attributes.items():
            mixed = set()
            for mention, value in values.items():
                if self._values.setdefault(self.find(mention), {}).setdefault(name, (value, mention))[0] != value:
                    mixed.add(self.find(mention))
            for root in mixed:
                del self._values[root][name]

    def find(self, mention: int) -> int:
        """The first mention of its block."""
        parent = self._parent
        while parent[mention] != mention:
            parent[mention] = parent[parent[mention]]
            mention = parent[mention]
        return mention

    def roots(self, mentions: Iterable[int]) -> Array:
        """`find` for each of these mentions."""
        return np.array([self.find(mention) for mention in mentions], dtype=np.int64)

    def conflict(self, one: int, other: int) -> Link | None:
        """What keeps the blocks of two mentions apart, if anything."""
        one, other = self.find(one), self.find(other)
        if one == other:
            return None
        theirs = self._values.get(other, {})
        for name, (value, witness) in self._values.get(one, {}).items():
            if name in theirs and theirs[name][0] != value:
                return Conflict(witness, theirs[name][1], name, values=(value, theirs[name][0]))
        for link in min(self._apart.get(one, ()), self._apart.get(other, ()), key=len):
            if {self.find(link.first), self.find(link.second)} == {one, other}:
                return link
        return None

    def join(self, one: int, other: int) -> None:
        """Make the blocks of two mentions one."""
        kept, gone = sorted((self.find(one), self.find(other)))
        if kept == gone:
            return
        self._parent[gone] = kept
        self._blocks -= 1
        if gone in self._values:
            self._values[kept] = self._values.pop(gone) | self._values.get(kept, {})
        if gone in self._apart:
            shorter, longer = sorted((self._apart.pop(gone), self._apart.get(kept, [])), key=len)
            longer += shorter
            self._apart[kept] = longer

    def conflicts(self, mentions: Sequence[int]) -> Array:
        """(k, k): `conflict` for every two of these mentions."""
        apart = np.zeros((len(mentions), len(mentions)), dtype=bool)
        if not self._apart and len(self._values) < 2:
            return apart
        roots = self.roots(mentions)
        nodes: dict[int, list[int]] = {}
        columns: dict[str, dict[str, list[int]]] = {}
        for node, root in enumerate(roots.tolist()):
            nodes.setdefault(root, []).append(node)
            for name, (value, _) in self._values.get(root, {}).items():
                columns.setdefault(name, {}).setdefault(value, []).append(node)
        for by_value in columns.values():
            if len(by_value) > 1:
                code = np.zeros(len(roots), dtype=int)
                for number, members in enumerate(by_value.values(), 1):
                    code[members] = number
                apart |= (code[:, None] != code) & (code[:, None] * code > 0)
        cells = [
            (node, other)
            for root in nodes.keys() & self._apart.keys()
            for rival in {self.find(end) for link in self._apart[root] for end in (link.first, link.second)} - {root}
            for other in nodes.get(rival, ())
            for node in nodes[root]
        ]
        if cells:
            apart[tuple(zip(*cells))] = True
        return apart


def shortest_chain(start: int, end: int, links: Iterable[Link]) -> list[Link]:
    """The shortest path of links from one mention to another, or nothing."""
    neighbours: dict[int, list[Link]] = {}
    for link in links:
        neighbours.setdefault(link.first, []).append(link)
        neighbours.setdefault(link.second, []).append(Link(link.second, link.first, link.reason))
    arrival: dict[int, Link | None] = {start: None}
    queue = [start]
    for mention in queue:
        for link in neighbours.get(mention, ()):
            if link.second not in arrival:
                arrival[link.second] = link
                queue.append(link.second)
    path: list[Link] = []
    while step := arrival.get(path[-1].first if path else end):
        path.append(step)
    return path[::-1]


def describe(link: Link, relation: str, scores: Scores, facts: Facts) -> str:
    """Say in a message that a link puts one mention "with" or "apart from" another."""
    values = f" ({' against '.join(map(str, link.values))})" if isinstance(link, Conflict) else ""
    first, second = (facts.describe(mention, scores) for mention in (link.first, link.second))
    return f"{link.reason}{values} puts {first} {relation} {second}"
