"""The compiled Markov chains. Both move along given axes, in which their target is about round."""

from collections.abc import Iterator

import numpy as np

from obverse.core.arrays import Indices, Matrix, Vector
from obverse.core.budget import Budget
from obverse.core.errors import InputError
from obverse.runtime.compiled import kernel, lean_part

_CHUNK_WORK = 30_000_000


def in_time(count: int, work: int, budget: Budget) -> Iterator[int]:
    """Divide samples of so much `work` each into runs, between which a limit or Ctrl-C gets in."""
    size = max(1, _CHUNK_WORK // max(1, work))
    for done in range(0, count, size):
        if budget.expired:
            raise InputError("There is no answer, as the time limit ran out.")
        yield min(size, count - done)


def load(is_posterior: bool) -> None:
    """Load one of the chains. The first time on a machine, this compiles it."""
    rows, none, rng = np.empty((0, 0)), np.empty(0), np.random.default_rng(0)
    if is_posterior:
        metropolis(
            rows, none, np.empty(0, np.intp), none, rows, none, rows, none, np.ones(1), 0, 0, rng
        )
    else:
        hit_and_run(rows, rows, none, 0, 0, rng)


@kernel
def hit_and_run(
    rows: Matrix, axes: Matrix, x: Vector, count: int, sweeps: int, rng: np.random.Generator
) -> Matrix:
    """Draw from the uniform law on {x : rows @ x >= 0, |x| <= 1}, moving `x` along.

    A sweep takes a chord along each axis, then one in a random direction, and then a new length.
    """
    size = len(x)
    paces, points = axes @ rows.T, np.empty((count, size))
    for number in range(count):
        slack = rows @ x
        for _ in range(sweeps):
            for axis in range(size):
                _slide(x, slack, axes[axis], paces[axis], rng.random())
            mix = rng.standard_normal(size)
            _slide(x, slack, mix @ axes, mix @ paces, rng.random())
            factor = rng.random() ** (1 / size) / np.sqrt(x @ x)
            x *= factor
            slack *= factor
        points[number] = x
    return points


@lean_part
def _slide(x: Vector, slack: Vector, direction: Vector, pace: Vector, share: float) -> None:
    square = along = length = 0.0
    for j in range(len(x)):
        square += direction[j] ** 2
        along += direction[j] * x[j]
        length += x[j] ** 2
    half = np.sqrt(along**2 + square * max(1 - length, 0.0))
    behind, ahead = 1e-300, 1e-300
    for i in range(len(slack)):
        rate = pace[i] / max(slack[i], 1e-300)
        behind, ahead = max(behind, rate), max(ahead, -rate)
    low, high = max((-along - half) / square, -1 / behind), min((half - along) / square, 1 / ahead)
    step = low + share * (high - low)
    for j in range(len(x)):
        x[j] += step * direction[j]
    for i in range(len(slack)):
        slack[i] += step * pace[i]


@kernel
def metropolis(
    rows: Matrix,
    offsets: Vector,
    ends: Indices,
    weights: Vector,
    limits: Matrix,
    room: Vector,
    axes: Matrix,
    priors: Vector,
    state: Vector,
    count: int,
    sweeps: int,
    rng: np.random.Generator,
) -> Matrix:
    """Draw from the posterior of a logit with outliers, within `limits @ x + room >= 0`.

    Rival r loses by `rows[r] @ x + offsets[r]`. `state` is x and then the share of outliers, which
    stays 0 if it is. `priors` are the exponent for x, and the two counts for the share.
    Each step picks at random an axis, the length of x, or the share.
    """
    size, x = len(state) - 1, state[:-1]
    paces, points = axes @ rows.T, np.empty((count, size))
    for number in range(count):
        losing = rows @ x + offsets
        level = _log_posterior(losing, ends, weights, x, state[-1], priors)
        for _ in range(sweeps * (size + 2)):
            move, step = (
                int(rng.random() * (size + 2)),
                rng.standard_normal() * 3 ** rng.uniform(-1, 1.3),
            )
            share, trial, lost, bias = state[-1], x, losing, 0.0
            if move < size:
                trial, lost = x + step * axes[move], losing + step * paces[move]
            elif move == size:
                bias = step * size / 6
                trial, lost = x * np.exp(step / 6), (losing - offsets) * np.exp(step / 6) + offsets
            elif share:
                share = 1 / (1 + (1 / share - 1) * np.exp(step / 2))
            if share >= 1 or (len(room) and (limits @ trial + room).min() < 0):
                continue
            proposed = _log_posterior(lost, ends, weights, trial, share, priors)
            if np.log(rng.random()) < proposed - level + bias:
                x[:], state[-1], losing, level = trial, share, lost, proposed
        points[number] = x
    return points


@lean_part
def _log_posterior(
    losing: Vector, ends: Indices, weights: Vector, x: Vector, share: float, priors: Vector
) -> float:
    """The density is that of x and the log-odds of the share."""
    length, start = 0.0, 0
    for value in x:
        length += value**2
    total = -priors[0] * np.log1p(length / len(x))
    if share:
        total += priors[1] * np.log(share) + priors[2] * np.log1p(-share)
    for case in range(len(ends)):
        odds = 1.0
        for row in range(start, ends[case]):
            if losing[row] < 30:
                odds += np.exp(min(-losing[row], 600.0))
        total += weights[case] * np.log((1 - share) / odds + share / (1 + ends[case] - start))
        start = ends[case]
    return total
