"""The whole-number solutions of A x = 0, as a triangular basis. All arithmetic is exact."""

from collections.abc import Callable

import numpy as np

from obverse.discrete.matrices import Integers

Spend = Callable[[int], None]

# Up to here a row operation cannot overflow 64 bits. Beyond, Python's integers take over.
_SAFE = 2**31
# What an operation on one of those costs, in operations on machine integers.
_LONG_COST = 100


def kernel_basis(A: Integers, spend: Spend) -> tuple[np.ndarray, list[int]]:
    """Return a basis of the lattice, as rows, and the pivot column of each row.

    Each pivot is positive, with zeros below it and smaller numbers above. Small pivots come first.
    """
    m, n = A.shape
    rows = np.hstack([A.T, np.eye(n, dtype=np.int64)])
    for column in range(m):
        if rows[:, column].any():
            rows = _isolate(rows, 0, column, spend)[1:]
    rows, pivots = rows[:, m:], []
    for top in range(len(rows)):
        pivots.append(column := _best_pivot(rows[top:], spend))
        rows = _isolate(rows, top, column, spend)
        rows = _subtract(rows, np.flatnonzero(rows[:top, column]), top, column, spend)
    return rows, pivots


def _best_pivot(rows: np.ndarray, spend: Spend) -> int:
    """Choose the column of least common divisor, and of those the one with the least entries."""
    spend(4 * rows.size)
    sizes = np.abs(rows)
    divisors = np.gcd.reduce(sizes, axis=0)
    columns = np.flatnonzero(divisors == divisors[divisors > 0].min())
    return int(columns[sizes[:, columns].sum(axis=0).argmin()])


def _isolate(rows: np.ndarray, top: int, column: int, spend: Spend) -> np.ndarray:
    """By Euclid's algorithm, leave one positive entry in `column` from row `top` on, at `top`."""
    while len(live := top + np.flatnonzero(rows[top:, column])) > 1:
        least = live[np.abs(rows[live, column]).argmin()]
        rows = _subtract(rows, live[live != least], least, column, spend)
    rows[[top, live[0]]] = rows[[live[0], top]]
    if rows[top, column] < 0:
        rows[top] *= -1
    return rows


def _subtract(
    rows: np.ndarray, targets: np.ndarray, source: int, column: int, spend: Spend
) -> np.ndarray:
    """Reduce the `targets` rows' entries in `column` to their least remainders."""
    if not len(targets):
        return rows
    changed, pivot_row = rows[targets], rows[source]
    largest = int(max(np.abs(changed).max(), np.abs(pivot_row).max()))
    if largest >= _SAFE and rows.dtype != object:
        return _subtract(rows.astype(object), targets, source, column, spend)
    cost = _LONG_COST * (1 + largest.bit_length() // 256) ** 2 if rows.dtype == object else 4
    spend(cost * changed.size)
    pivot = pivot_row[column]
    rows[targets] = changed - ((2 * changed[:, column] + pivot) // (2 * pivot))[:, None] * pivot_row
    return rows
