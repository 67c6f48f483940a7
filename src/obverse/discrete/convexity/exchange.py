"""The exchange axiom, checked on a listed set of whole-number points."""

from collections import defaultdict
from itertools import accumulate
from operator import mul
from typing import Any

import numpy as np

from obverse.core.errors import InputError
from obverse.discrete.answers import FailedExchange, Recognition
from obverse.discrete.matrices import Integers, as_whole
from obverse.runtime.compiled import kernel

# Both count points times coordinates, and the second counts that for each point tried as x.
MAX_CELLS, MAX_STEPS = 1_000_000, 3_000_000_000
_SLICE = 30_000_000


def convexity_of_points(points: Any) -> Recognition:
    """Decide whether the rows of `points` form an M-convex or an M-natural-convex set.

    The axiom: for all x, y in the set and i with x_i > y_i, either x - e_i and y + e_i are in it,
    or x - e_i + e_j and y + e_i - e_j are, for some j with x_j < y_j. The kind is "M" if all points
    also have the same total, and otherwise "M-natural". A "no" has a `FailedExchange` as witness.
    """
    matrix = as_whole(points, "points")
    if not matrix.shape[0]:
        raise InputError("points must list at least one point.")
    unknown = Recognition(None, None, "too many points to check the exchange axiom on every pair")
    if matrix.shape[0] * matrix.shape[1] > 20 * MAX_CELLS:
        return unknown
    listed = np.unique(matrix.toarray(), axis=0)
    moving = np.flatnonzero(np.ptp(listed, axis=0))
    varied = np.ascontiguousarray(listed[:, moving])
    if varied.size * (1 + len(moving) // 512) > MAX_CELLS:
        return unknown
    down, up = _exchanges(varied, -1), _exchanges(varied, 1)
    stride = max(1, _SLICE // max(1, varied.size))
    for first in range(0, len(varied), stride):
        if first * varied.size > MAX_STEPS:
            return unknown
        x, y, i = _find_failure(varied, down, up, first, min(first + stride, len(varied)))
        if x >= 0:
            one, other = map(tuple, listed[[x, y]].tolist())
            witness = FailedExchange(one, other, int(moving[i]))
            return failed_exchange(witness)
    if len(set(map(sum, varied.tolist()))) == 1:
        return Recognition(True, "M", "the exchange axiom holds, and the total is fixed")
    return Recognition(True, "M-natural", "the exchange axiom holds")


def failed_exchange(witness: FailedExchange) -> Recognition:
    reason = f"the exchange axiom fails between two points, in coordinate {witness.i}"
    return Recognition(False, None, reason, witness)


def _exchanges(points: Integers, step: int) -> Integers:
    """For each point x and coordinate i, mark each j for which x + step (e_i - e_j) is listed.

    Marks are bits, in words of 64. With d coordinates, bit d stands for e_j = 0.
    """
    count, d = points.shape
    # Each point is one long number, in a radix with room for a step past either end of a range.
    *units, _ = accumulate((np.ptp(points, axis=0) + 3).tolist(), mul, initial=1)
    codes = [sum(map(mul, point, units, strict=True)) for point in points.tolist()]
    steps = [step * unit for unit in units]
    marks: dict[int, int] = defaultdict(int)
    for j, shift in enumerate([*steps, 0]):
        for code in codes:
            marks[code + shift] |= 1 << j
    words = d // 64 + 1
    packed = (
        marks[code + shift].to_bytes(8 * words, "little") for code in codes for shift in steps
    )
    return np.frombuffer(b"".join(packed), dtype="<i8").reshape(count, d, words)


@kernel
def _find_failure(
    points: Integers, down: Integers, up: Integers, first: int, stop: int
) -> tuple[int, int, int]:
    """Return x, y and i that break the axiom, with x from `first` to `stop`, or -1 for each."""
    count, d, words = down.shape
    rising = np.zeros(words, dtype=np.int64)
    for x in range(first, stop):
        for y in range(count):
            for word in range(words):
                bits = 0
                for j in range(64 * word, min(d, 64 * word + 64)):
                    bits |= np.int64(points[x, j] < points[y, j]) << (j & 63)  # type: ignore
                rising[word] = bits
            rising[d >> 6] |= 1 << (d & 63)
            for i in range(d):
                if points[x, i] > points[y, i]:
                    common = 0
                    for word in range(words):
                        common |= down[x, i, word] & up[y, i, word] & rising[word]
                    if common == 0:
                        return x, y, i
    return -1, -1, -1
