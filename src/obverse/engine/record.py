"""From a method's result and its verdict to the record that the user gets."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from obverse.core.arrays import Indices, Matrix, Vector
from obverse.core.batch import Batch
from obverse.core.problem import columns_of
from obverse.core.record import Cases, FitRecord, Verdict
from obverse.engine.evidence import MethodResult, Stop
from obverse.engine.nearest import Nearest
from obverse.engine.region import Region
from obverse.engine.separator import MOST_POOLED, Separator
from obverse.engine.study import Study
from obverse.engine.verdict import Judgement, judge

# Each test of a sign costs a centre, so past this many the most influential feature serves.
_SIGN_TESTS = 12
_MOST_TRACED = 500


def record(
    separator: Separator, result: MethodResult, stop: Stop | None, method: str, began: float
) -> FitRecord:
    study, region, evidence = separator.study, separator.region, result.evidence
    names, allowed, cost = study.feature_names, separator.settings.allowed, evidence.cost
    judgement = judge(study, region, result, stop)
    verdict, stop = judgement.verdict, judgement.stop
    today = result.today or separator.today
    anchor, scale = _scale(region, replace(result, today=today), verdict)
    scaled = cost * scale
    if today is not None:
        scaled = today.with_unchanged(scaled, scale / _to_todays_scale(result, today))
    theta = study.sign * scaled + 0.0
    for name, value in allowed.fixed.items():
        theta[names.index(name)] = value
    if anchor is not None:
        theta[anchor] = np.sign(theta[anchor])
    changed = region.pool.influence(np.ones(len(names))) > 0
    if (estimate := result.estimate) is not None:
        errors = None if estimate.standard_errors is None else estimate.standard_errors * scale
        spread = estimate.spread and replace(estimate.spread, bends=estimate.spread.bends * scale)
        estimate = replace(
            estimate, sharpness=estimate.sharpness / scale, standard_errors=errors, spread=spread
        )
        whole = (
            spread is None
            and not study.is_listed.any()
            and not evidence.unpooled
            and len(region.pool) < MOST_POOLED
        )
        estimate = replace(estimate, is_pooled=bool(whole and (study.case_weights == 1).all()))
    if result.seen is not None:
        changed |= result.seen
    return FitRecord(
        verdict=verdict,
        stopped_by=None if stop is None else stop.reason,
        cause="" if stop is None else stop.cause,
        feature_names=names,
        theta=theta,
        sense=study.sense,
        anchor=None if anchor is None else names[anchor],
        idle=tuple(name for name, seen in zip(names, changed, strict=True) if not seen),
        allowed=allowed,
        cases=_cases(study, result, judgement, scale),
        rivals=region.pool.rivals,
        method=method,
        seed=int(separator.settings.seed),
        solves=separator.solves,
        history=None if result.history is None else result.history(),
        clearance=evidence.clearance or (0.0 if verdict == "exact" else None),
        estimate=estimate,
        findings=result.findings,
        solver=separator.settings.budget.solver.name,
        sizes=region.space.sizes,
        trace=np.array(
            [
                *separator.trace[:: 1 + len(separator.trace) // _MOST_TRACED],
                (separator.solves, len(region.pool), evidence.proved),
            ]
        ),
        unexplained=_unexplained(study, cost),
        seconds=time.monotonic() - began,
    )


def _scale(region: Region, result: MethodResult, verdict: Verdict) -> tuple[int | None, float]:
    """Return the anchor, if one sets the scale, and the factor from cost to weights."""
    cost, estimate = result.evidence.cost, result.estimate
    anchor = None
    if region.space.has_fixed:
        return None, region.space.fixed_scale(cost)
    if estimate is not None and estimate.loss == "logit":
        wanted = estimate.sharpness
    elif result.today is not None:
        wanted = _to_todays_scale(result, result.today)
    else:
        if estimate is not None and estimate.spread is not None:
            anchor = estimate.spread.reference
        else:
            anchor = _anchor(region, cost, verdict in ("exact", "tied"))
        wanted = 1 / abs(cost[anchor])
    scale = region.rules.scale_for(region.space.sign * cost, wanted) or wanted
    return anchor if scale == wanted else None, float(scale)


def _to_todays_scale(result: MethodResult, today: Nearest) -> float:
    # A composite likelihood has already put its cost on the scale of its prior.
    is_composite = result.estimate is not None and result.estimate.spread is not None
    return 1.0 if is_composite else today.scale(result.evidence.cost)


def _unexplained(study: Study, cost: Vector) -> tuple[str, ...]:
    """Name the cases with an edit that no feature favours."""
    if isinstance(study.observations, Batch) or not study.is_listed.any():
        return ()
    names = []
    for number, case in enumerate(study.observations):
        own = cost[columns_of(case.problem, study.feature_names)] if case.rejected else cost
        edited = (
            plan for plan in case.rejected if not np.array_equal(plan.decision, case.decision)
        )
        if any((case.problem.difference(plan, case.plan)[0] * own <= 0).all() for plan in edited):
            names.append(study.names[number])
    return tuple(names)


def _cases(study: Study, result: MethodResult, judgement: Judgement, scale: float) -> Cases:
    evidence, contenders = result.evidence, judgement.contenders
    order = np.argsort(-(contenders.change @ evidence.cost))
    strongest = np.full(len(study), -1)
    strongest[contenders.case[order]] = order
    gaps = np.zeros(len(study)) if judgement.verdict in ("exact", "tied") else evidence.gaps * scale
    changes = _RowsByCase(contenders.change, strongest)
    known = study.fingerprints, result.outliers, evidence.solvers
    return Cases(study.names, judgement.statuses, gaps, changes, *known)


class _RowsByCase(Mapping[int, Vector]):
    """A dictionary would take longer to fill than a million cases take to fit."""

    def __init__(self, rows: Matrix, row_of: Indices) -> None:
        self._rows, self._row_of = rows, row_of

    def __getitem__(self, case: int) -> Vector:
        if not 0 <= case < len(self._row_of) or self._row_of[case] < 0:
            raise KeyError(case)
        return self._rows[self._row_of[case]]

    def __iter__(self) -> Iterator[int]:
        return iter(np.flatnonzero(self._row_of >= 0).tolist())

    def __len__(self) -> int:
        return int(np.count_nonzero(self._row_of >= 0))


def _anchor(region: Region, cost: Vector, consistent: bool) -> int:
    """Return the first feature whose sign the rivals settle, or else that of most influence."""
    influence = region.pool.influence(cost)
    if consistent:
        candidates = np.flatnonzero(influence)[:_SIGN_TESTS].tolist()
        for feature in filter(region.settled_signs(cost), candidates):
            return feature
    return int(np.argmax(influence if influence.any() else np.abs(cost) * region.space.sizes))
