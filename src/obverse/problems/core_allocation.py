"""Sharing a cost or a gain so that no coalition would do better alone."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from obverse.core.arrays import (
    Indices,
    Matrix,
    Vector,
    as_features,
    as_names,
    as_numbers,
    as_vector,
    as_weights,
    by_name,
    share_apart,
)
from obverse.core.budget import Budget
from obverse.core.challenge import BatchChallenger, Challenger, Changes
from obverse.core.errors import InputError
from obverse.core.plan import Plan, Response, as_sense, sign_of
from obverse.core.problem import Problem
from obverse.core.tolerances import ROUNDOFF, denoised
from obverse.discrete.answers import TooLarge
from obverse.discrete.games.core import tightest
from obverse.discrete.games.set_functions import SetFunction, total
from obverse.discrete.games.submodularity import NOISE, NotSubmodular, screen
from obverse.discrete.games.transfers import edges_from, order_of_vertex, transfers_from
from obverse.problems.stack import Stack, typical_sizes

MAX_PLAYERS = 500
# An allocation that is no vertex needs every value of the game.
MAX_PLAYERS_OFF_VERTEX = 20
# Shares may be rounded by this much of the size of the game's values.
_ROUNDING = 1e-7


class Blocked(InputError):
    """An allocation is outside the core, since `coalition` would do better alone."""

    def __init__(self, message: str, coalition: frozenset[int] = frozenset()) -> None:
        super().__init__(message)
        self.coalition = coalition


class CoreAllocation(Problem):
    """Share v(everyone) among `n` players, within the core. A decision is each player's share.

    With `sense="min"`, `v` is a submodular cost. With `"max"`, it is the gain of a convex game.
    Either way, a player of greater weight has priority. `features` is players x features, for each
    unit of a share. Without it, each player is a feature.
    """

    # The game is the user's own code.
    thread_safe = False

    def __init__(
        self,
        v: Any,
        n: int,
        features: Any = None,
        feature_names: Iterable[str] | None = None,
        sense: str = "min",
        players: Iterable[str] | None = None,
    ) -> None:
        self.game, self.sense = SetFunction(v, n, "v"), as_sense(sense)
        n, self._sign = self.game.n, int(sign_of(self.sense))
        if not n:
            raise InputError("There must be at least one player.")
        if n > MAX_PLAYERS:
            raise TooLarge(f"There may be up to {MAX_PLAYERS} players, not {n:,}.")
        self.table = np.eye(n) if features is None else as_features(features, n, "player")
        self.players = as_names(players, n, "players", "x")
        if features is None and feature_names is None:
            feature_names = self.players
        self.feature_names = as_names(feature_names, self.table.shape[1], "feature_names", "f")
        if features is None and players is None:
            self.players = self.feature_names
        self.game.require_zero_on_empty()
        try:
            self._size = screen(self.game, self._sign)
        except NotSubmodular as error:
            hint = "A shared cost takes sense='min', and a convex game's gain sense='max'."
            raise NotSubmodular(f"{error} {hint}", error.witness) from None
        self._is_listed = self.game.is_listed()

    def priority(self, weights: Any) -> list[str]:
        """Return the players from the most favoured to the least, under `fit.weights`."""
        if hasattr(weights, "keys") and set(self.feature_names) <= set(weights.keys()):
            # The study may have players that this case lacks.
            theta = as_numbers([weights[name] for name in self.feature_names], "The weights")
        else:
            theta = as_weights(weights, self.feature_names, "The priority")
        return [self.players[player] for player in self._order(theta)[::-1]]

    def admit(self, decision: Any) -> Plan:
        if hasattr(decision, "keys"):
            shares = by_name(dict(decision), self.players, "player")
        else:
            shares = as_vector(decision, self.game.n, "The decision")
        tolerance = _ROUNDING * self._size
        if (order := order_of_vertex(self.game, shares, tolerance)) is not None:
            return self._plan(self.game.marginals(order))
        coalition, slack = tightest(self.game, self._sign, shares, self._size)
        if slack < -tolerance:
            names = ", ".join(self.players[player] for player in sorted(coalition))
            has, alone = ("pays", "would pay") if self._sign > 0 else ("gets", "can make")
            raise Blocked(
                f"The allocation is outside the core: the coalition {{{names}}} {has} "
                f"{total(shares, coalition):.12g}, but {alone} {self.game(coalition):.12g} alone.",
                coalition,
            )
        if abs(shares.sum() - (worth := self.game(self.game.everything))) > tolerance:
            raise InputError(f"The shares must add up to {worth:.12g}, not {shares.sum():.12g}.")
        if self.game.n > MAX_PLAYERS_OFF_VERTEX and not self._is_listed:
            raise TooLarge(
                "The allocation follows no order of priority. With over "
                f"{MAX_PLAYERS_OFF_VERTEX} players, it must be a vertex of the core."
            )
        return self._plan(shares)

    def solve(self, theta: Vector, budget: Budget) -> Response:
        return Response("optimal", self._plan(self.game.marginals(self._order(theta))), 0.0)

    def difference(self, plan: Plan, observed: Plan) -> tuple[Vector, Vector]:
        moved, error = denoised(plan.decision - observed.decision, np.array(NOISE * self._size))
        return denoised(moved @ self.table, error @ np.abs(self.table))

    def exchanges(self, shares: Vector) -> Matrix:
        """Return the change in features of each transfer that stays in the core, a row each."""
        if (order := order_of_vertex(self.game, shares, NOISE * self._size)) is not None:
            transfers = edges_from(self.game, self._sign, order, NOISE * self._size)
        else:
            table = self.game.table("")
            transfers = transfers_from(table, self._sign, shares, _ROUNDING * self._size)
        losers, winners, amounts = np.array(transfers).reshape(-1, 3).T
        losing, winning = self.table[losers.astype(np.intp)], self.table[winners.astype(np.intp)]
        rates, _ = denoised(losing - winning, ROUNDOFF * np.abs(losing))
        return np.asarray(self._sign * amounts[:, None] * rates)

    def named(self, decision: Any) -> dict[str, float]:
        return dict(zip(self.players, map(float, decision), strict=True))

    def share_changed(self, decision: Any, other: Any) -> float:
        return share_apart(decision, other)

    def fingerprint(self) -> bytes | None:
        if not self._is_listed:
            return None
        content = b"core", self.labels(), self.game.table("").tobytes(), self.table.tobytes()
        return hashlib.sha256(b"".join(content)).digest()

    @classmethod
    def challenger(cls, problems: Sequence[Any], observed: Sequence[Plan]) -> Challenger:
        return _TransferChallenger(problems, observed)

    def _order(self, theta: Vector) -> Indices:
        """Whoever joins last adds the least cost, or the most gain."""
        return np.argsort(self.table @ theta, kind="stable")

    def _plan(self, shares: Vector) -> Plan:
        return Plan(shares, shares @ self.table)

    def __repr__(self) -> str:
        sizes = f"{self.game.n} players, {len(self.feature_names)} features"
        return f"CoreAllocation({sizes}, sense={self.sense!r})"


class _TransferChallenger(BatchChallenger):
    nearby_is_complete = True

    def __init__(self, problems: Sequence[Any], observed: Sequence[Plan]) -> None:
        super().__init__(problems, observed)
        # A row of zeros stands for staying put, so that no case is without a row.
        stay = np.zeros(self.n_features)
        pairs = zip(problems, observed, strict=True)
        self._moves = Stack([np.vstack([stay, p.exchanges(plan.decision)]) for p, plan in pairs])
        self.batch = min(self.batch, self._moves.batch)

    def sizes(self) -> Vector:
        return typical_sizes(self._moves.take(np.array(self.sample())[: self.batch])[0], False)

    def nearby(self, cases: Indices, cost: Vector) -> Changes:
        moves, starts = self._moves.take(cases)
        owners = np.repeat(np.arange(len(cases)), np.diff(starts))
        best = np.lexsort((moves @ cost, owners))[starts[:-1]]
        places = np.flatnonzero(best != starts[:-1])
        return places, moves[best[places]], ROUNDOFF * np.abs(moves[best[places]])

    def optima(self, cases: Indices, cost: Vector, budget: Budget) -> Changes:
        found = []
        for case in cases:
            problem = self.problems[case]
            best = problem.solve(sign_of(problem.sense) * cost, budget).plan
            found.append(problem.difference(best, self.observed[case]))
        change, error = np.array(found).swapaxes(0, 1)
        places = np.flatnonzero(change.any(axis=1))
        return places, change[places], error[places]
