"""The decisions that plausible weights make on a new problem, and which weights make each."""

from dataclasses import dataclass

import numpy as np

from obverse.core.arrays import Indices, Matrix, Vector
from obverse.core.budget import Budget
from obverse.core.plan import Plan, sign_of
from obverse.core.problem import Problem
from obverse.insight.uniform import outlying

# The search ends after this many solves in a row find nothing new.
_PATIENCE, _QUICK_PATIENCE = 24, 60
_MOST_SOLVES = 200
_MOST_COMPARED = 300


@dataclass(frozen=True)
class Contenders:
    """`winners` has, for each sample of weights, the place in `plans` of its decision.

    It is -1 where there is no best decision. `complete` is False if the search was cut short.
    """

    plans: list[Plan]
    winners: Indices
    solves: int
    complete: bool

    @property
    def shares(self) -> Vector:
        return np.bincount(self.winners + 1, minlength=len(self.plans) + 1)[1:] / len(self.winners)

    @property
    def bits(self) -> float:
        """What the answer would teach: the entropy of the decision."""
        shares = self.shares[self.shares > 0]
        return float(-shares @ np.log2(shares)) + 0.0


def contenders(
    problem: Problem, first: Plan, samples: Matrix, sizes: Vector, budget: Budget
) -> Contenders:
    """Set out from the plan `first`. `samples` are weights in the problem's own order and sense."""
    found = _Found(problem, first, samples)
    if (listed := problem.alternatives()) is not None:
        # One solve serves all the samples that pick the same row.
        picks = (found.costs @ listed.T).argmin(axis=1)
        for place in np.unique(picks, return_index=True)[1]:
            found.solve(place, budget)
        return found.result(complete=True)
    rng, waiting, idle = np.random.default_rng(0), np.ones(len(samples), bool), 0
    is_quick = problem.thread_safe and not problem.interruptible
    patience, most = (_QUICK_PATIENCE, len(samples)) if is_quick else (_PATIENCE, _MOST_SOLVES)
    scaled = samples * sizes
    lengths = np.linalg.norm(scaled, axis=1)
    while waiting.any() and idle < patience:
        if budget.expired or found.solves >= most:
            return found.result(complete=False)
        # New decisions hide at the edge of the samples, and where two known ones are close.
        places, turn = np.flatnonzero(waiting), found.solves % 3
        if turn == 0:
            place = places[outlying(scaled[places], rng)]
        elif turn == 1 and len(found.plans) > 1:
            few = rng.choice(places, 8)
            place = few[(found.lead[few] / lengths[few]).argmin()]
        else:
            place = rng.choice(places)
        waiting[place] = False
        idle = 0 if found.solve(place, budget) else idle + 1
    return found.result(complete=True)


def evenest_pair(found: Contenders, costs: Matrix) -> tuple[Plan, Plan, float] | None:
    """Return two plans that split the samples most evenly, and the share that favours the first."""
    places = np.argsort(-found.shares, kind="stable")[: min(40, np.count_nonzero(found.shares))]
    values = np.array([found.plans[place].features for place in places]) @ costs[:_MOST_COMPARED].T
    if len(places) < 2:
        return None
    favour = (values[:, None] < values[None]).mean(axis=2)
    one, other = np.unravel_index(np.minimum(favour, favour.T).argmax(), favour.shape)
    return found.plans[places[one]], found.plans[places[other]], float(favour[one, other])


class _Found:
    def __init__(self, problem: Problem, first: Plan, samples: Matrix) -> None:
        self._problem, self._samples = problem, samples
        self.costs = sign_of(problem.sense) * samples
        self.plans, self.solves = [first], 0
        self.winners = np.zeros(len(samples), np.intp)
        self._excess = np.zeros(len(samples))
        # By how much each sample's decision beats the next that is known.
        self.lead = np.full(len(samples), np.inf)

    def solve(self, place: int, budget: Budget) -> bool:
        """Solve under one sample, and return whether that changed any sample's decision."""
        response = self._problem.solve(self._samples[place], budget)
        self.solves += 1
        if response.ray is not None:
            without = self.costs @ response.ray < 0
            self.winners[without], self._excess[without] = -1, -np.inf
            return True
        if response.plan is None:
            return False
        change, error = self._problem.difference(response.plan, self.plans[0])
        excess = self.costs @ change
        doubt = np.abs(self.costs) @ (error + 1e-12 * np.abs(change))
        if not (better := excess < self._excess - doubt).any():
            return False
        gaps = np.abs(excess - self._excess)
        self.lead = np.where(better, gaps, np.minimum(self.lead, gaps))
        self.winners[better], self._excess[better] = len(self.plans), excess[better]
        self.plans.append(response.plan)
        return True

    def result(self, complete: bool) -> Contenders:
        return Contenders(self.plans, self.winners, self.solves, complete)
