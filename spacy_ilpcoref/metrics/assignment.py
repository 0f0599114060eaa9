"""The best one-to-one alignment, which CEAF needs. SciPy has one, but is not in the base install."""

from __future__ import annotations

import numpy as np

from ..scores import Array, connect


def best_alignment(similarity: dict[tuple[int, int], float]) -> float:
    """The largest total similarity of a matching. Pairs that are not listed have none."""
    if not similarity:
        return 0.0
    offset = 1 + max(row for row, _ in similarity)
    count = offset + 1 + max(column for _, column in similarity)
    components = connect(count, (row for row, _ in similarity), (offset + column for _, column in similarity))
    blocks: dict[int, list[tuple[int, int]]] = {}
    for cell in similarity:
        blocks.setdefault(components[cell[0]], []).append(cell)
    total = 0.0
    for cells in blocks.values():
        values = [similarity[cell] for cell in cells]
        if len(cells) <= 2:  # two connected cells share a row or a column
            total += max(values)
            continue
        rows, columns = (np.unique(side, return_inverse=True)[1] for side in zip(*cells))
        matrix = np.zeros((rows.max() + 1, columns.max() + 1))
        matrix[rows, columns] = values
        total += _hungarian(matrix if matrix.shape[0] <= matrix.shape[1] else matrix.T)
    return total


def _hungarian(gain: Array) -> float:
    """Assign each row by a shortest augmenting path. The extra last column is where a path starts."""
    height, width = gain.shape
    row_price, column_price = np.zeros(height), np.zeros(width + 1)
    owner = np.full(width + 1, -1)
    for row in range(height):
        owner[width], column = row, width
        distance, previous = np.full(width + 1, np.inf), np.zeros(width + 1, dtype=int)
        visited = np.zeros(width + 1, dtype=bool)
        while owner[column] >= 0:
            visited[column] = True
            cost = np.append(-gain[owner[column]] - row_price[owner[column]] - column_price[:width], np.inf)
            shorter = ~visited & (cost < distance)
            distance[shorter], previous[shorter] = cost[shorter], column
            column = int(np.where(visited, np.inf, distance).argmin())
            step = distance[column]
            row_price[owner[visited]] += step
            column_price[visited] -= step
            distance[~visited] -= step
        while column != width:
            owner[column] = owner[previous[column]]
            column = previous[column]
    matched = np.flatnonzero(owner[:width] >= 0)
    return float(gain[owner[matched], matched].sum())
