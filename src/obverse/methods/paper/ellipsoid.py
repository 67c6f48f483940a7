"""The ellipsoidal cones of Besbes, Fonseca and Lobel (arXiv 2106.14015).

Such a cone is pointed, which the set of all weights is not. So it lives in the span of the cuts so
far, where they do make a pointed cone, and is built anew whenever that span grows.
"""

import numpy as np

from obverse.core.arrays import Matrix, Vector
from obverse.methods.paper.domains import Domain, unit
from obverse.methods.paper.method import Method
from obverse.methods.paper.rule import Rule, is_within
from obverse.solvers.nearest import shortest_mix

# Squares of these still show beside 1 in a float.
_NARROWEST = 1e-8
_WIDEST = 1e7


class Ellipsoid(Method):
    """The axis of an ellipsoidal cone that holds all the weights that survive the subgradients."""

    name = "ellipsoid"
    only = "any"

    def begin(self, domain: Domain, seed: int) -> Rule:
        self.check_dense(domain)
        return _Cone(domain.even())


class _Cone(Rule):
    """The cone is {frame @ (s, z) : sum(z^2 / shape) <= s^2, s >= 0}."""

    def __init__(self, start: Vector) -> None:
        self.theta = start
        self.spanning = np.empty((0, len(start)))
        self.frame = np.empty((len(start), 0))
        self.shape = np.empty(0)

    def update(self, subgradient: Vector) -> Vector:
        if not subgradient.any():
            return self.theta
        cut = -unit(subgradient)
        within = cut @ self.frame
        if np.linalg.norm(cut - self.frame @ within) > 1 / _WIDEST:
            self.spanning = np.vstack([self.spanning, cut])
            self.frame, self.shape = _enclose(self.spanning)
        elif within[1:] ** 2 @ self.shape > _NARROWEST**2:
            turn, self.shape = _halve(self.shape, within[1:])
            self.frame = self.frame @ turn
        self.theta = self.frame[:, 0].copy()
        return self.theta

    def is_sound(self) -> bool:
        rank = len(self.spanning)
        return bool(
            is_within(np.vstack([self.theta, self.spanning]), 1)
            and (self.frame.shape[1], len(self.shape)) == (rank, max(rank - 1, 0))
            and np.allclose(self.frame.T @ self.frame, np.eye(rank), rtol=0, atol=0.01 / _WIDEST)
            and (np.abs(np.linalg.qr(self.spanning.T).R.diagonal()) > 0.1 / _WIDEST).all()
            and ((self.shape > 0) & (self.shape <= 2 * _WIDEST**2)).all()
        )


def _enclose(cuts: Matrix) -> tuple[Matrix, Vector]:
    """Their PolyCenter: the narrowest round cone about {x : cuts @ x >= 0}, in the cuts' span."""
    basis, triangle = np.linalg.qr(cuts.T)
    edges = np.linalg.inv(triangle.T)
    edges /= np.linalg.norm(edges, axis=0)
    axis = unit(edges @ shortest_mix(edges.T))
    cosine = np.clip((axis @ edges).min(), 1 / _WIDEST, 1.0)
    turn = np.linalg.qr(axis[:, None], mode="complete").Q
    turn[:, 0] = axis
    return basis @ turn, np.full(len(cuts) - 1, max(cosine**-2 - 1, _NARROWEST**2))


def _halve(shape: Vector, cut: Vector) -> tuple[Matrix, Vector]:
    """Their ConeUpdate: return the turn of the frame, and the new shape.

    It takes one step of the ellipsoid method in the cone's cross-section at s = 1.
    """
    size = len(shape) + 1
    reach = shape * cut / np.sqrt(cut**2 @ shape)
    centre = reach / size
    if size == 2:
        return np.array([[1, -centre[0]], [centre[0], 1]]) / np.hypot(1, centre[0]), shape / 2
    growth = (size - 1) ** 2 / (size * (size - 2))
    section = growth * (np.diag(shape) - 2 / size * np.outer(reach, reach))
    form = np.outer(np.append(1, centre), np.append(1, centre))
    form[1:, 1:] -= section
    # Its one positive eigenvalue belongs to the axis. The others go from narrow to wide.
    turn = np.linalg.eigh(form).eigenvectors[:, ::-1]
    turn[:, 0] *= np.copysign(1, turn[0, 0])
    return turn, np.clip(np.linalg.eigvalsh(section), _NARROWEST**2, _WIDEST**2)
