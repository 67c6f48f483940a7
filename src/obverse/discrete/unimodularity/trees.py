"""Graph realisation: arrange edges in a tree so that each of some given sets is a path.

This is Tutte's method. Take out one edge. The paths that avoid it bind the other edges into
bridges, and each bridge lies wholly on one side of it. Two bridges can share a side if no path
meets both, or if all the paths that meet one cross the other by the same route. So a tree exists
exactly when the bridges can be sorted into two sides, and each bridge, together with the edge, has
a tree of its own.
"""

from collections import Counter, defaultdict
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, count
from random import Random

from scipy.cluster.hierarchy import DisjointSet

Path = tuple[int, ...]
# The two end vertices of each edge.
Tree = dict[int, tuple[int, int]]


@dataclass
class _Bridge:
    """`inner` are the paths inside it. `routes` lists the paths that cross it, by their route."""

    inner: list[Path] = field(default_factory=list)
    routes: dict[Path, list[int]] = field(default_factory=dict)
    crossing: list[int] = field(default_factory=list)


def realise(paths: Iterable[Path]) -> Tree | None:
    """Return a tree with these paths, or None if there is none.

    The paths must connect all the edges.
    """
    vertices, random = count(), Random(0)
    # The recursion can be as deep as the tree, so it runs on a stack of its own.
    stack = [_realise(list(paths), vertices, random)]
    tree = None
    while stack:
        try:
            stack.append(_realise(stack[-1].send(tree), vertices, random))  # type: ignore[arg-type]
            tree = None
        except StopIteration as finished:
            stack.pop()
            if (tree := finished.value) is None:
                return None
    return tree


def directions(tree: Tree, path: Path) -> dict[int, int]:
    """Walk along a path, and give 1 for each edge taken forwards and -1 for each other."""
    meeting = defaultdict(list)
    for edge in path:
        for vertex in tree[edge]:
            meeting[vertex].append(edge)
    at = next(vertex for vertex, edges in meeting.items() if len(edges) == 1)
    signs: dict[int, int] = {}
    for _ in path:
        (edge,) = (edge for edge in meeting[at] if edge not in signs)
        tail, head = tree[edge]
        signs[edge], at = (1, head) if at == tail else (-1, tail)
    return signs


def _realise(
    paths: list[Path], vertices: Iterator[int], random: Random
) -> Generator[list[Path], Tree, Tree | None]:
    """Yield the paths of each smaller problem, and be sent its tree."""
    long = [path for path in paths if len(path) > 2]
    if not long:
        hub = next(vertices)
        return {edge: (hub, next(vertices)) for edge in set(chain(*paths))}
    # Of three edges on a path, the middle one separates. Chance keeps the parts balanced.
    for edge in random.sample(random.choice(long), 3):
        if len(bridges := _bridges(paths, edge)) > 1:
            break
    else:
        return None
    del paths[:], long
    if (sides := _sides(bridges)) is None:
        return None
    ends = next(vertices), next(vertices)
    tree = {edge: ends}
    reached: tuple[dict[int, int], ...] = ({}, {})
    for bridge, side in zip(bridges, sides, strict=True):
        part = yield bridge.inner + [(*route, edge) for route in bridge.routes]
        at = reached[side].get(bridge.crossing[0], ends[side])
        _hang(part, edge, at)
        for route, numbers in bridge.routes.items():
            reached[side].update(dict.fromkeys(numbers, _far_end(part, route, at)))
        tree |= part
    return tree


def _bridges(paths: list[Path], edge: int) -> list[_Bridge]:
    """Return the bridges of `edge`, each before any that could hang from it."""
    through: list[Path] = []
    avoiding: list[Path] = []
    for path in paths:
        (through if edge in path else avoiding).append(path)
    leaders = _leaders(avoiding)
    bridges: dict[int, _Bridge] = defaultdict(_Bridge)
    for path in avoiding:
        bridges[leaders[path[0]]].inner.append(path)
    for number, path in enumerate(through):
        routes = defaultdict(list)
        for other in path:
            if other != edge:
                routes[leaders.get(other, other)].append(other)
        for leader, route in routes.items():
            bridges[leader].routes.setdefault(tuple(sorted(route)), []).append(number)
            bridges[leader].crossing.append(number)
    return sorted(bridges.values(), key=lambda bridge: (-len(bridge.crossing), len(bridge.routes)))


def _leaders(paths: list[Path]) -> dict[int, int]:
    """Name one edge of each group that the paths connect, for every edge of the group."""
    leaders = {edge: edge for edge in set(chain(*paths))}
    members = {edge: [edge] for edge in leaders}
    for path in paths:
        if len(met := set(map(leaders.__getitem__, path))) > 1:
            largest = max(met, key=lambda leader: len(members[leader]))
            for leader in met - {largest}:
                leaders.update(dict.fromkeys(members[leader], largest))
                members[largest] += members.pop(leader)
    return leaders


def _sides(bridges: list[_Bridge]) -> list[int] | None:
    """Give each bridge side 0 or 1, so that no two on a side clash. None if that cannot be."""
    # Element b says that bridge b is on side 0, and ~b that it is on side 1.
    together = DisjointSet(range(-len(bridges), len(bridges)))
    taken: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for number, bridge in enumerate(bridges):
        shared = Counter(chain.from_iterable(taken[path] for path in bridge.crossing))
        for other in {b for (b, _), paths in shared.items() if paths < len(bridge.crossing)}:
            together.merge(number, ~other)
            together.merge(~number, other)
        if together.connected(number, ~number):
            return None
        for route, paths in enumerate(bridge.routes.values()):
            for path in paths:
                taken[path].append((number, route))
    return [int(together[number] < together[~number]) for number in range(len(bridges))]


def _hang(part: Tree, edge: int, at: int) -> None:
    """Remove the leaf `edge` from a bridge's tree, and rename the vertex where it was to `at`."""
    root = part.pop(edge)
    for other, (tail, head) in part.items():
        if tail in root or head in root:
            part[other] = (at, head) if tail in root else (tail, at)


def _far_end(tree: Tree, route: Path, start: int) -> int:
    # Every other vertex of the route appears twice, and cancels.
    for edge in route:
        start ^= tree[edge][0] ^ tree[edge][1]
    return start
