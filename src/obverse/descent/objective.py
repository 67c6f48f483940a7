"""The user's function, with its answers checked and counted."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from obverse.core.arrays import Vector
from obverse.core.errors import InputError

Function = Callable[[Vector], tuple[Any, Any]]


class Point(NamedTuple):
    """`square` is that of the gradient's norm. It and `value` are infinite outside the domain."""

    x: Vector
    value: float
    gradient: Vector
    square: float


class Objective:
    def __init__(self, f: Function) -> None:
        if not callable(f):
            raise InputError(f"f must be a function, not {type(f).__name__}.")
        self._f, self.evaluations = f, 0

    def at(self, x: Vector) -> Point:
        self.evaluations += 1
        answer = self._f(x)
        try:
            # A copy, since f may fill the same array each time.
            value, gradient = float(answer[0]), np.array(answer[1], float)
        except TypeError, ValueError, LookupError:
            raise InputError(
                f"f must return a number and a gradient, not {answer!r:.60}."
            ) from None
        if math.isfinite(value):
            if gradient.shape != x.shape:
                raise InputError(
                    f"f must return a gradient of {len(x)} numbers, not of shape {gradient.shape}."
                )
            if (square := float(gradient.dot(gradient))) < math.inf:
                return Point(x, value, gradient, square)
        return Point(x, math.inf, gradient, math.inf)
