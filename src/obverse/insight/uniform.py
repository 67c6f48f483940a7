"""Samples of the consistent weights.

The prior makes each weight, times the typical change in its feature, standard normal. The direction
of such weights is uniform, and decisions show nothing else, so the walk is over the part of the
unit ball that lies in the cone.
"""

from dataclasses import dataclass
from itertools import chain

import numpy as np

from obverse.core.arrays import Mask, Matrix, Vector, unit_rows
from obverse.core.budget import Budget
from obverse.insight.consistent import Consistent
from obverse.insight.walks import hit_and_run, in_time

_PILOT = 300
# Testing ends when this many outlying samples in a row are consistent.
_CLEAN_RUN, _COSTLY_CLEAN_RUN = 40, 12
# Up to this many solves of built-in problems, every sample is tested.
_MOST_TESTED = 1_000_000
_BLOCK = 4_000_000


@dataclass
class Walk:
    """A chain within `rows`, which stands at `x`. `axes` are rows that span its target's shape."""

    rows: Matrix
    axes: Matrix
    x: Vector

    @classmethod
    def rounded(
        cls, rows: Matrix, centre: Vector, rng: np.random.Generator, budget: Budget
    ) -> Walk:
        """Take Dikin's ellipsoid for the shape, and then the covariance of ever better runs."""
        size = len(centre)
        x = centre / np.linalg.norm(centre) * size / (size + 1)
        scaled = np.vstack([rows / (rows @ x).clip(1e-15)[:, None], np.sqrt(size) * np.eye(size)])
        walk = cls(rows, np.linalg.inv(np.linalg.qr(scaled, mode="r")).T.copy(), x)
        for _ in range(2):
            points = walk.draw(max(_PILOT, 10 * size), rng, budget, sweeps=3)
            deviations = (points - points.mean(axis=0)) / np.sqrt(len(points))
            spread = np.linalg.svd(np.vstack([deviations, 0.1 * walk.axes]), full_matrices=False)
            walk.axes = np.ascontiguousarray(spread.S[:, None] * spread.Vh)
        return walk

    def draw(self, count: int, rng: np.random.Generator, budget: Budget, sweeps: int = 0) -> Matrix:
        sweeps = sweeps or min(3 + len(self.x) // 2, 20)
        chunks = in_time(count, sweeps * self.rows.size, budget)
        return np.vstack(
            [hit_and_run(self.rows, self.axes, self.x, n, sweeps, rng) for n in chunks]
        )


def refined(cone: Consistent, budget: Budget) -> Walk:
    """Cut the cone until its outlying samples, the likeliest to fail, hold when they are solved."""
    rng, separator = np.random.default_rng(0), cone.separator
    while True:
        walk = Walk.rounded(cone.rows, cone.centre(), rng, budget)
        if separator is None:
            return walk
        separator.check_clock()
        points, known = walk.draw(4 * _PILOT, rng, budget, sweeps=3), len(cone.rows)
        cone.add_rows(_broken_rows(cone, points)[1])
        run = _COSTLY_CLEAN_RUN if separator.study.efforts > 1 else _CLEAN_RUN
        points = points[(points @ cone.rows[known:].T >= 0).all(axis=1)]
        clean = run if separator.study.is_listed.all() else 0
        # Once most samples are cut away, the others are too few to show the shape.
        while clean < run and len(points) > _PILOT // 3:
            place, count = outlying(points, rng), len(cone.rows)
            clean = clean + 1 if cone.holds_at(points[place]) else 0
            points = np.delete(points, place, axis=0)
            points = points[(points @ cone.rows[count:].T >= 0).all(axis=1)]
        if len(cone.rows) == known:
            return walk
        if clean >= run and len(points) > 3 * _PILOT:
            return Walk(cone.rows, walk.axes, points[-1].copy())


def outlying(points: Matrix, rng: np.random.Generator) -> int:
    """Return the place of the furthest point in a random direction, once they are made round."""
    directions = unit_rows(points)
    whitened = np.linalg.qr(directions - directions.mean(axis=0))[0]
    return int((whitened @ rng.standard_normal(whitened.shape[1])).argmax())


def are_consistent(cone: Consistent, points: Matrix) -> Mask:
    """Test each point as far as that is cheap."""
    if (separator := cone.separator) is None:
        return np.ones(len(points), bool)
    kept, study = _broken_rows(cone, points)[0], separator.study
    if (
        study.batched.all()
        and not study.is_listed.all()
        and len(study) * len(points) <= _MOST_TESTED
    ):
        kept[kept] = [not len(cone.beaters(x)) for x in points[kept]]
    return kept


def _broken_rows(cone: Consistent, points: Matrix) -> tuple[Mask, Matrix]:
    """Return which points meet the limits and the listed alternatives, and some rows that fail."""
    assert cone.separator is not None
    study, kept = cone.separator.study, np.ones(len(points), bool)
    broken, depths = [cone.rows[:0]], [np.empty(0, np.intp)]
    directions = unit_rows(points)
    middle = directions.mean(axis=0)
    reach = np.linalg.norm(directions - middle, axis=1).max()
    for changes, _ in chain([(study.limits(), None)], study.alternatives()):
        rows = cone.reduced(changes)
        rows = rows[rows @ middle < reach]
        for part in np.array_split(rows, 1 + len(rows) * len(points) // _BLOCK):
            fails = part @ directions.T < 0
            kept &= ~fails.any(axis=0)
            broken.append(part[fails.any(axis=1)])
            depths.append(fails.sum(axis=1)[fails.any(axis=1)])
    deepest = np.argsort(-np.concatenate(depths), kind="stable")[: 50 + 10 * len(middle)]
    return kept, np.vstack(broken)[deepest]
