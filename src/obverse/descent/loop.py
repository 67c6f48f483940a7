"""The loop: a direction, a step along it, and a new reference value."""

import math
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from obverse.core.arrays import as_index, as_numbers
from obverse.core.errors import InputError
from obverse.core.scalars import as_number
from obverse.descent.checks import as_direction_limits, as_option
from obverse.descent.directions import DIRECTIONS, Direction
from obverse.descent.objective import Function, Objective, Point
from obverse.descent.result import Minimum, Step, Stop
from obverse.descent.search import SEARCHES, Line, Search
from obverse.runtime.watchdog import poll

# A run has stalled after this many steps in a row that bring no smaller gradient, and change the
# value by no more than rounding does.
_MOST_IDLE = 20
_ROUNDING = 8 * sys.float_info.epsilon


def minimize(
    f: Function,
    x0: Any,
    *,
    direction: str | Direction = "lbfgs",
    search: str | Search = "wolfe",
    eta: float | Callable[[int], float] = 0.85,
    c1: float = 1e-20,
    c2: float = 1e20,
    tolerance: float = 1e-6,
    max_iterations: int = 1000,
    record: bool = False,
) -> Minimum:
    """Minimise `f` from `x0`, until no entry of the gradient exceeds `tolerance` in size.

    Parameters
    ----------
    f
        Returns the value and the gradient at a point. Outside its domain the value is infinite.
    eta
        Each step is compared with a mean of the values so far, in which step k = 0, 1, ...
        discounts the earlier ones by `eta` or `eta(k)`. At 0 the search is monotone.
    c1, c2
        A direction d is replaced by -g unless g'd <= -c1 |g|^2 and |d| <= c2 |g|. The rate needs
        this at every step, and not only at the late ones as in the paper.
    record
        Whether to keep every `Step`.
    """
    directions = as_option(direction, DIRECTIONS, Direction, "direction")
    rule = as_option(search, SEARCHES, Search, "search")
    c1, c2 = as_direction_limits(c1, c2)
    tolerance = as_number(tolerance, "tolerance", 0, math.inf, "[)")
    max_iterations = as_index(max_iterations, 10**12 + 1, "max_iterations")
    mean, objective, x = _Mean(eta), Objective(f), as_numbers(x0, "x0")
    if x.ndim != 1:
        raise InputError(f"x0 must be a list of numbers, not an array of shape {x.shape}.")
    point = best = objective.at(x)
    steps: list[Step] = []

    def result(end: Point, stop: Stop) -> Minimum:
        counts = mean.iterations, objective.evaluations
        return Minimum(end.x, end.value, end.gradient, stop, *counts, tuple(steps))

    if point.value == math.inf:
        return result(point, "infinite_start")
    model, mean.value, idle, flattest = directions.begin(len(x)), point.value, 0, point.square
    while not _is_flat(point, tolerance):
        poll()
        if mean.iterations == max_iterations:
            return result(best, "max_iterations")
        d = model.direction(point.gradient)
        slope = float(point.gradient.dot(d))
        found = None
        if slope <= -c1 * point.square and float(d.dot(d)) <= c2 * c2 * point.square:
            found = rule.step(Line(objective, point, d, slope, mean.value))
        if replaced := found is None and not np.array_equal(d, -point.gradient):
            d = -point.gradient
            found = rule.step(Line(objective, point, d, -point.square, mean.value))
        if found is None:
            return result(best, "stalled")
        length, new = found
        if record:
            steps.append(Step(*point[:3], mean.value, mean.weight, d, length, replaced))
        model.learn(d if length == 1 else length * d, new.gradient - point.gradient)
        mean.add(new.value)
        level = abs(new.value - point.value) <= _ROUNDING * abs(point.value)
        idle = idle + 1 if level and new.square >= flattest else 0
        point, flattest = new, min(flattest, new.square)
        if point.value <= best.value:
            best = point
        if idle == _MOST_IDLE:
            return result(best, "stalled")
    return result(point, "tolerance")


class _Mean:
    """The reference value C_k, and the total weight Q_k of the values in it."""

    def __init__(self, eta: float | Callable[[int], float]) -> None:
        self._eta = eta if callable(eta) else as_number(eta, "eta", 0, 1, "[]")
        self.value, self.weight, self.iterations = math.nan, 1.0, 0

    def add(self, value: float) -> None:
        if callable(eta := self._eta):
            eta = as_number(eta(self.iterations), f"eta({self.iterations})", 0, 1, "[]")
        past = eta * self.weight
        self.weight, self.iterations = past + 1, self.iterations + 1
        # In this form, rounding cannot put the mean below the newest value.
        self.value = value + past / self.weight * (self.value - value)


def _is_flat(point: Point, tolerance: float) -> bool:
    # The norm is known already, and settles all but the last few steps.
    if point.square > 2 * len(point.x) * tolerance * tolerance:
        return False
    return bool(np.abs(point.gradient).max(initial=0) <= tolerance)
