"""Taking a set number of items, from one group or from each of several."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from obverse.core.arrays import as_distinct, as_index, as_indices
from obverse.core.errors import InputError
from obverse.core.plan import Plan
from obverse.discrete.convexity.ready_made import as_partition
from obverse.problems.exchanges import Matroid

_MOST_ITEMS = 10_000_000


class PartitionMatroid(Matroid):
    """Take `counts[g]` of the items whose entry in `groups` is g, or up to that if `at_most`.

    `features` is items x features. Without it, each item is a feature. A decision is the numbers of
    the items taken.
    """

    solver, element = "partition_matroid", "item"

    def __init__(
        self,
        groups: Any,
        counts: Any,
        features: Any = None,
        feature_names: Iterable[str] | None = None,
        sense: str = "min",
        *,
        at_most: bool = False,
    ) -> None:
        self.groups, self.counts = as_partition(groups, counts, at_most)
        most = self.counts[self.groups]
        self.at_most, self.natural = bool(at_most), bool(at_most and most.any())
        layout = np.column_stack([self.groups, most * (not at_most), most]).astype(float)
        super().__init__(layout, len(self.counts), features, feature_names, sense)

    def admit(self, decision: Any) -> Plan:
        items = as_indices(decision, len(self.groups), "The decision's items")
        items = np.sort(as_distinct(items, len(items), len(self.groups), "item"))
        taken = np.bincount(self.groups[items], minlength=len(self.counts))
        for group in np.flatnonzero(taken > self.counts if self.at_most else taken != self.counts):
            place = f" of group {group}" * (len(self.counts) > 1)
            raise InputError(
                f"The decision must list {'at most ' * self.at_most}{self.counts[group]} "
                f"items{place}, not {taken[group]}."
            )
        return self.plan(items)


class UniformMatroid(PartitionMatroid):
    """Take k of n items, or up to k if `at_most`. The rest is as for `PartitionMatroid`."""

    def __init__(
        self,
        n: int,
        k: int,
        features: Any = None,
        feature_names: Iterable[str] | None = None,
        sense: str = "min",
        *,
        at_most: bool = False,
    ) -> None:
        groups = np.zeros(as_index(n, _MOST_ITEMS + 1, "n"))
        counts = [as_index(k, _MOST_ITEMS + 1 if at_most else len(groups) + 1, "k")]
        super().__init__(groups, counts, features, feature_names, sense, at_most=at_most)
