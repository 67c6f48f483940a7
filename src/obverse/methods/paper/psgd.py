"""Projected subgradient descent: theta <- project(theta - alpha_t g)."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any

from obverse.core.arrays import Vector, as_numbers
from obverse.core.errors import InputError
from obverse.core.scalars import as_positive
from obverse.methods.paper.domains import Domain
from obverse.methods.paper.method import Method, starting_point
from obverse.methods.paper.rule import Rule

_STEPS = ("srss", "srsl", "nss", "nsl", "polyak")
_SCHEDULED = ("nss", "nsl")


@dataclass(frozen=True)
class Psgd(Method):
    """Projected subgradient descent, the paper's own method.

    Parameters
    ----------
    step
        alpha_t is beta / sqrt(t) for "srss", and beta(t) for "nss". "srsl" and "nsl" divide those
        by |g|. For "polyak" it is (loss - least_loss) / |g|^2.
    beta
        A number or, for "nss" and "nsl", a function of t = 1, 2, ...
    project
        Returns the nearest point of your own convex set, which replaces the simplex or the ball.
    start
        The first weights, which are projected. They are equal by default.
    """

    step: str = "srsl"
    beta: float | Callable[[int], float] = 0.2
    project: Callable[[Vector], Any] | None = None
    start: Any = None
    least_loss: float = 0.0

    name = "psgd"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.step not in _STEPS:
            raise InputError(f"The step must be one of {', '.join(_STEPS)}, not {self.step!r}.")
        if self.step not in _SCHEDULED:
            as_positive(self.beta, f"For the step '{self.step}', beta")
        elif not callable(self.beta):
            raise InputError(
                f"For the step '{self.step}', beta must be a function of t, "
                f"such as lambda t: 1 / t, not {self.beta!r}."
            )
        if self.project is not None and not callable(self.project):
            raise InputError(f"project must be a function, not {type(self.project).__name__}.")
        if not isinstance(self.least_loss, Real) or not 0 <= float(self.least_loss) < math.inf:
            raise InputError(f"least_loss must be a number, 0 or more, not {self.least_loss!r}.")

    def begin(self, domain: Domain, seed: int) -> Rule:
        return _Descent(self, domain)


class _Descent(Rule):
    def __init__(self, method: Psgd, domain: Domain) -> None:
        self._method, self._domain = method, domain
        self.steps = 0
        self.theta = self._project(starting_point(method.start, domain))

    def update(self, subgradient: Vector) -> Vector:
        self.steps += 1
        if slope := math.hypot(*subgradient):
            direction = subgradient / slope
            self.theta = self._project(self.theta - self._length(direction, slope) * direction)
        return self.theta

    def _length(self, direction: Vector, slope: float) -> float:
        step, beta, t = self._method.step, self._method.beta, self.steps
        if step == "polyak":
            # The loss is theta . g, so the subgradient carries its value.
            return max(0.0, float(self.theta @ direction) - self._method.least_loss / slope)
        size = as_positive(beta(t), f"beta({t})") if callable(beta) else beta / math.sqrt(t)
        return size if step in ("srsl", "nsl") else size * slope

    def _project(self, point: Vector) -> Vector:
        if self._method.project is None:
            return self._domain.project(point)
        nearest = as_numbers(self._method.project(point), "The weights that project() returns")
        if nearest.shape != point.shape:
            raise InputError(
                f"project() must return {len(point)} numbers, "
                f"not an array of shape {nearest.shape}."
            )
        return nearest
