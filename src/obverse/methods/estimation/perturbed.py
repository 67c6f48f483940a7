"""The estimate for plans that are seldom optimal under any weights, as big ones made by hand are.

Their known rivals nearly all beat them, and a logit would flee from wherever most were found. This
loss sees only the hull of the rivals. It is the mean gap under the weights plus standard normal
noise, and is least where those noisy weights give, on average, the observed features (the
Fenchel-Young loss of a perturbed optimiser). The length of the weights then says how small the
noise is beside them.
"""

import numpy as np

from obverse.core.arrays import Mask, Matrix, Vector
from obverse.engine.space import Space
from obverse.methods.estimation.allowed_cone import AllowedCone
from obverse.methods.estimation.losses import Loss
from obverse.methods.estimation.prior import DataTerm
from obverse.methods.estimation.rival_sets import RivalSets

# With a smaller share of cases unbeaten than this, the default turns to this loss.
FEW_UNBEATEN = 0.35
MOST_ROWS = 30_000
_DRAWS = 64
# A case counts less once its gap is this many times the median.
_REACH = 2.5
_PRIOR, _TOLERANCE = 0.3, 0.03


class PerturbedLoss(Loss):
    name = "perturbed"

    def __init__(self, space: Space) -> None:
        super().__init__(space)
        size = space.dimension
        draws = np.random.default_rng(0).standard_normal((_DRAWS, size))
        if size <= _DRAWS:
            # With exactly the right mean and covariance, a few draws do the work of many.
            draws = np.linalg.qr(draws)[0] * np.sqrt(_DRAWS)
        self._noise = np.vstack([draws, -draws])
        self.u = np.zeros(size)

    def minimise(self, sets: RivalSets, domain: AllowedCone, final: bool) -> Vector:
        sets = sets.sample(MOST_ROWS)
        shifts = self._noise @ sets.rows.T
        for _ in range(3 if final else 1):
            gaps = self._gaps(sets, shifts, self.u)[0]
            self.u = self._descend(sets, shifts, sets.case_weights * _trust(gaps), domain)
        # Weights lost in the noise have no direction worth the name, but the limits have one.
        return self.u + max(0.0, 1 - float(np.linalg.norm(self.u))) * domain.centre

    def data_term(self, sets: RivalSets) -> DataTerm:
        sets = sets.sample(MOST_ROWS)
        shifts = self._noise @ sets.rows.T
        trust = _trust(self._gaps(sets, shifts, self.u)[0])
        return self._term(sets, shifts, sets.case_weights * trust / _PRIOR)

    def outlier_chances(self, sets: RivalSets) -> Vector:
        """Return by how much each case is discounted, for having a far wider gap than most."""
        parts = np.array_split(self._noise, 1 + len(sets.rows) // MOST_ROWS)
        gaps = (len(z) * self._gaps(sets, z @ sets.rows.T, self.u)[0] for z in parts if len(z))
        return 1 - _trust(sum(gaps, np.zeros(len(sets.cases))))

    def _descend(
        self, sets: RivalSets, shifts: Matrix, weights: Vector, domain: AllowedCone
    ) -> Vector:
        data, size = self._term(sets, shifts, weights), len(self.u)

        def loss(u: Vector) -> tuple[float, Vector]:
            value, gradient = data.loss(u)
            spread = 1 + u @ u / size
            return float(value + _PRIOR * size / 2 * np.log(spread)), _PRIOR * u / spread + gradient

        hessian = data.information(self.u) + np.eye(size) / 10
        return domain.minimise(loss, self.u, hessian, _TOLERANCE)

    def _term(self, sets: RivalSets, shifts: Matrix, weights: Vector) -> DataTerm:
        by_row = sets.each_row(weights)
        # The loss is in units of the rows, and a prior in those of a likelihood.
        unit = float(np.median(sets.lengths)) or 1.0

        def loss(u: Vector) -> tuple[float, Vector]:
            gaps, wins = self._gaps(sets, shifts, u)
            return float(weights @ gaps / unit), -((by_row * wins) @ sets.rows / unit)

        def information(u: Vector) -> Matrix:
            wins = by_row * self._gaps(sets, shifts, u)[1] / sets.lengths.clip(1e-300)
            return sets.rows.T * wins @ sets.rows / unit / 2

        return DataTerm(loss, information)

    def _gaps(self, sets: RivalSets, shifts: Matrix, u: Vector) -> tuple[Vector, Vector]:
        """Return each case's mean gap, and the share of the draws in which each rival is best."""
        losing = shifts + sets.rows @ u
        least = np.minimum.reduceat(losing, sets.starts, axis=1)
        best = (losing == np.repeat(least, sets.counts, axis=1)) & (losing < 0)
        return -least.clip(None, 0).mean(axis=0), best.mean(axis=0)


def beaten(sets: RivalSets, u: Vector) -> Mask:
    return np.minimum.reduceat(sets.rows @ u, sets.starts) < 0


def _trust(gaps: Vector) -> Vector:
    return 1 / (1 + (gaps / (_REACH * (np.median(gaps) or np.inf))) ** 4)
