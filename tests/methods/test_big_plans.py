"""Fits to plans that are good but not optimal, on models that no test could close."""

import json
from functools import cache

import numpy as np
import pytest

import obverse as ov
from benchmarks.workloads import crews, depots, ward
from examples.hospital.annealer import anneal
from examples.hospital.make_study import write_model

TRUE = dict(zip(ward.FEATURES, ward.TRUE, strict=True))
TODAY = dict(zip(ward.FEATURES, ward.TODAY, strict=True))
# The others share a balance of shifts, so no plan tells their weights apart.
SEPARATE = ("no_senior", "refused", "quick_return", "long_run", "split_weekend", "isolated_day")


@cache
def month(seed):
    return ward.case(seed, 16)


@cache
def roster(seed):
    return month(seed).plan(ward.TRUE, "hasty", seed)


def year(count=8):
    return [ov.Observation(month(k).problem, roster(k), f"m{k}") for k in range(count)]


@pytest.fixture(scope="module")
def fit():
    return ov.fit(year())


def factor_from(weights, true, names=SEPARATE):
    """Return the greatest factor between two sets of weights, on their nearest scales."""
    ratios = np.array([weights[name] / true[name] for name in names])
    assert (ratios > 0).all()
    return np.sqrt(ratios.max() / ratios.min())


def test_the_weights_are_recovered_with_no_solve(fit):
    assert (fit.verdict, fit.solves) == ("inconsistent", 0)
    assert factor_from(fit.weights, TRUE) < 1.5
    assert min(fit.theta) > 0


def test_plans_under_the_learned_weights_cost_nearly_the_least(fit):
    def true_cost(weights):
        rosters = ((month(k), anneal(month(k), weights, steps=100_000)[0]) for k in range(20, 26))
        return sum(ward.TRUE @ (m.problem.features @ m.decision(r)) for m, r in rosters)

    least = true_cost(ward.TRUE)
    assert true_cost(fit.theta) < 1.05 * least
    assert true_cost(np.ones(12)) > 1.15 * least


def test_the_same_seed_gives_the_same_fit_with_any_workers(fit):
    assert ov.fit(year(), workers=1).weights == fit.weights


def test_units_do_not_matter(fit):
    cents = np.where(np.array(ward.FEATURES) == "refused", 100.0, 1.0)
    cases = []
    for case in year():
        p = case.problem
        limits = p.row_lower, p.row_upper, p.lower, p.upper, p.integer
        problem = ov.Milp(p.A, *limits, p.features * cents[:, None], p.feature_names)
        cases.append(ov.Observation(problem, case.decision))
    ratios = ov.fit(cases).theta * cents / fit.theta
    assert ratios == pytest.approx(ratios[0], rel=0.02)


def test_the_balance_of_shifts_is_named(fit):
    (mix,) = fit.findings.unchanged
    assert mix == {"uncovered": 1, "surplus": -1, "overtime": 1, "undertime": -1}
    assert "uncovered - surplus + overtime - undertime" in " ".join(str(fit).split())
    assert (fit.findings.failed, fit.findings.passed_up) == ((), {})


def test_an_improvement_names_variables_and_really_gains(fit):
    assert fit.findings.improvements
    for name, steps in fit.findings.improvements.items():
        m, x = month(int(name[1:])), roster(int(name[1:]))
        changed = x.copy()
        for variable, step in steps.items():
            changed[m.problem.variable_names.index(variable)] += step
        better = m.problem.admit(m.decision(changed[m.columns] > 0.5))
        change = better.features - m.problem.features @ x
        assert change @ fit.theta < 0
        assert fit.findings.gains[name] == {f: by for f, by in zip(TRUE, change, strict=True) if by}
    assert "swap work[" in str(fit)


def test_a_failed_solve_is_named_and_left_out(fit):
    failed = anneal(month(8), ward.TRUE, steps=10)[0]
    spoilt = ov.fit([*year(), ov.Observation(month(8).problem, month(8).decision(failed), "bad")])
    assert spoilt.findings.failed == ("bad",)
    assert factor_from(spoilt.weights, fit.weights) < 1.25


def test_slacks_that_a_solver_left_loose_are_named_and_change_nothing(fit):
    problem, x = month(0).problem, roster(0).copy()
    flags = problem.features[[ward.FEATURES.index("isolated_day")]].indices
    x[flags] = 1
    loose = ov.fit([ov.Observation(problem, x, "m0"), *year()[1:]])
    assert [*loose.findings.loose] == ["m0"] and not fit.findings.loose
    assert loose.theta == pytest.approx(fit.theta, rel=1e-6)
    assert "were tightened: m0 (" in str(loose)


def one_of_ten(features, picks):
    """Return a plan that takes one of ten ways to do each of 60 jobs."""
    names = [f"x[j{job},w{way}]" for job in range(60) for way in range(10)]
    rows = np.kron(np.eye(60), np.ones(10))
    problem = ov.Milp(rows, 1, 1, 0, 1, True, features, variable_names=names)
    return ov.Observation(problem, np.eye(10)[picks].ravel())


def test_a_way_that_is_never_taken_is_named_although_it_would_gain_little():
    rng, cases = np.random.default_rng(0), []
    for _ in range(6):
        features = rng.random((3, 600))
        costs = (np.array([1, 2, 4]) @ features).reshape(60, 10) - rng.gumbel(0, 0.5, (60, 10))
        costs[:, 7] = np.inf
        cases.append(one_of_ten(features, costs.argmin(axis=1)))
    assert ov.fit(cases).findings.passed_up == {"x[*,w7]": 6}


def test_a_rule_that_the_model_lacks_is_located():
    cases = []
    for seed in range(8):
        known = ward.case(seed, 16)
        known.leave[3, np.arange(28) % 7 < 4] = True
        decision = known.plan(ward.TRUE, "hasty", seed)
        cases.append(ov.Observation(known.problem, decision))
    fit = ov.fit(cases)
    assert [*fit.findings.passed_up] == ["work[n3,*,*]"]
    assert "A rule may be missing" in str(fit)
    assert factor_from(fit.weights, TRUE) < 1.5


def test_a_penalty_that_no_plan_pays_is_bounded_on_one_side():
    strict = ward.TRUE * np.where(np.array(ward.FEATURES) == "quick_return", 200, 1)
    cases = [
        ov.Observation(month(k).problem, month(k).decision(anneal(month(k), strict, steps=9000)[0]))
        for k in range(6)
    ]
    assert not any(case.features[ward.FEATURES.index("quick_return")] for case in cases)
    fit = ov.fit(cases)
    assert "quick_return" in fit.findings.at_least
    assert fit.ranges()["quick_return"][1] == np.inf

    fit = ov.fit(cases, today=TRUE | {"quick_return": 10_000})
    assert 5_000 < fit.weights["quick_return"] < 20_000


def test_today_sets_the_scale_and_history_corrects_it():
    fit = ov.fit(year(), today=TODAY)
    assert factor_from(TODAY, TRUE) > 3
    assert factor_from(fit.weights, TRUE) < 1.5
    assert 0.5 < np.median(fit.theta / ward.TODAY) < 2


def test_fixed_weights_and_rules_hold():
    fit = ov.fit(year(), fixed={"refused": 8}, allowed=["long_run >= 5 * refused"])
    assert fit.weights["refused"] == 8
    assert fit.weights["long_run"] >= 40
    assert fit.weights["quick_return"] == pytest.approx(6, rel=0.5)


def test_a_saved_fit_keeps_its_findings_and_gives_intervals_without_the_cases(fit, tmp_path):
    fit.save(tmp_path / "fit.json")
    loaded = ov.load(tmp_path / "fit.json")
    assert (loaded.findings, str(loaded)) == (fit.findings, str(fit))
    assert json.loads(json.dumps(loaded.to_dict(), allow_nan=False))["findings"]["unchanged"]

    ranges = loaded.ranges()
    assert (ranges.kind, dict(ranges)) == ("sandwich", dict(fit.ranges()))
    low, high = loaded.trade_off("long_run", "refused")
    assert 0.8 < low < 20 / 8 < high < 8


def test_a_conflict_and_a_report_need_no_closed_model(fit, tmp_path):
    assert 1 <= len(fit.find_conflict(20)) <= 3
    assert ov.report(fit, out=tmp_path / "report.html").omitted == {}
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "uncovered - surplus" in page and "from small changes to 8 plans" in page
    assert "Explains:" not in page


def test_a_fit_with_no_time_says_that_it_learned_nothing():
    assert str(ov.fit(year(), time_limit=1e-9)).startswith("Verdict: stopped, with nothing learned")


def test_a_prediction_improves_on_its_start(fit):
    problem, start = month(9).problem, month(9).plan(ward.TRUE, "greedy")
    plan = fit.predict(problem, start=start, time_limit=2)
    assert not problem.violations(plan.decision)
    assert plan.objective < 0.97 * fit.theta @ (problem.features @ start)
    assert plan.gap >= 0


def test_equality_rows():
    weeks = [crews.case(seed, 4) for seed in range(8)]
    fit = ov.fit([ov.Observation(w.problem, w.plan(crews.TRUE, "hasty")) for w in weeks])
    assert fit.verdict == "inconsistent"
    # Days late less days early is fixed by the quotas.
    assert fit.findings.unchanged == ({"late": 1, "early": -1},)
    weights = fit.weights | {"late": fit.weights["late"] + fit.weights["early"]}
    true = crews.WEIGHTS | {"late": 31}
    assert factor_from(weights, true, [name for name in true if name != "early"]) < 1.5
    assert min(fit.theta) > 0


def test_big_m_links_and_flows():
    networks = [depots.case(seed, 10, 18, 3) for seed in range(6)]
    fit = ov.fit([ov.Observation(n.problem, n.plan(depots.TRUE, "hasty")) for n in networks])
    assert fit.verdict == "inconsistent"
    names = ("rent", "distance", "handling", "slow", "unmet")
    assert factor_from(fit.weights, depots.WEIGHTS, names) < 1.3


def test_optimal_plans_go_on_to_be_proved_and_show_their_weights_meanwhile():
    rng, cases, shown = np.random.default_rng(0), [], []
    for _ in range(3):
        features = rng.random((3, 600))
        best = (np.array([1, 2, 4]) @ features).reshape(60, 10).argmin(axis=1)
        cases.append(one_of_ten(features, best))
    fit = ov.fit(cases, progress=lambda progress: shown.append(progress.weights))
    assert fit.verdict == "exact" and ov.verify(fit).passed
    assert fit.theta / fit.theta[0] == pytest.approx([1, 2, 4], rel=0.1)
    assert any(shown)


def test_an_exact_fit_names_a_mix_and_a_penalty_that_is_never_paid():
    first, last = np.arange(600) % 10 == 0, np.arange(600) % 10 == 9
    costs = np.random.default_rng(0).random(600)
    picks = costs.reshape(60, 10)[:, :9].argmin(axis=1)
    fit = ov.fit([one_of_ten(np.array([costs, first, ~first, last], float), picks)])
    assert fit.verdict == "exact"
    assert (fit.findings.unchanged, fit.findings.at_least) == (({"f1": 1, "f2": 1},), ("f3",))
    assert "Bounded only from below" in str(fit)


def test_a_start_may_be_a_file_without_its_helpers_but_must_be_feasible(fit, tmp_path):
    write_model(month(0), model := tmp_path / "month.mps")
    rules = "".join(f"{name},{name}[*],1\n" for name in TRUE)
    (features := tmp_path / "rules.csv").write_text(f"feature,variable,coefficient\n{rules}")
    shifts = [n for n, v in month(0).problem.named(roster(0)).items() if v and n.startswith("work")]
    (start := tmp_path / "start.sol").write_text("".join(f"{name} 1\n" for name in shifts))
    plan = fit.predict(model, features=features, start=start, time_limit=1)
    assert plan.objective <= fit.theta @ year(1)[0].features + 1e-6

    start.write_text("work[n0,d0,early] 1\nwork[n0,d0,late] 1\n")
    with pytest.raises(ov.InputError, match=r"start\.sol: A start must be feasible"):
        fit.predict(model, features=features, start=start)


def test_a_local_search_with_no_model_gives_its_own_neighbours():
    rng, true, cases = np.random.default_rng(0), np.array([1.0, 3.0, 0.5]), []
    for _ in range(6):
        table, chosen = rng.random((80, 5, 3)), np.arange(80)
        picks = (table @ true + 0.2 * rng.gumbel(size=(80, 5)) * -1).argmin(axis=1)
        features = table[chosen, picks].sum(axis=0)
        neighbours = (features + table - table[chosen, picks][:, None]).reshape(-1, 3)
        search = ov.Oracle(lambda theta: pytest.fail("No solve is needed."), 3, exact=False)
        cases.append(ov.Observation(search, features, neighbours=neighbours))
    fit = ov.fit(cases)
    assert fit.verdict == "inconsistent"
    assert fit.theta / fit.theta[0] == pytest.approx(true, rel=0.2)


def test_a_neighbour_that_breaks_a_rule_is_refused():
    broken = roster(0).copy()
    broken[month(0).columns[0, 0]] = 1
    with pytest.raises(ov.InputError, match=r"In neighbour 0: .*\[n0,d0"):
        ov.Observation(month(0).problem, roster(0), neighbours=[broken])
