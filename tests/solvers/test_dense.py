import itertools
from fractions import Fraction

import numpy as np
import pytest
from numba import njit
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import csr_array

import obverse as ov
from obverse.core.budget import Budget
from obverse.solvers.dense import simplex
from obverse.solvers.dense.backend import solve
from obverse.solvers.model import SolveOptions


def around_a_point(rng, m, n, integer, upper):
    """Return a model with rows of every kind, and a point that is feasible in it."""
    A = (
        rng.integers(-5, 9, (m, n))
        * (rng.random((m, n)) < 0.7)
        * 10.0 ** rng.integers(-2, 4, (m, 1))
    )
    x = 1.0 * rng.integers(-1, 3, n)
    room = rng.choice([0, 3, 8, np.inf], (2, m)) * np.abs(A).max(axis=1).clip(1e-3) / 4
    limits = {"row_lower": A @ x - room[0], "row_upper": A @ x + room[1]}
    return ov.Milp(A=A, **limits, lower=-1, upper=upper, integer=integer).constraints, x


@pytest.mark.parametrize("seed", range(150))
def test_the_optimum_is_that_of_enumeration(seed):
    rng = np.random.default_rng(seed)
    model, x = around_a_point(rng, rng.integers(1, 6), 6, True, 2)
    cost = 1e3 * (rng.normal(size=6) if seed % 2 else rng.integers(-2, 3, 6))
    points = np.array(list(itertools.product(range(-1, 3), repeat=6)))
    activity = points @ model.A.T
    inside = ((activity >= model.row_lower - 1e-9) & (activity <= model.row_upper + 1e-9)).all(1)
    result = solve(model, cost, Budget(), SolveOptions(x))
    assert result.status == "optimal"
    assert [cost @ result.x, result.bound] == pytest.approx(
        [min(points[inside] @ cost)] * 2, abs=1e-6
    )


@pytest.mark.parametrize("seed", range(100))
def test_the_optimum_of_a_mixed_model_is_that_of_another_solver(seed):
    rng = np.random.default_rng(seed)
    upper = rng.choice([2, 7, np.inf], 14)
    model, x = around_a_point(rng, rng.integers(2, 10), 14, rng.random(14) < seed % 3 / 3, upper)
    cost = 1e3 * np.where(upper == np.inf, rng.random(14), rng.normal(size=14))
    rows = LinearConstraint(model.A, model.row_lower, model.row_upper)
    expected = milp(
        cost,
        constraints=rows,
        bounds=Bounds(model.lower, model.upper),
        integrality=model.integer,
        options={"mip_rel_gap": 0, "presolve": False},
    )
    result = solve(model, cost, Budget(), SolveOptions(x, work_limit=500))
    assert result.status == "optimal"
    assert result.bound == pytest.approx(expected.fun, abs=0.05)


@njit
def compiled_bound(lp, status):
    return simplex.proved_bound(lp, status)


def exact_bound(A, cost, lower, upper, multipliers):
    """Return the least of (cost - y A).x + y.(A x) within the bounds, in fractions."""
    A, cost, lower, upper, y = map(
        np.frompyfunc(Fraction, 1, 1), (A, cost, lower, upper, multipliers)
    )
    prices = np.append(cost - y @ A, y)
    return np.minimum(prices * lower, prices * upper).sum()


@pytest.mark.parametrize("seed", range(60))
def test_a_bound_is_just_below_its_value_in_fractions_however_wrong_the_tableau_is(seed):
    rng, m, n = np.random.default_rng(seed), 4, 6
    A, y = rng.normal(size=(m, n)), rng.normal(size=m) * 10.0 ** (seed % 10)
    # The costs nearly cancel, as those of basic variables do, so rounding decides their signs.
    cost = y @ A + rng.normal(size=n) * (rng.random(n) < 0.3)
    lower, upper = -1e3 * rng.random(n + m), 1e3 * rng.random(n + m)
    lp = simplex.new_lp(csr_array(A), cost, lower, upper, 1e6, (lower[:n], upper[:n]))
    lp.basic[:], lp.nonbasic[:] = np.arange(m), np.arange(m, n + m)
    for garbage in (lp.table, lp.reduced, lp.value):
        garbage[...] = rng.normal(size=garbage.shape)
    lp.reduced[-m:] = y
    exact = exact_bound(A, cost, lower, upper, y)
    assert 0 <= exact - Fraction(compiled_bound(lp, simplex.OPTIMAL)) <= 1e-10 * np.abs(y).sum()


def test_a_price_in_doubt_on_a_variable_without_end_gives_no_bound():
    lower, upper = np.array([0, 0.3]), np.full(2, np.inf)
    lp = simplex.new_lp(
        csr_array([[0.1]]), np.array([0.3]), lower, upper, 1e6, (lower[:1], upper[:1])
    )
    # In floats 3 * 0.1 is above 0.3, so this multiplier lets the cost fall for ever.
    lp.basic[:], lp.nonbasic[:], lp.reduced[:] = 0, 1, 3.0
    assert compiled_bound(lp, simplex.OPTIMAL) == -np.inf


def test_a_search_that_runs_out_of_work_proves_nothing():
    A = np.random.default_rng(0).integers(0, 100, (4, 30))
    x = 1.0 * (np.arange(30) % 2)
    model = ov.Milp(A=A, row_lower=A @ x, row_upper=A @ x, upper=1, integer=True).constraints
    result = solve(model, 1e3 * x, Budget(), SolveOptions(x, work_limit=1))
    assert result.status == "early"
    assert result.bound < 1e3 * x @ x
