"""A few cases that no weights reproduce together, although any fewer of them can be."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from obverse.core.arrays import Indices
from obverse.core.errors import InputError
from obverse.core.observation import Observation
from obverse.core.record import FitRecord
from obverse.core.rivals import Rivals
from obverse.core.settings import Settings
from obverse.engine.certificate import cancelling
from obverse.engine.evidence import MethodResult, Steps
from obverse.engine.run import run_fit
from obverse.engine.separator import Separator
from obverse.methods.cutting_planes import big_plans, decide, refuted_at_once


def find_conflict(
    record: FitRecord, observations: Sequence[Observation], settings: Settings
) -> tuple[str, ...]:
    """Drop one case after another, for as long as the rest still have no exact weights."""
    trials = _Trials(record, observations, settings)
    members = next(
        (found for found in map(trials.culprits, _parts(record)) if found is not None), None
    )
    if members is None:
        return ()
    # The likeliest outliers go last, so that they tend to stay.
    suspicion = record.cases.gaps if record.cases.outliers is None else record.cases.outliers
    for case in members[np.argsort(suspicion[members], kind="stable")]:
        if case in members and len(members) > 1:
            fewer = trials.culprits(members[members != case])
            members = members if fewer is None else fewer
    return tuple(record.cases.names[case] for case in members.tolist())


def _parts(record: FitRecord) -> Iterator[Indices]:
    """Yield ever more of the cases, since in noisy data a few are enough. Beaten ones go first."""
    size, known = 4 * len(record.theta) + 20, np.zeros(len(record.cases), bool)
    known[record.rivals.case] = True
    beaten, others = np.flatnonzero(record.cases.gaps > 0), np.argsort(~known, kind="stable")
    while size < len(others):
        yield np.union1d(beaten[: size // 2], others[:size])
        size *= 4
    yield np.arange(len(others))


class _Trials:
    """Fits parts of a study, each starting from all the rivals that are known for its cases."""

    def __init__(
        self, record: FitRecord, observations: Sequence[Observation], settings: Settings
    ) -> None:
        self._observations, self._known = observations, record.rivals
        self._settings = replace(
            settings, allowed=record.allowed, feature_names=record.feature_names
        )

    def culprits(self, cases: Indices) -> Indices | None:
        """Return None if some weights are exact on these cases, or else those to blame."""
        known = self._known[np.isin(self._known.case, cases)]
        blamed = cases

        def search(separator: Separator) -> Steps[MethodResult]:
            nonlocal blamed
            region = separator.region
            region.add(replace(known, case=np.searchsorted(cases, known.case)))
            big = big_plans(separator, None)
            if big is not None and big.refutes():
                result = refuted_at_once(separator)
            else:
                result, _ = yield from decide(separator)
            if result.refutation is not None:
                rivals = region.pool.rivals
                places = np.unique(rivals.case[cancelling(region, rivals)[1][: len(rivals)] > 0])
                blamed = cases[places] if len(places) else cases
            return result

        part = [self._observations[case] for case in cases.tolist()]
        record = run_fit(part, self._settings, "centre", search)
        if record.stopped_by == "interrupted":
            raise KeyboardInterrupt
        if record.verdict == "stopped":
            reason = str(record.stopped_by).replace("_", " ")
            raise InputError(f"No conflict was proved, as a fit of some cases stopped: {reason}.")
        found = replace(record.rivals, case=cases[record.rivals.case])
        self._known = Rivals.join([self._known[~np.isin(self._known.case, cases)], found])
        if record.verdict == "exact":
            return None
        # Rivals cancel only up to rounding, so the fewer cases get a fit of their own.
        fewer = self.culprits(blamed) if len(blamed) < len(cases) else None
        return cases if fewer is None else fewer
