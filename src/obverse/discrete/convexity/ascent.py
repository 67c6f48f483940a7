"""The maximum of an M-concave function, where a point that no exchange improves is the best."""

import math
from bisect import bisect_left
from dataclasses import dataclass, field
from typing import Any

from obverse.core.errors import InputError
from obverse.discrete.answers import FailedExchange, TooLarge
from obverse.discrete.convexity.concavity import concavity_of_table, reachable
from obverse.discrete.convexity.valuation import (
    MAX_EVALUATIONS,
    Function,
    NotMConcave,
    Point,
    Valuation,
    exchanged,
)

# A domain is checked in full if it is this small, in points and in the evaluations that list them.
_CHECKED_POINTS, _CHECKED_EVALUATIONS = 300, 5_000
# Otherwise the maximum is tested against this many points of the path.
_SPOT_CHECKS = 8
# Each is the square of the last, so that all the wrong guesses cost no more than the right one.
_SPANS = (2**2, 2**4, 2**8, 2**16, 2**32, 2**62)


@dataclass(frozen=True)
class Maximum:
    """`losses[u, v]` is what moving a unit from u to v would lose, for each move in the domain.

    None is negative, which certifies `x` if the function is M-concave. `checked` says whether that
    was proved too, on all that exchanges reach. Coordinate len(x) is the world outside.
    """

    x: Point
    value: Any
    steps: int
    losses: dict[tuple[int, int], Any] = field(repr=False)
    checked: bool


def maximize_m_concave(
    w: Function,
    start: Any,
    method: str = "steepest",
    *,
    natural: bool = False,
    check: bool = True,
    max_evaluations: int = MAX_EVALUATIONS,
) -> Maximum:
    """Maximise `w`, a function of a tuple of integers that is -inf off a domain holding `start`.

    "steepest" takes the best exchange at each step. "scaling" takes O(n^2 log K) steps over a range
    of K. `natural` is for M-natural-concave functions, whose points differ in their totals. With
    `check`, a breach of the exchange axiom that is found raises `NotMConcave`.
    """
    if method not in ("steepest", "scaling"):
        raise InputError(f"The method must be 'steepest' or 'scaling', not {method!r}.")
    valuation = Valuation(w, natural, max_evaluations)
    path = [valuation.inside(start, "The start")]
    checked = check and check_if_small(w, path[0], natural)
    steps = 0
    spans = iter(_SPANS if method == "scaling" else ())
    while True:
        x = path[-1]
        value, near = valuation(x), list(valuation.neighbours(x))
        best = max(near, key=lambda found: found[3], default=None)
        if best is None or best[3] <= value:
            break
        y, taken = best[2], 1
        if span := next(spans, 0):
            far, taken = _scale(valuation, x, span)
            # Rounding can mislead scaling. Every step must gain, or the search might not end.
            y = max(far, y, key=valuation)
        steps += taken
        path.append(y)
        if len(path) > 2 * _SPOT_CHECKS:
            del path[1:-1:2]
    if check and not checked:
        for y in path[:-1]:
            valuation.require_exchange(x, y)
    return Maximum(x, value, steps, {(u, v): value - other for u, v, _, other in near}, checked)


def check_if_small(w: Function, start: Point, natural: bool) -> bool:
    """Return whether `w` is proved M-concave, or raise `NotMConcave`."""
    try:
        table = reachable(Valuation(w, natural, _CHECKED_EVALUATIONS), start, _CHECKED_POINTS)
        found = concavity_of_table(table)
    except TooLarge:
        return False
    if isinstance(found.witness, FailedExchange):
        raise NotMConcave("The function", found.witness)
    return bool(found)


def _scale(w: Valuation, x: Point, span: int) -> tuple[Point, int]:
    """Return the best point that is nowhere more than `span` below x, and the steps taken.

    Some such maximiser is always within `room[u]` below x[u], and each step takes room away.
    """
    places = range(len(x) + w.natural)
    room, stride, steps = [span for _ in places], span, 0
    while stride:
        for u in places:
            while room[u] >= stride:
                steps += 1
                values = [w(exchanged(x, u, v)) for v in places]
                v = max(places, key=values.__getitem__)
                if values[v] <= values[u]:
                    room[u] = 0
                    continue
                amount = _longest(w, x, u, v, stride)
                x = exchanged(x, u, v, amount)
                room[u], room[v] = room[u] - amount, amount - 1
        stride //= 2
    return x, steps


def _longest(w: Valuation, x: Point, u: int, v: int, most: int) -> int:
    """Return how many units, from 1 to `most`, can move from u to v within the domain."""

    def leaves(amount: int) -> bool:
        return bool(w(exchanged(x, u, v, amount)) == -math.inf)

    return 1 + bisect_left(range(2, most), True, key=leaves) if leaves(most) else most
