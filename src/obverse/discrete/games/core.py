"""The core of a convex game (Shapley 1971): membership, vertices and domination."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from obverse.core.arrays import Matrix, Vector, as_indices, as_vector
from obverse.core.errors import InputError
from obverse.discrete.answers import TooLarge
from obverse.discrete.games.set_functions import (
    SetFunction,
    Subset,
    braced,
    members,
    subset_sums,
    total,
)
from obverse.discrete.games.submodular import Term, minimize_sum
from obverse.discrete.games.submodularity import NOISE, screen

MAX_ALL_VERTICES = 9
# A coalition blocks if it is short by more than this share of the size of the values.
_SLACK = 1e-9


@dataclass(frozen=True)
class Membership:
    """Whether an allocation is in the core. `blocking` is a coalition that is shortest, if any."""

    holds: bool
    reason: str
    blocking: Subset | None = None

    def __bool__(self) -> bool:
        return self.holds

    def __str__(self) -> str:
        return f"{'yes' if self.holds else 'no'}: {self.reason}"


@dataclass(frozen=True)
class Domination:
    """A core `allocation` that `coalition` can afford, and that each of its members prefers."""

    allocation: Vector
    coalition: Subset


def in_core(v: Any, n: int, allocation: Any) -> Membership:
    """Check that an allocation shares out v(everyone), and gives each coalition S at least v(S).

    A table, or a game of up to 12 players, may be any game. A larger one must be convex.
    """
    game = _game(v, n)
    shares = as_vector(allocation, game.n, "The allocation")
    size = float(np.abs(game.table("")).max()) if game.is_listed() else screen(game, -1)
    coalition, slack = tightest(game, -1, shares, size)
    if slack < -_SLACK * size:
        gets, alone = total(shares, coalition), game(coalition)
        reason = f"{braced(coalition)} gets {gets:.12g}, but can make {alone:.12g} alone"
        return Membership(False, reason, coalition)
    if shares.sum() > (worth := game(game.everything)) + _SLACK * size:
        return Membership(False, f"it gives out {shares.sum():.12g}, but there is {worth:.12g}")
    return Membership(True, "no coalition can do better alone")


def core_vertex(v: Any, n: int, order: Any) -> Vector:
    """Return the vertex of a convex game's core that gives each player what it adds in `order`."""
    game = _game(v, n)
    players = as_indices(order, game.n, "The order")
    if sorted(players) != list(range(game.n)):
        raise InputError(f"The order must list each of the {game.n} players once.")
    screen(game, -1)
    return game.marginals(players)


def core_vertices(v: Any, n: int) -> Matrix:
    """Return the distinct vertices of a convex game's core, a row each, in rising order."""
    game = _game(v, n)
    if game.n > MAX_ALL_VERTICES:
        raise TooLarge(
            f"A core has up to n! vertices, so n may be up to {MAX_ALL_VERTICES}, not {game.n}. "
            "Use core_vertex for the vertex of one order."
        )
    grain = 100 * NOISE * screen(game, -1)
    table = game.table("")
    masks, rows = np.zeros(1, np.intp), np.zeros((1, game.n))
    for _ in range(game.n):
        row, player = np.nonzero(~masks[:, None] >> np.arange(game.n) & 1)
        before, masks, rows = masks[row], masks[row] | 1 << player, rows[row]
        rows[np.arange(len(rows)), player] = table[masks] - table[before]
    # Orders that give the same vertex may round it differently.
    values, places = np.unique(rows, return_inverse=True)
    labels = np.cumsum(np.diff(values, prepend=-np.inf) > grain)[places].reshape(rows.shape)
    return rows[np.unique(labels, axis=0, return_index=True)[1]] if game.n else rows


def dominating_allocation(v: Any, n: int, outsider: Any) -> Domination:
    """Return a point of a convex game's core that dominates a feasible allocation outside it.

    The coalition is one that is shortest for each member, found by Dinkelbach's iteration.
    """
    game = _game(v, n)
    shares = as_vector(outsider, game.n, "The allocation")
    size = screen(game, -1)
    if shares.sum() > (worth := game(game.everything)) + _SLACK * size:
        raise InputError(
            f"The allocation gives out {shares.sum():.12g}, but there is {worth:.12g}."
        )
    coalition, slack = tightest(game, -1, shares, size)
    if slack >= -_SLACK * size:
        raise InputError("The allocation is in the core, so nothing dominates it.")
    # Each round's coalition is smaller than the last.
    for _ in range(game.n):
        raised = shares + (game(coalition) - total(shares, coalition)) / len(coalition)
        shorter, slack = tightest(game, -1, raised, size)
        if slack >= -NOISE * max(size, np.abs(shares).sum()):
            break
        coalition = shorter
    inside = np.isin(np.arange(game.n), list(coalition))
    return Domination(np.where(inside, raised, game.marginals(np.argsort(~inside))), coalition)


def tightest(game: SetFunction, sign: int, shares: Vector, size: float) -> tuple[Subset, float]:
    """Return the coalition of least slack, sign * (v(S) - shares(S)), and that slack."""
    if game.is_listed():
        slack = sign * (game.table("") - subset_sums(shares))
        return members(int(slack.argmin())), float(slack.min())
    least = minimize_sum([Term(game, sign)], -sign * shares, size)
    return least.minimizer, least.value


def _game(v: Any, n: int) -> SetFunction:
    game = SetFunction(v, n, "v")
    game.require_zero_on_empty()
    return game
