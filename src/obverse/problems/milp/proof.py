"""The solves that either beat an observed decision or prove it optimal."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from obverse.core.arrays import Vector
from obverse.core.budget import Budget
from obverse.core.challenge import Outcome, Query
from obverse.core.rivals import Rivals
from obverse.core.solver import Solver
from obverse.problems.milp.cores import draw_core, prices_of_change
from obverse.problems.milp.points import MilpPlan, feature_change
from obverse.problems.milp.solve import (
    ScaledObjective,
    improving_ray,
    leak,
    solve_as_written,
    verified,
)
from obverse.problems.milp.strategy import (
    DENSE_CELLS,
    CoreSearch,
    Prover,
    SearchPlan,
    SolverStep,
    cells,
)
from obverse.solvers.model import Constraints, Result, SolveOptions, Status, least_gain

# The work of setting a task up and reading its result.
_OVERHEAD = 0.5


@dataclass(frozen=True, slots=True)
class MilpCase:
    """`model` holds the observed decision exactly, and `family` names the model as it was given."""

    number: int
    model: Constraints
    features: csr_array
    observed: MilpPlan
    family: bytes

    def rivals(self, points: Sequence[Vector]) -> Rivals:
        """Set feasible points against the observed decision."""
        if not points:
            return Rivals.none(self.features.shape[0])
        changes = feature_change(self.features, self.model.integer, self.observed, np.array(points))
        return Rivals.of(self.number, *changes)


@dataclass(frozen=True, slots=True)
class Notes:
    """The feasible points that a task found, the work of each prover to a proof, and new prices."""

    points: list[Vector]
    spent: list[tuple[Prover, float]]
    prices: Vector | None


def challenge(case: MilpCase, query: Query, search_plan: SearchPlan, budget: Budget) -> Outcome:
    """Start from the observed decision, and stop at the first that is truly better."""
    budget = budget.for_one_solve()
    objective = ScaledObjective(case.features, query.cost, query.precision)
    costs, start = objective.costs, case.observed.decision
    if (ray := improving_ray(case.model, case.features, costs, budget)) is not None:
        rivals = Rivals.of(case.number, *ray, ray=True)
        return Outcome(np.array([case.number]), rivals, settled=query.best)
    attempts, spent, prices = _Attempts(case, query, objective), [], None
    if budget.solver.name is not None and query.effort:
        # Proofs come from the solver that the user named. Glances, which are ours, only refute.
        assert not isinstance(search_plan, CoreSearch)
        search_plan = tuple(step for step in search_plan if step.prover != "dense")
    elif budget.solver.name is not None:
        attempts.may_prove, budget = False, replace(budget, solver=Solver())
    if isinstance(search_plan, CoreSearch):
        prices = _search_a_core(case, costs, search_plan, attempts, budget)
    else:
        for step in search_plan:
            result = _take(step, case.model, costs, start, query.best, budget)
            attempts.add(result)
            spent.append((step.prover, result.work))
            if attempts.conclusive:
                break
        if not attempts.conclusive and search_plan[-1].work_limit == math.inf:
            # The answer owes something to the solver's tolerances, so tighten them.
            attempts.add(
                solve_as_written(case.model, costs, budget, SolveOptions(start, strict=True))
            )
    notes = Notes(attempts.points, spent if attempts.outcome.settled else [], prices)
    return replace(attempts.outcome, work=attempts.work + _OVERHEAD, notes=notes)


def _take(
    step: SolverStep, model: Constraints, costs: Vector, start: Vector, best: bool, budget: Budget
) -> Result:
    target = -math.inf if best else float(costs @ start) - 10 * least_gain(costs, start)
    search = SolveOptions(start, target, step.work_limit, lean=step.prover == "lean")
    if step.prover != "dense":
        return solve_as_written(model, costs, budget, search)
    from obverse.solvers.dense import backend as dense

    return dense.solve(model, costs, budget, search)


def _search_a_core(
    case: MilpCase, costs: Vector, quick_search: CoreSearch, attempts: "_Attempts", budget: Budget
) -> Vector | None:
    """Return the prices that the core was drawn from, if they are new."""
    start, prices = case.observed.decision, quick_search.prices
    if prices is None:
        relaxation = solve_as_written(case.model.relaxed(), costs, budget, SolveOptions(lean=True))
        tight = relaxation.bound >= costs @ start - least_gain(costs, start)
        status: Status = "time" if relaxation.status == "time" else "optimal" if tight else "early"
        attempts.add(Result(status, None, relaxation.bound, relaxation.work))
        if relaxation.status != "optimal" or tight:
            return None
        prices = prices_of_change(relaxation, start)
    core = draw_core(case.model, start, prices, quick_search.seed)
    if len(free := core.variables):
        step = SolverStep(
            "dense" if cells(core.model) <= DENSE_CELLS else "lean", quick_search.work_limit
        )
        result, x = _take(step, core.model, costs[free], start[free], False, budget), start.copy()
        if result.x is not None:
            x[free] = result.x
        attempts.add(Result("early", x, work=result.work))
    return prices if quick_search.prices is None else None


class _Attempts:
    """Gathers what one solver after another says of a case, believing only what checks out."""

    def __init__(self, case: MilpCase, query: Query, objective: ScaledObjective) -> None:
        self._case, self._query, self._objective = case, query, objective
        self._bound = -math.inf
        self.points: list[Vector] = []
        self.work, self.may_prove = 0.0, True
        self.outcome = Outcome(np.array([case.number]), case.rivals([]), settled=False, solves=0)

    @property
    def conclusive(self) -> bool:
        outcome, query = self.outcome, self._query
        if outcome.out_of_time:
            return True
        if outcome.settled and outcome.precision <= 100 * self._objective.precision:
            return True
        return not query.best and bool((outcome.rivals.standing(query.cost) < 0).any())

    def add(self, result: Result) -> None:
        case, objective, observed = self._case, self._objective, self._case.observed.decision
        if not self.may_prove:
            status: Status = "time" if result.status == "time" else "early"
            result = Result(status, result.x, work=result.work)
        self.work += result.work
        self._bound = max(self._bound, result.bound)
        if result.x is not None and not np.array_equal(result.x, observed):
            x = verified(case.model, result.x, objective.costs)
            self.points += [] if x is None else [x]
        rivals = case.rivals(self.points)
        best = min([observed, *self.points], key=objective.costs.dot)
        unseen = leak(objective, best, self._bound) / objective.scale
        gain = -float((rivals.change @ self._query.cost).min(initial=0))
        ended = self.outcome.settled or result.status == "optimal"
        settled = ended and objective.is_negligible(unseen)
        self.outcome = Outcome(
            self.outcome.cases,
            rivals,
            settled,
            gap=gain if settled else gain + unseen,
            precision=max(objective.precision, unseen / objective.unit),
            solves=1,
            out_of_time=result.status == "time",
        )
