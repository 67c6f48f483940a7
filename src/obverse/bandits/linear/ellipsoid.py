"""The weights that the rewards so far leave plausible."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from obverse.bandits.linear import steps as linear_steps
from obverse.bandits.linear.checks import LARGEST, as_delta, as_ridge, as_size
from obverse.bandits.policy import as_reward
from obverse.core.arrays import Vector, as_vector


class ConfidenceEllipsoid:
    """The set |theta - estimate|_gram <= radius (Abbasi-Yadkori, Pal and Szepesvari 2011).

    If the noise is `noise`-subgaussian and the true weights are within `reach` of `start`, then
    with chance 1 - `delta` or more it holds them at all times at once.
    """

    def __init__(
        self, start: Vector, reach: float, noise: float, ridge: float, delta: float
    ) -> None:
        self.start, self.estimate = start, start.copy()
        self.reach, self.noise = as_size(reach, "norm"), as_size(noise, "noise")
        self.ridge, self.delta = as_ridge(ridge), as_delta(delta)
        self.gram = np.eye(len(start)) * self.ridge
        # Its columns, times the radius, are conjugate semi-axes.
        self.root = np.eye(len(start)) / math.sqrt(self.ridge)
        # log(det V / det V_0)
        self.growth = 0.0

    @property
    def bias(self) -> float:
        """The part of the radius that allows for the pull towards `start`."""
        return math.sqrt(self.ridge) * self.reach

    @property
    def radius(self) -> float:
        return float(linear_steps.radius_of(self.growth, self.noise, self.delta, self.bias))

    def __contains__(self, theta: ArrayLike) -> bool:
        weights = as_vector(theta, len(self.start), "The weights")
        return bool(linear_steps.distance(weights, self.estimate, self.gram) <= self.radius)

    def interval(self, features: ArrayLike) -> tuple[float, float]:
        """Return the least and the greatest plausible mean reward of these features."""
        action = as_vector(features, len(self.start), "The features")
        mean, width = float(action @ self.estimate), self._width(action)
        return mean - width, mean + width

    def favouring(self, action: Vector) -> Vector:
        """Return the plausible weights under which `action` earns most."""
        along = action @ self.root
        return self.estimate + self.radius * self.root @ along / (np.linalg.norm(along) or 1.0)

    def add(self, action: Vector, reward: Any) -> None:
        number = as_reward(reward, -LARGEST, LARGEST)
        spare = np.empty(len(action))
        self.growth += linear_steps.absorb(
            action, number, self.estimate, self.root, self.gram, spare
        )

    def refutes(self, prior: ConfidenceEllipsoid, action: Vector) -> bool:
        """Return whether no weights that `prior` began with give `action` a plausible reward."""
        allowed = prior.reach * math.sqrt(action @ action) + self._width(action)
        return bool(abs(action @ (self.estimate - prior.start)) > allowed * (1 + 1e-9))

    def _width(self, action: Vector) -> float:
        along = action @ self.root
        return self.radius * math.sqrt(along @ along)

    def __repr__(self) -> str:
        return f"ConfidenceEllipsoid(estimate={self.estimate}, radius={self.radius:.4g})"
