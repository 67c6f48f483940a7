"""How well weights predict decisions: above all, those that they were not fitted to."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np

from obverse.core.arrays import Indices, Vector, as_weights
from obverse.core.batch import case_names, collector_paused
from obverse.core.budget import Budget
from obverse.core.comparison import as_posed
from obverse.core.errors import InputError
from obverse.core.observation import Observation
from obverse.core.plan import sign_of
from obverse.core.problem import Problem, columns_of
from obverse.core.scalars import check_share
from obverse.core.settings import Earlier, Settings
from obverse.evaluation.predict import with_default_effort
from obverse.evaluation.weights import Weights
from obverse.methods.fitter import Fitter
from obverse.methods.partial.alternation import completed, fit_completed
from obverse.runtime.workers import Workers, worker_count


@dataclass(frozen=True)
class Accuracy:
    """Predictions set against decisions. Each figure is a mean that heeds the cases' weights.

    `matched` is the share of cases predicted with the observed features. `changed` is the share of
    assignments that differ, and `errors` each feature's absolute error. Those two leave out the
    `unsolved` cases, which have no best decision or ran out of time, and count as not matched.
    """

    cases: int
    matched: float
    changed: float | None
    errors: dict[str, float]
    unsolved: int


@dataclass(frozen=True)
class HeldOut:
    """The cases held out, and the accuracy on them of the weights learned and of today's.

    `start` is the fit to the other cases, if a fit of them all can start from it.
    """

    names: tuple[str, ...]
    learned: Accuracy
    today: Accuracy | None
    start: Earlier | None


def check_holdout(cases: Sequence[Observation], share: float | None, latest: bool) -> None:
    if share is None:
        if latest:
            raise InputError("latest needs a share of the cases: give holdout= (--holdout).")
        return
    check_share(share, "holdout")
    if len(cases) < 2:
        raise InputError("One case is too few to hold any out.")


def hold_out(
    method: Fitter,
    cases: Sequence[Observation],
    settings: Settings,
    overrides_sense: bool,
    share: float,
    latest: bool,
) -> HeldOut | None:
    """Return None if a limit leaves no weights, or no time to score them."""
    seen, unseen = _split(cases, share, latest, settings.seed)
    kinds = dict.fromkeys(case.problem.feature_names for case in (*seen, *unseen))
    names = tuple(dict.fromkeys(chain(*kinds)))
    theta = None if settings.today is None else as_weights(settings.today, names, "today")
    # An earlier fit may have seen the held-out cases. Some time is left for the scores.
    budget = settings.budget.share(2 / 3)
    blind = replace(settings, start=None, checkpoint=None, feature_names=names, budget=budget)
    record = fit_completed(method, seen, blind)
    if record.stopped_by == "interrupted":
        raise KeyboardInterrupt
    if record.has_learned_nothing or settings.budget.expired:
        return None
    budget = with_default_effort(settings.budget, record)
    unseen, weights = list(completed(unseen, record, budget)), Weights.of(record, overrides_sense)
    # Both weights get the same time, or the comparison would not be fair.
    learned = score(
        weights, unseen, replace(settings, budget=budget.share(1 / (1 + (theta is not None))))
    )
    settings = replace(settings, budget=budget)
    costly = record.history is None and seen[0].problem.interruptible
    return HeldOut(
        tuple(case_names(unseen)),
        learned,
        None if theta is None else score(replace(weights, theta=theta), unseen, settings),
        Earlier(replace(record, clearance=None), seen) if costly else None,
    )


def _split(
    cases: Sequence[Observation], share: float, latest: bool, seed: int
) -> tuple[list[Observation], list[Observation]]:
    """Return the cases to fit and those to hold out, each under the name that it has in all."""
    count = min(max(1, round(share * len(cases))), len(cases) - 1)
    order = np.arange(len(cases)) if latest else np.random.default_rng(seed).permutation(len(cases))
    names = case_names(cases)

    def part(places: Indices) -> list[Observation]:
        return [cases[place].renamed(names[place]) for place in np.sort(places).tolist()]

    with collector_paused():
        return part(order[:-count]), part(order[-count:])


def score(weights: Weights, observations: Sequence[Observation], settings: Settings) -> Accuracy:
    """Solve each case from nothing, and compare the decision with the observed one."""
    names, cases = weights.names, list(as_posed(observations))

    def kind(problem: Problem) -> Hashable:
        return problem.feature_names, problem.sense, problem.path is None

    leaders = {kind(case.problem): case.problem for case in cases}
    costs = {key: weights.cost_for(problem, "A case") for key, problem in leaders.items()}
    columns = {each.feature_names: columns_of(each, names) for each in leaders.values()}
    tasks = (partial(_predict, case, costs[kind(case.problem)]) for case in cases)
    interruptible = all(case.problem.interruptible for case in cases)
    count = worker_count(settings.workers, interruptible)
    errors, changed, shown = np.zeros(len(names)), 0.0, 0.0
    matched, solved, unsolved = 0.0, 0.0, 0
    budget = settings.budget.divided(len(cases) / count) if interruptible else settings.budget
    with Workers(count, interruptible, budget) as workers:
        for case, found in zip(cases, workers.run(tasks), strict=True):
            if found is None:
                unsolved += 1
                continue
            change, share = found
            solved += case.weight
            matched += case.weight * (not change.any())
            errors[columns[case.problem.feature_names]] += case.weight * np.abs(change)
            if share is not None:
                changed, shown = changed + case.weight * share, shown + case.weight
    return Accuracy(
        len(cases),
        matched / sum(case.weight for case in cases),
        changed / shown if shown else None,
        dict(zip(names, (errors / solved).tolist(), strict=True)) if solved else {},
        unsolved,
    )


def _predict(case: Observation, cost: Vector, budget: Budget) -> tuple[Vector, float | None] | None:
    problem = case.problem
    if budget.expired or not (
        plan := problem.improve(sign_of(problem.sense) * cost, None, budget).plan
    ):
        return None
    change = problem.difference(plan, case.plan)[0]
    if problem.is_indistinct(change, cost):
        change = 0 * change
    return change, problem.share_changed(plan.decision, case.decision)
