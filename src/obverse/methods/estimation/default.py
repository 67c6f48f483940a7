"""What the default method returns when no weights are exact."""

from dataclasses import replace

from obverse.engine.evidence import Evidence, MethodResult, Steps, finish
from obverse.engine.separator import Separator
from obverse.methods.estimation.dominance import tie_breaker
from obverse.methods.estimation.estimation import Estimation
from obverse.methods.estimation.losses import Loss, MixtureLoss
from obverse.methods.estimation.within import Within


def estimate(
    separator: Separator, refuted: MethodResult, is_tied: bool, within: float | None
) -> Steps[MethodResult]:
    """Return the weights that should predict best, given the last that the cuts tried."""
    breaker = tie_breaker(separator, refuted.evidence) if is_tied else None
    # Today's weights already say how far one feature outweighs the rest.
    if not is_tied or (breaker is not None and separator.today is not None):
        estimation = yield from grown(separator, MixtureLoss, within, refuted.evidence)
    elif breaker is not None:
        estimation = breaker
    else:
        return refuted
    result = yield from estimation.settle()
    estimation.rule_out_ties(result.evidence)
    return replace(result, refutation=refuted.refutation)


def sharpen(separator: Separator) -> None:
    """Pool rivals from around the weights, for a solver too weak to find those that beat them."""
    finish(Estimation(separator, MixtureLoss).grow())


def grown(
    separator: Separator, loss: type[Loss], within: float | None, last: Evidence | None = None
) -> Steps[Estimation]:
    """Return an estimation with its rivals found, and those met under the `last` weights."""
    estimation = Within(separator, loss, within) if within else Estimation(separator, loss)
    for rivals in last.unpooled if last else ():
        estimation.table.add(rivals)
    yield from estimation.grow()
    return estimation
