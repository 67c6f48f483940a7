"""Plausible weights for an estimate: from its posterior or, where it has none, a bootstrap."""

from dataclasses import replace
from typing import Literal

import numpy as np

from obverse.core.arrays import Matrix, Vector
from obverse.core.budget import Budget
from obverse.core.errors import InputError
from obverse.engine.evidence import finish
from obverse.engine.separator import Separator
from obverse.insight.frame import Frame
from obverse.methods.estimation.allowed_cone import AllowedCone
from obverse.methods.estimation.estimation import Estimation
from obverse.methods.estimation.likelihood import (
    PRIOR_OTHERS,
    PRIOR_OUTLIERS,
    Likelihood,
    LogitModel,
)
from obverse.methods.estimation.losses import Loss, MaxMarginLoss, MixtureLoss, SuboptimalityLoss
from obverse.methods.estimation.perturbed import PerturbedLoss
from obverse.methods.estimation.rival_sets import RivalSets, RivalTable

# With more rivals times features, the posterior is as good as normal, and a chain is slow.
_MOST_WALKED = 300_000
# So it is with more cases than this for each feature.
_MOST_CASES_EACH = 400
_RESAMPLES, _BURN_IN = 60, 100
_RESAMPLED: dict[str, type[Loss]] = {
    loss.name: loss for loss in (PerturbedLoss, MaxMarginLoss, SuboptimalityLoss)
}


class Posterior:
    """Draws points u. Dominant features keep their weights, whose size the data do not bound."""

    def __init__(self, frame: Frame, separator: Separator | None) -> None:
        if (estimate := frame.record.estimate) is None:
            raise InputError(
                f"The method '{frame.record.method}' does not say how sure it is of an "
                "inconsistent fit. Use the default method."
            )
        self._frame, self._sets = frame, _sets(frame, separator)
        limits = frame.limits
        if separator is not None:
            limits = np.vstack([limits, frame.space.project(separator.study.limits())])
        domain = AllowedCone.of(limits)
        assert domain is not None
        self._domain, u = domain, frame.own * estimate.sharpness
        self._model = LogitModel(u, estimate.outlier_share or 0.0, estimate.power)
        held = np.abs(frame.axes[:, np.isin(frame.names, estimate.dominant)]).any(axis=1)
        self._moves, self._held = domain.basis, u * held
        if held.any():
            from scipy.linalg import null_space

            self._moves = domain.basis @ null_space(domain.basis[held])
            self._held = u - self._moves @ (u @ self._moves)
        self.kind: Literal["posterior", "bootstrap"] = "posterior"
        if estimate.loss in _RESAMPLED:
            self.kind, self._axes = "bootstrap", self._bootstrap(_RESAMPLED[estimate.loss])
            return
        # A logit has no prior, but directions that no rival bears on need one.
        self._prior = 1.0 if estimate.loss == MixtureLoss.name else 0.0
        information = Likelihood(self._sets, self._model).information()
        sizes, axes = np.linalg.eigh(self._moves.T @ information @ self._moves)
        self._axes = (axes / np.sqrt(sizes.clip(1e-300))).T.copy()
        if sizes[0] * (1 + u @ u / len(u)) < 10:
            self._prior = 1.0

    @property
    def _is_normal(self) -> bool:
        rows, cases = self._sets.rows, len(self._sets.cases)
        return rows.size > _MOST_WALKED or cases > _MOST_CASES_EACH * rows.shape[1]

    def start(self) -> Vector:
        return np.append((self._model.u - self._held) @ self._moves, self._model.share)

    def draw(
        self, count: int, rng: np.random.Generator, state: Vector, first: bool, budget: Budget
    ) -> Matrix:
        """Go on from `state`, which moves along."""
        if self.kind == "bootstrap" or self._is_normal:
            steps = rng.standard_normal((count, len(self._axes))) @ self._axes @ self._moves.T
            return np.array([self._domain.inside(u) for u in self._model.u + steps])
        from obverse.insight.walks import in_time, metropolis

        sets, limits = self._sets, self._domain.limits
        factors = Likelihood(sets, self._model).factors
        rows = sets.rows if factors is None else sets.rows * factors[:, None]
        # One degree of freedom makes the estimate's prior a proper one.
        priors = np.array([self._prior * len(state) / 2, PRIOR_OUTLIERS, PRIOR_OTHERS])
        table = rows @ self._moves, rows @ self._held, sets.counts.cumsum(), sets.case_weights
        room = limits @ self._moves, limits @ self._held
        skipped = _BURN_IN * first
        chunks = in_time(count + skipped, 30 * rows.size, budget)
        points = np.vstack(
            [metropolis(*table, *room, self._axes, priors, state, n, 3, rng) for n in chunks]
        )
        return points[skipped:] @ self._moves.T + self._held

    def _bootstrap(self, kind: type[Loss]) -> Matrix:
        """Return axes whose normal mix has the covariance of fits to randomly weighted cases."""
        rng, sets, u = np.random.default_rng(0), self._sets, self._model.u
        if self._held.any():
            losing = sets.rows @ self._held
            sets = sets.of_rows(losing < 1e-6 * sets.lengths * np.linalg.norm(u))
        part, points = sets.sample(10_000), []
        for _ in range(_RESAMPLES):
            weights = part.case_weights * rng.exponential(size=len(part.cases))
            loss = kind(self._frame.space)
            point = loss.minimise(replace(part, case_weights=weights), self._domain, final=False)
            points.append(point @ self._moves / (np.linalg.norm(point) or 1.0))
        deviations = (points - np.mean(points, axis=0)) * np.linalg.norm(u - self._held)
        return deviations * np.sqrt(len(part.cases) / len(sets.cases) / (_RESAMPLES - 1))


def _sets(frame: Frame, separator: Separator | None) -> RivalSets:
    record = frame.record
    assert record.estimate is not None
    if separator is None and not record.estimate.is_pooled:
        raise InputError(
            "This fit was loaded without its observations, and its file does not hold all its "
            "rivals. Give them: load(path, study)."
        )
    if separator is None or record.estimate.is_pooled or separator.study.is_listed.all():
        table = RivalTable(frame.space, None if separator is None else separator.study)
        table.add(record.rivals)
        return table.sets
    # The fit kept only some of its rivals, so look for the others again.
    estimation = Estimation(separator, MixtureLoss, frame.space)
    estimation.table.add(record.rivals)
    finish(estimation.grow())
    return estimation.sets
