"""The feature tables of many cases, a batch at a time."""

from collections.abc import Sequence

import numpy as np

from obverse.core.arrays import Indices, Matrix, Vector, root_mean_squares
from obverse.core.errors import InputError

# The most numbers that one batch copies.
_BATCH_CELLS = 1_000_000
# A fit squares features and their weights, and that must not overflow.
_LARGEST_SIZE = 1e120


def starts_of(counts: Indices) -> Indices:
    """Return where each of some runs starts when they are laid end to end, and the last ends."""
    starts = np.zeros(len(counts) + 1, np.intp)
    np.cumsum(counts, out=starts[1:])
    return starts


class Stack:
    """Holds a table for each case: apart, or end to end with the `counts` of their rows.

    Tables that are apart stay so, since joining them all would double the memory.
    """

    def __init__(self, tables: Sequence[Matrix] | Matrix, counts: Indices | None = None) -> None:
        self._tables, self._starts = tables, None if counts is None else starts_of(counts)
        self.counts = np.fromiter(map(len, tables), np.intp) if counts is None else counts
        self.width = tables[0].shape[-1]
        self.batch = max(2, int(_BATCH_CELLS / (self.counts.mean() * max(1, self.width))))

    def __getitem__(self, case: int) -> Matrix:
        if self._starts is None:
            return self._tables[case]
        return np.asarray(self._tables[self._starts[case] : self._starts[case + 1]])

    def take(self, cases: Indices) -> tuple[Matrix, Indices]:
        """Return these cases' rows, end to end, and their `starts_of`."""
        counts = self.counts[cases]
        starts = starts_of(counts)
        if self._starts is None:
            return np.concatenate([self._tables[case] for case in cases.tolist()]), starts
        rows = np.asarray(self._tables)
        if (np.diff(cases) == 1).all():
            return rows[self._starts[cases[0]] : self._starts[cases[-1] + 1]], starts
        shift = np.repeat(self._starts[cases] - starts[:-1], counts)
        return rows[shift + np.arange(starts[-1])], starts


def typical_sizes(rows: Matrix, complete: bool) -> Vector:
    """Return the `root_mean_squares`, refusing those that a fit could not square.

    A column of zeros has the size 0 if these rows are `complete`, and otherwise NaN.
    """
    sizes, least = root_mean_squares(rows), rows.any(axis=0) / _LARGEST_SIZE
    for column in np.flatnonzero((sizes > _LARGEST_SIZE) | (sizes < least)):
        raise InputError(
            f"The feature in column {column} has values of size {np.abs(rows[:, column]).max():g}, "
            f"outside the range from {1 / _LARGEST_SIZE:g} to {_LARGEST_SIZE:g}. Change its unit."
        )
    return np.where(sizes > 0, sizes, 0.0 if complete else np.nan)
