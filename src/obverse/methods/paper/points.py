"""The two baselines that ignore the subgradient: a grid, and random points."""

from bisect import bisect_right
from dataclasses import dataclass
from math import comb

import numpy as np

from obverse.core.arrays import Vector
from obverse.methods.paper.domains import Domain
from obverse.methods.paper.method import Method
from obverse.methods.paper.rule import Rule


class Upa(Method):
    """The finest uniform grid on the simplex that has at most T points, in a random order.

    At level k its points are (2 n + 1) / (2 k + d), for whole numbers n >= 0 that sum to k.
    """

    name = "upa"
    only = "nonnegative"

    def begin(self, domain: Domain, seed: int) -> Rule:
        return _Grid(domain.dimension, self.max_iterations, seed)


class Rpa(Method):
    """T uniform random points, on the simplex or the sphere."""

    name = "rpa"

    def begin(self, domain: Domain, seed: int) -> Rule:
        return _Random(domain, seed, domain.draw(np.random.default_rng([seed, 0])))


class _Grid(Rule):
    def __init__(self, dimension: int, most: int, seed: int) -> None:
        self.dimension = dimension
        self.level = _last_within(most, dimension - 1, most)
        self.order = np.random.default_rng(seed).permutation(_count(self.level, dimension - 1))
        self.steps = 0
        self.theta = self._point(int(self.order[0]))

    def update(self, subgradient: Vector) -> Vector:
        self.steps = min(self.steps + 1, len(self.order) - 1)
        self.theta = self._point(int(self.order[self.steps]))
        return self.theta

    def is_sound(self) -> bool:
        return bool(
            super().is_sound()
            and self.dimension == len(self.theta)
            and _count(self.level, self.dimension - 1) == len(self.order) > self.order.max()
        )

    def _point(self, rank: int) -> Vector:
        """Return a point by its rank, when they are sorted by the sums of their last entries."""
        sums = [self.level]
        for entries in range(self.dimension - 1, 0, -1):
            sums.append(_last_within(rank, entries, sums[-1]) + 1)
            rank -= _count(sums[-1] - 1, entries)
        return (1 - 2.0 * np.diff([*sums, 0])) / (2 * self.level + self.dimension)


def _count(total: int, entries: int) -> int:
    """Count the lists of whole numbers that sum to `total` or less."""
    return comb(total + entries, entries)


def _last_within(count: int, entries: int, largest: int) -> int:
    """Return the last total, from -1 to `largest`, that has at most `count` lists."""
    return bisect_right(range(largest + 1), count, key=lambda total: _count(total, entries)) - 1


@dataclass
class _Random(Rule):
    domain: Domain
    seed: int
    theta: Vector
    steps: int = 0

    def update(self, subgradient: Vector) -> Vector:
        self.steps += 1
        point = self.domain.draw(np.random.default_rng([self.seed, self.steps]))
        # With one feature the sphere has just two points, and a repeat would end the run.
        self.theta = self.domain.project(-point) if np.array_equal(point, self.theta) else point
        return self.theta
