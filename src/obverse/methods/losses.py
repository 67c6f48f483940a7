"""The losses that a user asks for by name, whatever the data."""

from collections.abc import Iterable
from functools import partial

from obverse.core.errors import InputError
from obverse.core.observation import Observation
from obverse.core.record import FitRecord, Verdict
from obverse.core.settings import Settings
from obverse.engine.run import run_fit
from obverse.engine.separator import Referee, Stop
from obverse.engine.verdict import any_beaten, verdict_on
from obverse.methods.cutting_planes import decide
from obverse.methods.estimation.default import settled
from obverse.methods.estimation.losses import Logit, Loss, MaxMargin, Suboptimality

_LOSSES = {loss.name: loss for loss in (Logit, Suboptimality, MaxMargin)}
_MOST_PASSES = 20


def fit_loss(observations: Iterable[Observation], settings: Settings, name: str) -> FitRecord:
    if settings.nearest is not None:
        raise InputError(f"The method '{name}' cannot seek the nearest weights. Use the default.")
    return run_fit(observations, settings, name, partial(_search, loss=_LOSSES[name]))


def _search(referee: Referee, loss: type[Loss]) -> Verdict:
    if referee.study.is_listed.all():
        estimator = settled(referee, loss)
        possible = "inconsistent" if estimator.proves_a_conflict() else _best_possible(referee)
    else:
        possible = _best_possible(referee)
        estimator = settled(referee, loss)
        # Where some weights are exact, a decision may lose only for want of its rival in the loss.
        for _ in range(_MOST_PASSES * (possible == "exact")):
            known = len(estimator.contests.rows)
            if any_beaten(referee):
                estimator.settle()
            if known == len(estimator.contests.rows):
                break
    if possible == "inconsistent" or (possible == "tied" and any_beaten(referee)):
        estimator.rule_out_ties()
        return "inconsistent"
    return verdict_on(referee)


def _best_possible(referee: Referee) -> Verdict:
    """Return the verdict that the default method's cuts reach, and leave the evidence as it was."""
    evidence = referee.evidence
    try:
        verdict = decide(referee)
    except Stop as stop:
        if stop.reason == "time_limit":
            raise
        verdict = "stopped"
    referee.evidence = evidence
    referee.region.reopen()
    return verdict
