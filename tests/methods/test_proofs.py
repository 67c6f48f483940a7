"""Ordinary numbers and options that must never lead to a false proof."""

import ast
import itertools
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from saved_studies import SAVED, STUDIES
from scipy.sparse import csr_array, random_array

import obverse as ov
from obverse.core.budget import Budget
from obverse.solvers import backends, highs
from obverse.solvers.model import COLD, Constraints

each_solver = pytest.mark.parametrize("solver", [None, "dense", "highs", "scip", "gurobi"])


def crews(share, slack=False):
    """Three crews go together or not at all. Each takes a share of a day, and there are two."""
    A = np.array([[1, -1, 0, 0], [0, 1, -1, 0], [share] * 3 + [1]])[:, : 3 + slack]
    whole, gain = [1, 1, 1, 0][: 3 + slack], [[1, 1, 1, 0][: 3 + slack]]
    rows = ["first", "second", "days"]
    return ov.Milp(
        A, [0, 0, -np.inf], [0, 0, 2], 0, 1, whole, gain, ["gain"], "max", row_names=rows
    )


@each_solver
@pytest.mark.parametrize("slack", [False, True])
@pytest.mark.parametrize("taken", [0, 1])
@pytest.mark.parametrize("share", [0.666667, 0.6666667, 0.66666667])
def test_no_verdict_turns_on_a_plan_within_the_tolerance(share, taken, slack, solver):
    problem = crews(share, slack)
    case = ov.Observation(problem, [taken] * 3 + [0] * slack, "monday")
    fit = ov.fit([case], fixed={"gain": 1}, solver=solver)
    assert (fit.verdict, fit.stopped_by) == ("stopped", "too_fine")
    assert "'monday'" in fit.record.cause and "'days'" in str(fit)
    assert fit.predict(problem).features == [3]


@each_solver
@pytest.mark.parametrize(("share", "best"), [(2 / 3, 1), (0.6666666, 1), (0.66667, 0)])
def test_plans_clear_of_the_tolerance_are_judged(share, best, solver):
    for taken in range(1 + best):
        case = ov.Observation(crews(share), [taken] * 3)
        verdict = ov.fit([case], fixed={"gain": 1}, solver=solver).verdict
        assert verdict == ("exact" if taken == best else "inconsistent")


def test_a_saved_fit_remembers_its_marginal_rivals(tmp_path):
    study = [ov.Observation(crews(0.6666667), [0, 0, 0])]
    ov.fit(study, fixed={"gain": 1}).save(tmp_path / "fit.json")
    assert "'days'" in str(ov.load(tmp_path / "fit.json"))
    assert ov.fit(study, fixed={"gain": 1}, start=tmp_path / "fit.json").verdict == "stopped"


@each_solver
@pytest.mark.parametrize("constant", [1e9, 1e11, 1e13])
@pytest.mark.parametrize("held_by", ["bounds", "row"])
def test_a_constant_hides_no_better_plan(constant, held_by, solver):
    A, lower = [[2, 2, 2, 5, 0], [0, 0, 0, 0, -1]], [0, 0, 0, 0, held_by == "bounds"]
    problem = ov.Milp(A, -np.inf, [6, -1], lower, 1, True, [[1, 1, 1, 3.01, constant]], sense="max")
    fit = ov.fit([ov.Observation(problem, [1, 1, 1, 0, 1])], fixed={"f0": 1}, solver=solver)
    assert (fit.verdict, fit.cases[0].gap) == ("inconsistent", pytest.approx(0.01))
    assert fit.predict(problem).decision.tolist() == [0, 0, 0, 1, 1]


def test_a_term_that_dwarfs_the_others_is_named():
    features, names = [[1, 1, 1, 3.01, 1e13]], ["a", "b", "c", "d", "bonus"]
    problem = ov.Milp(
        [[2, 2, 2, 5, 0]], -np.inf, 6, 0, 1, True, features, sense="max", variable_names=names
    )
    fit = ov.fit([ov.Observation(problem, [0, 0, 0, 1, 1])], fixed={"f0": 1})
    assert (fit.verdict, fit.stopped_by) == ("stopped", "too_fine")
    assert "'bonus'" in fit.record.cause and not fit.predict(problem).proved


@each_solver
@pytest.mark.parametrize("factor", [1e-9, 1e-12])
def test_a_tiny_coefficient_is_not_dropped(factor, solver):
    features = [[0, 1], [factor, 0]]
    problem = ov.Milp([[-factor, 1]], -np.inf, 0, 0, [5 / factor, 5], [0, 1], features, sense="max")
    fit = ov.fit([ov.Observation(problem, [0, 0])], fixed={"f0": 1, "f1": -0.1}, solver=solver)
    assert (fit.verdict, fit.cases[0].gap) == ("inconsistent", pytest.approx(4.5))


def test_a_model_that_highs_changes_as_it_loads_is_not_solved():
    ends = np.array([-np.inf]), np.zeros(1), np.zeros(2), np.array([5e9, 5])
    model = Constraints(csr_array([[-1e-9, 1]]), *ends, np.ones(2, bool))
    cost = np.array([0, -1e3])
    assert highs.solve(model, cost, Budget(), COLD).status == "failed"
    assert backends.solve(model, cost, Budget()).x[1] == 5


def test_the_rounding_of_a_large_flow_hides_no_other_plan():
    # Either make a million units, or hire a plant for 5 less.
    problem = ov.Milp([[1, 1e6]], 1e6, np.inf, 0, [2e6, 1], [0, 1], [[1, 999_995]])
    assert ov.fit([ov.Observation(problem, [1e6, 0])], fixed={"f0": 1}).verdict == "inconsistent"


@pytest.mark.parametrize("integer", [False, True])
@pytest.mark.parametrize(
    ("solver", "options"),
    [
        ("gurobi", {"Method": 2, "Crossover": 0, "BarConvTol": 0.5}),
        ("gurobi", {"Cutoff": -1e15}),
        ("gurobi", {"MIPGap": 0.5}),
        ("highs", {"solver": "ipm", "run_crossover": "off", "ipm_optimality_tolerance": 0.1}),
        ("highs", {"dual_feasibility_tolerance": 1e9, "mip_feasibility_tolerance": 0.4}),
        ("highs", {"objective_bound": -1e15}),
        ("highs", {"mip_abs_gap": 1e9}),
        (
            "scip",
            {"numerics/dualfeastol": 1e-3, "numerics/epsilon": 1e-3, "numerics/sumepsilon": 1e-3},
        ),
        ("scip", {"limits/absgap": 1e9}),
    ],
)
def test_no_option_spoils_a_proof(solver, options, integer):
    rng = np.random.default_rng(3)
    A, values = rng.integers(1, 20, (3, 12)), rng.uniform(1, 30, (1, 12))
    problem = ov.Milp(A, -np.inf, A.sum(axis=1) // 2, 0, 1, integer, values, sense="max")
    best = problem.solve(np.ones(1), Budget()).plan
    upper = np.ones(12)
    upper[best.decision.argmax()] = 0.999 * (not integer)
    limited = ov.Milp(A, -np.inf, A.sum(axis=1) // 2, 0, upper, integer, values, sense="max")
    worse = ov.Observation(problem, limited.solve(np.ones(1), Budget()).plan.decision)
    fit = ov.fit([worse], fixed={"f0": 1}, solver=solver, solver_options=options)
    assert fit.verdict in ("inconsistent", "stopped")
    plan = fit.predict(problem)
    assert plan.objective + plan.gap >= best.features[0] * (1 - 1e-9)


def test_highs_may_be_given_threads():
    rng, study = np.random.default_rng(0), []
    for _ in range(2):  # large enough that a quick search calls HiGHS first, on one thread
        A = random_array((300, 400), density=0.01, rng=rng).sign()
        features = rng.integers(1, 30, (2, 400))
        problem = ov.Milp(A, -np.inf, np.ceil(0.8 * A.sum(1)), 0, 1, True, features, sense="max")
        study.append(
            ov.Observation(problem, problem.solve(np.array([1, 2.0137]), Budget()).plan.decision)
        )
    assert ov.fit(study, solver_options={"threads": 2}, workers=1).verdict == "exact"


def test_a_bound_that_the_observed_plan_contradicts_is_not_believed(monkeypatch):
    solve = highs.solve

    def overstated(model, cost, budget, options):
        return replace(result := solve(model, cost, budget, options), bound=result.bound + 1)

    monkeypatch.setattr(highs, "solve", overstated)
    fit = ov.fit(STUDIES["exact"](), solver="highs")
    assert fit.verdict == "stopped" and "reproduced" not in fit.cases.statuses


def test_a_sliver_that_floats_take_for_a_tie_is_not_called_one():
    big = 1e13
    offers = [[0, 0], [big + 1, -big]], [[0, 0], [-big, big + 3]], [[0, 0], [1, 1]]
    study = [
        ov.Observation(ov.Milp([[1, 1]], 1, 1, 0, 1, True, np.transpose(rows)), [1, 0])
        for rows in offers
    ]
    assert ov.fit(study).verdict in ("exact", "stopped")


@pytest.mark.parametrize("seed", range(25))
def test_whole_numbers_are_the_least_on_mixed_models(seed):
    rng, study = np.random.default_rng(seed), []
    for _ in range(6):
        A, features = rng.integers(-3, 7, (2, 4)), rng.uniform(-5, 9, (3, 4)).round(2 * (seed % 2))
        problem = ov.Milp(A, -np.inf, rng.integers(1, 12, 2), 0, 3, [1, 1, 0, 0], features)
        study.append(
            ov.Observation(
                problem, problem.solve(np.array([4.1, 2.03, 2.9]), Budget()).plan.decision
            )
        )
    fit = ov.fit(study, allowed="nonnegative", workers=1)
    top = max(fit.integer_weights().values())
    smaller = np.array(list(itertools.product(range(top), repeat=3)))[1:]
    for theta in smaller[(smaller @ fit.record.rivals.change.T > 0).all(axis=1)]:
        fixed = dict(zip(fit.feature_names, theta, strict=True))
        assert ov.fit(study, fixed=fixed, workers=1).verdict != "exact"


@pytest.mark.parametrize("resaved", [False, True])
@pytest.mark.parametrize("kind", ["exact", "tied", "estimate", "logit", "psgd", "rules"])
def test_edited_weights_vouch_for_nothing(kind, resaved, tmp_path):
    path = tmp_path / "fit.json"
    ov.load(SAVED / f"fit-1-{kind}.json").save(path)
    saved = json.loads((path if resaved else SAVED / f"fit-1-{kind}.json").read_text())
    saved["weights"]["fee"] += 1e-9 if resaved else 5
    path.write_text(json.dumps(saved))
    fit = ov.load(path, STUDIES[kind]())
    assert (fit.verdict, fit.stopped_by, fit.weights) == ("stopped", "edited", saved["weights"])
    assert {(case.status, case.gap) for case in fit.cases} == {("unproved", np.inf)}
    assert fit.log_likelihood is None and "edited" in str(fit) and "edited" in fit._repr_html_()
    for question in (fit.ranges, fit.sample, fit.integer_weights):
        with pytest.raises(ov.InputError):
            question()
    page = ov.report(fit, out=tmp_path / "page.html").path.read_text(encoding="utf-8")
    assert "<h1>These weights were edited" in page
    fit.save(path)
    assert ov.load(path).stopped_by == "edited"


def test_only_one_file_makes_verdicts():
    """Elsewhere, the word may be compared with, but never returned, assigned or passed on."""
    words, makers = {"exact", "tied", "inconsistent", "stopped"}, set()
    for path in Path(ov.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Return | ast.Assign | ast.AnnAssign | ast.keyword):
                values = [node.value]
                if isinstance(node.value, ast.IfExp):
                    values = [node.value.body, node.value.orelse]
                # A case's status may be "tied" too.
                if any(getattr(value, "value", None) in words - {"tied"} for value in values):
                    makers.add(f"{path.parent.name}/{path.name}")
    assert makers == {"engine/verdict.py"}


def test_methods_are_objects_and_keywords_are_shorthand():
    study, today = STUDIES["exact"](), {"fee": 1, "urgent": 1, "bulk": 1}
    by_object = ov.fit(study, method=ov.methods.CuttingPlanes(nearest=True), today=today)
    assert by_object.weights == ov.fit(study, nearest=True, today=today).weights
    assert by_object.weights != ov.fit(study).weights
    assert ov.fit(study, method=ov.methods.Logit()).weights == ov.fit(study, method="logit").weights
