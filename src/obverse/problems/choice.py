"""A choice among listed alternatives."""

import hashlib
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from obverse.core.arrays import (
    Indices,
    Matrix,
    Vector,
    as_index,
    as_indices,
    as_names,
    as_numbers,
    as_vector,
    is_whole,
)
from obverse.core.batch import Batch, Lazy
from obverse.core.budget import Budget
from obverse.core.challenge import BatchChallenger, Challenger, Changes
from obverse.core.errors import InputError
from obverse.core.plan import Plan, Response, as_sense, sign_of
from obverse.core.problem import Problem
from obverse.core.tolerances import ROUNDOFF
from obverse.problems.stack import Stack, typical_sizes


class Choice(Problem):
    """Pick one row of `features`, which is alternatives x features. A decision is a row number."""

    def __init__(
        self, features: Any, feature_names: Iterable[str] | None = None, sense: str = "max"
    ) -> None:
        self.features = as_numbers(features, "The features")
        if self.features.ndim != 2 or not self.features.size:
            raise InputError(
                "The features must have a row for each alternative and a column for each "
                f"feature, not the shape {self.features.shape}."
            )
        self.feature_names = as_names(feature_names, self.features.shape[1], "feature_names", "f")
        self.sense = as_sense(sense)

    def admit(self, decision: Any) -> Plan:
        row = as_index(decision, len(self.features), "The decision, a row number,")
        return Plan(row, self.features[row])

    def solve(self, theta: Vector, budget: Budget) -> Response:
        cost = sign_of(self.sense) * theta
        values = self.features @ cost
        doubt = ROUNDOFF * (np.abs(self.features) @ np.abs(cost))
        best, *others = np.flatnonzero(values - doubt <= (values + doubt).min()).tolist()
        if others:
            exact: Any = np.frompyfunc(Fraction, 1, 1)
            rows = [best, *others]
            best = rows[np.argmin(exact(self.features[rows]) @ exact(cost))]
        return Response("optimal", Plan(best, self.features[best]), 0.0)

    def difference(self, plan: Plan, observed: Plan) -> tuple[Vector, Vector]:
        if is_whole(plan.features) and is_whole(observed.features):
            return plan.features - observed.features, np.zeros(len(plan.features))
        return super().difference(plan, observed)

    def alternatives(self) -> Matrix:
        return self.features

    def fingerprint(self) -> bytes:
        return hashlib.sha256(self.labels() + self.features.tobytes()).digest()

    @classmethod
    def challenger(cls, problems: Sequence[Any], observed: Sequence[Plan]) -> Challenger:
        chosen = np.array([plan.decision for plan in observed], np.intp)
        return _ChoiceChallenger(problems, Stack([p.features for p in problems]), chosen)

    @classmethod
    def observe_many(
        cls,
        features: Any,
        chosen: Any,
        feature_names: Iterable[str] | None = None,
        sense: str = "max",
        *,
        counts: Any = None,
        names: Iterable[str] | None = None,
        weights: Any = 1.0,
    ) -> Batch:
        """Return many observations at once, far faster than one by one.

        `features` is cases x alternatives x features or, with the `counts` of each case's
        alternatives, all their rows end to end. `chosen` has each case's row number within it.
        """
        rows = as_numbers(features, "The features")
        if rows.ndim != (3 if counts is None else 2) or not rows.size:
            form = "cases x alternatives" if counts is None else "rows"
            raise InputError(f"The features must be {form} x features, not of shape {rows.shape}.")
        if counts is None:
            counts, rows = np.full(*rows.shape[:2]), rows.reshape(-1, rows.shape[2])
        counts = as_indices(counts, len(rows) + 1, "counts")
        for case in np.flatnonzero(counts == 0):
            raise InputError(f"Case {case + 1} has no alternatives: its count is 0.")
        if counts.sum() != len(rows):
            raise InputError(f"The counts add up to {counts.sum()}, for {len(rows)} rows.")
        picks = as_indices(as_vector(chosen, len(counts), "chosen"), counts, "chosen")
        tables, leader = Stack(rows, counts), cls(rows[:1], feature_names, sense)
        problems = Lazy(len(counts), lambda case: cls(tables[case], leader.feature_names, sense))
        return Batch(
            len(counts),
            lambda case: (problems[case], picks[case]),
            lambda: _ChoiceChallenger(problems, tables, picks),
            names,
            weights,
        )

    def __repr__(self) -> str:
        alternatives, features = self.features.shape
        return f"Choice({alternatives} alternatives, {features} features, sense={self.sense!r})"


class _ChoiceChallenger(BatchChallenger):
    listed = True

    def __init__(self, problems: Sequence[Choice], tables: Stack, chosen: Indices) -> None:
        super().__init__(problems, chosen)
        self._tables, self._chosen, self.batch = tables, chosen, tables.batch

    def sizes(self) -> Vector:
        cases = np.array(self.sample())[: self.batch]
        rows, starts = self._tables.take(cases)
        change = rows - np.repeat(rows[starts[:-1] + self._chosen[cases]], np.diff(starts), axis=0)
        change *= np.abs(change) > ROUNDOFF * np.abs(rows)
        return typical_sizes(change, len(cases) == len(self.problems))

    def alternatives(self, cases: Indices) -> tuple[Matrix, Indices]:
        rows, starts = self._tables.take(cases)
        chosen, counts = starts[:-1] + self._chosen[cases], np.diff(starts) - 1
        change = np.delete(rows, chosen, axis=0)
        change -= np.repeat(rows[chosen], counts, axis=0)
        return change, counts

    def is_whole(self) -> bool:
        starts = range(0, len(self.problems), self.batch)
        batches = np.split(np.arange(len(self.problems)), starts[1:])
        return is_whole(self._tables[0]) and all(is_whole(self._tables.take(b)[0]) for b in batches)

    def optima(self, cases: Indices, cost: Vector, budget: Budget) -> Changes:
        rows, starts = self._tables.take(cases)
        values, counts, starts = rows @ cost, np.diff(starts), starts[:-1]
        least = np.flatnonzero(values == np.repeat(np.minimum.reduceat(values, starts), counts))
        best, chosen = least[np.searchsorted(least, starts)], starts + self._chosen[cases]
        places = np.flatnonzero(best != chosen)
        new, old = rows[best[places]], rows[chosen[places]]
        return places, new - old, ROUNDOFF * np.maximum(np.abs(new), np.abs(old))
