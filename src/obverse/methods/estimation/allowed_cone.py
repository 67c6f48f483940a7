"""Minimising a smooth loss over the weights that the user and the problems allow."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from obverse import descent
from obverse.core.arrays import Matrix, Vector, unit_rows
from obverse.engine.cone import Cone

Smooth = Callable[[Vector], tuple[float, Vector]]

# How far inside the limits an answer lies, as a share of how far their centre does.
_MARGIN = 1e-7
_MULTIPLIER_ROUNDS = 12
_MOST_STEPS = 300


@dataclass(frozen=True)
class AllowedCone:
    """The points `u` in the span of `basis` with `limits @ u >= 0`. `centre` is well inside."""

    limits: Matrix
    basis: Matrix
    centre: Vector

    @classmethod
    def of(cls, limits: Matrix) -> AllowedCone | None:
        """Return None if the limits allow nothing but 0."""
        dimension = limits.shape[1]
        if not len(limits := limits[limits.any(axis=1)]):
            return cls(limits, np.eye(dimension), np.zeros(dimension))
        limits = unit_rows(limits)
        limits = limits[np.unique(limits @ np.geomspace(1, 7, dimension), return_index=True)[1]]
        cone, noise = Cone(dimension), np.zeros(len(limits))
        cone.add(limits, noise)
        if (point := cone.point(np.random.default_rng(0))) is None:
            return None
        basis = np.eye(dimension) if cone.basis is None else cone.basis
        basis = np.where(np.abs(basis) > cone.basis_noise, basis, 0.0)
        return cls(limits[~cone.ties(limits, noise)], basis, point.u / np.linalg.norm(point.u))

    def inside(self, u: Vector, margin: float = _MARGIN) -> Vector:
        """Return `u`, moved along the centre if it is not inside every limit."""
        if self.basis.shape[1] < len(u):
            u = self.basis @ (u @ self.basis)
        if not len(self.limits):
            return u
        short = -(self.limits @ u) / (self.limits @ self.centre)
        return u + max(0.0, short.max() + margin * (np.linalg.norm(u) or 1.0)) * self.centre

    def minimise(self, loss: Smooth, start: Vector, hessian: Matrix, tolerance: float) -> Vector:
        """Minimise in coordinates where `hessian` is the identity.

        The loss may have unknowns beyond the weights. They come last, and are free.
        """
        size, extra = len(self.basis), len(start) - len(self.basis)
        axes = np.zeros((len(start), self.basis.shape[1] + extra))
        axes[:size, : self.basis.shape[1]] = self.basis
        axes[size:, self.basis.shape[1] :] = np.eye(extra)
        start = axes @ (start @ axes)
        axes = axes @ _inverse_root(axes.T @ hessian @ axes)

        def whitened(z: Vector) -> tuple[float, Vector]:
            value, gradient = loss(start + axes @ z)
            return value, gradient @ axes

        rows = self.limits @ axes[:size]
        lengths = np.linalg.norm(rows, axis=1)
        limits = rows / lengths[:, None], self.limits @ start[:size] / lengths
        found = start + axes @ _within(whitened, *limits, tolerance)
        return np.append(self.inside(found[:size]), found[size:])


def _inverse_root(hessian: Matrix) -> Matrix:
    ridge = 1e-10 * np.diag(hessian) + 1e-12
    root, failed = dpotrf(hessian + np.diag(ridge))
    return np.diag(1 / np.sqrt(np.abs(np.diag(hessian)) + 1e-6)) if failed else dtrtri(root)[0]


def _within(loss: Smooth, rows: Matrix, room: Vector, tolerance: float) -> Vector:
    """Minimise subject to `rows @ z + room >= 0`, by the augmented Lagrangian."""
    z, prices, stiffness = np.zeros(rows.shape[1]), np.zeros(len(rows)), 3.0

    def penalised(z: Vector) -> tuple[float, Vector]:
        value, gradient = loss(z)
        push = np.maximum(0, prices - stiffness * (rows @ z + room))
        return value + push @ push / (2 * stiffness), gradient - push @ rows

    for _ in range(_MULTIPLIER_ROUNDS):
        f = penalised if len(rows) else loss
        z = descent.minimize(f, z, tolerance=tolerance, max_iterations=_MOST_STEPS).x
        before, prices = prices, np.maximum(0, prices - stiffness * (rows @ z + room))
        if np.abs(prices - before).max(initial=0) <= stiffness * tolerance:
            break
        stiffness *= 3
    return z
