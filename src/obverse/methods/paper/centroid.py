"""The centroid method of Gollapudi et al. (arXiv 2106.04819).

An exact centroid is #P-hard, so it is the mean of a crowd of points that walk by hit-and-run.
"""

from dataclasses import dataclass

import numpy as np

from obverse.core.arrays import Matrix, Vector
from obverse.core.scalars import as_positive, require_count
from obverse.methods.paper.domains import Domain, unit
from obverse.methods.paper.method import Method
from obverse.methods.paper.rule import Rule, is_within

_MOVES = 12
_MOST_HALVINGS = 100


@dataclass(frozen=True)
class Centroid(Method):
    """The centroid of the weights in the ball that survive the subgradients, thickened.

    Parameters
    ----------
    thickness
        How far each face of that set is moved outwards. By default it is 1 / T.
    samples
        How many points estimate the centroid. By default, 100 and 4 more for each feature.
    """

    thickness: float | None = None
    samples: int | None = None

    name = "centroid"
    only = "any"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.thickness is not None:
            as_positive(self.thickness, "thickness")
        if self.samples is not None:
            require_count(self.samples, "samples", 10, 100_000)

    def begin(self, domain: Domain, seed: int) -> Rule:
        self.check_dense(domain)
        samples = self.samples or 100 + 4 * domain.dimension
        return _Crowd(domain, self.thickness or 1 / self.max_iterations, samples, seed)


class _Crowd(Rule):
    """Uniform `points` in {x : |x| <= 1 + thickness, cuts @ x <= thickness}."""

    def __init__(self, domain: Domain, thickness: float, samples: int, seed: int) -> None:
        rng = np.random.default_rng([seed, 0])
        self.thickness, self.seed, self.steps = thickness, seed, 0
        radii = (1 + thickness) * rng.random(samples) ** (1 / domain.dimension)
        self.points = np.array([radius * domain.draw(rng) for radius in radii])
        self.cuts = np.empty((0, domain.dimension))
        self.theta = domain.even()  # the ball's own centroid, 0, is no answer

    def update(self, subgradient: Vector) -> Vector:
        if not subgradient.any():
            return self.theta
        self.steps += 1
        rng = np.random.default_rng([self.seed, self.steps])
        cut = unit(subgradient)
        self.cuts = np.vstack([self.cuts[(self.cuts != cut).any(axis=1)], cut])
        limits = np.full(len(self.cuts), self.thickness)
        # A deep cut could leave no point, so it comes in by stages that each keep half.
        for _ in range(_MOST_HALVINGS):
            heights = self.points @ cut
            limits[-1] = max(self.thickness, np.median(heights))
            out = heights > limits[-1]
            self.points[out] = rng.choice(self.points[~out], out.sum())
            self._walk(limits, rng)
            if limits[-1] == self.thickness:
                break
        self.theta = self.points.mean(axis=0)
        return self.theta

    def is_sound(self) -> bool:
        points = np.vstack([self.theta, self.points])
        return (
            self.thickness > 0 and is_within(points, 1 + self.thickness) and is_within(self.cuts, 1)
        )

    def _walk(self, limits: Vector, rng: np.random.Generator) -> None:
        # Directions with the crowd's own covariance suit a long, thin set.
        shape = np.linalg.qr(self.points - self.points.mean(axis=0), mode="r")
        for _ in range(_MOVES):
            directions = rng.standard_normal((len(self.points), len(shape))) @ shape
            directions += 1e-6 * self.thickness * rng.standard_normal(self.points.shape)
            low, high = self._chords(directions, limits)
            self.points += rng.uniform(low, high)[:, None] * directions

    def _chords(self, directions: Matrix, limits: Vector) -> tuple[Vector, Vector]:
        """Return how far each point can go, backwards and forwards, and stay in the set."""
        square = (directions**2).sum(axis=1)
        middle = -(self.points * directions).sum(axis=1) / square
        room = np.maximum((1 + self.thickness) ** 2 - (self.points**2).sum(axis=1), 0)
        half = np.sqrt(middle**2 + room / square)
        pace = directions @ self.cuts.T / np.maximum(limits - self.points @ self.cuts.T, 1e-100)
        behind, ahead = pace.min(axis=1, initial=-1e-100), pace.max(axis=1, initial=1e-100)
        return np.maximum(middle - half, 1 / behind), np.minimum(middle + half, 1 / ahead)
