"""The small alternatives to one observed plan."""

from collections.abc import Callable

import numpy as np

from obverse.core.arrays import Indices, Mask, Matrix, Vector
from obverse.core.budget import Budget
from obverse.core.rivals import Rivals


class Neighbourhood:
    """Each row of `change` is some alternative's features less the plan's. This one is only a list.

    A row stands for `counts` moves of one of the `kinds`. Rows of one of the `blocks` are ways to
    complete one move, of which the cheapest counts. Rows that are `exact` are known to lose.
    """

    # How many times `refine` should be called, for alternatives that depend on the weights.
    rounds = 0

    def __init__(self, change: Matrix, error: Matrix) -> None:
        size, d = change.shape
        self.change, self._error = change, error
        self.counts: Vector = np.ones(size)
        self.kinds: Indices = np.zeros(size, np.intp)
        self.blocks: Indices | None = None
        self.exact = np.zeros(size, bool)
        # The sign that each feature's cost is likely to have, and rows r with r . cost >= 0.
        self.signs, self.limits = np.zeros(d), np.empty((0, d))

    def with_penalties(self, features: Mask) -> Neighbourhood:
        """Return the alternatives, given that other plans show these features to be slacks."""
        return self

    def refine(self, cost: Vector, round_: int, budget: Budget) -> None:
        """Add the alternatives that are best under this cost."""

    def search(self, cost: Vector, budget: Budget) -> Rivals:
        """Look beyond the rows for a plan that is better under this cost. Its case is 0."""
        return Rivals.none(len(cost))

    def rivals(self, rows: Indices) -> Rivals:
        """Return some rows as rivals, checked against the constraints. Their case is 0."""
        return Rivals.of(0, self.change[rows], self._error[rows])

    def steps(self, row: int) -> dict[str, float]:
        """Return by how much a row's move changes each variable that is no helper, by name."""
        return {}

    def loose(self) -> list[str]:
        """Name the helpers that are further from rest than the plan needs."""
        return []

    def in_use(self) -> list[str]:
        """Name the variables that are no helpers, and are above their lower bounds."""
        return []

    def raised(self, rows: Mask, swaps: bool) -> list[str]:
        """Name the variables that the moves among these rows would raise, or all but the swaps."""
        return []

    def counts_without(self, is_barred: Callable[[str], bool]) -> Vector:
        """Return `counts` less the moves that raise a variable whose name is barred."""
        return self.counts
