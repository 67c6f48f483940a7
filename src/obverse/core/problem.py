"""What a forward problem must be able to do.

A new kind of problem needs `admit` and `solve`. To be fitted faster than by solving from nothing,
it also brings its own `Challenger`.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from obverse.core.arrays import Indices, Matrix, Vector
from obverse.core.budget import Budget
from obverse.core.challenge import Challenger
from obverse.core.errors import InputError, did_you_mean
from obverse.core.neighbourhood import Neighbourhood
from obverse.core.plan import Plan, Response, Sense
from obverse.core.tolerances import ROUNDOFF, denoised


class Problem(ABC):
    """A set of feasible decisions, each with features that weights turn into an objective.

    For a kind of your own, set `feature_names` and `sense`, and write `admit` and `solve`.
    """

    feature_names: tuple[str, ...]
    sense: Sense = "min"

    # Whether several solves may run at once without the user asking for it.
    thread_safe: bool = True
    # Whether a solve heeds its budget.
    interruptible: bool = False
    # Whether a plan holds so many small decisions that a fit should look at those first.
    is_big: bool = False
    # Features that differ by less than this share of their size are the same.
    tolerance: float = ROUNDOFF
    # Problems of one class, with the same feature names, share a challenger if this is equal.
    kin: Hashable = None
    # For a modelling tool's model: the link to its variables, and why it gave no decision.
    adapter: Any = None
    undecided: str = ""
    # The file that it was read from, if any.
    path: Path | None = None
    # The names of its constraints, where it has rows.
    row_names: Sequence[str] = ()

    @abstractmethod
    def admit(self, decision: Any) -> Plan:
        """Check a user's decision against the constraints, or raise an `InputError`."""

    def admit_measured(self, decision: Any, noise: float) -> Plan:
        """Admit a decision whose continuous values are within the share `noise` of the truth."""
        raise InputError(
            "noise applies to the continuous variables of a Milp or a modelling tool's model, "
            f"not to {type(self).__name__}."
        )

    @abstractmethod
    def solve(self, theta: Vector, budget: Budget) -> Response:
        """Optimise `theta . features` in the problem's sense, from nothing, to a gap of zero."""

    def difference(self, plan: Plan, observed: Plan) -> tuple[Vector, Vector]:
        """Return the features of `plan` less those of `observed`, and a bound on their error.

        A feature whose change is within its error comes back as exactly 0.
        """
        size = np.maximum(np.abs(plan.features), np.abs(observed.features))
        change, least = denoised(plan.features - observed.features, self.tolerance * size)
        return change, least * max(1e-3, ROUNDOFF / self.tolerance)

    def improve(self, theta: Vector, start: Plan | None, budget: Budget) -> Response:
        """Find as good a plan as the budget allows, from a `start` if that can be used."""
        return self.solve(theta, budget)

    def neighbourhood(self, plan: Plan, seed: int) -> Neighbourhood | None:
        """Return the small alternatives to a plan, if this kind of problem can find them."""
        return None

    def is_indistinct(self, change: Vector, cost: Vector) -> bool:
        """Return whether a change in features is too slight for any proof to see."""
        return not change.any()

    def marginal_row(self, plan: Plan) -> int:
        """Return the row that an admitted plan keeps only within the tolerance, or else -1."""
        return -1

    def named(self, decision: Any) -> dict[str, float]:
        """Return a decision as values by name, for people and for solution files."""
        if np.ndim(decision) == 0:
            return {"choice": float(decision)}
        return {f"x{index}": float(value) for index, value in enumerate(decision)}

    def share_changed(self, decision: Any, other: Any) -> float | None:
        """Return the share of assignments in which two decisions differ, if they have any."""
        return float(np.mean(np.not_equal(decision, other)))

    def alternatives(self) -> Matrix | None:
        """Return the features of every feasible decision, if they are listed."""
        return None

    def small_changes(self, plan: Plan) -> Matrix:
        """Return the change in features to each decision that a person would easily think of."""
        listed = self.alternatives()
        return np.empty((0, len(plan.features))) if listed is None else listed - plan.features

    def limits(self) -> Matrix:
        """Return rows r such that this problem can be solved only where r . cost >= 0."""
        return np.empty((0, len(self.feature_names)))

    def labels(self) -> bytes:
        """Return the sense and the names of the features, as the start of a fingerprint."""
        return "\0".join((self.sense, *self.feature_names, "")).encode()

    def fingerprint(self) -> bytes | None:
        """Return a digest of all that defines the problem, or None if that cannot be known."""
        return None

    def identity(self) -> Hashable:
        """Return a key that only the same problem has, for as long as this object lives."""
        return id(self)

    @classmethod
    def challenger(cls, problems: Sequence[Any], observed: Sequence[Plan]) -> Challenger:
        """Return the search for rivals over cases of this kind with the same feature names."""
        return Challenger(problems, observed)


def as_noise(noise: Any) -> float:
    if not isinstance(noise, Real) or not 0 <= float(noise) < 1:
        raise InputError(
            f"noise must be a share from 0 to below 1, such as 0.02 (--noise 2%), not {noise!r}."
        )
    return float(noise)


def columns_of(problem: Problem, feature_names: Sequence[str]) -> Indices:
    """Return where each of the problem's features stands in `feature_names`."""
    return columns_named(problem.feature_names, feature_names)


def columns_named(names: Sequence[str], feature_names: Sequence[str]) -> Indices:
    """Return where each of `names` stands among the features that have weights."""
    position = {name: index for index, name in enumerate(feature_names)}
    for name in names:
        if name not in position:
            hint = did_you_mean(name, feature_names)
            raise InputError(f"There is no weight for the feature '{name}'.{hint}")
    return np.array([position[name] for name in names], dtype=np.intp)
