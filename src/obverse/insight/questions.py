"""How sure a prediction is, and which question would teach most."""

import time
from collections.abc import Sequence
from functools import partial

import numpy as np

from obverse.core.arrays import Matrix
from obverse.core.budget import Budget
from obverse.core.errors import InputError
from obverse.core.plan import Plan, sign_of
from obverse.core.problem import Problem, columns_of
from obverse.core.settings import Settings
from obverse.evaluation.predict import predict
from obverse.evaluation.weights import Weights
from obverse.insight import walks
from obverse.insight.analysis import Analysis
from obverse.insight.contenders import Contenders, contenders, evenest_pair
from obverse.runtime.workers import Workers

_SAMPLES, _SAMPLES_FOR_QUESTIONS = 1000, 200


def plausible_decisions(
    analysis: Analysis, problem: Problem, first: Plan, budget: Budget, count: int = _SAMPLES
) -> Contenders:
    """Return the decisions that `count` samples of the weights make, setting out from `first`."""
    if problem.interruptible:
        first = problem.admit(first.decision)
    sizes = analysis.record.scales[columns_of(problem, analysis.record.feature_names)]
    samples = _samples(analysis, problem, count, budget)
    with Workers(1, problem.interruptible, budget) as workers:
        return next(workers.run([partial(contenders, problem, first, samples, sizes)]))


def prepare_samples(analysis: Analysis, budget: Budget, seconds: float) -> Budget:
    """Draw the samples that all questions share. Return the budget, with compiling given back."""
    began, record = time.monotonic(), analysis.record
    if not record.is_composite:
        walks.load(record.verdict == "inconsistent")
    budget = budget.extended_since(began)
    analysis.kept_samples(_SAMPLES, Settings(budget=budget.within(seconds)))
    return budget


def next_question(
    analysis: Analysis, weights: Weights, problems: Sequence[Problem], budget: Budget
) -> tuple[int, Problem, float]:
    """Return the problem whose answer would teach most, with its place and those bits."""
    bits = [_afresh(analysis, weights, problem, budget).bits for problem in problems]
    return (best := int(np.argmax(bits))), problems[best], bits[best]


def next_comparison(
    analysis: Analysis, weights: Weights, problems: Sequence[Problem], budget: Budget
) -> tuple[Problem, tuple[object, object], float]:
    """Return a problem, two of its decisions, and the share of weights that prefer the first."""
    pairs = []
    for problem in problems:
        costs = sign_of(problem.sense) * _samples(analysis, problem, _SAMPLES_FOR_QUESTIONS, budget)
        if (pair := evenest_pair(_afresh(analysis, weights, problem, budget), costs)) is not None:
            pairs.append((problem, (pair[0].decision, pair[1].decision), pair[2]))
    if not pairs:
        raise InputError(
            "All the plausible weights make the same decision, so there is nothing to ask."
        )
    return min(pairs, key=lambda pair: abs(pair[2] - 0.5))


def _afresh(analysis: Analysis, weights: Weights, problem: Problem, budget: Budget) -> Contenders:
    plan = predict(weights, problem, budget).plan
    assert plan is not None
    return plausible_decisions(analysis, problem, plan, budget, _SAMPLES_FOR_QUESTIONS)


def _samples(analysis: Analysis, problem: Problem, count: int, budget: Budget) -> Matrix:
    """Return plausible weights in the problem's own order and sense."""
    record = analysis.record
    samples = analysis.kept_samples(_SAMPLES, Settings(budget=budget))
    chosen = samples[:: _SAMPLES // count, columns_of(problem, record.feature_names)]
    return chosen * sign_of(record.sense) * sign_of(problem.sense)
