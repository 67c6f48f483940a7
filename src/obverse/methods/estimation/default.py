"""What the default method returns when no weights are exact."""

from obverse.core.record import Verdict
from obverse.engine.separator import Referee
from obverse.methods.estimation.dominance import tie_breaker
from obverse.methods.estimation.estimator import Estimator
from obverse.methods.estimation.losses import Loss, Mixture
from obverse.methods.estimation.within import Within


def estimate(referee: Referee, verdict: Verdict) -> Verdict:
    """Take up the weights that should predict best, and return the verdict on them."""
    if verdict != "tied":
        estimator = settled(referee, Mixture)
    elif breaker := tie_breaker(referee):
        estimator = breaker
        estimator.settle()
    else:
        return verdict
    estimator.rule_out_ties()
    return "inconsistent"


def sharpen(referee: Referee) -> None:
    """Pool rivals from around the weights, for a solver too weak to find those that beat them."""
    evidence = referee.evidence
    try:
        Estimator(referee, Mixture).grow()
    finally:
        referee.evidence = evidence


def settled(referee: Referee, loss: type[Loss]) -> Estimator:
    estimator = (Within if referee.settings.within else Estimator)(referee, loss)
    estimator.grow()
    estimator.settle()
    return estimator
