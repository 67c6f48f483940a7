"""Work that would take minutes or hours ends at the limit. Each test would otherwise not end."""

import time
from dataclasses import replace

import numpy as np
import pytest

import obverse as ov
from obverse.api import commands
from obverse.engine import centre
from tests.api.small_studies import knapsack_study


def market_split():
    """Return a model whose slacks no solver can minimise in hours, and its one known choice."""
    sizes = np.random.default_rng(0).integers(0, 100, (6, 50))
    A = np.zeros((7, 64))
    A[:6, :62], A[6, 62:] = np.hstack([sizes, np.eye(6), -np.eye(6)]), 1
    limits = [*(sizes.sum(axis=1) // 2), 1]
    is_slack = np.isin(np.arange(64), range(50, 62))
    features = [is_slack, np.arange(64) == 62]
    problem = ov.Milp(A, limits, limits, 0, np.where(is_slack, np.inf, 1), ~is_slack, features)
    return problem, ov.Partial({"x62": 1})


def subset_sum():
    sizes = np.random.default_rng(0).uniform(1, 2, 60)
    return ov.Knapsack(sizes, sizes.sum() / 2, features=sizes[:, None], feature_names=["size"])


def fixed_at_one(problem, decision):
    fixed = dict.fromkeys(problem.feature_names, 1.0)
    return ov.fit([ov.Observation(problem, decision)], fixed=fixed, time_limit=0)


def test_hard_completions_leave_a_stopped_fit():
    case = ov.Observation(*market_split())
    fit = ov.fit([case], "nonnegative", time_limit=0.3)
    assert (fit.verdict, fit.record.local) == ("stopped", True)
    assert not ov.verify(fit, time_limit=0.1).passed


def test_a_decision_with_no_completion_in_time_is_refused():
    with ov.Budget.starting_now(0).covering(), pytest.raises(ov.InputError, match="Time ran out"):
        ov.Observation(*market_split())
    assert ov.Budget.starting_now().seconds() == np.inf


@pytest.mark.parametrize("limit", ["time_limit", "solve_limit"])
def test_a_compiled_solve_is_cut_short(limit):
    problem = subset_sum()
    prediction = fixed_at_one(problem, np.zeros(60)).predict(problem, **{limit: 0.05})
    assert not prediction.proved and prediction.decision @ problem.sizes <= problem.capacity
    case = ov.Observation(problem, prediction.decision)
    fit = ov.fit([case], method="psgd", **{limit: 0.05})
    assert (fit.verdict, fit.cases[0].status) != ("exact", "reproduced") and fit.stopped_by


@pytest.mark.parametrize(
    "problem",
    [
        ov.Knapsack([3, 4, 5], 7, features=[[1], [3], [2]]),
        ov.Assignment(np.arange(12.0).reshape(3, 4, 1) ** 2 % 7),
        ov.SingleMachine([3, 1, 2, 2], [0, 2, 1, 5], features=[[1], [5], [2], [3]]),
    ],
)
def test_a_kernel_that_is_told_to_stop_leaves_a_feasible_decision(problem):
    costs = (-1 if problem.sense == "max" else 1) * problem.table[:, 0]
    usage, extent = np.zeros(len(costs)), np.array([problem.extent])
    starts, stop = np.array([0, len(costs)]), np.ones(1, bool)
    assert problem.kernels().solve(starts, costs, problem.layout, extent, usage, stop)
    assert usage.any()
    assert problem.usage(problem.admit(problem.decision_of(usage)).decision) == pytest.approx(usage)


def test_a_limit_that_is_not_reached_changes_nothing():
    rng = np.random.default_rng(0)
    problems = [ov.Knapsack(rng.integers(1, 9, 9), 20, 1, rng.random((9, 3))) for _ in range(90)]
    cases = [
        ov.Observation(p, p.solve(np.array([1, -0.4, 2]), ov.Budget()).plan.decision)
        for p in problems
    ]
    assert ov.fit(cases, time_limit=1e3).weights == ov.fit(cases).weights


def test_confidence_gives_way_to_the_limit():
    offer = ov.Choice(np.eye(300))
    prediction = ov.fit([ov.Observation(offer, 0)]).predict(offer, confidence=True, time_limit=0.1)
    assert prediction.decision == 0 and "time limit" in prediction.doubt


def test_the_time_shown_includes_the_held_out_fit(monkeypatch):
    hold_out = commands.hold_out
    monkeypatch.setattr(commands, "hold_out", lambda *a: (time.sleep(0.3), hold_out(*a))[1])
    assert ov.fit(knapsack_study(3), holdout=0.3).to_dict()["seconds"] > 0.3


def test_a_saved_learner_keeps_its_limit(tmp_path):
    problem = subset_sum()
    learner = ov.online.Learner(feature_names=["size"], fixed={"size": 1}, solve_limit=0.05)
    learner.save(tmp_path / "learner.json")
    assert not ov.online.Learner.load(tmp_path / "learner.json").recommend(problem).proved


def test_a_held_out_score_gives_way_to_the_fit(monkeypatch):
    hold_out = commands.hold_out

    def late(method, cases, settings, *others):
        return hold_out(method, cases, replace(settings, budget=settings.budget.within(0)), *others)

    monkeypatch.setattr(commands, "hold_out", late)
    with pytest.warns(UserWarning, match="no held-out score") as notes:
        fit = ov.fit(knapsack_study(3), holdout=0.3, time_limit=1e3)
    assert (fit.verdict, fit.holdout, notes[0].filename) == ("exact", None, __file__)


def test_a_long_numerical_step_is_cut_short(monkeypatch):
    root, clock, late = centre._root, time.monotonic, []
    monkeypatch.setattr(time, "monotonic", lambda: clock() + 1e4 * len(late))
    monkeypatch.setattr(centre, "_root", lambda *a: (late.append(1), root(*a))[1])
    offers = np.random.default_rng(0).normal(size=(50, 4, 9))
    fit = ov.fit(ov.Choice.observe_many(offers, offers.sum(axis=2).argmin(axis=1)), time_limit=1e3)
    assert (fit.stopped_by, len(late)) == ("time_limit", 1)
