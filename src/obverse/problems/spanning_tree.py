"""The cheapest spanning tree of an undirected graph."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from obverse.core.arrays import Indices, as_distinct
from obverse.core.errors import InputError
from obverse.core.plan import Plan
from obverse.problems.exchanges import Matroid
from obverse.problems.nodes import numbered_ends


class SpanningTree(Matroid):
    """Join all the nodes with edges that form no cycle. Edge k joins `tail[k]` and `head[k]`.

    `features` is edges x features. Without it, each edge is a feature. A decision is the numbers of
    the tree's edges.
    """

    solver, element = "spanning_tree", "edge"

    def __init__(
        self,
        tail: Any,
        head: Any,
        features: Any = None,
        feature_names: Iterable[str] | None = None,
        sense: str = "min",
    ) -> None:
        self.nodes, *ends = numbered_ends(tail, head)
        layout = np.column_stack(ends).astype(float)
        super().__init__(layout, len(self.nodes), features, feature_names, sense)
        self._require_joined(np.arange(len(layout)), "No edges join")

    def admit(self, decision: Any) -> Plan:
        edges = np.sort(as_distinct(decision, len(self.nodes) - 1, len(self.layout), "edge"))
        self._require_joined(edges, "The decision has a cycle, and does not join")
        return self.plan(edges)

    def _require_joined(self, edges: Indices, fault: str) -> None:
        if apart := self.kernels().first_apart(self.layout, edges, len(self.nodes)):
            labels = list(self.nodes)
            raise InputError(f"{fault} node {labels[0]!r} to node {labels[apart]!r}.")
