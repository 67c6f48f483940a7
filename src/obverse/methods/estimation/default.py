"""What the default method returns when no weights are exact."""

from obverse.core.record import Verdict
from obverse.engine.separator import Separator
from obverse.methods.estimation.dominance import tie_breaker
from obverse.methods.estimation.estimation import Estimation
from obverse.methods.estimation.losses import Loss, MixtureLoss
from obverse.methods.estimation.within import Within


def estimate(separator: Separator, verdict: Verdict) -> Verdict:
    """Take up the weights that should predict best, and return the verdict on them."""
    if verdict != "tied":
        estimation = settled(separator, MixtureLoss)
    elif breaker := tie_breaker(separator):
        estimation = breaker
        estimation.settle()
    else:
        return verdict
    estimation.rule_out_ties()
    return "inconsistent"


def sharpen(separator: Separator) -> None:
    """Pool rivals from around the weights, for a solver too weak to find those that beat them."""
    evidence = separator.evidence
    try:
        Estimation(separator, MixtureLoss).grow()
    finally:
        separator.evidence = evidence


def settled(separator: Separator, loss: type[Loss]) -> Estimation:
    estimation = (Within if separator.settings.within else Estimation)(separator, loss)
    estimation.grow()
    estimation.settle()
    return estimation
