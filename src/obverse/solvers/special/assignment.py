"""The assignment problem by shortest augmenting paths. The extent is the number of rows."""

import numpy as np

from obverse.core.arrays import Indices, Mask, Matrix, Vector
from obverse.runtime.compiled import kernel

MOST_CASES = 4096


@kernel
def solve(
    starts: Indices, costs: Vector, layout: Matrix, extents: Vector, usage: Vector, stop: Mask
) -> bool:
    for case in range(len(extents)):
        first, rows = starts[case], int(extents[case])
        columns = (starts[case + 1] - first) // rows
        owner = _owners(costs[first : starts[case + 1]], rows, columns, stop)
        usage[first : starts[case + 1]] = 0
        for column in range(columns):
            if owner[column] >= 0:
                usage[first + owner[column] * columns + column] = 1
    return True


@kernel
def _owners(costs: Vector, rows: int, columns: int, stop: Mask) -> Indices:
    """Return each column's row, or -1. Prices on the columns keep every detour's cost >= 0."""
    owner, previous = np.full(columns, -1), np.full(columns, -1)
    price, distance = np.zeros(columns), np.zeros(columns)
    order = np.arange(columns)
    for new_row in range(rows):
        if stop[0]:
            owner[owner.argmin()] = new_row
            continue
        distance[:] = np.inf
        row, column, offset, done = new_row, -1, 0.0, 0
        while row >= 0:
            nearest = done
            for place in range(done, columns):
                other = order[place]
                through = offset + costs[row * columns + other] - price[other]
                if through < distance[other]:
                    distance[other], previous[other] = through, column
                if distance[other] < distance[order[nearest]]:
                    nearest = place
            column = order[nearest]
            order[nearest], order[done] = order[done], column
            row, done = owner[column], done + 1
            if row >= 0:
                offset = distance[column] - costs[row * columns + column] + price[column]
        for place in range(done):
            price[order[place]] += distance[order[place]] - distance[column]
        while previous[column] >= 0:
            owner[column] = owner[previous[column]]
            column = previous[column]
        owner[column] = new_row
    return owner


@kernel
def improve(starts: Indices, costs: Vector, layout: Matrix, extents: Vector, usage: Vector) -> None:
    """Move one row to another column, whose own row, if any, takes its place."""
    for case in range(len(extents)):
        first, rows = starts[case], int(extents[case])
        columns = (starts[case + 1] - first) // rows
        # Where the row of each column starts among the pairs.
        owner = np.full(columns, -1)
        for pair in range(rows * columns):
            if usage[first + pair]:
                owner[pair % columns] = first + pair - pair % columns
        least, left, taken = 0.0, 0, 0
        for old in range(columns):
            for new in range(columns if owner[old] >= 0 else 0):
                change = costs[owner[old] + new] - costs[owner[old] + old]
                if owner[new] >= 0:
                    change += costs[owner[new] + old] - costs[owner[new] + new]
                if change < least:
                    least, left, taken = change, old, new
        for old, new in ((left, taken), (taken, left)):
            if owner[old] >= 0:
                usage[owner[old] + old], usage[owner[old] + new] = 0, 1
