"""A problem together with the decision that was taken."""

import hashlib
from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import Any, Self

import numpy as np

from obverse.core.arrays import Vector, as_vector
from obverse.core.errors import InputError
from obverse.core.neighbourhood import Neighbourhood
from obverse.core.plan import Plan
from obverse.core.problem import Problem, as_noise


class Observation:
    """One case of a study. The decision is checked against the problem's constraints at once.

    Parameters
    ----------
    problem
        The constraints and features under which the decision was made.
    decision
        In the problem's own form: for a `Milp`, an array or values by variable name.
    name
        What results and errors call this case. Unnamed cases are numbered from 1.
    rejected
        Decisions that this one was preferred to, such as the proposal that it is an edit of. The
        case then shows only that, and not that the decision is optimal.
    weight
        How many cases this one counts as in an estimate.
    neighbours
        Feasible decisions that are one small move away, such as those that a local search tries.
    noise
        The share, such as 0.02, within which continuous values were measured. The decision is
        moved, by no more than that, onto the bounds and rows that it nearly meets.
    """

    __slots__ = ("name", "neighbours", "noise", "plan", "problem", "rejected", "weight")

    def __init__(
        self,
        problem: Problem,
        decision: Any,
        name: str | None = None,
        *,
        rejected: Iterable[Any] | None = None,
        weight: float = 1.0,
        neighbours: Iterable[Any] | None = None,
        noise: float = 0.0,
    ) -> None:
        # Asking the class is several times quicker than isinstance on an abstract one.
        if Problem not in type(problem).__mro__:
            raise InputError(
                f"An observation needs a problem, such as a Milp, not {type(problem).__name__}."
            )
        self.problem = problem
        self.name = None if name is None else str(name)
        try:
            self.noise = 0.0 if type(noise) is float and not noise else as_noise(noise)
            admit = partial(problem.admit_measured, noise=self.noise) if noise else problem.admit
            self.plan: Plan = admit(decision)
            self.rejected = () if rejected is None else _admit_rejected(admit, rejected)
            self.neighbours = None if neighbours is None else self._against(neighbours)
            self.weight = 1.0 if weight == 1 else float(as_case_weights(weight, 1)[0])
        except InputError as error:
            if name is None:
                raise
            raise InputError(f"Case '{name}': {error}") from None

    def _against(self, neighbours: Iterable[Any]) -> Neighbourhood:
        """Only the changes in features are kept, as there may be many large decisions."""
        if not isinstance(neighbours, Iterable) or hasattr(neighbours, "keys"):
            raise InputError("neighbours must be a list of decisions, even if there is one.")
        if self.rejected:
            raise InputError(
                "An edit is compared only with what it rejected, so takes no neighbours."
            )
        problem, found = self.problem, []
        for number, decision in enumerate(neighbours):
            try:
                found.append(problem.difference(problem.admit(decision), self.plan))
            except InputError as error:
                raise InputError(f"In neighbour {number}: {error}") from None
        change, errors = np.reshape(found, (-1, 2, len(problem.feature_names))).transpose(1, 0, 2)
        differs = change.any(axis=1)
        return Neighbourhood(change[differs], errors[differs])

    @property
    def decision(self) -> Any:
        """The decision as it is fitted, with any rounding or noise undone."""
        return self.plan.decision

    @property
    def features(self) -> Vector:
        return self.plan.features

    def renamed(self, name: str) -> Self:
        twin = object.__new__(type(self))
        for slot in self.__slots__:
            setattr(twin, slot, name if slot == "name" else getattr(self, slot))
        return twin

    def fingerprint(self) -> str | None:
        """Return a digest of the problem and the decision, or None if there can be none."""
        problem = self.problem.fingerprint()
        if problem is None:
            return None
        decisions = (np.asarray(plan.decision).tobytes() for plan in (self.plan, *self.rejected))
        return hashlib.sha256(problem + b" over ".join(decisions)).hexdigest()[:24]

    def identity(self) -> Hashable:
        """Return a key that only identical cases share. With no fingerprint, it is not lasting."""
        return self.fingerprint() or (
            self.problem.identity(),
            *(plan.features.tobytes() for plan in (self.plan, *self.rejected)),
        )

    def __repr__(self) -> str:
        return f"Observation({self.problem!r}, name={self.name!r})"


def as_case_weights(weights: Any, count: int) -> Vector:
    values = as_vector(weights, count, "The cases' weights")
    if values.min() <= 0:
        raise InputError(f"A case's weight must be above 0, not {values.min():g}.")
    return values


def _admit_rejected(admit: Callable[[Any], Plan], rejected: Iterable[Any]) -> tuple[Plan, ...]:
    if not isinstance(rejected, Iterable) or hasattr(rejected, "keys"):
        raise InputError("rejected must be a list of decisions, even if there is one.")
    try:
        plans = tuple(map(admit, rejected))
    except InputError as error:
        raise InputError(f"In a rejected decision: {error}") from None
    if not plans:
        raise InputError("rejected is empty. Leave it out to say that the decision is optimal.")
    return plans
