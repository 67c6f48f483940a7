"""Today's weights, from the proposals that a solver made under them.

Weights that favour every edit still do so less any multiple of today's. So edits alone give only a
direction, and today's weights and their signs must anchor it.
"""

import math
import time
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from obverse.core.allowed import Allowed
from obverse.core.batch import case_names
from obverse.core.errors import InputError
from obverse.core.observation import Observation
from obverse.core.plan import sign_of
from obverse.core.problem import columns_of
from obverse.core.record import FitRecord
from obverse.core.settings import Settings
from obverse.core.weight_rules import MAX_RULES, WeightRules
from obverse.engine.evidence import MethodResult, Steps, Stop
from obverse.engine.separator import Separator
from obverse.engine.space import Space
from obverse.engine.study import Study
from obverse.engine.verdict import any_beaten
from obverse.methods.cutting_planes import CuttingPlanes
from obverse.methods.partial.alternation import fit_completed

Weights = Mapping[str, float]

# The seconds for each solve, and in all, unless the user has set such limits.
_SOLVE_LIMIT, _TIME_LIMIT = 5.0, 60.0
# Proposals came from a solver if most are within this share of their best known rival.
_NEAR = 0.1
# Signs that leave more than this share of the edits unfavoured are not the editor's.
_MOST_BEATEN = 1 / 3


def weights_of_proposals(
    cases: Sequence[Observation], own: Weights | None, settings: Settings
) -> Weights | None:
    """Return weights that make the proposals optimal or nearly so, starting from the models' own.

    Return None for plans that were rejected for being bad, and never were a solver's choice.
    """
    proposals = [
        _proposal(*named)
        for named in zip(cases, case_names(cases), strict=True)
        if named[0].rejected
    ]
    budget, now = settings.budget, time.monotonic()
    budget = replace(
        budget,
        deadline=now + _TIME_LIMIT if math.isinf(budget.deadline) else budget.share(0.5).deadline,
        solve_limit=_SOLVE_LIMIT if math.isinf(budget.solve_limit) else budget.solve_limit,
    )
    names = tuple(dict.fromkeys(name for case in cases for name in case.problem.feature_names))
    # The user's rules are about the new weights, and need not hold today.
    allowed = Allowed(settings.allowed.nonnegative)
    aside = replace(settings, start=None, checkpoint=None, budget=budget, feature_names=names)
    first = own or _equal_weights(proposals, names)
    record = fit_completed(_OwnFirst(), proposals, replace(aside, allowed=allowed, today=first))
    if record.stopped_by == "interrupted":
        raise KeyboardInterrupt
    learned = dict(zip(names, record.theta.tolist(), strict=True))
    is_known = record.stopped_by != "time_limit" or record.estimate is not None
    candidates = [learned] * (is_known and _is_near(record, proposals)) + [own] * (own is not None)
    aside = replace(aside, budget=settings.budget, progress=None, client=None)
    for today in candidates:
        if today and any(today.values()) and _suits_the_edits(cases, today, own, aside):
            return today
    return None


def with_todays_signs(allowed: Allowed, today: Weights, names: Sequence[str]) -> Allowed:
    """Keep each of today's signs, unless the user has a rule for that weight or has fixed it."""
    if allowed.nonnegative:
        return allowed
    ruled = np.asarray(WeightRules.parse(allowed.rules, names).rows.any(axis=0))
    signs = {
        name: today[name] > 0
        for name, has_rule in zip(names, ruled, strict=True)
        if today.get(name) and not has_rule and name not in allowed.fixed
    }
    if len(signs) == len(names) and all(signs.values()):
        return replace(allowed, nonnegative=True)
    rules = [f"{name} {'>=' if is_positive else '<='} 0" for name, is_positive in signs.items()]
    return replace(allowed, rules=(*allowed.rules, *rules)[:MAX_RULES])


@dataclass(frozen=True, kw_only=True)
class _OwnFirst(CuttingPlanes):
    """Takes today's weights if nothing beats a proposal. A solver's proposals may well tie."""

    def search(self, separator: Separator) -> Steps[MethodResult]:
        if (today := separator.today) is not None:
            yield MethodResult(evidence := separator.begin(today.cost))
            # A tie ends a proof early, and a solver's own choice need not be the only optimum.
            if not separator.prove(evidence, 1.0) and not any_beaten(separator.region, evidence):
                separator.measure(evidence)
            if not any_beaten(separator.region, evidence):
                raise Stop("unproved")
        return (yield from super().search(separator))


def _equal_weights(proposals: Sequence[Observation], names: Sequence[str]) -> Weights:
    """Weigh the features alike, whatever their units, so that a sign turns only if it must."""
    sizes = Space(names, Allowed(), Study(proposals, names).sizes(), 1.0).sizes
    return dict(zip(names, (sizes.max() / sizes).tolist(), strict=True))


def _proposal(case: Observation, name: str) -> Observation:
    twin = copy(case)
    twin.plan, twin.rejected, twin.name = case.rejected[0], (), name
    return twin


def _is_near(record: FitRecord, proposals: Sequence[Observation]) -> bool:
    gains, rivals = np.zeros(len(proposals)), record.rivals
    np.maximum.at(gains, rivals.case, -sign_of(record.sense) * (rivals.change @ record.theta))
    sizes = [
        np.abs(case.features) @ np.abs(record.theta[columns_of(case.problem, record.feature_names)])
        for case in proposals
    ]
    return bool(np.mean(gains <= _NEAR * np.array(sizes)) > 0.5)


def _suits_the_edits(
    cases: Sequence[Observation], today: Weights, own: Weights | None, settings: Settings
) -> bool:
    """The worst plans are optimal too, under the opposite weights, whose signs favour few edits."""
    if own is not None and all(today[name] * weight >= 0 for name, weight in own.items()):
        return True
    edits = [
        case
        for case in cases
        if any((plan.features != case.features).any() for plan in case.rejected)
    ]
    allowed = with_todays_signs(settings.allowed, today, settings.feature_names)
    try:
        record = fit_completed(
            CuttingPlanes(), edits, replace(settings, allowed=allowed, today=today)
        )
    except InputError:
        return False  # The user's own rules, or the problems, do not allow these signs.
    return np.mean(np.array(record.cases.statuses) != "reproduced") <= _MOST_BEATEN
