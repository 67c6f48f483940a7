"""The only place that makes a verdict. It checks what each word promises, and solves nothing."""

from dataclasses import dataclass, replace

import numpy as np

from obverse.core.arrays import Vector
from obverse.core.challenge import broken_limit
from obverse.core.plan import sign_of
from obverse.core.record import Cases, CaseStatus, FitRecord, StopReason, Verdict
from obverse.core.rivals import Rivals
from obverse.core.tolerances import COARSEST_PRECISION
from obverse.engine.certificate import excludes_all_weights
from obverse.engine.evidence import Evidence, MethodResult, Stop
from obverse.engine.region import Region
from obverse.engine.study import Study

_STATUSES = np.array(["beaten", "unproved", "tied", "reproduced"], dtype=object)


@dataclass(frozen=True)
class Judgement:
    """The verdict, each case's status, and the known rivals that tie with a decision or beat it."""

    verdict: Verdict
    stop: Stop | None
    statuses: list[CaseStatus]
    contenders: Rivals


def known_rivals(region: Region, evidence: Evidence) -> Rivals:
    return Rivals.join([region.pool.rivals, *evidence.unpooled])


def standings(region: Region, evidence: Evidence) -> tuple[Rivals, Vector]:
    """Return the known rivals, with -1 for each that beats its decision, 0 for a tie, else 1."""
    rivals = known_rivals(region, evidence)
    if evidence.in_rationals:
        return rivals, np.ones(len(rivals))
    return rivals, region.standing(rivals, evidence.cost)


def any_contender(region: Region, evidence: Evidence) -> bool:
    """Return whether a known rival ties with its observation, or beats it."""
    return bool((standings(region, evidence)[1] <= 0).any())


def any_beaten(region: Region, evidence: Evidence) -> bool:
    return bool((standings(region, evidence)[1] < 0).any())


def is_exact(region: Region, evidence: Evidence) -> bool:
    """Return whether the evidence shows each observation to be the only optimum of its case."""
    return _is_complete(region, evidence) and not any_contender(region, evidence)


def judge(study: Study, region: Region, result: MethodResult, stop: Stop | None) -> Judgement:
    """Return the verdict on a method's weights. `stop` is what ended it early, if anything did."""
    evidence, marginal = result.evidence, study.marginal_rows()
    rivals, standing = standings(region, evidence)
    # A flat region's own rounding can make a tie of what these very weights tell apart.
    ties = rivals[standing == 0]
    blur = (ties.error + COARSEST_PRECISION * np.abs(ties.change)) @ np.abs(evidence.cost)
    doubted = [*marginal, *ties.case[np.abs(ties.change @ evidence.cost) > blur]]
    verdict: Verdict = "stopped"
    try:
        if stop is None:
            verdict = _earned(study, region, result, rivals, standing)
        if doubted and verdict in ("exact", "tied"):
            # Another solver may refuse a marginal decision, and then it is no optimum.
            for case, row in marginal.items():
                raise _within_tolerance(study, "its decision", case, row)
            raise Stop("too_fine")
    except Stop as unmet:
        verdict, stop = "stopped", unmet
    if stop is not None and stop.reason == "too_fine" and not stop.cause:
        stop = Stop("too_fine", _widest_feature(study, rivals))
    beaten, tied, unproved = np.zeros((3, len(study)), bool)
    beaten[rivals.case[standing < 0]] = tied[rivals.case[standing == 0]] = True
    unproved[doubted] = True
    if stop is not None and stop.reason == "too_fine":
        # Then a tie, or a rival within the tolerance, may be no more than rounding.
        clearly = np.isin(
            np.arange(len(study)), rivals.case[(standing < 0) & (rivals.marginal < 0)]
        )
        beaten, unproved = clearly, unproved | tied | beaten
    kinds = [beaten, unproved | ~evidence.settled, tied, np.full(len(study), evidence.unique)]
    statuses = _STATUSES[np.select(kinds, [0, 1, 2, 3], 1)].tolist()
    return Judgement(verdict, stop, statuses, rivals[standing <= 0])


def _earned(
    study: Study, region: Region, result: MethodResult, rivals: Rivals, standing: Vector
) -> Verdict:
    """Return the word whose promise the evidence keeps, or raise why there is none."""
    evidence = result.evidence
    if result.refutation is None:
        evidence.require_proofs()
        if _is_complete(region, evidence) and (standing > 0).all():
            return "exact"
        raise Stop("too_fine")
    if result.refutation == "rivals":
        _check_refutation(study, region, rivals)
    if (standing < 0).any():
        return "inconsistent"
    evidence.require_proofs()
    if (standing > 0).all():
        raise Stop("too_fine")  # the weights seem to be exact, although none should be
    # Weights under which every decision ties explain nothing.
    return "tied" if (standing > 0).any() else "inconsistent"


def _is_complete(region: Region, evidence: Evidence) -> bool:
    """Return whether the weights are allowed, and every case is searched to the end for ties."""
    cost = evidence.cost
    is_allowed = cost.any() and broken_limit(region.limits, cost) is None
    return bool(is_allowed and evidence.unique and evidence.settled.all())


def _check_refutation(study: Study, region: Region, rivals: Rivals) -> None:
    """Raise unless the rivals leave no exact weights, even without those that are marginal."""
    marginal = rivals.marginal >= 0
    if not marginal.any():
        if not excludes_all_weights(region, region.pool.cuts):
            raise Stop("too_fine")
    elif not excludes_all_weights(region, rivals[~marginal]):
        first = marginal.argmax()
        raise _within_tolerance(study, "another plan", rivals.case[first], rivals.marginal[first])


def _within_tolerance(study: Study, plan: str, case: int, row: int) -> Stop:
    names = study.observations[case].problem.row_names
    name = names[row] if row < len(names) else row  # a saved fit may be wrong about that
    return Stop(
        "too_fine",
        f"Case '{study.names[case]}': {plan} keeps the constraint '{name}' only within a solver's "
        "tolerance. Write that constraint's numbers with more digits, or move its limit.",
    )


def _widest_feature(study: Study, rivals: Rivals) -> str:
    """Name a feature whose changes span so much that the small ones are lost, if there is one."""
    sizes = np.abs(rivals.change)
    least, most = sizes.min(axis=0, where=sizes > 0, initial=np.inf), sizes.max(axis=0, initial=0)
    j = int((most / least).argmax())
    if least[j] > COARSEST_PRECISION * most[j]:
        return ""
    name = study.feature_names[j]
    return f"Plans differ in '{name}' by as little as {least[j]:.3g} and as much as {most[j]:.3g}."


def after_completion(record: FitRecord) -> FitRecord:
    """Withdraw a verdict whose proofs no longer hold, now that the unknown values have moved."""
    holds = record.verdict not in ("exact", "tied") or set(record.cases.statuses) == {"reproduced"}
    return record if holds else _withdrawn(record, "iteration_limit")


def after_local_search(record: FitRecord, reason: StopReason | None) -> FitRecord:
    """A local search over unknown values can prove weights exact, but never that none are."""
    record = replace(record, local=True)
    return record if record.verdict == "exact" else _withdrawn(record, reason or "iteration_limit")


def is_borne_out(record: FitRecord) -> bool:
    """Return whether a record's weights agree with all else that it says. Edited ones seldom do."""
    cost, rivals, cases = sign_of(record.sense) * record.theta, record.rivals, record.cases
    weights = dict(zip(record.feature_names, record.theta, strict=True))
    if any(weights[name] != value for name, value in record.allowed.fixed.items()) or (
        record.anchor is not None and abs(weights[record.anchor]) != 1
    ):
        return False
    doubt = (rivals.error + COARSEST_PRECISION * np.abs(rivals.change)) @ np.abs(cost)
    if (-(rivals.change @ cost) > cases.gaps[rivals.case] + doubt).any():
        return False
    for case, change in cases.rivals.items():
        slack = COARSEST_PRECISION * np.abs(change) @ np.abs(cost)
        if not -slack <= -change @ cost <= cases.gaps[case] + slack:
            return False
    return True


def after_edit(record: FitRecord) -> FitRecord:
    """Keep only what holds for any weights, since these are not those that were judged."""
    old, size = record.cases, len(record.cases)
    cases = Cases(old.names, ["unproved"] * size, np.full(size, np.inf), {}, old.fingerprints)
    bare = replace(record, cases=cases, anchor=None, clearance=None, estimate=None, unexplained=())
    return _withdrawn(replace(bare, cause="", local=False, findings=None), "edited")


def _withdrawn(record: FitRecord, reason: StopReason) -> FitRecord:
    return replace(record, verdict="stopped", stopped_by=reason)
