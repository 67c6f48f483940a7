"""The maximum of a sum of two M-concave functions, by successive shortest paths (Murota 1996).

A point x maximises w1 + w2 exactly when some potential p makes it a maximiser of both
w1(x) - p.x and w2(x) + p.x. Each function keeps such a maximiser of its own, and every round
moves p until the two points can step towards each other at no loss.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations
from numbers import Real
from operator import mul
from typing import Any, NoReturn

from obverse.core.errors import InputError
from obverse.discrete.answers import TooLarge
from obverse.discrete.convexity.ascent import maximize_m_concave
from obverse.discrete.convexity.valuation import Function, NotMConcave, Point, Valuation, exchanged

Arc = tuple[int, int]

MAX_ROUNDS = 1_000_000
# Multiples of the allowance for rounded floats: paths this close in length tie, and a loss this
# small is no evidence against a function.
_TIE, _NOISE = 0.1, 100


@dataclass(frozen=True)
class Intersection:
    """`x` maximises w1 + w2, as it maximises both w1(x) - potential.x and w2(x) + potential.x.

    If the domains are disjoint, `x` and `potential` are None and `value` is -inf. Then every
    point of the first has a greater total over `separator` than any point of the second or, only
    if `separator` is every coordinate, perhaps a smaller one.
    """

    x: Point | None
    value: float
    potential: tuple[float, ...] | None
    separator: frozenset[int] | None
    rounds: int


@dataclass(frozen=True)
class Duality(Intersection):
    """`value` is the maximum of w - z, and equals `convex_conjugate - concave_conjugate`.

    These are max (p.x - z(x)) and min (p.x - w(x)) at the potential p, or None without one.
    """

    convex_conjugate: float | None = None
    concave_conjugate: float | None = None


def intersect_m_concave(
    w1: Function, start1: Sequence[int], w2: Function, start2: Sequence[int]
) -> Intersection:
    """Maximise w1 + w2. Each is -inf off its finite domain, and comes with one point of that.

    Whole values give a whole potential. A breach of the exchange axiom that is found raises
    `NotMConcave`.
    """
    return _intersect(_Side(w1, start1, "w1", -1), _Side(w2, start2, "w2", 1))


def fenchel_duality(
    w: Function, start_w: Sequence[int], z: Function, start_z: Sequence[int]
) -> Duality:
    """Maximise w - z, for an M-concave w and an M-convex z, which is +inf off its domain."""
    sides = _Side(w, start_w, "w", -1), _Side(z, start_z, "-z", 1, factor=-1)
    found = _intersect(*sides)
    if found.potential is None:
        return Duality(**vars(found))
    concave, convex = (side.tilted_maximum(found.potential, sides) for side in sides)
    return Duality(**vars(found), convex_conjugate=convex, concave_conjugate=-concave)


class _Side:
    """One function, and the point `x` that maximises it plus `sign` times potential.x."""

    def __init__(
        self, w: Function, start: Sequence[int], name: str, sign: int, factor: int = 1
    ) -> None:
        def exact(x: Point) -> Any:
            value = w(x)
            if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
                return factor * int(value)
            return factor * value if isinstance(value, Real) else value

        self.name, self.sign = name, sign
        self.value = Valuation(exact if callable(w) else w, False, math.inf)
        self.start = self.previous = self.x = self.value.inside(start, f"The start of {name}")
        n = len(self.x)
        for y in (exchanged(self.x, u, n, amount) for u in range(n) for amount in (1, -1)):
            if self.value(y) > -math.inf:
                raise InputError(
                    f"{name} is not M-concave: {self.x} and {y} are in its domain, and their "
                    "totals differ. Add a coordinate for what is left over."
                )

    def summit(self, w: Function, check: bool) -> Point:
        try:
            return maximize_m_concave(w, self.start, "scaling", check=check).x
        except NotMConcave as error:
            raise NotMConcave(self.name, error.witness) from None

    def tilted(self, x: Point, p: Sequence[float]) -> float:
        value = self.value(x)
        return value if value == -math.inf else value + self.sign * sum(map(mul, p, x, strict=True))

    def along(self, x: Point, arcs: Sequence[Arc]) -> Point:
        """An arc u -> v moves a unit from u to v in the first point, and back in the second."""
        moved = list(x)
        for u, v in arcs:
            moved[u] += self.sign
            moved[v] -= self.sign
        return tuple(moved)

    def losses(self, p: Sequence[float]) -> dict[Arc, float]:
        """Return what each exchange that stays in the domain costs at these prices."""
        here, arcs = self.value(self.x), permutations(range(len(p)), 2)
        near = {arc: self.value(self.along(self.x, [arc])) for arc in arcs}
        return {(u, v): here - w + p[v] - p[u] for (u, v), w in near.items() if w > -math.inf}

    def advance(self, arcs: list[Arc], p: Sequence[float], noise: float) -> None:
        """Make all these free exchanges at once, which costs an M-concave function nothing."""
        self.previous, self.x = self.x, self.along(self.x, arcs)
        change = self.value(self.x) - self.value(self.previous)
        if abs(change + sum(p[u] - p[v] for u, v in arcs)) > noise:
            self.refute(self._suspects(arcs))

    def _suspects(self, arcs: list[Arc]) -> Iterator[tuple[Point, Point]]:
        """Yield the pairs on which the proof that exchanges can be made at once relies."""
        yield self.x, self.previous
        for i, j in combinations(range(len(arcs)), 2):
            middle = self.along(self.previous, arcs[i + 1 : j])
            yield self.along(middle, [arcs[i]]), self.along(middle, [arcs[j]])
            for crossed in ((arcs[i][0], arcs[j][1]), (arcs[j][0], arcs[i][1])):
                yield self.along(middle, [crossed]), self.previous

    def tilted_maximum(self, p: Sequence[float], sides: Sequence[_Side]) -> float:
        """Climb again from the start, which must lead no higher than `x`."""
        top = self.summit(lambda x: self.tilted(x, p), check=False)
        self.compare(top, p, _NOISE * _slack(sides))
        return max(self.tilted(top, p), self.tilted(self.x, p))

    def compare(self, rival: Point, p: Sequence[float], noise: float) -> None:
        change = self.sign * sum(q * (a - b) for q, a, b in zip(p, rival, self.x, strict=True))
        if self.value(rival) - self.value(self.x) + change > noise:
            self.refute([(rival, self.x)])

    def refute(self, pairs: Iterable[tuple[Point, Point]]) -> NoReturn:
        """Trade each pair's first point towards its second, until some trade cannot be made."""
        w = self.value
        for x, y in pairs:
            for _ in range(MAX_ROUNDS):
                if x == y or w(x) + w(y) == -math.inf:
                    break
                if witness := w.failure(x, y):
                    raise NotMConcave(self.name, witness)
                u = max(range(len(x)), key=lambda k: x[k] - y[k])
                partners = (v for v in range(len(x)) if x[v] < y[v])
                v = max(partners, key=lambda v: w(exchanged(x, u, v)) + w(exchanged(y, v, u)))
                x = exchanged(x, u, v)
        raise InputError(
            f"{self.name} does not behave as an M-concave function near {self.x}. Its values may "
            "be too coarsely rounded, or differ between calls."
        )


def _intersect(first: _Side, second: _Side) -> Intersection:
    sides, n = (first, second), len(first.x)
    if len(second.x) != n:
        raise InputError(f"The starts must be of one length, not {n} and {len(second.x)}.")
    for side in sides:
        side.previous = side.x = side.summit(side.value, check=True)
    if sum(first.x) != sum(second.x):
        return Intersection(None, -math.inf, None, frozenset(range(n)), 0)
    rounds = sum(max(0, a - b) for a, b in zip(first.x, second.x, strict=True))
    if rounds > MAX_ROUNDS:
        raise TooLarge(
            f"The two functions' own maximisers are {rounds:,} exchanges apart, and the limit is "
            f"{MAX_ROUNDS:,}. Count in larger units."
        )
    p: list[float] = [0] * n
    for done in range(rounds):
        losses = _checked_losses(sides, p)
        slack = _slack(sides)
        lengths = {arc: max(0, loss) for arc, loss in losses[1].items()}
        for arc, loss in losses[0].items():
            lengths[arc] = max(0, min(loss, lengths.get(arc, loss)))
        sources = [u for u in range(n) if first.x[u] > second.x[u]]
        sinks = {u for u in range(n) if first.x[u] < second.x[u]}
        settled = _distances(lengths, sources, sinks, n)
        if sinks.isdisjoint(settled):
            _check_separator(sides, frozenset(settled))
            return Intersection(None, -math.inf, None, frozenset(settled), done)
        farthest = max(settled.values())
        shift = [settled.get(u, farthest) for u in range(n)]
        p = [price - distance for price, distance in zip(p, shift, strict=True)]
        tie = _TIE * slack or 0
        free = {(u, v) for (u, v), length in lengths.items() if shift[u] + length <= shift[v] + tie}
        path = _fewest_arcs(free, sources, sinks, n)
        own = [arc for arc in path if losses[0].get(arc, math.inf) <= lengths[arc]]
        first.advance(own, p, _NOISE * slack)
        second.advance([arc for arc in path if arc not in own], p, _NOISE * slack)
    _checked_losses(sides, p)
    for side in sides:
        side.compare(side.start, p, _NOISE * _slack(sides))
    least = min(p, default=0)
    potential = tuple(price - least for price in p)
    value = first.value(first.x) + second.value(first.x)
    return Intersection(first.x, value, potential, None, rounds)


def _checked_losses(sides: Sequence[_Side], p: Sequence[float]) -> list[dict[Arc, float]]:
    losses = [side.losses(p) for side in sides]
    noise = _NOISE * _slack(sides)
    for side, found in zip(sides, losses, strict=True):
        for arc, loss in found.items():
            if loss < -noise:
                side.refute([(side.along(side.x, [arc]), side.previous)])
    return losses


def _check_separator(sides: Sequence[_Side], separator: frozenset[int]) -> None:
    """No exchange improves the total over `separator`, so neither may the starts."""
    for side in sides:
        if side.sign * sum(side.start[u] - side.x[u] for u in separator) > 0:
            side.refute([(side.start, side.x)])


def _slack(sides: Sequence[_Side]) -> float:
    """Return the allowance for rounding, which is 0 if all values seen were exact."""
    return max(side.value.slack for side in sides)


def _distances(
    lengths: dict[Arc, float], sources: list[int], sinks: set[int], n: int
) -> dict[int, float]:
    """Run Dijkstra as far as the nearest sink. Libraries' versions would round to floats."""
    settled: dict[int, float] = {}
    reached: dict[int, float] = dict.fromkeys(sources, 0)
    while reached and sinks.isdisjoint(settled):
        u = min(reached, key=reached.__getitem__)
        settled[u] = reached.pop(u)
        for v in range(n):
            if v not in settled and (u, v) in lengths:
                reached[v] = min(reached.get(v, math.inf), settled[u] + lengths[u, v])
    return settled


def _fewest_arcs(arcs: set[Arc], sources: list[int], sinks: set[int], n: int) -> list[Arc]:
    paths: dict[int, list[Arc]] = {u: [] for u in sources}
    queue = list(sources)
    for u in queue:
        for v in range(n):
            if v not in paths and (u, v) in arcs:
                paths[v] = [*paths[u], (u, v)]
                queue.append(v)
    return next(paths[u] for u in queue if u in sinks)
