"""Many runs of OFUL on listed actions, through the kernels that the live policy calls."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from obverse.bandits.linear.checks import as_actions
from obverse.bandits.linear.ellipsoid import ConfidenceEllipsoid
from obverse.bandits.linear.steps import absorb, distance, most_optimistic, radius_of
from obverse.core.arrays import Indices, Mask, Matrix, Vector, as_vector
from obverse.core.errors import InputError
from obverse.core.scalars import as_count
from obverse.runtime.compiled import lean_kernel

MOST_ROUNDS = 10**9
MOST_COUNTS = 10**8
# Rounds for each compiled call, between which Ctrl-C is heard.
_STRETCH = 2**14


@dataclass(frozen=True, eq=False)
class LinearRuns:
    """For each run: its pseudo-regret, each action's plays, and whether theta was ever lost."""

    regret: Vector
    plays: Indices
    failed: Mask


def simulate_oful(
    actions: ArrayLike,
    theta: ArrayLike,
    horizon: int,
    runs: int = 100,
    seed: int = 0,
    *,
    norm: float = 1.0,
    noise: float = 1.0,
    ridge: float = 1.0,
    delta: float = 0.05,
) -> LinearRuns:
    """Play OFUL against the weights `theta`, with Gaussian noise of deviation `noise`.

    Run i draws its noise from `numpy.random.default_rng([seed, i])`.
    """
    rows = as_actions(actions)
    truth = as_vector(theta, rows.shape[1], "theta")
    horizon = as_count(horizon, "The horizon", 1, MOST_ROUNDS)
    runs = as_count(runs, "The number of runs", 1, MOST_COUNTS // len(rows))
    seed = as_count(seed, "The seed", 0, 2**53)
    if not np.isfinite(means := rows @ truth).all():
        raise InputError("theta is so large that the rewards overflow.")
    plays, failed = np.zeros((runs, len(rows)), np.intp), np.zeros(runs, bool)
    spare = np.empty(len(truth))
    for run in range(runs):
        belief = ConfidenceEllipsoid(np.zeros(len(truth)), norm, noise, ridge, delta)
        state = belief.estimate, belief.root, belief.gram, spare
        settings = belief.noise, belief.delta, belief.bias
        generator = np.random.default_rng([seed, run])
        failed[run] = truth not in belief
        for done in range(0, horizon, _STRETCH):
            errors = generator.normal(0, belief.noise, min(_STRETCH, horizon - done))
            belief.growth, lost = _play(
                rows, truth, means, errors, plays[run], state, belief.growth, settings
            )
            failed[run] |= lost
    return LinearRuns(plays @ (means.max() - means), plays, failed)


@lean_kernel
def _play(
    actions: Matrix,
    theta: Vector,
    means: Vector,
    errors: Vector,
    plays: Indices,
    state: tuple[Vector, Matrix, Matrix, Vector],
    growth: float,
    settings: tuple[float, float, float],
) -> tuple[float, bool]:
    estimate, root, gram, spare = state
    radius, lost = radius_of(growth, *settings), False
    for error in errors:
        row = most_optimistic(actions, estimate, root, radius)[0]
        plays[row] += 1
        growth += absorb(actions[row], means[row] + error, estimate, root, gram, spare)
        radius = radius_of(growth, *settings)
        lost |= distance(theta, estimate, gram) > radius
    return growth, lost
