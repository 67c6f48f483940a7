"""How hard a study is, as users hold it."""

import math
from dataclasses import asdict, dataclass
from typing import Any

from obverse.core.arrays import Vector
from obverse.reporting.bounds_text import describe_bounds
from obverse.reporting.summary import finite
from obverse.theory.magnitude import Magnitude
from obverse.theory.survey import LowerBound, Survey


@dataclass(frozen=True)
class Bounds(Survey):
    """A study's structure, its margin, the lower bounds on that, and the iterations they give."""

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
            "L": finite(self.L),
            "margin": {
                "lower": finite(self.margin.lower),
                "upper": finite(self.margin.upper),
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
        return dict(zip(self.feature_names, map(finite, values), strict=True))
