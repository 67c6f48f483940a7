"""A MILP's features, less the terms that no decision can change."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from obverse.core.arrays import Indices, Matrix, Vector, ranges
from obverse.core.tolerances import (
    LARGEST_WHOLE,
    MEANT_DIFFERENCE,
    OBJECTIVE_TOLERANCE,
    ROUNDOFF,
    VERTEX_ERROR,
    denoised,
)
from obverse.problems.milp.points import (
    MilpPlan,
    determined,
    searched,
    small_units,
    with_rounded_rows_widened,
)
from obverse.solvers.bounds import implied_bounds
from obverse.solvers.model import Constraints
from obverse.solvers.scaling import variable_units

# A coefficient this many times a feature's finest changes is worth trying to take out.
_DWARFING = 1e3
# Among n coefficients spread at random, the least gap is about 1 / n of the usual one.
_GAPS_TO_TYPICAL = 100.0
_FIRST_TERMS, _MANY_VALUES = 12, 1_000


class Terms:
    """`matrix @ step` is the change in features along any step between feasible points.

    A feature's `typical` change is its median coefficient, or less. The `finest` is the change that
    the least gap between its coefficients suggests. It is `fine` if that is far below its largest
    coefficient, and a solver must then see both.
    """

    def __init__(self, model: Constraints, features: csr_array) -> None:
        self.model, self.units = model, variable_units(model)
        self._take(_without(features, model.lower == model.upper))
        if self.fine.any():
            lower, upper = implied_bounds(with_rounded_rows_widened(model) or searched(model))
            self._take(_without(self.matrix, model.integer & (lower == upper)))
        if (reduced := _less_equations(model, self.matrix)) is not self.matrix:
            self._take(reduced)

    def _take(self, matrix: csr_array) -> None:
        self.matrix, size = matrix, matrix.shape[0]
        self.entry_features = np.repeat(np.arange(size), np.diff(matrix.indptr))
        values = np.abs(matrix.data) * self.units[matrix.indices]
        medians, largest, self.finest = _spread(values, matrix.indptr)
        self.fine = _DWARFING * self.finest < largest
        self.typical = np.minimum(self.finest, medians)

    @cached_property
    def magnitudes(self) -> csr_array:
        return abs(self.matrix)

    @cached_property
    def _are_whole(self) -> np.ndarray:
        fractional = self.matrix.data != np.rint(self.matrix.data)
        return np.bincount(self.entry_features, fractional, self.matrix.shape[0]) == 0

    def column_costs(self, cost: Vector) -> tuple[Vector, Vector]:
        """Return each variable's cost, and what that would be if no terms cancelled."""
        signed, sized = self._by_variable
        raw, sizes = signed @ cost, sized @ np.abs(cost)
        return np.where(np.abs(raw) > ROUNDOFF * sizes, raw, 0.0), sizes

    def change(self, observed: MilpPlan, points: Matrix) -> tuple[Matrix, Matrix]:
        """Return the features of each point less the observed ones, and a bound on their error."""
        integer, step = self.model.integer, points - observed.decision
        if integer.all():
            return self._sums(step, 0.0)
        size = np.where(integer, 0, small_units(self.model) + abs(points) + abs(observed.decision))
        step *= np.abs(step) > VERTEX_ERROR * size
        change, error = self._sums(step, self._reach((step != 0) * VERTEX_ERROR * size))
        # A difference that the rounding of the observed decision could explain is no evidence.
        rounding = (step != 0) * 2 * observed.uncertainty
        visible = (np.abs(change) > self._reach(rounding)).any(axis=1, keepdims=True)
        if (change * ~visible).any() and (far := np.abs(step) > rounding).any():
            rounding *= ~(far & determined(self.model, observed.decision))
            visible = (np.abs(change) > self._reach(rounding)).any(axis=1, keepdims=True)
        return change * visible, error * visible

    def change_along(
        self, observed: MilpPlan, steps: csr_array, sizes: Vector
    ) -> tuple[Matrix, Matrix]:
        """The same for sparse steps, whose entries are good to `VERTEX_ERROR` of their `sizes`."""
        signed, sized = self._by_variable

        def reach(entries: Vector) -> Matrix:
            return (
                csr_array((entries, steps.indices, steps.indptr), steps.shape) @ sized
            ).toarray()

        error = reach(VERTEX_ERROR * sizes + ROUNDOFF * np.abs(steps.data))
        change, error = denoised((steps @ signed).toarray(), error)
        visible = (np.abs(change) > reach(2 * observed.uncertainty[steps.indices])).any(axis=1)
        return change[visible], error[visible]

    def _sums(self, step: Matrix, inexact: Matrix | float) -> tuple[Matrix, Matrix]:
        change, total = (self.matrix @ step.T).T, self._reach(np.abs(step))
        # Whole numbers add up exactly, however large the terms that cancel.
        is_exact = self._are_whole & (inexact == 0) & (total < LARGEST_WHOLE)
        return denoised(change, inexact + ROUNDOFF * np.where(is_exact, np.abs(change), total))

    def _reach(self, sizes: Matrix) -> Matrix:
        return (self.magnitudes @ sizes.T).T

    @cached_property
    def _by_variable(self) -> tuple[csr_array, csr_array]:
        return (transposed := csr_array(self.matrix.T)), abs(transposed)


def _less_equations(model: Constraints, features: csr_array) -> csr_array:
    """Take out each part of a feature that is nearly a multiple of an equation, exactly."""
    A, (size, n) = model.A, features.shape
    is_equation = (model.row_lower == model.row_upper)[model.entry_rows]
    kept = np.flatnonzero(is_equation & (model.lower != model.upper)[A.indices])
    if not len(kept) or not features.nnz:
        return features
    columns, entries = A.indices[kept], A.data[kept]
    starts = np.flatnonzero(np.diff(model.entry_rows[kept], prepend=-1))
    lengths = np.diff(starts, append=len(kept))
    # Only a feature that has an equation's first variable can be a multiple of it.
    owners = np.repeat(np.arange(size), np.diff(features.indptr))
    by_column = np.argsort(features.indices, kind="stable")
    first, last = (
        np.searchsorted(features.indices[by_column], columns[starts], side)
        for side in ("left", "right")
    )
    equation, sharing = ranges(first, last - first)
    keys, feature = owners * n + features.indices, owners[by_column[sharing]]
    # A look at the first few terms rules out nearly all.
    for most, spread in ((_FIRST_TERMS, 0.03), (n, _DWARFING**-2)):
        counts = lengths[equation].clip(max=most)
        pair, entry = ranges(starts[equation], counts)
        wanted = feature[pair] * n + columns[entry]
        places = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
        is_there = keys[places] == wanted
        ratios = is_there * features.data[places] / entries[entry]
        # The ratios of the coefficients are all alike if their mean square is their mean's square.
        totals, squares, found = (np.bincount(pair, x) for x in (ratios, ratios**2, is_there))
        alike = (found == counts) & (totals**2 >= (1 - spread) * found * squares)
        if not alike.any():
            return features
        if spread > _DWARFING**-2:
            equation, feature = equation[alike], feature[alike]
    reduced, ends = features.copy(), np.cumsum(lengths[equation])
    for k in np.flatnonzero(alike).tolist():
        span = slice(ends[k] - lengths[equation[k]], ends[k])
        reduced.data[places[span]] = _reduced(reduced.data[places[span]], entries[entry[span]])
    reduced.eliminate_zeros()
    return reduced


def _reduced(coefficients: Vector, entries: Vector) -> Vector:
    ratios = coefficients / entries
    multiple = ratios[np.abs(ratios).argmin()]
    if (np.abs(np.frexp(entries)[0]) != 0.5).any():
        multiple = np.rint(multiple)
        if (entries != np.rint(entries)).any() or abs(multiple) * abs(
            entries
        ).max() > LARGEST_WHOLE:
            return coefficients
    left = coefficients - multiple * entries
    # Floats within a factor of 2 of each other subtract exactly (Sterbenz).
    return left if (4 * np.abs(left) <= np.abs(coefficients)).all() else coefficients


def _without(matrix: csr_array, columns: np.ndarray) -> csr_array:
    if not (dropped := columns[matrix.indices]).any():
        return matrix
    matrix = matrix.copy()
    matrix.data[dropped] = 0.0
    matrix.eliminate_zeros()
    return matrix


def _spread(values: Vector, starts: Indices) -> tuple[Vector, Vector, Vector]:
    """Return each feature's median and largest value, and its finest change."""
    (medians, largest), finest = np.zeros((2, len(starts) - 1)), np.full(len(starts) - 1, np.inf)
    if not len(filled := np.flatnonzero(np.diff(starts))):
        return medians, largest, finest
    values, firsts = values.copy(), starts[filled]
    for feature in np.flatnonzero(np.diff(starts) > 1).tolist():
        values[starts[feature] : starts[feature + 1]].sort()
    medians[filled] = values[(firsts + starts[filled + 1] - 1) // 2]
    largest[filled] = values[starts[filled + 1] - 1]
    gaps, beside = np.diff(values, prepend=0.0), values.copy()
    gaps[firsts], beside[firsts] = values[firsts], medians[filled]
    meant = (gaps > MEANT_DIFFERENCE * beside) | (gaps >= OBJECTIVE_TOLERANCE)
    meant &= gaps > ROUNDOFF / 10 * values
    least = np.minimum.reduceat(np.where(meant, gaps, np.inf), firsts)
    counts = np.add.reduceat(meant * 1, firsts).clip(1)
    finest[filled] = _GAPS_TO_TYPICAL * counts * least
    for k in np.flatnonzero(counts >= _MANY_VALUES).tolist():
        span = slice(firsts[k], starts[filled[k] + 1])
        usual = np.median(gaps[span][meant[span]])
        # Among so many, some two are close by chance, and that shows no fine change.
        if _DWARFING * counts[k] * least[k] >= usual:
            finest[filled[k]] = max(finest[filled[k]], counts[k] * usual)
    return medians, largest, finest
