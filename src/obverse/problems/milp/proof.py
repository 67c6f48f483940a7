"""The solves that either beat an observed decision or prove it optimal."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from obverse.core.arrays import Vector
from obverse.core.budget import Budget
from obverse.core.challenge import Outcome, Query
from obverse.core.plan import OWN
from obverse.core.rivals import Rivals
from obverse.core.solver import DUALITY, Solver
from obverse.problems.milp.answers import Answers, Names, solve_as_written, without_proof
from obverse.problems.milp.cores import draw_core, prices_of_change
from obverse.problems.milp.objective import ScaledObjective
from obverse.problems.milp.points import MilpPlan, marginal_row, marginal_rows, small_units
from obverse.problems.milp.solve import improving_ray
from obverse.problems.milp.steps import Vertex
from obverse.problems.milp.strategy import CoreSearch, DualCheck, Prover, SearchPlan, SolverStep
from obverse.problems.milp.terms import Terms
from obverse.solvers import backends
from obverse.solvers.model import DENSE_CELLS, Constraints, Result, SolveOptions, Status, least_gain

# The work of setting a task up and reading its result.
_OVERHEAD = 0.5
_LEAST_PIECES = 32
_DENSE = Solver("dense")


@dataclass(frozen=True, slots=True)
class MilpCase:
    """`model` is what solvers search. It holds the observed decision, and every feasible point."""

    number: int
    model: Constraints
    terms: Terms
    observed: MilpPlan
    names: Names
    vertex: Vertex

    def rivals(self, points: Sequence[Vector]) -> Rivals:
        """Set feasible points against the observed decision."""
        if not points:
            return Rivals.none(len(self.terms.typical))
        table = np.array(points)
        marginal = marginal_rows(self.terms.model, table)
        return Rivals.of(self.number, *self.terms.change(self.observed, table), marginal=marginal)

    def along(self, steps: csr_array, sizes: Vector) -> Rivals:
        """The same, for the points that sparse steps lead to. None of them may be marginal."""
        if not steps.nnz:
            return self.rivals([])
        return Rivals.of(self.number, *self.terms.change_along(self.observed, steps, sizes))

    def pieces_of(self, point: Vector, column_costs: Vector) -> Rivals:
        """Return the parts of a better decision that gain most, if it has several."""
        model = self.terms.model
        if not model.is_large or marginal_row(model, point) >= 0:
            return self.rivals([])
        steps = self.vertex.pieces(point)
        if steps.shape[0] < 2:
            return self.rivals([])
        most = _LEAST_PIECES + len(self.terms.typical)
        steps = csr_array(steps[np.argsort(steps @ column_costs)[:most]])
        sizes = small_units(model) + np.abs(point) + np.abs(self.observed.decision)
        return self.along(steps, np.where(model.integer, 0, sizes)[steps.indices])


@dataclass(frozen=True, slots=True)
class Notes:
    """The feasible points that a task found, each prover's work on a proof, and new prices."""

    points: list[Vector]
    spent: list[tuple[Prover, float]]
    prices: Vector | None


def challenge(case: MilpCase, query: Query, plan: SearchPlan, budget: Budget) -> Outcome:
    """Start from the observed decision, and stop at the first that is truly better."""
    budget, cases = budget.for_one_solve(), np.array([case.number])
    objective = ScaledObjective(case.terms, query.cost, query.precision)
    costs, start = objective.column_costs, case.observed.decision
    if isinstance(plan, DualCheck):
        if budget.solver.name is None and (proof := _by_duality(case, query, objective, plan)):
            return proof
        plan = plan.otherwise
    if (ray := improving_ray(case.terms, costs, budget)) is not None:
        return Outcome(cases, Rivals.of(case.number, *ray, ray=True), settled=query.best)
    answers, spent, prices = Answers(case.terms.model, objective, start), [], None
    # Proofs come from the solver that the user named. Quick searches, which are ours, only refute.
    may_prove = budget.solver.name is None or query.effort > 0
    if not may_prove:
        budget = replace(budget, solver=Solver())
    elif budget.solver.name is not None:
        assert not isinstance(plan, CoreSearch)
        plan = _for_named_solver(plan, budget.solver)
    rivals = case.rivals([])

    def is_enough(result: Result) -> bool:
        nonlocal rivals
        known = len(answers.points)
        answers.add(result if may_prove else without_proof(result))
        rivals = rivals if len(answers.points) == known else case.rivals(answers.points)
        return answers.is_final or bool(not query.best and (rivals.standing(query.cost) < 0).any())

    if isinstance(plan, CoreSearch):
        results, prices = _search_a_core(case, costs, plan, budget)
        for result in results:
            is_enough(result)
    else:
        for step in plan:
            result = _take(step, case.model, costs, start, query.best, budget)
            spent.append((step.prover, result.work))
            if is_enough(result):
                break
        else:
            if plan[-1].work_limit == math.inf:
                # The answer owes something to the solver's tolerances, so tighten them.
                strict = SolveOptions(start, strict=True)
                is_enough(solve_as_written(case.model, costs, budget, strict))
    if answers.prover is not None:
        known, last = len(answers.points), SolverStep(spent[-1][0] if spent else "lean", math.inf)
        last = replace(last, work_limit=10 * answers.work + 10) if last.prover == "dense" else last
        answers.add_marginal_points(
            budget, lambda wider: _take(last, wider, costs, start, True, budget)
        )
        rivals = rivals if len(answers.points) == known else case.rivals(answers.points)
    prover, gain = answers.prover, -float((rivals.change @ query.cost).min(initial=0))
    is_refuted = not query.best and gain > 0
    if is_refuted and answers.best is not None:
        rivals = Rivals.join([rivals, case.pieces_of(answers.best, costs)])
    return Outcome(
        cases,
        rivals,
        settled=prover is not None,
        gap=gain if prover else gain + answers.gap,
        # A proof that is blind to a feature says nothing of ties.
        precision=max(answers.precision, 1.0 * objective.hides_a_feature) if prover else math.inf,
        work=answers.work + _OVERHEAD,
        out_of_time=answers.out_of_time,
        notes=Notes(answers.points, spent if prover else [], prices),
        solver=prover or OWN,
        cause="" if prover or is_refuted or not query.effort else answers.cause(case.names),
    )


def _by_duality(
    case: MilpCase, query: Query, objective: ScaledObjective, check: DualCheck
) -> Outcome | None:
    error = case.vertex.dual_error(case.terms.column_costs(query.cost)[0], check.prices)
    if (precision := objective.precision_of_duals(error)) is None:
        return None
    precision = max(precision, 1.0 * objective.hides_a_feature)
    cases = np.array([case.number])
    return Outcome(cases, case.rivals([]), True, 0.0, precision, 0, _OVERHEAD, solver=DUALITY)


def _for_named_solver(plan: tuple[SolverStep, ...], solver: Solver) -> tuple[SolverStep, ...]:
    if solver.name == "dense":
        return (SolverStep("dense", math.inf),)
    return tuple(step for step in plan if step.prover != "dense")


def _take(
    step: SolverStep, model: Constraints, costs: Vector, start: Vector, best: bool, budget: Budget
) -> Result:
    target = -math.inf if best else float(costs @ start) - 10 * least_gain(costs, start)
    options = SolveOptions(start, target, step.work_limit, lean=step.prover == "lean")
    if step.prover == "dense":
        return backends.solve(model, costs, replace(budget, solver=_DENSE), options)
    return solve_as_written(model, costs, budget, options)


def _search_a_core(
    case: MilpCase, costs: Vector, search: CoreSearch, budget: Budget
) -> tuple[list[Result], Vector | None]:
    """Return what was found, and the prices that the core was drawn from if they are new."""
    start, prices, results = case.observed.decision, search.prices, []
    if prices is None:
        relaxation = solve_as_written(case.model.relaxed(), costs, budget, SolveOptions(lean=True))
        tight = relaxation.bound >= costs @ start - least_gain(costs, start)
        status: Status = "time" if relaxation.status == "time" else "optimal" if tight else "early"
        results.append(replace(relaxation, status=status, x=None))
        if relaxation.status != "optimal" or tight:
            return results, None
        prices = prices_of_change(relaxation, start)
    core = draw_core(case.model, start, prices, search.seed)
    if len(free := core.variables):
        step = SolverStep("dense" if core.model.cells <= DENSE_CELLS else "lean", search.work_limit)
        result, x = _take(step, core.model, costs[free], start[free], False, budget), start.copy()
        if result.x is not None:
            x[free] = result.x
        results.append(Result("early", x, work=result.work))
    return results, prices if search.prices is None else None
