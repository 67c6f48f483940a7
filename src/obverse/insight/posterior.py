"""Plausible weights for an estimate.

A likelihood's posterior is right only if it describes the planner. So it is widened to the spread
between cases wherever that is more, and a loss that is no likelihood has that spread alone.
"""

from dataclasses import replace
from typing import Literal

import numpy as np
from scipy.linalg import null_space

from obverse.core.arrays import Matrix, Vector
from obverse.core.budget import Budget
from obverse.core.errors import InputError
from obverse.core.record import Estimate
from obverse.engine.evidence import finish
from obverse.engine.separator import Separator
from obverse.insight.bootstrap import Bootstrap
from obverse.insight.frame import Frame
from obverse.methods.estimation.allowed_cone import AllowedCone
from obverse.methods.estimation.estimation import Estimation
from obverse.methods.estimation.likelihood import (
    PRIOR_OTHERS,
    PRIOR_OUTLIERS,
    Likelihood,
    LogitModel,
)
from obverse.methods.estimation.losses import LogitLoss, MixtureLoss
from obverse.methods.estimation.probit import ProbitLikelihood, closest
from obverse.methods.estimation.rival_sets import RivalSets, RivalTable

# With more rivals times features, the posterior is as good as normal, and a chain is slow.
_MOST_WALKED = 300_000
# So it is with more cases than this for each feature.
_MOST_CASES_EACH = 400
_BURN_IN, _MOST_LEVERAGE = 100, 0.75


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
            self._moves = domain.basis @ null_space(domain.basis[held])
            self._held = u - self._moves @ (u @ self._moves)
        self.kind: Literal["posterior", "bootstrap"] = "bootstrap"
        self._axes = self._turns = self._switches = np.empty((0, self._moves.shape[1]))
        self._prior, self._is_walked = 0.0, False
        if estimate.loss in (LogitLoss.name, MixtureLoss.name, ProbitLikelihood.name):
            self.kind, self._axes = "posterior", self._own_axes(estimate.loss)
        self._widening = self._between_cases(estimate, separator)

    def _own_axes(self, loss: str) -> Matrix:
        """Return axes whose normal mix has the covariance that the likelihood claims."""
        u, likelihood = self._model.u, Likelihood(self._sets, self._model)
        if loss == ProbitLikelihood.name and len((ties := self._undominated()).rows):
            model = replace(self._model, u=u - self._held)
            likelihood = ProbitLikelihood(closest(ties, model.u), model)
        else:
            self._is_walked = not self._is_normal
        sizes, axes = np.linalg.eigh(self._moves.T @ likelihood.information() @ self._moves)
        # A logit has no prior, but directions that no rival bears on need one.
        self._prior = float(loss != LogitLoss.name or sizes[0] * (1 + u @ u / len(u)) < 10)
        return (axes / np.sqrt(sizes.clip(1e-300))).T.copy()

    def _between_cases(self, estimate: Estimate, separator: Separator | None) -> Matrix:
        """Return axes for what the spread between cases adds to the likelihood's own."""
        sets, x = self._undominated(), self.start()[:-1]
        if not len(sets.rows):
            return self._turns
        if estimate.loss == LogitLoss.name:
            pulls = _pulls(sets, self._model.u, self._moves @ self._axes.T)
            return _excess(pulls @ self._axes, self._axes)
        is_listed = separator is not None and bool(separator.study.is_listed.all())
        bootstrap = Bootstrap(sets, self._frame.space, self._domain, estimate, is_listed)
        turns, switches = bootstrap.turns(self._moves, separator)
        self._turns, self._switches = np.linalg.norm(x) * turns, np.linalg.norm(x) * switches
        # Fitted weights are nearer to their own cases than the true ones are.
        cases = sets.case_weights.clip(1).sum()
        inflation = np.sqrt((cases + 1) / max(cases - len(x), cases / 2))
        spread = inflation * self._turns / np.sqrt(len(turns))
        if not len(self._axes):
            return spread
        # The bootstrap speaks only of the direction of the weights.
        across = null_space(x[None])
        return _excess(spread @ across, self._axes @ across) @ across.T

    def _undominated(self) -> RivalSets:
        sets = self._sets
        if not self._held.any():
            return sets
        tie = 1e-6 * sets.lengths * np.linalg.norm(self._model.u)
        return sets.of_rows(sets.rows @ self._held < tie)

    def refits(self) -> Matrix:
        """Return the bootstrap's own points.

        Unlike a smooth law, they can lie on a limit, or in a cluster apart for another loss.
        """
        return self._allowed(self._model.u + (self._turns + self._switches) @ self._moves.T)

    def _allowed(self, points: Matrix) -> Matrix:
        if self._frame.space.has_fixed:
            # Points piled where the fixed weights vanish would put the others at infinity.
            points[:, -1] = np.abs(points[:, -1])
        return np.array([self._domain.inside(u) for u in points])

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
        centre = self.start()[:-1]
        if self._is_walked:
            points = self._walk(count, rng, state, first, budget)
        else:
            points = centre + rng.standard_normal((count, len(self._axes))) @ self._axes
        steps = rng.standard_normal((count, len(self._widening))) @ self._widening
        if len(self._turns):
            steps += rng.choice(self._switches, count)
            length = np.linalg.norm(centre) or 1.0
            if self._is_walked:
                # The chain's points vary in length, and each is to turn by as much.
                steps *= np.linalg.norm(points, axis=1, keepdims=True) / length
            elif not self._held.any():
                # An uncertain length must not carry a point through 0, to the opposite weights.
                points -= np.outer((points - centre) @ centre / length**2, centre)
        return self._allowed((points + steps) @ self._moves.T + self._held)

    def _walk(
        self, count: int, rng: np.random.Generator, state: Vector, first: bool, budget: Budget
    ) -> Matrix:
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
        return points[skipped:]


def _pulls(sets: RivalSets, u: Vector, whitening: Matrix) -> Matrix:
    """Return about how far a logit would move without each case: the HC3 sandwich's rows.

    `whitening` makes its information the identity. A case that counts as three stands for three.
    """
    _, odds, totals = sets.softmax(sets.rows @ -u)
    rows, shares = sets.rows @ whitening, odds / sets.each_row(totals)
    scores = np.add.reduceat(rows * shares[:, None], sets.starts)
    squares = np.add.reduceat(np.einsum("ij,ij,i->i", rows, rows, shares), sets.starts)
    draws = sets.case_weights.clip(1)
    each = sets.case_weights / draws
    leverage = each * (squares - np.einsum("ij,ij->i", scores, scores))
    return scores * (np.sqrt(draws) * each / (1 - leverage.clip(0, _MOST_LEVERAGE)))[:, None]


def _excess(wanted: Matrix, axes: Matrix) -> Matrix:
    """Return the axes to add, so that in no direction is the spread less than either's."""
    _, sizes, turn = np.linalg.svd(axes, full_matrices=False)
    whitened = wanted @ turn.T / sizes
    ratios, directions = np.linalg.eigh(whitened.T @ whitened)
    return (directions * np.sqrt((ratios - 1).clip(0))).T * sizes @ turn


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
