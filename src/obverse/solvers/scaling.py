"""Scaling a model by powers of two, so that solvers' absolute tolerances suit its numbers."""

from dataclasses import replace

import numpy as np

from obverse.core.arrays import Vector
from obverse.core.tolerances import LEAST_COEFFICIENT, ROUNDED_ZERO, STRICT_FEASIBILITY
from obverse.solvers.bounds import largest_sizes
from obverse.solvers.model import Constraints, once_per_model

# Solvers scale a model well enough themselves while its numbers lie between these.
_SMALL, _LARGE = 2.0**-7, 2.0**13
# Where a row's range allows it, its coefficients are put between these.
_COMFORTABLE = 2.0**-20, 2.0**20
_ROUNDS = 20


@once_per_model
def variable_units(model: Constraints) -> Vector:
    """Return each variable's natural unit: 1, unless it is continuous and far from that in size.

    The units bring the logarithms of the coefficients and limits nearest to 0 (Curtis and Reid).
    """
    A, units, spans = model.A, np.ones(len(model.lower)), model.upper - model.lower
    free = ~model.integer & (spans > 0)
    if not free.any():
        return units
    entries, rows, (m, n) = np.abs(A.data), model.entry_rows, A.shape
    limits = largest_sizes(model.row_lower, model.row_upper)
    numbers = np.concatenate([entries, limits[limits > 0]])
    if len(entries) and (numbers.min() < _SMALL or numbers.max() > _LARGE):
        logs, anchors = np.log2(entries), np.log2(np.where(limits > 0, limits, 1))
        in_row = (np.diff(A.indptr) + (limits > 0)).clip(1)
        in_column, exponents = np.bincount(A.indices, minlength=n).clip(1), np.zeros(n)
        for _ in range(_ROUNDS):
            levels = (np.bincount(rows, logs + exponents[A.indices], m) + anchors) / in_row
            exponents = free * np.bincount(A.indices, levels[rows] - logs, n) / in_column
        units = np.exp2(exponents)
    in_no_row = np.bincount(A.indices, minlength=n) == 0
    units = np.where(in_no_row & (spans < np.inf), spans, units)
    units = np.where(free, np.minimum(units, spans), 1.0)
    return np.where((units < _SMALL) | (units > _LARGE), np.exp2(np.rint(np.log2(units))), 1.0)


@once_per_model
def scaled(model: Constraints) -> Constraints:
    """Return the same set in `variable_units`, with no coefficient that a solver would drop."""
    units = variable_units(model)
    if (units != 1).any():
        A = model.A.copy()
        A.data *= units[A.indices]
        model = replace(model, A=A, lower=model.lower / units, upper=model.upper / units)
    entries = np.abs(model.A.data)
    # Tolerances are absolute, so a row of small coefficients would be ignored.
    factors = np.maximum(1, 1 / model.row_sizes)
    if len(entries) and (entries.min() < _COMFORTABLE[0] or entries.max() > _LARGE):
        model = _without_rounded_zeros(model)
        least, rows = model.row_sizes.copy(), model.entry_rows
        np.minimum.at(least, rows, np.abs(model.A.data))
        # Nor can a sum of large continuous terms be held to them.
        is_continuous = np.bincount(rows, ~model.integer[model.A.indices], len(least)) > 0
        factors = np.where(is_continuous & (least > _LARGE), 1 / least, factors)
        roomy = np.minimum(_COMFORTABLE[0] / least, _COMFORTABLE[1] / model.row_sizes)
        factors = np.maximum(factors, np.maximum(roomy, 2 * LEAST_COEFFICIENT / least))
    return model.scaling_rows(np.exp2(np.floor(np.log2(factors))))


def _without_rounded_zeros(model: Constraints) -> Constraints:
    """Leave out the terms that are too slight to move their row by a solver's finest tolerance."""
    entries, sizes = np.abs(model.A.data), model.row_sizes[model.entry_rows]
    reach = np.maximum(np.abs(model.lower), np.abs(model.upper))[model.A.indices]
    slight = STRICT_FEASIBILITY * np.minimum(sizes, 1) / np.diff(model.A.indptr)[model.entry_rows]
    dropped = np.where(
        np.isfinite(reach),
        entries * reach <= slight,
        (entries <= ROUNDED_ZERO * sizes) & (entries <= slight),
    )
    dropped &= entries < sizes
    if not dropped.any():
        return model
    A = model.A.copy()
    A.data[dropped] = 0.0
    A.eliminate_zeros()
    return replace(model, A=A)
