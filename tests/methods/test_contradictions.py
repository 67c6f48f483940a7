"""Dispatches that contradict each other, so that only equal costs make them all optimal."""

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.stats import spearmanr

import obverse as ov


def dispatches(seed, costs_by_case, error=0.0, noise=0.0):
    """With an `error` and no `noise`, readings are taken as they are, and demand as their sum."""
    rng, study = np.random.default_rng(seed), []
    for costs in costs_by_case:
        ones, capacity = np.ones((1, len(costs))), rng.uniform(50, 100, len(costs))
        demand = rng.uniform(0.05, 0.95) * capacity.sum()
        x = linprog(costs, A_eq=ones, b_eq=[demand], bounds=[(0, c) for c in capacity]).x
        x *= 1 + rng.uniform(-error, error, len(x))
        if not noise:
            demand = (x := np.minimum(x, capacity)).sum()
        study.append(ov.Observation(ov.Milp(ones, demand, demand, upper=capacity), x, noise=noise))
    return study


COSTS = np.linspace(10, 100, 30)
CHANGED = COSTS * np.exp(0.2 * np.random.default_rng(0).normal(size=30))


@pytest.mark.parametrize(
    ("costs", "error", "least"),
    [
        ([COSTS] * 40, 0.02, 0.97),
        ([COSTS] * 30 + [CHANGED] * 10, 0, 0.95),
    ],
)
@pytest.mark.parametrize("allowed", ["any", "nonnegative"])
def test_contradictions_do_not_collapse_the_weights(costs, error, least, allowed):
    fit = ov.fit(dispatches(0, costs, error), allowed)
    assert (fit.verdict, fit.dominant) == ("inconsistent", ())
    assert spearmanr(fit.theta, COSTS)[0] > least
    assert np.median(np.abs(fit.theta - np.median(fit.theta))) > 0.05 * np.ptp(fit.theta)


def test_a_wide_tie_needs_no_long_history():
    fits = [ov.fit(dispatches(seed, [COSTS] * 8, 0.02)) for seed in range(4)]
    assert {(fit.verdict, fit.dominant) for fit in fits} == {("inconsistent", ())}
    assert np.mean([spearmanr(fit.theta, COSTS)[0] for fit in fits]) > 0.85


def test_metered_dispatches_give_the_merit_order():
    fit = ov.fit(dispatches(0, [COSTS] * 150, 0.02, noise=0.02))
    assert spearmanr(fit.theta, COSTS)[0] > 0.99 and not fit.dominant


def test_a_fixed_cost_among_the_least_still_sets_the_scale():
    fit = ov.fit(dispatches(0, [COSTS] * 40, 0.02), fixed={"x2": 16})
    assert fit.weights["x2"] == 16 and 0 < fit.theta.min() < fit.theta.max() < 200
    assert spearmanr(fit.theta, COSTS)[0] > 0.97 and "hardly count" not in str(fit)


@pytest.mark.parametrize(
    "known", [{}, {"fixed": {"x2": 30}}, {"fixed": {"x0": 10, "x5": 60}}, {"allowed": ["x2 >= 30"]}]
)
@pytest.mark.parametrize("seed", range(3))
def test_two_units_that_swap_places_leave_the_others_in_order(seed, known):
    """With the scale set, this once raised an error about a link."""
    costs = np.arange(10.0, 70, 10)
    fit = ov.fit(dispatches(seed, [costs] * 30 + [costs[[0, 1, 3, 2, 4, 5]]] * 20), **known)
    assert fit.verdict in ("tied", "inconsistent") and not fit.dominant
    assert (np.diff(fit.theta[[0, 1, 2, 4, 5]]) > 0).all()


def test_a_few_even_contradictions_stay_tied():
    problem = ov.Milp([[1, 1, 1]], 1, 1)
    fit = ov.fit([ov.Observation(problem, x) for x in ([1, 0, 0], [0, 1, 0]) * 3])
    assert fit.verdict == "tied"
