import itertools

import numpy as np
import pytest
from enumeration import Listed, random_study

import obverse as ov

FORMS = ("as_oracles", "as_milps", "as_choices")


def check(study, fit, expected):
    assert fit.verdict == expected
    actual = study.statuses(fit.theta)
    assert [case.status for case in fit.cases] == actual
    assert ("beaten" in actual) == (expected == "inconsistent")
    assert fit.theta.any()


@pytest.mark.parametrize("form", [*FORMS, "highs"])
@pytest.mark.parametrize("seed", [*range(100), 1752, 2139])
def test_verdicts_agree_with_enumeration_in_any_units(seed, form):
    solver, form = (None, form) if form in FORMS else (form, "as_milps")
    study = random_study(seed)
    nonnegative = seed % 3 == 0
    expected = study.verdict(nonnegative)
    if seed % 2:
        d = study.sets[0].shape[1]
        study = study.scaled(10.0 ** np.random.default_rng(seed).integers(-6, 8, d))
    allowed = "nonnegative" if nonnegative else "any"
    fit = ov.fit(getattr(study, form)(), allowed=allowed, workers=1, seed=seed, solver=solver)
    check(study, fit, expected)
    assert set(fit.cases.solvers) == {solver or ("dense" if form == "as_milps" else "own")}
    assert not nonnegative or (fit.theta >= 0).all()
    assert abs(fit.weights[fit.anchor]) == 1


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("seed", range(100))
def test_verdicts_with_fixed_weights(seed, form):
    study, rng = random_study(seed), np.random.default_rng(seed)
    d = study.sets[0].shape[1]
    fixed = {0: float(rng.choice([-1, 2]))}
    if d > 1 and seed % 2:
        fixed[1] = float(rng.integers(-1, 2))
    named = {f"f{j}": value for j, value in fixed.items()}
    fit = ov.fit(getattr(study, form)(), fixed=named, workers=1)
    expected = study.verdict(fixed=fixed)
    assert fit.verdict == expected
    assert {name: fit.weights[name] for name in named} == named
    assert [case.status for case in fit.cases] == study.statuses(fit.theta)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("gap", [s * 10.0**-k for k in (2, 4, 6, 7, 8) for s in (1, -1)] + [0])
def test_near_ties(gap, form):
    sets = [np.array([[0, 0], [1, -1], [5, 5.0]]), np.array([[0, 0], [-1, 1 + gap], [5, 5]])]
    study = Listed(sets, [0, 0])
    check(study, ov.fit(getattr(study, form)()), study.verdict())


def test_a_margin_below_the_solvers_tolerance_is_never_called_exact_by_luck():
    sets = [np.array([[0, 0], [1, -1], [5, 5.0]]), np.array([[0, 0], [-1, 1 + 1e-11], [5, 5]])]
    fit = ov.fit(Listed(sets, [0, 0]).as_milps())
    assert (fit.verdict, fit.stopped_by) == ("stopped", "too_fine")


@pytest.mark.parametrize("form", FORMS)
def test_two_choices_from_one_set_are_tied_with_each_other(form):
    rows = np.array([[1, 3], [3, 1], [0, 0.0]])
    fit = ov.fit(getattr(Listed([rows, rows], [0, 1], "max"), form)())
    assert fit.verdict == "tied"
    assert fit.theta == pytest.approx([1, 1])
    assert [case.rival.tolist() for case in fit.cases] == [[2, -2], [-2, 2]]


def knapsacks(seed, units=1.0, cases=6, n=9, d=4):
    """Return observations of small knapsacks with two rows, and the same as a listed study."""
    rng = np.random.default_rng(seed)
    theta = rng.normal(size=d)
    points = np.array(list(itertools.product([0, 1], repeat=n)), float)
    observations, study = [], Listed([], [], "max")
    for _ in range(cases):
        A, F = rng.integers(1, 9, (2, n)), rng.integers(-9, 10, (d, n))
        feasible = points[(points @ A.T <= A.sum(axis=1) // 2).all(axis=1)]
        study.chosen.append(np.argmax(feasible @ F.T @ theta))
        study.sets.append(feasible @ F.T * units)
        problem = ov.Milp(
            A=A,
            row_upper=A.sum(axis=1) // 2,
            upper=1,
            integer=True,
            features=(F.T * units).T,
            sense="max",
        )
        observations.append(ov.Observation(problem, feasible[study.chosen[-1]]))
    return observations, study


@pytest.mark.parametrize("seed", range(20))
def test_planted_knapsacks_are_exact_and_units_change_nothing(seed):
    units = np.array([1e-6, 100, 1, 1e7])
    observations, study = knapsacks(seed)
    fit = ov.fit(observations, workers=1)
    check(study, fit, "exact")
    rescaled = ov.fit(knapsacks(seed, units)[0], workers=1).theta * units
    assert rescaled / np.abs(rescaled).sum() == pytest.approx(fit.theta / np.abs(fit.theta).sum())


@pytest.mark.parametrize("allowed", ["any", "nonnegative"])
@pytest.mark.parametrize("unit", [1e-6, 1e7])
def test_units_of_a_feature_that_is_always_zero_change_nothing(unit, allowed):
    rows = np.array([[1, 4, 0], [3, 1, 0], [0, 0, 2], [4, 4, 0.0]])
    study, units = Listed([rows, rows * [2, 1, 1]], [1, 0]), np.array([1, 1, unit])
    plain = ov.fit(study.as_oracles(), allowed=allowed).theta
    assert ov.fit(study.scaled(units).as_oracles(), allowed=allowed).theta * units == pytest.approx(
        plain
    )


def test_the_anchor_is_the_first_feature_whose_sign_is_settled():
    # The second weight must be positive and above the size of the first, whose sign is free.
    study = Listed([np.array([[0, 0], [1, 1], [-1, 1.0]])], [0])
    assert ov.fit(study.as_milps()).anchor == "f1"


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("chosen", [0, 1])
def test_a_constant_feature_is_idle_and_never_the_anchor(chosen, form):
    study = Listed([np.array([[5, 1], [5, 2.0]])], [chosen])
    fit = ov.fit(getattr(study, form)())
    assert (fit.verdict, fit.anchor, fit.idle) == ("exact", "f1", ("f0",))
