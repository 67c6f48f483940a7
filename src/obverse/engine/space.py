"""Coordinates for the allowed weights, in which units and the order of features do not matter."""

from collections.abc import Sequence

import numpy as np

from obverse.core.allowed import Allowed
from obverse.core.arrays import Matrix, Vector
from obverse.core.rivals import Rivals


class Space:
    """Maps a point u to a cost for each feature, and a rival to a row that u must make positive.

    Each free feature has a coordinate: its weight times its typical size. The fixed weights share
    one last coordinate, their common factor, so that the allowed points always form a cone.
    """

    def __init__(self, names: Sequence[str], allowed: Allowed, sizes: Vector, sign: float) -> None:
        self.sign = sign
        known = sizes > 0
        self.sizes = np.where(known, sizes, np.median(sizes[known]) if known.any() else 1.0)
        by_name = sorted(range(len(names)), key=names.__getitem__)
        free = [j for j in by_name if names[j] not in allowed.fixed]
        # A feature that is 0 in every decision keeps a weight of 0, unless nothing else is left.
        self.free = np.array([j for j in free if sizes[j] != 0], dtype=np.intp)
        fixed = np.array([allowed.fixed.get(name, 0.0) for name in names])
        self.has_fixed = bool(fixed.any())
        if not len(self.free) and not self.has_fixed:
            self.free = np.array(free, dtype=np.intp)
        self._fixed_values = fixed
        self._fixed = fixed / (np.linalg.norm(fixed * self.sizes) or 1.0)
        self.dimension = len(self.free) + self.has_fixed
        self.positive = np.full(self.dimension, allowed.nonnegative)
        self.positive[len(self.free) :] = True
        # Whether a random point here is also in general position among all weights.
        self.generic = len(allowed.fixed) <= self.has_fixed

    def cost(self, u: Vector) -> Vector:
        theta = self._fixed * u[-1]
        theta[self.free] = u[: len(self.free)] / self.sizes[self.free]
        return self.sign * theta

    def point(self, cost: Vector) -> Vector:
        """Return the inverse of `cost`, for one cost or a row for each of many."""
        scaled = self.sign * cost * self.sizes
        factor = [scaled @ (self._fixed * self.sizes)[:, None]] if self.has_fixed else []
        return np.concatenate([scaled[..., self.free], *factor], axis=-1)

    def rows(self, rivals: Rivals) -> tuple[Matrix, Vector]:
        """Return each rival's row, and a bound on the length of its error."""
        errors = self._project(rivals.error, np.abs(self._fixed), 1.0)
        return self.project(rivals.change), np.linalg.norm(errors, axis=1)

    def project(self, change: Matrix) -> Matrix:
        """Return rows such that `rows @ u` is `change @ cost(u)`."""
        return self._project(change, self._fixed, self.sign)

    def sign_rows(self) -> Matrix:
        """Return a row for each coordinate that may not be negative."""
        return np.eye(self.dimension)[self.positive]

    def fixed_scale(self, cost: Vector) -> float:
        """Return the factor that gives the fixed weights the values that the user asked for."""
        j = np.argmax(np.abs(self._fixed))
        return float(abs(self._fixed_values[j] / cost[j]))

    def _project(self, change: Matrix, fixed: Vector, sign: float) -> Matrix:
        rows = change.take(self.free, axis=1)
        rows /= sign * self.sizes[self.free]
        return np.column_stack([rows, change @ (sign * fixed)]) if self.has_fixed else rows
