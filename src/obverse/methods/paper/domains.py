"""The convex sets in which the paper's methods move the weights."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from obverse.core.arrays import Matrix, Vector
from obverse.solvers.nearest import shortest_mix


@dataclass(frozen=True)
class Domain(ABC):
    dimension: int

    diameter: ClassVar[float]

    @staticmethod
    def of(nonnegative: bool, dimension: int) -> Domain:
        return Simplex(dimension) if nonnegative else Ball(dimension)

    def even(self) -> Vector:
        """Return equal weights on the boundary of the ball, or at the centre of the simplex."""
        return self.project(np.ones(self.dimension))

    @abstractmethod
    def project(self, point: Vector) -> Vector:
        """Return the nearest point of the set."""

    @abstractmethod
    def project_under(self, metric: Matrix, point: Vector) -> Vector:
        """Return the x of the set with the least (x - point)' metric (x - point)."""

    @abstractmethod
    def spread(self, direction: Vector) -> float:
        """Return the range of `direction . x` over the set."""

    @abstractmethod
    def draw(self, rng: np.random.Generator) -> Vector:
        """Return uniform random weights: on the sphere for the ball, as length means nothing."""


class Simplex(Domain):
    diameter = math.sqrt(2)

    def project(self, point: Vector) -> Vector:
        # With the largest at 0, a huge step cannot round away the 1 that the weights sum to.
        point = point - point.max()
        shifts = (np.cumsum(np.sort(point)[::-1]) - 1) / np.arange(1, len(point) + 1)
        return np.maximum(point - shifts.max(), 0.0)

    def project_under(self, metric: Matrix, point: Vector) -> Vector:
        root = np.linalg.cholesky(metric / np.abs(metric).max()).T
        return shortest_mix(root.T - root @ point)

    def spread(self, direction: Vector) -> float:
        return float(np.ptp(direction))

    def draw(self, rng: np.random.Generator) -> Vector:
        return rng.dirichlet(np.ones(self.dimension))


class Ball(Domain):
    diameter = 2.0

    def project(self, point: Vector) -> Vector:
        return point / max(1.0, math.hypot(*point))

    def project_under(self, metric: Matrix, point: Vector) -> Vector:
        length = np.linalg.norm(point)
        if length <= 1 + 1e-12:
            return self.project(point)
        from scipy.optimize import brentq

        values, vectors = np.linalg.eigh(metric)
        pull = values * (point @ vectors)
        multiplier = brentq(
            lambda trial: np.linalg.norm(pull / (values + trial)) - 1, 0, values[-1] * length
        )
        return self.project(vectors @ (pull / (values + multiplier)))

    def spread(self, direction: Vector) -> float:
        return 2 * float(np.linalg.norm(direction))

    def draw(self, rng: np.random.Generator) -> Vector:
        return unit(rng.standard_normal(self.dimension))


def unit(vector: Vector) -> Vector:
    return vector / math.hypot(*vector)
