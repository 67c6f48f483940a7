"""Many sparse steps from the observed decision of a large model, each a rival of its own.

A better decision differs from the observed one in many places. Its pieces, and the edges of an LP
at the observed vertex, are far sharper cuts than the whole. Where no edge leads down, the basis's
dual values prove the decision optimal.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import coo_array, csr_array

from obverse.core.arrays import Mask, Matrix, Vector
from obverse.core.tolerances import MODEL_ROUNDING, ROUNDOFF, VERTEX_ERROR
from obverse.problems.milp.points import tight_rows
from obverse.solvers.basis import Basis
from obverse.solvers.model import Constraints
from obverse.solvers.scaling import scaled, variable_units

_FALL, _RISE = 0, 1


@dataclass(frozen=True, eq=False)
class Vertex:
    """A feasible point. The arrays here are in the model's scaled units, and arguments are not."""

    model: Constraints
    point: Vector

    @cached_property
    def units(self) -> Vector:
        return variable_units(self.model)

    @cached_property
    def room(self) -> Matrix:
        """How far each variable, and then each row, can fall and can rise. Rounding is no room."""
        model, x = scaled(self.model), self.point / self.units
        values = np.append(x, model.A @ x)
        lower = np.append(model.lower, model.row_lower)
        upper = np.append(model.upper, model.row_upper)
        room = np.array([np.minimum(lower - values, 0), np.maximum(upper - values, 0)])
        gaps = np.minimum(-room[_FALL], room[_RISE])
        is_on = gaps[: len(x)] <= ROUNDOFF * (1 + np.abs(x))
        on = np.flatnonzero(np.append(is_on, tight_rows(self.model, self.point)))
        room[(room[_RISE, on] < -room[_FALL, on]) * 1, on] = 0.0
        room[:, lower == upper] = 0.0
        return room

    @cached_property
    def columns(self) -> tuple[csr_array, csr_array]:
        """Each variable's coefficients, and their sizes."""
        return (columns := csr_array(scaled(self.model).A.T)), abs(columns)

    def reduced_costs(self, column_costs: Vector, prices: Vector) -> Vector:
        return np.asarray(column_costs * self.units - self.columns[0] @ prices)

    def dual_error(self, column_costs: Vector, prices: Vector) -> float:
        """Return the most that a unit of any variable can gain, rounding included, by LP duality.

        This rests on the model alone: any prices give a true bound.
        """
        n, room = len(self.point), self.room
        prices = prices * (np.where(prices > 0, room[_FALL, n:], room[_RISE, n:]) == 0)
        reduced = self.reduced_costs(column_costs, prices)
        rounding = ROUNDOFF * (np.abs(column_costs) * self.units + self.columns[1] @ np.abs(prices))
        gains = np.maximum(
            (rounding + reduced) * (room[_FALL, :n] < 0),
            (rounding - reduced) * (room[_RISE, :n] > 0),
        )
        return float(gains.max(initial=0))

    def whole_steps(self, directions: csr_array) -> tuple[csr_array, Mask]:
        """Go as far as the model allows in each direction, or 1 along a ray, if it allows any."""
        n, (columns, sizes) = len(self.point), self.columns
        own, rows = directions.tocoo(), (directions @ columns).tocoo()
        terms = (abs(directions) @ sizes)[rows.coords] if rows.nnz else rows.data
        is_real = np.abs(rows.data) > MODEL_ROUNDING * terms
        step, rate = np.append(own.row, rows.row[is_real]), np.append(own.data, rows.data[is_real])
        room = self.room[(rate > 0) * 1, np.append(own.col, n + rows.col[is_real])]
        lengths = np.full(directions.shape[0], np.inf)
        np.minimum.at(lengths, step, room / rate)
        lengths[lengths == np.inf] = 1.0
        steps = own.data * lengths[own.row] * self.units[own.col]
        return csr_array((steps, own.coords), own.shape)[lengths > 0], lengths > 0

    def pieces(self, other: Vector) -> csr_array:
        """Split the step to another feasible point into steps that are each feasible alone."""
        from scipy.sparse.csgraph import connected_components

        n, size, step = len(other), self.model.A.shape[0], other - self.point
        moved = np.flatnonzero(np.abs(step) > VERTEX_ERROR * (self.units + np.abs(other)))
        terms = self.columns[0][moved].tocoo()
        change = terms.data * (step / self.units)[moved][terms.row]
        fall, rise = (
            np.bincount(terms.col, change * way, size) for way in (change < 0, change > 0)
        )
        # A row ties its variables together unless any part of them would keep it.
        ties = ((fall < self.room[_FALL, n:]) | (rise > self.room[_RISE, n:]))[terms.col]
        links = terms.row[ties], len(moved) + terms.col[ties]
        graph = coo_array((np.ones(len(links[0])), links), (len(moved) + size,) * 2)
        labels = connected_components(graph, directed=False)[1][: len(moved)]
        kinds, piece = np.unique(labels, return_inverse=True)
        return csr_array((step[moved], (piece, moved)), (len(kinds), n))


class Edges:
    """The edges at a vertex, with its integer variables held."""

    def __init__(self, vertex: Vertex) -> None:
        self._vertex, model, n = vertex, scaled(vertex.model), len(vertex.point)
        free, tight = ~model.integer & (model.lower < model.upper), ~vertex.room[:, n:].all(axis=0)
        self._basis = Basis(model, vertex.point / vertex.units, free, tight)
        self._is_open = (vertex.room != 0) & np.append(free, tight) & ~self._basis.is_basic
        if self._basis.exists:
            # At a degenerate vertex some equations are basic. Edges that move those go nowhere.
            probe = self._basis.probe(model.row_lower == model.row_upper)
            self._is_open &= np.abs(np.append(vertex.columns[0] @ probe, probe)) < VERTEX_ERROR

    def prices(self, column_costs: Vector) -> Vector | None:
        return self._basis.prices(column_costs * self._vertex.units) if self._basis.exists else None

    def improving(self, column_costs: Vector, most: int, rng: np.random.Generator) -> csr_array:
        """Return the whole steps along some edges that lower the cost."""
        vertex, none = self._vertex, csr_array((0, len(column_costs)))
        if (prices := self.prices(column_costs)) is None:
            return none
        rates = np.append(vertex.reduced_costs(column_costs, prices), prices)
        least = VERTEX_ERROR * np.abs(column_costs * vertex.units).max()
        rises = (rates < -least) & self._is_open[_RISE]
        if not len(entering := np.flatnonzero(rises | (rates > least) & self._is_open[_FALL])):
            return none
        # The steepest are often copies of each other, so the choice is partly at random.
        keys = rng.exponential(size=len(entering)) / (rates[entering] / least) ** 2
        entering = entering[np.argpartition(keys, min(most, len(keys) - 1))[:most]]
        directions = self._basis.edges(entering)
        directions.data *= np.repeat(-np.sign(rates[entering]), np.diff(directions.indptr))
        steps, is_long = vertex.whole_steps(directions)
        blocked = entering[~is_long]
        self._is_open[rises[blocked] * 1, blocked] = False
        return steps
