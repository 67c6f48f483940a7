"""How well weights predict decisions: above all, those that they were not fitted to."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from obverse.core.arrays import Indices, Vector, as_weights
from obverse.core.batch import case_names, collector_paused
from obverse.core.budget import Budget
from obverse.core.comparison import as_posed
from obverse.core.errors import InputError
from obverse.core.observation import Observation
from obverse.core.problem import sign_of
from obverse.core.record import FitRecord
from obverse.core.scalars import check_share
from obverse.core.settings import Earlier, Settings, worker_count
from obverse.engine.study import columns_of
from obverse.evaluation.weights import check_sense
from obverse.formats.saved.fit_file import Reading
from obverse.methods.catalogue import Fitter
from obverse.methods.partial.alternation import completed
from obverse.reporting import summary
from obverse.runtime.workers import Workers


@dataclass(frozen=True, repr=False)
class Score:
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

    def __repr__(self) -> str:
        return "\n".join([f"On {summary.counted(self.cases, 'case')}:", *_table({"": self})])


@dataclass(frozen=True, repr=False)
class Holdout:
    """The score on some cases of weights that were fitted to the others, and of today's weights."""

    names: tuple[str, ...]
    latest: bool
    learned: Score
    today: Score | None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"names": list(self.names)}

    def __repr__(self) -> str:
        cases = summary.counted(len(self.names), "case")
        which = f"the latest {cases}" if self.latest else f"{cases} drawn at random"
        scores = {"learned": self.learned} | ({"today": self.today} if self.today else {})
        return "\n".join(
            [f"Held out: {which}, under weights fitted to the others", *_table(scores)]
        )


def _table(scores: dict[str, Score]) -> list[str]:
    first, each = next(iter(scores.values())), scores.values()
    rows = {"": list(scores), "matched exactly": [f"{score.matched:.1%}" for score in each]}
    if first.changed is not None:
        rows["assignments changed"] = [f"{score.changed or 0:.1%}" for score in each]
    if any(score.unsolved for score in each):
        rows["not solved"] = [f"{score.unsolved:,}" for score in each]
    for name in list(first.errors)[: summary.MOST_ROWS]:
        rows[f"mean error in {name}"] = [f"{score.errors.get(name, np.nan):.4g}" for score in each]
    width = max(map(len, rows))
    lines = (
        f"  {label:<{width}}" + "".join(f"{cell:>11}" for cell in rows[label]) for label in rows
    )
    return [line for line in lines if line.strip()]


def hold_out(
    run: Fitter,
    cases: Sequence[Observation],
    settings: Settings,
    reading: Reading,
    share: float,
    latest: bool,
    today: Any,
) -> tuple[Holdout, Earlier | None]:
    """Return the scores, and the fit behind them if a fit of all the cases can start from it."""
    seen, unseen = _split(cases, share, latest, settings.seed)
    kinds = dict.fromkeys(case.problem.feature_names for case in (*seen, *unseen))
    names = tuple(dict.fromkeys(chain(*kinds)))
    theta = None if today is None else as_weights(today, names, "today")
    # An earlier fit may have seen the held-out cases. Half the time is left for the fit of all.
    budget = replace(settings.budget, deadline=(time.monotonic() + settings.budget.deadline) / 2)
    blind = replace(settings, start=None, checkpoint=None, feature_names=names, budget=budget)
    record = run(seen, blind)
    if record.stopped_by == "interrupted":
        raise KeyboardInterrupt
    unseen = list(completed(unseen, record))
    learned, present = (
        None if weights is None else score(record, reading, weights, unseen, settings)
        for weights in (record.theta, theta)
    )
    assert learned is not None
    held_out = Holdout(tuple(case_names(unseen)), latest, learned, present)
    costly = record.history is None and seen[0].problem.interruptible
    return held_out, Earlier(replace(record, clearance=None), seen) if costly else None


def _split(
    cases: Sequence[Observation], share: float, latest: bool, seed: int
) -> tuple[list[Observation], list[Observation]]:
    """Return the cases to fit and those to hold out, each under the name that it has in all."""
    check_share(share, "holdout")
    if len(cases) < 2:
        raise InputError("One case is too few to hold any out.")
    count = min(max(1, round(share * len(cases))), len(cases) - 1)
    order = np.arange(len(cases)) if latest else np.random.default_rng(seed).permutation(len(cases))
    names = case_names(cases)

    def part(places: Indices) -> list[Observation]:
        return [cases[place].renamed(names[place]) for place in np.sort(places).tolist()]

    with collector_paused():
        return part(order[:-count]), part(order[-count:])


def score(
    record: FitRecord,
    reading: Reading,
    theta: Vector,
    observations: Sequence[Observation],
    settings: Settings,
) -> Score:
    """Solve each case from nothing under `theta`, which weighs the features of `record`."""
    names, cases = record.feature_names, list(as_posed(observations))
    for case in observations:
        check_sense(case.problem, record, reading, "A case")
    leaders = {case.problem.feature_names: case.problem for case in cases}
    columns = {own: columns_of(problem, names) for own, problem in leaders.items()}
    cost = sign_of(record.sense) * theta
    tasks = (partial(_predict, case, cost[columns[case.problem.feature_names]]) for case in cases)
    interruptible = all(case.problem.interruptible for case in cases)
    count = worker_count(settings.workers, interruptible)
    errors, changed, shown = np.zeros(len(names)), 0.0, 0.0
    matched, solved, unsolved = 0.0, 0.0, 0
    with Workers(count, interruptible, settings.budget) as workers:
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
    return Score(
        len(cases),
        matched / sum(case.weight for case in cases),
        changed / shown if shown else None,
        dict(zip(names, (errors / solved).tolist(), strict=True)) if solved else {},
        unsolved,
    )


def _predict(case: Observation, cost: Vector, budget: Budget) -> tuple[Vector, float | None] | None:
    problem = case.problem
    if budget.expired or not (plan := problem.solve(sign_of(problem.sense) * cost, budget).plan):
        return None
    change = problem.difference(plan, case.plan)[0]
    return change, problem.share_changed(plan.decision, case.decision)
