"""The default method: cutting planes at the analytic centre.

Each solve under trial weights either confirms an observation or finds a rival that beats it. A
rival is a linear cut on the weights. Move to the centre of the weights that survive all the cuts,
and stop when one pass over the observations finds no more.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from obverse.core.challenge import Outcome, Query
from obverse.core.comparison import are_mostly_edits
from obverse.core.errors import InputError
from obverse.engine import rational
from obverse.engine.evidence import Evidence, MethodResult, Steps, Stop
from obverse.engine.nearest import Nearest
from obverse.engine.separator import Separator
from obverse.engine.ties import find_loser, find_trial_ties, prove_unique
from obverse.engine.warm_start import resume
from obverse.methods.composite.table import has_small_alternatives
from obverse.methods.fitter import EstimatingFitter
from obverse.methods.untaken import editors_cost

if TYPE_CHECKING:
    from obverse.methods.composite.search import BigPlans

_SIZE_PROBES = 4


@dataclass(frozen=True, kw_only=True)
class CuttingPlanes(EstimatingFitter):
    """The default: cutting planes at the analytic centre, and an estimate if no weights are exact.

    Parameters
    ----------
    nearest
        Whether to return, of the weights that fit, the very nearest to `today`.
    within
        The share, such as 0.02, within which the decisions are known to be optimal.
    """

    nearest: bool = False

    name = "centre"

    def search(self, separator: Separator) -> Steps[MethodResult]:
        if (today := separator.today) is not None:
            today.least = self.nearest
            if not self.nearest:
                today.move_to(editors_cost(separator, today))
        elif self.nearest:
            raise InputError("nearest needs today's weights: give today= (--today).")
        if not self.within and (big := big_plans(separator, today)) is not None:
            if (yield from big.first_look()):
                return (yield from big.refuted())
            result, is_tied = yield from big.while_proving(decide(separator, today))
            # A tie that holds only because some feature is ignored explains nothing.
            is_tied = is_tied and not big.drops_a_feature(result.evidence.cost)
            if result.refutation is None or is_tied:
                return big.described(result)
            return (yield from big.refuted())
        result, is_tied = yield from _cut_or_sharpen(separator, today)
        if result.refutation is None:
            return result
        from obverse.methods.estimation.default import estimate

        return replace((yield from estimate(separator, result, is_tied, self.within)), today=today)


# The last weights tried, and whether they make every decision optimal although none are exact.
Decision = tuple[MethodResult, bool]


def big_plans(separator: Separator, today: Nearest | None) -> BigPlans | None:
    start = separator.settings.start
    if not has_small_alternatives(separator.study) or (
        start and start.record.clearance is not None
    ):
        return None
    from obverse.methods.composite.search import BigPlans

    big = BigPlans(separator, today)
    return big if big.is_informative else None


def _cut_or_sharpen(separator: Separator, today: Nearest | None) -> Steps[Decision]:
    try:
        return (yield from decide(separator, today, reuse=today is None))
    except Stop as stop:
        if stop.reason not in ("solve_limit", "unproved") or stop.proved > len(separator.study) / 2:
            raise
    from obverse.methods.estimation.default import sharpen

    sharpen(separator)
    return (yield from _cut(separator, today))


def decide(
    separator: Separator, today: Nearest | None = None, reuse: bool = False
) -> Steps[Decision]:
    """Find weights that are exact, or else optimal, or else that there are none.

    With `reuse`, the weights of an earlier fit serve if they are still exact.
    """
    whole, start = rational.applies(separator), separator.settings.start
    kept = start and (yield from resume(separator, start, reuse))
    if kept and (not whole or rational.confirms(separator.study, kept.cost)):
        return MethodResult(kept), False
    if today is not None and today.is_allowed:
        evidence = separator.begin(today.cost)
        yield (result := MethodResult(evidence, today=today))
        if separator.prove(evidence, 1.0) and prove_unique(separator, evidence):
            return result, False
    _probe_unknown_sizes(separator)
    return (yield from (_cut_in_rationals if whole else _cut)(separator, today))


def _cut(separator: Separator, today: Nearest | None) -> Steps[Decision]:
    region, result = separator.region, None
    # A tie that drops most of today's weights is trivial, and one odd edit must not drop any.
    most_lost = 0.0 if today and are_mostly_edits(separator.study.observations) else 0.5
    while (trial := region.trial(separator.rng)) is not None:
        if today is not None:
            if today.share_lost(trial.cost) > most_lost and region.ties(region.pool.rivals).any():
                break
            trial = today.steer(trial)
        evidence = separator.begin_trial(trial)
        yield (result := MethodResult(evidence, today=today))
        if not (
            separator.prove(evidence, trial.width) and find_trial_ties(separator, evidence, trial)
        ):
            continue
        if region.ties(region.pool.rivals).any():
            return replace(result, refutation="rivals"), find_loser(separator, evidence)
        if not len(region.pool) and not separator.settings.allowed.nonnegative:
            # The first guess fitted. One rival will show which features matter.
            with suppress(Stop):
                find_loser(separator, evidence)
        return result, False
    return replace(result or refuted_at_once(separator), refutation="rivals"), False


def refuted_at_once(separator: Separator) -> MethodResult:
    """Return a result for a pool that leaves no weights to try."""
    space = separator.region.space
    evidence = Evidence(space.cost(np.ones(space.dimension)), len(separator.study))
    return MethodResult(evidence, "rivals")


def _cut_in_rationals(separator: Separator, today: Nearest | None) -> Steps[Decision]:
    """Let floats do the work, and exact arithmetic check whether any weights are exact."""
    study, decision = separator.study, None
    try:
        decision = yield from _cut(separator, today)
    except Stop as stop:
        if stop.reason != "too_fine":
            raise
    if decision and decision[0].refutation is None:
        if rational.confirms(study, decision[0].evidence.cost):
            return decision
        decision = None
    if len(study.feature_names) <= rational.MAX_FEATURES and (
        evidence := rational.find_exact_weights(separator)
    ):
        return MethodResult(evidence, today=today), False
    if decision is None:
        raise Stop("too_fine")
    return decision


def _probe_unknown_sizes(separator: Separator) -> None:
    """Learn the units of a feature that is 0 in every observation, by making it attractive."""
    study, space = separator.study, separator.region.space
    unknown = np.flatnonzero(np.isnan(study.sizes()))
    if len(unknown) > _SIZE_PROBES:
        return
    for feature in np.intersect1d(unknown, space.free).tolist():
        theta = np.where(np.arange(len(space.sizes)) == feature, -study.sign, 0.0)
        if separator.settings.allowed.nonnegative and theta[feature] < 0:
            theta = 1 / space.sizes
            theta[unknown] = 0.0
        query = Query(study.sign * theta, study.efforts - 1)
        cases = np.arange(min(len(study), _SIZE_PROBES) if theta.any() else 0)
        list(
            separator.challenge(
                Evidence(query.cost, len(study)), cases, query, partial(_changes, feature)
            )
        )


def _changes(feature: int, outcome: Outcome) -> bool:
    return bool(outcome.rivals.change[:, feature].any())
