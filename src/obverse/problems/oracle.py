"""A problem known only through a function that solves it."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from numbers import Integral
from typing import Any

import numpy as np

from obverse.core.arrays import Vector, as_names, as_numbers, by_name
from obverse.core.budget import Budget
from obverse.core.errors import InputError
from obverse.core.plan import Plan, Response, as_sense
from obverse.core.problem import Problem
from obverse.core.tolerances import ORACLE_FEATURES


class Oracle(Problem):
    """A black box: `solve(theta)` returns the features of a best decision under `theta`.

    Such a decision is its features, so observe it by giving them.

    Parameters
    ----------
    solve
        Must return a true optimum, if `exact`. It runs on several threads only given `workers`.
    exact
        False for a heuristic, whose answers can refute weights but never prove them.
    tolerance
        Two values of a feature that differ by less than this share of their size are the same.
    """

    thread_safe = False

    def __init__(
        self,
        solve: Callable[[Vector], Any],
        n_features: int | None = None,
        *,
        feature_names: Iterable[str] | None = None,
        sense: str = "min",
        exact: bool = True,
        tolerance: float = ORACLE_FEATURES,
    ) -> None:
        if not callable(solve):
            raise InputError(f"An Oracle needs a function, not {type(solve).__name__}.")
        if n_features is None and feature_names is not None:
            feature_names = feature_names if isinstance(feature_names, str) else list(feature_names)
            n_features = len(feature_names)
        if not isinstance(n_features, Integral) or n_features < 1:
            raise InputError(f"n_features must be a whole number, 1 or more, not {n_features!r}.")
        if not 0 <= tolerance < 1:
            raise InputError(f"The tolerance must be at least 0 and below 1, not {tolerance!r}.")
        self._solve: Callable[[Vector], Any] = solve
        self.feature_names = as_names(feature_names, int(n_features), "feature_names", "f")
        self.sense = as_sense(sense)
        self.exact: bool = bool(exact)
        self.tolerance = max(tolerance, self.tolerance)

    def admit(self, decision: Any) -> Plan:
        return self._plan(decision, "The features of the decision")

    def solve(self, theta: Vector, budget: Budget) -> Response:
        answer = self._solve(theta.copy())
        plan = self._plan(answer, "The features that solve() returns")
        return Response("optimal", plan, 0.0) if self.exact else Response("unproved", plan)

    def named(self, decision: Vector) -> dict[str, float]:
        return dict(zip(self.feature_names, decision.tolist(), strict=True))

    def share_changed(self, decision: Vector, other: Vector) -> None:
        return None

    def identity(self) -> Hashable:
        return id(self._solve), self.labels(), self.tolerance, self.exact

    def _plan(self, values: Any, what: str) -> Plan:
        if values is None:
            raise InputError(f"{what} must be numbers, not None.")
        if isinstance(values, Mapping):
            features = by_name(values, self.feature_names, "feature")
        else:
            features = as_numbers(values, what)
        if features.shape != (len(self.feature_names),):
            raise InputError(
                f"{what} must be {len(self.feature_names)} numbers, "
                f"not an array of shape {features.shape}."
            )
        whole = np.rint(features)
        if whole.any() and np.abs(features - whole).max() <= self.tolerance:
            features = whole + 0.0  # a solver's 1e-15 for 0 is beyond any relative tolerance
        return Plan(features, features)

    def __repr__(self) -> str:
        return f"Oracle({len(self.feature_names)} features, sense={self.sense!r})"
