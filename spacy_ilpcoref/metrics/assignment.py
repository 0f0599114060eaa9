"""The best one-to-one alignment, which CEAF and the matching of mentions need.

Few pairs of entities overlap, so this works on the listed pairs alone. A search never leaves its connected group of
entities, and mostly ends after a step or two, even where a few long chains connect a whole book.
"""

from __future__ import annotations

from collections import Counter
from heapq import heappop, heappush

Similarity = dict[tuple[int, int], float]


def best_alignment(similarity: Similarity) -> float:
    """The largest total similarity of a matching. Pairs that are not listed have none."""
    return float(sum(similarity[pair] for pair in best_pairs(similarity)))


def best_pairs(similarity: Similarity) -> list[tuple[int, int]]:
    """The (row, column) pairs of a best matching. Of two rivals that are alike, the lower number wins."""
    rows: dict[int, list[tuple[int, float]]] = {}
    for (row, column), gain in sorted(_without_spare_leaves(similarity).items()):
        rows.setdefault(row, []).append((column, gain))
    matching = _Matching(rows)
    for row in sorted(rows, key=lambda row: -max(gain for _, gain in rows[row])):
        matching.add(row)
    return sorted(matching.column_of.items())


def _without_spare_leaves(similarity: Similarity) -> Similarity:
    """Of the columns that overlap one row and nothing else, only the best can be needed."""
    degree = Counter(column for _, column in similarity)
    best: dict[int, tuple[float, int]] = {}
    for (row, column), gain in similarity.items():
        if degree[column] == 1:
            best[row] = min(best.get(row, (0, column)), (-gain, column))
    return {(r, c): gain for (r, c), gain in similarity.items() if degree[c] > 1 or best[r][1] == c}


class _Matching:
    """The Hungarian method by shortest augmenting paths, in which a row may stay unmatched.

    A row's profit and a column's price add up to at least their gain, and to exactly that if they are matched.
    """

    def __init__(self, rows: dict[int, list[tuple[int, float]]]) -> None:
        self.rows = rows
        self.column_of: dict[int, int] = {}
        self.row_of: dict[int, int] = {}
        self.profit: dict[int, float] = {}
        self.price = {column: 0.0 for cells in rows.values() for column, _ in cells}

    def add(self, new: int) -> None:
        """Make the matching the best one for the rows so far and this one."""
        self.profit[new] = max(0, *(gain - self.price[column] for column, gain in self.rows[new]))
        length, row, column, reached, came_from = self._shortest_path(new)
        self.profit[new] -= length
        for taken, distance in reached.items():
            self.price[taken] += length - distance
            self.profit[self.row_of[taken]] -= length - distance
        while True:
            freed = self.column_of.pop(row, None)
            if column is not None:
                self.column_of[row], self.row_of[column] = column, row
            if freed is None:
                return
            row, column = came_from[freed], freed

    def _shortest_path(self, row: int) -> tuple[float, int, int | None, dict[int, float], dict[int, int]]:
        """Dijkstra's search, which ends where a row takes a free column, or gives up its own and takes none."""
        end: tuple[float, int, int | None] = (float("inf"), row, None)
        queue: list[tuple[float, int, int, int]] = []  # ties go breadth first, which finds a free column soonest
        reached: dict[int, float] = {}
        came_from: dict[int, int] = {}
        distance = 0.0
        while True:
            base = distance + self.profit[row]
            if base < end[0]:
                end = (base, row, None)
            for column, gain in self.rows[row]:
                if (length := base + self.price[column] - gain) < end[0] and column not in reached:
                    if column in self.row_of:
                        heappush(queue, (length, len(reached), column, row))
                    else:
                        end = (length, row, column)
            while queue and queue[0][2] in reached:
                heappop(queue)
            if not queue or queue[0][0] >= end[0]:
                return *end, reached, came_from
            distance, _, column, previous = heappop(queue)
            reached[column], came_from[column], row = distance, previous, self.row_of[column]
