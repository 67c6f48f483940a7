"""A maximum matching of a dense graph, with the groups of vertices that prove it (Tutte-Berge).

rustworkx matches a thin subgraph. A search of the whole graph then gives either the proof, or
edges with which the subgraph has a larger matching.
"""

import numpy as np
import rustworkx

from obverse.core.arrays import Indices, Mask

Edge = tuple[int, int]

_UNSEEN, _EVEN, _ODD = range(3)
# How many spare edges a vertex brings into the subgraph at once.
_SPARE = 6


def maximum_matching(adjacent: Mask) -> tuple[Indices, tuple[frozenset[int], ...]]:
    """Return each vertex's mate or -1, and disjoint groups with no edge between any two.

    Their halved sizes, rounded up, add up to the number of pairs and unmatched vertices.
    """
    edges = _greedy_edges(adjacent)
    while True:
        forest = _Forest(adjacent, _mates(len(adjacent), edges))
        if not forest.bridges:
            return forest.mate, forest.groups()
        edges += forest.edges + forest.bridges


def _greedy_edges(adjacent: Mask) -> list[Edge]:
    """Match the vertices of fewest neighbours first, each to a like neighbour, and add spares."""
    order = np.argsort(adjacent.sum(axis=1), kind="stable")
    free, edges = np.ones(len(order), dtype=bool), []
    for v in order.tolist():
        neighbours = order[adjacent[v][order]]
        edges += [(v, w) for w in neighbours[:_SPARE].tolist()]
        if free[v] and len(options := neighbours[free[neighbours]]):
            free[[v, options[0]]] = False
            edges.append((v, int(options[0])))
    return edges


def _mates(n: int, edges: list[Edge]) -> Indices:
    graph: rustworkx.PyGraph[int, None] = rustworkx.PyGraph(multigraph=False)
    graph.add_nodes_from(range(n))
    graph.add_edges_from_no_data(edges)
    mate = np.full(n, -1, dtype=np.intp)
    for u, v in rustworkx.max_weight_matching(graph, max_cardinality=True):
        mate[u], mate[v] = v, u
    return mate


class _Forest:
    """Alternating trees from the unmatched vertices, with odd cycles shrunk into their `base`.

    A bridge joins even vertices of two trees, and so completes an augmenting path in `edges`.
    """

    def __init__(self, adjacent: Mask, mate: Indices) -> None:
        self.mate = mate
        self.label = np.where(mate < 0, _EVEN, _UNSEEN)
        self.root, self.base, self.parent = np.tile(np.arange(len(mate)), (3, 1))
        self.edges: list[Edge] = []
        self.bridges: list[Edge] = []
        self.queue: list[int] = np.flatnonzero(mate < 0).tolist()
        for v in self.queue:
            self._grow(v, adjacent[v])

    def groups(self) -> tuple[frozenset[int], ...]:
        keys = np.where(self.label == _EVEN, self.base, -1)
        members: dict[int, list[int]] = {}
        for v in np.flatnonzero(self.label != _ODD).tolist():
            members.setdefault(keys[v], []).append(v)
        return tuple(map(frozenset, members.values()))

    def _grow(self, v: int, neighbours: Mask) -> None:
        for w in np.flatnonzero(neighbours & (self.label == _UNSEEN)).tolist():
            if self.label[w] == _UNSEEN:
                pair = [w, int(self.mate[w])]
                self.label[pair], self.root[pair], self.parent[w] = (_ODD, _EVEN), self.root[v], v
                self.queue.append(pair[1])
                self.edges.append((v, w))
        even, own = neighbours & (self.label == _EVEN), self.root == self.root[v]
        if len(across := np.flatnonzero(even & ~own)):
            # Vertices start at different places, so that their bridges have different ends.
            self.bridges += [(v, int(across[(v + k) % len(across)])) for k in range(_SPARE)]
        while (closing := even & own & (self.base != self.base[v])).any():
            self._shrink(v, int(closing.argmax()))

    def _shrink(self, v: int, w: int) -> None:
        self.edges.append((v, w))
        one, other = self._way_to_root(v), self._way_to_root(w)
        while one and other and one[-1] == other[-1]:
            top = one.pop()
            other.pop()
        odd = self.mate[one + other].tolist()
        inside = np.zeros(len(self.mate), dtype=bool)
        inside[one + other + odd] = True
        self.base[inside[self.base]] = top
        self.label[odd] = _EVEN
        self.queue += odd

    def _way_to_root(self, v: int) -> list[int]:
        bases = [int(self.base[v])]
        while (above := self.mate[bases[-1]]) >= 0:
            bases.append(int(self.base[self.parent[above]]))
        return bases
