"""The verdict on weights that some other method chose, by the default method's own proof."""

import numpy as np

from obverse.core.arrays import Matrix, Vector
from obverse.core.record import Verdict
from obverse.core.rivals import Rivals
from obverse.engine.separator import Separator, Stop


def is_exact(separator: Separator) -> bool:
    """After `Separator.measure`, return whether each observation is the only optimum of its case."""
    if not separator.evidence.cost.any() or any_contender(separator):
        return False
    separator.require_proofs()
    separator.find_ties()
    return not any_contender(separator)


def tying_changes(separator: Separator) -> Matrix:
    """Return, for each case, the change in features to a rival known to tie, or zeros."""
    rivals, standing = _standing(separator)
    changes = np.zeros((len(separator.study), rivals.change.shape[1]))
    changes[rivals.case[standing == 0]] = rivals.change[standing == 0]
    return changes


def verdict_on(separator: Separator) -> Verdict:
    """Judge the measured weights. All but "exact" also say that no other weights are exact."""
    if is_exact(separator):
        return "exact"
    region = separator.region
    some_are_optimal = region.trial(separator.rng) is not None
    if some_are_optimal and not region.ties(region.pool.rivals).any():
        raise Stop("iteration_limit")
    if any_beaten(separator):
        return "inconsistent"
    separator.require_proofs()
    separator.find_ties()
    if not (_standing(separator)[1] > 0).any():
        raise Stop("iteration_limit")  # these weights may tell no two decisions apart
    return "tied"


def _standing(separator: Separator) -> tuple[Rivals, Vector]:
    rivals = separator.known_rivals()
    return rivals, separator.region.standing(rivals, separator.evidence.cost)


def any_contender(separator: Separator) -> bool:
    """Return whether a known rival ties with its observation under the weights, or beats it."""
    return bool((_standing(separator)[1] <= 0).any())


def any_beaten(separator: Separator) -> bool:
    return bool((_standing(separator)[1] < 0).any())
