"""The likelihood for a planner whose weights vary from case to case: a random-coefficients probit.

Each case draws its own weights from a normal law about `u`, and takes the best decision under them
or, with the chance `share`, one at random. A larger weight varies more. Unlike a logit, this does
not count similar rivals twice, so it depends less on which of them were found.
"""

from dataclasses import replace

import numpy as np

from obverse.core.arrays import Matrix, Vector
from obverse.methods.estimation.allowed_cone import AllowedCone
from obverse.methods.estimation.likelihood import Likelihood, LogitModel
from obverse.methods.estimation.rival_sets import RivalSets

# The share of the variance that is in proportion to each weight's square. The rest is even.
_PROPORTIONAL = 0.95
# The strength of the prior on the weights, as a share of the logit's.
_PRIOR = 0.3
# The work grows with the cube of a case's rivals, and the distant ones hardly change its chance.
_MOST_RIVALS = 16
_CHOICE_ROWS = 20_000
# A probit that has to call more of the cases outliers does not describe the planner.
MOST_OUTLIERS = 1 / 3
_TOLERANCE = 0.05


class ProbitLikelihood(Likelihood):
    """It has the logit's priors, and always a share of outliers."""

    name = "probit"

    def by_case(self, model: LogitModel) -> tuple[Vector, Vector]:
        return self._mix(-self._log_chances(model.u)[0], model.share)

    def __call__(self, point: Vector) -> tuple[float, Vector]:
        model, weights = self.at(point), self.sets.case_weights
        logs, slopes = self._log_chances(model.u)
        likelihood, outlier = self._mix(-logs, model.share)
        value, gradient = self._priors()(point)
        pull = np.append(weights * (1 - outlier) @ slopes, weights @ (outlier - model.share))
        return value - float(weights @ likelihood), gradient - pull

    def information(self) -> Matrix:
        """Return the outer product of the cases' scores, with the prior's curvature."""
        logs, slopes = self._log_chances(self.model.u)
        scores = slopes * (1 - self._mix(-logs, self.model.share)[1])[:, None]
        return scores.T * self.sets.case_weights @ scores + self._priors().information()

    def maximise(self, domain: AllowedCone, tolerance: float) -> LogitModel:
        hessian = np.eye(len(self.point)) * (1 + self.model.share * self.sets.case_weights.sum())
        hessian[:-1, :-1] = self.information()
        return self.at(domain.minimise(self, self.point, hessian, tolerance))

    def _priors(self) -> Likelihood:
        """Return the logit's posterior when no case counts."""
        sets = self.sets
        nothing = RivalSets(sets.rows[:1], sets.cases[:1], np.ones(1, np.intp), np.zeros(1))
        return Likelihood(nothing, replace(self.model, prior=_PRIOR * self.model.prior))

    def _log_chances(self, u: Vector) -> tuple[Vector, Matrix]:
        """Return the log chance that each case's own weights take its decision, and its slope."""
        from obverse.methods.estimation.orthants import log_chances

        typical = u @ u / len(u) + 1e-12
        squares = u**2 / typical
        variances = 1 - _PROPORTIONAL + _PROPORTIONAL * squares
        spreads = np.sqrt(variances)
        rows = self.sets.rows * spreads
        rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows)).clip(1e-300)[:, None]
        logs, by_mean, by_spread = log_chances(rows, self.sets.counts, u / spreads)
        by_square = by_spread * (_PROPORTIONAL / variances)
        by_square -= (by_square @ squares / len(u))[:, None]
        return logs, by_mean / spreads + by_square * (u / typical)


def closest(sets: RivalSets, u: Vector) -> RivalSets:
    """Return the rivals of each case that the least turn of `u` would make win."""
    order = np.lexsort((sets.rows @ u / sets.lengths.clip(1e-300), sets.each_row(sets.starts)))
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order)) - sets.each_row(sets.starts)
    return sets.of_rows((ranks < _MOST_RIVALS) & (sets.lengths > 0))


def fit_probit(sets: RivalSets, logit: LogitModel, domain: AllowedCone) -> ProbitLikelihood:
    """Return the probit at its maximum, starting from a logit's. `sets` are the `closest`."""
    # A logit's noise is about twice as wide as a standard normal.
    factor = float(np.median(sets.lengths)) ** (1 - logit.power) / 2
    start = replace(logit, u=logit.u * factor, power=0.0)
    return ProbitLikelihood(sets, ProbitLikelihood(sets, start).maximise(domain, _TOLERANCE))


def gains(sets: RivalSets, probit: LogitModel, logit: LogitModel) -> Vector:
    """Return by how much the probit raises each case's log-likelihood."""
    ahead = ProbitLikelihood(sets, probit).by_case(probit)[0]
    return ahead - Likelihood(sets, logit).by_case(logit)[0]


def has_enough_cases(sets: RivalSets) -> bool:
    """With hardly more cases than weights, any likelihood fits, and none can be told the better."""
    moved = np.maximum.reduceat(sets.lengths, sets.starts) > 0
    return bool(moved.sum() > 2 * sets.rows.shape[1])


def better_probit(
    sets: RivalSets, logit: LogitModel, domain: AllowedCone
) -> ProbitLikelihood | None:
    """Return the probit at its maximum, if it fits the cases better than this logit."""
    if not has_enough_cases(sets):
        return None
    sets = closest(sets, logit.u)
    probit = fit_probit(sample := sets.sample(_CHOICE_ROWS), logit, domain)
    gain = sample.case_weights @ gains(sample, probit.model, logit)
    if not (gain > 0 and probit.model.share <= MOST_OUTLIERS):
        return None
    if sample is sets:
        return probit
    return ProbitLikelihood(sets, ProbitLikelihood(sets, probit.model).maximise(domain, _TOLERANCE))
