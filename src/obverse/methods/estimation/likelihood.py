"""The chance that each observed decision is taken among its rivals, and the weights that raise it.

A case is a logit choice or, with the chance `share`, an outlier: a choice made at random. In the
logit, a rival's loss is divided by its distance from the observed decision to the power `power`.
At 0 that is the multinomial logit. At 1 the noise grows with the distance, as it does when the
weights themselves vary between decisions.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from obverse.core.arrays import Matrix, Vector
from obverse.methods.estimation.allowed_cone import AllowedCone
from obverse.methods.estimation.rival_sets import RivalSets, Softmax

# A beta prior on the share of outliers, as cases seen before the study.
PRIOR_OUTLIERS, PRIOR_OTHERS = 0.5, 4.0
FIRST_SHARE = 0.05
_SAMPLE_ROWS = 40_000


@dataclass(frozen=True)
class LogitModel:
    """A point `u` with the rest of the likelihood's unknowns. `prior` is the strength of that on u.

    That prior is a Student t. It draws each weight towards 0 in proportion to the size of all of
    them, so it restrains a rarely seen feature and still lets clean data be sharp.
    """

    u: Vector
    share: float = FIRST_SHARE
    power: float = 0.0
    prior: float = 1.0


class Likelihood:
    """The negative logarithm of the posterior, over `u` and then the log-odds of any share."""

    def __init__(self, sets: RivalSets, model: LogitModel) -> None:
        self.sets, self.model = sets, model

    @cached_property
    def factors(self) -> Vector | None:
        if not self.model.power:
            return None
        return np.where(self.sets.lengths > 0, self.sets.lengths, 1.0) ** -self.model.power

    @cached_property
    def _at_random(self) -> Vector:
        return -np.log1p(self.sets.counts)

    @property
    def point(self) -> Vector:
        u, share = self.model.u, self.model.share
        return np.append(u, np.log(share / (1 - share))) if share else u

    def at(self, point: Vector) -> LogitModel:
        size = len(self.model.u)
        share = float(1 / (1 + np.exp(-point[size].clip(-30, 30)))) if self.model.share else 0.0
        return replace(self.model, u=point[:size], share=share)

    def appeal(self, u: Vector) -> Vector:
        appeal = self.sets.rows @ -u
        return appeal if self.factors is None else appeal * self.factors

    def by_case(self, model: LogitModel) -> tuple[Vector, Vector]:
        """Return each case's log-likelihood, and the chance that it is an outlier."""
        return self._mix(self._softmax(model.u)[0], model.share)

    def __call__(self, point: Vector) -> tuple[float, Vector]:
        sets, model, weights = self.sets, self.at(point), self.sets.case_weights
        u, share, size = model.u, model.share, len(model.u)
        surprise, odds, totals = self._softmax(u)
        likelihood, outlier = self._mix(surprise, share)
        odds = odds * sets.each_row(weights * (1 - outlier) / totals)
        pull = (odds if self.factors is None else odds * self.factors) @ sets.rows
        spread = 1 + u @ u / size
        value = model.prior * size / 2 * np.log(spread) - weights @ likelihood
        gradient = model.prior * u / spread - pull
        if not share:
            return float(value), gradient
        value -= PRIOR_OUTLIERS * np.log(share) + PRIOR_OTHERS * np.log1p(-share)
        seen = weights.sum() + PRIOR_OUTLIERS + PRIOR_OTHERS
        return float(value), np.append(gradient, share * seen - weights @ outlier - PRIOR_OUTLIERS)

    def information(self) -> Matrix:
        """Return the Hessian in `u` as it would be if the outliers were known."""
        model, sets = self.model, self.sets
        weights = sets.case_weights * (1 - self.by_case(model)[1] if model.share else 1)
        ridge = model.prior / (1 + model.u @ model.u / len(model.u))
        hessian = sets.information(self._softmax(model.u), weights, self.factors)
        return hessian + ridge * np.eye(len(model.u))

    def maximise(self, domain: AllowedCone, tolerance: float) -> LogitModel:
        """Climb from the present model. A large table takes its first steps on a sample."""
        model = self.model
        if (sample := self.sets.sample(_SAMPLE_ROWS)) is not self.sets:
            boost = replace(model, prior=model.prior * len(self.sets.rows) / _SAMPLE_ROWS)
            rough = Likelihood(sample, boost)._climb(domain, max(tolerance, 0.3), sample)
            model = replace(rough, prior=model.prior)
        return Likelihood(self.sets, model)._climb(domain, tolerance, sample)

    def _climb(self, domain: AllowedCone, tolerance: float, sample: RivalSets) -> LogitModel:
        size, point = len(self.model.u), self.point
        hessian = np.eye(len(point)) * (1 + self.model.share * self.sets.case_weights.sum())
        hessian[:size, :size] = Likelihood(sample, self.model).information()
        return self.at(domain.minimise(self, point, hessian, tolerance))

    def _softmax(self, u: Vector) -> Softmax:
        """The last is kept with the table, as a climb starts and ends with several uses of it."""
        kept, key = self.sets.memo, (self.model.power, u.tobytes())
        if key not in kept:
            kept.clear()
            kept[key] = self.sets.softmax(self.appeal(u))
        return kept[key]

    def _mix(self, surprise: Vector, share: float) -> tuple[Vector, Vector]:
        if not share:
            return -surprise, np.zeros(len(surprise))
        at_random = np.log(share) + self._at_random
        likelihood = np.logaddexp(np.log1p(-share) - surprise, at_random)
        return likelihood, np.exp(at_random - likelihood)
