"""The bounds on variables that a model's rows imply."""

from dataclasses import replace

import numpy as np

from obverse.core.arrays import Indices, Vector
from obverse.core.tolerances import FEASIBILITY, MODEL_ROUNDING
from obverse.solvers.model import Constraints, once_per_model

_ROUNDS = 4


def largest_sizes(lower: Vector, upper: Vector) -> Vector:
    """Return the size of the larger finite one of each pair of limits, or 0."""
    ends = np.abs([lower, upper])
    return np.where(ends < np.inf, ends, 0).max(axis=0)


@once_per_model
def implied_bounds(model: Constraints) -> tuple[Vector, Vector]:
    """Return bounds that every feasible point keeps, with room for the rounding of their sums."""
    lower, upper = model.lower.copy(), model.upper.copy()
    rows, columns = model.entry_rows, model.A.indices
    for _ in range(_ROUNDS):
        before = lower.copy(), upper.copy()
        for entries, limits in ((model.A.data, model.row_upper), (-model.A.data, -model.row_lower)):
            rises = entries > 0
            least = entries * np.where(rises, lower[columns], upper[columns])
            ends = _room(rows, least, limits) / entries
            whole = np.where(rises, np.floor(ends + FEASIBILITY), np.ceil(ends - FEASIBILITY))
            ends = np.where(model.integer[columns], whole, ends)
            np.minimum.at(upper, columns[rises], ends[rises])
            np.maximum.at(lower, columns[~rises], ends[~rises])
        if np.array_equal(before, (lower, upper)):
            break
    return lower, upper


def _room(rows: Indices, least: Vector, limits: Vector) -> Vector:
    """Return the most that each term can be, with the others of its row at their `least`."""
    endless, size = np.isinf(least), len(limits)
    finite = np.where(endless, 0, least)
    rounding = MODEL_ROUNDING * (np.bincount(rows, np.abs(finite), size) + np.abs(limits))
    room = (limits + rounding - np.bincount(rows, finite, size))[rows] + finite
    return np.where(np.bincount(rows, endless, size)[rows] > endless, np.inf, room)


def lone_rows_as_bounds(model: Constraints) -> Constraints:
    """Return the same set, with each row of one variable lifted and made a bound on it."""
    lone = np.diff(model.A.indptr) == 1
    entries = model.A.indptr[:-1][lone]
    sides = np.array([model.row_lower, model.row_upper])
    ends = sides[:, lone] / model.A.data[entries]
    lower, upper = model.lower.copy(), model.upper.copy()
    np.maximum.at(lower, model.A.indices[entries], ends.min(axis=0))
    np.minimum.at(upper, model.A.indices[entries], ends.max(axis=0))
    lower = np.where(model.integer, np.ceil(lower - FEASIBILITY), lower)
    upper = np.where(model.integer, np.floor(upper + FEASIBILITY), upper)
    sides[:, lone] = [[-np.inf], [np.inf]]
    return replace(model, row_lower=sides[0], row_upper=sides[1], lower=lower, upper=upper)
