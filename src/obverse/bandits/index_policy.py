"""Play the arm with the largest Gittins index, which maximises the expected discounted reward."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from obverse.bandits.gittins import as_discount, gittins_index
from obverse.bandits.policy import as_arm, as_reward
from obverse.bandits.sizes import as_n_arms
from obverse.core.arrays import as_index, as_indices, as_vector
from obverse.core.errors import InputError
from obverse.mcmc.finite import as_transitions


class Gittins:
    """The index policy for arms that are known Markov chains, each frozen while it is idle.

    `arms` lists a pair (P, r) for each, and `states` says where each starts.
    """

    def __init__(self, arms: Iterable[Any], discount: float, states: ArrayLike = 0) -> None:
        discount = as_discount(discount)
        self._tables, self._reachable = [], []
        for number, arm in enumerate(arms if isinstance(arms, Iterable) else ()):
            if not isinstance(arm, tuple | list) or len(arm) != 2:
                raise InputError(f"Arm {number} must be a pair (P, r).")
            try:
                moves = as_transitions(arm[0])
                self._tables.append(gittins_index(moves, arm[1], discount))
            except InputError as error:
                raise InputError(f"Arm {number}: {error}") from None
            self._reachable.append(moves > 0)
        if not self._tables:
            raise InputError("The arms must be a list of one or more pairs (P, r).")
        sizes = np.array([len(table) for table in self._tables])
        self.states = as_indices(as_vector(states, len(sizes), "The states"), sizes, "The states")
        self.indices = np.array([t[s] for t, s in zip(self._tables, self.states, strict=True)])

    def choose(self) -> int:
        """Return the first arm of largest index."""
        return int(self.indices.argmax())

    def update(self, arm: int, reward: float, state: int | None = None) -> None:
        """Record that `arm` moved to `state`, which may be left out if it had no other move.

        The chains are known, so the reward is checked but teaches nothing.
        """
        arm = as_arm(arm, len(self.states))
        as_reward(reward)
        now = self.states[arm]
        reachable = self._reachable[arm][now]
        if state is None:
            if reachable.sum() > 1:
                raise InputError(f"Give the state that arm {arm} moved to: it has several moves.")
            state = int(reachable.argmax())
        state = as_index(state, len(reachable), "The state")
        if not reachable[state]:
            raise InputError(f"Arm {arm} cannot move from state {now} to {state}.")
        self.states[arm], self.indices[arm] = state, self._tables[arm][state]


class BetaGittins:
    """The index policy for arms that pay 0 or 1, with a Beta(alpha, beta) prior on each."""

    def __init__(
        self, n_arms: int, discount: float, alpha: ArrayLike = 1.0, beta: ArrayLike = 1.0
    ) -> None:
        size = as_n_arms(n_arms)
        self.discount = as_discount(discount)
        self.alpha, self.beta = as_vector(alpha, size, "alpha"), as_vector(beta, size, "beta")
        self.indices = np.array(
            list(map(self._index, self.alpha.tolist(), self.beta.tolist(), strict=True))
        )

    def choose(self) -> int:
        """Return the first arm of largest index."""
        return int(self.indices.argmax())

    def update(self, arm: int, reward: float) -> None:
        """Count a success (1) or a failure (0)."""
        arm, won = as_arm(arm, len(self.indices)), as_reward(reward, 0, 1)
        if won not in (0, 1):
            raise InputError(f"The reward must be 0 or 1, not {won:g}.")
        alpha, beta = self.alpha[arm] + won, self.beta[arm] + (1 - won)
        self.indices[arm] = self._index(alpha, beta)
        self.alpha[arm], self.beta[arm] = alpha, beta

    def _index(self, alpha: float, beta: float) -> float:
        from obverse.bandits.beta_index import beta_gittins_index

        return beta_gittins_index(alpha, beta, self.discount)
