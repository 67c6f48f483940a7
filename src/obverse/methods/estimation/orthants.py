"""The chance that normal weights make each case's decision beat all its rivals.

That is a normal orthant probability. Expectation propagation finds it with no random draws, so it
is smooth in the weights.
"""

import math

import numpy as np

from obverse.core.arrays import Indices, Matrix, Vector
from obverse.runtime.compiled import lean_kernel, lean_part

_SWEEPS = 4
# Each rival has this much variance of its own, so that a decision inside their hull has a chance.
_OWN_VARIANCE = 0.02
_ROOT_TWO_PI = math.sqrt(2 * math.pi)


def log_chances(rows: Matrix, counts: Indices, mean: Vector) -> tuple[Vector, Matrix, Matrix]:
    """For w normal about `mean` with unit variances, return each case's log P(rows @ w > 0).

    The rows have length 1. Also returned are each case's slopes in the mean, and in the logarithm
    of each standard deviation.
    """
    most, shape = counts.max(), (len(counts), len(mean))
    found = np.zeros(len(counts)), np.zeros(shape), np.zeros(shape)
    _propagate(rows, counts, rows @ mean, np.empty((most, most)), np.empty((5, most)), *found)
    return found


@lean_kernel
def _propagate(
    rows: Matrix,
    counts: Indices,
    margins: Vector,
    covariance: Matrix,
    work: Matrix,
    logs: Vector,
    by_mean: Matrix,
    by_spread: Matrix,
) -> None:
    start, size = 0, rows.shape[1]
    means, precisions, shifts = work[0], work[1], work[2]
    for case in range(len(counts)):
        count = counts[case]
        own = rows[start : start + count]
        for i in range(count):
            means[i] = precisions[i] = shifts[i] = 0.0
            for k in range(i + 1):
                total = 0.0
                for j in range(size):
                    total += own[i, j] * own[k, j]
                covariance[i, k] = covariance[k, i] = total
        for _ in range(_SWEEPS):
            for i in range(count):
                logs[case] -= _update(i, count, margins[start + i], covariance, work) / 2
        for i in range(count):
            logs[case] += work[3, i] + shifts[i] * means[i] / 2
            for j in range(size):
                by_mean[case, j] += (shifts[i] - precisions[i] * means[i]) * own[i, j]
            for k in range(count):
                shrink = precisions[i] * ((i == k) - covariance[i, k] * precisions[k])
                for j in range(size):
                    by_spread[case, j] -= shrink * own[i, j] * own[k, j]
        for j in range(size):
            by_spread[case, j] += by_mean[case, j] ** 2
        start += count


@lean_part
def _update(i: int, count: int, margin: float, covariance: Matrix, work: Matrix) -> float:
    """Match the moments of one rival's site. Return the rise in the precision's log determinant."""
    means, precisions, shifts, constants, column = work[0], work[1], work[2], work[3], work[4]
    variance = 1 / (1 / covariance[i, i] - precisions[i])
    mean = variance * (means[i] / covariance[i, i] - shifts[i])
    spread = math.sqrt(variance + _OWN_VARIANCE)
    z = (mean + margin) / spread
    if z > -20:
        chance = math.erfc(-z / math.sqrt(2)) / 2
        hazard, log_chance = math.exp(-z * z / 2) / _ROOT_TWO_PI / chance, math.log(chance)
        bend = hazard * (z + hazard) / spread**2
    else:
        hazard, bend = -z - 1 / z + 2 / z**3, (1 - 1 / z**2) / spread**2
        log_chance = -z * z / 2 - math.log(hazard * _ROOT_TWO_PI)
    precision = bend / (1 - variance * bend)
    shift = (hazard / spread + mean * bend) / (1 - variance * bend)
    square = (mean / variance + shift) ** 2 / (1 / variance + precision) - mean**2 / variance
    constants[i] = log_chance + (math.log1p(variance * precision) - square) / 2
    added = precision - precisions[i]
    growth = 1 + added * covariance[i, i]
    step = (shift - shifts[i] - added * means[i]) / growth
    precisions[i], shifts[i] = precision, shift
    for k in range(count):
        column[k] = covariance[i, k]
    for k in range(count):
        means[k] += step * column[k]
        factor = added / growth * column[k]
        for other in range(count):
            covariance[k, other] -= factor * column[other]
    return math.log(growth)
