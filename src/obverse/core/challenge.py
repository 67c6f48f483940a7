"""The search for rivals: decisions that beat the observed ones under trial weights."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from obverse.core.arrays import Indices, Matrix, Vector
from obverse.core.budget import Budget
from obverse.core.errors import InputError
from obverse.core.plan import OWN, Plan, sign_of
from obverse.core.rivals import Rivals
from obverse.core.tolerances import NEGATIVE_COST, ROUNDOFF, USUAL_PRECISION, denoised

_QUICK_SECONDS = 0.02

# This many cases are enough to guess the sizes of the features.
_SAMPLE = 2000

# Places in a list of cases, for each a rival's features less those observed, and their errors.
Changes = tuple[Indices, Matrix, Matrix]


@dataclass(frozen=True, slots=True)
class Query:
    """Is there a decision whose `cost . features` is lower than that of the observed one?

    `effort` runs from 0 to `Challenger.efforts - 1`, which must settle the matter. `precision` is
    the least improvement that should be seen, as a share of a typical change in the objective.
    Any better decision will do, unless `best` asks for the optimum.
    """

    cost: Vector
    effort: int
    precision: float = USUAL_PRECISION
    best: bool = False


@dataclass(frozen=True, slots=True)
class Outcome:
    """What the search of some cases found, and what it proved.

    No decision beats an observed one by more than its `gap`. `settled` says that the search ran
    to its end, at the stated `precision`, so each best decision is the observed one or among
    `rivals`. `work` is a repeatable count that grows with the time taken. `notes` is the
    challenger's own, and comes back to it through `Challenger.learn`. `cause` names the row or
    term that kept the `solver` from settling a case.
    """

    cases: Indices
    rivals: Rivals
    settled: bool
    gap: Vector | float = math.inf
    precision: float = ROUNDOFF
    solves: int = 1
    work: float = 1.0
    out_of_time: bool = False
    notes: Any = None
    solver: str = OWN
    cause: str = ""


class Challenger:
    """Finds rivals for a group of cases. This one solves from nothing; subclasses do better.

    `run` may be called on other threads or machines, and be dropped half way, so it must change no
    state. All the other methods run on the fit's own thread, in a repeatable order.
    """

    efforts: int = 1
    # The most cases that one `run` takes.
    batch: int = 1
    # Whether `alternatives` gives every rival there is.
    listed: bool = False

    def __init__(self, problems: Sequence[Any], observed: Any) -> None:
        self.problems = problems
        self.observed = observed
        self.n_features = len(problems[0].feature_names)

    def load(self) -> None:
        """Load any compiled code. This does not count against a time limit."""

    def sample(self) -> range:
        """Return some cases from all over the study."""
        return range(0, len(self.problems), -(-len(self.problems) // _SAMPLE))

    def sizes(self) -> Vector:
        """Guess how much each feature differs between decisions: 0 if it cannot, NaN if unknown."""
        features: Matrix = np.array([self.observed[case].features for case in self.sample()])
        largest = np.abs(features).max(axis=0)
        spread = features.std(axis=0)
        return np.where(spread > 1e-9 * largest, spread, np.where(largest > 0, largest, np.nan))

    def limits(self) -> Matrix:
        """Return rows r such that these problems can be solved only where r . cost >= 0."""
        return np.empty((0, self.n_features))

    def turn(self) -> Indices:
        """Return the order in which the cases are cheapest to take."""
        return np.arange(len(self.problems))

    def screen(self, cost: Vector) -> Rivals:
        """Return rivals, from any of the cases, that can be found without a solver."""
        return Rivals.none(self.n_features)

    def alternatives(self, cases: Indices) -> tuple[Matrix, Indices]:
        """Return the change in features to each other decision, case by case, and their counts."""
        raise NotImplementedError

    def is_whole(self) -> bool:
        """Return whether the alternatives are listed, and have whole numbers for features."""
        return False

    def prepare(self, cases: Indices, query: Query) -> Any:
        """Return a small plan for `run`. At any effort but the last, None declines the work."""
        return True

    def run(self, cases: Indices, query: Query, search_plan: Any, budget: Budget) -> Outcome:
        (case,) = cases
        problem = self.problems[case]
        response = problem.solve(sign_of(problem.sense) * query.cost, budget)
        if response.status == "infeasible":
            raise InputError("The solver finds no feasible decision, although one was observed.")
        if response.ray is not None:
            ray = denoised(response.ray, problem.tolerance * np.abs(response.ray))
            return Outcome(cases, Rivals.of(case, *ray, ray=True), settled=True)
        if response.plan is None:
            return Outcome(cases, Rivals.none(self.n_features), settled=False, out_of_time=True)
        observed: Plan = self.observed[case]
        change, error = problem.difference(response.plan, observed)
        rivals = Rivals.of(case, change, error)
        excess = float(change @ query.cost) - response.gap
        if excess > (error + 1e-9 * np.abs(change)) @ np.abs(query.cost):
            # No optimum is worse than a feasible decision, so one of the two is not what it seems.
            return Outcome(cases, rivals, settled=False)
        return Outcome(
            cases,
            rivals,
            response.status == "optimal",
            max(0.0, -excess),
            solver=response.solver,
            cause=response.cause,
        )

    def learn(self, cases: Indices, notes: Any) -> None:
        """Take in the notes of a finished run, to do later ones better."""


class BatchChallenger(Challenger, ABC):
    """For problems with an exact solver so quick that a Python loop of calls would outweigh it."""

    batch = 8192
    # How many cases one `screen` looks at, in turn.
    screened = 64
    # Whether a decision is optimal if `nearby` finds nothing better, so that proofs need no solve.
    nearby_is_complete = False
    _next_screened = 0

    @abstractmethod
    def optima(self, cases: Indices, cost: Vector, budget: Budget) -> Changes | None:
        """Solve each case, and return those whose cheapest decision is not the observed one.

        Where a single solve can be long, it heeds the budget, and returns None if that runs out.
        """

    def nearby(self, cases: Indices, cost: Vector) -> Changes | None:
        """Return, like `optima`, the best small change to each observed decision."""
        return None

    def screen(self, cost: Vector) -> Rivals:
        count = len(self.problems)
        # Where cuts are this cheap, more of them save costly centres.
        most = max(self.screened, min(2 * self.n_features, 400) * self.nearby_is_complete)
        cases = (self._next_screened + np.arange(min(most, count))) % count
        self._next_screened = cases[-1] + 1
        found = self.nearby(cases, cost)
        return Rivals.none(self.n_features) if found is None else _rivals(cases, found)

    def run(self, cases: Indices, query: Query, search_plan: Any, budget: Budget) -> Outcome:
        if (broken := broken_limit(self.limits(), query.cost)) is not None:
            rays = np.tile(broken, (len(cases), 1))
            rivals = Rivals.of(cases, rays, ROUNDOFF * np.abs(rays), ray=True)
            return Outcome(cases, rivals, settled=True, solves=len(cases))
        if self.nearby_is_complete and (near := self.nearby(cases, query.cost)) is not None:
            rivals = _rivals(cases, near)
            beaten = np.isin(cases, rivals.case[rivals.standing(query.cost) < 0])
            if not beaten.any():
                return Outcome(cases, rivals, True, 0.0, solves=0)
            if not query.best:
                return Outcome(cases, rivals, False, np.where(beaten, np.inf, 0.0), solves=0)
        gaps, found, done = np.full(len(cases), np.inf), [Rivals.none(self.n_features)], 0
        for part in _between_clock_readings(cases, budget):
            if (changes := self.optima(part, query.cost, budget.for_one_solve())) is None:
                break
            gaps[done : done + len(part)] = 0.0
            gaps[done + changes[0]] = np.maximum(0, -(changes[1] @ query.cost))
            found.append(_rivals(part, changes))
            done += len(part)
        rivals, is_late = found[1] if len(found) == 2 else Rivals.join(found), done < len(cases)
        return Outcome(cases, rivals, not is_late, gaps, solves=done, out_of_time=is_late)


def _between_clock_readings(cases: Indices, budget: Budget) -> Iterator[Indices]:
    """Divide a batch into parts that grow while they are quick, until time runs out."""
    done, size = 0, len(cases) if budget.seconds() == math.inf else 1
    while done < len(cases) and not budget.expired:
        began = time.monotonic()
        yield cases[done : done + size]
        done += size
        if time.monotonic() - began < min(_QUICK_SECONDS, budget.solve_limit / 20):
            size *= 4


def broken_limit(limits: Matrix, cost: Vector) -> Vector | None:
    """Return the row of `limits` that `cost` makes most negative, beyond rounding, if any."""
    values = limits @ cost
    below = np.flatnonzero(values < 0)
    shares = values[below] / (np.abs(limits[below]) @ np.abs(cost))
    return limits[below[shares.argmin()]] if shares.min(initial=0) < -NEGATIVE_COST else None


def _rivals(cases: Indices, found: Changes) -> Rivals:
    places, change, error = found
    return Rivals.of(cases[places], *denoised(change, error))
