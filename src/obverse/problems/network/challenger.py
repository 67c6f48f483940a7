"""The search for routes that beat the observed ones."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from obverse.core.arrays import Indices, Matrix, Vector
from obverse.core.budget import Budget
from obverse.core.challenge import BatchChallenger, Changes
from obverse.core.tolerances import ROUNDOFF
from obverse.problems.network.arcs import Arcs
from obverse.problems.stack import typical_sizes
from obverse.solvers.special.paths import Paths, bypass_changes, shortest_changes


class RouteChallenger(BatchChallenger):
    """Screens with short bypasses, then grows one tree for each origin."""

    screened = 256

    def __init__(self, routes: Sequence[Any], arcs: Arcs, paths: Paths) -> None:
        super().__init__(routes, paths)
        self._graph, self._features, self._paths = arcs.graph, arcs.features, paths
        self.batch = max(2, min(self.batch, 1_000_000 // self.n_features))

    def load(self) -> None:
        for kernel in (shortest_changes, bypass_changes):
            self._changes(kernel, np.empty(0, np.intp), np.zeros(self.n_features))

    def sizes(self) -> Vector:
        return typical_sizes(self._features, complete=True)

    def limits(self) -> Matrix:
        return self._features

    def turn(self) -> Indices:
        return np.argsort(self._paths.source, kind="stable")

    def optima(self, cases: Indices, cost: Vector, budget: Budget) -> Changes:
        return self._changes(shortest_changes, cases, cost)

    def nearby(self, cases: Indices, cost: Vector) -> Changes:
        return self._changes(bypass_changes, cases, cost)

    def _changes(self, kernel: Any, cases: Indices, cost: Vector) -> Changes:
        costs = np.maximum(self._features @ cost, 0)
        places, change, size = kernel(self._graph, costs, self._features, self._paths, cases)
        return places, change, ROUNDOFF * size
