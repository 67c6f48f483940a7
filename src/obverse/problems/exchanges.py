"""Problems in which a decision is optimal if no exchange of one unit improves it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from obverse.core.arrays import Matrix, Vector, share_apart
from obverse.core.challenge import BatchChallenger, Challenger
from obverse.core.plan import Plan
from obverse.core.problem import Problem
from obverse.problems.elements import Elementwise


class Exchanging(Problem):
    """The decisions form an M-convex set or, if `natural`, an M-natural-convex one.

    `table` has each element's features, or is None if each element is a feature.
    """

    table: Matrix | None
    natural = False
    # Whether a utility of the whole decision is one more feature.
    has_utility = False


class Matroid(Elementwise, Exchanging):
    """A decision is the numbers of some elements. The solver's `improve` tries every exchange."""

    def usage(self, decision: Any) -> Vector:
        return np.bincount(decision, minlength=len(self.layout)).astype(float)

    def share_changed(self, decision: Any, other: Any) -> float:
        return share_apart(self.usage(decision), self.usage(other))

    def decision_of(self, usage: Vector) -> Any:
        return np.flatnonzero(usage)

    @classmethod
    def challenger(cls, problems: Sequence[Any], observed: Sequence[Plan]) -> Challenger:
        challenger = super().challenger(problems, observed)
        assert isinstance(challenger, BatchChallenger)
        challenger.nearby_is_complete = True
        return challenger
