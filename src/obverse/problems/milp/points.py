"""When a point is feasible, and which rows a solver must search to miss none."""

from dataclasses import dataclass

import numpy as np

from obverse.core.arrays import Indices, Mask, Matrix, Vector
from obverse.core.plan import Plan
from obverse.core.tolerances import (
    COARSE_GRID,
    FEWEST_DIGITS,
    ROUNDED_DIGITS,
    ROUNDOFF,
    SEARCHED_TOLERANCES,
    row_rounding,
    row_scale,
    row_tolerance,
)
from obverse.solvers.bounds import largest_sizes
from obverse.solvers.model import Constraints, once_per_model
from obverse.solvers.scaling import variable_units

# The longest chain of rows through which one value is deduced from others.
_DEDUCTIONS = 50


@dataclass(slots=True)
class MilpPlan(Plan):
    """An observed decision. Each variable is known only to within its `uncertainty`."""

    uncertainty: Vector


def row_excess(model: Constraints, x: Vector) -> Vector:
    """Return how far each row is outside its limits, which is negative for one inside."""
    activity = model.A @ x
    return np.maximum(model.row_lower - activity, activity - model.row_upper)


def tolerance_at(model: Constraints, x: Vector) -> Vector:
    """Return how far out each row may be, for `x` to be feasible."""
    return row_tolerance(natural_row_sizes(model), model.magnitudes @ np.abs(x))


def broken_row(model: Constraints, x: Vector) -> int:
    """Return the row that `x` breaks most, beyond both the tolerance and rounding, or else -1."""
    allowed = np.maximum(tolerance_at(model, x), _rounding_at(model, x))
    return _worst(row_excess(model, x) / allowed.clip(1e-300))


def marginal_row(model: Constraints, x: Vector) -> int:
    """Return the row that `x` breaks most beyond rounding, or else -1."""
    if (excess := row_excess(model, x)).max(initial=0) <= 0:
        return -1
    return _worst(excess / _rounding_at(model, x).clip(1e-300))


def marginal_rows(model: Constraints, points: Matrix) -> Indices | int:
    """Return `marginal_row` for each of some feasible points."""
    if model.integer.all() and not _fine_rows(model).any():
        return -1
    return np.array([marginal_row(model, x) for x in points])


def tight_rows(model: Constraints, x: Vector) -> Mask:
    """Return the rows that `x` is on or beyond, but for rounding."""
    return row_excess(model, x) >= -_rounding_at(model, x)


def determined(model: Constraints, x: Vector) -> Mask:
    """Return the variables whose values follow from the integers and the limits that `x` is on."""
    known = model.integer | (x == model.lower) | (x == model.upper)
    tight = model.magnitudes[np.abs(row_excess(model, x)) <= _rounding_at(model, x)].sign()
    for _ in range(_DEDUCTIONS):
        if not (last := tight @ ~known == 1).any():
            break
        known |= last @ tight > 0
    return known


def tidied(model: Constraints, x: Vector) -> Vector:
    """Round the integer variables, and put every variable within its bounds."""
    return np.clip(np.where(model.integer, np.rint(x), x), model.lower, model.upper) + 0.0


@once_per_model
def small_units(model: Constraints) -> Vector:
    """Return what an absolute tolerance on each variable is a share of: its unit, or 1 if less."""
    return np.minimum(variable_units(model), 1)


@once_per_model
def natural_row_sizes(model: Constraints) -> Vector:
    """Return each row's largest coefficient, for variables in their natural units."""
    if ((units := variable_units(model)) == 1).all():
        return model.row_sizes
    scales = np.zeros(model.A.shape[0])
    np.maximum.at(scales, model.entry_rows, np.abs(model.A.data) * units[model.A.indices])
    return np.where(scales > 0, scales, 1.0)


@once_per_model
def searched(model: Constraints) -> Constraints:
    """Return the model with each row of integers widened, if a point could be marginal there.

    Rows with continuous variables stay as they are, or every optimum would lean on the tolerance.
    """
    return _widened(model, _fine_rows(model) & ~_mixed_rows(model))


@once_per_model
def with_rounded_rows_widened(model: Constraints) -> Constraints | None:
    """Widen the mixed rows too, if the numbers of any look like rounded fractions.

    Only such numbers are likely to put a whole choice of the integers just outside the rows. It may
    then need the tolerance of the other rows as well.
    """
    if model.integer.all() or not model.integer.any():
        return None
    rows, numbers = _numbers(model)
    free = ~model.integer[model.A.indices]
    ends = [end[model.A.indices[free]] for end in (model.lower, model.upper)]
    rows = np.concatenate([rows, *[model.entry_rows[free]] * 2])
    numbers = np.concatenate([numbers, *(end * model.A.data[free] for end in ends)])
    fine = np.isfinite(numbers) & _off_grid(model, rows, np.nan_to_num(numbers, posinf=0, neginf=0))
    rows, numbers = rows[fine], numbers[fine]
    short = _has_digits(numbers, ROUNDED_DIGITS) | (numbers == numbers.astype(np.float32))
    rounded = np.zeros(model.A.shape[0], bool)
    rounded[rows[short & ~_has_digits(numbers, FEWEST_DIGITS - 2)]] = True
    mixed = _mixed_rows(model)
    return _widened(searched(model), mixed) if (rounded & mixed).any() else None


def _has_digits(numbers: Vector, most: int) -> Mask:
    whole = numbers / 10.0 ** (np.floor(np.log10(np.abs(numbers))) + 1 - most)
    return np.abs(whole - np.rint(whole)) <= ROUNDOFF / 10 * np.abs(whole)


def _widened(model: Constraints, rows: Mask) -> Constraints:
    terms = largest_sizes(model.row_lower, model.row_upper)
    return model.widened(
        rows * SEARCHED_TOLERANCES * row_tolerance(natural_row_sizes(model), terms)
    )


def _rounding_at(model: Constraints, x: Vector) -> Vector:
    continuous = model.magnitudes @ np.where(model.integer, 0, small_units(model) + np.abs(x))
    return row_rounding(natural_row_sizes(model), model.magnitudes @ np.abs(x), continuous)


def _worst(shares: Vector) -> int:
    return int(shares.argmax()) if shares.max(initial=0) > 1 else -1


@once_per_model
def _mixed_rows(model: Constraints) -> Mask:
    return model.magnitudes @ ~model.integer > 0


@once_per_model
def _fine_rows(model: Constraints) -> Mask:
    """Return the rows whose numbers are not all on a coarse grid."""
    rows, numbers = _numbers(model)
    return np.bincount(rows, _off_grid(model, rows, numbers), model.A.shape[0]) > 0


def _numbers(model: Constraints) -> tuple[Indices, Vector]:
    """Return each coefficient and finite limit, and its row."""
    limits = np.concatenate([model.row_lower, model.row_upper])
    finite = np.flatnonzero(np.isfinite(limits))
    rows = np.concatenate([model.entry_rows, finite % max(1, len(model.row_lower))])
    return rows, np.concatenate([model.A.data, limits[finite]])


def _off_grid(model: Constraints, rows: Indices, numbers: Vector) -> Mask:
    grids = COARSE_GRID * 10.0 ** np.floor(np.log10(row_scale(natural_row_sizes(model))))
    steps = numbers / grids[rows]
    return np.abs(steps - np.rint(steps)) > ROUNDOFF * np.abs(steps)
