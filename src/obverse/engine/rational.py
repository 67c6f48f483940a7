"""The last word on listed alternatives with whole-number features, in rational arithmetic.

Floats take a cone thinner than about 1e-12 for a flat one. Here every rival is known exactly, so
an exact linear program decides instead, and the weights are checked against every alternative.
"""

from fractions import Fraction

import numpy as np

from obverse.core.arrays import Mask, Matrix, Vector
from obverse.core.plan import OWN
from obverse.core.rivals import Rivals
from obverse.core.tolerances import RATIONAL_MARGIN
from obverse.engine.certificate import cancelling, fractions, separating_cost
from obverse.engine.evidence import Evidence, Stop
from obverse.engine.separator import Separator
from obverse.engine.study import Study

# With more features, the weights are still checked, but the program is too slow to find others.
MAX_FEATURES = 64


def applies(separator: Separator) -> bool:
    return not len(separator.region.limits) and separator.study.is_whole()


def confirms(study: Study, cost: Vector) -> bool:
    """Return whether `cost` makes each observation beat all its alternatives."""
    return not len(_unbeaten(study, cost))


def find_exact_weights(separator: Separator) -> Evidence | None:
    """Return the evidence for weights that are exact. If there are none, the pool shows why."""
    study, region = separator.study, separator.region
    rivals = region.pool.rivals
    rivals = rivals[cancelling(region, rivals)[1][: len(rivals)] > 0]
    while True:
        rows = rivals.change
        if (cost := separating_cost(region, rows, 0 * rows, region.limits)) is None:
            region.add(rivals)
            return None
        margins = 2 * RATIONAL_MARGIN * np.abs(rows)
        if _fails(rows, cost).any() and (
            (cost := separating_cost(region, rows, margins, region.limits)) is None
        ):
            raise Stop("too_fine")
        separator.check_clock()
        if not len(unbeaten := _unbeaten(study, cost)):
            evidence = separator.begin(cost)
            evidence.take_as_optimal(np.arange(len(study)), OWN)
            evidence.unique = evidence.in_rationals = True
            return evidence
        rivals = Rivals.join([rivals, unbeaten[: len(cost) + 1]])


def _unbeaten(study: Study, cost: Vector) -> Rivals:
    """Return some rivals that `cost` does not beat with room to spare, the worst first."""
    for changes, cases in study.alternatives():
        if (fails := changes.any(axis=1) & _fails(changes, cost)).any():
            rows, first = np.unique(changes[fails], axis=0, return_index=True)
            rivals = Rivals.of(cases[fails][first], rows, 0 * rows)
            return rivals[np.argsort(rows @ cost / np.abs(rows).sum(axis=1))]
    return Rivals.none(len(cost))


def _fails(changes: Matrix, cost: Vector) -> Mask:
    """Floats decide the rivals that are far beyond rounding either way, and rationals the rest."""
    excess, size = changes @ cost, np.abs(changes) @ np.abs(cost)
    fails = excess <= 0
    close = np.flatnonzero((np.abs(excess) <= 1e-9 * size) & (size > 0))
    terms = fractions(changes[close]) * fractions(cost)
    fails[close] = terms.sum(axis=1) <= Fraction(RATIONAL_MARGIN) * np.abs(terms).sum(axis=1)
    return fails
