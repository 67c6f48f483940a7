"""Array types, and the checks that turn users' values into them."""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from obverse.core.errors import InputError, did_you_mean

Vector = NDArray[np.float64]
Matrix = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


def as_numbers(values: Any, what: str, *, infinite: bool = False) -> NDArray[np.float64]:
    """Copy `values` into an array of floats, refusing text, NaN and (by default) infinity."""
    if getattr(getattr(values, "dtype", None), "kind", "") == "c":
        raise InputError(f"{what} must be real numbers, not complex ones.")
    try:
        array = np.array(values, dtype=float, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{what} must be numbers ({error}).") from None
    if (
        not np.isfinite(array).all()
        and (bad := np.isnan(array) | (np.isinf(array) & (not infinite))).any()
    ):
        place = f" at position {', '.join(map(str, np.argwhere(bad)[0]))}" if array.ndim else ""
        raise InputError(f"{what} must be numbers, but there is {array[bad].flat[0]}{place}.")
    return array


def as_vector(values: Any, size: int, what: str, *, infinite: bool = False) -> Vector:
    """Return `size` floats. A single number stands for all of them."""
    array = as_numbers(values, what, infinite=infinite)
    if array.ndim == 0:
        return np.full(size, array)
    if array.shape != (size,):
        raise InputError(f"{what} must be {size} numbers, not an array of shape {array.shape}.")
    return array


def as_features(features: Any, size: int, element: str) -> Matrix:
    """Return a table with a row for each of `size` elements, and at least one column."""
    table = as_numbers(features, "The features")
    if table.ndim != 2 or len(table) != size or not table.size:
        raise InputError(
            f"The features must have {size} rows, one for each {element}, and a column for each "
            f"feature, not the shape {table.shape}."
        )
    return table


def as_names(names: Iterable[Any] | None, size: int, what: str, prefix: str) -> tuple[str, ...]:
    """Return `size` distinct names, which are `prefix` and a number unless given."""
    if names is None:
        return _numbered(prefix, size)
    if isinstance(names, str):
        raise InputError(f"{what} must be a list of names, not the text '{names}'.")
    if not isinstance(names, Iterable):
        raise InputError(f"{what} must be a list of names, not {names!r}.")
    named = tuple(map(str, names))
    if len(named) != size:
        raise InputError(f"{what} must list {size} names, not {len(named)}.")
    if len(set(named)) < size:
        raise InputError(f"{what} lists '{Counter(named).most_common(1)[0][0]}' more than once.")
    return _shared(named)


@lru_cache(64)
def _numbered(prefix: str, size: int) -> tuple[str, ...]:
    return tuple(f"{prefix}{index}" for index in range(size))


@lru_cache(64)
def _shared(names: tuple[str, ...]) -> tuple[str, ...]:
    """Let a million problems with the same names hold one copy of them."""
    return names


def as_index(value: Any, size: int, what: str) -> int:
    """Return a whole number from 0 to `size` - 1."""
    if (
        isinstance(value, int | float | np.integer | np.floating)
        and 0 <= value < size
        and value % 1 == 0
    ):
        return int(value)
    raise InputError(f"{what} must be a whole number from 0 to {size - 1}, not {value}.")


def as_indices(values: Any, size: int | Indices, what: str) -> Indices:
    """Return a list of whole numbers from 0 to `size` - 1, where each may have its own `size`."""
    numbers = as_numbers(values, what)
    if numbers.ndim != 1:
        raise InputError(f"{what} must be a list, not an array of shape {numbers.shape}.")
    for place in np.flatnonzero((numbers < 0) | (numbers >= size) | (numbers % 1 != 0)):
        limit = np.broadcast_to(size, numbers.shape)[place]
        raise InputError(
            f"{what} must be whole numbers from 0 to {limit - 1}, but there is "
            f"{numbers[place]:g} at position {place}."
        )
    return numbers.astype(np.intp)


def as_distinct(decision: Any, count: int, size: int, noun: str) -> Indices:
    """Return a decision that picks `count` different numbers from 0 to `size` - 1."""
    picks = as_indices(decision, size, f"The decision's {noun}s")
    if len(picks) != count:
        raise InputError(f"The decision must list {count} {noun}s, not {len(picks)}.")
    for repeated in np.flatnonzero(np.bincount(picks) > 1):
        raise InputError(f"The decision uses {noun} {repeated} more than once.")
    return picks


def as_amounts(values: Any, size: int | None, what: str, *, infinite: bool = False) -> Vector:
    """Return numbers that are 0 or more: `size` of them, or a list of any length."""
    if size is None:
        if (amounts := as_numbers(values, what)).ndim != 1:
            raise InputError(f"{what} must be a list, not an array of shape {amounts.shape}.")
    else:
        amounts = as_vector(values, size, what, infinite=infinite)
    if amounts.min(initial=0) < 0:
        raise InputError(
            f"{what} must be 0 or more, but there is {amounts.min():g} at position "
            f"{amounts.argmin()}."
        )
    return amounts


def is_whole(values: NDArray[np.float64]) -> bool:
    """Return whether these are whole numbers whose differences floats hold exactly."""
    return bool((values == np.rint(values)).all() and np.abs(values).max(initial=0) <= 2**52)


def by_name(
    values: Mapping[Any, Any], names: Sequence[str], kind: str, what: str = "The decision"
) -> Vector:
    """Put named values in the order of `names`. Those left out are 0."""
    position = {name: index for index, name in enumerate(names)}
    ordered = np.zeros(len(names))
    for name, value in values.items():
        if name not in position and isinstance(name, str):
            name = unicodedata.normalize("NFC", name)  # as the names from files are
        if name not in position:
            hint = did_you_mean(str(name), names)
            raise InputError(f"{what} sets '{name}', which is not a known {kind}.{hint}")
        try:
            number = float(value)
        except TypeError, ValueError, OverflowError:
            number = math.nan
        if not math.isfinite(number):
            raise InputError(f"{what} sets '{name}' to {value!r}, which is not a number.")
        ordered[position[name]] = number
    return ordered


def as_weights(weights: Any, names: Sequence[str], what: str) -> Vector:
    """Return weights that were given in order, or by name with 0 for those left out."""
    if hasattr(weights, "keys"):
        theta = by_name(dict(weights), names, "feature", what)
    else:
        theta = as_vector(weights, len(names), what)
    if not theta.any():
        raise InputError(f"{what} has only weights of 0, under which every decision is optimal.")
    return theta


def share_apart(one: Vector, other: Vector) -> float:
    """Return the share of two decisions' amounts that they do not have in common."""
    return float(np.abs(one - other).sum() / ((np.abs(one) + np.abs(other)).sum() or 1.0))


def root_mean_squares(rows: Matrix) -> Vector:
    """Return the root mean square of each column's entries that are not 0, or 0 if all are."""
    return np.sqrt(np.einsum("ij,ij->j", rows, rows) / np.count_nonzero(rows, axis=0).clip(1))


def unit_rows(rows: Matrix) -> Matrix:
    """Scale each row to a length of 1. A row of zeros stays so."""
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-300)


def ranges(starts: Indices, lengths: Indices) -> tuple[Indices, Indices]:
    """Lay ranges end to end. Return which range each number is from, and the numbers."""
    which = np.repeat(np.arange(len(starts)), lengths)
    return which, np.arange(len(which)) + (starts + lengths - np.cumsum(lengths))[which]
