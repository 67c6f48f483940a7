"""The default method: cutting planes at the analytic centre.

Each solve under trial weights either confirms an observation or finds a rival that beats it. A
rival is a linear cut on the weights. Move to the centre of the weights that survive all the cuts,
and stop when one pass over the observations finds no more.
"""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial

import numpy as np

from obverse.core.challenge import Outcome, Query
from obverse.core.observation import Observation
from obverse.core.record import FitRecord, Verdict
from obverse.core.settings import Settings
from obverse.engine import rational as exact
from obverse.engine.nearest import Nearest
from obverse.engine.run import run_fit
from obverse.engine.separator import Separator, Stop
from obverse.engine.verdict import is_exact
from obverse.engine.warm_start import resume

_SIZE_PROBES = 4


def fit_centre(observations: Iterable[Observation], settings: Settings) -> FitRecord:
    return run_fit(observations, settings, "centre", _search)


def _search(separator: Separator) -> Verdict:
    try:
        verdict = decide(separator, reuse=separator.settings.nearest is None)
    except Stop as stop:
        if (
            stop.reason not in ("solve_limit", "unproved")
            or separator.evidence.settled.mean() > 0.5
        ):
            raise
        from obverse.methods.estimation.default import sharpen

        sharpen(separator)
        verdict = _cut(separator)
    if verdict == "exact":
        return verdict
    from obverse.methods.estimation.default import estimate

    return estimate(separator, verdict)


def decide(separator: Separator, reuse: bool = False) -> Verdict:
    """Find whether any weights are exact, or else optimal, and leave such weights as the evidence.

    With `reuse`, the weights of an earlier fit serve if they are still exact.
    """
    whole, start = exact.applies(separator), separator.settings.start
    if start and resume(separator, start, reuse) and (not whole or exact.confirms(separator)):
        return "exact"
    if separator.settings.nearest is not None and (today := Nearest(separator)).is_allowed:
        separator.take_up(today.cost)
        if separator.proves_the_rest(1.0) and is_exact(separator):
            return "exact"
    _probe_unknown_sizes(separator)
    return _cut_in_rationals(separator) if whole else _cut(separator)


def _cut(separator: Separator) -> Verdict:
    region = separator.region
    today = None if separator.settings.nearest is None else Nearest(separator)
    while (trial := region.trial(separator.rng)) is not None:
        trial = trial if today is None else today.steer(trial)
        if not (separator.upholds(trial) and separator.leaves_no_tie_hidden(trial)):
            continue
        if region.ties(region.pool.rivals).any():
            return "tied" if separator.tells_decisions_apart() else "inconsistent"
        if not len(region.pool) and not separator.settings.allowed.nonnegative:
            # The first guess fitted. One rival will show which features matter.
            with suppress(Stop):
                separator.tells_decisions_apart()
        return "exact"
    return "inconsistent"


def _cut_in_rationals(separator: Separator) -> Verdict:
    """Let floats do the work, and exact arithmetic check whether any weights are exact."""
    verdict: Verdict = "stopped"
    try:
        verdict = _cut(separator)
    except Stop as stop:
        if stop.reason != "too_fine":
            raise
    if verdict == "exact" and exact.confirms(separator):
        return verdict
    if len(separator.study.feature_names) <= exact.MAX_FEATURES and exact.finds_exact_weights(
        separator
    ):
        return "exact"
    if verdict in ("exact", "stopped"):
        raise Stop("too_fine")
    return verdict


def _probe_unknown_sizes(separator: Separator) -> None:
    """Learn the units of a feature that is 0 in every observation, by making it attractive."""
    study, space = separator.study, separator.region.space
    unknown = np.flatnonzero(np.isnan(study.sizes()))
    if len(unknown) > _SIZE_PROBES:
        return
    for feature in np.intersect1d(unknown, space.free):
        theta = np.where(np.arange(len(space.sizes)) == feature, -study.sign, 0.0)
        if separator.settings.allowed.nonnegative and theta[feature] < 0:
            theta = 1 / space.sizes
            theta[unknown] = 0.0
        query = Query(study.sign * theta, study.efforts - 1)
        cases = np.arange(min(len(study), _SIZE_PROBES) if theta.any() else 0)
        list(separator.challenge(cases, query, partial(_changes, feature)))


def _changes(feature: int, outcome: Outcome) -> bool:
    return bool(outcome.rivals.change[:, feature].any())
