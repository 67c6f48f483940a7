"""Columns of a wide table, such as `price_min`, that look like an alternative's but are not."""

import re
from collections.abc import Callable, Collection, Sequence
from itertools import permutations

import numpy as np

from obverse.core.arrays import Vector
from obverse.formats.tables.grids import as_key

_WORDS = {
    *("min", "minimum", "lowest", "least", "cheapest", "fastest", "shortest", "best"),
    *("max", "maximum", "highest", "worst", "mean", "avg", "average", "median"),
    *("sum", "total", "tot", "diff", "difference", "delta", "gap", "range", "spread", "ratio"),
    *("sd", "std", "var", "chosen", "selected", "paid"),
}
# In fewer rows, an alternative may well tie with the least of the others by chance.
_TELLING_ROWS = 4
# A mean is often rounded.
_ROUNDING = 0.02


def sort_out(
    names: Sequence[str],
    chosen: Collection[str],
    numbers: Callable[[str], Sequence[Vector | None]],
) -> tuple[list[str], list[str]]:
    """Return the names that are surely summaries of the others, and those that may be.

    A name that was `chosen` is neither. `numbers` gives a name's column of each feature.
    """
    worded = {name for name in names if _words(name) & _WORDS and name not in chosen}
    sure, doubtful = [], []
    for name in names:
        others = [other for other in names if other != name and other not in worded]
        if name in chosen or len(others) < 2:
            continue
        rows = _rows_derived(numbers(name), list(map(numbers, others)))
        if name in worded and rows:
            sure.append(name)
        elif name in worded or rows >= _TELLING_ROWS or (chosen and _extends(name, chosen)):
            doubtful.append(name)
    return sure, doubtful


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", as_key(name)))


def _extends(name: str, others: Collection[str]) -> bool:
    """Tell whether this is another feature of some alternative, as in `price_per_km_van`."""
    return any(_words(other) < _words(name) for other in others)


def _rows_derived(own: Sequence[Vector | None], others: Sequence[Sequence[Vector | None]]) -> int:
    """Return the number of rows, if each of these columns follows from the others', or else 0."""
    rows = 0
    for column, *beside in zip(own, *others, strict=True):
        known = [each for each in beside if each is not None]
        # A flag is often the least of other flags.
        if column is not None and len(known) > 1 and not np.isin(column, (0, 1)).all():
            if not _follows(column, np.array(known)):
                return 0
            rows = len(column)
    return rows


def _follows(column: Vector, others: np.ndarray) -> bool:
    # This covers the least, the most, and the chosen one's.
    if (column == others).any(axis=0).all():
        return True
    results = [others.sum(axis=0), others.mean(axis=0), np.ptp(others, axis=0)]
    results += [first - second for first, second in permutations(others[:3], 2)]
    return any(np.allclose(column, result, rtol=_ROUNDING) for result in results)
