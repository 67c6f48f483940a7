"""The losses that a user asks for by name, whatever the data."""

from collections.abc import Iterable
from functools import partial

from obverse.core.errors import InputError
from obverse.core.observation import Observation
from obverse.core.record import FitRecord, Verdict
from obverse.core.settings import Settings
from obverse.engine.run import run_fit
from obverse.engine.separator import Separator, Stop
from obverse.engine.verdict import any_beaten, verdict_on
from obverse.methods.cutting_planes import decide
from obverse.methods.estimation.default import settled
from obverse.methods.estimation.losses import LogitLoss, Loss, MaxMarginLoss, SuboptimalityLoss

_LOSSES = {loss.name: loss for loss in (LogitLoss, SuboptimalityLoss, MaxMarginLoss)}
_MOST_PASSES = 20


def fit_loss(observations: Iterable[Observation], settings: Settings, name: str) -> FitRecord:
    if settings.nearest is not None:
        raise InputError(f"The method '{name}' cannot seek the nearest weights. Use the default.")
    return run_fit(observations, settings, name, partial(_search, loss=_LOSSES[name]))


def _search(separator: Separator, loss: type[Loss]) -> Verdict:
    if separator.study.is_listed.all():
        estimation = settled(separator, loss)
        possible = "inconsistent" if estimation.proves_a_conflict() else _best_possible(separator)
    else:
        possible = _best_possible(separator)
        estimation = settled(separator, loss)
        # Where some weights are exact, a decision may lose only for want of its rival in the loss.
        for _ in range(_MOST_PASSES * (possible == "exact")):
            known = len(estimation.sets.rows)
            if any_beaten(separator):
                estimation.settle()
            if known == len(estimation.sets.rows):
                break
    if possible == "inconsistent" or (possible == "tied" and any_beaten(separator)):
        estimation.rule_out_ties()
        return "inconsistent"
    return verdict_on(separator)


def _best_possible(separator: Separator) -> Verdict:
    """Return the verdict that the default method's cuts reach, and leave the evidence as it was."""
    evidence = separator.evidence
    try:
        verdict = decide(separator)
    except Stop as stop:
        if stop.reason == "time_limit":
            raise
        verdict = "stopped"
    separator.evidence = evidence
    separator.region.reopen()
    return verdict
