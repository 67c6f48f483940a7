"""Decisions that were measured, or typed to a few decimals, and the plans that they stand for.

Such errors are too large to carry through a proof. So the decision is moved once, and the point
that it reaches is then admitted and fitted like any other.
"""

import numpy as np
from scipy.sparse.csgraph import structural_rank

from obverse.core.arrays import Mask, Vector
from obverse.core.tolerances import (
    MOST_DECIMALS,
    ROUND_STEP,
    ROUNDOFF,
    TOUCHING,
    VERTEX_ERROR,
    WITHIN_ROUNDING,
)
from obverse.problems.milp.admission import Admitted, admit, uncertainty_of
from obverse.problems.milp.answers import Names
from obverse.problems.milp.points import small_units, tight_rows
from obverse.solvers.model import Constraints


def admit_recorded(
    model: Constraints, given: Vector, unknown: Mask | None, noise: float, names: Names
) -> Admitted:
    """Admit a decision whose continuous values are within the share `noise` of the true ones."""

    def admitted(x: Vector, error: Vector | None = None) -> Admitted:
        uncertainty = uncertainty_of(model, x, unknown, error)
        return admit(model, x, uncertainty, names.variables, names.rows, error is not None)

    def moved(error: Vector) -> Admitted:
        outcome = admitted(given, error)
        return outcome if isinstance(outcome, list) else admitted(_on_bounds(model, *outcome))

    as_given = admitted(given)
    written = ~model.integer if unknown is None else ~model.integer & ~unknown
    typing = np.full(len(given), _typing_error(given[written]))
    if not written.any() or not (noise or typing.any()) or _is_vertex(model, as_given):
        return as_given
    if noise:
        return moved(noise / (1 - noise) * (np.abs(given) + typing) + typing * (given != 0))
    # Nobody said that the values are rounded, so that takes evidence: a vertex that rounds to them,
    # or else broken rows that the values between their bounds can mend.
    if _is_vertex(model, vertex := moved(typing)):
        return vertex
    if not isinstance(as_given, list):
        return as_given
    mended = moved(WITHIN_ROUNDING * typing * (given != model.lower) * (given != model.upper))
    return as_given if isinstance(mended, list) else mended


def _typing_error(values: Vector) -> float:
    """Return half of the last decimal that the values were typed to, or 0 if they show none."""
    if _are_multiples(values, ROUND_STEP):
        return 0.0
    # One decimal is a sign of rounding only in a number with three digits.
    for decimals in range(1 if np.abs(values).max() >= 10 else 2, MOST_DECIMALS + 1):
        if _are_multiples(values, 10.0**-decimals):
            return 0.5 * 10.0**-decimals
    return 0.0


def _are_multiples(values: Vector, step: float) -> bool:
    steps = values / step
    return bool((np.abs(steps - np.rint(steps)) <= ROUNDOFF * np.abs(steps)).all())


def _on_bounds(model: Constraints, x: Vector, uncertainty: Vector) -> Vector:
    for bound in (model.lower, model.upper):
        x = np.where(np.abs(x - bound) <= TOUCHING * uncertainty, bound, x)
    return x


def _is_vertex(model: Constraints, outcome: Admitted) -> bool:
    """Return whether each continuous value between its bounds has a tight row of its own."""
    if isinstance(outcome, list):
        return False
    x = outcome[0]
    room = np.minimum(x - model.lower, model.upper - x)
    between = ~model.integer & (room > VERTEX_ERROR * (small_units(model) + np.abs(x)))
    tight = model.magnitudes[tight_rows(model, x)][:, between]
    return not between.any() or bool(tight.nnz and structural_rank(tight) == between.sum())
