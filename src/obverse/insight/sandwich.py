"""Plausible weights for a composite likelihood, from the spread between its cases."""

import numpy as np

from obverse.core.arrays import Matrix, Vector
from obverse.core.budget import Budget
from obverse.insight.frame import Frame
from obverse.methods.estimation.allowed_cone import AllowedCone

# A Student t with fewer degrees of freedom has no variance.
_LEAST_FREEDOM = 3


class Sandwich:
    """Draws points u from a Student t. It needs neither the cases nor a solver."""

    def __init__(self, frame: Frame) -> None:
        record = frame.record
        assert record.estimate is not None and record.estimate.spread is not None
        self._frame, self._spread = frame, record.estimate.spread
        self._freedom = max(_LEAST_FREEDOM, len(record.cases) - 1)
        self._domain = AllowedCone.of(frame.limits)

    def start(self) -> Vector:
        return self._frame.own

    def draw(
        self, count: int, rng: np.random.Generator, state: Vector, first: bool, budget: Budget
    ) -> Matrix:
        frame, bends, axes = self._frame, self._spread.bends, self._spread.axes
        steps = rng.standard_normal((count, len(axes))) @ axes
        steps *= np.sqrt(self._freedom / rng.chisquare(self._freedom, (count, 1)))
        theta = bends * np.sinh(np.arcsinh(frame.record.theta / bends) + steps.clip(-50, 50))
        assert self._domain is not None
        return np.array([self._domain.inside(u) for u in frame.space.point(frame.sign * theta)])
