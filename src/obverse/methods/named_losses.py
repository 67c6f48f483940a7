"""The losses that a user asks for by name, whatever the data."""

from dataclasses import dataclass, replace
from typing import ClassVar

from obverse.engine.evidence import MethodResult, Steps, Stop, finish
from obverse.engine.separator import Separator
from obverse.engine.ties import examine
from obverse.engine.verdict import any_beaten
from obverse.methods.cutting_planes import Decision, decide
from obverse.methods.estimation.default import grown
from obverse.methods.estimation.losses import LogitLoss, Loss, MaxMarginLoss, SuboptimalityLoss
from obverse.methods.fitter import EstimatingFitter

_MOST_PASSES = 20


class _LossFitter(EstimatingFitter):
    loss: ClassVar[type[Loss]]

    def search(self, separator: Separator) -> Steps[MethodResult]:
        region, is_listed = separator.region, separator.study.is_listed.all()
        decision = None if is_listed else _decide_aside(separator)
        estimation = yield from grown(separator, self.loss, self.within)
        result = yield from estimation.settle()
        if is_listed and estimation.shows_a_conflict():
            estimation.rule_out_ties(result.evidence)
            return replace(result, refutation="likelihood")
        if is_listed:
            decision = _decide_aside(separator)
        elif decision and decision[0].refutation is None:
            # Some weights are exact, so a decision may lose only for want of its rival in the loss.
            for _ in range(_MOST_PASSES):
                known = len(estimation.sets.rows)
                if any_beaten(region, result.evidence):
                    result = yield from estimation.settle()
                if known == len(estimation.sets.rows):
                    break
        refuted, is_tied = (decision[0].refutation, decision[1]) if decision else (None, False)
        if refuted and (not is_tied or any_beaten(region, result.evidence)):
            estimation.rule_out_ties(result.evidence)
            return replace(result, refutation=refuted)
        return replace(result, refutation=examine(separator, result.evidence).refutation)


@dataclass(frozen=True, kw_only=True)
class Logit(_LossFitter):
    """Maximum likelihood for the multinomial logit, with standard errors."""

    name, loss = LogitLoss.name, LogitLoss


@dataclass(frozen=True, kw_only=True)
class Suboptimality(_LossFitter):
    """The least total by which the decisions fall short of optimal."""

    name, loss = SuboptimalityLoss.name, SuboptimalityLoss


@dataclass(frozen=True, kw_only=True)
class MaxMargin(_LossFitter):
    """The structured SVM: each rival should lose by its distance from the observed decision."""

    name, loss = MaxMarginLoss.name, MaxMarginLoss


def _decide_aside(separator: Separator) -> Decision | None:
    """Return what cutting planes find, unless they stop. Their weights are not this method's."""
    try:
        decision = finish(decide(separator))
    except Stop as stop:
        if stop.reason == "time_limit":
            raise
        decision = None
    separator.region.reopen()
    return decision
