"""Many linear programs over one growing cone, each starting from the last one's basis."""

import math

import highspy
import numpy as np

from obverse.core.arrays import Matrix, Vector
from obverse.core.budget import Budget
from obverse.runtime.workers import on_own_thread

_OPTIONS = {
    "output_flag": False,
    "threads": 1,
    "presolve": "off",
    "simplex_strategy": 0,
    "small_matrix_value": 1e-12,
    "primal_feasibility_tolerance": 1e-10,
    "dual_feasibility_tolerance": 1e-10,
}


class ConeProgram:
    """Maximises over the x with `rows @ x >= 0`. One more row, `held @ x`, can be fixed."""

    def __init__(self, held: Vector) -> None:
        self._highs, self._columns = highspy.Highs(), np.arange(len(held), dtype=np.int32)
        for option, value in _OPTIONS.items():
            self._highs.setOptionValue(option, value)
        self._highs.addVars(len(held), *self._box(math.inf))
        self._count = 0
        self._add(held[None])

    def maximise(
        self, rows: Matrix, gain: Vector, at: float | None = None, box: float = math.inf
    ) -> Vector | None:
        """Return None if there is no maximum. `rows` must start with those of the last call."""
        self._add(rows[self._count :])
        self._count, highs, size = len(rows), self._highs, len(gain)
        highs.changeRowBounds(0, *((-math.inf, math.inf) if at is None else (at, at)))
        highs.changeColsBounds(size, self._columns, *self._box(box))
        highs.changeColsCost(size, self._columns, -gain)
        for _ in range(2):
            on_own_thread(lambda _: highs.run(), Budget())
            if (status := highs.getModelStatus()) == highspy.HighsModelStatus.kOptimal:
                return np.array(highs.getSolution().col_value)
            if status == highspy.HighsModelStatus.kUnbounded:
                break
            highs.clearSolver()
        return None

    def _box(self, size: float) -> tuple[Vector, Vector]:
        return np.full(len(self._columns), -size), np.full(len(self._columns), size)

    def _add(self, rows: Matrix) -> None:
        m, n = rows.shape
        starts, columns = np.arange(0, m * n, n, dtype=np.int32), np.tile(self._columns, m)
        self._highs.addRows(
            m, np.zeros(m), np.full(m, math.inf), m * n, starts, columns, rows.ravel()
        )
