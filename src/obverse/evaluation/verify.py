"""Checking a fit with none of its shortcuts: no rivals, no warm start, every case from nothing."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from obverse.core.arrays import Vector
from obverse.core.batch import case_names
from obverse.core.budget import Budget
from obverse.core.comparison import as_posed
from obverse.core.observation import Observation
from obverse.core.plan import OWN, Response, sign_of
from obverse.core.problem import columns_of
from obverse.core.record import Cases, CaseStatus, FitRecord, Progress
from obverse.core.settings import Settings
from obverse.core.tolerances import standing
from obverse.evaluation.weights import Weights
from obverse.runtime.workers import Workers, worker_count

_EPSILON = np.finfo(float).eps

# A case's status, its gap, the change in features to the solver's decision, and that solver.
_Outcome = tuple[CaseStatus, float, Vector | None, str | None]


def solve_afresh(
    weights: Weights, observations: Sequence[Observation], settings: Settings
) -> tuple[Cases, int]:
    """Return how each case fares, and the number of solves."""
    names = case_names(observations)
    problems = [observation.problem for observation in observations]
    costs = [
        weights.cost_for(problem, f"Case '{name}'")
        for name, problem in zip(names, problems, strict=True)
    ]
    count = worker_count(settings.workers, all(problem.thread_safe for problem in problems))
    interruptible = all(problem.interruptible for problem in problems)
    statuses: list[CaseStatus] = []
    solvers: list[str | None] = []
    gaps, rivals = np.empty(len(names)), {}
    proved = solves = 0
    report = settings.progress or (lambda _: None)
    report(Progress(len(names), proved, solves, 0))
    with Workers(count, interruptible, settings.budget) as workers:
        outcomes: Iterable[_Outcome | None] = workers.run(
            partial(_check, *case) for case in zip(as_posed(observations), costs, strict=True)
        )
        for index, outcome in enumerate(outcomes):
            status, gaps[index], change, solver = outcome or ("unproved", math.inf, None, None)
            solvers.append(solver)
            statuses.append(status)
            if change is not None:
                rivals[index] = np.zeros(len(weights.names))
                rivals[index][columns_of(problems[index], weights.names)] = change
            proved += status in ("reproduced", "tied")
            solves += outcome is not None
            report(Progress(len(names), proved, solves, 0))
    return Cases(names, statuses, gaps, rivals, [None] * len(names), solvers=solvers), solves


def disputed(
    record: FitRecord, observations: Sequence[Observation], cases: Cases
) -> tuple[str, ...]:
    """Name the cases that the fit proved, and that fail with another solver."""
    failed = [k for k, status in enumerate(cases.statuses) if status in ("beaten", "tied")]
    if not failed:
        return ()
    earlier = zip(record.cases.fingerprints, record.cases, strict=True)
    provers = {
        digest: case.solver or record.solver or "highs"
        for digest, case in earlier
        if digest and case.status == "reproduced"
    }
    return tuple(
        cases.names[k]
        for k in failed
        if provers.get(observations[k].fingerprint() or "", cases[k].solver) != cases[k].solver
    )


def _check(observation: Observation, cost: Vector, budget: Budget) -> _Outcome | None:
    """Solve one case, or return None if no time is left for it."""
    if budget.expired:
        return None
    problem = observation.problem
    response = problem.solve(sign_of(problem.sense) * cost, budget)
    solver = response.solver if response.status == "optimal" else None
    return *_judge(observation, cost, response), solver


def _judge(
    observation: Observation, cost: Vector, response: Response
) -> tuple[CaseStatus, float, Vector | None]:
    if response.ray is not None:
        return "beaten", math.inf, response.ray
    if response.plan is None:
        return "unproved", math.inf, None
    change, error = observation.problem.difference(response.plan, observation.plan)
    if observation.problem.is_indistinct(change, cost):
        change = 0 * change
    excess, doubt = change @ cost, (error + _EPSILON * np.abs(change)) @ np.abs(cost)
    gap = max(0.0, float(response.gap - excess))
    if standing(excess, doubt) < 0:
        return "beaten", gap, change
    if response.status != "optimal":
        return "unproved", gap, None
    # An "optimum" that is worse than the observed decision proves nothing.
    if standing(excess - response.gap, doubt) > 0:
        return "unproved", math.inf, None
    return ("tied", gap, change) if change.any() else ("reproduced", gap, None)


def commonest(solvers: Iterable[str | None]) -> str:
    """Return the solver that made the most proofs, or "own" if none did."""
    return next((name for name, _ in Counter(solvers).most_common() if name), OWN)
