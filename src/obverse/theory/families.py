"""Studies whose margins are known, and show how good the lower bounds are."""

import numpy as np

from obverse.core.observation import Observation
from obverse.core.scalars import require_count
from obverse.problems.choice import Choice
from obverse.theory.cases import MAX_FEATURES

_LARGEST_K = 10**15


def tight_family(K: int, d: int) -> list[Observation]:
    """Return the one observation of Proposition 6.34, whose margin is below K^-(d-1).

    It takes e_1 over 0, -e_d and each K e_i - e_(i+1). With a = (1, K, ..., K^(d-1)), the margin
    is 1/|a|_1 on the simplex and 1/|a|_2 on the ball.
    """
    require_count(K, "K", 2, _LARGEST_K)
    require_count(d, "d", 2, MAX_FEATURES)
    axes = np.eye(d)
    points = np.vstack([axes[0], np.zeros(d), K * axes[:-1] - axes[1:], -axes[-1]])
    return [Observation(Choice(points), 0, name="tight")]


def chain(d: int, natural: bool = False) -> list[Observation]:
    """Return a study that attains the bounds for M-convex sets, or for M-natural-convex ones.

    TheoryCase i takes e_i over e_(i+1). With `natural`, a last case takes e_d over 0.
    """
    require_count(d, "d", 2, MAX_FEATURES)
    points = np.eye(d + 1, d)
    return [Observation(Choice(points[i : i + 2]), 0) for i in range(d if natural else d - 1)]
