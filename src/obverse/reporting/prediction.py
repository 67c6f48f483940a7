"""A predicted decision, as users hold it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from obverse.core.arrays import Vector
from obverse.core.errors import InputError, did_you_mean
from obverse.core.plan import Response
from obverse.core.problem import Problem
from obverse.core.words import listed
from obverse.formats.files import FilePath
from obverse.formats.solutions.solution import write_solution
from obverse.reporting import summary
from obverse.reporting.answers import Confidence
from obverse.reporting.printable import as_text

_DIGITS = 10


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

    @classmethod
    def of(cls, response: Response, problem: Problem, weights: Mapping[str, float]) -> Self:
        """Describe a solve that has a decision."""
        plan = response.plan
        assert plan is not None
        theta, present = [weights[name] for name in problem.feature_names], {*problem.feature_names}
        return cls(
            decision=plan.decision,
            values=problem.named(plan.decision),
            features=plan.features,
            feature_names=problem.feature_names,
            objective=float(plan.features @ theta),
            proved=response.status == "optimal",
            gap=float(response.gap),
            lacking=tuple(name for name in weights if name not in present),
            adapter=problem.adapter,
        )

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

    @as_text
    def __repr__(self) -> str:
        proof = "proved optimal" if self.proved else f"not proved: {summary.gap_text(self.gap)}"
        head = [f"Objective: {self.objective:.{_DIGITS}g} ({proof})"]
        if self.lacking:
            head.append(f"Counted as 0, as the problem lacks them: {listed(self.lacking)}")
        features = dict(zip(self.feature_names, self.features, strict=True))
        chosen = {name: value for name, value in self.values.items() if value}
        sure = [] if self.confidence is None else self.confidence.lines()
        sure += [f"No confidence is given. {self.doubt}"] * bool(self.doubt)
        blocks = [head, sure, ["Features:", *summary.table(features, _DIGITS)]]
        if chosen and self.values != features:
            blocks.append(["Variables that are not 0:", *summary.table(chosen, _DIGITS)])
        return summary.paragraphs(*blocks)
