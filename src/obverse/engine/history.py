"""What the solves that found no rival say about the weights."""

import numpy as np

from obverse.core.arrays import Vector
from obverse.engine.centre import ProximalTerm
from obverse.engine.space import Space

_STRENGTH = 60.0
# The rate of failure is taken from this many of the latest solves, and no fewer trials than this.
_LATEST_SOLVES, _LATEST_TRIALS = 40, 5
_MEMORY = 100


class TrialHistory:
    """The trial weights so far, with how many cases each passed before it fell.

    A pass is no cut, but it is evidence: the chance of one falls off with the distance from weights
    that fit. So the next trial is drawn towards the geometric median of the passes. That saves
    about a sixth of the solves where each failure costs many.
    """

    def __init__(self) -> None:
        self._costs: list[Vector] = []
        self._passes: list[int] = []

    def add(self, cost: Vector, passes: int) -> None:
        self._costs = [*self._costs[-_MEMORY:], cost]
        self._passes = [*self._passes[-_MEMORY:], passes]

    def pull(self, space: Space, centre: Vector) -> ProximalTerm | None:
        if not any(self._passes):
            return None
        points, passes = space.point(np.array(self._costs[::-1])), np.array(self._passes[::-1])
        points /= np.linalg.norm(points, axis=1, keepdims=True)
        length = np.linalg.norm(centre)
        distance = np.linalg.norm(points - centre / length, axis=1) + 1e-12
        latest = max(_LATEST_TRIALS, int(np.searchsorted((passes + 1).cumsum(), _LATEST_SOLVES)))
        rate = 1 / ((passes + 1) * distance)[:latest].mean()
        weights = _STRENGTH * rate * passes / distance
        return ProximalTerm(weights.sum(), length * (weights @ points) / weights.sum())
