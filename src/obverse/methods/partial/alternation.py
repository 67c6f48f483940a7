"""Fitting decisions that are only partly known.

If each case has one completion that is best under all the allowed weights, it stands for the
decision, and every verdict holds. Otherwise the weights that fit are not convex. Fits then
alternate with completions, from a few starts: "exact" is still a proof, but failure is only local.

A record always refers to `completed(cases, record)`, so its completions need not be saved.
"""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np

from obverse.core.allowed import Allowed
from obverse.core.arrays import Vector, as_weights
from obverse.core.batch import Batch, as_observations, case_names
from obverse.core.budget import Budget
from obverse.core.errors import InputError
from obverse.core.observation import Observation
from obverse.core.plan import Plan, sign_of
from obverse.core.record import FitRecord
from obverse.core.settings import Earlier, Settings
from obverse.engine.verdict import after_local_search
from obverse.methods.fitter import Fitter
from obverse.methods.partial.evidence import features_of, restated
from obverse.problems.milp.completion import CompletedPlan, best_completion, cheapest_signs

Cases = Sequence[Observation]

_ROUNDS = 8
_RANDOM_STARTS = 8
# A pass of completions takes at most this share of the time that is left.
_PASS_SHARE = 0.3
_MISS = {"reproduced": 0.0, "unproved": 0.5, "tied": 1.0, "beaten": 1.0}


def has_unknowns(cases: Cases) -> bool:
    return not isinstance(cases, Batch) and any(
        type(plan) is CompletedPlan for case in cases for plan in (case.plan, *case.rejected)
    )


def completed(cases: Cases, record: FitRecord, budget: Budget | None = None) -> Cases:
    """Return the cases with their unknowns filled in at their best under a fit's weights."""
    if not has_unknowns(cases):
        return cases
    budget = budget or Budget.starting_now()
    return _under(_first_guess(cases, record.allowed, budget), _weights(record), budget, cases)


def fit_completed(method: Fitter, cases: Cases, settings: Settings) -> FitRecord:
    """Fit by any method, to decisions that may be partial."""
    return fit_and_complete(method, cases, settings)[0]


def fit_and_complete(method: Fitter, cases: Cases, settings: Settings) -> tuple[FitRecord, Cases]:
    """Return the cases as completed under the fit's weights too."""
    if not has_unknowns(cases):
        return method.fit(cases, settings), cases
    return _Alternation(method, cases, settings).fit()


class _Alternation:
    def __init__(self, method: Fitter, cases: Cases, settings: Settings) -> None:
        self._began = time.monotonic()
        self._method, self._settings, self._cases = method, settings, cases
        self._first = _first_guess(cases, settings.allowed, settings.budget)
        own_names = (name for case in cases for name in case.problem.feature_names)
        self._names = tuple(dict.fromkeys((*settings.feature_names, *own_names)))
        self._signs = _cheapest_signs(self._first, settings.budget)
        self._are_slacks = set(self._signs.values()) in ({1.0}, {-1.0})
        self._latest: Earlier | None = None
        self._tried: set[tuple[bytes, ...]] = set()
        self._results: list[tuple[FitRecord, Cases]] = []
        self._solves = 0

    def fit(self) -> tuple[FitRecord, Cases]:
        allowed = self._settings.allowed
        is_global = self._signs.keys() <= allowed.fixed.keys() or all(
            _forces(allowed, name, sign) for name, sign in self._signs.items()
        )
        if is_global:
            self._fit_once(self._first, allowed)
        else:
            self._search()
        best, cases = min(self._results, key=lambda result: _shortfall(*result))
        if not is_global:
            last = self._results[-1][0].stopped_by
            best = after_local_search(replace(best, allowed=allowed), last)
        return replace(best, solves=self._solves, seconds=time.monotonic() - self._began), cases

    def _search(self) -> None:
        allowed = self._settings.allowed
        for cases in self._starts():
            for _ in range(_ROUNDS):
                if (key := features_of(cases)) in self._tried:
                    break
                self._tried.add(key)
                record, after = self._fit_once(cases, allowed)
                if self._rewards_a_slack(record) and (again := self._fit_as_penalties()):
                    self._results.pop(-2)
                    record, after = again
                if record.verdict == "exact" or self._is_cut_short(record):
                    return
                cases = after

    def _starts(self) -> Iterator[Cases]:
        if (earlier := self._settings.start) is not None:
            yield self._under(_weights(earlier.record))
        if self._settings.today is not None:
            today = as_weights(self._settings.today, self._names, "today")
            yield self._under(dict(zip(self._names, today, strict=True)))
        yield self._first
        yield self._under(dict.fromkeys(self._names, 1.0))
        if self._are_slacks:
            return
        # Some features trade off against each other, so each way of weighing them is a start.
        rng = np.random.default_rng(self._settings.seed)
        sizes = {
            name: size
            for case in self._cases
            for name, size in zip(case.problem.feature_names, _sizes(case), strict=True)
            if size
        }
        for start in range(_RANDOM_STARTS):
            draws = rng.standard_cauchy(len(sizes))
            draws = draws if start % 2 and not self._settings.allowed.nonnegative else abs(draws)
            weights = {name: draw / sizes[name] for name, draw in zip(sizes, draws, strict=True)}
            yield self._under(weights)

    def _rewards_a_slack(self, record: FitRecord) -> bool:
        """Among comparisons no rival stops a slack from being rewarded, which inflates it."""
        weights = _weights(record)
        return (
            len(self._tried) == 1
            and not self._is_cut_short(record)
            and any(case.rejected for case in self._cases)
            and self._are_slacks
            and any(weights[name] * sign < 0 for name, sign in self._signs.items())
        )

    def _fit_as_penalties(self) -> tuple[FitRecord, Cases] | None:
        allowed = self._settings.allowed
        rules = [f"{name} {'>=' if sign > 0 else '<='} 0" for name, sign in self._signs.items()]
        try:
            return self._fit_once(self._first, replace(allowed, rules=(*allowed.rules, *rules)))
        except InputError:
            return None  # The user's own rules, or the method, do not allow these.

    def _fit_once(self, cases: Cases, allowed: Allowed) -> tuple[FitRecord, Cases]:
        """Fit some completions, and restate the result for the best ones under its weights."""
        start = self._settings.start
        # The paper's methods, which have a history, take no start.
        if (latest := self._latest) and latest.observations and latest.record.history is None:
            moved = restated(latest.record, latest.observations, cases)
            start = Earlier(replace(moved, clearance=None), cases)
        record = self._method.fit(cases, replace(self._settings, allowed=allowed, start=start))
        after = self._under(_weights(record), cases)
        record = restated(record, cases, after)
        self._latest = Earlier(record, after)
        self._results.append((record, after))
        self._solves += record.solves
        return record, after

    def _under(self, weights: Mapping[str, float], known: Cases | None = None) -> Cases:
        return _under(self._first, weights, self._settings.budget, known)

    def _is_cut_short(self, record: FitRecord) -> bool:
        return record.stopped_by in ("interrupted", "time_limit")


def _weights(record: FitRecord) -> dict[str, float]:
    return dict(zip(record.feature_names, record.theta.tolist(), strict=True))


def _sizes(case: Observation) -> Vector:
    problem: Any = case.problem
    if type(case.plan) is not CompletedPlan:
        return np.zeros(len(problem.feature_names))
    return abs(problem.features).max(axis=1).toarray().ravel()


def _shortfall(record: FitRecord, cases: Cases) -> tuple[bool, float]:
    """Rank results: the exact first, and then by the weight of the cases not shown optimal."""
    statuses = zip(cases, record.cases.statuses, strict=True)
    missed = sum(case.weight * _MISS[status] for case, status in statuses)
    return record.verdict != "exact", missed


def _first_guess(cases: Cases, allowed: Allowed, budget: Budget) -> Cases:
    """Return completions that suit what is known of the weights' signs."""
    names = {name for case in cases for name in case.problem.feature_names}
    known = dict.fromkeys(names, 1.0) if allowed.nonnegative else {}
    return _under(cases, known | dict(allowed.fixed), budget)


def _forces(allowed: Allowed, name: str, sign: float) -> bool:
    """Return whether no allowed weight of a feature goes against `sign`."""
    if name in allowed.fixed:
        return allowed.fixed[name] == 0 or allowed.fixed[name] * sign > 0
    return allowed.nonnegative and sign > 0


def _cheapest_signs(cases: Cases, budget: Budget) -> dict[str, float]:
    """Return the sign of weight under which the completions are best, or 0 if there is none.

    Features that no completion changes are left out.
    """
    signs: dict[str, float] = {}
    budget = budget.share(_PASS_SHARE).divided(
        sum(2 * len(case.problem.feature_names) for case in cases)
    )
    for case in cases:
        problem: Any = case.problem
        for plan in (case.plan, *case.rejected):
            if type(plan) is CompletedPlan:
                for feature, sign in cheapest_signs(problem.terms, plan, budget):
                    name, sign = problem.feature_names[feature], sign * sign_of(problem.sense)
                    signs[name] = sign if signs.get(name, sign) == sign else 0.0
    return signs


def _under(
    cases: Cases, weights: Mapping[str, float], budget: Budget, known: Cases | None = None
) -> Cases:
    """Return the cases with each completion replaced, if these weights have a better one.

    The completions of the `known` cases serve where time runs out.
    """
    budget = budget.share(_PASS_SHARE).divided(len(cases))

    def improved(case: Observation, other: Observation) -> Observation:
        problem: Any = case.problem
        theta = np.array([weights.get(name, 0.0) for name in problem.feature_names])

        def best(plan: Plan, spare: Any) -> Plan:
            if type(plan) is not CompletedPlan or not theta.any():
                return plan
            cost = sign_of(problem.sense) * theta
            return best_completion(problem.terms, problem.features, plan, cost, budget, spare)

        twin = copy(case)
        twin.plan = best(case.plan, other.plan)
        twin.rejected = tuple(map(best, case.rejected, other.rejected, strict=True))
        return twin

    return list(map(improved, cases, known or cases, strict=True))


def own_cases(record: FitRecord, observations: Iterable[Observation]) -> Sequence[Observation]:
    """Check that these are the observations of a fit, whose rivals hold only for those."""
    cases = completed(as_observations(observations), record)
    if len(cases) != len(record.cases):
        raise InputError(f"The saved fit has {len(record.cases):,} cases, not {len(cases):,}.")
    for case, name, saved in zip(cases, case_names(cases), record.cases.fingerprints, strict=True):
        if case.fingerprint() != saved:
            raise InputError(
                f"Case '{name}' differs from the one in its place in the saved fit. "
                "To check other cases against a fit, pass them to verify()."
            )
    return cases
