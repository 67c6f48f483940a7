"""The weights that reproduce every decision: known from outside by cuts, and tested by solves."""

import numpy as np

from obverse.core.arrays import Matrix, Vector, unit_rows
from obverse.core.challenge import Query
from obverse.core.errors import InputError
from obverse.core.rivals import Rivals
from obverse.engine.cone import Cone
from obverse.engine.evidence import Stop
from obverse.engine.separator import Separator
from obverse.insight.frame import Frame

# How far a point on the edge is moved towards the fit's weights to be tested. A wider step is
# taken if rounding leaves it in doubt.
_INWARD = (1e-7, 1e-5, 1e-3)
_PRECISION = 1e-5


class Consistent:
    """A cone of points x, in the span of `basis`, that lies within `rows @ x >= 0`.

    Without a separator nothing can be tested, and the fit's own rivals are all that is known.
    """

    def __init__(self, frame: Frame, separator: Separator | None) -> None:
        self.frame, self.separator, self._pooled = frame, separator, 0
        rivals, space = frame.record.rivals, frame.space
        rows, noise = space.rows(rivals)
        self._cone = cone = Cone(space.dimension)
        cone.add(frame.limits, np.zeros(len(frame.limits)))
        cone.add(rows, noise)
        own = frame.own / np.linalg.norm(frame.own)
        point = cone.point(np.random.default_rng(0))
        if point is None or (rows @ own < -8 * noise - 1e-6 * np.linalg.norm(rows, axis=1)).any():
            raise InputError("The weights in this fit lose to its own rivals. Was its file edited?")
        self.basis = np.eye(space.dimension) if cone.basis is None else cone.basis
        self.own = own @ self.basis
        self.rows = self._reduced(frame.limits, np.zeros(len(frame.limits)))
        self._changes = np.empty((0, space.dimension))
        self.add(rivals)
        if separator is not None:
            separator.region.add(rivals)
            separator.region.trial(separator.rng)
            self._pooled = len(separator.region.pool)

    @property
    def unchanged(self) -> Matrix:
        """Rows that span the moves of the weights to which no known rival responds."""
        from scipy.linalg import null_space

        changes = self._changes if len(self._changes) else np.zeros((1, len(self.basis)))
        return null_space(np.linalg.qr(changes, mode="r"), 1e-9).T

    def add(self, rivals: Rivals) -> None:
        rows, noise = self.frame.space.rows(rivals)
        self._changes = np.vstack([self._changes, unit_rows(rows)])
        self.add_rows(self._reduced(rows, noise))

    def add_rows(self, rows: Matrix) -> None:
        rows = np.vstack([self.rows, rows])
        key = np.round(rows @ np.geomspace(1, 7, rows.shape[1]), 13)
        self.rows = rows[np.sort(np.unique(key, return_index=True)[1])]

    def centre(self) -> Vector:
        cone = Cone(len(self.own))
        cone.add(self.rows, np.zeros(len(self.rows)))
        point = cone.point(np.random.default_rng(0))
        return self.own if point is None or cone.basis is not None else point.u

    def cost(self, x: Vector) -> Vector:
        return self.frame.cost(self.basis @ x)

    def holds_at(self, x: Vector) -> bool:
        """Return whether every decision is optimal at `x`. If not, there is a new row."""
        assert self.separator is not None
        for inward in _INWARD:
            known, cost = len(self.rows), self.cost(x / np.linalg.norm(x) + inward * self.own)
            limits = self.separator.region.limits
            if (broken := limits @ cost < -1e-12 * (np.abs(limits) @ np.abs(cost))).any():
                rows = self.reduced(limits[broken])
                self.add_rows(rows[np.argsort(rows @ x)[: 2 * len(x)]])
            else:
                holds = self.separator.prove(self.separator.begin(cost), _PRECISION)
                pool = self.separator.region.pool
                self.add(pool.rivals[self._pooled :])
                self._pooled = len(pool)
                if holds:
                    return True
            if (self.rows[known:] @ x < 0).any():
                return False
        raise Stop("too_fine")

    def beaters(self, x: Vector) -> Rivals:
        """Solve every case at `x`, and return the decisions that win. Nothing is kept."""
        assert self.separator is not None
        study, cost = self.separator.study, self.cost(x)
        query = Query(cost, study.efforts - 1, best=True)
        rivals = Rivals.join(list(self.separator.gather([(study.turn, query)])))
        return rivals[self.separator.region.standing(rivals, cost) < 0]

    def reduced(self, changes: Matrix) -> Matrix:
        """Return the rows for changes in features that are known exactly."""
        return self._reduced(self.frame.space.project(changes), np.zeros(len(changes)))

    def _reduced(self, rows: Matrix, noise: Vector) -> Matrix:
        return unit_rows(rows[~self._cone.ties(rows, noise)] @ self.basis)
