"""Checking a fit with none of its shortcuts: no rivals, no warm start, every case from nothing."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from obverse.core.arrays import Vector
from obverse.core.batch import case_names
from obverse.core.budget import Budget
from obverse.core.comparison import as_posed
from obverse.core.observation import Observation
from obverse.core.problem import Response, sign_of
from obverse.core.record import Cases, CaseStatus, FitRecord, Progress, Verdict
from obverse.core.settings import Settings, worker_count
from obverse.core.solver import TITLES
from obverse.engine.study import columns_of
from obverse.evaluation.weights import weights_for
from obverse.formats.saved.fit_file import Reading
from obverse.reporting import summary
from obverse.runtime.workers import Workers

_EPSILON = np.finfo(float).eps

# A case's status, its gap, and the change in features to the decision that the solver preferred.
_Outcome = tuple[CaseStatus, float, Vector | None]


@dataclass(frozen=True, eq=False, repr=False)
class Verification:
    """How each case fares when solved afresh. `verdict` and `weights` are those of the fit.

    `disagreements` names the cases that the fit proved with one solver and that fail with the other
    of the two `solvers`.
    """

    verdict: Verdict
    weights: dict[str, float]
    cases: Cases
    solves: int
    solvers: tuple[str, str] = ("highs", "highs")
    disagreements: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        """Whether every case is reproduced or, for a `tied` fit, at least proved optimal."""
        accepted = {"reproduced", "tied"} if self.verdict == "tied" else {"reproduced"}
        return set(self.cases.statuses) <= accepted

    def __bool__(self) -> bool:
        return self.passed

    def to_dict(self) -> dict[str, Any]:
        """Return what `obverse verify --json` prints."""
        return {
            "passed": self.passed,
            "verdict": self.verdict,
            "weights": self.weights,
            "solves": self.solves,
            "solver": self.solvers[1],
            "disagreements": list(self.disagreements),
            "cases": summary.case_dicts(self.cases, list(self.weights)),
        }

    def __repr__(self) -> str:
        reproduced = list(self.cases.statuses).count("reproduced")
        tally = f"{reproduced:,} of {summary.counted(len(self.cases), 'decision')}"
        head = [
            f"Verification {'passed' if self.passed else 'failed'}",
            f"Solving from nothing reproduces {tally}. The fit's verdict is {self.verdict}.",
        ]
        first, second = (TITLES.get(name, name) for name in self.solvers)
        if self.disagreements:
            head.append(f"{second} disagrees with {first} on {summary.listed(self.disagreements)}.")
            head.append("That points to numbers at the edge of their tolerances, such as a big-M.")
        elif first != second and self.passed:
            head.append(f"{second} agrees with {first}.")
        return summary.paragraphs(head, summary.case_lines(self.cases, list(self.weights)))


def solve_afresh(
    record: FitRecord, reading: Reading, observations: Sequence[Observation], settings: Settings
) -> Verification:
    names = case_names(observations)
    problems = [observation.problem for observation in observations]
    costs = [
        sign_of(record.sense) * weights_for(problem, record, reading, f"Case '{name}'")
        for name, problem in zip(names, problems, strict=True)
    ]
    count = worker_count(settings.workers, all(problem.thread_safe for problem in problems))
    interruptible = all(problem.interruptible for problem in problems)
    statuses: list[CaseStatus] = []
    gaps, rivals = np.empty(len(names)), {}
    proved = solves = 0
    report = settings.progress or (lambda _: None)
    report(Progress(len(names), proved, solves, 0))
    with Workers(count, interruptible, settings.budget) as workers:
        outcomes: Iterable[_Outcome | None] = workers.run(
            partial(_check, *case) for case in zip(as_posed(observations), costs, strict=True)
        )
        for index, outcome in enumerate(outcomes):
            status, gaps[index], change = outcome or ("unproved", math.inf, None)
            statuses.append(status)
            if change is not None:
                rivals[index] = np.zeros(len(record.theta))
                rivals[index][columns_of(problems[index], record.feature_names)] = change
            proved += status in ("reproduced", "tied")
            solves += outcome is not None
            report(Progress(len(names), proved, solves, 0))
    weights = dict(zip(record.feature_names, record.theta.tolist(), strict=True))
    cases = Cases(names, statuses, gaps, rivals, [None] * len(names))
    solvers = record.solver or "highs", settings.budget.solver.name or "highs"
    disputed = _disputed(record, observations, cases) if solvers[0] != solvers[1] else ()
    return Verification(record.verdict, weights, cases, solves, solvers, disputed)


def _disputed(
    record: FitRecord, observations: Sequence[Observation], cases: Cases
) -> tuple[str, ...]:
    if not (
        failed := [k for k, status in enumerate(cases.statuses) if status in ("beaten", "tied")]
    ):
        return ()
    earlier = zip(record.cases.fingerprints, record.cases.statuses, strict=True)
    proved = {digest for digest, status in earlier if digest and status == "reproduced"}
    return tuple(cases.names[k] for k in failed if observations[k].fingerprint() in proved)


def _check(observation: Observation, cost: Vector, budget: Budget) -> _Outcome | None:
    """Solve one case, or return None if no time is left for it."""
    if budget.expired:
        return None
    problem = observation.problem
    return _judge(observation, cost, problem.solve(sign_of(problem.sense) * cost, budget))


def _judge(observation: Observation, cost: Vector, response: Response) -> _Outcome:
    if response.ray is not None:
        return "beaten", math.inf, response.ray
    if response.plan is None:
        return "unproved", math.inf, None
    change, error = observation.problem.difference(response.plan, observation.plan)
    saving, doubt = -float(change @ cost), float((error + _EPSILON * np.abs(change)) @ np.abs(cost))
    gap = max(0.0, saving + response.gap)
    if saving > doubt:
        return "beaten", gap, change
    # An "optimum" that is worse than the observed decision proves nothing.
    if response.status != "optimal" or saving + response.gap < -doubt:
        return "unproved", gap if response.status != "optimal" else math.inf, None
    return ("tied", gap, change) if change.any() else ("reproduced", gap, None)
