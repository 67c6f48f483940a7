"""Rivals: feasible decisions set against the observed ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from obverse.core.arrays import Indices, Mask, Matrix, Vector
from obverse.core.tolerances import standing


@dataclass(frozen=True, slots=True)
class Rivals:
    """A table of rivals. Each row is a cut on the weights that holds for ever.

    `change` is the rival's features less those observed in its `case`, in the user's units, and
    `error` bounds each entry's rounding. A `ray` is a direction that can be followed without end.
    `marginal` is the row that a rival keeps only within the tolerance, or else -1.
    """

    case: Indices
    change: Matrix
    error: Matrix
    ray: Mask
    marginal: Indices

    @classmethod
    def of(
        cls,
        case: int | Indices,
        change: Matrix,
        error: Matrix,
        ray: bool | Mask = False,
        marginal: int | Indices = -1,
    ) -> Rivals:
        """Make a table from one row or many, leaving out those that change no feature."""
        change, error = np.atleast_2d(change, error)
        rows = len(change)
        table = cls(
            np.full(rows, case, dtype=np.intp),
            change,
            error,
            np.full(rows, ray),
            np.full(rows, marginal, np.intp),
        )
        differs = np.asarray(change.any(axis=1))
        return table if differs.all() else table[differs]

    @classmethod
    def none(cls, n_features: int) -> Rivals:
        empty = np.empty((0, n_features))
        return cls(np.empty(0, np.intp), empty, empty, np.empty(0, bool), np.empty(0, np.intp))

    @classmethod
    def join(cls, tables: Sequence[Rivals]) -> Rivals:
        if len(tables) == 1:
            return tables[0]
        columns = zip(
            *((t.case, t.change, t.error, t.ray, t.marginal) for t in tables), strict=True
        )
        return cls(*map(np.concatenate, columns))

    def __len__(self) -> int:
        return len(self.case)

    def __getitem__(self, rows: Indices | Mask | slice) -> Rivals:
        return Rivals(
            self.case[rows],
            self.change[rows],
            self.error[rows],
            self.ray[rows],
            self.marginal[rows],
        )

    def standing(self, cost: Vector) -> Vector:
        """Return -1 where a rival is cheaper than the observed decision, 0 for a tie, else 1."""
        return standing(self.change @ cost, self.error @ np.abs(cost))
