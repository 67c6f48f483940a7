"""A Metropolis chain on the composite posterior, with the sharpnesses held still.

A plan that a search has left with no small improvement only confines the weights to a cone. The
posterior's mode then lies wherever the margins are widest, which says little of the cone.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array

from obverse.core.arrays import Indices, Matrix, Vector
from obverse.methods.composite.likelihood import (
    BEND,
    LEVEL_WIDTH,
    Comparisons,
    Composite,
    WeightPrior,
    surprise,
)
from obverse.runtime.compiled import lean_kernel, lean_part

_SWEEPS, _BURN_IN = 3000, 400
# A comparison that is lost by this much costs nothing.
_CLEAR = 10.0
# Nor is one kept whose gains are less than this share of its losses, at the mode.
_LEAST_GAIN = 0.12
# Interpolating in a table of the loss is quicker than its logarithm and exponential.
_POINTS_EACH = 32
_SURPRISES = surprise(np.arange(-2 * _CLEAR, _CLEAR + 1, 1 / _POINTS_EACH))[0]


class _Target(NamedTuple):
    """The comparisons by column, with a last column that has every row. Then the prior."""

    starts: Indices
    rows: Indices
    values: Vector
    counts: Vector
    centre: Vector
    widths: Vector
    limits: Matrix


def sample(
    table: Comparisons, prior: WeightPrior, limits: Matrix, mixes: Matrix, mode: Composite
) -> tuple[Matrix, Vector]:
    """Return weights with their levels, for a `weighed` table. `mixes` change none of its rows."""
    terms = table.rows * mode.u
    losses, gains = terms.clip(0).sum(axis=1), -terms.clip(None, 0).sum(axis=1)
    table = table[(gains > _LEAST_GAIN * losses) | (losses - gains < 2 * _CLEAR)]
    columns = csc_array(np.column_stack([table.rows, np.ones(len(table.rows))]))
    lists = columns.indptr.astype(np.intp), columns.indices.astype(np.intp), columns.data
    target = _Target(*lists, table.counts, prior.centre, prior.widths, limits.copy())

    rng, size = np.random.default_rng(0), len(mode.u)
    shape = _SWEEPS, size + 2 + len(mixes)
    # Steps of every size spare the chain any tuning.
    steps = rng.standard_normal(shape) * np.exp(rng.uniform(-3.5, 0.7, shape))
    reach = [np.median(np.abs(mode.u[mix != 0] / mix[mix != 0])) for mix in mixes]
    points = np.tile(np.append(mode.u, mode.level), (_SWEEPS + 1, 1))
    margins = table.rows @ mode.u
    room = np.empty((3, len(margins)))
    shifts = mixes * np.reshape(reach, (-1, 1))
    _walk(target, shifts, steps, rng.exponential(size=shape), points, margins, room)
    return points[_BURN_IN:-1, :-1], points[_BURN_IN:-1, -1]


@lean_part
def _surprise(margin: float) -> float:
    if not margin < _CLEAR:
        return 0.0
    place = max(margin + 2 * _CLEAR, 0.0) * _POINTS_EACH
    below = int(place)
    return _SURPRISES[below] + (place - below) * (_SURPRISES[below + 1] - _SURPRISES[below])


@lean_part
def _unit(t: _Target, k: int, level: float) -> float:
    return np.exp(level) * abs(t.centre[k]) / BEND if t.centre[k] else 1.0


@lean_part
def _penalty(t: _Target, point: Vector) -> float:
    """Return minus the log of the prior's density, which is that of `WeightPrior` in asinh."""
    size, level = len(t.centre), point[-1]
    for limit in t.limits:
        room = 0.0
        for k in range(size):
            room += limit[k] * point[k]
        if room < 0:
            return np.inf
    total = (level / LEVEL_WIDTH) ** 2 / 2
    for k in range(size):
        unit = _unit(t, k, level)
        z = (np.arcsinh(point[k] / unit) - np.arcsinh(BEND) * np.sign(t.centre[k])) / t.widths[k]
        total += 2.5 * np.log1p(z**2 / 4) + np.log(np.hypot(point[k], unit))
    return total


@lean_part
def _propose(t: _Target, shifts: Matrix, move: int, step: float, point: Vector) -> float:
    """Move one weight, or the scale, or the level, or along a mix. Return the log Jacobian."""
    size = len(t.centre)
    if move < size:
        unit, was = _unit(t, move, point[-1]), point[move]
        point[move] = unit * np.sinh(np.arcsinh(was / unit) + step)
        return np.log(np.hypot(point[move], unit) / np.hypot(was, unit))
    if move > size + 1:
        for k in range(size):
            point[k] += step * shifts[move - size - 2, k]
        return 0.0
    point[-1] += step
    for k in range(size * (move == size)):
        point[k] *= np.exp(step)
    return size * step * (move == size)


@lean_kernel
def _walk(
    t: _Target,
    shifts: Matrix,
    steps: Matrix,
    allowances: Matrix,
    points: Matrix,
    margins: Vector,
    room: Matrix,
) -> None:
    """Fill in `points`, a sweep each. The last is room for the proposals."""
    size, point, trial = len(t.centre), points[0], points[-1]
    surprises, new_margins, new_surprises = room[0], room[1], room[2]
    for i in range(len(margins)):
        surprises[i] = _surprise(margins[i])
    penalty = _penalty(t, point)
    for sweep in range(1, len(steps)):
        point = points[sweep]
        for k in range(size + 1):
            point[k] = points[sweep - 1, k]
        for move in range(steps.shape[1]):
            for k in range(size + 1):
                trial[k] = point[k]
            jacobian = _propose(t, shifts, move, steps[sweep, move], trial)
            tried, factor = _penalty(t, trial), np.exp(steps[sweep, move])
            rise = tried - penalty - jacobian
            first, end = (t.starts[move], t.starts[move + 1]) if move <= size else (0, 0)
            for entry in range(first, end * (rise < np.inf)):
                i = t.rows[entry]
                if move < size:
                    new_margins[i] = margins[i] + t.values[entry] * (trial[move] - point[move])
                else:
                    new_margins[i] = margins[i] * factor
                new_surprises[i] = _surprise(new_margins[i])
                rise += t.counts[i] * (new_surprises[i] - surprises[i])
            if rise < allowances[sweep, move]:
                penalty = tried
                for k in range(size + 1):
                    point[k] = trial[k]
                for entry in range(first, end):
                    i = t.rows[entry]
                    margins[i], surprises[i] = new_margins[i], new_surprises[i]
