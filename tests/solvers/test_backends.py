"""One suite for every MILP solver."""

import itertools
import runpy
from dataclasses import replace
from pathlib import Path
from threading import Timer

import numpy as np
import pytest
from click.testing import CliRunner
from enumeration import Listed
from hypothesis import given, settings
from hypothesis import strategies as st
from noise import cosine
from scipy.sparse import csr_array

import obverse as ov
from obverse.cli import main
from obverse.core.budget import Budget
from obverse.core.solver import Solver
from obverse.runtime.workers import on_own_thread
from obverse.solvers import backends
from obverse.solvers.model import Constraints, SolveOptions

ROOT = Path(__file__).parents[2]
STUDY = ROOT / "tests" / "data" / "studies" / "gurobi-lp"
POINTS = np.array(list(itertools.product(range(-1, 3), repeat=4)))
GAPS = {"highs": "mip_rel_gap", "scip": "limits/gap", "gurobi": "MIPGap"}


@pytest.fixture(params=["highs", "scip", "gurobi"], scope="module")
def solver(request):
    try:
        backends.check(Solver(request.param))
    except ov.InputError as error:
        if "cannot start" not in str(error):
            raise
        pytest.skip(f"Gurobi's licence has lapsed: {error}")
    return request.param


def constraints(A, low, high, lower, upper, integer):
    m, n = np.shape(A)
    limits = (
        np.broadcast_to(np.array(v, float), k)
        for v, k in zip((low, high, lower, upper), (m, m, n, n), strict=True)
    )
    return Constraints(csr_array(np.array(A, float)), *map(np.array, limits), np.full(n, integer))


def market_split():
    sizes = np.random.default_rng(0).integers(0, 100, (5, 40))
    half = sizes.sum(axis=1) // 2
    model = constraints(np.hstack([sizes, np.eye(5)]), half, half, 0, [1] * 40 + [9999] * 5, True)
    return model, np.append(np.zeros(40), np.ones(5)), np.append(np.zeros(40), half)


@settings(max_examples=25)
@given(st.integers(0, 10**6))
def test_optima_agree_with_enumeration(solver, seed):
    rng = np.random.default_rng(seed)
    A, low, cost = rng.integers(-3, 4, (3, 4)), rng.integers(-3, 3, 3), 1e3 * rng.normal(size=4)
    high = low + np.array([0, 4, np.inf])
    feasible = POINTS[((low <= POINTS @ A.T) & (high >= POINTS @ A.T)).all(axis=1)]
    result = backends.solve(
        constraints(A, low, high, -1, 2, True), cost, Budget(solver=Solver(solver))
    )
    if len(feasible):
        assert result.status == "optimal"
        assert [result.x @ cost, result.bound] == pytest.approx([(feasible @ cost).min()] * 2)
    else:
        assert result.status in ("infeasible", "unbounded") and result.x is None


def test_a_start_is_kept_and_a_target_ends_the_search(solver):
    model, cost, start = market_split()
    budget = Budget.starting_now(60, solver=Solver(solver))
    early = backends.solve(model, cost, budget, SolveOptions(start, target=cost @ start - 1))
    assert early.status == "early" and early.bound <= early.x @ cost < cost @ start
    limited = backends.solve(model, cost, budget, SolveOptions(early.x.round(), work_limit=1))
    assert limited.status == "early" and limited.x @ cost <= early.x @ cost + 1e-6


def test_limits_and_cancelling_end_a_solve(solver):
    model, cost, _ = market_split()
    assert (
        backends.solve(model, cost, Budget.starting_now(0.1, solver=Solver(solver))).status
        == "time"
    )

    def cancelled(budget):
        Timer(0.1, budget.cancel.set).start()
        return backends.solve(model, cost, budget).status, budget.expired

    assert on_own_thread(cancelled, Budget.starting_now(20, solver=Solver(solver))) == (
        "time",
        False,
    )


def test_a_fit_is_proved_by_that_solver_and_checked_by_another(solver, capfd):
    fit = ov.fit(STUDY, solver=solver)
    assert (fit.verdict, fit.record.solver) == ("exact", solver) and not capfd.readouterr().out
    assert ov.verify(fit).passed and ov.verify(fit, solver=solver).passed
    assert np.array([*fit.ranges().values()]) == pytest.approx(
        np.array([*ov.fit(STUDY).ranges().values()])
    )


@pytest.mark.parametrize("gap", [1e-3, 1e-6, 0, -1e-6])
def test_near_ties(solver, gap):
    sets = [np.array([[0, 0], [1, -1], [5, 5.0]]), np.array([[0, 0], [-1, 1 + gap], [5, 5]])]
    study = Listed(sets, [0, 0])
    assert ov.fit(study.as_milps(), solver=solver).verdict == study.verdict()


def test_unbounded_and_continuous_problems(solver):
    rng, planted = np.random.default_rng(0), np.array([1.0, 2, 3])
    problems = [ov.Milp(rng.random((4, 3)), row_lower=1) for _ in range(6)]
    study = [ov.Observation(p, p.solve(planted, Budget()).plan.decision) for p in problems]
    assert ov.verify(ov.fit(study, solver=solver)).passed
    assert problems[0].solve(-planted, Budget(solver=Solver(solver))).status == "unbounded"


def test_a_gap_of_the_users_own_proves_nothing_false(solver):
    rng = np.random.default_rng(1)
    sizes = rng.integers(100, 999, (3, 25))
    values = sizes.sum(axis=0) + rng.integers(0, 99, 25)
    problem = ov.Milp(sizes, -np.inf, sizes.sum(axis=1) // 2, 0, 1, True, [values], sense="max")
    best = problem.solve(np.ones(1), Budget()).plan.features[0]
    loose = problem.solve(np.ones(1), Budget(solver=Solver(solver, {GAPS[solver]: 0.5})))
    assert loose.status == "unproved" and loose.plan.features[0] + loose.gap >= best


def test_bad_options_are_refused_at_once(solver):
    result = CliRunner().invoke(
        main, ["fit", str(STUDY), "--solver", solver, "--solver-option", "nope=1"]
    )
    assert result.exit_code == 2 and "has no option 'nope'" in result.stderr


def test_two_solvers_that_disagree():
    fit = ov.fit(STUDY)
    fit.record = replace(fit.record, theta=fit.theta * [1, 30, 1])
    verification = ov.verify(fit, solver="scip")
    assert verification.disagreements and "SCIP disagrees with the dense search on day-" in str(
        verification
    )
    with pytest.raises(ov.InputError, match="Did you mean 'scip'"):
        ov.fit(STUDY, solver="skip")


def test_a_heuristic_refutes_but_never_proves():
    rng = np.random.default_rng(0)
    menus, planted = rng.normal(size=(40, 30, 3)), np.array([1.0, -2, 0.5])

    def study(taken):
        def heuristic(menu):
            return ov.Oracle(
                lambda w: menu[np.argsort(menu @ w)[int(w[0] * 1e6) % 2]], 3, exact=False
            )

        return [
            ov.Observation(heuristic(menu), menu[k]) for menu, k in zip(menus, taken, strict=True)
        ]

    fit = ov.fit(study((menus @ planted).argmin(axis=1)))
    assert (fit.verdict, fit.stopped_by, set(fit.cases.statuses)) == (
        "stopped",
        "unproved",
        {"unproved"},
    )
    assert cosine(fit.theta, planted) > 0.98 and not ov.verify(fit).passed
    assert ov.fit(study([0] * 40)).verdict == "inconsistent"


def test_the_router_example_finds_the_dispatchers_costs():
    fit, dispatcher = runpy.run_path(str(ROOT / "examples" / "router.py"))["learn"](8)
    assert fit.verdict != "exact" and fit.theta[:3] == pytest.approx(dispatcher[:3], rel=0.3)
