"""The analytic centre of a cone {u : G u > 0}, whose rows G have length 1.

The centre minimises  m |u|^2 / 2 - sum_i log(G_i u + noise_i),  and then |u| is about 1
(Nesterov and Vial's homogeneous form). Loosening each row by its noise keeps the problem feasible
even when the cone is flat or empty: the rows to blame then end with no more slack than noise.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs, dtrtrs
from scipy.sparse import csr_array

from obverse.core.arrays import Matrix, Vector
from obverse.runtime.watchdog import poll

_MAX_STEPS = 400
_STEP_SHARE = 0.9
# Above this, forming the Hessian would lose its small eigenvalues to rounding.
_CHOLESKY_LIMIT = 1e11
# Sparse products win with this many columns, if at most this share of the entries are not 0.
_SPARSE_COLUMNS, _SPARSE_SHARE = 200, 0.04


@dataclass(frozen=True, slots=True)
class ProximalTerm:
    """One more term to minimise: strength |u - towards|^2 / 2."""

    strength: float
    towards: Vector


@dataclass(frozen=True, slots=True)
class Centre:
    """The point, and the upper triangular root of the barrier's Hessian there.

    Every `u + v` with |root v| < 1 is in the cone too (Dikin's ellipsoid).
    """

    u: Vector
    root: Matrix

    def across(self, rows: Matrix) -> Vector:
        """Return how far the ellipsoid reaches along each row."""
        return np.linalg.norm(dtrtrs(self.root, rows.T, trans=1)[0], axis=0)


def analytic_centre(
    G: Matrix, noise: Vector, start: Vector, slack: Vector, pull: ProximalTerm | None = None
) -> Centre:
    """Take primal-dual Newton steps from `start`, which need not be in the cone.

    `slack` is a positive guess at each row's value at the centre.
    """
    strength, drag = (0.0, 0.0) if pull is None else (pull.strength, pull.strength * pull.towards)
    weight = max(len(G), 1) + strength
    sparse = len(start) >= _SPARSE_COLUMNS and np.count_nonzero(G) <= _SPARSE_SHARE * G.size
    rows = csr_array(G) if sparse else G
    u, s, y = start, slack, 1 / slack
    root = np.eye(len(u))
    for _ in range(_MAX_STEPS if len(G) else 0):
        poll()
        residual = rows @ u + noise - s
        curvature, central = y / s, 1 / s
        root = _root(rows * np.sqrt(curvature)[:, None], weight, curvature.max())
        du = dpotrs(root, (central - curvature * residual) @ rows - weight * u + drag)[0]
        ds = rows @ du + residual
        dy = central - y - curvature * ds
        growth = ds / s
        shrink = -min(growth.min(), (dy / y).min())
        step = min(1.0, _STEP_SHARE / max(shrink, 1e-9))
        u, s, y = u + step * du, s + step * ds, y + step * dy
        if step == 1 and np.abs(growth).max() < 0.4 and np.abs(s * y - 1).max() < 0.25:
            break
    return Centre(u, root)


def _root(scaled: Matrix | csr_array, weight: float, largest: float) -> Matrix:
    if largest < _CHOLESKY_LIMIT:
        hessian = _dense(scaled.T @ scaled)
        hessian.flat[:: len(hessian) + 1] += weight
        return dpotrf(hessian.T, overwrite_a=True)[0]
    stacked = np.vstack([_dense(scaled), np.sqrt(weight) * np.eye(scaled.shape[1])])
    return np.asfortranarray(np.linalg.qr(stacked, mode="r"))


def _dense(matrix: Matrix | csr_array) -> Matrix:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


class RankOneUpdates:
    """Follows single new rows between two centres, at a small part of the cost of one.

    Each row adds a term to the Hessian. Its inverse is kept as that of the last centre less one
    rank-one term for each row since (Sherman and Morrison).
    """

    _REFLECTIONS = 30

    def __init__(self, centre: Centre, slack: Vector) -> None:
        self.u = centre.u
        self.count = 0
        self._root = centre.root
        self._wanted = slack
        self._terms = np.empty((0, len(centre.u)))

    def follow(self, G: Matrix, noise: Vector) -> bool:
        """Move well inside the rows that are new in `G`, and return whether that worked."""
        for row in G[len(self._wanted) :]:
            direction = self._solve(row)
            reach = np.sqrt(max(row @ direction, 1e-300))
            self._wanted = np.append(self._wanted, max(row @ self.u, 2 * reach))
            term = direction / np.hypot(self._wanted[-1], reach)
            self._terms = np.vstack([self._terms, term])
            self.count += 1
        u = self.u
        for _ in range(self._REFLECTIONS):
            values = G @ u
            worst = np.argmin(values / self._wanted)
            if values[worst] >= 0.2 * self._wanted[worst]:
                self.u = u
                return bool((values > 100 * noise).all())
            direction = self._solve(G[worst])
            u = u + direction * (0.5 * self._wanted[worst] - values[worst]) / (G[worst] @ direction)
        return False

    def _solve(self, row: Vector) -> Vector:
        return dpotrs(self._root, row)[0] - (self._terms @ row) @ self._terms
