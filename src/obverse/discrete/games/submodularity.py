"""Whether a set function is submodular or supermodular, with two sets as witness if it is not.

A `sign` of 1 asks for a submodular function, and -1 for a supermodular one.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from obverse.core.arrays import Indices, Vector
from obverse.core.errors import InputError
from obverse.discrete.games.set_functions import SetFunction, Subset, braced, gains, members

Pair = tuple[Subset, Subset]

# Values that differ by less than this share of the largest are taken to be equal.
NOISE = 1e-12
_SPOT_CHECKS = 8


@dataclass(frozen=True)
class Curvature:
    """Whether the inequality between f(X) + f(Y) and f(X | Y) + f(X & Y) holds for all X and Y."""

    holds: bool
    reason: str
    witness: Pair | None = None

    def __bool__(self) -> bool:
        return self.holds

    def __str__(self) -> str:
        return f"{'yes' if self.holds else 'no'}: {self.reason}"


class NotSubmodular(InputError):
    """`witness` is two sets on which a function is not submodular, or not supermodular."""

    def __init__(self, message: str, witness: Pair | None = None) -> None:
        super().__init__(message)
        self.witness = witness


def is_submodular(f: Any, n: int) -> Curvature:
    """Check f(X) + f(Y) >= f(X | Y) + f(X & Y) on all sets."""
    return _curvature(SetFunction(f, n, "f"), 1, "minimize_submodular")


def is_convex_game(v: Any, n: int) -> Curvature:
    """Check v(S) + v(T) <= v(S | T) + v(S & T) on all coalitions."""
    return _curvature(SetFunction(v, n, "v"), -1, "in_core")


def _curvature(function: SetFunction, sign: int, oracle_form: str) -> Curvature:
    table = function.table(f"{oracle_form} takes more, and checks the values that it reads.")
    if (pair := _pair_in_table(sign * table, function.n)) is None:
        return Curvature(True, "the inequality holds for every two sets")
    return Curvature(False, _inequality(function, pair), pair)


def screen(function: SetFunction, sign: int) -> float:
    """Refuse a function that bends the wrong way, and return the size of its values.

    All sets are checked if the function is listed, and otherwise some seeded ones.
    """
    if function.is_listed():
        table = function.table("")
        if pair := _pair_in_table(sign * table, function.n):
            raise refusal(function, sign, pair)
        return float(np.abs(table).max())
    rng, size = np.random.default_rng(0), 0.0
    for _ in range(_SPOT_CHECKS):
        order = rng.permutation(function.n)
        size = max(size, np.abs(function.along(order)).max())
        cuts = rng.integers(1, function.n, 2)
        subsets = [order[cuts[0] :], rng.permutation(function.n)[: cuts[1]]]
        for subset in subsets:
            check_vertex(function, sign, order, frozenset(subset.tolist()), size)
    return float(size)


def check_vertex(
    function: SetFunction, sign: int, order: Indices, subset: Subset, size: float
) -> None:
    """Refuse if a member of `subset` adds more to all before it than to the members before it."""
    inside = np.isin(order, list(subset))
    whole, part = function.along(order), function.along(order[inside])
    excess = sign * (np.diff(whole)[inside] - np.diff(part))
    if excess.max(initial=0) > NOISE * max(size, np.abs(whole).max(), np.abs(part).max()):
        place = np.flatnonzero(inside)[excess.argmax()]
        before = frozenset(order[:place].tolist())
        raise refusal(function, sign, (before, before & subset | {int(order[place])}))


def bend(function: SetFunction, pair: Pair) -> float:
    """Return f(X) + f(Y) - f(X | Y) - f(X & Y)."""
    x, y = pair
    return function(x) + function(y) - function(x | y) - function(x & y)


def refusal(function: SetFunction, sign: int, pair: Pair) -> NotSubmodular:
    kind = "submodular (concave)" if sign > 0 else "supermodular (convex)"
    return NotSubmodular(f"{function.name} is not {kind}: {_inequality(function, pair)}.", pair)


def _inequality(function: SetFunction, pair: Pair) -> str:
    def side(*subsets: Subset) -> str:
        terms = " + ".join(f"{function.name}({braced(subset)})" for subset in subsets)
        return f"{terms} = {sum(map(function, subsets)):.15g}"

    x, y = pair
    relation = "less" if bend(function, pair) < 0 else "more"
    return f"{side(x, y)} is {relation} than {side(x | y, x & y)}"


def _pair_in_table(table: Vector, n: int) -> Pair | None:
    """It is enough to check the sets that differ by one element each way."""
    noise = NOISE * np.abs(table).max()
    for high in range(n):
        added = gains(table, high)
        for low in range(high):
            if (growth := gains(added, low)).max() > noise:
                others = [element for element in range(n) if element not in (low, high)]
                common = frozenset(others[bit] for bit in members(int(growth.argmax())))
                return common | {low}, common | {high}
    return None
