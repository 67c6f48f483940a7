"""How sure a prediction is, and which question would teach most."""

import time
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import TYPE_CHECKING

import numpy as np

from obverse import mcmc
from obverse.core.arrays import Matrix
from obverse.core.budget import Budget
from obverse.core.errors import InputError
from obverse.core.problem import Plan, Problem, sign_of
from obverse.engine.study import columns_of
from obverse.formats.files import FilePath
from obverse.insight.contenders import Contenders, contenders, evenest_pair
from obverse.insight.ranges import plausible
from obverse.reporting.answers import Confidence, Pair, Question, RunnerUp
from obverse.reporting.prediction import Prediction, solve_under
from obverse.runtime.workers import Workers
from obverse.studies.new_files import problem_to_solve

if TYPE_CHECKING:
    from obverse.api.result import Fit

_SAMPLES, _SAMPLES_FOR_QUESTIONS = 1000, 200
_MOST_RUNNERS_UP = 10


def confidence(fit: "Fit", problem: Problem, prediction: Prediction, budget: Budget) -> Confidence:
    found = _contenders(fit, problem, prediction, _SAMPLES, budget)
    result, shares, first = Confidence(found.shares[0]), found.shares, found.plans[0]
    result.error = float(mcmc.batch_means(1.0 * (found.winners == 0)).error)
    result.runners_up = []
    for place in 1 + np.argsort(-shares[1:], kind="stable")[:_MOST_RUNNERS_UP]:
        if shares[place]:
            plan = found.plans[place]
            changes = zip(
                problem.feature_names, problem.difference(plan, first)[0].tolist(), strict=True
            )
            change = {name: by for name, by in changes if by}
            result.runners_up.append(RunnerUp(float(shares[place]), plan.decision, change))
    result.solves, result.complete = found.solves, found.complete
    result.tested = fit.observations is not None or fit.verdict == "inconsistent"
    return result


def next_question(fit: "Fit", candidates: Iterable[Problem | FilePath], budget: Budget) -> Question:
    problems = _problems(fit, candidates)
    bits = [_afresh(fit, problem, budget).bits for problem in problems]
    return Question(best := int(np.argmax(bits)), problems[best], bits[best])


def next_comparison(
    fit: "Fit", candidates: Problem | FilePath | Iterable[Problem | FilePath], budget: Budget
) -> Pair:
    pairs = []
    for problem in _problems(fit, candidates):
        costs = sign_of(problem.sense) * _samples(fit, problem, _SAMPLES_FOR_QUESTIONS)
        if (pair := evenest_pair(_afresh(fit, problem, budget), costs)) is not None:
            pairs.append(Pair(problem, (pair[0].decision, pair[1].decision), pair[2]))
    if not pairs:
        raise InputError(
            "All the plausible weights make the same decision, so there is nothing to ask."
        )
    return min(pairs, key=lambda pair: abs(pair.share - 0.5))


def _problems(
    fit: "Fit", candidates: Problem | FilePath | Iterable[Problem | FilePath]
) -> list[Problem]:
    many = isinstance(candidates, Iterable) and not isinstance(candidates, str | PathLike)
    given: list = list(candidates) if many else [candidates]  # type: ignore[arg-type]
    if not given:
        raise InputError("There are no candidates to choose from.")
    return [problem_to_solve(candidate, fit.reading, None) for candidate in given]


def _afresh(fit: "Fit", problem: Problem, budget: Budget) -> Contenders:
    prediction = solve_under(fit.record, fit.reading, problem, budget)
    return _contenders(fit, problem, prediction, _SAMPLES_FOR_QUESTIONS, budget)


def _contenders(
    fit: "Fit", problem: Problem, prediction: Prediction, count: int, budget: Budget
) -> Contenders:
    first, columns = (
        Plan(prediction.decision, prediction.features),
        columns_of(problem, fit.feature_names),
    )
    if problem.interruptible:
        first = problem.admit(prediction.decision)
    sizes = fit.record.scales[columns]
    began = time.monotonic()
    samples = _samples(fit, problem, count)
    # Sampling is done once for the fit, so it does not count against this problem's time.
    budget = replace(budget, deadline=budget.deadline + time.monotonic() - began)
    with Workers(1, problem.interruptible, budget) as workers:
        return next(workers.run([partial(contenders, problem, first, samples, sizes)]))


def _samples(fit: "Fit", problem: Problem, count: int) -> Matrix:
    """Return plausible weights in the problem's own order and sense."""
    if len(fit._samples) < _SAMPLES:
        with plausible(fit, settings := fit._settings(None)).chain(settings, checked=False) as draw:
            fit._samples = draw(_SAMPLES)
    chosen = fit._samples[:: _SAMPLES // count, columns_of(problem, fit.feature_names)]
    return chosen * sign_of(fit.sense) * sign_of(problem.sense)
