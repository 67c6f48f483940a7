"""Observations as the theory sees them: each feasible decision is a *lead*.

A lead is how far the observed decision is ahead of another, feature by feature, in the problem's
sense. Weights reproduce an observation when their product with each of its leads is above 0.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from obverse.core.arrays import Indices, Matrix, Vector
from obverse.core.batch import as_observations, case_names
from obverse.core.budget import Budget
from obverse.core.comparison import as_posed
from obverse.core.errors import InputError
from obverse.core.observation import Observation
from obverse.core.plan import sign_of
from obverse.core.problem import Problem, columns_of
from obverse.core.tolerances import ROUNDOFF
from obverse.problems.exchanges import Exchanging, Matroid
from obverse.problems.milp import BaseMilp
from obverse.runtime.workers import Workers, worker_count

MAX_FEATURES = 1_000
# Relative error of the features of a solver's answer, where they need not be whole.
_SOLVER_ERROR = 1e-9


class Unproved(Exception):
    """A solve ended without a proof, as it does when time runs out."""


class Unbounded(InputError):
    """A feature has no limit."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"The theory is for bounded feasible sets, but {cause}.")
        self.cause = cause


@dataclass(frozen=True, eq=False)
class TheoryCase:
    """One observation, with `columns` to place its features among the study's `d`."""

    name: str
    observation: Observation
    columns: Indices
    d: int

    @property
    def problem(self) -> Problem:
        return self.observation.problem

    @property
    def sign(self) -> float:
        return sign_of(self.problem.sense)

    @cached_property
    def listed(self) -> Matrix | None:
        """The lead of every feasible decision, if the problem lists them."""
        points = self.problem.alternatives()
        return None if points is None else self.leads(points)

    @cached_property
    def model(self) -> BaseMilp | None:
        return self.problem if isinstance(self.problem, BaseMilp) else None

    @cached_property
    def fractional(self) -> str | None:
        """Why the features may not be whole numbers, or None if they are."""
        names = self.problem.feature_names
        if (points := self.problem.alternatives()) is not None:
            broken = np.nonzero(points != np.rint(points))[1]
        elif self.model is not None:
            F = self.model.features.tocoo()
            for column in F.col[(F.data != 0) & ~self.model.integer[F.col]]:
                variable = self.model.variable_names[column]
                return f"a continuous variable, '{variable}' in '{self.name}', is in a feature"
            broken = F.row[F.data != np.rint(F.data)]
        elif isinstance(self.problem, Exchanging) and not self.problem.has_utility:
            table = self.problem.table
            broken = np.nonzero(np.zeros((0, 0)) if table is None else table % 1)[1]
        else:
            return f"the features of '{self.name}' are not known to be whole numbers"
        if len(broken):
            return f"the feature '{names[broken[0]]}' is fractional in '{self.name}'"
        return None

    @property
    def unranked(self) -> str | None:
        """Why a solver cannot be asked for the second best decision, or None if it can."""
        if self.fractional is None and self.model is None:
            return f"'{self.name}' is neither a listed set nor a model"
        return self.fractional

    @cached_property
    def box(self) -> tuple[Vector, Vector]:
        """Limits on the problem's own features that need no solve. Exact for a listed set."""
        if (points := self.problem.alternatives()) is not None:
            return points.min(axis=0), points.max(axis=0)
        if isinstance(self.problem, Matroid) and self.problem.table is None:
            return np.zeros(len(self.columns)), np.ones(len(self.columns))
        if self.model is None:
            return np.full(len(self.columns), -np.inf), np.full(len(self.columns), np.inf)
        F, limits = self.model.features.tocoo(), self.model.constraints
        F.eliminate_zeros()
        ends = np.sort([F.data * limits.lower[F.col], F.data * limits.upper[F.col]], axis=0)
        low, high = (np.bincount(F.row, end, F.shape[0]).astype(float) for end in ends)
        return low, high

    def leads(self, features: Matrix) -> Matrix:
        return self.widen(self.sign * (features - self.observation.features))

    def widen(self, values: Matrix) -> Matrix:
        wide = np.zeros((*values.shape[:-1], self.d))
        wide[..., self.columns] = values
        return wide

    def noise(self, leads: Matrix) -> Vector:
        """Return how far rounding may have moved each feature of these leads."""
        if self.fractional is None:
            return np.zeros(self.d)
        observed = self.widen(self.observation.features)
        values = np.vstack([observed, observed + self.sign * leads])
        share = ROUNDOFF if self.listed is not None else max(_SOLVER_ERROR, self.problem.tolerance)
        return share * np.abs(values).max(axis=0) * (values != np.rint(values)).any(axis=0)

    def best(self, theta: Vector, budget: Budget) -> Vector:
        """Return the lead of a best decision under the study's weights `theta`."""
        response = self.problem.solve(theta[self.columns], budget)
        if response.status == "outside" and isinstance(self.problem, Exchanging):
            raise Unbounded(f"no solve can find the least utility of '{self.name}'")
        if response.ray is not None:
            name = self.problem.feature_names[np.abs(response.ray).argmax()]
            raise Unbounded(f"the feature '{name}' is unbounded in '{self.name}'")
        if response.status != "optimal" or response.plan is None:
            raise Unproved
        change = self.problem.difference(response.plan, self.observation.plan)[0]
        return self.widen(self.sign * change)


class TheoryStudy(Sequence[TheoryCase]):
    """The cases of a study, over one list of features, with one limit on time."""

    def __init__(self, observations: Iterable[Observation], time_limit: float | None = None):
        self.observations = as_posed(as_observations(observations))
        problems = [observation.problem for observation in self.observations]
        self.feature_names = tuple(dict.fromkeys(n for p in problems for n in p.feature_names))
        self.d = len(self.feature_names)
        if self.d > MAX_FEATURES:
            raise InputError(
                f"The study has {self.d:,} features, and the limit for margins and bounds is "
                f"{MAX_FEATURES:,}. Group the variables into named features."
            )
        self.budget = Budget.starting_now(time_limit)
        self._cases = [
            TheoryCase(name, case, columns_of(case.problem, self.feature_names), self.d)
            for name, case in zip(case_names(self.observations), self.observations, strict=True)
        ]

    def __len__(self) -> int:
        return len(self._cases)

    def __getitem__(self, index: int) -> TheoryCase:  # type: ignore[override]
        return self._cases[index]

    def check_time(self) -> None:
        if self.budget.expired:
            raise Unproved

    def each[Result](
        self, work: Callable[[TheoryCase, Budget], Result], cases: Sequence[TheoryCase]
    ) -> Iterator[Result]:
        """Yield the result of `work` on each case, in order, on every core if that is safe."""

        def run(case: TheoryCase, budget: Budget) -> Result:
            self.check_time()
            return work(case, budget)

        threaded = all(case.problem.interruptible and case.problem.thread_safe for case in cases)
        with Workers(worker_count(None, threaded), threaded, self.budget) as workers:
            yield from workers.run(partial(run, case) for case in cases)
