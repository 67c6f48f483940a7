"""The bounded integer knapsack."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from obverse.core.arrays import Vector, as_amounts, as_indices, as_vector, share_apart
from obverse.core.errors import InputError
from obverse.core.plan import Plan
from obverse.core.tolerances import OVERFILL
from obverse.problems.elements import Elementwise

_MOST_COPIES = 2**52


class Knapsack(Elementwise):
    """Pack up to `upper` copies of each item, with total size at most `capacity`.

    `features` is items x features. Without it, each item is a feature. A decision is the number of
    copies of each item.
    """

    solver, element = "knapsack", "item"

    def __init__(
        self,
        sizes: Any,
        capacity: float,
        upper: Any = 1,
        features: Any = None,
        feature_names: Iterable[str] | None = None,
        sense: str = "max",
    ) -> None:
        self.sizes = as_amounts(sizes, None, "The sizes")
        self.capacity = float(as_amounts(capacity, 1, "The capacity")[0])
        self.upper = np.floor(as_amounts(upper, len(self.sizes), "upper", infinite=True))
        room = self.capacity * (1 + OVERFILL)
        fitting = np.divide(
            room, self.sizes, np.full_like(self.sizes, np.inf), where=self.sizes > 0
        )
        most = np.minimum(self.upper, np.floor(fitting))
        for item in np.flatnonzero(most >= _MOST_COPIES):
            raise InputError(f"Item {item} can be packed without end. Give it an upper limit.")
        super().__init__(np.column_stack([self.sizes, most]), room, features, feature_names, sense)

    def admit(self, decision: Any) -> Plan:
        if np.isscalar(decision) and len(self.sizes) > 1:
            raise InputError(
                f"The decision must list the copies of each item, not be {decision!s}."
            )
        counts = as_vector(decision, len(self.sizes), "The decision's counts")
        whole = np.rint(counts)
        counts = np.where(np.abs(counts - whole) <= 1e-6, whole, counts)
        limits = np.minimum(self.upper, _MOST_COPIES).astype(np.intp) + 1
        packed = as_indices(counts, limits, "The decision's counts")
        if (size := packed @ self.sizes) > self.extent * (1 + OVERFILL / 10):
            raise InputError(
                f"The decision packs a size of {size:.12g}, but the capacity is "
                f"{self.capacity:.12g}."
            )
        return self.plan(packed)

    def usage(self, decision: Any) -> Vector:
        return np.asarray(decision, float)

    def share_changed(self, decision: Any, other: Any) -> float:
        return share_apart(self.usage(decision), self.usage(other))

    def decision_of(self, usage: Vector) -> Any:
        return usage.astype(np.intp)
