import numpy as np
import pytest

import obverse as ov
from obverse.core.plan import Plan, Response
from tests.api.small_studies import (
    ROUTE_RULES,
    STUDIES,
    best_of,
    choice,
    fit_with,
    knapsack,
    knapsack_study,
    menu,
    route_model,
    write_routes,
)


@pytest.fixture(scope="module")
def fit():
    return fit_with({"cost": 1, "time": 10}, [choice([(1, 1), (2, 2)], 0)])


@pytest.fixture
def new_model(tmp_path):
    """Road c is best for any worth of an hour between 2 and 3."""
    (tmp_path / "wed.lp").write_text(route_model((20, 15, 1)))
    return tmp_path / "wed.lp"


def test_predictions_agree_with_enumeration():
    fit = ov.fit(knapsack_study())
    for seed in range(100, 105):
        problem, points = knapsack(seed)
        best, prediction = best_of(problem, points, fit.theta), fit.predict(problem)
        assert (prediction.decision == best).all()
        assert prediction.objective == pytest.approx(fit.theta @ (problem.features @ best))
        assert (prediction.proved, prediction.gap) == (True, 0)


def test_features_match_by_name_and_keep_the_problems_order(fit):
    prediction = fit.predict(menu([(1, 5), (2, 1)], names=("time", "cost")))
    assert prediction.features.tolist() == [1, 5]
    assert prediction.values == {"x0": 1, "x1": 0}
    assert prediction.objective == 15


def test_a_feature_that_the_problem_lacks_is_pointed_out(fit):
    prediction = fit.predict(menu([(3,), (2,)], names=("time",)))
    assert prediction.lacking == ("cost",)
    assert "lacks them: cost" in str(prediction)


def test_an_oracles_decision_is_its_features(fit):
    options = np.array([(1, 5), (9, 1)])
    oracle = ov.Oracle(lambda w: options[np.argmin(options @ w)], feature_names=["cost", "time"])
    assert fit.predict(oracle).values == {"cost": 9, "time": 1}


def test_a_decision_without_a_proof_says_so(fit):
    class Hasty(ov.Oracle):
        def solve(self, theta, budget):
            return Response("unproved", Plan(np.ones(2), np.ones(2)), 2.5)

    prediction = fit.predict(Hasty(print, feature_names=["cost", "time"]))
    assert (prediction.proved, prediction.gap) == (False, 2.5)
    assert "not proved: gap at most 2.5" in str(prediction)


@pytest.mark.parametrize(
    ("problem", "message"),
    [
        ({"A": [[1, 1]], "row_upper": -1}, "infeasible"),
        ({"A": [[1, 1]], "lower": -np.inf}, "unbounded"),
        ({"A": [[1, 1]], "sense": "max"}, "maximises, but .* minimise"),
        ({"A": [[1, 1]], "feature_names": ["cost", "tiem"]}, "tiem"),
    ],
)
def test_problems_that_cannot_be_solved_are_refused(fit, problem, message):
    with pytest.raises(ov.InputError, match=message):
        fit.predict(ov.Milp(**{"feature_names": ["cost", "time"]} | problem))


def test_saved_rules_apply_to_a_new_model(tmp_path, new_model):
    ov.fit(write_routes(tmp_path / "routes")).save(tmp_path / "fit.json")
    for model in (new_model, str(new_model), ov.Milp.read(new_model)):
        prediction = ov.predict(tmp_path / "fit.json", model)
        assert prediction.to_dict()["features"] == {"toll": 1, "hours": 4}


def test_given_rules_replace_the_saved_ones_for_their_features(tmp_path, new_model):
    fit = ov.fit(write_routes(tmp_path / "routes"))
    (tmp_path / "jam.csv").write_text("feature,variable,coefficient\nhours,road_c,40\n")
    prediction = fit.predict(new_model, features=tmp_path / "jam.csv")
    assert prediction.to_dict()["features"] == {"toll": 15, "hours": 0}


def test_rules_that_all_name_cases_must_be_given_again():
    study = STUDIES / "scip"
    fit = ov.fit(study)
    with pytest.raises(ov.InputError, match=r"day-3\.lp.*--features"):
        fit.predict(study / "day-3.lp")
    prediction = fit.predict(study / "day-3.lp", features=study / "features.csv")
    assert prediction.features.tolist() == fit.observations[2].features.tolist()


def test_a_feature_defined_only_case_by_case_is_not_dropped_in_silence(tmp_path, new_model):
    study = write_routes(tmp_path / "routes")
    (study / "features.csv").write_text(
        "feature,variable,coefficient,case\ntoll,road_*,,\nhours,road_b,1,mon\nhours,road_c,3,tue\n"
    )
    assert ov.fit(study).predict(new_model).lacking == ("hours",)


def test_an_overridden_sense_carries_over_to_such_files(tmp_path, new_model):
    study = write_routes(tmp_path / "routes", "Maximize")
    ov.fit(ov.read_study(study, sense="min")).save(tmp_path / "fit.json")
    fit = ov.load(tmp_path / "fit.json")
    new_model.write_text(route_model((20, 15, 1), "Maximize"))
    assert fit.predict(new_model).values["road_c"] == 1
    assert fit.predict(new_model).objective > 0
    assert ov.verify(fit, study).passed
    assert ov.verify(fit, ov.read_study(study)).passed


def test_otherwise_a_file_of_the_other_sense_is_refused(tmp_path, new_model):
    new_model.write_text(route_model((20, 15, 1), "Maximize"))
    with pytest.raises(ov.InputError, match=r"wed\.lp maximises"):
        ov.fit(write_routes(tmp_path / "routes")).predict(new_model)


def test_a_saved_plan_reads_back_as_a_decision(tmp_path, new_model):
    fit = ov.fit(write_routes(tmp_path / "routes"))
    fit.predict(new_model).save(tmp_path / "wed.sol")
    (tmp_path / "features.csv").write_text(ROUTE_RULES)
    assert ov.read_study(tmp_path)[0].decision.tolist() == [0, 0, 1]
