"""The exchange axiom, checked on a function whose domain can be listed."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from obverse.core.errors import InputError
from obverse.discrete.answers import Recognition, TooLarge
from obverse.discrete.convexity.exchange import convexity_of_points, failed_exchange
from obverse.discrete.convexity.valuation import Function, Point, Valuation, as_point

MAX_POINTS = 5_000


def concavity_of_function(w: Function, points: Any, *, natural: bool = False) -> Recognition:
    """Decide whether `w`, taken as -inf off the rows of `points`, is M- or M-natural-concave.

    `points` may instead be one point. The domain is then all that exchanges reach from it, and
    `natural` lets them change the total. A "no" has a `FailedExchange` as witness.
    """
    try:
        return concavity_of_table(tabulate(w, points, natural))
    except TooLarge as error:
        return Recognition(None, None, str(error))


def concavity_of_table(table: dict[Point, Any]) -> Recognition:
    """On a convex domain, only pairs at a distance of 4 or less can break the axiom."""
    points = list(table)
    if not (domain := convexity_of_points(points)):
        return domain
    listed = np.array(points)
    w = Valuation(lambda x: table.get(x, -math.inf), domain.kind != "M")
    for x in points:
        w(x)  # The allowance for rounding comes from the largest value.
    for x, row in zip(points, listed, strict=True):
        distances = np.abs(listed - row).sum(axis=1)
        for other in np.flatnonzero((distances > 1) & (distances <= 4)):
            if witness := w.failure(x, points[other]):
                return failed_exchange(witness)
    return domain


def is_one_point(points: Any) -> bool:
    return not isinstance(points, Iterable) or not any(isinstance(x, Iterable) for x in points)


def tabulate(w: Function, points: Any, natural: bool) -> dict[Point, Any]:
    """Return the finite values of `w`: at `points`, or wherever exchanges lead from one point."""
    valuation = Valuation(w, natural)
    if isinstance(points, Iterable):
        points = list(points)
    if is_one_point(points):
        return reachable(valuation, valuation.inside(points, "The start"), MAX_POINTS)
    listed = [as_point(x, "Each point") for x in points]
    if len(set(map(len, listed))) > 1:
        raise InputError("The points must all have the same number of entries.")
    table = {x: value for x in listed if (value := valuation(x)) > -math.inf}
    if not table:
        raise InputError("The function is -inf at every one of the points.")
    _require_few(table, MAX_POINTS)
    return table


def reachable(w: Valuation, start: Point, most: int) -> dict[Point, Any]:
    table, queue = {start: w(start)}, [start]
    for x in queue:
        for _, _, y, value in w.neighbours(x):
            if y not in table:
                table[y] = value
                queue.append(y)
                _require_few(table, most)
    return table


def _require_few(table: dict[Point, Any], most: int) -> None:
    if len(table) > most:
        raise TooLarge(
            f"The domain has more than {most:,} points, too many to list. maximize_m_concave() "
            "and concave_conjugate() need only one."
        )
