import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

import obverse as ov
from obverse.problems.milp.neighbours import feasible_steps


def optimum(problem, theta):
    """Solve with SciPy's own copy of the solver, apart from all of Obverse's code."""
    sign = 1 if problem.sense == "min" else -1
    return milp(
        1e3 * sign * (theta @ problem.features),
        constraints=LinearConstraint(problem.A, problem.row_lower, problem.row_upper),
        bounds=Bounds(problem.lower, problem.upper),
        integrality=problem.integer,
        options={"mip_rel_gap": 0},
    ).x


def production(rng, integers, size):
    A = rng.uniform(0, 9, (7, 12)) * (rng.random((7, 12)) < 0.7)
    upper = size * rng.uniform(30, 90, 7)
    lower = np.r_[upper[0] / 3, np.full(6, -np.inf)]
    upper[0] = lower[0]
    return ov.Milp(
        A=A,
        row_lower=lower,
        row_upper=upper,
        upper=size * rng.uniform(3, 9, 12),
        integer=np.arange(12) < integers,
        features=rng.uniform(0, 5, (4, 12)),
        sense="max",
    )


@pytest.mark.parametrize("spelling", [".6g", ".8g", ".6f"])
@pytest.mark.parametrize(("integers", "size"), [(0, 1), (0, 1e-2), (0, 1e4), (4, 1), (4, 100)])
@pytest.mark.parametrize("seed", range(2))
def test_rounded_decisions_are_exact(seed, integers, size, spelling):
    rng = np.random.default_rng(seed)
    theta = rng.uniform(0.2, 1, 4)
    problems = [production(rng, integers, size) for _ in range(10)]
    best = [optimum(problem, theta) for problem in problems]
    rounded = [[float(format(value, spelling)) for value in x] for x in best]
    observations = list(map(ov.Observation, problems, rounded, strict=True))
    fit = ov.fit(observations)
    assert fit.verdict == "exact"
    assert (fit.record.rivals.change @ theta < 0).all(), "a cut excludes the true weights"
    for problem, x, observation in zip(problems, best, observations, strict=True):
        assert observation.decision == pytest.approx(x, rel=1e-7, abs=1e-6)
        assert optimum(problem, fit.theta) == pytest.approx(x, rel=1e-6, abs=1e-6)


@pytest.mark.parametrize("integer", [False, True])
@pytest.mark.parametrize("seed", range(15))
def test_models_that_wrong_weights_leave_unbounded(seed, integer):
    rng = np.random.default_rng(seed)
    theta = np.array([1.0, -0.4, 0.7])
    problems = []
    while len(problems) < 5:
        F = rng.integers(-2, 9, (3, 6))
        if (theta @ F > 0).all():
            covering = {"A": rng.integers(1, 9, (3, 6)), "row_lower": rng.integers(10, 40, 3)}
            problems.append(ov.Milp(**covering, integer=integer, features=F))
    theta += rng.normal(0, 1e-3, 3)
    best = [optimum(problem, theta) for problem in problems]
    fit = ov.fit(list(map(ov.Observation, problems, best, strict=True)), seed=seed)
    assert fit.verdict == "exact"
    for problem, x in zip(problems, best, strict=True):
        assert problem.features @ optimum(problem, fit.theta) == pytest.approx(problem.features @ x)


@pytest.mark.parametrize(
    ("decision", "verdict"), [((1, 1), "inconsistent"), ((1.5, 1.5), "tied"), ((2, 1), "exact")]
)
def test_a_point_inside_a_polygon_on_an_edge_and_at_a_corner(decision, verdict):
    problem = ov.Milp(A=[[1, 1]], row_upper=3, upper=2, sense="max")
    assert ov.fit([ov.Observation(problem, decision)]).verdict == verdict


def test_a_rounded_point_on_an_edge_is_tied():
    problem = ov.Milp(A=[[3, 7]], row_upper=10, upper=3, sense="max")
    fit = ov.fit([ov.Observation(problem, [2.0, 0.571429])])
    assert fit.verdict == "tied"
    assert fit.theta == pytest.approx([1, 7 / 3])


def test_a_line_that_can_be_followed_both_ways_ties():
    problem = ov.Milp(A=[[1, 1]], row_lower=2, lower=-np.inf)
    fit = ov.fit([ov.Observation(problem, [1, 1])])
    assert (fit.verdict, fit.theta.tolist()) == ("tied", pytest.approx([1, 1]))


@pytest.mark.parametrize("seed", range(10))
def test_a_large_coefficient_lends_no_false_rival(seed):
    rng = np.random.default_rng(seed)
    theta, observations = np.array([1.0, 2.3]), []
    for _ in range(6):
        opening, unit, demand = rng.uniform(5, 30, 3), rng.uniform(1, 9, 3), rng.uniform(0.5, 5)
        A = np.block([[-1e7 * np.eye(3), np.eye(3)], [np.zeros(3), np.ones(3)]])
        problem = ov.Milp(
            A=A,
            row_lower=[-np.inf] * 3 + [demand],
            row_upper=[0, 0, 0, demand],
            upper=[1] * 3 + [np.inf] * 3,
            integer=[True] * 3 + [False] * 3,
            features=sparse.block_diag([sparse.coo_array(opening[None]), unit[None]]),
        )
        site = np.eye(3)[np.argmin(theta @ [opening, unit * demand])]
        observations.append(ov.Observation(problem, np.r_[site, site * demand]))
    fit = ov.fit(observations)
    assert fit.verdict == "exact"
    assert (fit.record.rivals.change @ theta > 0).all()
    assert ov.verify(fit, observations).passed


def test_a_row_of_tiny_coefficients_still_binds():
    problem = ov.Milp(A=[[1e-10, 1e-10]], row_upper=1e-10, upper=1, integer=True, sense="max")
    fit = ov.fit([ov.Observation(problem, [1, 0])], allowed="nonnegative")
    assert (fit.verdict, fit.predict(problem).decision.tolist()) == ("exact", [1, 0])
    with pytest.raises(ov.InputError, match="breaks constraint"):
        ov.Observation(problem, [1, 1])


@given(st.integers(0, 10_000))
def test_small_steps_are_the_feasible_ones_that_do_not_split_into_two(seed):
    rng = np.random.default_rng(seed)
    A, x = rng.integers(-2, 3, (3, 5)), rng.integers(0, 3, 5)
    low, high = A @ x - rng.integers(0, 3, 3), A @ x + rng.integers(0, 3, 3)
    model = ov.Milp(A=A, row_lower=low, row_upper=high, upper=2, integer=True).constraints

    def feasible(step):
        y = x + step
        return ((low <= A @ y) & (A @ y <= high)).all() and ((y >= 0) & (y <= 2)).all()

    units = np.vstack([np.eye(5), -np.eye(5)])
    expected = {tuple(a) for a in units if feasible(a)} | {
        tuple(a + b)
        for a in units
        for b in units
        if a @ b == 0 and feasible(a + b) and not (feasible(a) and feasible(b))
    }
    assert set(map(tuple, feasible_steps(model, 1.0 * x).toarray())) == expected


ROSTER = {
    "A": [[1, 1, 1]],
    "row_lower": 3,
    "upper": [2, 2, 1e5],
    "integer": [True, True, False],
    "variable_names": ["a", "b", "agency"],
    "row_names": ["night_cover"],
}


@pytest.mark.parametrize(
    ("decision", "message"),
    [
        ([1, 1, 0], r"'week-07'.*'night_cover' \(has 2, needs at least 3\)"),
        ([1, 1, 0.9999], r"'night_cover' \(has 2.9999, needs at least 3\)"),
        ([3, 0, 0], r"bound on 'a' \(has 3, needs at most 2\)"),
        ([0, 0, 100000.4], r"bound on 'agency' \(has 100000.4, needs at most 100000\)"),
        ([1.5, 2, 0], "'a' to 1.5, but it must be a whole number"),
        ([2, 2], "must be 3 numbers"),
        ([2, np.nan, 0], "nan at position 1"),
        ({"a": 2, "Agency": 1}, "'Agency', which is not a known variable. Did you mean 'agency'"),
        ({"a": "two"}, "'a' to 'two', which is not a number"),
    ],
)
def test_a_bad_decision_is_refused_with_its_cause(decision, message):
    with pytest.raises(ov.InputError, match=message):
        ov.Observation(ov.Milp(**ROSTER), decision, name="week-07")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"A": [[1, np.nan, 1]]}, "nan at position 0, 1"),
        ({"A": sparse.csr_array([[1, np.inf, 1]])}, "inf at position 0, 1"),
        ({"A": [[1, 1e16, 1]]}, "'night_cover' has a coefficient of 1e"),
        ({"lower": 3}, "'a' must be at least 3 and at most 2"),
        ({"upper": [1, 2]}, "upper must be 3 numbers"),
        ({"integer": [0, 1, 2]}, "True or False"),
        ({"features": [[1, 2]]}, "3 columns"),
        ({"variable_names": ["a", "a", "b"]}, "'a' more than once"),
        ({"sense": "least"}, "'min' or 'max'"),
    ],
)
def test_a_bad_model_is_refused_with_its_cause(change, message):
    with pytest.raises(ov.InputError, match=message):
        ov.Milp(**ROSTER | change)


def test_the_users_own_highs_keeps_working():
    import highspy

    def theirs():
        highs = highspy.Highs()
        highs.silent()
        highs.setOptionValue("threads", 2)
        highs.maximize(highs.addBinary())
        return highs.getObjectiveValue()

    highspy.Highs.resetGlobalScheduler(True)
    problem = ov.Milp(A=[[3, 7]], row_upper=10, upper=3, sense="max")
    assert theirs() == 1
    assert ov.fit([ov.Observation(problem, [3.0, 0.142857])]).verdict == "exact"
    assert theirs() == 1
    highspy.Highs.resetGlobalScheduler(True)


@pytest.mark.parametrize("size", [1e3, 1e5, 1e7])
@pytest.mark.parametrize("digits", [6, 8])
def test_balanced_transport_that_a_file_left_short_of_supply(digits, size):
    rng = np.random.default_rng(digits)
    theta, observations, problems, best = np.array([1, 0.4, 0.7]), [], [], []
    A = np.vstack([np.kron(np.eye(3), np.ones(4)), np.kron(np.ones(3), np.eye(4))])
    for _ in range(8):
        amounts, F = A @ rng.random(12), rng.uniform(1, 9, (3, 12))
        x = optimum(ov.Milp(A, amounts, amounts, features=F), theta) * size
        written = np.array([float(f"{amount * size:.12g}") for amount in amounts])
        supply = np.arange(7) < 3
        problem = ov.Milp(
            A, np.where(supply, 0, written), np.where(supply, written, np.inf), features=F
        )
        observations.append(ov.Observation(problem, [float(f"{v:.{digits}g}") for v in x]))
        problems.append(ov.Milp(A, amounts, amounts, features=F))
        best.append(x)
    fit = ov.fit(observations)
    assert fit.verdict == "exact"
    assert ov.verify(fit).passed
    for problem, x in zip(problems, best, strict=True):
        assert optimum(problem, fit.theta) == pytest.approx(x / size, abs=1e-7)
