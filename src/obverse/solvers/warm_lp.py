"""One linear program that is solved many times, each from the last one's basis."""

import highspy
import numpy as np

from obverse.core.arrays import Indices, Vector
from obverse.solvers.highs import loaded
from obverse.solvers.model import Constraints
from obverse.solvers.scaling import scaled, variable_units


class WarmLp:
    """The model with its `held` variables at given values. Use it on a worker's thread only."""

    def __init__(self, model: Constraints, held: Indices, column_costs: Vector) -> None:
        self._units, self._held = variable_units(model), held.astype(np.int32)
        self._highs = loaded(
            scaled(model).relaxed(), column_costs * self._units, {"presolve": "off"}
        )

    def solve(self, x: Vector) -> Vector | None:
        """Return the cheapest point that agrees with `x` on the held variables, if there is one."""
        if (highs := self._highs) is None:
            return None
        values = (x / self._units)[self._held]
        highs.changeColsBounds(len(values), self._held, values, values)
        highs.run()
        if highs.getModelStatus() != highspy.HighsModelStatus.kOptimal:
            return None
        return np.array(highs.getSolution().col_value) * self._units
