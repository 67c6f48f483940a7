"""The Gittins index of a Bernoulli arm whose chance of success has a Beta law."""

import math
from functools import lru_cache

import numpy as np

from obverse.bandits.gittins import as_discount
from obverse.core.arrays import Vector
from obverse.core.errors import InputError
from obverse.core.scalars import as_number
from obverse.runtime.compiled import lean_kernel

MOST_DEPTH = 50_000


def beta_gittins_index(
    alpha: float, beta: float, discount: float, tolerance: float = 1e-6
) -> float:
    """Return the index of an arm believed to be Beta(alpha, beta), low by at most `tolerance`."""
    alpha = as_number(alpha, "alpha", 0, 1e15, "(]")
    beta = as_number(beta, "beta", 0, 1e15, "(]")
    discount = as_discount(discount)
    tolerance = as_number(tolerance, "The tolerance", 1e-12, 1, "[)")
    depth = math.ceil(math.log(tolerance * (1 - discount)) / math.log(discount))
    if depth > MOST_DEPTH:
        raise InputError(
            f"A discount of {discount} needs a look-ahead of {depth:,} pulls, and the limit is "
            f"{MOST_DEPTH:,}. Lower the discount or raise the tolerance."
        )
    return _index(alpha, beta, discount, depth)


@lru_cache(2**16)
def _index(alpha: float, beta: float, discount: float, depth: int) -> float:
    """Dinkelbach's iteration: each best stopping rule's own rate is the next pension to beat."""
    rewards, times = np.empty((2, depth + 1))
    pension = alpha / (alpha + beta)
    while (rate := _best_rate(alpha, beta, discount, pension, rewards, times)) > pension + 1e-14:
        pension = rate
    return pension


@lean_kernel
def _best_rate(
    alpha: float, beta: float, discount: float, pension: float, rewards: Vector, times: Vector
) -> float:
    """Return the reward per unit time of pulling once, then until retiring on `pension` is best."""
    depth = len(rewards) - 1
    for wins in range(depth + 1):
        mean = (alpha + wins) / (alpha + beta + depth)
        times[wins] = 1 / (1 - discount) if mean > pension else 0.0
        rewards[wins] = mean * times[wins]
    for pulls in range(depth - 1, -1, -1):
        share = 1 / (alpha + beta + pulls)
        for wins in range(pulls + 1):
            mean = (alpha + wins) * share
            reward = mean + discount * (mean * rewards[wins + 1] + (1 - mean) * rewards[wins])
            time = 1 + discount * (mean * times[wins + 1] + (1 - mean) * times[wins])
            go_on = pulls == 0 or reward > pension * time
            rewards[wins] = reward if go_on else 0.0
            times[wins] = time if go_on else 0.0
    return float(rewards[0] / times[0])
