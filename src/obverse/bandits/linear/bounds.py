"""Guarantees for linear bandits: what OFUL pays at most, and what any policy must pay."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from obverse.bandits.linear.checks import MOST_FEATURES, as_delta, as_ridge, as_size
from obverse.bandits.sizes import as_horizon
from obverse.core.arrays import Matrix, Vector, as_numbers, as_vector
from obverse.core.errors import InputError
from obverse.core.scalars import as_count


def self_normalised_bound(
    gram: ArrayLike, initial: ArrayLike = 1.0, *, noise: float = 1.0, delta: float = 0.05
) -> float:
    """Bound |sum of noise_s X_s|^2 in the norm of V^-1, at all times, with chance 1 - `delta`.

    `gram` is V = V_0 + sum X_s X_s'. `initial` is V_0, or a number that multiplies the identity.
    """
    final, first = as_numbers(gram, "gram"), as_numbers(initial, "initial")
    growth = _log_determinant(final, "gram")
    if first.ndim == 0:
        first = first * np.eye(len(final))
    if first.shape != final.shape:
        raise InputError(f"initial must have gram's shape, {final.shape}, not {first.shape}.")
    growth -= _log_determinant(first, "initial")
    if np.linalg.eigvalsh(final - first)[0] < -1e-9 * np.abs(final).max():
        raise InputError("gram must include initial: it is V_0 plus the sum of X X'.")
    return as_size(noise, "noise") ** 2 * (growth - 2 * math.log(as_delta(delta)))


def oful_regret_bound(
    n_features: int,
    horizon: int,
    *,
    norm: float = 1.0,
    length: float = 1.0,
    noise: float = 1.0,
    ridge: float = 1.0,
    delta: float = 0.05,
) -> float:
    """Bound OFUL's pseudo-regret, with chance 1 - `delta`, if mean rewards lie in [-1, 1].

    `norm` bounds the length of the true weights, and `length` that of every action.
    """
    d, n = _as_shape(n_features, horizon)
    square, ridge = as_size(length, "length") ** 2, as_ridge(ridge)
    if ridge < max(1, square):
        raise InputError(
            f"The bound needs ridge >= max(1, length^2) = {max(1, square):g}, not {ridge:g}."
        )
    spread = d * math.log1p(n * square / (ridge * d)) - 2 * math.log(as_delta(delta))
    radius = math.sqrt(ridge) * as_size(norm, "norm") + as_size(noise, "noise") * math.sqrt(spread)
    return 4 * math.sqrt(n * d * math.log(ridge + n * square / d)) * radius


@dataclass(frozen=True)
class MinimaxBound:
    """Under unit Gaussian noise, every policy has this expected `regret` on some hard instance.

    The hard instances are the weights whose entries are all `entry` or -`entry`.
    """

    actions: Literal["cube", "ball"]
    n_features: int
    regret: float
    entry: float

    def instance(self, signs: ArrayLike) -> Vector:
        """Return the hard weights with these signs."""
        chosen = as_vector(signs, self.n_features, "The signs")
        for wrong in chosen[np.abs(chosen) != 1]:
            raise InputError(f"Each sign must be 1 or -1, not {wrong:g}.")
        return self.entry * chosen

    def best_action(self, signs: ArrayLike) -> Vector:
        """Return the optimal action of the instance with these signs."""
        corner = np.sign(self.instance(signs))
        return corner if self.actions == "cube" else corner / math.sqrt(self.n_features)


def cube_lower_bound(n_features: int, horizon: int) -> MinimaxBound:
    """Return the minimax bound for the actions [-1, 1]^d."""
    d, n = _as_shape(n_features, horizon)
    return MinimaxBound("cube", d, math.exp(-2) * d * math.sqrt(n) / 8, 1 / math.sqrt(n))


def ball_lower_bound(n_features: int, horizon: int) -> MinimaxBound:
    """Return the minimax bound for the unit ball. It holds for the mean over the instances too."""
    d, n = _as_shape(n_features, horizon)
    if d > 2 * n:
        raise InputError(f"The bound needs n_features <= 2 horizon = {2 * n:,}, not {d:,}.")
    return MinimaxBound("ball", d, d * math.sqrt(n / 3) / 16, math.sqrt(d / (48 * n)))


def _as_shape(n_features: int, horizon: int) -> tuple[int, int]:
    return (
        as_count(n_features, "n_features", 1, MOST_FEATURES),
        as_horizon(horizon),
    )


def _log_determinant(matrix: Matrix, what: str) -> float:
    if matrix.ndim != 2 or not 0 < len(matrix) == matrix.shape[1]:
        raise InputError(f"{what} must be a square matrix, not of shape {matrix.shape}.")
    values = np.linalg.eigvalsh(matrix)
    if values[0] <= 0 or np.abs(matrix - matrix.T).max() > 1e-9 * values[-1]:
        raise InputError(f"{what} must be symmetric and positive definite.")
    return float(np.log(values).sum())
