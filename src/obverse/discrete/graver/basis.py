"""Graver bases by project-and-lift.

Say that u fits in z when each u_i lies between 0 and z_i. The Graver basis is the nonzero lattice
vectors in which no other fits. It is built for the lattice's projection on a few columns, where it
is plain, and then lifted one column at a time. Every projection's basis is at most as large as the
final one, so a size limit can be applied throughout.
"""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from obverse.core.errors import InputError
from obverse.discrete.answers import TooLarge
from obverse.discrete.graver import lifting
from obverse.discrete.graver.lattice import kernel_basis
from obverse.discrete.matrices import MAX_ENTRY, Integers, as_whole

MAX_COLUMNS = 2_000
MAX_CELLS = 50_000_000
_INSTEAD = "graver_norm_bound bounds the entries without computing the basis."


def graver_basis(A: Any, *, max_size: float = 500_000, max_work: float = 5e9) -> Integers:
    """Return the Graver basis of the whole-number matrix `A`, one row for each pair g, -g.

    Each row's first nonzero entry is positive. Rows are sorted by 1-norm, and then by their
    entries. Raises `TooLarge` past `max_size` rows or `max_work` elementary steps; the default
    amount of work takes seconds, and either limit may be `math.inf`.
    """
    matrix = as_whole(A, "A")
    m, n = matrix.shape
    if n > MAX_COLUMNS or m * n > MAX_CELLS:
        raise TooLarge(
            f"A is {m:,} x {n:,}, and a Graver basis is computed for at most {MAX_COLUMNS:,} "
            f"columns and {MAX_CELLS:,} cells. {_INSTEAD}"
        )
    limits = _Limits(max_size, max_work)
    basis, pivots = kernel_basis(matrix.toarray(), limits.spend)
    if not pivots:
        return np.zeros((0, n), dtype=np.int64)
    _require_small(np.abs(basis).max())
    order = np.array(pivots + sorted(set(range(n)) - set(pivots)))
    vectors = _lift_pivots(basis[:, order].astype(np.int64), limits)
    for column in range(len(pivots), n):
        # Only vectors that are nonzero in the new column form pairs, so take the emptiest.
        best = lifting.emptiest_column(vectors, column)
        order[[column, best]] = order[[best, column]]
        vectors[:, [column, best]] = vectors[:, [best, column]]
        vectors = _lift(vectors, column, limits)
    limits.require_room(len(vectors), n)
    return _canonical(vectors[:, np.argsort(order)])


@dataclass
class _Limits:
    max_size: float
    max_work: float
    work: int = 0

    def __post_init__(self) -> None:
        for name, limit in (("max_size", self.max_size), ("max_work", self.max_work)):
            if not (isinstance(limit, Real) and limit > 0):
                raise InputError(f"{name} must be a positive number, not {limit!r}.")

    def spend(self, work: int) -> None:
        self.work += work
        if self.work > self.max_work:
            raise TooLarge(
                f"The Graver basis needs more than max_work={self.max_work:g} steps. {_INSTEAD}"
            )

    def require_room(self, size: int, columns: int) -> None:
        if size > self.max_size:
            raise TooLarge(
                f"The Graver basis has more than max_size={self.max_size:,.0f} rows. {_INSTEAD}"
            )
        if size * columns > MAX_CELLS:
            raise TooLarge(f"The Graver basis has more than {MAX_CELLS:,} entries. {_INSTEAD}")


def _require_small(largest: float) -> None:
    if largest > MAX_ENTRY:
        raise TooLarge(f"The Graver basis needs numbers beyond 2^50. {_INSTEAD}")


def _lift_pivots(basis: Integers, limits: _Limits) -> Integers:
    """Return the Graver basis of the projection on the pivot columns, which come first."""
    units = int(np.cumprod(basis.diagonal() == 1).sum())
    vectors = basis[:units]
    for column, row in enumerate(basis[units:], units):
        # A vector's entry here is free up to multiples of the pivot: keep the two nearest to 0.
        multiples = vectors[:, column] // row[column]
        _require_small(int(np.abs(multiples).max(initial=0)) * int(np.abs(row).max()))
        above = vectors - multiples[:, None] * row
        nearest = np.vstack([above, above[above[:, column] != 0] - row])
        _require_small(np.abs(nearest).max(initial=0))
        vectors = np.vstack([_lift(nearest, column, limits), row])
    return np.ascontiguousarray(vectors)


def _lift(vectors: Integers, column: int, limits: _Limits) -> Integers:
    """Extend a Graver basis on the columns before `column` to one that includes it."""
    limits.spend(4 * vectors.size)
    if np.count_nonzero(vectors[:, column]) < 2:
        return vectors
    completion = lifting.Completion(vectors, column)
    # The kernel comes back every few milliseconds, which is what lets Ctrl-C through.
    while not completion.done:
        limits.spend(completion.advance())
        limits.require_room(*completion.vectors.shape)
        _require_small(completion.largest)
    return completion.vectors


def _canonical(vectors: Integers) -> Integers:
    leading = vectors[np.arange(len(vectors)), (vectors != 0).argmax(axis=1)]
    vectors *= np.sign(leading)[:, None]
    return vectors[np.lexsort((*vectors.T[::-1], np.abs(vectors).sum(axis=1)))]
