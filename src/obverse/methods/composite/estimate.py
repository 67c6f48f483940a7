"""The weights that maximise the composite likelihood, and how sure they are."""

from dataclasses import replace

import numpy as np

from obverse.core.arrays import Mask, Matrix, Vector, root_mean_squares
from obverse.core.errors import InputError
from obverse.core.record import Estimate
from obverse.core.rivals import Rivals
from obverse.engine.evidence import MethodResult, Steps
from obverse.engine.nearest import Nearest
from obverse.engine.separator import Separator
from obverse.engine.space import Space
from obverse.methods.composite import findings
from obverse.methods.composite.likelihood import (
    Comparisons,
    Composite,
    WeightPrior,
    information,
    maximise,
    surprise,
    weighed,
)
from obverse.methods.composite.table import Alternatives
from obverse.methods.estimation.allowed_cone import AllowedCone

NAME = "composite"
# The prior's width in the logarithm of a weight: around today's, and with nothing but its sign.
_NEAR_TODAY, _WIDE = 1.0, 2.5
# A feature's prior weight is set by this quantile of its changes, which is near one step.
_STEP_QUANTILE = 0.02
# A row that is known to lose is given this many times the usual length.
_EXACT_LENGTH = 10.0
_FACTORS = np.exp(np.linspace(-8, 8, 33))
# A weight is bounded on a side if a hundredfold move that way costs this much log-likelihood.
_BOUNDED = 2.0
_LEAST_FIXED = 1e-3
_MOST_SPREAD_FEATURES = 500


class CompositeEstimation:
    """Fits the table as it stands. `cost` is the latest estimate, or else the prior's centre.

    `losers` are rivals from outside the table, which some weights are known to beat all at once.
    """

    def __init__(
        self, separator: Separator, table: Alternatives, today: Nearest | None, losers: Rivals
    ) -> None:
        self._separator, self._table, self._today = separator, table, today
        self._losers = losers
        self._case_weights = separator.study.case_weights
        self._prepare()
        first = np.where(self._prior.centre != 0, self._prior.centre, 1.0)
        self.cost = self._space.cost(self._domain.inside(first, 0.01))

    def steps(self) -> Steps[MethodResult]:
        """Find any alternatives that depend on the weights, and then return the estimate."""
        for round_ in range(0 if len(self._losers) else self._table.rounds):
            self._table.refine(self.cost, round_)
            self._fit()
            evidence = self._separator.begin(self.cost)
            yield MethodResult(evidence, estimate=Estimate(NAME), today=self._today)
        self._fit()
        failed = findings.failed_plans(self._comparisons, self._model, len(self._case_weights))
        if failed.any():
            self._case_weights = self._case_weights * ~failed
            self._fit()
        yield (result := self._described(failed))
        return result

    def _prepare(self) -> None:
        """Scale the features by their changes, and state the prior and the limits on that scale."""
        table, region, today = self._table, self._separator.region, self._today
        self._seen = np.asarray(table.change.any(axis=0))
        sizes = np.where(self._seen, root_mean_squares(table.change), region.space.sizes)
        self._space = space = Space(region.names, region.allowed, sizes, region.space.sign)
        sample = np.abs(table.change[:: 1 + len(table.change) // 50_000].T)
        steps = [
            np.quantile(column[column > 0], _STEP_QUANTILE) if column.any() else size
            for column, size in zip(sample, sizes, strict=True)
        ]
        signs = np.where(table.signs, table.signs, space.sign * region.allowed.nonnegative)
        centre = space.point(signs / np.sqrt(steps * sizes) if today is None else today.cost)
        if space.has_fixed:
            centre[-1] = abs(centre[-1]) or 1.0
        centre /= np.median(np.abs(centre[centre != 0])) if centre.any() else 1.0
        widths = np.where((centre != 0) & (today is not None), _NEAR_TODAY, _WIDE)
        self._prior = WeightPrior(centre, widths)
        asked = np.vstack([space.sign_rows(), space.project(region.limits)])
        for limits in (np.vstack([asked, space.project(table.limits)]), asked):
            domain = AllowedCone.of(limits)
            if domain is not None and (not space.has_fixed or domain.centre[-1] > 0):
                self._domain = domain
                return
        raise InputError("The limits on the weights leave only 0, which explains nothing.")

    def _fit(self) -> None:
        self._prepare()
        table, space = self._table, self._space
        kept = table.cheapest(self.cost) & (self._case_weights[table.case] > 0)
        losers, more = self._losers, np.ones(len(self._losers), np.intp)
        rows = space.project(np.vstack([table.change[kept], losers.change]))
        exact, case = (
            np.append(table.exact[kept], more > 0),
            np.append(table.case[kept], losers.case),
        )
        if exact.any():
            lengths = np.linalg.norm(rows, axis=1).clip(1e-300)
            rows[exact] *= (_EXACT_LENGTH * np.median(lengths) / lengths[exact])[:, None]
        kinds, kind = np.unique(np.append(table.kinds[kept], 0 * more), return_inverse=True)
        counts = np.append(table.counts[kept], more) * self._case_weights[case]
        self._kept, self._comparisons = kept, Comparisons(rows, counts, case, kind)
        first = self._domain.inside(0.3 * self._prior.centre, 0.01)
        start = Composite(
            first, np.log(0.3), np.zeros(len(self._case_weights)), np.zeros(len(kinds))
        )
        self._model = maximise(self._comparisons, self._prior, self._domain, start)
        self._model = replace(self._model, u=self._nearest_to_prior(self._model))
        self.cost = self._cost_at(self._model.u)

    def _nearest_to_prior(self, model: Composite) -> Vector:
        """Move along each mix that no row changes, to where the ratios to the prior are least.

        The prior's heavy tails would rather put one weight far out, and the others in place.
        """
        u, centre = model.u, self._prior.centre * np.exp(model.level)
        for mix in findings.unchanged_mixes(self._comparisons.rows):
            used = mix != 0
            if (signed := used & (centre != 0)).any():
                # The best lies near a point where some weight is a modest multiple of its centre.
                wanted = np.outer(np.exp(np.linspace(-6, 6, 49)), centre[signed])
                points = u + np.outer(np.append((wanted - u[signed]) / mix[signed], 0.0), mix)
                points = points[(points @ self._domain.limits.T >= 0).all(axis=1)]
                ratios = np.arcsinh(1e3 * points[:, signed] / centre[signed]) - np.arcsinh(1e3)
                if len(points) and self._domain.basis.shape[1] == len(u):
                    u = points[np.square(ratios).sum(axis=1).argmin()]
        return u

    def _cost_at(self, u: Vector) -> Vector:
        is_held = self._space.has_fixed and u[-1] < _LEAST_FIXED * np.linalg.norm(u)
        if is_held or self._separator.region.rules.set_scale:
            u = self._domain.inside(u, _LEAST_FIXED / (1 if is_held else 10))
        return self._space.cost(u if u.any() else self._domain.inside(np.ones(len(u))))

    def _described(self, failed: Mask) -> MethodResult:
        separator, space, model = self._separator, self._space, self._model
        table = weighed(self._comparisons, model)
        u, is_floored, is_capped = self._along_each_weight(table)
        sharp = self._cost_at(u)
        # On today's scale, a weight that nothing tests comes back as it was.
        factor = 1.0 if self._today is None else self._factor_to_today()
        self.cost = sharp * factor
        names = np.array(separator.study.feature_names)[space.free]
        tested = self._seen[space.free]
        found = findings.describe(
            separator.study, self._table, self._kept, self._comparisons, model, self.cost, failed
        )
        found = replace(
            found,
            at_least=tuple(names[tested & (is_floored & ~is_capped)[: len(names)]].tolist()),
            at_most=tuple(names[tested & (is_capped & ~is_floored)[: len(names)]].tolist()),
        )
        axes = self._sandwich(table) * np.where(model.u != 0, u / np.where(model.u, model.u, 1), 1)
        spread = np.array([space.sign * space.cost(axis) for axis in axes]).reshape(-1, len(sharp))
        estimate = Estimate(NAME, sharpness=1 / factor, findings=found, spread=spread * factor)
        evidence = separator.begin(self.cost)
        return MethodResult(evidence, None, estimate, failed.astype(float), self._seen, self._today)

    def _factor_to_today(self) -> float:
        assert self._today is not None
        own, centre = self._space.point(self._today.cost), self._prior.centre
        if not (known := own != 0).any():
            return 1.0
        return float(np.median(np.abs(own[known] / centre[known])) / np.exp(self._model.level))

    def _along_each_weight(self, table: Comparisons) -> tuple[Vector, Mask, Mask]:
        """Return the weights, and whether the plans bound the size of each from below, and above.

        A weight with no bound above has its mode just over its floor, where a new plan would soon
        break it. Its median is safer.
        """
        u, level = self._model.u.copy(), self._model.level
        is_floored, is_capped = np.zeros((2, len(u)), bool)
        for k in np.flatnonzero(u).tolist():
            rows = table[table.rows[:, k] != 0]
            margins, own = rows.rows @ u, rows.rows[:, k] * u[k]

            def loss(factor: float) -> float:
                return float(rows.counts @ surprise(margins + (factor - 1) * own)[0])  # noqa: B023

            is_floored[k], is_capped[k] = (loss(f) > loss(1) + _BOUNDED for f in (0.01, 100))
            if is_capped[k] or not is_floored[k] or k == len(self._space.free):
                continue
            scaled = (np.where(np.arange(len(u)) == k, f * u, u) for f in _FACTORS)
            losses = np.array(
                [
                    loss(f) + self._prior.at(v, level)[0]
                    for f, v in zip(_FACTORS, scaled, strict=True)
                ]
            )
            mass = np.exp(losses.min() - losses).cumsum()
            raised = np.where(
                np.arange(len(u)) == k, u * _FACTORS[np.searchsorted(mass, mass[-1] / 2)], u
            )
            if np.allclose(self._domain.inside(raised, 0.0), raised):
                u = raised
        return u, is_floored, is_capped

    def _sandwich(self, table: Comparisons) -> Matrix:
        """Return axes for the error in `u`, from the spread between cases and from the prior.

        The comparisons of one plan are not independent, so each case is left out in turn, by one
        Newton step. With few cases, the likelihood's own curvature stands in.
        """
        model, size = self._model, len(self._model.u)
        if size > _MOST_SPREAD_FEATURES:
            return np.empty((0, size))
        hessian = information(table, self._prior, model)
        prior = information(table[:0], self._prior, model)
        inverse, cases = np.linalg.pinv(hessian, hermitian=True), np.unique(table.case)
        pulls = table.rows * (table.counts * surprise(table.rows @ model.u)[1])[:, None]
        mean = pulls.sum(axis=0) / max(1, len(cases))
        covariance = inverse @ prior @ inverse + inverse / max(1, len(cases)) ** 2
        for case in cases.tolist() if len(cases) > 1 else ():
            own = table.case == case
            others = hessian - information(table[own], self._prior, model) + prior
            step = np.linalg.pinv(others, hermitian=True)[:, :size] @ (
                pulls[own].sum(axis=0) - mean
            )
            covariance += np.outer(step, step)
        sizes, axes = np.linalg.eigh(covariance[:size, :size])
        basis = self._domain.basis
        return (axes * np.sqrt(sizes.clip(0))).T @ basis @ basis.T
