"""Rechecking that no allowed weights beat every rival, which floats can get wrong.

By Gordan's theorem, that is so just when some positive mix of the rivals cancels out.
"""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from obverse.core.arrays import Matrix, Vector, unit_rows
from obverse.core.rivals import Rivals
from obverse.core.tolerances import CLEAR_OF_NOISE, LEAST_NOISE, USUAL_PRECISION
from obverse.engine.region import Region
from obverse.solvers.nearest import shortest_mix
from obverse.solvers.rational import minimise

# Past these numbers of features, and of rivals times features, the check would outlast the fit.
_MOST_FEATURES, _MOST_CELLS = 300, 400

fractions: Any = np.frompyfunc(Fraction, 1, 1)
_integers: Any = np.frompyfunc(int, 1, 1)


def cancelling(region: Region, rivals: Rivals) -> tuple[Matrix, Vector]:
    """Return unit rows, and their shares in the mix that comes nearest to cancelling out.

    The rows are those of the rivals, then the region's limits, and then the weights' signs.
    """
    space = region.space
    parts = space.project(rivals.change), space.project(region.limits), space.sign_rows()
    rows = unit_rows(np.vstack(parts))
    strict = np.arange(len(rows)) < len(rivals)
    strict[-1:] |= space.has_fixed
    return rows, shortest_mix(rows, strict) if strict.any() else np.zeros(len(rows))


def excludes_all_weights(region: Region, rivals: Rivals) -> bool:
    """Return whether no allowed weights make each of these rivals lose by more than its error."""
    if region.space.dimension > _MOST_FEATURES and len(rivals) == len(region.pool.cuts):
        return True
    rows, shares = cancelling(region, rivals)
    if not (used := shares > 0).any():
        return False
    residual, mix = float(np.linalg.norm(shares @ rows)), rows[used]
    mix = mix[:, mix.any(axis=0)]
    # Weights u that kept these rows at 0 or more would have min(shares) |mix u| <= residual |u|.
    if len(mix) > mix.shape[1] > 0:
        least = shares[used].min() * np.linalg.svd(mix, compute_uv=False)[-1]
        if least > CLEAR_OF_NOISE * (residual + LEAST_NOISE):
            return True
    projected, noise = region.space.rows(rivals)
    noise = noise / np.linalg.norm(projected, axis=1).clip(1e-300)
    if residual > CLEAR_OF_NOISE * shares[: len(rivals)] @ noise + USUAL_PRECISION:
        return False
    limits = region.limits
    return _excludes_in_rationals(region, rivals, used[: len(rivals) + len(limits)])


def _excludes_in_rationals(region: Region, rivals: Rivals, used: np.ndarray) -> bool:
    """Start from the rivals and limits that are `used`, and add those that the answer fails."""
    rows, count = np.vstack([rivals.change, region.limits]), len(rivals)
    while used.sum() * np.count_nonzero(rows[used].any(axis=0)) <= _MOST_CELLS:
        part = rivals[used[:count]]
        cost = separating_cost(region, part.change, part.error, region.limits[used[count:]])
        if cost is None:
            return True
        room = rows @ cost - np.append(rivals.error @ np.abs(cost), np.zeros(len(rows) - count))
        fails = ~used & np.append(room[:count] <= 0, room[count:] < 0)
        if not fails.any():
            return False
        depth = room[fails] / (np.abs(rows[fails]) @ np.abs(cost)).clip(1e-300)
        used[np.flatnonzero(fails)[np.argsort(depth, kind="stable")[:3]]] = True
    return True


def separating_cost(
    region: Region, changes: Matrix, margins: Matrix, limits: Matrix
) -> Vector | None:
    """Return an allowed cost with `changes @ cost > margins @ |cost|` and `limits @ cost >= 0`.

    It is the mix of some extreme costs that wins by most: a matrix game, solved by its dual in
    exact arithmetic. There may be none.
    """
    extremes = _extreme_costs(
        region, np.asarray(np.vstack([changes, limits]).any(axis=0)) | (not len(changes))
    )
    if not (k := len(extremes)):
        return None
    whole = _as_whole(extremes)
    rows, room = np.split(_as_whole(np.vstack([changes, margins])), 2)
    payoff = whole @ rows.T - abs(whole) @ room.T
    if region.space.has_fixed or not len(rows):
        counts = _integers(np.arange(k) == k - 1) * (1 + abs(payoff).sum())
        payoff = np.column_stack([payoff, counts])  # the fixed weights must have a share
    m, others = payoff.shape[1], len(limits) + k
    top = np.hstack(
        [payoff, whole @ _as_whole(limits).T, np.eye(k, dtype=int), np.full((k, 1), -1)]
    )
    A = np.vstack([top, [1] * m + [0] * (others + 1)])
    optimum = minimise([0] * (m + others) + [1], A, [0] * k + [1])
    if optimum is None or optimum.value <= 0:
        return None
    cost = -np.array(optimum.duals[:k]) @ whole
    return (cost / np.abs(cost).max()).astype(float)


def _extreme_costs(region: Region, wanted: np.ndarray) -> Matrix:
    """Return costs whose positive mixes are those allowed, with the fixed weights last."""
    names, allowed = region.names, region.allowed
    free = np.eye(len(names))[wanted & [name not in allowed.fixed for name in names]]
    fixed = [[allowed.fixed.get(name, 0.0) for name in names]] * region.space.has_fixed
    return region.space.sign * np.vstack([free, *[-free] * (not allowed.nonnegative), *fixed])


def _as_whole(values: Matrix) -> Any:
    """Return the same numbers times a common factor, as Python's own integers."""
    exact = fractions(values)
    return _integers(exact * math.lcm(*(value.denominator for value in exact.flat)))
