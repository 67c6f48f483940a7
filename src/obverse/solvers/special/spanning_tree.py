"""Kruskal's algorithm. The layout is each edge's two nodes, and the extent is their number."""

import numpy as np

from obverse.core.arrays import Indices, Mask, Matrix, Vector
from obverse.runtime.compiled import kernel

MOST_CASES = 4096


@kernel
def solve(
    starts: Indices, costs: Vector, layout: Matrix, extents: Vector, usage: Vector, stop: Mask
) -> bool:
    for case in range(len(extents)):
        first, parent = starts[case], np.arange(int(extents[case]))
        for edge in np.argsort(costs[first : starts[case + 1]]):
            usage[first + edge] = _join(parent, layout, first + edge)
    return True


@kernel
def improve(starts: Indices, costs: Vector, layout: Matrix, extents: Vector, usage: Vector) -> None:
    """Exchange an edge outside the tree for the dearest on the cycle that it closes."""
    for case in range(len(extents)):
        first, nodes = starts[case], int(extents[case])
        # Joining the tree's edges, cheapest first, makes a forest in which the last link on the way
        # between two nodes is the dearest edge between them.
        parent, size, link = np.arange(nodes), np.ones(nodes), np.full(nodes, -1)
        joined = np.full(nodes, len(costs))
        for time, edge in enumerate(first + np.argsort(costs[first : starts[case + 1]])):
            if usage[edge]:
                a, b = int(layout[edge, 0]), int(layout[edge, 1])
                while parent[a] != a or parent[b] != b:
                    a, b = parent[a], parent[b]
                a, b = (a, b) if size[a] < size[b] else (b, a)
                parent[a], size[b], link[a], joined[a] = b, size[a] + size[b], edge, time
        least, added, dropped = 0.0, -1, -1
        for edge in range(first, starts[case + 1]):
            a, b, dearest = int(layout[edge, 0]), int(layout[edge, 1]), edge
            while a != b:
                a, b = (a, b) if joined[a] < joined[b] else (b, a)
                a, dearest = parent[a], link[a]
            if costs[edge] - costs[dearest] < least:
                least, added, dropped = costs[edge] - costs[dearest], edge, dearest
        if added >= 0:
            usage[added], usage[dropped] = 1, 0


@kernel
def first_apart(layout: Matrix, edges: Indices, nodes: int) -> int:
    """Return a node that these edges do not join to node 0, or 0 if there is none."""
    parent = np.arange(nodes)
    for edge in edges:
        _join(parent, layout, edge)
    for node in range(nodes):
        if _root(parent, node) != _root(parent, 0):
            return node
    return 0


@kernel
def _join(parent: Indices, layout: Matrix, edge: int) -> bool:
    a, b = _root(parent, int(layout[edge, 0])), _root(parent, int(layout[edge, 1]))
    parent[a] = b
    return a != b


@kernel
def _root(parent: Indices, node: int) -> int:
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node
