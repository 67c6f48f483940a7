"""The concave conjugate and the concave closure of a function of whole-number points."""

import math
from operator import mul
from typing import Any

import numpy as np

from obverse.core.arrays import as_vector
from obverse.core.errors import InputError
from obverse.discrete.convexity.ascent import maximize_m_concave
from obverse.discrete.convexity.concavity import is_one_point, tabulate
from obverse.discrete.convexity.valuation import Function, Point, Valuation


def concave_conjugate(w: Function, points: Any, p: Any, *, natural: bool = False) -> Any:
    """Return the least of p . x - w(x), exactly if p and w are whole numbers.

    `points` lists the domain of any function, or is one point of that of an M-concave one.
    """
    points = list(points) if np.iterable(points) else points
    valuation = Valuation(w, natural)
    table = {} if is_one_point(points) else tabulate(w, points, natural)
    start = next(iter(table)) if table else valuation.inside(points, "The start")
    prices = [int(a) if a % 1 == 0 else a for a in as_vector(p, len(start), "p").tolist()]

    def tilted(x: Point) -> Any:
        return valuation(x) - sum(map(mul, prices, x, strict=True))

    if table:
        return -max(map(tilted, table))
    return -maximize_m_concave(tilted, start, "scaling", natural=natural).value


def concave_closure(w: Function, points: Any, b: Any, *, natural: bool = False) -> float:
    """Return the most that a mix of points with the mean `b` is worth, or -inf if there is none.

    `points` lists the domain, or is one point from which exchanges reach all of it.
    """
    from scipy.optimize import linprog

    table = tabulate(w, points, natural)
    listed, values = np.array(list(table), float), np.array(list(table.values()), float)
    offsets = listed - as_vector(b, listed.shape[1], "b")
    rows = np.vstack([np.ones(len(table)), offsets.T])
    shortfall = values.max() - values
    mix = linprog(shortfall / (shortfall.max() or 1), A_eq=rows, b_eq=np.eye(1, len(rows))[0])
    if mix.status not in (0, 2):
        raise InputError(f"The closure's linear program failed: {mix.message}")
    return float(values @ mix.x) if mix.status == 0 else -math.inf
