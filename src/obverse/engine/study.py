"""A list of observations, seen as one search for rivals over one list of features."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import chain
from typing import Any

import numpy as np

from obverse.core.arrays import Indices, Mask, Matrix, Vector
from obverse.core.batch import Batch, Lazy, as_observations, case_names
from obverse.core.budget import Budget
from obverse.core.challenge import Challenger, Outcome, Query
from obverse.core.comparison import as_posed
from obverse.core.errors import InputError
from obverse.core.observation import Observation
from obverse.core.plan import sign_of
from obverse.core.problem import columns_of
from obverse.core.rivals import Rivals

MAX_FEATURES = 5_000
_FIRST_BATCH = 32


@dataclass(frozen=True)
class _Group:
    """Cases of one kind with the same features, and where both stand in the whole study."""

    challenger: Challenger
    cases: Indices
    columns: Indices


@dataclass(frozen=True, slots=True)
class Task:
    """One run of a group's challenger. It is small, so it is cheap to send to another machine."""

    group: int
    places: Indices
    query: Query
    search_plan: Any


class Study:
    """Numbers the cases and features of all the observations, whatever their kinds of problem.

    Here every problem minimises `cost . features`, where `cost` is `sign` times the weights.
    """

    def __init__(self, observations: Iterable[Observation], first: Sequence[str] = ()) -> None:
        self.observations = as_observations(observations)
        self.names = case_names(self.observations)
        self.sense = self.observations[0].problem.sense
        self.sign = sign_of(self.sense)
        groups = _groups_of(as_posed(self.observations))
        leaders = [challenger.problems[0] for challenger, _ in groups]
        self.feature_names = tuple(dict.fromkeys(chain(first, *(p.feature_names for p in leaders))))
        self._is_plain = len(groups) == 1 and leaders[0].feature_names == self.feature_names
        if len(self.feature_names) > MAX_FEATURES:
            raise InputError(
                f"The study has {len(self.feature_names):,} features, and the limit is "
                f"{MAX_FEATURES:,}. Group the variables into named features."
            )
        self._groups = [
            _Group(*group, columns_of(leader, self.feature_names))
            for group, leader in zip(groups, leaders, strict=True)
        ]
        self._group_of = np.empty(len(self.observations), np.intp)
        self._place = np.empty(len(self), np.intp)
        for number, group in enumerate(self._groups):
            self._group_of[group.cases] = number
            self._place[group.cases] = np.arange(len(group.cases))
        self.batched = np.array([group.challenger.batch > 1 for group in self._groups])
        self.efforts = max(group.challenger.efforts for group in self._groups)
        # The order in which the cases are cheapest to take.
        self.turn = np.concatenate([group.cases[group.challenger.turn()] for group in self._groups])
        self._first_twin = np.arange(len(self))
        for group in self._groups:
            if group.challenger.batch == 1:
                self._first_twin[group.cases] = group.cases[self._first_twins(group.cases)]
        self._repeated = np.bincount(self._first_twin, minlength=len(self)) > 1
        self.thread_safe = all(problem.thread_safe for problem in leaders)
        self.interruptible = all(problem.interruptible for problem in leaders)

    def __len__(self) -> int:
        return len(self._group_of)

    def load(self) -> None:
        for group in self._groups:
            group.challenger.load()

    def sizes(self) -> Vector:
        """Guess how much each feature differs between decisions: 0 if it cannot, NaN if unknown."""
        sizes = np.zeros(len(self.feature_names))
        unknown = np.zeros(len(sizes), bool)
        for group in self._groups:
            guess = group.challenger.sizes()
            sizes[group.columns] = np.fmax(sizes[group.columns], guess)
            unknown[group.columns] |= np.isnan(guess)
        return np.where(unknown & (sizes == 0), np.nan, sizes)

    def screen(self, cost: Vector) -> Rivals:
        """Return rivals that can be found without a solver."""
        found = [self._widen(g, g.challenger.screen(cost[g.columns])) for g in self._groups]
        return Rivals.join(found)

    def tasks(self, cases: Indices, query: Query) -> Iterator[Task]:
        """Divide the search of these cases into tasks, each prepared only when it is asked for.

        Batches come first, since they are cheap. Unless all must be solved they start small and
        double, so that an early failure wastes little. Identical cases share one task.
        """
        groups = self._group_of[cases]
        for number in np.flatnonzero(self.batched):
            places, batch = (
                self._place[cases[groups == number]],
                self._groups[number].challenger.batch,
            )
            size = batch if query.best else min(batch, _FIRST_BATCH)
            while len(places):
                yield from self._task(int(number), places[:size], query)
                places, size = places[size:], min(batch, 2 * size)
        single = self._first_twin[cases[~self.batched[groups]]]
        for case in single[np.sort(np.unique(single, return_index=True)[1])]:
            yield from self._task(self._group_of[case], self._place[case : case + 1], query)

    def run(self, task: Task, budget: Budget) -> Outcome:
        """Do a task, on any thread. Pass what it returns to `commit`."""
        group = self._groups[task.group]
        cases = group.cases[task.places]
        try:
            outcome = group.challenger.run(task.places, task.query, task.search_plan, budget)
        except InputError as error:
            raise InputError(f"Case '{self.names[cases[0]]}': {error}") from None
        rivals = self._widen(group, outcome.rivals)
        if self._repeated[cases[0]]:
            cases = np.flatnonzero(self._first_twin == cases[0])
            copies = rivals[np.tile(np.arange(len(rivals)), len(cases))]
            rivals = replace(copies, case=np.repeat(cases, len(rivals)))
        cause = outcome.cause and f"Case '{self.names[cases[0]]}': {outcome.cause}"
        return replace(outcome, cases=cases, rivals=rivals, cause=cause)

    def commit(self, outcome: Outcome) -> None:
        """Let the challenger learn from a task whose result is used."""
        challenger = self._groups[self._group_of[outcome.cases[0]]].challenger
        challenger.learn(self._place[outcome.cases], outcome.notes)

    @cached_property
    def fingerprints(self) -> Sequence[str | None]:
        """A digest of each case's problem and decision, where there can be one."""
        cases = self.observations
        return Lazy(len(cases), cache(lambda case: cases[case].fingerprint()))

    def limits(self) -> Matrix:
        """Return rows r such that the problems can be solved only where r . cost >= 0."""
        rows = [self._spread(group, group.challenger.limits()) for group in self._groups]
        return rows[0] if len(rows) == 1 else np.concatenate(rows)

    @cached_property
    def case_weights(self) -> Vector:
        """How many cases each counts as."""
        if isinstance(self.observations, Batch):
            return self.observations.weights
        return np.array([observation.weight for observation in self.observations])

    @cached_property
    def is_listed(self) -> Mask:
        """Which cases have all their rivals among the `alternatives`."""
        return np.array([group.challenger.listed for group in self._groups])[self._group_of]

    def marginal_rows(self) -> dict[int, int]:
        """Return, by case, the row that an observed decision keeps only within the tolerance."""
        rows = {
            int(case): problem.marginal_row(plan)
            for group in self._groups
            if group.challenger.batch == 1
            for case, problem, plan in zip(
                group.cases, group.challenger.problems, group.challenger.observed, strict=True
            )
        }
        return {case: row for case, row in rows.items() if row >= 0}

    def is_whole(self) -> bool:
        """Return whether every case's alternatives are listed, with whole numbers for features."""
        return all(group.challenger.is_whole() for group in self._groups)

    def alternatives(self) -> Iterator[tuple[Matrix, Indices]]:
        """Yield the change in features to each listed alternative, and its case, in batches."""
        for group in self._groups:
            size = group.challenger.batch
            for start in range(0, len(group.cases) * group.challenger.listed, size):
                places = np.arange(start, min(start + size, len(group.cases)))
                change, counts = group.challenger.alternatives(places)
                yield self._spread(group, change), np.repeat(group.cases[places], counts)

    def observed(self) -> Matrix:
        """Return the features of each observed decision."""
        features = np.zeros((len(self), len(self.feature_names)))
        for group in self._groups:
            own = [self.observations[case].features for case in group.cases]
            features[np.ix_(group.cases, group.columns)] = own
        return features

    def _first_twins(self, cases: Indices) -> list[int]:
        """For each of these cases, return the place of the first that is identical to it."""
        first: dict[object, int] = {}
        identities = (self.observations[case].identity() for case in cases)
        return [first.setdefault(identity, place) for place, identity in enumerate(identities)]

    def _spread(self, group: _Group, values: Matrix) -> Matrix:
        if self._is_plain:
            return values
        wide = np.zeros((len(values), len(self.feature_names)))
        wide[:, group.columns] = values
        return wide

    def _task(self, number: int, places: Indices, query: Query) -> Iterator[Task]:
        group = self._groups[number]
        effort = query.effort - (self.efforts - group.challenger.efforts)
        local = Query(query.cost[group.columns], effort, query.precision, query.best)
        if effort >= 0 and (search_plan := group.challenger.prepare(places, local)) is not None:
            yield Task(number, places, local, search_plan)

    def _widen(self, group: _Group, rivals: Rivals) -> Rivals:
        if self._is_plain:
            return rivals
        cases = group.cases[rivals.case]
        change, error = self._spread(group, rivals.change), self._spread(group, rivals.error)
        return replace(rivals, case=cases, change=change, error=error)


def _groups_of(observations: Sequence[Observation]) -> list[tuple[Challenger, Indices]]:
    if isinstance(observations, Batch):
        return [(observations.challenger(), np.arange(len(observations)))]
    members = defaultdict(list)
    for case, observation in enumerate(observations):
        problem = observation.problem
        members[type(problem), tuple(problem.feature_names), problem.kin].append(case)
    groups = []
    for cases in members.values():
        problems = [observations[case].problem for case in cases]
        plans = [observations[case].plan for case in cases]
        groups.append((problems[0].challenger(problems, plans), np.array(cases)))
    return groups
