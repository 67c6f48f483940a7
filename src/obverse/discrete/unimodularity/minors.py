"""Every square subdeterminant of a small matrix, exactly."""

from collections.abc import Iterator
from itertools import chain, combinations
from math import comb, isqrt, prod

import numpy as np

from obverse.discrete.answers import Submatrix
from obverse.discrete.matrices import Integers

# A 12 x 12 matrix has 2.7 million square submatrices.
MAX_MINORS = 3_000_000
# Determinants past 64 bits are this much slower.
_LONG_COST = 15


def is_small(shape: tuple[int, int], largest_possible: int = 1) -> bool:
    """Can all the subdeterminants be listed, if none is above `largest_possible`?"""
    order = min(shape)
    cost = 1 if order * largest_possible < 2**63 else _LONG_COST
    return order <= 12 and cost * comb(sum(shape), order) <= MAX_MINORS


def hadamard_bound(row_squares: list[int], column_squares: list[int]) -> int:
    """Bound every subdeterminant, from the squared lengths of the nonzero rows and columns."""
    order = min(len(row_squares), len(column_squares))
    longest = (sorted(squares, reverse=True)[:order] for squares in (row_squares, column_squares))
    return isqrt(min(map(prod, longest)))


def largest_minors(A: Integers, largest_possible: int = 1) -> Iterator[Submatrix]:
    """Yield a submatrix of greatest absolute determinant for each order, from 1 upwards.

    Each order comes from the one before, by expansion along the last row. Sums stay within 64 bits
    while no product of an entry and a yielded determinant is above `largest_possible`.
    """
    entries = A if min(A.shape) * largest_possible < 2**63 else A.astype(object)
    minors = np.ones((1, 1), dtype=entries.dtype)
    for order in range(1, min(A.shape) + 1):
        rows, columns = _subsets(A.shape[0], order), _subsets(A.shape[1], order)
        last, rest = entries[rows[:, -1]], minors[_ranks(rows[:, :-1])]
        minors = np.zeros((len(rows), len(columns)), dtype=entries.dtype)
        for place in range(order):
            cofactors = rest[:, _ranks(np.delete(columns, place, axis=1))]
            minors += (-1) ** (order - 1 + place) * last[:, columns[:, place]] * cofactors
        i, j = np.unravel_index(np.abs(minors).argmax(), minors.shape)
        yield Submatrix(tuple(rows[i].tolist()), tuple(columns[j].tolist()), int(minors[i, j]))


def _subsets(size: int, order: int) -> Integers:
    """List the subsets of `order` elements, each in rising order, so that row r has rank r."""
    falling = combinations(range(size - 1, -1, -1), order)
    return np.fromiter(chain.from_iterable(falling), np.int64).reshape(-1, order)[::-1, ::-1]


def _ranks(subsets: Integers) -> Integers:
    """Number subsets in the combinatorial number system."""
    ranks = np.zeros(len(subsets), dtype=np.int64)
    for place, elements in enumerate(subsets.T):
        binomials = [comb(element, place + 1) for element in range(elements.max() + 1)]
        ranks += np.array(binomials)[elements]
    return ranks
