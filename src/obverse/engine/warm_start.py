"""Starting from an earlier fit: its rivals, weights and proofs, for the unchanged cases."""

from collections.abc import Hashable, Sequence

import numpy as np

from obverse.core.arrays import Indices, Matrix, Vector
from obverse.core.challenge import broken_limit
from obverse.core.rivals import Rivals
from obverse.core.settings import Earlier
from obverse.engine.separator import Separator
from obverse.engine.study import Study
from obverse.engine.verdict import any_contender


def resume(separator: Separator, earlier: Earlier, reuse: bool) -> bool:
    """Pool the rivals that still hold. Return whether to `reuse` the weights, as they are exact."""
    study, record = separator.study, earlier.record
    if record.sense != study.sense:
        return False
    old = _earlier_places(study, earlier)
    new = np.full(len(record.cases) + 1, -1)
    new[old] = np.arange(len(study))
    kept = record.rivals[new[record.rivals.case] >= 0]
    change, error = (
        _by_name(rows, record.feature_names, study) for rows in (kept.change, kept.error)
    )
    separator.region.add(Rivals(new[kept.case], change, error, kept.ray))
    if (
        not reuse
        or record.clearance is None
        or set(record.feature_names) != set(study.feature_names)
        or record.allowed != separator.settings.allowed
    ):
        return False
    cost = study.sign * _by_name(record.theta[None], record.feature_names, study)[0]
    reproduced = np.append(np.asarray(record.cases.statuses) == "reproduced", False)[old]
    return _still_exact(separator, cost, record.clearance, np.flatnonzero(reproduced))


def _still_exact(separator: Separator, cost: Vector, jitter: float, proved: Indices) -> bool:
    separator.take_up(cost)
    evidence = separator.evidence
    evidence.keep(proved)
    evidence.jitter, evidence.unique = jitter, jitter > 0
    new = ~evidence.settled
    if any_contender(separator) or broken_limit(separator.region.limits, cost) is not None:
        return False
    if not separator.proves_the_rest(jitter or 1.0) or any_contender(separator):
        return False
    if not evidence.clearance:
        separator.find_ties(among=new)
    return not any_contender(separator)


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
