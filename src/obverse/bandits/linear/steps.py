"""OFUL's arithmetic, compiled once for live use and for simulation.

The inverse of the Gram matrix V is held as W W', with `root` for W. Potter's update of W costs
O(d^2), and unlike an update of the inverse itself it cannot make a width negative.
"""

import math

from obverse.core.arrays import Matrix, Vector
from obverse.runtime.compiled import lean_kernel


@lean_kernel
def radius_of(growth: float, noise: float, delta: float, bias: float) -> float:
    """Return beta, where `growth` is log(det V / det V_0) and `bias` is sqrt(lam) S."""
    return noise * math.sqrt(growth - 2 * math.log(delta)) + bias


@lean_kernel
def most_optimistic(
    actions: Matrix, estimate: Vector, root: Matrix, radius: float
) -> tuple[int, float]:
    """Return the first row with the largest upper confidence bound, and that bound."""
    best, highest = 0, -math.inf
    for row in range(len(actions)):
        mean = square = 0.0
        for j in range(len(estimate)):
            along = 0.0
            for i in range(len(estimate)):
                along += actions[row, i] * root[i, j]
            square += along * along
            mean += actions[row, j] * estimate[j]
        value = mean + radius * math.sqrt(square)
        if value > highest:
            best, highest = row, value
    return best, highest


@lean_kernel
def absorb(
    action: Vector, reward: float, estimate: Vector, root: Matrix, gram: Matrix, spare: Vector
) -> float:
    """Take in one reward, and return the rise in log det V."""
    size, square, surprise = len(action), 0.0, reward
    for j in range(size):
        along = 0.0
        for i in range(size):
            along += action[i] * root[i, j]
        spare[j] = along
        square += along * along
        surprise -= action[j] * estimate[j]
    shrink = 1 / (1 + square + math.sqrt(1 + square))
    for i in range(size):
        gain = 0.0
        for j in range(size):
            gain += root[i, j] * spare[j]
        estimate[i] += gain * surprise / (1 + square)
        for j in range(size):
            root[i, j] -= shrink * gain * spare[j]
            gram[i, j] += action[i] * action[j]
    return math.log1p(square)


@lean_kernel
def distance(theta: Vector, estimate: Vector, gram: Matrix) -> float:
    """Return |theta - estimate|_V."""
    square = 0.0
    for i in range(len(theta)):
        for j in range(len(theta)):
            square += (theta[i] - estimate[i]) * gram[i, j] * (theta[j] - estimate[j])
    return math.sqrt(abs(square))
