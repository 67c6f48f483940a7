"""Multiplicative weights, as Bärmann, Martin, Pokutta and Schneider (2018) apply them."""

import math
from dataclasses import dataclass

import numpy as np

from obverse.core.arrays import Vector
from obverse.core.errors import InputError
from obverse.core.scalars import as_positive
from obverse.methods.paper.domains import Domain
from obverse.methods.paper.method import Method
from obverse.methods.paper.rule import DRIFT, Rule

# The regret bound needs this, and it keeps every weight above 0.
_LARGEST_RATE = 0.5


@dataclass(frozen=True)
class Mwu(Method):
    """theta_i <- theta_i (1 - eta g_i / max|g|), normalised. By default eta is sqrt(log d / T)."""

    eta: float | None = None

    name = "mwu"
    only = "nonnegative"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.eta is not None and as_positive(self.eta, "eta") > _LARGEST_RATE:
            raise InputError(f"eta must be at most {_LARGEST_RATE}, not {self.eta!r}.")

    def begin(self, domain: Domain, seed: int) -> Rule:
        eta = self.eta or math.sqrt(math.log(domain.dimension) / self.max_iterations)
        return _Multiplicative(domain.even(), min(eta, _LARGEST_RATE))


@dataclass
class _Multiplicative(Rule):
    theta: Vector
    eta: float

    def update(self, subgradient: Vector) -> Vector:
        if subgradient.any():
            weights = self.theta * (1 - self.eta * subgradient / np.abs(subgradient).max())
            self.theta = weights / weights.sum()
        return self.theta

    def is_sound(self) -> bool:
        on_simplex = self.theta.min() >= 0 and abs(self.theta.sum() - 1) < DRIFT
        return bool(on_simplex and 0 <= self.eta <= _LARGEST_RATE)
