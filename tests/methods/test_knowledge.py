"""Rules and comparisons: what users know beside the decisions."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from noise import NAMES, PLANTED, cosine, logit_choices, observed
from scipy.optimize import linear_sum_assignment, linprog

import obverse as ov
from obverse.core.weight_rules import WeightRules

CLEAN = logit_choices(0, 12, sharpness=1e9)
MARGINS = (CLEAN[0][np.arange(12), CLEAN[1]][:, None] - CLEAN[0]).reshape(-1, 4)
MARGINS = MARGINS[MARGINS.any(axis=1)]


@pytest.mark.parametrize(
    ("rule", "rows"),
    [
        ("x >= 2 * x[0,1]", [[1, -2, 0, 0]]),
        ("2x - x[0,1]/4 <= 1e1 - late fee", [[-2, 0.25, -1, -10]]),
        ("0.5 <= x<=3", [[1, 0, 0, 0.5], [-1, 0, 0, -3]]),
        ("-x = -late fee * 3", [[-1, 0, 3, 0], [1, 0, -3, 0]]),
    ],
)
def test_rules_are_read_as_written(rule, rows):
    parsed = WeightRules.parse([rule], ["x", "x[0,1]", "late fee"])
    assert np.column_stack([parsed.rows, parsed.bounds]).tolist() == rows


@given(st.lists(st.integers(-9, 9), min_size=5, max_size=5).filter(lambda c: any(c[:4])))
def test_a_written_rule_reads_back(c):
    rule = " + ".join(f"{k} * {name}" for k, name in zip(c, NAMES, strict=False)) + f" >= {c[4]}"
    parsed = WeightRules.parse([rule], NAMES)
    assert [*parsed.rows[0], *parsed.bounds] == c


@given(st.text("ab12.e+-*/<>= (", max_size=12))
def test_any_text_is_a_rule_or_a_refusal(rule):
    try:
        assert np.isfinite(WeightRules.parse([rule], NAMES).rows).all()
    except ov.InputError as error:
        assert rule in str(error)


@pytest.mark.parametrize(
    ("allowed", "fixed", "message"),
    [
        (["a >= 2", "c >= 0", "a <= 1"], None, "contradict each other: 'a >= 2' and 'a <= 1'"),
        (["a > b", "b > c", "d >= 0", "c > a"], None, "'a > b' and 'b > c' and 'c > a'"),
        (["nonnegative", "a <= -1"], None, "With nonnegative weights, this cannot hold"),
        (["a >= 2 * b", "b >= 1"], {"a": 1}, "With the fixed weights"),
        (["a >= bb"], None, "'bb' is not a feature"),
        (["a / b >= 2"], None, "must be linear"),
        (["a + b"], None, "there is no >="),
        (["a = 0", "b = 0", "c = 0", "d = 0"], None, "leave only 0"),
    ],
)
def test_bad_rules_are_named(allowed, fixed, message):
    with pytest.raises(ov.InputError, match=message):
        ov.fit(observed(*CLEAN), allowed, fixed)


@pytest.mark.parametrize("seed", range(40))
def test_rules_hold_and_the_verdict_agrees_with_a_linear_program(seed):
    rng = np.random.default_rng(seed)
    A = rng.integers(-2, 3, (3, 4))
    A[~A.any(axis=1), 0] = 1
    b = rng.integers(-3, 4, 3) * rng.integers(2, size=3)
    fixed = {"c": 2.0} if seed % 2 else None
    rules = [
        " + ".join(map("{} {}".format, row, NAMES, strict=True)) + f" >= {v}"
        for row, v in zip(A, b, strict=True)
    ]
    box = [(2, 2) if fixed and name == "c" else (None, None) for name in NAMES]
    if linprog(np.zeros(4), -A, -b, bounds=box).status == 2:
        with pytest.raises(ov.InputError):
            ov.fit(observed(*CLEAN), rules, fixed)
        return
    fit = ov.fit(observed(*CLEAN), rules, fixed)
    assert (A @ fit.theta >= b - 1e-9).all()
    rows = np.block([[-MARGINS, np.ones((len(MARGINS), 1))], [-A, np.zeros((3, 1))]])
    limits = np.append(np.zeros(len(MARGINS)), -b)
    margin = -linprog([0, 0, 0, 0, -1], rows, limits, bounds=[*box, (None, 1)]).fun
    assert (fit.verdict == "exact") == (margin > 1e-9) == ov.verify(fit).passed


def test_equal_weights_and_a_bound_on_an_unseen_feature():
    features = CLEAN[0] * [1, 1, 1, 0]
    fit = ov.fit(
        observed(features, (features @ PLANTED).argmax(axis=1)), {"c = 2 a", "3 <= d <= 4"}
    )
    assert fit.verdict == "exact" and 3 <= fit.weights["d"] <= 4
    assert fit.weights["c"] == pytest.approx(2 * fit.weights["a"], rel=1e-12)


def edits(cases):
    """Each edit is better than its proposal, and far from the best plan."""
    rng, study = np.random.default_rng(0), []
    for case in range(cases):
        problem = ov.Milp(
            upper=1, integer=True, features=rng.normal(size=(4, 30)) * (np.arange(30) > 0)
        )
        plans = sorted(rng.integers(2, size=(2, 30)), key=(PLANTED @ problem.features).dot)
        study.append(ov.Observation(problem, plans[0], f"week {case}", rejected=plans[1:]))
    return study


def test_comparisons_need_no_solves():
    study = edits(150)
    fit = ov.fit(study)
    assert (fit.verdict, fit.solves, fit.unexplained) == ("exact", 0, ())
    assert cosine(fit.theta, PLANTED) > 0.99 and ov.verify(fit).passed
    assert fit.score().matched == 1 and fit.score(weights=-PLANTED).matched == 0


def test_edits_that_no_feature_favours_are_listed():
    study = edits(30)
    problem, plan = study[0].problem, study[0].decision
    unseen = np.append(1 - plan[0], plan[1:])
    study.append(ov.Observation(problem, unseen, "odd", rejected=[plan]))
    study.append(ov.Observation(problem, plan, "untouched", rejected=[plan]))
    fit = ov.fit(study)
    assert fit.unexplained == ("odd",) and "no feature favours: odd" in str(fit)


def test_an_earlier_proof_does_not_carry_over_from_a_comparison():
    study = edits(5)
    claims = [ov.Observation(case.problem, case.decision) for case in study]
    assert ov.fit(claims, start=ov.fit(study)).verdict == "inconsistent"


@pytest.mark.parametrize("limit", [{"fixed": {"f0": -1}}, {"allowed": ["f0 <= -1"]}])
def test_weights_that_give_a_link_a_negative_cost_are_refused(limit):
    roads = ov.Network([0, 0], [1, 1], [[1, 0], [0, 1]])
    with pytest.raises(ov.InputError, match="negative cost"):
        ov.fit(roads.observe_many([[0]]), **limit)


@pytest.mark.parametrize(
    "arguments", [([[1]], 3), ([[10**400]],), (np.array([[1j]]),)], ids=["names", "huge", "complex"]
)
def test_odd_arrays_are_refused(arguments):
    with pytest.raises(ov.InputError):
        ov.Choice(*arguments)


def test_nearest_weights_can_be_saved(tmp_path):
    fit = ov.fit(observed(*CLEAN), today=dict.fromkeys(NAMES, 1), nearest=True)
    fit.save(tmp_path / "fit.json")
    assert fit.verdict == "exact" and ov.load(tmp_path / "fit.json").weights == fit.weights


@pytest.mark.parametrize("as_milp", [False, True])
@pytest.mark.parametrize(
    "known", [{"fixed": {"km": 1}}, {"allowed": ["km >= 1"]}, {"allowed": "nonnegative"}]
)
def test_a_limit_on_a_minor_weight_does_not_inflate_the_others(known, as_milp):
    """Rivals were once sought only with km above 0, which made the ratio 1,000 or more, not 6."""
    rng, study, names = np.random.default_rng(0), [], ["km", "minutes"]
    once = np.vstack([np.kron(np.eye(5), np.ones(5)), np.kron(np.ones(5), np.eye(5))])
    for _ in range(80):
        km = rng.uniform(1, 10, (5, 5))
        table = np.stack([km, km * rng.uniform(0.6, 1.4, (5, 5))], axis=-1)
        plan = linear_sum_assignment(table @ [1, 6] * np.exp(0.1 * rng.normal(size=(5, 5))))[1]
        if as_milp:
            features = table.reshape(25, 2).T
            day = ov.Milp(
                A=once,
                row_lower=1,
                row_upper=1,
                integer=True,
                features=features,
                feature_names=names,
            )
            study.append(ov.Observation(day, np.eye(5)[plan].ravel()))
        else:
            study.append(ov.Observation(ov.Assignment(table, names), plan))
    weights = ov.fit(study, **known).weights
    assert 1 < weights["minutes"] / weights["km"] < 36
