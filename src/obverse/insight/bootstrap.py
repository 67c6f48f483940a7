"""An estimate made again on randomly weighted cases, with its choice of a loss made again too."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from obverse.core.arrays import Matrix, Vector
from obverse.core.record import Estimate
from obverse.engine.separator import Separator
from obverse.engine.space import Space
from obverse.methods.estimation import perturbed, probit
from obverse.methods.estimation.allowed_cone import AllowedCone
from obverse.methods.estimation.likelihood import Likelihood
from obverse.methods.estimation.losses import Loss, MaxMarginLoss, MixtureLoss, SuboptimalityLoss
from obverse.methods.estimation.perturbed import PerturbedLoss
from obverse.methods.estimation.probit import ProbitLikelihood
from obverse.methods.estimation.rival_sets import RivalSets

_RESAMPLES, _MOST_ROWS, _TOLERANCE = 60, 10_000, 0.1
_HINGES: dict[str, type[Loss]] = {loss.name: loss for loss in (MaxMarginLoss, SuboptimalityLoss)}
# The share of beaten cases also moves by about this much with the rivals that were found.
_BEATEN_ERROR = 0.02

# A loss's name, and its kind of noise.
Kind = tuple[str, float]


@dataclass
class Bootstrap:
    """Cases keep their rivals, so the spread between cases includes that between their rivals."""

    sets: RivalSets
    space: Space
    domain: AllowedCone
    estimate: Estimate
    is_listed: bool

    def __post_init__(self) -> None:
        self.sets = replace(self.sets, cases=np.arange(len(self.sets.cases)))
        self._part = self.sets.sample(_MOST_ROWS)

    def turns(self, moves: Matrix, separator: Separator | None) -> tuple[Matrix, Matrix]:
        """Return how each resample turns the weights, along `moves`.

        The first turn is under the estimate's own loss, and the second is from there to the fit
        under the loss that the resample would choose.
        """

        def direction(kind: Kind, factors: Vector) -> Vector:
            if separator is not None:
                separator.check_clock()
            point = self._refit(kind, factors) @ moves
            return point / (np.linalg.norm(point) or 1.0)

        own, kept, chosen = (self.estimate.loss, self.estimate.power), [], []
        for kind, factors in self._resamples():
            kept.append(direction(own, factors))
            chosen.append(kept[-1] if kind == own else direction(kind, factors))
        return kept - direction(own, np.ones(len(self.sets.cases))), np.subtract(chosen, kept)

    def _resamples(self) -> Iterator[tuple[Kind, Vector]]:
        """Yield a factor on each case's weight, and the loss that would be chosen under them."""
        rng, weights = np.random.default_rng(0), self.sets.case_weights
        # A case that counts as three is drawn three times.
        draws = weights.clip(1)
        for _ in range(_RESAMPLES):
            factors = rng.gamma(draws) / draws
            yield self._chosen(weights * factors, rng), factors

    def _chosen(self, weights: Vector, rng: np.random.Generator) -> Kind:
        if self.estimate.loss in _HINGES:
            return self.estimate.loss, 0.0
        if not self.is_listed:
            limit = 1 - perturbed.FEW_UNBEATEN
            if self.estimate.loss == PerturbedLoss.name:
                # The fit passed the limit at some step, if not on its last rivals.
                limit = min(limit, np.average(self._beaten, weights=self.sets.case_weights))
            if np.average(self._beaten, weights=weights) > rng.normal(limit, _BEATEN_ERROR):
                return PerturbedLoss.name, 0.0
        totals = {kind: weights @ by_case for kind, by_case in self._log_likelihoods.items()}
        return max(totals, key=totals.__getitem__)

    def _refit(self, kind: Kind, factors: Vector) -> Vector:
        name, fitted = kind[0], self.sets
        if name == PerturbedLoss.name:
            fitted = fitted.sample(perturbed.MOST_ROWS)
        # A large table is fitted on a sample, whose weights vary less to make up for its size.
        factors = 1 + (factors - 1) * min(1, np.sqrt(len(self._part.cases) / len(fitted.cases)))

        def weighted(sets: RivalSets) -> RivalSets:
            return replace(sets, case_weights=sets.case_weights * factors[sets.cases])

        if name in _HINGES:
            loss = _HINGES[name](self.space)
            return loss.minimise(weighted(self._part), self.domain, final=False)
        if name == PerturbedLoss.name:
            again = PerturbedLoss(self.space)
            again.u = self._perturbed
            return again.minimise(weighted(self._part), self.domain, final=True)
        start = self._likelihoods[kind]
        return type(start)(weighted(start.sets), start.model).maximise(self.domain, _TOLERANCE).u

    @cached_property
    def _perturbed(self) -> Vector:
        loss = PerturbedLoss(self.space)
        loss.minimise(self._part, self.domain, final=True)
        return loss.u

    @cached_property
    def _logit(self) -> MixtureLoss:
        loss = MixtureLoss(self.space)
        loss.minimise(self._part, self.domain, final=True)
        return loss

    @cached_property
    def _beaten(self) -> Vector:
        assert self._logit.model is not None
        return perturbed.beaten(self.sets, self._logit.model.u).astype(float)

    @cached_property
    def _likelihoods(self) -> dict[Kind, Likelihood]:
        """Each that the default chooses among, at its maximum."""
        part, best = self._part, self._logit.model
        assert best is not None
        found = {(MixtureLoss.name, m.power): Likelihood(part, m) for m in self._logit.models}
        is_own = self.estimate.loss == ProbitLikelihood.name
        if is_own or (not self.is_listed and probit.has_enough_cases(self.sets)):
            fitted = probit.fit_probit(probit.closest(part, best.u), best, self.domain)
            if is_own or fitted.model.share <= probit.MOST_OUTLIERS:
                found[fitted.name, 0.0] = fitted
        return found

    @cached_property
    def _log_likelihoods(self) -> dict[Kind, Vector]:
        """Choosing by these, with no new fit of each, is the RELL bootstrap."""
        found, best = {}, self._logit.model
        assert best is not None
        for kind, likelihood in self._likelihoods.items():
            if isinstance(likelihood, ProbitLikelihood):
                closest = probit.closest(self.sets, best.u)
                found[kind] = Likelihood(self.sets, best).by_case(best)[0]
                found[kind][closest.cases] += probit.gains(closest, likelihood.model, best)
            else:
                found[kind] = Likelihood(self.sets, likelihood.model).by_case(likelihood.model)[0]
        return found
