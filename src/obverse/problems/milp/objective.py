"""An objective as solvers are given it, and how finely a solve has resolved it."""

import numpy as np

from obverse.core.arrays import Vector
from obverse.core.tolerances import (
    COARSEST_PRECISION,
    DUAL_ROUNDING,
    DUAL_TOLERANCE,
    FINEST_PRECISION,
    LARGEST_COST,
    LEAST_GAIN,
    OBJECTIVE_TOLERANCE,
    ROUNDED_WEIGHT,
    ROUNDOFF,
    USUAL_PRECISION,
    VERTEX_ERROR,
)
from obverse.problems.milp.terms import Terms
from obverse.solvers.bounds import largest_sizes
from obverse.solvers.model import Constraints, least_gain, once_per_model
from obverse.solvers.scaling import scaled

# Costs are rounded to this many bits, but by far less than a solver's tolerance.
_COST_BITS, _COARSEST_BIT = 38, -25
# A variable's cost should be this many times the least that the simplex method heeds.
_VISIBLE = 1e3


class ScaledObjective:
    """The variables' costs, scaled so that a solver can see changes of `precision`.

    `unit` is a typical change in the objective, and `scale` turns the user's units into the
    solver's. `precision` becomes what the solver can really deliver, as a share of `unit`.
    """

    def __init__(self, terms: Terms, cost: Vector, precision: float) -> None:
        raw, sizes = terms.column_costs(cost)
        self._terms, self._cost, self._sizes = terms, cost, sizes * terms.units
        priced = self._sizes[sizes > 0] if sizes.any() else np.ones(1)
        is_fine = terms.fine & (cost != 0)
        fine = np.abs(cost[is_fine]) * terms.finest[is_fine]
        self._finest = float(fine.min(initial=np.inf))
        self.unit = min(_median(priced), self._finest)
        least = max(precision, FINEST_PRECISION) * self.unit
        wanted, self._hidden = OBJECTIVE_TOLERANCE / least, 0.0
        if priced.min() * wanted < _VISIBLE * DUAL_TOLERANCE:
            # A slight cost still matters on a variable that can go far.
            worth = self._sizes * _travel(terms.model)
            slightest = self._sizes[worth > 10 * least].min(initial=np.inf)
            wanted = max(wanted, _VISIBLE * DUAL_TOLERANCE / slightest)
            unseen = self._sizes * min(wanted, LARGEST_COST / priced.max()) < DUAL_TOLERANCE
            self._hidden = float(worth[unseen].max(initial=0))
        self.scale = min(wanted, LARGEST_COST / priced.max())
        self.precision = max(OBJECTIVE_TOLERANCE / self.scale, self._hidden) / self.unit
        self.column_costs = raw * self.scale
        if precision >= USUAL_PRECISION:
            # The solver's path turns on the last bit of a cost, which a change of units moves.
            in_units = self.column_costs * terms.units
            bit = np.minimum(np.frexp(in_units)[1] - _COST_BITS, _COARSEST_BIT)
            self.column_costs = np.ldexp(np.rint(np.ldexp(in_units, -bit)), bit) / terms.units

    @property
    def hides_a_feature(self) -> bool:
        """Whether a solver would take a feature's weight for 0, although it is no mere rounding."""
        parts = np.abs(self._cost) * self._terms.typical
        is_meant = parts > ROUNDED_WEIGHT * parts.max(initial=0)
        return bool((is_meant & (parts * self.scale < DUAL_TOLERANCE)).any())

    def gap(self, x: Vector, bound: float) -> float:
        """Return how much better than `x` a solver's bound leaves room for, in the user's units."""
        rounding = ROUNDOFF * float(np.abs(self.column_costs) @ np.abs(x))
        return (max(0.0, float(self.column_costs @ x) - bound) + rounding) / self.scale

    def precision_at(self, x: Vector, bound: float) -> float:
        """Return the share of a typical change by which `x` is proved to be within optimal."""
        gap, terms = self.gap(x, bound), self._terms
        if gap <= self.precision * self.unit:
            return self.precision
        if terms.model.is_large and not terms.model.integer.any():
            # Simplex ends by its reduced costs, and not by the rounding of a long sum.
            total = float(np.abs(self.column_costs) @ np.abs(x))
            if gap * self.scale <= LEAST_GAIN * total:
                return max(self.precision, self._dual_rounding)
        # Continuous variables change by about their own size, and not by 1.
        values = np.abs(x / terms.units)[~terms.model.integer]
        step = max(1.0, _median(values[values > 0])) if values.any() else 1.0
        steps = (self._sizes * np.where(terms.model.integer, 1, step))[self._sizes > 0]
        typical = min(_median(steps), self._finest) if len(steps) else self.unit
        return max(self.precision, gap / typical)

    def precision_of_duals(self, error: float) -> float | None:
        """Return the precision of duals that are so far out, if that is only their rounding."""
        precision = error / self.unit
        is_proof = precision <= min(self._dual_rounding, COARSEST_PRECISION)
        return max(self.precision, precision) if is_proof else None

    @property
    def _dual_rounding(self) -> float:
        return DUAL_ROUNDING * float(self._sizes.max(initial=0)) / self.unit

    def contradicts(self, x: Vector, bound: float) -> bool:
        """Return whether a feasible point costs less than a solver says that any can."""
        loose = np.abs(self.column_costs * x) @ ~self._terms.model.integer
        slack = 10 * (least_gain(self.column_costs, x) + VERTEX_ERROR * loose)
        return bool(self.column_costs @ x < bound - slack)

    def dwarfing_term(self, x: Vector) -> tuple[int, int] | None:
        """Return the feature and the variable of a term so large that it hides the others."""
        if self.precision_at(x, float(self.column_costs @ x)) <= COARSEST_PRECISION / 1e4:
            return None
        terms, columns = self._terms, self._terms.matrix.indices
        sizes = np.abs(terms.matrix.data * self._cost[terms.entry_features])
        entry = (sizes * np.maximum(terms.units, np.abs(x))[columns]).argmax()
        return int(terms.entry_features[entry]), int(columns[entry])


def _median(values: Vector) -> float:
    # Every solve needs one, and on a short array `np.median` takes ten times as long.
    ordered = np.sort(values)
    return float(ordered[(len(values) - 1) // 2] + ordered[len(values) // 2]) / 2


@once_per_model
def _travel(model: Constraints) -> Vector:
    """Guess how far each variable can move, in its natural units."""
    model = scaled(model)
    limits = (
        largest_sizes(model.row_lower, model.row_upper),
        largest_sizes(model.lower, model.upper),
    )
    return np.minimum(model.upper - model.lower, np.concatenate(limits).max(initial=1))
