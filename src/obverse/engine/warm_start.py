"""Starting from an earlier fit: its rivals, weights and proofs, for the unchanged cases."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from obverse.core.arrays import Indices, Matrix
from obverse.core.challenge import broken_limit
from obverse.core.settings import Earlier
from obverse.engine.evidence import Evidence, MethodResult, Steps
from obverse.engine.separator import Separator
from obverse.engine.study import Study
from obverse.engine.ties import find_ties
from obverse.engine.verdict import any_contender, is_exact


def resume(separator: Separator, earlier: Earlier, reuse: bool) -> Steps[Evidence | None]:
    """Pool the rivals that still hold. To `reuse` the weights, prove that they are still exact."""
    study, record = separator.study, earlier.record
    if record.sense != study.sense:
        return None
    old = _earlier_places(study, earlier)
    new = np.full(len(record.cases) + 1, -1)
    new[old] = np.arange(len(study))
    kept = record.rivals[new[record.rivals.case] >= 0]
    change, error = (
        _by_name(rows, record.feature_names, study) for rows in (kept.change, kept.error)
    )
    separator.region.add(replace(kept, case=new[kept.case], change=change, error=error))
    if (
        not reuse
        or record.clearance is None
        or set(record.feature_names) != set(study.feature_names)
        or record.allowed != separator.settings.allowed
    ):
        return None
    evidence = separator.begin(
        study.sign * _by_name(record.theta[None], record.feature_names, study)[0]
    )
    reproduced = np.append(np.asarray(record.cases.statuses) == "reproduced", False)[old]
    solvers = np.array([*(record.cases.solvers or [None] * len(record.cases)), None])[old]
    for solver in set(solvers[reproduced]):
        evidence.take_as_optimal(np.flatnonzero(reproduced & (solvers == solver)), solver)
    evidence.jitter, evidence.unique = record.clearance, record.clearance > 0
    yield MethodResult(evidence)
    return evidence if _prove_the_rest(separator, evidence) else None


def _prove_the_rest(separator: Separator, evidence: Evidence) -> bool:
    region, new = separator.region, ~evidence.settled
    if any_contender(region, evidence) or broken_limit(region.limits, evidence.cost) is not None:
        return False
    if not separator.prove(evidence, evidence.jitter or 1.0) or any_contender(region, evidence):
        return False
    if not evidence.clearance:
        find_ties(separator, evidence, among=new)
    return is_exact(region, evidence)


def _earlier_places(study: Study, earlier: Earlier) -> Indices:
    """Return where each case stood in the earlier fit, or -1 if it is new or has changed."""

    def keys(digests: Sequence[str | None], cases: Sequence | None) -> list[Hashable]:
        return [d or (cases and cases[k].identity()) for k, d in enumerate(digests)]

    before = keys(earlier.record.cases.fingerprints, earlier.observations)
    places = {key: place for place, key in enumerate(before) if key}
    return np.array([places.get(key, -1) for key in keys(study.fingerprints, study.observations)])


def _by_name(rows: Matrix, names: Sequence[str], study: Study) -> Matrix:
    """Put columns in the study's order. An unchanged case has no part in a feature that is gone."""
    place = {name: column for column, name in enumerate(names)}
    padded = np.column_stack([rows, np.zeros(len(rows))])
    return padded.take([place.get(name, -1) for name in study.feature_names], axis=1)
