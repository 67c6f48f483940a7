"""Shortest paths by Dijkstra's algorithm, with one tree for all the routes from an origin."""

from typing import NamedTuple

import numpy as np

from obverse.core.arrays import Indices, Mask, Matrix, Vector
from obverse.runtime.compiled import kernel, lean_part


class Graph(NamedTuple):
    """Arcs `first[s]` to `first[s + 1]` leave state s. A path may not pass a `closed` state."""

    first: Indices
    tail: Indices
    head: Indices
    closed: Mask


class Paths(NamedTuple):
    """Path k takes `arcs[starts[k]:starts[k + 1]]` from `source[k]` to `target[k]`."""

    source: Indices
    target: Indices
    starts: Indices
    arcs: Indices


@kernel
def tree(graph: Graph, costs: Vector, source: int, target: int) -> Indices:
    """Return the last arc of a shortest path to each state, at least as far as `target`."""
    states = len(graph.closed)
    last, wanted = np.full(states, -1), np.zeros(states, np.bool_)
    wanted[target] = True
    heap = np.empty(len(costs) + 1), np.empty(len(costs) + 1, np.intp)
    _grow(graph, costs, source, wanted, 1, np.full(states, np.inf), last, last.copy(), heap)
    return last


@kernel
def shortest_changes(
    graph: Graph, costs: Vector, features: Matrix, paths: Paths, cases: Indices
) -> tuple[Indices, Matrix, Matrix]:
    """Return the places of paths that are not shortest, and the change from each to one that is.

    The last array is the size of each change's terms. Paths with one source should be together.
    """
    states, count = len(graph.closed), 0
    distance, last, reached = np.full(states, np.inf), np.full(states, -1), np.full(states, -1)
    wanted = np.zeros(states, np.bool_)
    heap = np.empty(len(costs) + 1), np.empty(len(costs) + 1, np.intp)
    places, sums = np.empty(len(cases), np.intp), np.empty((2, len(cases), features.shape[1]))
    end = 0
    while end < len(cases):
        begin, source, targets = end, paths.source[cases[end]], 0
        while end < len(cases) and paths.source[cases[end]] == source:
            targets += not wanted[paths.target[cases[end]]]
            wanted[paths.target[cases[end]]] = True
            end += 1
        touched = _grow(graph, costs, source, wanted, targets, distance, last, reached, heap)
        for place in range(begin, end):
            wanted[paths.target[cases[place]]] = False  # a dead end is reached but never settled
            first, step = paths.starts[cases[place]], paths.starts[cases[place] + 1] - 1
            while step >= first and last[graph.head[paths.arcs[step]]] == paths.arcs[step]:
                step -= 1
            if step < first:
                continue
            places[count], sums[:, count] = place, 0.0
            for old in range(first, step + 1):
                _add(sums, count, features, paths.arcs[old], -1.0)
            state = graph.head[paths.arcs[step]]
            while state != source:
                _add(sums, count, features, last[state], 1.0)
                state = graph.tail[last[state]]
            count += 1
        for state in reached[:touched]:
            distance[state], last[state] = np.inf, -1
    return places[:count], sums[0, :count], sums[1, :count]


@kernel
def bypass_changes(
    graph: Graph, costs: Vector, features: Matrix, paths: Paths, cases: Indices
) -> tuple[Indices, Matrix, Matrix]:
    """Likewise, for the best bypass of a stretch of each path by one arc or two."""
    places, sums = np.empty(len(cases), np.intp), np.empty((2, len(cases), features.shape[1]))
    step_to, spent = np.full(len(graph.closed), -1), np.zeros(len(graph.closed))
    count = 0
    for place, case in enumerate(cases):
        arcs, total = paths.arcs[paths.starts[case] : paths.starts[case + 1]], 0.0
        for step, arc in enumerate(arcs):
            total += costs[arc]
            step_to[graph.head[arc]], spent[graph.head[arc]] = step, total
        least, best, total = -1e-12 * total, (0, -1, -1, -1), 0.0
        for step, arc in enumerate(arcs):
            for one in range(graph.first[graph.tail[arc]], graph.first[graph.tail[arc] + 1]):
                middle = graph.head[one]
                onward = (
                    0 if graph.closed[middle] else graph.first[middle + 1] - graph.first[middle]
                )
                for choice in range(-1, onward):
                    two = graph.first[middle] + choice if choice >= 0 else -1
                    state, more = (graph.head[two], costs[two]) if two >= 0 else (middle, 0.0)
                    change = total + costs[one] + more - spent[state]
                    if step_to[state] >= step and change < least:
                        least, best = change, (step, step_to[state], one, two)
            total += costs[arc]
        for arc in arcs:
            step_to[graph.head[arc]] = -1
        if best[2] >= 0:
            places[count], sums[:, count] = place, 0.0
            for arc in arcs[best[0] : best[1] + 1]:
                _add(sums, count, features, arc, -1.0)
            for arc in best[2:]:
                if arc >= 0:
                    _add(sums, count, features, arc, 1.0)
            count += 1
    return places[:count], sums[0, :count], sums[1, :count]


@kernel
def trace(graph: Graph, link_of: Indices, paths: Paths) -> int:
    """Turn the link numbers in `paths.arcs` into arcs, in place. Link -1 is an arrival.

    Return the first path that cannot be followed, or -1.
    """
    for case in range(len(paths.source)):
        state, begin = paths.source[case], paths.starts[case]
        for step in range(begin, paths.starts[case + 1]):
            arc = graph.first[state]
            while arc < graph.first[state + 1] and link_of[arc] != paths.arcs[step]:
                arc += 1
            if arc == graph.first[state + 1] or (step > begin and graph.closed[state]):
                return case
            paths.arcs[step], state = arc, graph.head[arc]
    return -1


@lean_part
def _add(sums: np.ndarray, row: int, features: Matrix, arc: int, sign: float) -> None:
    for feature in range(features.shape[1]):
        sums[0, row, feature] += sign * features[arc, feature]
        sums[1, row, feature] += abs(features[arc, feature])


@lean_part
def _grow(
    graph: Graph,
    costs: Vector,
    source: int,
    wanted: Mask,
    targets: int,
    distance: Vector,
    last: Indices,
    reached: Indices,
    heap: tuple[Vector, Indices],
) -> int:
    """Settle states until none is `wanted`. List in `reached` those touched, and count them."""
    keys, states = heap
    keys[0], states[0], distance[source], reached[0] = 0.0, source, 0.0, source
    size, touched = 1, 1
    while size and targets:
        key, state = keys[0], states[0]
        size -= 1
        hole = 0
        while 2 * hole + 1 < size:
            child = 2 * hole + 1
            child += keys[child + 1] < keys[child]
            if keys[child] >= keys[size]:
                break
            keys[hole], states[hole], hole = keys[child], states[child], child
        keys[hole], states[hole] = keys[size], states[size]
        if key > distance[state]:
            continue
        targets -= wanted[state]
        wanted[state] = False
        if graph.closed[state] and state != source:
            continue
        for arc in range(graph.first[state], graph.first[state + 1]):
            head, further = graph.head[arc], key + costs[arc]
            if further < distance[head]:
                if distance[head] == np.inf:
                    reached[touched] = head
                    touched += 1
                distance[head], last[head] = further, arc
                back = graph.first[head]
                if graph.first[head + 1] == back + 1 and graph.head[back] == state:
                    continue  # a dead end need not queue
                hole = size
                size += 1
                while hole and keys[(hole - 1) >> 1] > further:
                    parent = (hole - 1) >> 1
                    keys[hole], states[hole], hole = keys[parent], states[parent], parent
                keys[hole], states[hole] = further, head
    return touched
