"""How hard a study is: the function behind `obverse bound`."""

import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from os import PathLike
from typing import Any

from obverse.core.arrays import Vector
from obverse.core.observation import Observation
from obverse.formats.files import FilePath
from obverse.reporting.bounds_text import describe_bounds
from obverse.studies.models import read_study
from obverse.theory.cases import Cases
from obverse.theory.iterations import LOSSES, STEPS, iteration_bound
from obverse.theory.magnitude import Count, Magnitude
from obverse.theory.survey import LowerBound, Survey, survey


@dataclass(frozen=True)
class Bounds(Survey):
    """A study's structure, its margin, the lower bounds on that, and the iterations they give."""

    @property
    def gamma(self) -> Magnitude | None:
        """The best lower bound on the margin, computed or from a theorem, if there is one."""
        known = [self.computed, *(bound.gamma for bound in self.bounds)]
        return max(filter(None, known), default=None)

    @property
    def computed(self) -> Magnitude | None:
        """The lower end of `margin`, if the theory can use it."""
        usable = self.obstacle is None and self.margin.lower > 0
        return Magnitude(math.log10(self.margin.lower)) if usable else None

    def iterations(
        self, gamma: Magnitude | None = None, beta: float = 1.0
    ) -> dict[str, dict[str, Count]] | None:
        """Return the PSGD iterations that suffice, by step and loss, or None if none are known.

        `gamma` is the lower bound to use. By default it is the best.
        """
        gamma = gamma or self.gamma
        if gamma is None or math.isinf(self.L):
            return None
        return {
            step: {
                loss: iteration_bound(
                    gamma, self.L, step=step, loss=loss, beta=beta, allowed=self.allowed
                )
                for loss in LOSSES
            }
            for step in STEPS
        }

    def to_dict(self) -> dict[str, Any]:
        """Return everything in a form that strict JSON can hold. Infinity is None."""
        structure = asdict(self.structure)
        C = structure.pop("C")
        return {
            "cases": self.cases,
            "features": list(self.feature_names),
            "allowed": self.allowed,
            "consistent": self.consistent,
            "obstacle": self.obstacle,
            "structure": structure | {"log10_C": C and math.log10(C)},
            "ranges": self._by_name(self.ranges),
            "ranges_exact": self.ranges_exact,
            "L": _finite(self.L),
            "margin": {
                "lower": _finite(self.margin.lower),
                "upper": _finite(self.margin.upper),
                "exact": self.margin.exact,
                "weights": self._by_name(self.margin.weights),
                "reason": self.margin.reason,
            },
            "bounds": [self._bound_dict(bound) for bound in self.bounds],
            "log10_iterations": self._log_counts(self.gamma),
        }

    def __str__(self) -> str:
        return describe_bounds(self)

    def _bound_dict(self, bound: LowerBound) -> dict[str, Any]:
        return {
            "name": bound.name,
            "theorem": bound.theorem,
            "applies": bound.fails is None,
            "fails": bound.fails,
            "log10_gamma": bound.gamma and bound.gamma.log10,
            "witness": self._by_name(bound.witness),
            "log10_iterations": self._log_counts(bound.gamma),
        }

    def _log_counts(self, gamma: Magnitude | None) -> dict[str, dict[str, float]] | None:
        counts = gamma and self.iterations(gamma)
        if not counts:
            return None
        return {step: {loss: n.log10 for loss, n in row.items()} for step, row in counts.items()}

    def _by_name(self, values: Vector | None) -> dict[str, float | None] | None:
        if values is None:
            return None
        return dict(zip(self.feature_names, map(_finite, values), strict=True))


def bound(
    observations: Iterable[Observation] | FilePath,
    allowed: str = "any",
    time_limit: float | None = None,
) -> Bounds:
    """Find a study's structure and margin, and the iterations that suffice for the paper's PSGD.

    Parameters
    ----------
    observations
        The cases, or the folder of a study.
    allowed
        "any" for the paper's unit ball, or "nonnegative" for its simplex.
    time_limit
        Seconds in all. When they run out, the result holds what was proved by then.
    """
    if isinstance(observations, str | PathLike):
        observations = read_study(observations)
    return Bounds(**vars(survey(Cases(observations, time_limit), allowed)))


def _finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None
