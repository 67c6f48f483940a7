"""A simplex basis at a given point of a linear program, from HiGHS's factorisation."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from obverse.core.arrays import Indices, Mask, Vector
from obverse.solvers.highs import loaded, set_basis_at
from obverse.solvers.model import Constraints


class Basis:
    """The variables are numbered from 0, and then the rows. Use it on one thread at a time.

    Each that is not basic has an edge: it rises, and the basic ones follow so that no other moves.
    Only the `free` variables and the `tight` rows take part, which keeps the basis small.
    """

    def __init__(self, model: Constraints, x: Vector, free: Mask, tight: Mask) -> None:
        self._shape, self._variables = model.A.shape, np.flatnonzero(free)
        A = csr_array(model.A[tight] if free.all() else model.A[tight][:, free])
        rows = np.flatnonzero(tight)[filled := np.diff(A.indptr) > 0]
        A, own = csr_array(A[filled]), x[free]
        # HiGHS's numbers for the variables and rows, in terms of the model's.
        self._numbers = np.append(self._variables, len(x) + rows)
        limits = model.lower[free], model.upper[free]
        part = Constraints(A, A @ own, A @ own, *limits, np.zeros(len(own), bool))
        self._highs: Any = (
            loaded(part, np.zeros(len(own)), {"presolve": "off"}) if len(rows) else None
        )
        self._basic = np.empty(0, np.intp)
        if self._highs is not None and set_basis_at(self._highs, part, own) is not None:
            places = self._highs.getBasicVariables()[1].astype(np.intp)
            self._basic = self._numbers[np.where(places < 0, len(own) - 1 - places, places)]
        self._rows, self.exists = rows, len(self._basic) == len(rows) > 0
        self.is_basic = np.zeros(sum(self._shape), bool)
        self.is_basic[self._basic] = True

    def prices(self, column_costs: Vector) -> Vector:
        """Return each row's dual value, under which the basic variables cost nothing."""
        prices, size = np.zeros(self._shape[0]), self._shape[1]
        costs = np.where(self._basic < size, column_costs[self._basic.clip(max=size - 1)], 0.0)
        prices[self._rows] = self._highs.getBasisTransposeSolve(costs)[1]
        return prices

    def probe(self, rows: Mask) -> Vector:
        """Return prices under which an edge is free unless it moves a basic one of these rows."""
        probe = np.zeros(self._shape[0])
        if (is_row := np.append(np.zeros(self._shape[1], bool), rows)[self._basic]).any():
            costs = is_row * np.random.default_rng(0).uniform(1, 2, len(is_row))
            probe[self._rows] = self._highs.getBasisTransposeSolve(costs)[1]
        return probe

    def edges(self, entering: Indices) -> csr_array:
        """Return the steps in the variables along some edges, one in each row."""
        highs, size, own = self._highs, self._shape[1], len(self._variables)
        columns = np.array(
            [
                -highs.getReducedColumn(j)[1] if j < own else highs.getBasisInverseCol(j - own)[1]
                for j in np.searchsorted(self._numbers, entering).tolist()
            ]
        )
        edge, place = np.nonzero(columns)
        steps = np.append(columns[edge, place], np.ones(len(entering)))
        edge, moved = np.append(edge, range(len(entering))), np.append(self._basic[place], entering)
        kept = moved < size
        return csr_array((steps[kept], (edge[kept], moved[kept])), (len(entering), size))
