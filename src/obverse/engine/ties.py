"""The solves that tell a unique optimum from a tie."""

import numpy as np

from obverse.core.arrays import Mask, Vector
from obverse.core.challenge import Outcome, Query
from obverse.engine.evidence import Evidence, MethodResult, Stop, shortfall
from obverse.engine.region import Trial
from obverse.engine.separator import Separator, precision_for
from obverse.engine.verdict import any_beaten, any_contender, is_exact, standings


def find_ties(
    separator: Separator,
    evidence: Evidence,
    perturbation: Vector | None = None,
    among: Mask | None = None,
) -> None:
    """Find a tie for each case that is proved optimal and has one.

    A decision is the only optimum if it stays optimal a small random step to either side.
    `perturbation` is such a step, where the caller knows one that suits a thin region. Cases that
    are not `among` these are known to have no tie.
    """
    sizes = separator.region.space.sizes
    evidence.unique = False
    if perturbation is None:
        step = separator.rng.standard_normal(len(sizes))
        length = 0.01 * np.linalg.norm(evidence.cost * sizes)
        perturbation = step / sizes * length / np.linalg.norm(step)
    for side in (perturbation, -perturbation):
        pending = evidence.settled & (True if among is None else among)
        _challenge_beside(separator, evidence, side, pending)
    evidence.unique = True


def find_trial_ties(separator: Separator, evidence: Evidence, trial: Trial) -> bool:
    """Make sure that a proved trial's ties are all known. Return False if it falls meanwhile.

    Weights in general position tie with nothing, if the jitter is large for the solver.
    """
    region = separator.region
    if region.generic and evidence.clearance:
        return True
    if evidence.precision > trial.width:
        evidence.unique = False
        raise Stop("too_fine")
    find_ties(separator, evidence, trial.perturbation if region.generic else None)
    return not region.refutes(region.pool.rivals, trial.cost)


def prove_unique(separator: Separator, evidence: Evidence) -> bool:
    """With every case solved, find whether each observation is the only optimum of its case."""
    if not evidence.cost.any() or any_contender(separator.region, evidence):
        return False
    evidence.require_proofs()
    find_ties(separator, evidence)
    return is_exact(separator.region, evidence)


def find_loser(separator: Separator, evidence: Evidence) -> bool:
    """For proved weights, find whether any feasible decision is worse than an observed one."""
    study, region = separator.study, separator.region
    if not region.ties(region.pool.rivals).all():
        return True

    def has_loser(outcome: Outcome) -> bool:
        return not region.ties(outcome.rivals).all()

    query = Query(-evidence.cost, study.efforts - 1)
    outcomes = list(separator.challenge(evidence, study.turn, query, has_loser))
    if not region.ties(region.pool.rivals).all():
        return True
    for outcome in outcomes:
        if not outcome.settled:
            raise shortfall(outcome.out_of_time, outcome.cause, evidence.proved)
    return False


def examine(separator: Separator, evidence: Evidence) -> MethodResult:
    """With every case solved, gather what a verdict needs on weights that no cuts chose."""
    region = separator.region
    if prove_unique(separator, evidence):
        return MethodResult(evidence)
    if region.trial(separator.rng) is not None and not region.ties(region.pool.rivals).any():
        raise Stop("iteration_limit")
    if not any_beaten(region, evidence):
        evidence.require_proofs()
        find_ties(separator, evidence)
        if not (standings(region, evidence)[1] > 0).any():
            raise Stop("iteration_limit")  # these weights may tell no two decisions apart
    return MethodResult(evidence, "rivals")


def _challenge_beside(
    separator: Separator, evidence: Evidence, step: Vector, pending: Mask
) -> None:
    """Challenge the cases that are optimal, with no known tie, a little way along `step`."""
    study, cost, sizes = separator.study, evidence.cost, separator.region.space.sizes
    known = -1
    while True:
        rivals, standing = standings(separator.region, evidence)
        pending[rivals.case[standing <= 0]] = False
        if not pending.any():
            return
        if known == len(rivals):
            raise Stop("too_fine")
        known = len(rivals)
        # Stop short of every rival that is known, so that only a new one can win.
        losers = rivals.change[pending[rivals.case]]
        near = step / max(1.0, 2 * (np.abs(losers @ step) / (losers @ cost)).max(initial=0))
        length = float(np.linalg.norm(near * sizes) / np.linalg.norm(cost * sizes))
        query = Query(cost + near, study.efforts - 1, precision_for(length))
        for outcome in separator.challenge(evidence, study.turn[pending[study.turn]], query):
            winners = outcome.rivals.case[outcome.rivals.standing(query.cost) <= 0]
            held = np.setdiff1d(outcome.cases, winners, assume_unique=len(winners) < 2)
            if len(held) and not outcome.settled:
                raise shortfall(outcome.out_of_time, outcome.cause, evidence.proved)
            if len(held) and outcome.precision > length:
                raise Stop("too_fine")
            pending[held] = False
