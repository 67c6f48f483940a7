"""Today's weights as the prior: where they come from, what they keep, and edits of their plans."""

import json
from functools import cache
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from noise import NAMES, PLANTED, cosine, logit_choices, observed
from scipy.optimize import linear_sum_assignment, minimize
from tool_models import BUILDERS, TRUE, Data

import obverse as ov
from obverse.cli import main
from obverse.studies.own_weights import own_weights

WARD = Path(__file__).parents[2] / "examples" / "ward" / "history"
CLEAN = logit_choices(0, 12, sharpness=1e9)
TODAY = {"a": 2, "b": 2, "c": 2, "uncovered": 10_000}
SHIFTS = ov.Milp(
    A=[[1, 1, 1]],
    row_lower=3,
    row_upper=3,
    upper=3,
    integer=True,
    variable_names=["overtime", "agency", "uncovered"],
)
RATES = {"overtime": 50, "agency": 80, "uncovered": 10_000}


@cache
def assignments(noise):
    """The planner's weights are 1, 3 and 2, and every plan avoids the fourth feature."""
    rng, study = np.random.default_rng(0), []
    for _ in range(40):
        table = rng.random((5, 5, 4))
        table[..., 3] = (rng.random((5, 5)) < 0.2) * (1 - np.eye(5))
        costs = table @ [1, 3, 2, 1e4] + noise * rng.normal(size=(5, 5))
        day = ov.Assignment(table, list(TODAY))
        study.append(ov.Observation(day, linear_sum_assignment(costs)[1]))
    return study


@pytest.mark.parametrize("nearest", [False, True])
def test_todays_weights_come_back_if_they_fit(nearest):
    today = dict(zip(NAMES, 7 * PLANTED, strict=True))
    fit = ov.fit(observed(*CLEAN), today=today, nearest=nearest)
    assert (fit.verdict, fit.weights) == ("exact", today)


@pytest.mark.parametrize("today", [[10, -40, 15, 9], [3, -1, 1, 1], [100, -1, 0.01, 1]])
def test_nearest_weights_have_the_least_squared_log_ratios(today):
    margins = (CLEAN[0][np.arange(12), CLEAN[1]][:, None] - CLEAN[0]).reshape(-1, 4)
    rule = {"type": "ineq", "fun": lambda z: margins @ (today * np.exp(z))}
    least = minimize(lambda z: z @ z, np.log(PLANTED / today), constraints=rule, tol=1e-10).fun
    fit = ov.fit(observed(*CLEAN), today=dict(zip(NAMES, today, strict=True)), nearest=True)
    assert fit.verdict == "exact" and ov.verify(fit).passed
    assert least <= (np.log(fit.theta / today) ** 2).sum() <= 1.02 * least


@pytest.mark.parametrize("sharpness", [1e9, 2])
def test_a_sign_turns_if_the_data_say_so(sharpness):
    fit = ov.fit(
        observed(*logit_choices(0, 300, sharpness=sharpness)), today=dict.fromkeys(NAMES, 1)
    )
    assert cosine(fit.theta, PLANTED) > 0.99


@pytest.mark.parametrize(("noise", "loss"), [(0, None), (0.3, "mixture"), (3, "perturbed")])
@pytest.mark.parametrize(
    "known", [{}, {"nearest": True}, {"fixed": {"a": 2}}, {"allowed": "nonnegative"}]
)
@pytest.mark.parametrize("penalty", [1e4, 1e7])
def test_an_untested_penalty_stays(noise, loss, known, penalty):
    fit = ov.fit(assignments(noise), today=TODAY | {"uncovered": penalty}, **known)
    assert fit.verdict == ("inconsistent" if noise else "exact")
    assert loss is None or fit.record.estimate.loss == loss
    assert fit.weights["uncovered"] == pytest.approx(penalty, rel=2e-3)
    assert cosine(fit.theta[:3], np.array([1, 3, 2])) > (0.99 if noise < 1 else 0.8)


@pytest.mark.parametrize("method", ["logit", "max-margin"])
def test_a_named_loss_keeps_an_untested_penalty_in_proportion(method):
    theta = ov.fit(assignments(0.3), today=TODAY, method=method).theta
    assert theta[3] / theta[:3].prod() ** (1 / 3) == pytest.approx(5000, rel=0.01)


def test_an_untested_penalty_stays_in_a_tie():
    offer = ov.Choice(np.eye(3), feature_names=list(RATES), sense="min")
    fit = ov.fit([ov.Observation(offer, 0), ov.Observation(offer, 1)], today=RATES)
    assert fit.verdict == "tied"
    assert fit.theta == pytest.approx([4000**0.5, 4000**0.5, 10_000], rel=1e-3)


@pytest.mark.parametrize("known", [{}, {"nearest": True}, {"allowed": "nonnegative"}])
def test_an_edit_leaves_a_huge_penalty_alone(known):
    """It once became 0, and the next plan staffed nobody."""
    fit = ov.fit([ov.Observation(SHIFTS, [2, 1, 0], rejected=[[3, 0, 0]])], today=RATES, **known)
    assert fit.verdict == "exact" and 30 < fit.weights["agency"] < fit.weights["overtime"] < 130
    assert fit.weights["uncovered"] == pytest.approx(10_000, rel=1e-3)
    assert fit.predict(SHIFTS).values["uncovered"] == 0


def test_the_fit_to_the_cases_not_held_out_has_the_prior():
    study, today = observed(*CLEAN)[:4], dict(zip(NAMES, PLANTED, strict=True))
    assert ov.fit(study, today=today, holdout=0.75).holdout.learned.matched == 1


def test_a_fit_with_no_time_returns_todays_weights():
    assert ov.fit(assignments(0.3), today=TODAY, time_limit=0).weights == TODAY


def test_a_table_and_a_saved_fit_serve_as_a_mapping_does(tmp_path):
    fit = ov.fit(assignments(0), today=TODAY)
    (table := tmp_path / "today.csv").write_text("Feature;Weight\nuncovered;1e4\na;2,0\nb;2\nc;2\n")
    assert ov.fit(assignments(0), today=table).weights == fit.weights
    fit.save(saved := tmp_path / "fit.json")
    assert ov.fit(assignments(0), today=str(saved)).weights == fit.weights
    assert "Today's weights were the prior" in str(ov.load(saved))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,1\na,2", "line 3: 'a' has a weight already"),
        ("a,1\nb,", "line 3: the weight of 'b' is blank"),
        ("a,much", "line 2"),
        ("uncoverd,1", "today.csv sets 'uncoverd'.*'uncovered'"),
        ("a,0", "only weights of 0"),
    ],
)
def test_a_bad_table_is_refused(tmp_path, rows, message):
    (table := tmp_path / "today.csv").write_text(f"feature,weight\n{rows}\n")
    with pytest.raises(ov.InputError, match=message):
        ov.fit(assignments(0), today=table)


def small_study(folder, *objectives):
    for case, objective in enumerate(objectives):
        model = f"Minimize\n obj: {objective}\nSubject To\n c: x + y + z = 1\nBinary\n x y z\nEnd\n"
        (folder / f"{case}.lp").write_text(model)
        (folder / f"{case}.sol").write_text("x 1\n")
    (folder / "features.csv").write_text("feature,variable,coefficient\np,x,1\np,y,2\nq,y,1\n")
    return folder


def test_the_command_takes_the_models_objective_a_file_or_names(tmp_path):
    (study := tmp_path / "study").mkdir()
    small_study(study, "- 3 x - 1.5 y")
    (table := tmp_path / "today.csv").write_text("feature,weight\np,-3\nq,4.5\n")

    def run(*options):
        return CliRunner().invoke(main, ["fit", str(study), "--json", "--today", *options])

    for options in (["model"], [str(table)], ["p=-3", "--today", "q=4.5"]):
        assert json.loads(run(*options).stdout)["weights"] == {"p": -3, "q": 4.5}
    assert "one file" in run("model", "--today", "p=1").stderr
    assert "overwrite an input" in run(str(table), "--out", str(table)).stderr


@pytest.mark.parametrize(
    ("objectives", "message"),
    [
        (["x + 2 y", "3 x + 2 y"], "cannot express.*'x' has the coefficient"),
        (["0 x"], "objectives are empty"),
    ],
)
def test_an_objective_that_the_features_cannot_express_is_refused(tmp_path, objectives, message):
    with pytest.raises(ov.InputError, match=message):
        ov.fit(small_study(tmp_path, *objectives), today="model")


def test_the_models_objective_needs_models():
    assert set(own_weights(ov.read_study(WARD)).values()) == {1}
    with pytest.raises(ov.InputError, match="objective"):
        ov.fit(assignments(0), today="model")


@pytest.mark.parametrize("tool", BUILDERS)
def test_every_tool_gives_its_objective(tool):
    built = BUILDERS[tool](data := Data.drawn(0))
    pairs = zip(map(float, TRUE), built.features.values(), strict=True)
    objective, model = sum(weight * feature for weight, feature in pairs), built.model
    if tool == "cvxpy":
        model = type(model)(type(model.objective)(objective), model.constraints)
    elif tool == "linopy":
        built.solve(objective - objective.const)
    else:
        built.solve(objective)
    decision = list(zip((built.x, built.over), data.best(TRUE), strict=False))
    case = ov.observe(model, built.features, decision)
    assert list(own_weights([case]).values()) == pytest.approx(TRUE)
    fewer = dict(list(built.features.items())[:1])
    with pytest.raises(ov.InputError, match="cannot express"):
        own_weights([ov.observe(model, fewer, decision)])


def picks(editor, solver, cases=30):
    """Take 4 of 12 items. The editor makes the best of the swaps in the solver's pick, if any."""
    rng, study = np.random.default_rng(1), []
    for _ in range(cases):
        features = rng.random((3, 12))
        problem = ov.Milp(np.ones((1, 12)), 4, 4, upper=1, integer=True, features=features)
        proposal = 1.0 * np.isin(np.arange(12), np.argsort(solver @ features)[:4])
        plans = [proposal.copy() for _ in range(67)]
        for plan, (i, j) in zip(plans[1:], combinations(range(12), 2), strict=True):
            plan[[i, j]] = plan[[j, i]]
        edit = min(plans, key=(editor @ features).dot)
        study.append(ov.Observation(problem, edit, rejected=[proposal]))
    return study


def test_edits_alone_give_the_editors_penalties():
    """The fit was once a direction, in which the last penalty was negative."""
    editor = np.array([3, 2, 1])
    fit = ov.fit(picks(editor, np.array([1, 1, 3])))
    assert fit.verdict == "exact" and cosine(fit.theta, editor) > 0.97
    assert fit.theta[0] > fit.theta[1] > fit.theta[2] > 0
    assert "learned first" in str(fit)


def test_an_odd_edit_makes_no_penalty_negative():
    edit = ov.Observation(SHIFTS, [2, 1, 0], rejected=[[3, 0, 0]])
    more = ov.Milp(upper=3, integer=[True] * 3, variable_names=list(RATES))
    fit = ov.fit([edit, ov.Observation(more, [0, 1, 0], rejected=[[0, 0, 0]])], today=RATES)
    assert fit.verdict == "inconsistent" and fit.theta.min() > 10


def test_the_worst_alternative_is_not_taken_for_a_proposal():
    offers = np.random.default_rng(0).normal(size=(60, 4, 4))
    study = [
        ov.Observation(ov.Choice(offer, sense="min"), scores.argmin(), rejected=[scores.argmax()])
        for offer, scores in zip(offers, offers @ PLANTED, strict=True)
    ]
    fit = ov.fit(study)
    assert fit.verdict == "exact" and cosine(fit.theta, PLANTED) > 0.8
    assert "only a direction" in str(fit)


def random_study(seed):
    rng = np.random.default_rng(seed)
    size, count = rng.integers(2, 5), rng.integers(1, 7)
    names, planted = list("abcd"[:size]), rng.integers(-1, 4, size)
    offers = rng.integers(-2, 3, (count, 3, size)) * (rng.random(size) < 0.9)
    scores = offers @ planted + (seed % 3 == 0) * 3 * rng.normal(size=(count, 3))
    study = [
        ov.Observation(ov.Choice(offer, feature_names=names), row)
        for offer, row in zip(offers, scores.argmax(axis=1), strict=True)
    ]
    today = rng.choice([-1, 0, 1, 1, 1], size) * 10 ** rng.uniform(-2, 2, size)
    today[0] = today[0] or 1
    known = [{}, {"allowed": "nonnegative"}, {"fixed": {"a": 2}}, {"allowed": ["a >= b", "b >= 1"]}]
    return study, dict(zip(names, today, strict=True)), known[seed % 4]


@pytest.mark.parametrize("seed", range(60))
def test_the_prior_never_changes_whether_weights_are_exact(seed):
    study, today, known = random_study(seed)
    plain, fit = ov.fit(study, **known), ov.fit(study, today=today, nearest=seed % 5 == 0, **known)
    assert (fit.verdict == "exact") == (plain.verdict == "exact")
    assert fit.verdict != "exact" or ov.verify(fit).passed
    assert fit.verdict != "stopped" and np.isfinite(fit.theta).all()
    if known.get("allowed") == "nonnegative":
        assert fit.theta.min() >= 0
    elif "allowed" in known:
        assert fit.weights["a"] + 1e-9 >= fit.weights["b"] >= 1 - 1e-9
