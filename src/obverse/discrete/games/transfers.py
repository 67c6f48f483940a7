"""The transfers between two players that keep an allocation in the core.

`sign` is 1 for a submodular cost, and -1 for a convex game. A linear objective is at its best
exactly where none of these transfers improves it.
"""

from itertools import permutations

import numpy as np

from obverse.core.arrays import Indices, Vector
from obverse.discrete.games.set_functions import SetFunction, Subset, subset_sums, total

# The player who is worse off, the one who is better off, and the most that can pass.
Transfer = tuple[int, int, float]


def order_of_vertex(game: SetFunction, shares: Vector, tolerance: float) -> Indices | None:
    """Return an order whose marginals are `shares`, or None if they are no vertex of the core."""
    order: list[int] = []
    waiting = list(range(game.n))
    while waiting:
        joined = frozenset(order)
        before = game(joined)
        misses = [abs(game(joined | {player}) - before - shares[player]) for player in waiting]
        if min(misses) > tolerance:
            return None
        order.append(waiting.pop(int(np.argmin(misses))))
    return np.array(order, np.intp)


def edges_from(game: SetFunction, sign: int, order: Indices, noise: float) -> list[Transfer]:
    """Return the transfers from an order's vertex to its neighbours, in O(n^2) values of the game.

    Tight coalitions are closed under union and intersection. So each player has a smallest one,
    and trades with its other members. Trades that follow from two others are left out.
    """
    shares, players = game.marginals(order), order.tolist()
    smallest: dict[int, Subset] = {}
    edges = []
    for place, player in enumerate(players):
        tight = frozenset(players[: place + 1])
        implied: set[int] = set()
        for other in reversed(players[:place]):
            if other in implied:
                continue
            rest = tight - {other}
            if (slack := sign * (game(rest) - total(shares, rest))) > noise:
                edges.append((player, other, slack))
                implied |= smallest[other]
            else:
                tight = rest
        smallest[player] = tight
    return edges


def transfers_from(table: Vector, sign: int, shares: Vector, tolerance: float) -> list[Transfer]:
    """Return every transfer from any point of the core, given all the values of the game."""
    n = len(shares)
    # Axis k says whether player k is in the coalition.
    slack = (sign * (table - subset_sums(shares))).reshape((2,) * n).T
    found = [
        (loser, winner, float(np.moveaxis(slack, (loser, winner), (0, 1))[1, 0].min()))
        for loser, winner in permutations(range(n), 2)
    ]
    return [transfer for transfer in found if transfer[2] > tolerance]
