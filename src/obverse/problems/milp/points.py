"""When a point is feasible, and when two points differ."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from obverse.core.arrays import Mask, Matrix, Vector
from obverse.core.plan import Plan
from obverse.core.tolerances import FEASIBILITY, ROUNDOFF, VERTEX_ERROR, denoised
from obverse.solvers.model import Constraints


@dataclass(slots=True)
class MilpPlan(Plan):
    """An observed decision. Each variable is known only to within its `uncertainty`."""

    uncertainty: Vector


def row_excess(model: Constraints, x: Vector) -> Vector:
    """Return how far each row is outside its limits, which is negative for one inside."""
    activity = model.A @ x
    return np.maximum(model.row_lower - activity, activity - model.row_upper)


def solver_slack(model: Constraints, x: Vector) -> Vector:
    """Return how far out each row may be, for a solver to call `x` feasible all the same."""
    return FEASIBILITY * np.minimum(model.row_sizes, 1) + ROUNDOFF * (model.magnitudes @ np.abs(x))


def is_feasible(model: Constraints, x: Vector) -> bool:
    """Check the rows: to a solver's slack where all is integer, and otherwise far more tightly."""
    reach = model.magnitudes @ np.where(model.integer, 0, 1 + np.abs(x))
    allowed = np.where(reach > 0, VERTEX_ERROR * reach, solver_slack(model, x))
    return bool((row_excess(model, x) <= allowed).all())


def tidied(model: Constraints, x: Vector) -> Vector:
    """Round the integer variables, and put every variable within its bounds."""
    return np.clip(np.where(model.integer, np.rint(x), x), model.lower, model.upper) + 0.0


def feature_change(
    features: csr_array, integer: Mask, observed: MilpPlan, points: Matrix
) -> tuple[Matrix, Matrix]:
    """Return the features of each point less the observed ones, and a bound on their error."""
    step = points - observed.decision
    magnitudes = abs(features)
    if integer.all():
        return denoised((features @ step.T).T, ROUNDOFF * (magnitudes @ np.abs(step).T).T)
    size = np.where(integer, 0, 1 + np.abs(points) + np.abs(observed.decision))
    step *= np.abs(step) > VERTEX_ERROR * size
    doubt = (step != 0) * VERTEX_ERROR * size + ROUNDOFF * np.abs(step)
    change, error = denoised((features @ step.T).T, (magnitudes @ doubt.T).T)
    # A difference that the rounding of the observed decision could explain is no evidence.
    uncertainty = (magnitudes @ ((step != 0) * 2 * observed.uncertainty).T).T
    visible = (np.abs(change) > uncertainty).any(axis=1, keepdims=True)
    return change * visible, error * visible
