"""Edges, pieces and proofs by duality, on small models that are taken for large ones."""

import numpy as np
import pytest
from fuzz.studies import KINDS, check_study

import obverse as ov
from benchmarks import large_families
from benchmarks.cold import reproduces, solve_cold
from obverse.problems.milp import strategy
from obverse.problems.milp.steps import Edges, Vertex
from obverse.solvers import model as solver_model

FAMILIES = {
    "transport": lambda rng: large_families.transport(rng, 5, 9),
    "dispatch": lambda rng: large_families.dispatch(rng, 7, 14),
    "flows": lambda rng: large_families.flows(rng, 15, 70),
    "lot sizing": lambda rng: large_families.lot_sizing(rng, 4, 4),
}


@pytest.fixture(autouse=True)
def every_model_is_large(monkeypatch):
    monkeypatch.setattr(solver_model, "LARGE_VARIABLES", 0)
    monkeypatch.setattr(strategy, "_WHOLE_SEARCH_CELLS", 0)


def solved(family, seed):
    """Return a problem, the vertex at its optimum, its weights, and some others."""
    rng = np.random.default_rng(seed)
    problem = FAMILIES[family](rng)
    own, other = rng.uniform(0.2, 1, (2, len(problem.feature_names)))
    decision = ov.Observation(problem, solve_cold(problem, own)[0]).decision
    return problem, Vertex(problem.constraints, decision), own, other


@pytest.mark.parametrize("family", FAMILIES)
def test_edges_and_pieces_lead_to_feasible_plans(family):
    counts = np.zeros(2)
    for seed in range(4):
        problem, vertex, _, other = solved(family, seed)
        costs, better = other @ problem.features, solve_cold(problem, other)[0]
        edges = Edges(vertex).improving(costs, 20, np.random.default_rng(0)).toarray()
        pieces = vertex.pieces(better).toarray()
        assert (edges @ costs < 0).all()
        assert pieces.sum(axis=0) == pytest.approx(better - vertex.point, abs=1e-6)
        assert not any(problem.violations(vertex.point + step) for step in (*edges, *pieces))
        counts += len(edges), len(pieces) > 1
    assert counts[0] or counts[1]


@pytest.mark.parametrize("family", ["transport", "dispatch", "flows"])
@pytest.mark.parametrize("seed", range(4))
def test_no_prices_hide_a_gain(family, seed):
    problem, vertex, own, other = solved(family, seed)
    for share in (1, 0.1, 0.01):
        costs = (own + share * (other - own)) @ problem.features
        step = solve_cold(problem, own + share * (other - own))[0] - vertex.point
        guesses = (
            Edges(vertex).prices(costs),
            np.random.default_rng(0).normal(size=len(problem.row_lower)),
        )
        for prices in guesses:
            most = vertex.dual_error(costs, prices) * np.abs(step / vertex.units).sum()
            assert -(costs @ step) <= most + 1e-8


@pytest.mark.parametrize("family", FAMILIES)
def test_a_fit_is_reproduced_by_plain_highs(family):
    rng = np.random.default_rng(1)
    problems = [FAMILIES[family](rng) for _ in range(4)]
    planted = rng.uniform(0.2, 1, len(problems[0].feature_names))
    decisions = [solve_cold(problem, planted)[0] for problem in problems]
    cases = list(map(ov.Observation, problems, decisions, strict=True))
    fit = ov.fit(cases, workers=1)
    assert fit.verdict == "exact" and reproduces(problems, decisions, fit.theta)
    if family == "transport":
        assert (fit.solves, set(fit.cases.solvers)) == (0, {"duality"})
        assert set(ov.fit(cases, solver="highs").cases.solvers) == {"highs"}


@pytest.mark.parametrize("gap", [0, 1e-7, -1e-7])
def test_duality_tells_a_tie_from_a_narrow_win_or_loss(gap):
    rows = np.array([[1, 1, 1.0]])
    problem = ov.Milp(rows, 3, 3, upper=2, variable_names=[*"abc"])
    weights = {"a": 1, "b": 2, "c": 2 + gap}
    fit = ov.fit([ov.Observation(problem, [2, 1, 0])], fixed=weights)
    assert fit.verdict == {0: "tied", 1e-7: "exact", -1e-7: "inconsistent"}[gap]


@pytest.mark.parametrize("seed", range(2 * len(KINDS)))
def test_verdicts_agree_with_enumeration(seed):
    check_study(seed)


def scaled_study(seed):
    """Return small, often degenerate LPs in wild units, of which one in three has a wrong plan."""
    rng = np.random.default_rng(seed)
    n, m, d = rng.integers(3, 9), rng.integers(1, 6), rng.integers(2, 5)
    spread = seed % 4
    columns, rows, units = (10.0 ** rng.integers(-spread, spread + 1, k) for k in (n, m, d))
    planted, cases = rng.normal(size=d), []
    for case in range(4):
        A, inside = rng.integers(-2, 4, (m, n)), rng.integers(0, 3, n)
        slack = rng.integers(0, 3, m)
        limits = np.where(slack, -np.inf, A @ inside), A @ inside + slack
        features = rng.integers(-3, 6, (d, n))
        plain = ov.Milp(A, *limits, 0, 2, features=features)
        x = solve_cold(plain, rng.normal(size=d) if case == seed % 12 else planted)[0]
        A, features = A * rows[:, None] / columns, features * units[:, None] / columns
        problem = ov.Milp(A, *(rows * limits), 0, 2 * columns, features=features)
        cases.append(ov.Observation(problem, x * columns))
    return cases


@pytest.mark.parametrize("seed", range(16))
def test_a_linear_programs_verdict_is_the_same_without_a_basis(seed, monkeypatch):
    fit = ov.fit(scaled_study(seed), workers=1)
    monkeypatch.undo()
    assert fit.verdict == ov.fit(cases := scaled_study(seed), workers=1).verdict
    assert fit.verdict != "exact" or ov.verify(fit, cases, workers=1).passed


def test_many_random_coefficients_are_not_taken_for_fine_ones():
    random = np.random.default_rng(0).uniform(1, 10, (40, 10_000))
    steps = 1e10 + np.arange(10_000)
    pair = np.append(1000 * np.arange(1e4 - 1), 1000 + 1e-5)
    fine = ov.Milp(upper=1, features=[*random, steps, pair]).terms.fine
    assert fine.tolist() == [False] * 40 + [True, True]
