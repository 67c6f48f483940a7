"""Carrying a fit's evidence over from some completions of partial decisions to others."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from obverse.core.observation import Observation
from obverse.core.plan import sign_of
from obverse.core.problem import columns_of
from obverse.core.record import CaseStatus, FitRecord
from obverse.core.rivals import Rivals
from obverse.core.tolerances import denoised
from obverse.engine.verdict import after_completion


def features_of(cases: Sequence[Observation]) -> tuple[bytes, ...]:
    """Return a key that is equal for completions with equal features."""
    return tuple(plan.features.tobytes() for case in cases for plan in (case.plan, *case.rejected))


def restated(
    record: FitRecord, before: Sequence[Observation], after: Sequence[Observation]
) -> FitRecord:
    """Measure a record's rivals and gaps from other completions of the same cases.

    A rival is a feasible decision, so it stays one however the observed decision is completed.
    """
    shift, doubt = np.zeros((2, len(after), len(record.theta)))
    stale = np.zeros(len(after), bool)
    for number, (old, new) in enumerate(zip(before, after, strict=True)):
        if new.rejected:
            stale[number] = features_of([old]) != features_of([new])
        elif old.plan is not new.plan:
            columns = columns_of(new.problem, record.feature_names)
            moved = new.problem.difference(old.plan, new.plan)
            shift[number, columns], doubt[number, columns] = moved
    changed = stale | shift.any(axis=1)
    cases = replace(record.cases, fingerprints=[case.fingerprint() for case in after])
    if not changed.any():
        return replace(record, cases=cases)
    old_rivals = record.rivals[~stale[record.rivals.case]]
    offset = ~old_rivals.ray[:, None]
    change, error = denoised(
        old_rivals.change + offset * shift[old_rivals.case],
        old_rivals.error + offset * doubt[old_rivals.case],
    )
    tables = [replace(old_rivals, change=change, error=error)[np.flatnonzero(change.any(axis=1))]]
    tables += [
        _rejections(record, number, after[number]) for number in np.flatnonzero(stale).tolist()
    ]
    rivals, cost = Rivals.join(tables), sign_of(record.sense) * record.theta
    gaps = np.maximum(0, cases.gaps - shift @ cost)
    statuses: list[CaseStatus] = list(cases.statuses)
    strongest = {number: row for number, row in cases.rivals.items() if not changed[number]}
    for number in np.flatnonzero(changed).tolist():
        own = rivals[rivals.case == number]
        standing = own.standing(cost).min(initial=1)
        if standing <= 0:
            strongest[number] = own.change[np.argmin(own.change @ cost)]
        statuses[number] = "beaten" if standing < 0 else "unproved"
        if stale[number]:
            gaps[number] = -(own.change @ cost).min(initial=0) + 0.0
            if standing >= 0:
                statuses[number] = "reproduced" if standing else "tied"
    cases = replace(cases, statuses=statuses, gaps=gaps, rivals=strongest)
    return after_completion(replace(record, cases=cases, rivals=rivals, clearance=None))


def _rejections(record: FitRecord, number: int, case: Observation) -> Rivals:
    change, error = np.zeros((2, len(case.rejected), len(record.theta)))
    columns = columns_of(case.problem, record.feature_names)
    for row, plan in enumerate(case.rejected):
        change[row, columns], error[row, columns] = case.problem.difference(plan, case.plan)
    return Rivals.of(number, change, error)
