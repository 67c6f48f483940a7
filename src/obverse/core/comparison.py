"""A decision that is known only to beat some others, such as the proposal that it is an edit of."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from obverse.core.arrays import Indices, Matrix, Vector, is_whole, root_mean_squares
from obverse.core.batch import Batch
from obverse.core.budget import Budget
from obverse.core.challenge import Challenger, Outcome, Query
from obverse.core.errors import InputError
from obverse.core.observation import Observation
from obverse.core.plan import Plan, Response, sign_of
from obverse.core.problem import Problem
from obverse.core.rivals import Rivals


class Comparison(Problem):
    """The choice between an observed decision and those that it was preferred to."""

    def __init__(self, observation: Observation) -> None:
        self.problem, self.plans = observation.problem, (observation.plan, *observation.rejected)
        self.feature_names, self.sense = self.problem.feature_names, self.problem.sense
        self.path = self.problem.path
        differences = [self.difference(plan, observation.plan) for plan in observation.rejected]
        self.change, self.error = map(np.array, zip(*differences, strict=True))

    def admit(self, decision: Plan) -> Plan:
        return decision

    def solve(self, theta: Vector, budget: Budget) -> Response:
        excess = self.change @ (sign_of(self.sense) * theta)
        return Response("optimal", self.plans[np.append(0, excess).argmin()], 0.0)

    def difference(self, plan: Plan, observed: Plan) -> tuple[Vector, Vector]:
        return self.problem.difference(plan, observed)

    def named(self, decision: Any) -> dict[str, float]:
        return self.problem.named(decision)

    def share_changed(self, decision: Any, other: Any) -> float | None:
        return self.problem.share_changed(decision, other)

    def alternatives(self) -> Matrix:
        return np.array([plan.features for plan in self.plans])

    @classmethod
    def challenger(cls, problems: Sequence[Any], observed: Sequence[Plan]) -> Challenger:
        return _ComparisonChallenger(problems, observed)


def as_posed(observations: Sequence[Observation]) -> Sequence[Observation]:
    """Return the cases so that each claims to be optimal: some only among what they rejected."""
    if isinstance(observations, Batch) or not any(case.rejected for case in observations):
        return observations
    return [
        Observation(Comparison(case), case.plan, case.name, weight=case.weight)
        if case.rejected
        else case
        for case in observations
    ]


def are_mostly_edits(cases: Sequence[Observation]) -> bool:
    """Return whether too few cases claim to be optimal to be sure of bounding the weights."""
    return not isinstance(cases, Batch) and 2 * sum(bool(c.rejected) for c in cases) >= len(cases)


def require_an_edit(observations: Sequence[Observation], remedy: str = "") -> None:
    if all(
        case.rejected
        and all(np.array_equal(plan.decision, case.decision) for plan in case.rejected)
        for case in observations
    ):
        raise InputError(
            "Every decision is the same as the proposal that it rejects, and so shows nothing. "
            f"{remedy}".rstrip()
        )


class _ComparisonChallenger(Challenger):
    batch = 8192
    listed = True

    def __init__(self, problems: Sequence[Comparison], observed: Sequence[Plan]) -> None:
        super().__init__(problems, observed)
        self._counts = np.array([len(problem.change) for problem in problems])
        self._case = np.repeat(np.arange(len(problems)), self._counts)
        self._change = np.concatenate([problem.change for problem in problems])
        self._error = np.concatenate([problem.error for problem in problems])

    def sizes(self) -> Vector:
        return root_mean_squares(self._change)

    def limits(self) -> Matrix:
        # Routes through one network share one array.
        tables = [comparison.problem.limits() for comparison in self.problems]
        return np.concatenate(list({id(rows): rows for rows in tables}.values()))

    def alternatives(self, cases: Indices) -> tuple[Matrix, Indices]:
        return self._change[np.isin(self._case, cases)], self._counts[cases]

    def is_whole(self) -> bool:
        return all(is_whole(problem.alternatives()) for problem in self.problems)

    def screen(self, cost: Vector) -> Rivals:
        return Rivals.of(self._case, self._change, self._error)

    def run(self, cases: Indices, query: Query, search_plan: Any, budget: Budget) -> Outcome:
        rows = np.isin(self._case, cases)
        rivals = Rivals.of(self._case[rows], self._change[rows], self._error[rows])
        gaps = np.zeros(len(self.problems))
        np.maximum.at(gaps, rivals.case, -(rivals.change @ query.cost))
        return Outcome(cases, rivals, True, gaps[cases], solves=0)
