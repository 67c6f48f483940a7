"""The margin gamma of equation 4.3.

With N cases, N gamma is the most by which any allowed weights put every observed decision ahead of
every other vertex of its feasible set. Leaving vertices out can only raise that, and letting other
feasible points in can only lower it, which gives the two ends of an interval.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from obverse.core.allowed import Allowed
from obverse.core.arrays import Matrix, Vector
from obverse.core.errors import InputError
from obverse.core.observation import Observation
from obverse.core.settings import Settings
from obverse.methods.cutting_planes import CuttingPlanes
from obverse.theory.cases import TheoryStudy, Unproved
from obverse.theory.runner_up import runners_up
from obverse.theory.vertices import Leads

_CLOSED = 1e-6
_PROBING_ROUNDS = 4
_PROBES = 4


@dataclass(frozen=True)
class MarginInterval:
    """The margin is proved to lie from `lower` to `upper`.

    `weights` make every observation the one optimum, with a margin of at least `lower`. They are
    None if no such weights are known. `reason` says why the ends differ, if they do.
    """

    lower: float
    upper: float
    weights: Vector | None = None
    reason: str | None = None

    @property
    def exact(self) -> bool:
        return self.lower >= self.upper * (1 - _CLOSED)


def margin(observations: Iterable[Observation], allowed: str = "any") -> float:
    """Return the margin on the unit ball ("any") or the simplex ("nonnegative").

    It is 0 if no allowed weights make each observation's features the one optimum, and infinite
    if no case leaves a choice. It is exact for listed sets and for binary models with identity
    features. Where only an interval can be proved, this raises an `InputError`.
    """
    interval = margin_interval(observations, allowed)
    if not interval.exact:
        raise InputError(
            f"The margin is proved only to lie from {interval.lower:.6g} to {interval.upper:.6g}, "
            f"since {interval.reason}. ov.theory.margin_interval() returns that interval."
        )
    return interval.upper


def margin_interval(
    observations: Iterable[Observation], allowed: str = "any", time_limit: float | None = None
) -> MarginInterval:
    """Return a proved interval around the margin, for any kind of bounded problem."""
    search = MarginSearch(TheoryStudy(observations, time_limit), Allowed.named(allowed))
    search.test_consistency()
    search.narrow()
    return search.interval


class MarginSearch:
    """Holds an `interval` that is true at every stage, so that time may run out at any."""

    def __init__(self, cases: TheoryStudy, allowed: Allowed) -> None:
        self.cases, self.allowed = cases, allowed
        self.leads = Leads(cases, allowed.nonnegative)
        self.interval = MarginInterval(0.0, math.inf, reason="the solver stopped without a proof")
        self._solved = np.flatnonzero(self.leads.solved).tolist()

    def test_consistency(self) -> None:
        """Find weights that reproduce every decision, or prove that the margin is 0."""
        if not self._solved:
            best, _ = self.leads.over(np.ones(len(self.leads.rows), bool))
            if best.upper == 0:
                self.interval = MarginInterval(0.0, 0.0)
            elif best.lower > 0:
                self._raise_lower(best.lower, best.theta)
            return
        fit = CuttingPlanes().fit(
            self.cases.observations, Settings(self.allowed, self.cases.budget)
        )
        if fit.stopped_by == "interrupted":
            raise KeyboardInterrupt
        if fit.verdict in ("tied", "inconsistent"):
            self.interval = MarginInterval(0.0, 0.0)
        elif fit.verdict == "exact":
            length = np.linalg.norm(fit.theta, 1 if self.allowed.nonnegative else 2)
            self.interval = replace(self.interval, weights=fit.theta / length)
        rivals = fit.rivals[~fit.rivals.ray]
        for number in self._solved:
            self.leads.add(number, self.cases[number].sign * rivals.change[rivals.case == number])

    def narrow(self) -> None:
        """Bring the ends as close together as the problems and the time allow."""
        if self.interval.upper == 0:
            return
        reasons = (self.cases[number].unranked for number in self._solved)
        obstacle = next(filter(None, reasons), None)
        try:
            if not len(self.leads.rows):
                self._find_any_rival()
            if obstacle is None or not len(self.leads.rows):
                self._cut_until_proved()
            else:
                self._probe()
            upper = self.leads.over_vertices(keep=np.zeros(len(self.cases), bool)).upper
            reason = obstacle or (
                "a nearest rival is not proved to be a vertex, or is too near for the solver"
                if self._solved
                else "floats cannot settle it, and the study is too large for exact arithmetic"
            )
        except Unproved:
            upper = self.leads.over(self.leads.vertices)[0].upper
            reason = "time ran out" if self.cases.budget.expired else "a solve gave no proof"
        upper /= len(self.cases)
        interval = replace(self.interval, lower=min(self.interval.lower, upper), upper=upper)
        self.interval = replace(interval, reason=None if interval.exact else reason)

    def give_up(self, reason: str) -> None:
        if not self.interval.exact:
            self.interval = replace(self.interval, reason=reason)

    def _cut_until_proved(self) -> None:
        """Add each model's runners-up under the widest weights, until none is nearer."""
        models = [self.cases[number] for number in self._solved]
        while 0 < (best := self.leads.over_vertices(keep=self.leads.solved)).lower < math.inf:
            proved, added = best.lower, 0
            found = self.cases.each(partial(runners_up, best.theta, best.lower), models)
            for number, (behind, leads) in zip(self._solved, found, strict=True):
                proved = min(proved, behind)
                added += self.leads.add(number, leads)
            self._raise_lower(proved, best.theta)
            if not added:
                return
        self._raise_lower(best.lower, best.theta)

    def _find_any_rival(self) -> None:
        """Opposite random weights have different optima, unless there is no choice."""
        weights = self.leads.rng.normal(size=self.cases.d)
        for number in self._solved:
            ends = [self.cases[number].best(side * weights, self.cases.budget) for side in (1, -1)]
            self.leads.add(number, np.array(ends), vertices=True)

    def _probe(self) -> None:
        """Look for vertices next to the observed ones, which is all that a bare solve can do."""
        for _ in range(_PROBING_ROUNDS):
            best, _support = self.leads.over(np.ones(len(self.leads.rows), bool))
            for number in self._solved:
                for theta in self._near_misses(self.leads.of(number), best.theta):
                    self.cases.check_time()
                    found = self.cases[number].best(theta, self.cases.budget)
                    self.leads.add(number, found[None], vertices=True)

    def _near_misses(self, known: Matrix, theta: Vector) -> Matrix:
        """Return random weights under which the known rivals only just lose."""
        sizes = np.abs(self.leads.rows).max(axis=0, initial=0)
        sizes[sizes == 0] = 1
        moves = self.leads.rng.normal(size=(_PROBES, len(theta))) / sizes
        moves *= 10 * np.linalg.norm(theta * sizes) or 1
        closing = (-(moves @ known.T) / np.maximum(known @ theta, 1e-100)).max(axis=1, initial=1)
        return theta + np.maximum(0.95 / closing, 1e-4)[:, None] * moves

    def _raise_lower(self, lead: float, theta: Vector) -> None:
        if (lower := float(lead) / len(self.cases)) > self.interval.lower:
            self.interval = replace(self.interval, lower=lower, weights=theta)
