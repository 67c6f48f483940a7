"""The graph that is searched. Its states are the nodes or, where turns matter, the links."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from obverse.core.arrays import Indices, Mask, Matrix, Vector
from obverse.problems.stack import starts_of
from obverse.solvers.special.paths import Graph, Paths, trace

# For each turn from one link onto the next, the features that it adds, or None if it is banned.
Turns = Mapping[tuple[int, int], Vector | None]


@dataclass(frozen=True)
class Arcs:
    """Each arc takes one `link` and has that link's features, with those of the turn onto it.

    Routes start at the state of their origin's number, and end `arrival` states above that of their
    destination. If that is not 0, their last arc is an arrival, with the link -1.
    """

    graph: Graph
    link: Indices
    features: Matrix
    arrival: int

    @classmethod
    def of(cls, tail: Indices, head: Indices, features: Matrix, zones: Mask, turns: Turns) -> Arcs:
        links, nodes = np.arange(len(tail)), len(zones)
        if not turns:
            return cls._sorted(tail, head, links, features, zones, 0)
        leaving = np.bincount(tail, minlength=nodes)
        counts = leaving[head] * ~zones[head]
        onto = np.repeat(starts_of(leaving)[head] - starts_of(counts)[:-1], counts)
        old, new = (
            np.repeat(links, counts),
            tail.argsort(kind="stable")[onto + np.arange(len(onto))],
        )
        turning, allowed = features[new], np.ones(len(new), bool)
        for arc, turn in enumerate(zip(old.tolist(), new.tolist(), strict=True)):
            if turn in turns:
                if (added := turns[turn]) is None:
                    allowed[arc] = False
                else:
                    turning[arc] += added
        old, new, on_link = old[allowed], new[allowed], 2 * nodes + links
        return cls._sorted(
            np.concatenate([tail, on_link[old], on_link, np.arange(nodes)]),
            np.concatenate([on_link, on_link[new], nodes + head, nodes + np.arange(nodes)]),
            np.concatenate([links, new, np.full(len(links) + nodes, -1)]),
            np.concatenate(
                [features, turning[allowed], np.zeros((len(links) + nodes, features.shape[1]))]
            ),
            np.zeros(2 * nodes + len(links), bool),
            nodes,
        )

    @classmethod
    def _sorted(
        cls, tail: Indices, head: Indices, link: Indices, rows: Matrix, closed: Mask, arrival: int
    ) -> Arcs:
        order, first = tail.argsort(kind="stable"), starts_of(np.bincount(tail, None, len(closed)))
        return cls(
            Graph(first, tail[order], head[order], closed), link[order], rows[order], arrival
        )


def trace_routes(
    parts: Sequence[Arcs],
    which: Indices,
    origins: Indices,
    ends: Indices,
    starts: Indices,
    links: Indices,
) -> tuple[Arcs, Paths, int]:
    """Return one graph for all the parts, and in it the routes, each given in `which` part.

    The last result is the first route that cannot be followed, or -1.
    """
    states = starts_of(np.array([len(part.graph.closed) for part in parts]))
    arcs = parts[0] if len(parts) == 1 else _side_by_side(parts, states)
    arrival = np.array([part.arrival for part in parts])[which]
    steps = np.insert(links, starts[1:][arrival > 0], -1) if arrival.any() else links.copy()
    starts = starts + starts_of((arrival > 0).astype(np.intp))
    paths = Paths(origins + states[which], ends + states[which] + arrival, starts, steps)
    return arcs, paths, trace(arcs.graph, arcs.link, paths)


def _side_by_side(parts: Sequence[Arcs], states: Indices) -> Arcs:
    columns = zip(*((*part.graph[1:], part.link, part.features) for part in parts), strict=True)
    tail, head, closed, link, features = map(np.concatenate, columns)
    shift = np.repeat(states[:-1], [len(part.link) for part in parts])
    return Arcs._sorted(tail + shift, head + shift, link, features, closed, 0)
