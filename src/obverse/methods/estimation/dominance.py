"""Studies in which every observation is optimal only in a huge tie.

Either some features are always at their best, and the others break the tie. Or the decisions
contradict each other, and only equal weights, which rank nothing, leave them all optimal.
"""

from dataclasses import replace

import numpy as np
from scipy.special import chdtri

from obverse.core.arrays import Mask, Matrix, Vector
from obverse.engine.evidence import Evidence, MethodResult, Steps, finish
from obverse.engine.separator import Separator
from obverse.methods.estimation.allowed_cone import AllowedCone
from obverse.methods.estimation.estimation import Estimation
from obverse.methods.estimation.likelihood import Likelihood
from obverse.methods.estimation.losses import LogitLoss, MixtureLoss
from obverse.methods.estimation.rival_sets import RivalSets
from obverse.methods.estimation.schedule import SolveSchedule

LEVEL = 0.01
# With fewer cases that tie, the test could hardly pass.
_FEWEST_CASES = 3
# Ties of at least this rank, and this share of the weights, leave too little of a ranking.
_WIDE, _WIDE_SHARE = 4, 1 / 3
_LEAST_RATIO = 1000.0
_OFTEN = 0.25
_TIE = 1e-9
_NO_INFLUENCE = 1e-6
_MOST_PASSES = 4
_SAMPLE_ROWS = 20_000


def tie_breaker(separator: Separator, tied: Evidence) -> Estimation | None:
    """For a tied study, return an estimate if it would say more than the tied weights do."""
    pooled = separator.region.pool.rivals
    if len(np.unique(pooled.case[separator.region.ties(pooled)])) < _FEWEST_CASES:
        return None
    ranked = _TieBreaker(separator, tied.cost)
    is_significant, traded = ranked.is_significant(), ranked.traded_directions()
    if not is_significant and traded < max(_WIDE, _WIDE_SHARE * ranked.space.dimension):
        return None
    plain = Estimation(separator, MixtureLoss)
    if not traded:
        finish(ranked.grow())
        # A feature that few cases can change is at its best by chance, and must not dominate.
        if ranked.is_often_at_stake(plain.domain):
            return ranked
    finish(plain.grow())
    return plain


class _TieBreaker(Estimation):
    """Fits the tied rivals alone, under weights that keep the tied ones far above the rest."""

    def __init__(self, separator: Separator, tied_cost: Vector) -> None:
        self._tied_cost = tied_cost
        first = separator.region.space.point(self._tied_cost)
        self._first = first / np.linalg.norm(first)
        self._ties: tuple[RivalSets, RivalSets] | None = None
        super().__init__(separator, MixtureLoss)
        self.today = None

    def limits(self) -> Matrix:
        return (limits := super().limits())[self._is_tie(limits)]

    def has_a_scale(self, u: Vector) -> bool:
        # The tied weights have one, and `u` only adds a little to them.
        return True

    def raised(self, u: Vector) -> Vector:
        return u

    def beyond_rules(self) -> None:
        return None

    @property
    def sets(self) -> RivalSets:
        every = self.table.sets
        if self._ties is None or self._ties[0] is not every:
            self._ties = every, every.of_rows(self._is_tie(every.rows))
        return self._ties[1]

    def cost(self, u: Vector) -> Vector:
        u = u / np.linalg.norm(u)
        return super().cost(self._ratio(u) * self._first + u)

    def is_significant(self) -> bool:
        """The likelihood-ratio test of a logit over the ties, against a choice at random."""
        # Rivals that were found near an estimate would bias the test, so it draws its own.
        limits = self.space.project(self.study.limits())
        solvable = AllowedCone.of(limits[self._is_tie(limits)]) or self.domain
        self.explore_around(0 * self._first, 2 * SolveSchedule.of(self.study).pairs, solvable)
        if not (sets := self.sets).rows.any():
            return False
        logit = LogitLoss(self.space)
        logit.minimise(sets, self.domain, final=False)
        gains = Likelihood(sets, logit.model).by_case(logit.model)[0] + np.log1p(sets.counts)
        freedom = np.linalg.matrix_rank(
            sets.sample(_SAMPLE_ROWS).rows @ self.domain.basis, rtol=_TIE
        )
        return bool(freedom and 2 * sets.case_weights @ gains > chdtri(freedom, LEVEL))

    def traded_directions(self) -> int:
        """Return the rank of the ties if they mostly trade weighted features, and else 0.

        A feature that is always at its best is the same in every tie, or one of a few whose sum is.
        """
        rows = self.sets.sample(_SAMPLE_ROWS).rows
        changed = rows.any(axis=0)
        weighted = np.abs(self._first) > _NO_INFLUENCE * np.abs(self._first).max()
        if 2 * (changed & weighted).sum() <= changed.sum():
            return 0
        return int(np.linalg.matrix_rank(rows, rtol=_TIE))

    def is_often_at_stake(self, allowed: AllowedCone) -> bool:
        """Return whether many cases have a rival that is worse in the dominant features."""
        u = self.beside(self.minimise(final=False), 0)
        if (against := allowed.inside(u / np.linalg.norm(u) - 3 * self._first)).any():
            self.explore(super().cost(against))
        every = self.table.sets
        return len(every.of_rows(~self._is_tie(every.rows)).cases) >= _OFTEN * len(self.study)

    def settle(self) -> Steps[MethodResult]:
        for _ in range(_MOST_PASSES):
            result = yield from super().settle()
            if np.array_equal(self.cost(self.u), result.evidence.cost):
                break
        rows = self.table.sets.rows
        influence = np.abs(self._tied_cost) * self.space.sizes
        free = self.space.free
        influence[free] *= rows[:, : len(free)].any(axis=0) | self._is_tie(rows).all()
        names = np.array(self.study.feature_names)[influence > _NO_INFLUENCE * influence.max()]
        assert result.estimate is not None
        sharpness = result.estimate.sharpness * self._ratio(self.u / np.linalg.norm(self.u))
        estimate = replace(result.estimate, dominant=tuple(names.tolist()), sharpness=sharpness)
        return replace(result, estimate=estimate)

    def _ratio(self, u: Vector) -> float:
        """Return a power of ten by which the first weights outweigh `u` against every rival."""
        rows = np.vstack([self.table.sets.rows, super().limits()])
        rows = rows[~self._is_tie(rows)]
        needed = (-(rows @ u) / (rows @ self._first)).max(initial=0)
        return float(10 ** np.ceil(np.log10(max(_LEAST_RATIO, 3 * needed))))

    def _is_tie(self, rows: Matrix) -> Mask:
        return rows @ self._first <= _TIE * np.linalg.norm(rows, axis=1)
