import json
from itertools import islice

import numpy as np
import pytest
from noise import NAMES, PLANTED, best, cosine

import obverse as ov

POSITIVE = np.abs(PLANTED)
METHODS = ["auto", "psgd", "mwu", "ons", "metagrad", "ellipsoid", "centroid"]


def days(seed, theta=POSITIVE, wrong=0.0, units=1.0):
    rng = np.random.default_rng(seed)
    while True:
        problem = ov.Assignment(rng.random((5, 5, 4)) * units, NAMES)
        plan = rng.permutation(5) if rng.random() < wrong else best(problem, theta / units)
        yield ov.Observation(problem, plan)


def taught(learner, cases, rounds):
    for case in islice(cases, rounds):
        learner.recommend(case.problem)
        learner.update(case)
    return learner


def learner_for(method, **options):
    return ov.online.Learner(
        4, "nonnegative" if method == "mwu" else "any", method=method, **options
    )


@pytest.mark.parametrize("method", METHODS)
def test_each_method_learns_and_counts_its_own_regret(method):
    learner, mistakes, regret = learner_for(method), 0, 0.0
    for case in islice(days(0), 150):
        plan = learner.recommend(case.problem)
        mistakes += not np.array_equal(plan.decision, case.decision)
        regret += learner.theta @ (case.features - plan.features)
        learner.update(case)
    assert (learner.rounds, learner.mistakes) == (150, mistakes)
    assert learner.regret == pytest.approx(regret) and cosine(learner.theta, POSITIVE) > 0.97


def test_the_default_makes_the_fewest_mistakes():
    own, *others = (taught(learner_for(m), days(1), 300).mistakes for m in ("auto", "psgd", "ons"))
    assert own <= min(others) / 2


@pytest.mark.parametrize("method", METHODS)
def test_a_reloaded_learner_goes_on_identically(method, tmp_path):
    cases, path = list(islice(days(2, wrong=0.1), 70)), tmp_path / "learner.json"
    whole, pieced = taught(learner_for(method, seed=3), cases, 70), learner_for(method, seed=3)
    for start in range(0, 70, 14):
        pieced.save(path)
        pieced = taught(ov.online.Learner.load(path), cases[start:], 14)
    assert (pieced.weights, pieced.regret, repr(pieced)) == (
        whole.weights,
        whole.regret,
        repr(whole),
    )


def test_wrong_corrections_and_drift():
    learner = taught(ov.online.Learner(4), days(3, wrong=0.1), 200)
    assert cosine(learner.theta, POSITIVE) > 0.999
    taught(learner, days(4, PLANTED[::-1], wrong=0.1), 70)
    assert cosine(learner.theta, PLANTED[::-1]) > 0.99


def test_units_do_not_matter_for_long():
    units = np.array([1e4, 1, 1e-3, 1])
    learner = taught(ov.online.Learner(4), days(5, units=units), 150)
    assert learner.mistakes < 25 and cosine(learner.theta * units, POSITIVE) > 0.999


@pytest.mark.parametrize("wrong", [0, 0.1])
def test_memory_is_bounded(wrong, tmp_path):
    taught(ov.online.Learner(4, memory=20), days(6, wrong=wrong), 300).save(
        tmp_path / "learner.json"
    )
    kept = json.loads((tmp_path / "learner.json").read_text())["state"]["case"]["values"]
    assert len(set(kept)) <= 20 + 10


@pytest.mark.parametrize("wrong", [0, 0.1])
def test_a_start_from_a_saved_fit_saves_the_first_mistakes(wrong, tmp_path):
    ov.fit(islice(days(7, PLANTED, wrong), 150)).save(tmp_path / "fit.json")
    warm = taught(ov.online.Learner(start=tmp_path / "fit.json"), days(8, PLANTED), 40)
    assert 3 * warm.mistakes <= taught(ov.online.Learner(4), days(8, PLANTED), 40).mistakes


def test_rules_fixed_weights_and_comparisons():
    learner, rng = ov.online.Learner(4, ["d >= 0.5"], fixed={"c": 2}), np.random.default_rng(0)
    for case in islice(days(9), 200):
        plans = sorted(
            (rng.permutation(5) for _ in range(2)),
            key=lambda plan: case.problem.plan(plan).features @ POSITIVE,
        )
        learner.update(ov.Observation(case.problem, plans[0], rejected=plans[1:]))
    assert learner.weights["c"] == 2 and learner.weights["d"] >= 0.5
    assert cosine(learner.theta, POSITIVE) > 0.98


@pytest.mark.parametrize("method", ["auto", "psgd"])
def test_links_never_get_a_negative_cost(method):
    rng, learner = np.random.default_rng(0), learner_for(method)
    for _ in range(40):
        roads = ov.Network([0, 0, 1, 1, 0], [1, 1, 2, 2, 2], rng.random((5, 4)) ** 3)
        learner.recommend(problem := roads.route(0, 2))
        assert (roads.features @ learner.theta >= -1e-9).all()
        learner.update(ov.Observation(problem, best(problem, POSITIVE)))


def test_refusals_leave_the_state_unchanged(tmp_path):
    learner, path, calls = taught(ov.online.Learner(4), days(0), 10), tmp_path / "l.json", []
    learner.save(path)
    before = path.read_text()

    def fails_later(theta):
        calls.append(theta)
        return np.ones(4) if len(calls) < 3 else np.full(4, np.nan)

    for make, message in [
        (lambda: ov.Observation(next(days(0)).problem, [0, 0, 1, 2, 3]), "more than once"),
        (lambda: ov.Observation(ov.Choice(np.eye(4), NAMES), 0), "maximises"),
        (lambda: ov.Observation(ov.Choice(np.eye(4), sense="min"), 0), "no weight for"),
        (lambda: ov.Observation(ov.Oracle(fails_later, feature_names=NAMES), np.zeros(4)), "nan"),
        (lambda: [1, 2], "Give an Observation"),
    ]:
        with pytest.raises(ov.InputError, match=message):
            learner.update(make())
    learner.save(path)
    assert path.read_text() == before


@pytest.mark.parametrize(
    ("old", "new"),
    [('"version":1', '"version":2'), ('"shape":[4]', '"shape":[5]'), ("cost", "x"), ("}}", "")],
)
def test_a_damaged_file_is_refused(old, new, tmp_path):
    taught(ov.online.Learner(4), days(0), 5).save(path := tmp_path / "l.json")
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(ov.InputError, match=r"l\.json"):
        ov.online.Learner.load(path)


def edited(method, path, edit, **options):
    """Save a taught learner, and change the JSON."""
    allowed = "nonnegative" if method in ("mwu", "upa") else "any"
    learner = ov.online.Learner(4, allowed, method=method, **options)
    taught(learner, days(0, wrong=0.5), 12).save(path)
    edit(saved := json.loads(path.read_text()))
    path.write_text(json.dumps(saved))
    return path


def setting(key, **fields):
    return lambda saved: saved["state"][key].update(fields)


def scaling(key, factors):
    def edit(saved):
        array = saved["state"][key]
        array["values"] = np.multiply(array["values"], factors).tolist()

    return edit


UNSOUND = "not one that a learner can reach"


@pytest.mark.parametrize(
    ("method", "edit", "cause"),
    [
        ("auto", lambda saved: saved["state"].pop("cost"), "no array 'cost'"),
        ("auto", lambda saved: saved.update(sense=None), "a state, but no features or no sense"),
        ("auto", lambda saved: saved.update(rounds=1), UNSOUND),
        ("auto", setting("ray", kind="int64"), "'ray' has the wrong kind or shape"),
        ("auto", scaling("cost", 1e200), "'cost' has a number beyond"),
        ("auto", scaling("cost", 1e-200), UNSOUND),
        ("auto", scaling("sizes", 0), UNSOUND),
        ("auto", setting("share", values=[2]), UNSOUND),
        ("auto", setting("weighted", shape=[2, 2], values=[1, 2, 1, 2]), UNSOUND),
        ("psgd", setting("steps", values=[-1]), UNSOUND),
        ("psgd", scaling("last", 0), UNSOUND),
        ("mwu", scaling("theta", -1), UNSOUND),
        ("upa", scaling("level", 0), UNSOUND),
        ("ons", setting("log_shares", shape=[]), "'log_shares' has the wrong kind or shape"),
        ("ons", scaling("metrics", 0), UNSOUND),
        ("metagrad", scaling("points", 1e100), UNSOUND),
        ("ellipsoid", scaling("frame", 1 + 1e-6), UNSOUND),
        ("centroid", scaling("points", 1e100), UNSOUND),
    ],
)
def test_a_state_that_would_break_an_update_is_refused_on_loading(method, edit, cause, tmp_path):
    with pytest.raises(ov.InputError, match=rf"l\.json.*damaged.*{cause}"):
        ov.online.Learner.load(edited(method, tmp_path / "l.json", edit))


def test_a_saved_cost_must_leave_the_fixed_weights_their_sign(tmp_path):
    path = edited("auto", tmp_path / "l.json", scaling("cost", [0, 1, 1, 1]), fixed={NAMES[0]: 2})
    with pytest.raises(ov.InputError, match=UNSOUND):
        ov.online.Learner.load(path)


def test_a_fixed_weight_may_be_too_slight_to_square_beside_the_others(tmp_path):
    def edit(saved):
        scaling("cost", [1e-100, 1e70, 1e70, 1e70])(saved)
        scaling("sizes", [1e50, 1, 1, 1])(saved)

    path = edited("auto", tmp_path / "l.json", edit, fixed={NAMES[0]: 2})
    assert np.isfinite(ov.online.Learner.load(path).theta).all()


def test_units_too_far_apart_for_a_rule_leave_the_fixed_weight_standing():
    learner = ov.online.Learner(2, ["b >= a"], fixed={"a": 2})
    with pytest.raises(ov.InputError, match="leave the fixed weights no room"):
        learner.update(ov.Observation(ov.Choice([[1, 1e20], [0, 0]], ["a", "b"]), 1))
    assert learner.rounds == 0


def noisy_choices(seed, count):
    rng = np.random.default_rng(seed)
    for table in rng.normal(size=(count, 6, 4)):
        utility = 2 * table @ PLANTED / np.linalg.norm(PLANTED) + rng.gumbel(size=6)
        yield ov.Observation(ov.Choice(table, NAMES), utility.argmax())


def test_the_last_case_of_a_fit_can_be_the_oldest_in_an_estimate():
    fit = ov.fit(list(islice(days(0), 1)), workers=1)
    assert (
        cosine(taught(ov.online.Learner(start=fit), days(1, wrong=0.3), 45).theta, POSITIVE) > 0.9
    )


def test_a_heavy_case_outweighs_light_ones_even_after_a_reload(tmp_path):
    problem, learner = ov.Choice([[1], [0]]), ov.online.Learner(1)
    learner.update(ov.Observation(problem, 0, weight=20))
    learner.save(tmp_path / "learner.json")
    learner = ov.online.Learner.load(tmp_path / "learner.json")
    assert taught(learner, [ov.Observation(problem, 1)] * 4, 4).theta[0] > 0


def test_the_weights_keep_to_the_rules_before_any_problem():
    weights = ov.online.Learner(
        feature_names=["a", "b"], allowed=["b <= 0"], fixed={"a": 3}
    ).weights
    assert weights["a"] == 3 and weights["b"] <= 0
    with pytest.raises(ov.InputError, match="list of names"):
        ov.online.Learner(2, feature_names=5)


def test_a_logit_start_is_held_until_the_pool_does_better(tmp_path):
    fit = ov.fit(list(noisy_choices(0, 200)), method="logit", workers=1)
    taught(ov.online.Learner(start=fit), noisy_choices(1, 2), 2).save(tmp_path / "learner.json")
    learner = ov.online.Learner.load(tmp_path / "learner.json")
    assert cosine(learner.theta, fit.theta) == pytest.approx(1)
    tables = np.random.default_rng(2).normal(size=(60, 6, 4))
    opposed = [ov.Observation(ov.Choice(t, NAMES), (t @ PLANTED).argmin()) for t in tables]
    assert cosine(taught(learner, opposed, 60).theta, -PLANTED) > 0.9


def test_free_variables_that_force_equal_weights_can_be_served():
    problems = [ov.Milp(A=[[1, 1]], row_lower=1 + i, lower=-np.inf, upper=np.inf) for i in range(5)]
    cases = [ov.Observation(problem, [1, i]) for i, problem in enumerate(problems)]
    assert taught(ov.online.Learner(2), cases, 5).theta == pytest.approx([0.5**0.5] * 2)
