"""Solving a new problem under a fit's weights."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from obverse.core.arrays import Vector
from obverse.core.budget import Budget
from obverse.core.errors import InputError, did_you_mean
from obverse.core.problem import Problem, Response, sign_of
from obverse.core.record import FitRecord
from obverse.evaluation.weights import file_of, weights_for
from obverse.formats.files import FilePath
from obverse.formats.saved.fit_file import Reading
from obverse.formats.solutions.solution import write_solution
from obverse.reporting import summary
from obverse.reporting.answers import Confidence
from obverse.runtime.workers import Workers

_DIGITS = 10
_FAILURES = {
    "infeasible": "is infeasible: no decision meets its constraints.",
    "unbounded": "is unbounded under these weights: a decision can be improved without end.",
}
_OUT_OF_TIME = "was not solved: the solver stopped before it found a decision. Allow more time."
_NUMERICS = "was not solved: no answer from the solver meets the constraints. Is a big-M too large?"


@dataclass(frozen=True, eq=False, repr=False)
class Prediction:
    """The best decision found under a fit's weights.

    `features` are in the problem's own order, and `values` give the decision by name. Unless it
    is `proved` optimal, another may be better by up to `gap`. `lacking` names the features of the
    fit that this problem does not have, which count as 0. If a `confidence` was asked for and
    there can be none, `doubt` says why.
    """

    decision: Any
    values: dict[str, float]
    features: Vector
    feature_names: tuple[str, ...]
    objective: float
    proved: bool
    gap: float
    lacking: tuple[str, ...]
    confidence: Confidence | None = None
    doubt: str = ""
    adapter: Any = None

    def __getitem__(self, variable: Any) -> Any:
        """Return the value of a variable, given by name or as the modelling tool's own object.

        A many-dimensional variable or a list gives an array, and an indexed one or a dict a dict.
        """
        if isinstance(variable, str):
            if variable not in self.values:
                hint = did_you_mean(variable, self.values)
                raise InputError(f"The problem has no variable '{variable}'.{hint}")
            return self.values[variable]
        if self.adapter is None:
            raise InputError(f"Give a variable's name, not {type(variable).__name__}.")
        from obverse.modelling.decisions import value_of

        return value_of(self.adapter, variable, self.decision)

    def save(self, path: FilePath) -> None:
        """Write the decision as a solution file."""
        write_solution(path, self.values, self.objective)

    def to_dict(self) -> dict[str, Any]:
        """Return what `obverse predict --json` prints."""
        return {
            "objective": self.objective,
            "proved": self.proved,
            "gap": self.gap if math.isfinite(self.gap) else None,
            "features": dict(zip(self.feature_names, self.features.tolist(), strict=True)),
            "lacking": list(self.lacking),
            "confidence": None if self.confidence is None else self.confidence.to_dict(),
            "values": self.values,
        }

    def __repr__(self) -> str:
        proof = "proved optimal" if self.proved else f"not proved: {summary.gap_text(self.gap)}"
        head = [f"Objective: {self.objective:.{_DIGITS}g} ({proof})"]
        if self.lacking:
            head.append(f"Counted as 0, as the problem lacks them: {summary.listed(self.lacking)}")
        features = dict(zip(self.feature_names, self.features, strict=True))
        chosen = {name: value for name, value in self.values.items() if value}
        sure = [] if self.confidence is None else self.confidence.lines()
        sure += [f"No confidence is given. {self.doubt}"] * bool(self.doubt)
        blocks = [head, sure, ["Features:", *summary.table(features, _DIGITS)]]
        if chosen and self.values != features:
            blocks.append(["Variables that are not 0:", *summary.table(chosen, _DIGITS)])
        return summary.paragraphs(*blocks)


def solve_under(
    record: FitRecord, reading: Reading, problem: Problem, budget: Budget
) -> Prediction:
    label = file_of(problem) or "The problem"
    theta = weights_for(problem, record, reading, label)
    response = respond(problem, theta * sign_of(record.sense) * sign_of(problem.sense), budget)
    return prediction_from(response, problem, theta, record.feature_names, budget)


def respond(problem: Problem, theta: Vector, budget: Budget) -> Response:
    """Solve once, leaving this thread free to take Ctrl-C."""
    with Workers(1, problem.interruptible, budget) as workers:
        return next(workers.run([partial(problem.solve, theta)]))


def prediction_from(
    response: Response, problem: Problem, theta: Vector, names: Sequence[str], budget: Budget
) -> Prediction:
    """Refuse a solve that gave no decision. `names` are all the features that have weights."""
    label = file_of(problem) or "The problem"
    plan = response.plan
    if response.status == "outside":
        raise InputError(
            f"{label} cannot be solved: these weights give {response.cause} a negative cost."
        )
    if plan is None or response.status in _FAILURES:
        otherwise = _OUT_OF_TIME if math.isfinite(budget.seconds()) else _NUMERICS
        raise InputError(f"{label} {_FAILURES.get(response.status, otherwise)}")
    present = set(problem.feature_names)
    return Prediction(
        decision=plan.decision,
        values=problem.named(plan.decision),
        features=plan.features,
        feature_names=problem.feature_names,
        objective=float(theta @ plan.features),
        proved=response.status == "optimal",
        gap=float(response.gap),
        lacking=tuple(name for name in names if name not in present),
        adapter=problem.adapter,
    )
