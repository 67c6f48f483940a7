"""From the evidence on the last weights to the record that the user gets."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from obverse.core.arrays import Indices, Matrix, Vector
from obverse.core.batch import Batch
from obverse.core.problem import columns_of
from obverse.core.record import Cases, CaseStatus, FitRecord, StopReason, Verdict
from obverse.engine.nearest import Nearest
from obverse.engine.region import Region
from obverse.engine.separator import MOST_POOLED, Separator
from obverse.engine.study import Study

# Each test of a sign costs a centre, so past this many the most influential feature serves.
_SIGN_TESTS = 12
_MOST_TRACED = 500
_STATUSES = np.array(["beaten", "unproved", "tied", "reproduced"], dtype=object)


def record(
    separator: Separator,
    verdict: Verdict,
    stopped_by: StopReason | None,
    method: str,
    seconds: float,
) -> FitRecord:
    study, region, cost = separator.study, separator.region, separator.evidence.cost
    names, allowed = study.feature_names, separator.settings.allowed
    anchor, scale = _scale(separator, verdict)
    theta = study.sign * cost * scale + 0.0
    for name, value in allowed.fixed.items():
        theta[names.index(name)] = value
    if anchor is not None:
        theta[anchor] = np.sign(theta[anchor])
    changed = region.pool.influence(np.ones(len(names))) > 0
    if (estimate := separator.evidence.estimate) is not None:
        errors = None if estimate.standard_errors is None else estimate.standard_errors * scale
        estimate = replace(estimate, sharpness=estimate.sharpness / scale, standard_errors=errors)
        whole = (
            not study.is_listed.any()
            and not separator.evidence.unpooled
            and len(region.pool) < MOST_POOLED
        )
        estimate = replace(estimate, is_pooled=bool(whole and (study.case_weights == 1).all()))
        changed |= separator.evidence.seen
    return FitRecord(
        verdict=verdict,
        stopped_by=stopped_by,
        feature_names=names,
        theta=theta,
        sense=study.sense,
        anchor=None if anchor is None else names[anchor],
        idle=tuple(name for name, seen in zip(names, changed, strict=True) if not seen),
        allowed=allowed,
        cases=_cases(separator, verdict, scale),
        rivals=region.pool.rivals,
        method=method,
        seed=int(separator.settings.seed),
        solves=separator.solves,
        seconds=seconds,
        clearance=separator.evidence.clearance or (0.0 if verdict == "exact" else None),
        estimate=estimate,
        solver=separator.settings.budget.solver.name,
        sizes=region.space.sizes,
        trace=np.array(
            [*separator.trace[:: 1 + len(separator.trace) // _MOST_TRACED], separator.tally()]
        ),
        unexplained=_unexplained(study, cost),
    )


def _scale(separator: Separator, verdict: Verdict) -> tuple[int | None, float]:
    """Return the anchor, if one sets the scale, and the factor from cost to weights."""
    region, cost, estimate = separator.region, separator.evidence.cost, separator.evidence.estimate
    anchor = None
    if region.space.has_fixed:
        return None, region.space.fixed_scale(cost)
    if estimate is not None and estimate.loss == "logit":
        wanted = estimate.sharpness
    elif separator.settings.nearest is not None:
        wanted = Nearest(separator).scale(cost)
    else:
        anchor = _anchor(region, cost, verdict in ("exact", "tied"))
        wanted = 1 / abs(cost[anchor])
    scale = region.rules.scale_for(separator.study.sign * cost, wanted) or wanted
    return anchor if scale == wanted else None, float(scale)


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


def _cases(separator: Separator, verdict: Verdict, scale: float) -> Cases:
    evidence, rivals = separator.evidence, separator.known_rivals()
    if verdict == "exact":
        rivals = rivals[:0]
    standing = separator.region.standing(rivals, evidence.cost)
    if verdict == "tied":
        standing = np.where(separator.region.ties(rivals), 0.0, standing.clip(0))
    contenders = np.flatnonzero(standing <= 0)
    contenders = contenders[np.argsort(-(rivals.change @ evidence.cost)[contenders])]
    strongest = np.full(len(evidence.gaps), -1)
    strongest[rivals.case[contenders]] = contenders
    against = np.append(standing, 1)[strongest]
    kinds = [against < 0, ~evidence.settled, against == 0, np.bool_(evidence.unique)]
    statuses: list[CaseStatus] = _STATUSES[np.select(kinds, [0, 1, 2, 3], 1)].tolist()
    gaps = evidence.gaps * scale
    if verdict in ("exact", "tied"):
        gaps[:] = 0.0
    study, changes = separator.study, _RowsByCase(rivals.change, strongest)
    return Cases(study.names, statuses, gaps, changes, study.fingerprints, evidence.outliers)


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
