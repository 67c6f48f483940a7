"""The search for rivals to observed MILP decisions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from obverse.core.arrays import Indices, Vector
from obverse.core.budget import Budget
from obverse.core.challenge import Challenger, Outcome, Query
from obverse.core.rivals import Rivals
from obverse.problems.milp.neighbours import feasible_steps
from obverse.problems.milp.points import MilpPlan, searched
from obverse.problems.milp.proof import MilpCase, Notes, challenge
from obverse.problems.milp.strategy import SearchPlan, Strategy

# Each case is set against at most this many of the decisions known for its constraints.
_SHARED_POINTS = 200


class MilpChallenger(Challenger):
    """Screens with small changes and with other cases' decisions, then searches, then proves."""

    efforts = 2

    def __init__(self, problems: Sequence[Any], observed: Sequence[MilpPlan]) -> None:
        super().__init__(problems, observed)
        # Cases with equal constraints share what is worked out from them.
        models = {problem.constraints.digest: problem.constraints for problem in problems}
        self._cases = [
            MilpCase(
                number,
                searched(models[problem.constraints.digest]).containing(plan.decision),
                problem.terms,
                plan,
                problem.names,
            )
            for number, (problem, plan) in enumerate(zip(problems, observed, strict=True))
        ]
        self._steps = [
            feasible_steps(case.terms.model, case.observed.decision) for case in self._cases
        ]
        self._points: dict[bytes, dict[bytes, Vector]] = {}
        for case in self._cases:
            self._share(case, [case.observed.decision])
        self._strategy = Strategy()
        self._prices: dict[int, tuple[Vector, Vector]] = {}
        self._sizes = self._turn = _typical_coefficients(
            [case.terms.matrix for case in self._cases]
        )

    def load(self) -> None:
        from obverse.solvers.dense.backend import load

        load()

    def sizes(self) -> Vector:
        return self._sizes

    def screen(self, cost: Vector) -> Rivals:
        known = {key: np.array(list(points.values())) for key, points in self._points.items()}
        found = [Rivals.none(self.n_features)]
        for case, steps in zip(self._cases, self._steps, strict=True):
            x, costs, points = (
                case.observed.decision,
                case.terms.column_costs(cost)[0],
                known[case.terms.model.digest],
            )
            better = []
            if len(gains := steps @ costs) and gains.min() < 0:
                span = slice(*steps.indptr[gains.argmin() :][:2])
                better.append(x + np.bincount(steps.indices[span], steps.data[span], len(x)))
            if (gains := (points - x) @ costs).min() < 0:
                better.append(points[gains.argmin()])
            if better:
                found.append(case.rivals(better))
        return Rivals.join(found)

    def prepare(self, cases: Indices, query: Query) -> SearchPlan | None:
        case = self._cases[cases[0]]
        if query.effort:
            return self._strategy.proof(case.model)
        # Prices serve until the weights have turned by a tenth.
        self._turn = query.cost * self._sizes / (np.linalg.norm(query.cost * self._sizes) or 1.0)
        turn, prices = self._prices.get(case.number, (np.inf, None))
        stale = np.linalg.norm(turn - self._turn) > 0.1
        return self._strategy.quick_search(case.number, case.model, None if stale else prices)

    def run(self, cases: Indices, query: Query, search_plan: SearchPlan, budget: Budget) -> Outcome:
        return challenge(self._cases[cases[0]], query, search_plan, budget)

    def learn(self, cases: Indices, notes: Notes | None) -> None:
        if notes is None:
            return
        case = self._cases[cases[0]]
        self._share(case, notes.points)
        if notes.spent:
            self._strategy.learn(case.number, notes.spent)
        if notes.prices is not None:
            self._prices[case.number] = self._turn, notes.prices

    def _share(self, case: MilpCase, found: list[Vector]) -> None:
        points = self._points.setdefault(case.terms.model.digest, {})
        for x in found:
            points[x.tobytes()] = x
            if len(points) > _SHARED_POINTS:
                del points[next(iter(points))]


def _typical_coefficients(features: Sequence[csr_array]) -> Vector:
    size = features[0].shape[0]
    rows = np.concatenate([np.repeat(np.arange(size), np.diff(F.indptr)) for F in features])
    squares = np.bincount(rows, np.square(np.concatenate([F.data for F in features])), size)
    return np.sqrt(squares / np.bincount(rows, minlength=size).clip(1))
