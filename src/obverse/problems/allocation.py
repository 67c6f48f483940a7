"""Whole amounts, chosen for a known M-concave utility and for linear features."""

import math
from collections.abc import Callable, Iterable, Sequence
from operator import mul, sub
from typing import Any

import numpy as np

from obverse.core.arrays import Indices, Matrix, Vector, as_features, as_names, share_apart
from obverse.core.budget import Budget
from obverse.core.challenge import BatchChallenger, Challenger, Changes, broken_limit
from obverse.core.errors import InputError
from obverse.core.plan import Plan, Response, as_sense, sign_of
from obverse.core.tolerances import ROUNDOFF, denoised
from obverse.discrete.convexity.ascent import maximize_m_concave
from obverse.discrete.convexity.ready_made import MConcave, Utility, laminar_allocation, polymatroid
from obverse.discrete.convexity.valuation import Function, Point, Valuation, as_point
from obverse.problems.exchanges import Exchanging
from obverse.problems.stack import typical_sizes


class _OutOfTime(Exception):
    pass


class _Amounts(Exchanging):
    """A decision is a point of the domain of `w`. Any utility is the first feature."""

    thread_safe = False

    def __init__(
        self,
        w: MConcave,
        has_utility: bool,
        features: Any,
        feature_names: Iterable[str] | None,
        sense: str,
    ) -> None:
        self.w, self.natural, self.sense = w, w.natural, as_sense(sense)
        self.kin = self.has_utility = has_utility
        n = len(w.start)
        self.table = None if features is None else as_features(features, n, "amount")
        rows = np.eye(n) if self.table is None else self.table
        names = as_names(feature_names, rows.shape[1], "feature_names", "fx"[self.table is None])
        names = ("utility",) * has_utility + names
        self.feature_names = as_names(names, len(names), "With the utility, feature_names", "")
        # What a unit of each amount adds to the features, leaving out the utility.
        self.rows: Matrix = np.pad(rows, ((0, 0), (int(has_utility), 0)))

    def valuation(self) -> Valuation:
        return Valuation(self.w, self.natural)

    def admit(self, decision: Any) -> Plan:
        x = as_point(decision, "The decision")
        if len(x) != len(self.rows):
            raise InputError(f"The decision must list {len(self.rows)} amounts, not {len(x)}.")
        if self.valuation()(x) == -math.inf:
            raise InputError(f"The decision is not feasible: {self.w.breach(x)}.")
        return self._plan(x)

    def solve(self, theta: Vector, budget: Budget) -> Response:
        cost = sign_of(self.sense) * theta
        if (broken := broken_limit(self.limits(), cost)) is not None:
            return Response("outside", ray=broken, cause="the loss of utility")
        plan = self.cheapest(cost, self.w.start, budget.for_one_solve())
        return Response("unproved") if plan is None else Response("optimal", plan, 0.0)

    def cheapest(self, cost: Vector, start: Point, budget: Budget) -> Plan | None:
        """Return None if time runs out."""
        w, prices = self.valuation(), (self.rows @ cost).tolist()
        weight = max(0.0, -float(cost[0])) * self.has_utility

        def worth(x: Point) -> Any:
            if budget.expired:
                raise _OutOfTime
            if (value := w(x)) == -math.inf:
                return value
            return weight * value - sum(
                map(mul, prices, map(sub, x, start, strict=True), strict=True)
            )

        try:
            best = maximize_m_concave(worth, start, "scaling", natural=self.natural, check=False)
        except _OutOfTime:
            return None
        w.require_exchange(start, best.x)
        return self._plan(best.x)

    def difference(self, plan: Plan, observed: Plan) -> tuple[Vector, Vector]:
        step = plan.decision - observed.decision
        change, size = step @ self.rows, np.abs(step) @ np.abs(self.rows)
        if self.has_utility:
            new, old = plan.features[0], observed.features[0]
            change[0], size[0] = new - old, max(abs(new), abs(old))
        return denoised(change, ROUNDOFF * size)

    def share_changed(self, decision: Any, other: Any) -> float:
        return share_apart(decision, other)

    def limits(self) -> Matrix:
        return -np.eye(int(self.has_utility), len(self.feature_names))

    @classmethod
    def challenger(cls, problems: Sequence[Any], observed: Sequence[Plan]) -> Challenger:
        return _ExchangeChallenger(problems, observed)

    def _plan(self, x: Point) -> Plan:
        features = np.array(x, float) @ self.rows
        if self.has_utility:
            features[0] = self.w(x)
        return Plan(np.array(x), features)

    def __repr__(self) -> str:
        sizes = f"{len(self.rows)} amounts, {len(self.feature_names)} features"
        return f"{type(self).__name__}({sizes}, sense={self.sense!r})"


class ConcaveUtility(_Amounts):
    """Choose a point of the domain of `w`, an M-concave function, which holds `start`.

    The first feature, "utility", is `w`. The others are linear: `features` is amounts x features,
    and without it each amount is one. Fit with `fixed={"utility": 1}` for weights in w's units.
    """

    def __init__(
        self,
        w: Function,
        start: Any,
        features: Any = None,
        feature_names: Iterable[str] | None = None,
        sense: str = "max",
        *,
        natural: bool = False,
    ) -> None:
        natural = natural or (isinstance(w, MConcave) and w.natural)
        best = maximize_m_concave(w, start, "scaling", natural=natural)
        super().__init__(MConcave(w, best.x, natural), True, features, feature_names, sense)

    def admit(self, decision: Any) -> Plan:
        plan = super().admit(decision)
        if not self.natural and (total := sum(_point(plan))) != sum(self.w.start):
            raise InputError(
                f"The decision has a total of {total}, and the start {sum(self.w.start)}. If "
                "totals may differ, give natural=True."
            )
        self.valuation().require_exchange(_point(plan), self.w.start)
        return plan


class Allocation(_Amounts):
    """Share out whole units, within limits on each amount and on nested groups of them.

    The limits and `utilities` are those of `discrete.laminar_allocation`, and the features those of
    `ConcaveUtility`, with no "utility" if none is given.
    """

    def __init__(
        self,
        upper: Any,
        total: int | None = None,
        features: Any = None,
        feature_names: Iterable[str] | None = None,
        sense: str = "max",
        *,
        lower: Any = 0,
        groups: Iterable[Sequence[Any]] = (),
        utilities: Sequence[Utility] | None = None,
    ) -> None:
        groups = list(groups)
        w = laminar_allocation(upper, total, lower=lower, groups=groups, utilities=utilities)
        has_utility = utilities is not None or any(len(group) == 4 for group in groups)
        super().__init__(w, has_utility, features, feature_names, sense)


class Polymatroid(_Amounts):
    """Choose n whole amounts, with at most `rank(S)` in each set S, and if `bases` all that fits.

    `features` is amounts x features. Without it, each amount is a feature.
    """

    def __init__(
        self,
        rank: Callable[[frozenset[int]], int],
        n: int,
        features: Any = None,
        feature_names: Iterable[str] | None = None,
        sense: str = "max",
        *,
        bases: bool = False,
    ) -> None:
        super().__init__(polymatroid(rank, n, bases=bases), False, features, feature_names, sense)


def _point(plan: Plan) -> Point:
    return tuple(plan.decision.tolist())


class _Exchanges:
    """Every feasible exchange from one decision, so that a fit calls the utility no more."""

    def __init__(self, problem: _Amounts, observed: Plan) -> None:
        w, x = problem.valuation(), _point(observed)
        value = w(x)
        found = [(u, v, other - value) for u, v, _, other in w.neighbours(x)]
        moves = np.array(found, float).reshape(-1, 3)
        self.source, self.target = moves[:, :2].T.astype(np.intp)
        self.gains, self.level = moves[:, 2], abs(float(value))
        self.rows = np.pad(problem.rows, ((0, 1), (0, 0)))

    def best(self, cost: Vector) -> tuple[Vector, Vector] | None:
        """Return the change in features by the exchange that saves most, and its error."""
        prices = self.rows @ cost
        extra = prices[self.target] - prices[self.source] + cost[0] * self.gains
        if extra.min(initial=0) >= 0:
            return None
        move = extra.argmin()
        new, old = self.rows[self.target[move]], self.rows[self.source[move]]
        change, size = new - old, np.abs(new) + np.abs(old)
        change[0] += self.gains[move]
        size[0] += self.level + abs(self.gains[move])
        return change, ROUNDOFF * size


class _ExchangeChallenger(BatchChallenger):
    batch = 64
    nearby_is_complete = True

    def __init__(self, problems: Sequence[Any], observed: Sequence[Plan]) -> None:
        super().__init__(problems, observed)
        self._exchanges = list(map(_Exchanges, problems, observed, strict=True))

    def sizes(self) -> Vector:
        cases = self.sample()
        rows = np.vstack([self.problems[case].rows for case in cases])
        sizes = typical_sizes(rows, len(cases) == len(self.problems))
        if self.problems[0].has_utility:
            gains = np.concatenate([self._exchanges[case].gains for case in cases])
            sizes[:1] = typical_sizes(gains[:, None], complete=False)
        return sizes

    def limits(self) -> Matrix:
        return np.asarray(self.problems[0].limits())

    def nearby(self, cases: Indices, cost: Vector) -> Changes:
        return self._gather([self._exchanges[case].best(cost) for case in cases])

    def optima(self, cases: Indices, cost: Vector, budget: Budget) -> Changes | None:
        found = []
        for case in cases:
            problem, observed = self.problems[case], self.observed[case]
            if (plan := problem.cheapest(cost, _point(observed), budget)) is None:
                return None
            change, error = problem.difference(plan, observed)
            found.append((change, error) if change.any() else None)
        return self._gather(found)

    def _gather(self, found: Sequence[tuple[Vector, Vector] | None]) -> Changes:
        places = np.flatnonzero([pair is not None for pair in found])
        pairs = np.array([pair for pair in found if pair]).reshape(-1, 2, self.n_features)
        return places, pairs[:, 0], pairs[:, 1]
