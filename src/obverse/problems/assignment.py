"""The linear assignment problem."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from obverse.core.arrays import Vector, as_distinct, as_numbers
from obverse.core.errors import InputError
from obverse.core.plan import Plan
from obverse.problems.elements import Elementwise


class Assignment(Elementwise):
    """Give each row its own column. `features` is rows x columns x features.

    A decision is each row's column.
    """

    solver, element = "assignment", "pair"

    def __init__(
        self, features: Any, feature_names: Iterable[str] | None = None, sense: str = "min"
    ) -> None:
        table = as_numbers(features, "The features")
        if table.ndim != 3 or not table.size:
            raise InputError(
                f"The features must be rows x columns x features, not of shape {table.shape}."
            )
        self.rows, self.columns, d = table.shape
        if self.rows > self.columns:
            raise InputError(
                f"Each of {self.rows} rows needs its own column, but there are {self.columns}. "
                "Swap the first two axes, or add columns that stand for none."
            )
        pairs = np.empty((self.rows * self.columns, 0))
        super().__init__(pairs, self.rows, table.reshape(-1, d), feature_names, sense)

    def admit(self, decision: Any) -> Plan:
        return self.plan(as_distinct(decision, self.rows, self.columns, "column"))

    def usage(self, decision: Any) -> Vector:
        used = np.zeros(len(self.layout))
        used[np.arange(self.rows) * self.columns + decision] = 1
        return used

    def decision_of(self, usage: Vector) -> Any:
        return np.flatnonzero(usage) % self.columns
