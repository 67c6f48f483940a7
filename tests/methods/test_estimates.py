import itertools

import numpy as np
import pytest
from noise import (
    PLANTED,
    best,
    cosine,
    log_likelihood,
    logit_choices,
    observed,
    textbook_logit,
    with_outliers,
)
from scipy.optimize import approx_fprime, linprog, minimize
from scipy.special import softmax

import obverse as ov


def assignment(rng):
    return ov.Assignment(rng.random((5, 5, 4)))


def milp(rng):
    sizes = rng.integers(1, 20, (2, 12))
    options = {"upper": 1, "integer": True, "features": rng.normal(size=(4, 12)), "sense": "max"}
    return ov.Milp(sizes, row_upper=sizes.sum(axis=1) // 2, **options)


def black_box(rng):
    points = rng.normal(size=(30, 4))
    return ov.Oracle(lambda theta: points[(points @ theta).argmin()], 4)


def route(rng):
    pairs = [(k, k + step) for k in range(14) for step in (1, 2, 3) if k + step < 15]
    tail, head = np.transpose(pairs)
    return ov.Network(tail, head, rng.random((len(tail), 4)) ** 2).route(0, 14)


KINDS = [
    assignment,
    milp,
    black_box,
    route,
    lambda rng: ov.Choice(rng.normal(size=(20, 4))),
    lambda rng: ov.Knapsack(rng.integers(1, 9, 12), 20, features=rng.normal(size=(12, 4))),
    lambda rng: ov.SpanningTree(*np.triu_indices(6, 1), rng.random((15, 4))),
    lambda rng: ov.SingleMachine(
        rng.uniform(1, 5, 6), rng.uniform(0, 3, 6), rng.random((6, 4)) ** 3
    ),
]


@pytest.mark.parametrize("make", KINDS)
def test_default_sees_through_outliers_on_every_kind_of_problem(make):
    study, unrelated = with_outliers(make, 0, 80)
    fit = ov.fit(study)
    assert fit.verdict == "inconsistent"
    assert cosine(fit.theta, np.abs(PLANTED)) > 0.995
    chances = np.array([case.outlier for case in fit.cases])
    assert chances[unrelated].mean() > 5 * chances[~unrelated].mean()
    afresh = ov.verify(fit).cases
    assert list(fit.cases.statuses) == list(afresh.statuses)
    assert fit.cases.gaps == pytest.approx(afresh.gaps, abs=1e-6)
    for case in fit.cases:
        if case.status == "beaten":
            assert abs(case.rival @ fit.theta) == pytest.approx(case.gap, abs=1e-6)


@pytest.mark.parametrize("units", [[100, 1, 1, 1], [1e-6, 1e5, 3, 1]])
def test_default_is_free_of_units(units):
    tables = np.random.default_rng(1).random((60, 5, 5, 4))
    rng = np.random.default_rng(2)
    taken = [best(ov.Assignment(t), PLANTED + 0.4 * rng.normal(size=4)) for t in tables]
    plain, other = (
        ov.fit(map(ov.Observation, map(ov.Assignment, tables * scale), taken, strict=True)).theta
        * scale
        for scale in (np.ones(4), np.array(units))
    )
    assert plain / np.linalg.norm(plain) == pytest.approx(other / np.linalg.norm(other), abs=1e-6)


@pytest.mark.parametrize("method", ["auto", "logit"])
def test_a_feature_seen_once_does_not_run_away(method):
    features, chosen = logit_choices(0)
    features[:, :, 3] = 0
    features[7, chosen[7], 3] = 1
    theta = ov.fit(observed(features, chosen), method=method).theta
    assert 0 < theta[3] < 1.5 * np.abs(theta[:3]).max()


@pytest.mark.parametrize("seed", range(3))
def test_logit_is_the_textbook_one(seed):
    features, chosen = logit_choices(seed)
    features[::5, 0] = features[::5, 1]
    fit = ov.fit(observed(features * [1, 100, 1, 1], chosen), method="logit")
    theta = textbook_logit(features, chosen)
    assert (fit.verdict, fit.anchor) == ("inconsistent", None)
    assert fit.theta * [1, 100, 1, 1] == pytest.approx(theta, abs=1e-4)
    assert fit.log_likelihood == pytest.approx(log_likelihood(theta, features, chosen), abs=1e-6)

    def slope(theta):
        return np.einsum("nk,nkd->d", softmax(features @ theta, axis=1), features)

    errors = np.sqrt(np.diag(np.linalg.inv(approx_fprime(theta, slope))))
    assert list(fit.standard_errors.values()) == pytest.approx(errors / [1, 100, 1, 1], rel=1e-3)


def test_logit_with_a_fixed_weight_gives_ratios_and_their_errors():
    features, chosen = logit_choices(0, 2000)
    fits = [
        ov.fit(observed(*logit_choices(s, 400)), fixed={"c": 2}, method="logit") for s in range(150)
    ]
    stated = np.mean([list(fit.standard_errors.values()) for fit in fits], axis=0)
    assert stated == pytest.approx(np.std([fit.theta for fit in fits], axis=0), rel=0.2)
    fit, theta = (
        ov.fit(observed(features, chosen), fixed={"c": 2}, method="logit"),
        textbook_logit(features, chosen),
    )
    assert fit.theta == pytest.approx(2 * theta / theta[2], abs=1e-4)


def test_logit_says_which_weights_the_data_cannot_tell_apart():
    features, chosen = logit_choices(0)
    features[:, :, 3] = 2 * features[:, :, 0]
    fit = ov.fit(observed(features, chosen), method="logit")
    assert [np.isinf(error) for error in fit.standard_errors.values()] == [True, False, False, True]
    best_three = textbook_logit(features[:, :, :3], chosen)
    assert fit.log_likelihood == pytest.approx(
        log_likelihood(best_three, features[:, :, :3], chosen)
    )


def test_logit_under_rules_is_the_constrained_optimum():
    features, chosen = logit_choices(3)
    fit = ov.fit(observed(features, chosen), ["nonnegative", "d >= a", "c = 3 * a"], method="logit")
    rules = [
        {"type": "ineq", "fun": lambda t: t[3] - t[0]},
        {"type": "eq", "fun": lambda t: t[2] - 3 * t[0]},
    ]
    expected = textbook_logit(features, chosen, bounds=[(0, None)] * 4, constraints=rules)
    assert fit.theta == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("method", ["auto", "logit", "max-margin", "suboptimality"])
def test_a_case_of_weight_three_counts_as_three(method):
    features, chosen = logit_choices(4, 60)
    weights = np.where(np.arange(60) < 20, 3, 1)
    # Signs alone, so that the features' typical sizes do not depend on the repeats.
    features = 1.0 * (features > 0)
    repeated = np.repeat(np.arange(60), weights)
    one = ov.fit(observed(features, chosen, weights=weights), method=method)
    other = ov.fit(observed(features[repeated], chosen[repeated]), method=method)
    assert cosine(one.theta, other.theta) > 0.9999


def test_suboptimality_reaches_the_optimum_of_its_linear_program():
    features, chosen = logit_choices(5, 80, sharpness=3)
    features[:, :, 1] *= -20
    change = features - features[np.arange(80), chosen][:, None]
    A = np.hstack([change.reshape(-1, 4), -np.repeat(np.eye(80), 4, axis=0)])
    total = [np.append(np.ones(4), np.zeros(80))]
    least = linprog(np.append(np.zeros(4), np.ones(80)), A, np.zeros(320), total, [1]).fun
    fit = ov.fit(observed(features, chosen), "nonnegative", method="suboptimality")
    assert fit.cases.gaps.sum() / fit.theta.sum() == pytest.approx(least, rel=1e-3)


def test_max_margin_reaches_the_optimum_of_its_quadratic_program():
    features, chosen = logit_choices(6, 25, 3, sharpness=2)
    change = features[np.arange(25), chosen][:, None] - features
    sizes = np.sqrt((change**2).sum(axis=(0, 1)) / 50)
    rows = change / sizes

    def slack(v):
        return (v[4:, None] + rows @ v[:4] - np.linalg.norm(rows, axis=2)).ravel()

    rule = {"type": "ineq", "fun": slack}
    u = minimize(lambda v: v[:4] @ v[:4] / 2 + v[4:].sum(), np.zeros(29), constraints=rule).x[:4]
    assert cosine(ov.fit(observed(features, chosen), method="max-margin").theta, u / sizes) > 0.9999


@pytest.mark.parametrize("method", ["logit", "suboptimality"])
@pytest.mark.parametrize("make", [KINDS[0], KINDS[4]])
def test_named_losses_are_exact_on_clean_data(method, make):
    fit = ov.fit(with_outliers(make, 1, 25, share=0)[0], method=method)
    assert fit.verdict == "exact" and ov.verify(fit).passed


def shifts(seed, cases, preference, as_black_box):
    """Unmet demand is always 0. Among the plans with none, `preference` is heeded, with noise."""
    rng, study = np.random.default_rng(seed), []
    for _ in range(cases):
        plans = np.column_stack(
            [np.arange(12) % 2 * rng.uniform(0.01, 1), rng.normal(size=(12, 2))]
        )
        taken = 2 * (plans[::2, 1:] @ preference - rng.gumbel(size=6)).argmin()
        if as_black_box:
            problem = ov.Oracle(lambda theta, p=plans: p[(p @ theta).argmin()], 3)
            study.append(ov.Observation(problem, plans[taken]))
        else:
            study.append(ov.Observation(ov.Choice(plans, sense="min"), taken))
    return study


@pytest.mark.parametrize("as_black_box", [False, True])
@pytest.mark.parametrize("allowed", ["any", "nonnegative"])
def test_a_feature_always_at_its_best_does_not_hide_the_others(as_black_box, allowed):
    fit = ov.fit(shifts(0, 100, np.array([3.0, 1]), as_black_box), allowed)
    assert (fit.verdict, fit.dominant) == ("inconsistent", ("f0",))
    assert fit.theta[0] > 100 * fit.theta[1] and 2 < fit.theta[1] / fit.theta[2] < 4.5
    assert all(case.rival[0] == 0 for case in fit.cases if case.status == "beaten")
    assert "Always at its best: f0" in str(fit)


@pytest.mark.parametrize("known", [{"fixed": {"f0": 500}}, {"allowed": ["f0 >= 500"]}])
def test_a_feature_always_at_its_best_may_set_the_scale(known):
    fit = ov.fit(shifts(0, 100, np.array([3.0, 1]), False), **known)
    assert (fit.dominant, fit.weights["f0"]) == (("f0",), pytest.approx(500))
    assert 2 < fit.theta[1] / fit.theta[2] < 4.5


@pytest.mark.parametrize("as_black_box", [False, True])
def test_ties_taken_at_random_stay_tied(as_black_box):
    fits = [ov.fit(shifts(seed, 40, np.zeros(2), as_black_box)) for seed in range(40)]
    assert sum(fit.verdict == "tied" for fit in fits) >= 38


def test_plans_within_a_share_of_optimal():
    rng = np.random.default_rng(0)
    orders, study, menus = np.array(list(itertools.permutations(range(5)))), [], []
    for _ in range(40):
        table = rng.random((5, 5, 4))
        menus.append(table[np.arange(5), orders].sum(axis=1))
        costs = menus[-1] @ np.abs(PLANTED)
        taken = rng.choice(np.flatnonzero(costs * 0.95 <= costs.min()))
        study.append(ov.Observation(ov.Assignment(table), orders[taken]))

    def widest(fit):
        taken = np.array([case.features for case in study]) @ fit.theta
        return (1 - (np.array(menus) @ fit.theta).min(axis=1) / taken).max()

    assert widest(ov.fit(study)) > 0.05
    fit = ov.fit(study, within=0.05)
    assert widest(fit) <= 0.05 and fit.to_dict()["widest_gap"] == pytest.approx(widest(fit))
    assert "proved within 5% of optimal" in str(fit)
    assert "No weights were found" in str(ov.fit(study, within=0.001))


def test_an_estimate_survives_saving(tmp_path):
    for method in ("auto", "logit"):
        fit = ov.fit(observed(*logit_choices(0, 40)), ["a >= d"], method=method)
        assert fit.conflict
        fit.save(tmp_path / "fit.json")
        again = ov.load(tmp_path / "fit.json")
        assert (again.to_dict(), str(again), again.conflict) == (
            fit.to_dict(),
            str(fit),
            fit.conflict,
        )
        assert again.record.allowed == fit.record.allowed


def test_models_that_are_never_closed_still_give_weights_and_gaps(monkeypatch):
    from obverse.problems.milp import proof as proving
    from obverse.solvers.model import Result

    take = proving._take

    def cut_short(*arguments):
        result = take(*arguments)
        return Result("time", result.x, result.bound - 0.02 * abs(result.bound) - 1, result.work)

    study = with_outliers(milp, 3, 40, share=0)[0]
    noisy = with_outliers(milp, 3, 40)[0]
    monkeypatch.setattr(proving, "_take", cut_short)
    for cases, verdict in ((study, "stopped"), (noisy, "inconsistent")):
        fit = ov.fit(cases, solve_limit=60)
        assert fit.verdict == verdict and "reproduced" not in fit.cases.statuses
        assert cosine(fit.theta, np.abs(PLANTED)) > 0.99
        assert np.isfinite(fit.cases.gaps).all()
        assert (fit.cases.gaps >= ov.verify(fit).cases.gaps).all()


@pytest.mark.parametrize("form", ["assignment", "milp", "oracle"])
def test_big_plans_that_are_never_optimal(form):
    rng, study, n = np.random.default_rng(0), [], 12
    A = np.vstack([np.kron(np.eye(n), np.ones(n)), np.kron(np.ones(n), np.eye(n))])
    for table in rng.random((40, n, n, 4)):
        problem = ov.Assignment(table)
        plan = best(problem, PLANTED)
        for pair in (rng.choice(n, 2, replace=False) for _ in range(3)):
            plan[pair] = plan[pair[::-1]]
        if form == "milp":
            problem, plan = ov.Milp(A, 1, 1, 0, 1, True, problem.table.T), problem.usage(plan)
        elif form == "oracle":
            solve = lambda theta, p=problem: p.plan(best(p, theta)).features  # noqa: E731
            problem, plan = ov.Oracle(solve, 4), problem.plan(plan).features
        study.append(ov.Observation(problem, plan))
    fit = ov.fit(study)
    assert fit.cases.statuses.count("beaten") > 35 and cosine(fit.theta, PLANTED) > 0.985


def test_suboptimality_does_not_hide_in_collinear_features():
    features, chosen = logit_choices(0, sharpness=2)
    features[:, :, 3] = 2 * features[:, :, 0]
    theta = ov.fit(observed(features, chosen), method="suboptimality").theta
    assert np.abs([theta[0] + 2 * theta[3], *theta[1:3]]).max() > 0.3


def test_a_fixed_weight_of_the_wrong_sign_is_pointed_out():
    study = observed(*logit_choices(0))
    assert ["signs right" in str(ov.fit(study, fixed={"a": a})) for a in (1, -1)] == [False, True]
