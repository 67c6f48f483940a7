"""Frank's separation: an additive function between a supermodular and a submodular one."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from obverse.core.arrays import Vector
from obverse.core.errors import InputError
from obverse.discrete.answers import TooLarge
from obverse.discrete.games.set_functions import SetFunction, Subset, braced, members
from obverse.discrete.games.submodular import Term, minimize_sum
from obverse.discrete.games.submodularity import NOISE, screen

MAX_INTEGRAL = 100
# A bound this close proves a minimum of whole numbers.
_WHOLE_GAP = 0.9


@dataclass(frozen=True)
class Separation:
    """Either `x`, with g(X) <= x(X) <= f(X) on all sets, or a set `crossing` on which g > f."""

    x: Vector | None
    crossing: Subset | None = None

    def __bool__(self) -> bool:
        return self.x is not None


def separate(f: Any, g: Any, n: int, *, integral: bool = False) -> Separation:
    """Separate a submodular `f` from a supermodular `g`, both 0 on the empty set.

    With `integral`, their values must be whole numbers, and so are those of `x`.
    """
    upper, lower = SetFunction(f, n, "f"), SetFunction(g, n, "g")
    if integral:
        if upper.n > MAX_INTEGRAL:
            raise TooLarge(
                f"Integral separation takes n up to {MAX_INTEGRAL}, not {n}. Use integral=False."
            )
        upper, lower = _whole(upper), _whole(lower)
    upper.require_zero_on_empty()
    lower.require_zero_on_empty()
    size = max(screen(upper, 1), screen(lower, -1))
    terms = [Term(upper, 1), Term(lower, -1)]
    room = minimize_sum(terms, np.zeros(upper.n), size, _WHOLE_GAP if integral else 0)
    if room.value < (0 if integral else -NOISE * size):
        return Separation(None, room.minimizer)
    if not integral:
        return Separation(room.weights @ np.array([upper.marginals(o) for o in room.orders]))
    x = np.empty(0)
    for _ in range(upper.n):
        x = np.append(x, _largest_next(upper, lower, x, size))
    for term in terms:
        if (slack := minimize_sum([term], -term.sign * x, size, _WHOLE_GAP)).value < 0:
            raise InputError(
                f"No separator was found at {braced(slack.minimizer)}, so f is not submodular or "
                "g is not supermodular. is_submodular and is_convex_game find where."
            )
    return Separation(x)


def _largest_next(upper: SetFunction, lower: SetFunction, x: Vector, size: float) -> float:
    """Return the most that the next element, e, can have once those before it have `x`.

    That is the least f(A + e + R) - x(A) - g(B + R) + x(B), over sets A and B of earlier elements
    and R of later ones: one minimisation, in which B is a second copy, numbered from n.
    """
    n, element = upper.n, len(x)
    terms = [
        Term(upper, 1, lambda chosen: chosen & upper.everything | {element}),
        Term(lower, -1, lambda chosen: frozenset(k % n for k in chosen if k > element)),
    ]
    least = minimize_sum(terms, np.concatenate([-x, np.zeros(n - element), x]), size, _WHOLE_GAP)
    if least.value - least.lower_bound >= 1:
        raise TooLarge("The values are too large to prove whole numbers. Use integral=False.")
    return least.value


def _whole(function: SetFunction) -> SetFunction:
    def checked(subset: Subset) -> float:
        if (value := function(subset)) % 1 or abs(value) > 2**40:
            raise InputError(
                f"Integral separation needs whole numbers up to 2^40, but "
                f"{function.name}({braced(subset)}) is {value:.15g}."
            )
        return value

    if not function.is_listed():
        return SetFunction(checked, function.n, function.name)
    table = function.table("")
    for mask in np.flatnonzero((table % 1 != 0) | (np.abs(table) > 2**40)):
        checked(members(int(mask)))
    return function
