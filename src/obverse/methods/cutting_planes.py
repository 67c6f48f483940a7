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
from obverse.engine.separator import Referee, Stop
from obverse.engine.verdict import is_exact
from obverse.engine.warm_start import resume

_SIZE_PROBES = 4


def fit_centre(observations: Iterable[Observation], settings: Settings) -> FitRecord:
    return run_fit(observations, settings, "centre", _search)


def _search(referee: Referee) -> Verdict:
    try:
        verdict = decide(referee, reuse=referee.settings.nearest is None)
    except Stop as stop:
        if stop.reason not in ("solve_limit", "unproved") or referee.evidence.settled.mean() > 0.5:
            raise
        from obverse.methods.estimation.default import sharpen

        sharpen(referee)
        verdict = _cut(referee)
    if verdict == "exact":
        return verdict
    from obverse.methods.estimation.default import estimate

    return estimate(referee, verdict)


def decide(referee: Referee, reuse: bool = False) -> Verdict:
    """Find whether any weights are exact, or else optimal, and leave such weights as the evidence.

    With `reuse`, the weights of an earlier fit serve if they are still exact.
    """
    whole, start = exact.applies(referee), referee.settings.start
    if start and resume(referee, start, reuse) and (not whole or exact.confirms(referee)):
        return "exact"
    if referee.settings.nearest is not None and (today := Nearest(referee)).is_allowed:
        referee.take_up(today.cost)
        if referee.proves_the_rest(1.0) and is_exact(referee):
            return "exact"
    _probe_unknown_sizes(referee)
    return _cut_in_rationals(referee) if whole else _cut(referee)


def _cut(referee: Referee) -> Verdict:
    region = referee.region
    today = None if referee.settings.nearest is None else Nearest(referee)
    while (trial := region.trial(referee.rng)) is not None:
        trial = trial if today is None else today.steer(trial)
        if not (referee.upholds(trial) and referee.leaves_no_tie_hidden(trial)):
            continue
        if region.ties(region.pool.rivals).any():
            return "tied" if referee.tells_decisions_apart() else "inconsistent"
        if not len(region.pool) and not referee.settings.allowed.nonnegative:
            # The first guess fitted. One rival will show which features matter.
            with suppress(Stop):
                referee.tells_decisions_apart()
        return "exact"
    return "inconsistent"


def _cut_in_rationals(referee: Referee) -> Verdict:
    """Let floats do the work, and exact arithmetic check whether any weights are exact."""
    verdict: Verdict = "stopped"
    try:
        verdict = _cut(referee)
    except Stop as stop:
        if stop.reason != "too_fine":
            raise
    if verdict == "exact" and exact.confirms(referee):
        return verdict
    if len(referee.study.feature_names) <= exact.MAX_FEATURES and exact.finds_exact_weights(
        referee
    ):
        return "exact"
    if verdict in ("exact", "stopped"):
        raise Stop("too_fine")
    return verdict


def _probe_unknown_sizes(referee: Referee) -> None:
    """Learn the units of a feature that is 0 in every observation, by making it attractive."""
    study, space = referee.study, referee.region.space
    unknown = np.flatnonzero(np.isnan(study.sizes()))
    if len(unknown) > _SIZE_PROBES:
        return
    for feature in np.intersect1d(unknown, space.free):
        theta = np.where(np.arange(len(space.sizes)) == feature, -study.sign, 0.0)
        if referee.settings.allowed.nonnegative and theta[feature] < 0:
            theta = 1 / space.sizes
            theta[unknown] = 0.0
        query = Query(study.sign * theta, study.efforts - 1)
        cases = np.arange(min(len(study), _SIZE_PROBES) if theta.any() else 0)
        list(referee.challenge(cases, query, partial(_changes, feature)))


def _changes(feature: int, outcome: Outcome) -> bool:
    return bool(outcome.rivals.change[:, feature].any())
