"""Carrying a fit's weights over to a problem that it may never have seen."""

from dataclasses import dataclass
from typing import Self

from obverse.core.arrays import Vector
from obverse.core.errors import InputError
from obverse.core.plan import Sense, sign_of
from obverse.core.problem import Problem, columns_of
from obverse.core.record import FitRecord


@dataclass(frozen=True)
class Weights:
    """Weights by feature name. With `overrides_sense`, model files may state the other sense."""

    names: tuple[str, ...]
    theta: Vector
    sense: Sense
    overrides_sense: bool = False

    @classmethod
    def of(cls, record: FitRecord, overrides_sense: bool) -> Self:
        return cls(record.feature_names, record.theta, record.sense, overrides_sense)

    def cost_for(self, problem: Problem, label: str) -> Vector:
        """Return the cost to minimise, in the order of the problem's own features."""
        if problem.sense != self.sense and not (self.overrides_sense and problem.path):
            raise InputError(
                f"{label} {problem.sense}imises, but these weights were fitted to problems that "
                f"{self.sense}imise."
            )
        try:
            return sign_of(self.sense) * self.theta[columns_of(problem, self.names)]
        except InputError as error:
            advice = " Give the fit's feature rules with --features." if problem.path else ""
            raise InputError(f"{label}: {error}{advice}") from None
