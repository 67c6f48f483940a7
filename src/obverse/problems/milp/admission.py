"""Checking an observed decision, and undoing the rounding that a file gave it.

A rounded vertex lies just outside its polytope, where it breaks a row, or just inside, where its
own vertex beats it. So the continuous variables move, by no more than rounding could have moved
them, onto the constraints that they nearly touch.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.sparse import csr_array, hstack

from obverse.core.arrays import Indices, Mask, Vector
from obverse.core.budget import Budget
from obverse.core.tolerances import (
    FEASIBILITY,
    FEWEST_DIGITS,
    INTEGRALITY,
    MODEL_ROUNDING,
    SINGLE_PRECISION,
    TOUCHING,
    VERTEX_ERROR,
)
from obverse.problems.milp.points import row_excess, small_units, tidied, tolerance_at
from obverse.solvers import backends
from obverse.solvers.model import Constraints
from obverse.solvers.scaling import variable_units

# The cost of moving a measured value by its whole error, beside the pull of a limit.
_RELUCTANCE = 1e-4


@dataclass(frozen=True, slots=True)
class Violation:
    """The row or variable `name`, at place `index`, is at `value` and should be at `limit`.

    `rounded` says which integer was made whole, if that is what broke the row.
    """

    kind: Literal["constraint", "bound", "integrality"]
    index: int
    name: str
    value: float
    limit: float
    is_equation: bool = False
    rounded: str = ""

    @property
    def size(self) -> float:
        return abs(self.value - self.limit)

    @property
    def shortfall(self) -> str:
        if self.kind == "integrality":
            return f"has {self.value:.12g}, needs a whole number"
        side = "at least" if self.value < self.limit else "at most"
        rule = "exactly" if self.is_equation else side
        cause = f", once {self.rounded}" if self.rounded else ""
        return f"has {self.value:.12g}, needs {rule} {self.limit:.12g}{cause}"


# A feasible point with its uncertainty, or else what is wrong.
Admitted = tuple[Vector, Vector] | list[Violation]


def uncertainty_of(
    model: Constraints, given: Vector, unknown: Mask | None = None, error: Vector | None = None
) -> Vector:
    """Bound each value's rounding, plus any `error`.

    One that was `unknown` inherits it from the rows that set it.
    """
    slack = FEASIBILITY * small_units(model)
    written = ~model.integer if unknown is None else ~model.integer & ~unknown
    rounding = _rounding(given, given[written]) + (0 if error is None else error)
    uncertainty = np.where(model.integer, 0, rounding + slack)
    if unknown is None or not (derived := unknown & ~model.integer).any():
        return uncertainty
    uncertainty[derived] = slack[derived]
    reach = model.magnitudes @ (uncertainty * written)
    tight = np.flatnonzero((reach > 0) & (row_excess(model, given) >= -reach))
    terms = model.magnitudes[tight].tocoo()
    inherited = np.zeros(len(uncertainty))
    np.maximum.at(inherited, terms.col, reach[tight][terms.row] / terms.data)
    return uncertainty + inherited * derived


def admit(
    model: Constraints,
    given: Vector,
    uncertainty: Vector,
    variable_names: Sequence[str],
    row_names: Sequence[str],
    is_coarse: bool = False,
) -> Admitted:
    """Return the feasible point that `given` stands for, with its uncertainty, or what is wrong.

    Where the uncertainty `is_coarse`, it matters which values move, and none does without need.
    """
    whole = np.rint(given)
    fractional = model.integer & (np.abs(given - whole) > INTEGRALITY)
    x = np.where(model.integer & ~fractional, whole, given)
    inside = np.clip(x, model.lower, model.upper) + 0.0
    outside = np.abs(inside - x) > uncertainty
    x = np.where(outside, x, inside)
    reach = model.magnitudes @ uncertainty
    slack = tolerance_at(model, x)
    excess = row_excess(model, x) / (reach + slack)
    broken = np.flatnonzero(excess > 1)
    if not (len(broken) or fractional.any() or outside.any()):
        rounding = MODEL_ROUNDING * (model.magnitudes @ np.abs(x))
        for leeway in (0 * slack, rounding, rounding + slack):
            snapped = _snap(model, x, uncertainty, reach, leeway, given if is_coarse else None)
            if snapped is not None:
                # Leeway on the largest rows can end up on any variable.
                units = variable_units(model) * (uncertainty > 0)
                largest = (np.abs(x) / variable_units(model))[uncertainty > 0].max(initial=0)
                return snapped, uncertainty + leeway.any() * VERTEX_ERROR * largest * units
        # Rounding could explain each of these rows, but not all of them at once.
        broken = np.flatnonzero(excess >= min(excess.max(), TOUCHING))
    activity = model.A @ x if len(broken) else x
    rows = _beyond("constraint", broken, row_names, activity, model.row_lower, model.row_upper)
    return [
        *(
            Violation("integrality", j, variable_names[j], float(x[j]), float(whole[j]))
            for j in np.flatnonzero(fractional).tolist()
        ),
        *_beyond("bound", np.flatnonzero(outside), variable_names, x, model.lower, model.upper),
        *(_with_rounding(row, model, given, x, variable_names) for row in rows),
    ]


def _with_rounding(
    row: Violation, model: Constraints, given: Vector, x: Vector, names: Sequence[str]
) -> Violation:
    """Name an integer whose rounding, times a large coefficient, makes most of a violation."""
    entries = slice(*model.A.indptr[row.index : row.index + 2])
    columns = model.A.indices[entries]
    shifts = model.A.data[entries] * (x[columns] - given[columns]) * model.integer[columns]
    shares = shifts * np.sign(row.value - row.limit)
    if shares.sum() <= row.size / 2:
        return row
    j = columns[shares.argmax()]
    return replace(row, rounded=f"'{names[j]}' is rounded from {given[j]:.12g} to {x[j]:.12g}")


def _beyond(
    kind: Literal["constraint", "bound"],
    places: Indices,
    names: Sequence[str],
    values: Vector,
    low: Vector,
    high: Vector,
) -> Iterator[Violation]:
    for i in places.tolist():
        limit = low[i] if values[i] < low[i] else high[i]
        yield Violation(kind, i, names[i], float(values[i]), float(limit), bool(low[i] == high[i]))


def refusal(violations: Sequence[Violation]) -> str:
    """Say what is wrong with an observed decision."""
    result = ", so no weights can make it optimal" * (violations[0].kind == "constraint")
    return f"The decision {breach(violations)}{result}."


def breach(violations: Sequence[Violation]) -> str:
    """Say what a decision does wrong, starting with its first fault."""
    first = violations[0]
    if first.kind == "integrality":
        return f"sets '{first.name}' to {first.value:.12g}, but it must be a whole number"
    if first.kind == "bound":
        return f"breaks a bound on '{first.name}' ({first.shortfall})"
    others = f" and {len(violations) - 1} more" if len(violations) > 1 else ""
    return f"breaks constraint '{first.name}' ({first.shortfall}){others}"


def _rounding(x: Vector, written: Vector) -> Vector:
    """Bound the rounding of `x`, from the fewest significant digits that spell all of `written`."""
    mantissas = written / _leading_unit(written)
    for digits in (FEWEST_DIGITS, FEWEST_DIGITS + 1):
        if np.allclose(mantissas, mantissas.round(digits - 1), rtol=0, atol=1e-12):
            return 0.51 * 10.0 ** (1 - digits) * _leading_unit(x) * (x != 0)
    return SINGLE_PRECISION * np.abs(x)  # eight digits or more, or single precision


def _leading_unit(x: Vector) -> Vector:
    return 10.0 ** np.floor(np.log10(np.maximum(np.abs(x), 1e-300)))


def _snap(
    model: Constraints,
    x: Vector,
    uncertainty: Vector,
    reach: Vector,
    leeway: Vector,
    measured: Vector | None,
) -> Vector | None:
    """Move `x`, within its `uncertainty`, as close as can be to the constraints in reach.

    The linear program measures each move in uncertainties and each row in reaches, which makes the
    solver's own tolerance a million times finer than in the model's units. `x` is what was
    `measured`, if anything was, put within its bounds.
    """
    free = np.flatnonzero(uncertainty)
    rows = np.flatnonzero((reach > 0) & (row_excess(model, x) >= -reach))
    activity = (model.A @ x)[rows]
    row_lower = (model.row_lower[rows] - leeway[rows] - activity) / reach[rows]
    row_upper = (model.row_upper[rows] + leeway[rows] - activity) / reach[rows]
    lower, upper = (
        (model.lower - x)[free] / uncertainty[free],
        (model.upper - x)[free] / uncertainty[free],
    )
    distances = np.abs(np.concatenate([row_lower, row_upper, lower, upper]))
    if not ((distances > TOUCHING) & (distances <= 1)).any() and (
        (row_lower <= TOUCHING).all() and (row_upper >= -TOUCHING).all()
    ):
        return x
    A = csr_array(
        model.A[rows][:, free].multiply(uncertainty[free]).multiply(1 / reach[rows, None])
    )
    A.eliminate_zeros()
    pull = _pull(row_lower, row_upper) @ A + _pull(lower, upper)
    # Variables that no nearby constraint involves stay where they are.
    room = 1.0 * ((abs(A).sum(axis=0) > 0) | (pull != 0))
    box = np.maximum(lower, -room), np.minimum(upper, room)
    program = Constraints(A, row_lower, row_upper, *box, np.zeros(len(free), bool))
    if measured is None:
        move = _solved(program, pull)
    else:
        move = _least_move(program, pull, (measured - x)[free] / uncertainty[free])
    if move is None:
        return None
    snapped = x.copy()
    snapped[free] += move * uncertainty[free]
    return tidied(model, snapped)


def _least_move(program: Constraints, pull: Vector, measured: Vector) -> Vector | None:
    """Solve for a rise and a fall in each value, which stays within 1 of the `measured` one."""
    rise, fall = np.minimum(program.upper, 1 + measured), np.minimum(-program.lower, 1 - measured)
    most = np.concatenate([rise, fall]).clip(0)
    A = csr_array(hstack([program.A, -program.A]))
    split = Constraints(A, program.row_lower, program.row_upper, 0 * most, most, most < 0)
    parts = _solved(split, np.concatenate([pull, -pull]) + _RELUCTANCE)
    return None if parts is None else parts[: len(pull)] - parts[len(pull) :]


def _solved(program: Constraints, costs: Vector) -> Vector | None:
    result = backends.solve(program, costs, Budget())
    return result.x if result.status == "optimal" else None


def _pull(lower: Vector, upper: Vector) -> Vector:
    """Return the cost that draws each quantity, now at 0, to the nearer limit if it is in reach."""
    return np.where(-lower <= upper, 1.0 * (lower >= -1), -1.0 * (upper <= 1))
