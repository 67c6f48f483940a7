"""The answers say no more, and no less, than the data show."""

import itertools

import numpy as np
import pytest

import obverse as ov

MENU = ov.Choice([[1, 3], [3, 1], [0, 0]], feature_names=["a", "b"])


def one_of_three(features):
    return ov.Milp(np.ones(3), 1, 1, 0, 1, True, features, feature_names=["a", "b"], sense="max")


def test_a_tie_is_not_explained_as_a_loss_by_rounding():
    menu = ov.Choice([[0, 0], [2, -2]], feature_names=["a", "b"], sense="min")

    def explained(a):
        return ov.fit([ov.Observation(menu, 0, "week")], fixed={"a": a, "b": 0.3}).explain(0, 1)

    tie = explained(0.1 + 0.2)
    assert tie.margin == 0
    assert repr(tie).startswith("week: the observed decision ties with the other\n")
    assert "beats" in repr(explained(0.3 + 1e-9))


def test_a_prediction_can_be_the_alternative():
    fit = ov.fit([ov.Observation(MENU, row) for row in (0, 0, 0, 1)], fixed={"a": 1, "b": 2})
    explanation = fit.explain(3, fit.predict(MENU))
    assert (explanation.change, explanation.margin) == ({"a": -2, "b": 2}, -2)


def test_nothing_is_priced_in_a_weight_fixed_at_zero():
    fit = ov.fit([ov.Observation(MENU, 1)], fixed={"b": 0})
    with pytest.raises(ov.InputError, match="'b' is fixed at 0"):
        fit.trade_off("a", "b")
    assert fit.trade_off("b", "a") == (0, 0)


def test_whole_numbers_do_not_promise_that_an_edit_is_optimal():
    edit = ov.fit([ov.Observation(MENU, 1, rejected=[2])]).integer_weights()
    assert "A solver may find a better one" in repr(edit)
    assert "edits" not in edit.to_dict()
    assert "edited" not in repr(ov.fit([ov.Observation(MENU, 1)]).integer_weights())


def test_a_trade_off_from_partial_decisions_says_that_it_is_local():
    problem = one_of_three([[2, 0, 1.5], [0, 2, 1.5]])
    partial = ov.Observation(problem, ov.Partial({problem.variable_names[2]: 0}))
    trade_off = ov.fit([partial], fixed={"a": 1}).trade_off("b", "a")
    assert "one way to fill in the unknown values" in repr(trade_off)


def test_a_case_with_no_known_rival_is_still_explained():
    rng, cases, menus = np.random.default_rng(0), [], []
    points = np.array(list(itertools.product((0, 1), repeat=6)))
    for _ in range(12):
        sizes, features = rng.integers(1, 6, 6), rng.integers(-3, 9, (3, 6))
        feasible = points[sizes.sum() // 2 >= points @ sizes]
        menus.append(feasible @ features.T)
        problem = ov.Milp(sizes, -np.inf, sizes.sum() // 2, 0, 1, True, features, sense="max")
        cases.append(ov.Observation(problem, feasible[(menus[-1] @ [1, 2.3, -0.7]).argmax()]))
    fit = ov.fit(cases, fixed=dict(zip(problem.feature_names, [1, 2.3, -0.7], strict=True)))
    lonely = set(range(12)) - set(fit.record.rivals.case.tolist())
    assert lonely
    for case in lonely:
        explanation = fit.explain(case)
        other = cases[case].features + [explanation.change.get(n, 0) for n in fit.feature_names]
        assert explanation.margin > 0
        assert other.tolist() in menus[case].tolist()
