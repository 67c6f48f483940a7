"""Which case to challenge next."""

import numpy as np

from obverse.core.arrays import Indices, Mask, Vector
from obverse.core.challenge import Outcome

# More cases than this are simply taken in turn, as ranking them would cost more than it saves.
_MOST_RANKED = 5000


class CaseOrder:
    """Orders cases by their chance of failing for each unit of work.

    That chance grows with how far the weights have moved since the case last held. Costly proofs
    so come last, where a change of weights is least likely to void them.
    """

    def __init__(self, turn: Indices) -> None:
        cases = len(turn)
        self._turn, self._place = turn, np.empty_like(turn)
        self._place[turn] = np.arange(cases)
        self._directions: list[Vector] = []
        self._held_at = np.full(cases, -1)
        self._work = np.full(cases, np.nan)
        self._last_visit = np.zeros(cases, np.intp)
        self._visits = self._next = 0

    def move_to(self, cost: Vector) -> None:
        self._directions.append(cost)

    def note(self, outcome: Outcome, held: bool) -> None:
        self._visits += 1
        self._next = int(self._place[outcome.cases[-1]]) + 1
        self._last_visit[outcome.cases] = self._visits
        if outcome.settled or outcome.out_of_time:
            self._held_at[outcome.cases] = len(self._directions) - 1
        if held or outcome.out_of_time:
            self._work[outcome.cases] = outcome.work

    def order(self, waiting: Mask, sizes: Vector) -> Indices:
        if len(waiting) > _MOST_RANKED:
            order = np.roll(self._turn, -self._next)
            return order[waiting[order]]
        versions, version = np.unique(self._held_at, return_inverse=True)
        points = np.array([self._directions[v] for v in (*versions, -1)]) * sizes
        points /= np.linalg.norm(points, axis=1, keepdims=True)
        moved = np.where(versions < 0, 2.0, np.linalg.norm(points[:-1] - points[-1], axis=1))
        known = ~np.isnan(self._work)
        work = np.where(known, self._work, self._work[known].mean() if known.any() else 1.0)
        order = np.lexsort((self._place, self._last_visit, -moved[version] / work))
        return order[waiting[order]]
