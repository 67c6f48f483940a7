"""All the cuts of small integer programs, from the Graver basis of the matrix that they share.

A decision is optimal if no feasible step of that basis improves it, whatever the bounds and the
right-hand sides. So one basis proves every such case with no solve.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from obverse.core.arrays import Matrix, Vector, is_whole
from obverse.core.tolerances import FEASIBILITY
from obverse.solvers.model import Constraints

# Variables and inequalities together, and the fewest cases that are worth a basis.
_MOST_COLUMNS, _FEWEST_CASES = 14, 3
_MOST_STEPS, _MOST_WORK, _LARGEST = 5000, 2e7, 10_000


def complete_steps(models: Sequence[Constraints], points: Sequence[Vector]) -> dict[int, Matrix]:
    """Return, by the place of each case that has them, its feasible steps of the basis."""
    sharing = defaultdict(list)
    for place, model in enumerate(models):
        if model.integer.all() and 0 < model.A.shape[0] <= _MOST_COLUMNS >= model.A.shape[1]:
            slacks = np.eye(model.A.shape[0])[:, model.row_lower < model.row_upper]
            matrix = np.hstack([model.A.toarray(), slacks])
            sharing[model.A.shape, matrix.tobytes()].append(place)
    steps: dict[int, Matrix] = {}
    for ((m, n), entries), places in sharing.items():
        matrix = np.frombuffer(entries).reshape(m, -1)
        if len(places) >= _FEWEST_CASES and (basis := _basis(matrix)) is not None:
            moves = np.vstack([basis[:, :n], -basis[:, :n]])
            effects = moves @ matrix[:, :n].T
            steps |= {k: moves[_feasible(models[k], points[k], moves, effects)] for k in places}
    return steps


def _basis(matrix: Matrix) -> Matrix | None:
    if matrix.shape[1] <= _MOST_COLUMNS and is_whole(matrix) and np.abs(matrix).max() <= _LARGEST:
        from obverse.discrete import TooLarge, graver_basis

        with suppress(TooLarge):
            return graver_basis(matrix, max_size=_MOST_STEPS, max_work=_MOST_WORK).astype(float)
    return None


def _feasible(model: Constraints, x: Vector, moves: Matrix, effects: Matrix) -> np.ndarray:
    """A limit such as 2.9999999 is taken as a solver would take it."""
    points, rows = x + moves, model.A @ x + effects
    inside = (model.lower <= points) & (points <= model.upper)
    met = (model.row_lower - FEASIBILITY <= rows) & (rows <= model.row_upper + FEASIBILITY)
    return inside.all(axis=1) & met.all(axis=1)
