"""The Shapley value: what each player adds, on average over the orders of arrival."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from obverse.core.arrays import Vector, as_amounts
from obverse.core.errors import InputError
from obverse.core.scalars import as_count, check_share
from obverse.discrete.games.set_functions import SetFunction, gains, subset_sums

MAX_ORDERS = 10**8


@dataclass(frozen=True)
class SampledShapley:
    """With probability `confidence`, all the `values` are within `error` of the exact ones."""

    values: Vector
    error: float
    confidence: float
    orders: int


def shapley_value(v: Any, n: int) -> Vector:
    """Return the exact Shapley value of any game. The shares add up to v(everyone) - v({}).

    `v` is a function of a frozenset of 0..n-1, or a table of 2^n values indexed by bit mask.
    """
    game = SetFunction(v, n, "v")
    table, n = game.table("Use sampled_shapley_value."), game.n
    chance_by_size = np.array([1 / (n * math.comb(n - 1, size)) for size in range(n)])
    if not n:
        return chance_by_size
    chances = chance_by_size[subset_sums(np.ones(n - 1)).astype(np.intp)]
    return np.array([np.einsum("i,i", gains(table, player), chances) for player in range(n)])


def sampled_shapley_value(
    v: Any,
    n: int,
    orders: int = 1000,
    seed: int = 0,
    *,
    confidence: float = 0.95,
    spread: float | None = None,
) -> SampledShapley:
    """Estimate the Shapley value from random orders, each of which reads `v` n + 1 times.

    The error is Hoeffding's, r sqrt(log(2n / (1 - confidence)) / (2 orders)), where r is the
    `spread`: the widest range of what one player can add. Without it, r is the widest range seen,
    with each player also put first and last. That is the true r of a convex or concave game, but
    may be too small for others.
    """
    game = SetFunction(v, n, "v")
    orders = as_count(orders, "orders", 1, MAX_ORDERS)
    rng = np.random.default_rng(as_count(seed, "The seed", 0, 2**63))
    check_share(confidence, "confidence")
    stated = None if spread is None else float(as_amounts(spread, 1, "spread")[0])
    low, high = np.sort(game.end_marginals(), axis=0)
    total = np.zeros(game.n)
    for _ in range(orders):
        added = game.marginals(rng.permutation(game.n))
        total += added
        low, high = np.minimum(low, added), np.maximum(high, added)
    seen = float((high - low).max(initial=0))
    if stated is not None and seen > stated + 1e-9 * np.abs([low, high]).max(initial=0):
        player = (high - low).argmax()
        raise InputError(f"spread is {stated:g}, but what player {player} adds varies by {seen:g}.")
    factor = math.sqrt(math.log(2 * max(1, game.n) / (1 - confidence)) / (2 * orders))
    return SampledShapley(total / orders, factor * max(seen, stated or 0), confidence, orders)
