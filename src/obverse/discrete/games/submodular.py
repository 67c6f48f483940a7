"""Submodular minimisation by the minimum-norm point (Wolfe 1976; Fujishige 1980)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy.linalg import lstsq

from obverse.core.arrays import Indices, Matrix, Vector, is_whole
from obverse.core.errors import InputError
from obverse.discrete.answers import TooLarge
from obverse.discrete.games.set_functions import SetFunction, Subset, by_element, total
from obverse.discrete.games.submodularity import (
    NOISE,
    NotSubmodular,
    bend,
    check_vertex,
    refusal,
    screen,
)

# The widest gap that is returned, as a share of the size of the values.
_WIDEST_GAP = 1e-8
_STEPS_PER_ELEMENT = 500
_WHOLE_STEPS, _WHOLE_GAP = 100, 0.5
# Rounding has ended the search after this many steps without progress.
_PATIENCE = 30


@dataclass(frozen=True)
class SubmodularMinimum:
    """A set of least value, and the proof that no set is below `lower_bound`.

    `base` is the mean, under `weights`, of the marginal vectors of `orders`, and `lower_bound` is
    f({}) plus its negative entries. The proof needs f to be submodular. `checked` says that this
    was verified on all sets, and not only on some.
    """

    minimizer: Subset
    value: float
    lower_bound: float
    checked: bool
    base: Vector = field(repr=False)
    orders: Indices = field(repr=False)
    weights: Vector = field(repr=False)


@dataclass(frozen=True)
class Term:
    """A submodular part of a sum: `sign` times `function`, on the set that `view` makes."""

    function: SetFunction
    sign: int
    view: Callable[[Subset], Subset] = frozenset


def minimize_submodular(f: Any, n: int) -> SubmodularMinimum:
    """Minimise a submodular function of a frozenset of 0..n-1, or a table indexed by bit mask.

    If it turns out not to be submodular, `NotSubmodular` is raised with the witness.
    """
    function = SetFunction(f, n, "f")
    found = _minimum(function, screen(function, 1))
    return replace(found, checked=function.is_listed())


def minimize_sum(
    terms: Sequence[Term], linear: Vector, size: float, gap: float = 0.0
) -> SubmodularMinimum:
    """Minimise screened terms plus a linear part, to within `gap`.

    A witness is traced to the term at fault.
    """

    def value(subset: Subset) -> float:
        return total(linear, subset) + sum(t.sign * t.function(t.view(subset)) for t in terms)

    try:
        size = max(size, np.abs(linear).sum())
        return _minimum(SetFunction(value, len(linear), "f"), len(terms) * size, gap)
    except NotSubmodular as error:
        assert error.witness is not None
        x, y = error.witness
        worst = min(terms, key=lambda t: t.sign * bend(t.function, (t.view(x), t.view(y))))
        raise refusal(worst.function, worst.sign, (worst.view(x), worst.view(y))) from None


def _minimum(function: SetFunction, size: float, gap: float = 0.0) -> SubmodularMinimum:
    # Elements that always help go first, and those that never do go last. They stay out of the
    # norm, where one huge value would drown the rest.
    first, last = function.end_marginals()
    rank = np.where(first < 0, -1, np.where(last > 0, 1, 0))
    free, empty = rank == 0, function(frozenset())
    orders, vertices = np.empty((0, function.n), np.intp), np.empty((0, function.n))
    weights, base = np.empty(0), (first + last) / 2
    minimizer: Subset = frozenset()
    least, bound, norm, idle = empty, -np.inf, np.inf, 0
    whole = True
    for step in range(_STEPS_PER_ELEMENT * (function.n + 1)):
        order = np.lexsort((base, rank))
        values = function.along(order)
        size = max(size, np.abs(values).max())
        vertex = by_element(order, np.diff(values))
        for element in np.flatnonzero(vertex > first + NOISE * size).tolist():
            check_vertex(function, 1, order, frozenset({element}), size)
        for element in np.flatnonzero(vertex < last - NOISE * size).tolist():
            check_vertex(function, 1, order, function.everything - {element}, size)
        excess = np.cumsum(vertices[:, order], axis=1) - (values[1:] - empty)
        if excess.max(initial=0) > NOISE * size:
            row, end = np.unravel_index(excess.argmax(), excess.shape)
            check_vertex(function, 1, orders[row], frozenset(order[: end + 1].tolist()), size)
        if values.min() < least:
            least, minimizer = values.min(), frozenset(order[: values.argmin()].tolist())
        # For whole numbers a gap below 1 is a proof. Closing it can take a hundred times longer.
        whole = whole and is_whole(values)
        if whole and step > function.n + _WHOLE_STEPS:
            gap = max(gap, _WHOLE_GAP)
        if least - bound <= max(gap, 1e-3 * NOISE * size) or idle > _PATIENCE:
            break
        orders, vertices = np.vstack([orders, order]), np.vstack([vertices, vertex])
        weights = _nearest_mixture(vertices[:, free], np.append(weights, not len(weights)))
        used = weights > 0
        orders, vertices, weights = orders[used], vertices[used], weights[used]
        base = weights @ vertices
        bound = empty + np.minimum(base, 0).sum()
        square = base[free] @ base[free]
        idle, norm = 0 if square < norm * (1 - 1e-15) else idle + 1, min(norm, square)
    if bound - least > NOISE * size:
        for order in orders:
            check_vertex(function, 1, order, minimizer, size)
    if function(minimizer) != least and abs(function(minimizer) - least) > NOISE * size:
        raise InputError(f"{function.name} gave two different values for the same set.")
    if abs(least - bound) > max(gap, _WIDEST_GAP * size):
        raise TooLarge(
            f"The search ended with a value of {least:.15g} and a bound of {bound:.15g}. The "
            "function is not submodular, or its values differ too much in size."
        )
    bound = min(bound, least)
    return SubmodularMinimum(minimizer, float(least), float(bound), False, base, orders, weights)


def _nearest_mixture(points: Matrix, weights: Vector) -> Vector:
    """Move towards the least-norm point of the affine hull, dropping points that fall to 0."""
    kept = np.arange(len(points))
    while len(kept) > 1 and points.size:
        # Solving for a change, not for the weights, also corrects earlier rounding.
        pivot = weights[kept].argmax()
        edges = points[kept] - points[kept[pivot]]
        lengths = np.linalg.norm(edges, axis=1)
        lengths[lengths == 0] = 1
        step = lstsq(edges.T / lengths, -weights @ points, 1e-14, lapack_driver="gelsy")[0]
        step /= lengths
        step[pivot] -= step.sum()
        falling = np.flatnonzero(weights[kept] + step < 0)
        if not len(falling):
            weights[kept] += step
            break
        reach = weights[kept[falling]] / -step[falling]
        weights[kept] = np.maximum(0, weights[kept] + reach.min() * step)
        dropped = falling[reach.argmin()]
        weights[kept[dropped]] = 0
        kept = np.delete(kept, dropped)
    return np.asarray(weights / weights.sum())
