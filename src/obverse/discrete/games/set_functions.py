"""Set functions on 0..n-1: a callable on frozensets, or a table indexed by bit mask."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np

from obverse.core.arrays import Indices, Vector, as_numbers
from obverse.core.errors import InputError
from obverse.core.scalars import as_count
from obverse.discrete.answers import TooLarge

Subset = frozenset[int]

MAX_ELEMENTS = 5000
# A table of this many elements takes 134 MB.
MAX_TABULATED = 24
ALWAYS_TABULATED = 12


class SetFunction:
    """A user's set function, whose values are checked as they are read."""

    def __init__(self, function: Any, n: int, name: str) -> None:
        self.n, self.name = as_count(n, "n", 0, 2**53), name
        if self.n > MAX_ELEMENTS:
            raise TooLarge(f"n may be up to {MAX_ELEMENTS:,}, not {self.n:,}.")
        self.everything = frozenset(range(self.n))
        self._function: Callable[[Subset], Any] = function
        # Every value, by bit mask, if they were given or have been read.
        self.known = None if callable(function) else as_numbers(function, f"The table {name}")
        if self.known is not None and self.known.shape != (2**self.n,):
            raise InputError(
                f"{name} must be a function of a frozenset, or a table of 2^{self.n} values "
                f"indexed by bit mask, not an array of shape {self.known.shape}."
            )

    def __call__(self, subset: Subset) -> float:
        if self.known is not None:
            return float(self.known[sum(1 << element for element in subset)])
        value = self._function(subset)
        try:
            if not isinstance(value, str | bytes) and math.isfinite(value):
                return float(value)
        except TypeError, ValueError, OverflowError:
            pass
        raise InputError(f"{self.name}({braced(subset)}) must be a finite number, not {value!r}.")

    def along(self, order: Indices) -> Vector:
        """Return the values on the first 0, 1, 2... elements of an order."""
        if self.known is not None:
            return self.known[np.append(0, np.cumsum(1 << order))]
        subset: Subset = frozenset()
        values = [self(subset)]
        for element in order.tolist():
            subset = subset | {element}
            values.append(self(subset))
        return np.array(values)

    def marginals(self, order: Indices) -> Vector:
        """Return what each element adds to those before it in an order."""
        return by_element(order, np.diff(self.along(order)))

    def end_marginals(self) -> tuple[Vector, Vector]:
        """Return what each element adds when it comes first, and when it comes last."""
        alone = np.array([self(frozenset({element})) for element in range(self.n)])
        others = np.array([self(self.everything - {element}) for element in range(self.n)])
        return alone - self(frozenset()), self(self.everything) - others

    def table(self, instead: str) -> Vector:
        """Return every value, by bit mask, or refuse and say what to use `instead`."""
        if self.known is not None:
            return self.known
        if self.n > MAX_TABULATED:
            raise TooLarge(
                f"This reads all 2^n values of {self.name}, so n may be up to {MAX_TABULATED}, "
                f"not {self.n}. {instead}"
            )
        # A union of two ready-made halves is the quickest way to build each set.
        lows, highs = all_subsets(range(self.n // 2)), all_subsets(range(self.n // 2, self.n))
        subsets = chain.from_iterable(map(high.union, lows) for high in highs)
        self.known = np.fromiter(map(self, subsets), float, 2**self.n)
        return self.known

    def is_listed(self) -> bool:
        """Return whether every value is known, after reading them all if they are few."""
        if self.n <= ALWAYS_TABULATED:
            self.table("")
        return self.known is not None

    def require_zero_on_empty(self) -> None:
        if value := self(frozenset()):
            raise InputError(f"{self.name}({{}}) must be 0, not {value:g}.")


def all_subsets(elements: Sequence[int]) -> list[Subset]:
    """Return every subset, by bit mask."""
    subsets: list[Subset] = [frozenset()]
    for element in elements:
        subsets += [subset | {element} for subset in subsets]
    return subsets


def by_element(order: Indices, values: Vector) -> Vector:
    """Return values that are listed along an order, by element instead."""
    placed = np.empty(len(order))
    placed[order] = values
    return placed


def members(mask: int) -> Subset:
    return frozenset(bit for bit in range(mask.bit_length()) if mask >> bit & 1)


def total(values: Vector, subset: Subset) -> float:
    return float(values[list(subset)].sum())


def subset_sums(values: Vector | Sequence[float]) -> Vector:
    """Return the sum over each subset, by bit mask."""
    sums = np.zeros(1 << len(values))
    for element, value in enumerate(values):
        sums[1 << element : 2 << element] = sums[: 1 << element] + value
    return sums


def gains(table: Vector, element: int) -> Vector:
    """Return what an element adds to each set of the others, by their mask without its bit."""
    halves = table.reshape(-1, 2, 1 << element)
    return (halves[:, 1] - halves[:, 0]).ravel()


def braced(subset: Iterable[int]) -> str:
    return "{" + ", ".join(map(str, sorted(subset))) + "}"
