"""ONS and MetaGrad, with the constants of Sakaue, Tsuchiya, Bao and Oki (2025, Appendix B).

An expert with rate eta takes online Newton steps on -eta u + (eta u)^2, where u is
(theta_t - x) . g_t. MetaGrad mixes several, and ONS is its first expert alone.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from obverse.core.arrays import Vector
from obverse.core.scalars import as_positive
from obverse.methods.paper.domains import Domain
from obverse.methods.paper.method import Method, starting_point
from obverse.methods.paper.rule import DRIFT, Rule, is_within


@dataclass(frozen=True)
class Ons(Method):
    """The online Newton step, with eta = 1 / (5 B).

    Parameters
    ----------
    bound
        B, a bound on (theta - theta') . g over the allowed weights and all subgradients. By
        default it is the largest value so far.
    start
        The first weights, which are projected. They are equal by default.
    """

    bound: float | None = None
    start: Any = None

    name = "ons"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.bound is not None:
            as_positive(self.bound, "bound")

    def experts(self) -> int:
        return 1

    def begin(self, domain: Domain, seed: int) -> Rule:
        self.check_dense(domain)
        return _Experts(self, domain)


class MetaGrad(Ons):
    """One `Ons` for each eta = 2^-i / (5 B), with i up to log2(T) / 2, mixed by their losses."""

    name = "metagrad"

    def experts(self) -> int:
        return 1 + math.ceil(math.log2(self.max_iterations) / 2)


class _Experts(Rule):
    def __init__(self, method: Ons, domain: Domain) -> None:
        self._domain, self._adapts = domain, method.bound is None
        rank = np.arange(method.experts())
        self.bound = float(method.bound or 0.0)
        self.rates = 0.2 * 0.5**rank  # each is eta B
        self.gammas = (1 + 2 * self.rates) ** -2
        self.log_shares = -np.log((rank + 1.0) * (rank + 2.0))
        self.theta = domain.project(starting_point(method.start, domain))
        self.points = np.tile(self.theta, (len(rank), 1))
        ridges = domain.dimension / (domain.diameter * self.gammas) ** 2
        self.metrics = ridges[:, None, None] * np.eye(domain.dimension)

    def update(self, subgradient: Vector) -> Vector:
        spread = self._domain.spread(subgradient)
        if spread <= 1e-12 * np.abs(subgradient).max():
            return self.theta
        if self._adapts:
            self.bound = max(self.bound, spread)
        for expert, rate in enumerate(self.rates):
            self._teach(expert, rate * subgradient / self.bound)
        self.log_shares -= self.log_shares.max()
        tilted = self.rates * np.exp(self.log_shares)
        self.theta = tilted / tilted.sum() @ self.points
        return self.theta

    def is_sound(self) -> bool:
        factors, sizes = np.append(self.rates, self.gammas), np.linalg.eigvalsh(self.metrics)
        return bool(
            is_within(np.vstack([self.theta, self.points]), 1)
            and (self._adapts or self.bound > 0)
            and ((factors > DRIFT) & (factors <= 1)).all()
            and np.allclose(self.metrics, self.metrics.transpose(0, 2, 1))
            and (sizes[:, 0] > np.finfo(float).eps * sizes[:, -1]).all()
        )

    def _teach(self, expert: int, scaled: Vector) -> None:
        """Take one expert's step, where `scaled` is eta g."""
        point, metric = self.points[expert], self.metrics[expert]
        gain = (self.theta - point) @ scaled
        self.log_shares[expert] += gain - gain**2
        gradient = (1 - 2 * gain) * scaled
        metric += np.outer(gradient, gradient)
        target = point - np.linalg.solve(metric, gradient) / self.gammas[expert]
        self.points[expert] = self._domain.project_under(metric, target)
