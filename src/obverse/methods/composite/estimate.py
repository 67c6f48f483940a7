"""The weights that maximise the composite likelihood, and how sure they are."""

from dataclasses import replace
from functools import partial

import numpy as np

from obverse.core.arrays import Mask, Vector, root_mean_squares
from obverse.core.errors import InputError
from obverse.core.record import Estimate, Spread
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
    maximise,
    weighed,
)
from obverse.methods.composite.mean import posterior_mean
from obverse.methods.composite.missing_rules import matches_any, missing_rules
from obverse.methods.composite.table import Alternatives
from obverse.methods.estimation.allowed_cone import AllowedCone

NAME = "composite"
# The prior's width in the logarithm of a weight: around today's, and with nothing but its sign.
_NEAR_TODAY, _WIDE = 1.0, 2.5
# This quantile of a feature's changes is a small one. A count seldom changes by more than so many.
_SMALL_CHANGE, _MOST_COUNTED = 0.02, 100
# A row that is known to lose is given this many times the usual length.
_EXACT_LENGTH = 10.0
_LEAST_FIXED = 1e-3
# A weight is vague if its 95% interval reaches this many times its value.
_VAGUE = 10.0


class CompositeEstimation:
    """Fits the table as it stands. `cost` is the latest estimate, or else the prior's centre.

    `losers` are rivals from outside the table, which some weights are known to beat all at once.
    """

    def __init__(
        self, separator: Separator, table: Alternatives, today: Nearest | None, losers: Rivals
    ) -> None:
        self._separator, self._table, self._today = separator, table, today
        self._losers = losers
        self._passed_up: dict[str, int] = {}
        # Rows that are known to lose, and that the weights are held to.
        self._certain = table.change[:0]
        self._shown_signs = np.zeros(len(table.signs))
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
        margins = self._model.margins(self._comparisons)[: self._kept.sum()]
        self._passed_up = missing_rules(self._table, self._kept, margins)
        if self._passed_up:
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
        steps, counts = np.transpose(list(map(_step, sample, sizes, strict=True)))
        signs = np.where(table.signs, table.signs, space.sign * region.allowed.nonnegative)
        signs = np.where(signs, signs, self._shown_signs)
        centre = space.point(signs / steps if today is None else today.cost)
        if space.has_fixed:
            centre[-1] = abs(centre[-1]) or 1.0
        centre /= np.median(np.abs(centre[centre != 0])) if centre.any() else 1.0
        widths = np.where((centre != 0) & (today is not None), _NEAR_TODAY, _WIDE)
        self._prior = WeightPrior(
            centre, widths, np.append(counts[space.free], [0] * space.has_fixed) > 0
        )
        asked = np.vstack([space.sign_rows(), space.project(region.limits)])
        shown = np.vstack([asked, space.project(table.limits)])
        for limits in (np.vstack([shown, space.project(self._certain)]), shown, asked):
            domain = AllowedCone.of(limits)
            if domain is not None and (not space.has_fixed or domain.centre[-1] > 0):
                self._domain = domain
                return
        raise InputError("The limits on the weights leave only 0, which explains nothing.")

    def _fit(self) -> None:
        table = self._table
        # Flows that are optimal say more than all the other moves, which could yet outvote them.
        if not table.exact.all() and (table.change[table.exact] @ self.cost > 0).all():
            self._certain = table.change[table.exact]
        self._prepare()
        space = self._space
        moves = table.counts
        if self._passed_up:
            moves = table.counts_without(partial(matches_any, self._passed_up))
        kept = table.cheapest(self.cost) & (moves * self._case_weights[table.case] > 0)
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
        counts = np.append(moves[kept], more) * self._case_weights[case]
        self._kept, self._comparisons = kept, Comparisons(rows, counts, case, kind)
        first = self._domain.inside(0.3 * self._prior.centre, 0.01)
        start = Composite(
            first, np.log(0.3), np.zeros(len(self._case_weights)), np.zeros(len(kinds))
        )
        if self._today is None and not self._prior.centre.all():
            start = maximise(self._comparisons, self._prior, self._domain, start, 1)
            # Along a mix that no row changes, the plans show no sign.
            mixed = findings.unchanged_mixes(rows).any(axis=0)
            shown = np.where(mixed, space.point(np.full(len(self.cost), space.sign)), start.u)
            self._shown_signs = np.sign(space.cost(shown * (mixed | (np.abs(start.u) > 1))))
            self._prepare()
        self._model = maximise(self._comparisons, self._prior, self._domain, start)
        self.cost = self._cost_at(self._model.u)

    def _cost_at(self, u: Vector) -> Vector:
        is_held = self._space.has_fixed and u[-1] < _LEAST_FIXED * np.linalg.norm(u)
        if is_held or self._separator.region.rules.set_scale:
            u = self._domain.inside(u, _LEAST_FIXED / (1 if is_held else 10))
        return self._space.cost(u if u.any() else self._domain.inside(np.ones(len(u))))

    def _described(self, failed: Mask) -> MethodResult:
        separator, space, model = self._separator, self._space, self._model
        table = weighed(self._comparisons, model)
        mean = posterior_mean(
            table,
            self._prior,
            self._domain,
            model,
            is_today=self._today is not None,
            has_fixed=space.has_fixed,
            # Rivals that were solved for around the mode say little of weights further off.
            keeps_mode=bool(self._table.exact.any()),
        )
        sharp, is_floored, is_capped = self._cost_at(mean.u), mean.is_floored, mean.is_capped
        # On today's scale, a weight that nothing tests comes back as it was.
        factor = 1.0 if self._today is None else self._factor_to_today(mean.level)
        self.cost = sharp * factor
        names = np.array(separator.study.feature_names)[space.free]
        tested = self._seen[space.free]
        errors = 2 * np.linalg.norm(mean.spread.axes, axis=0)
        is_vague = (errors > np.log(_VAGUE)) & (is_floored == is_capped)
        found = replace(
            findings.describe(separator.study, self._table, self.cost, failed),
            passed_up=self._passed_up,
            at_least=tuple(names[tested & (is_floored & ~is_capped)[: len(names)]].tolist()),
            at_most=tuple(names[tested & (is_capped & ~is_floored)[: len(names)]].tolist()),
            vague=tuple(names[tested & is_vague[: len(names)]].tolist()),
        )
        spread = self._by_feature(mean.spread, factor)
        estimate = Estimate(NAME, sharpness=1 / factor, spread=spread)
        evidence, outliers = separator.begin(self.cost), failed.astype(float)
        return MethodResult(
            evidence, None, estimate, outliers, self._seen, self._today, findings=found
        )

    def _by_feature(self, spread: Spread, factor: float) -> Spread:
        free, sizes = self._space.free, self._space.sizes
        bends, axes = np.ones(len(sizes)), np.zeros((len(spread.axes), len(sizes)))
        bends[free] = factor * spread.bends[: len(free)] / sizes[free]
        axes[:, free] = spread.axes[:, : len(free)]
        return Spread(int(np.append(free, 0)[spread.reference]), bends, axes)

    def _factor_to_today(self, level: float) -> float:
        assert self._today is not None
        own, centre = self._space.point(self._today.cost), self._prior.centre
        if not (known := own != 0).any():
            return 1.0
        return float(np.median(np.abs(own[known] / centre[known])) / np.exp(level))


def _step(changes: Vector, size: float) -> tuple[float, bool]:
    """Return how much of a feature the prior prices like any other, and whether it is a count.

    For a count that is its unit, and otherwise it lies between a small change and a typical one.
    """
    if not len(changes := changes[changes > 0]):
        return size, False
    units = changes / changes.min()
    if size <= _MOST_COUNTED * changes.min() and np.allclose(units, units.round()):
        return float(changes.min()), True
    return float(np.sqrt(size * np.quantile(changes, _SMALL_CHANGE))), False
