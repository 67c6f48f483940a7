"""The least and greatest ratio of two weights over all that are consistent.

A linear program over the known cuts proposes each end. The solver then either confirms that every
decision is optimal there, or adds a cut.
"""

import math
import time

import numpy as np
from scipy.sparse.csgraph import connected_components

from obverse.core.arrays import Vector
from obverse.engine.evidence import Stop
from obverse.insight.consistent import Consistent
from obverse.solvers.cone_program import ConeProgram

_NOTHING = 1e-8
# Outer bounds need no solver, so they are worked out for this long past a time limit.
_GRACE_SECONDS = 1.0


class Ends:
    """`is_proved` turns False if the solver cannot go on. Later ends are then only outer bounds."""

    def __init__(self, cone: Consistent, deadline: float) -> None:
        self._deadline = deadline + _GRACE_SECONDS
        self._cone, self._weights = cone, cone.basis.T @ cone.frame.axes
        self._confirmed = [cone.own]
        self._programs: dict[bytes, ConeProgram] = {}
        self.is_proved = cone.separator is not None

    def relative(self, feature: int, reference: int) -> list[tuple[float, float, float]]:
        """Return each sign that the reference can have, with the range of `feature` per unit."""
        top, bottom = self._weights[:, feature], self._weights[:, reference]
        scales = np.linalg.norm(self._cone.frame.axes[:, [feature, reference]], axis=0)
        if np.linalg.norm(bottom) <= _NOTHING * scales[1]:
            return []
        size = np.linalg.norm(top) * (np.linalg.norm(top) > _NOTHING * scales[0])
        unit, bottom = float(size / np.linalg.norm(bottom)), bottom / np.linalg.norm(bottom)
        ranges = []
        for sign in (1.0, -1.0):
            if self._can_be_positive(sign * bottom):
                ends = [
                    way * unit * self._most(way * top / size, sign * bottom) if size else 0.0
                    for way in (-1, 1)
                ]
                ranges.append((sign, ends[0] + 0.0, ends[1] + 0.0))
        return ranges

    def inseparable(self) -> list[list[int]]:
        """Return the groups of features whose weights can move together and change no decision."""
        moves, free = self._cone.unchanged, self._cone.frame.space.free
        linked = np.abs(moves.T @ moves)[: len(free), : len(free)] > 1e-6
        labels = connected_components(linked, directed=False)[1]
        groups = (sorted(free[labels == label].tolist()) for label in np.unique(labels))
        return sorted(group for group in groups if len(group) > 1)

    def _can_be_positive(self, weight: Vector) -> bool:
        program = self._program(weight)
        while (np.array(self._confirmed) @ weight).max() <= _NOTHING:
            x = program.maximise(self._cone.rows, weight, box=1)
            if x is None or x @ weight <= _NOTHING:
                return False
            if self._accepts(x):
                break
        return True

    def _most(self, top: Vector, bottom: Vector) -> float:
        program = self._program(bottom)
        while time.monotonic() < self._deadline:
            if (x := program.maximise(self._cone.rows, top, 1)) is not None:
                value = float(x @ top) if abs(x @ top) > 1e-12 * np.linalg.norm(x) else 0.0
            elif (
                x := program.maximise(self._cone.rows, top, 0, 1)
            ) is not None and x @ top > _NOTHING:
                value = math.inf
            else:
                break
            if self._is_reached(value, top, bottom) or self._accepts(x):
                return value
        self.is_proved = False
        return math.inf

    def _is_reached(self, value: float, top: Vector, bottom: Vector) -> bool:
        above, below = np.array(self._confirmed) @ top, np.array(self._confirmed) @ bottom
        if value == math.inf:
            return bool(((np.abs(below) < 1e-12) & (above > _NOTHING)).any())
        return bool(((below > _NOTHING) & (above >= (value - 1e-9 * abs(value)) * below)).any())

    def _accepts(self, x: Vector) -> bool:
        try:
            if self.is_proved and not self._cone.holds_at(x):
                return False
        except Stop:
            self.is_proved = False
        self._confirmed.append(x / np.linalg.norm(x))
        return True

    def _program(self, held: Vector) -> ConeProgram:
        if (key := held.tobytes()) not in self._programs:
            self._programs[key] = ConeProgram(held)
        return self._programs[key]
