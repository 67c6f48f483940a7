"""The search for rivals to observed MILP decisions."""

from collections import deque
from collections.abc import Iterator, Sequence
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
from obverse.problems.milp.steps import Edges, Vertex
from obverse.problems.milp.strategy import DualCheck, SearchPlan, Strategy

# Each case is set against at most this many of the decisions known for its constraints.
_SHARED_POINTS = 200
# Each basis holds a copy of its model.
_MOST_BASES, _LEAST_EDGES = 32, 16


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
                Vertex(problem.constraints, plan.decision),
            )
            for number, (problem, plan) in enumerate(zip(problems, observed, strict=True))
        ]
        self._steps = [
            feasible_steps(case.terms.model, case.observed.decision) for case in self._cases
        ]
        self._points: dict[bytes, dict[bytes, Vector]] = {}
        for case in self._cases:
            self._share(case, [case.observed.decision])
        large = (case for case in self._cases if case.model.is_large)
        mixed = [case.number for case in large if not case.model.integer.all()]
        self._with_edges = deque(mixed[:: 1 + len(mixed) // _MOST_BASES])
        self._edges: dict[int, Edges] = {}
        self._rng = np.random.default_rng(0)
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
            x, points = case.observed.decision, known[case.terms.model.digest]
            if not steps.shape[0] and len(points) == 1:
                continue
            costs = case.terms.column_costs(cost)[0]
            better = []
            if len(gains := steps @ costs) and gains.min() < 0:
                span = slice(*steps.indptr[gains.argmin() :][:2])
                better.append(x + np.bincount(steps.indices[span], steps.data[span], len(x)))
            if (gains := (points - x) @ costs).min() < 0:
                better.append(points[gains.argmin()])
            if better:
                found.append(case.rivals(better))
        return Rivals.join([*found, *self._along_edges(cost)])

    def _along_edges(self, cost: Vector) -> Iterator[Rivals]:
        """Take the large cases in turn, until their edges have given enough cuts."""
        enough = wanted = _LEAST_EDGES + self.n_features
        for _ in range(len(self._with_edges)):
            if wanted <= 0:
                return
            self._with_edges.rotate(-1)
            case = self._cases[self._with_edges[-1]]
            if case.number not in self._edges:
                self._edges[case.number] = Edges(case.vertex)
            costs = case.terms.column_costs(cost)[0]
            steps = self._edges[case.number].improving(costs, enough, self._rng)
            # An edge's direction is known as well where it is short as where it is long.
            yield (rivals := case.along(steps, np.abs(steps.data)))
            wanted -= len(rivals)

    def __getstate__(self) -> dict[str, Any]:
        # A cluster's workers never screen, and a factorisation cannot travel.
        return vars(self) | {"_edges": {}}

    def prepare(self, cases: Indices, query: Query) -> SearchPlan | None:
        case = self._cases[cases[0]]
        if query.effort:
            steps, edges = self._strategy.proof(case.model), self._edges.get(case.number)
            if edges is None or case.model.integer.any():
                return steps
            duals = edges.prices(case.terms.column_costs(query.cost)[0])
            return steps if duals is None else DualCheck(duals, steps)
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
