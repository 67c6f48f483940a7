"""The verdict on weights that some other method chose, by the default method's own proof."""

import numpy as np

from obverse.core.arrays import Matrix, Vector
from obverse.core.record import Verdict
from obverse.core.rivals import Rivals
from obverse.engine.separator import Referee, Stop


def is_exact(referee: Referee) -> bool:
    """After `Referee.measure`, return whether each observation is the only optimum of its case."""
    if not referee.evidence.cost.any() or any_contender(referee):
        return False
    referee.require_proofs()
    referee.find_ties()
    return not any_contender(referee)


def tying_changes(referee: Referee) -> Matrix:
    """Return, for each case, the change in features to a rival known to tie, or zeros."""
    rivals, standing = _standing(referee)
    changes = np.zeros((len(referee.study), rivals.change.shape[1]))
    changes[rivals.case[standing == 0]] = rivals.change[standing == 0]
    return changes


def verdict_on(referee: Referee) -> Verdict:
    """Judge the measured weights. All but "exact" also say that no other weights are exact."""
    if is_exact(referee):
        return "exact"
    region = referee.region
    some_are_optimal = region.trial(referee.rng) is not None
    if some_are_optimal and not region.ties(region.pool.rivals).any():
        raise Stop("iteration_limit")
    if any_beaten(referee):
        return "inconsistent"
    referee.require_proofs()
    referee.find_ties()
    if not (_standing(referee)[1] > 0).any():
        raise Stop("iteration_limit")  # these weights may tell no two decisions apart
    return "tied"


def _standing(referee: Referee) -> tuple[Rivals, Vector]:
    rivals = referee.known_rivals()
    return rivals, referee.region.standing(rivals, referee.evidence.cost)


def any_contender(referee: Referee) -> bool:
    """Return whether a known rival ties with its observation under the weights, or beats it."""
    return bool((_standing(referee)[1] <= 0).any())


def any_beaten(referee: Referee) -> bool:
    return bool((_standing(referee)[1] < 0).any())
