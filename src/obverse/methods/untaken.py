"""How far the editor's weights are from today's, by the improvements that were not made.

Each edit beats its proposal, which says which way to move. An editor also leaves few small
improvements in a plan, and seldom any in one that is passed unedited, which says where to stop.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from obverse import descent
from obverse.core.arrays import Matrix, Vector
from obverse.core.batch import Batch
from obverse.core.comparison import Comparison
from obverse.core.observation import Observation
from obverse.core.problem import columns_of
from obverse.engine.nearest import Nearest
from obverse.engine.separator import Separator

# A plan that leaves n improvements has a chance in proportion to 1 + n, to minus this power.
_EDITED_POWER, _UNEDITED_POWER = 2.0, 4.0
# The chance that an edit has nothing to do with the weights.
_STRAY = 0.01
# A gain counts by its share of the terms that it changes. The editor is blind to shares this small.
_BLURS = (0.25, 0.12)
# The prior's standard deviation, for the logarithm of each weight over today's.
_SPREAD = 1.5


def editors_cost(separator: Separator, today: Nearest) -> Vector | None:
    """Return the most probable weights with today's signs, or None if the cases are no edits."""
    study, space = separator.study, separator.region.space
    if not study.is_listed.any() or isinstance(study.observations, Batch):
        return None
    cases = [case for case in study.observations if case.rejected]

    def rows(case: Observation, change: Matrix) -> Matrix:
        wide = np.zeros((len(change), len(study.feature_names)))
        wide[:, columns_of(case.problem, study.feature_names)] = change
        wide = space.project(wide)
        return wide[wide.any(axis=1)]

    edits = [rows(case, Comparison(case).change) for case in cases]
    # A solver's proposal is no worse than its edit, by today's weights.
    if not cases or 2 * np.count_nonzero(np.vstack(edits) @ today.target > 0) >= sum(
        map(len, edits)
    ):
        return None
    moves = []
    for case in cases:
        separator.check_clock()
        moves.append(rows(case, case.problem.small_changes(case.plan)))
    if not sum(map(len, moves)):
        return None
    ratios = today.ratios(today.target != 0)
    free = np.arange(space.dimension) < len(space.free)
    loss = _Loss(edits, moves, np.array([case.weight for case in cases]))

    def point(z: Vector) -> tuple[Vector, Vector]:
        u = np.where(ratios.kept, ratios.target * np.exp(z.clip(-30, 30)), ratios.floors * z)
        return u, np.where(ratios.kept, u, ratios.floors) * free

    z = np.zeros(space.dimension)
    for blur in _BLURS:

        def objective(z: Vector, blur: float = blur) -> tuple[float, Vector]:
            u, slopes = point(z)
            value, gradient = loss(u, blur)
            return value + float(z @ z) / _SPREAD**2 / 2, gradient * slopes + z / _SPREAD**2

        z = descent.minimize(objective, z, tolerance=1e-6, max_iterations=200).x
    return space.cost(point(z)[0])


class _Loss:
    """The negative log-likelihood. Each row is by how much another plan loses to the decision."""

    def __init__(self, edits: Sequence[Matrix], moves: Sequence[Matrix], weights: Vector) -> None:
        self._edits, self._moves = np.vstack(edits), np.vstack(moves)
        counts = np.array(list(map(len, edits)))
        self._edit_weights = np.repeat(weights, counts)
        self._case = np.repeat(np.arange(len(moves)), list(map(len, moves)))
        self._powers = weights * np.where(counts, _EDITED_POWER, _UNEDITED_POWER)

    def __call__(self, u: Vector, blur: float) -> tuple[float, Vector]:
        favoured, edit_slopes = _chances(self._edits, u, blur)
        improves, move_slopes = _chances(-self._moves, u, blur)
        left = 1 + np.bincount(self._case, improves, len(self._powers))
        value = self._powers @ np.log(left) - self._edit_weights @ np.log(_STRAY + favoured)
        gradient = (self._powers / left)[self._case] @ move_slopes
        return float(value), gradient - self._edit_weights / (_STRAY + favoured) @ edit_slopes


def _chances(rows: Matrix, u: Vector, blur: float) -> tuple[Vector, Matrix]:
    """Return the chance that each of `rows @ u` is seen as positive, and its slope in `u`."""
    terms = (np.abs(rows) @ np.abs(u)).clip(1e-100)
    shares = rows @ u / terms
    chances = expit(shares / blur)
    slopes = rows - shares[:, None] * np.abs(rows) * np.sign(u)
    return chances, slopes * (chances * (1 - chances) / blur / terms * (terms > 1e-100))[:, None]
