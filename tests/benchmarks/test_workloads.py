"""The workloads' planners and models are written apart, so each checks the other."""

import numpy as np
import pytest

import obverse as ov
from benchmarks.workloads import crews, depots, timetables, ward

SMALL = {
    ward: {"nurses": 4},
    crews: {"crews": 2},
    depots: {"depots": 4, "customers": 6, "periods": 3},
}


def name(value):
    return getattr(value, "__name__", value).rpartition(".")[2]


def awkward_weights(workload):
    count = len(workload.FEATURES)
    return np.random.default_rng(0).permutation(np.geomspace(1, 1e4, count) * (-1) ** np.r_[:count])


@pytest.mark.parametrize(
    ("workload", "planner"), [(w, p) for w in SMALL for p in w.PLANNERS], ids=name
)
def test_plans_are_feasible_and_none_is_much_better_than_the_best(workload, planner):
    case = workload.case(0, **SMALL[workload])
    plan, best = (
        ov.Observation(case.problem, case.plan(workload.TRUE, p, 1)) for p in (planner, "best")
    )
    assert tuple(case.problem.feature_names) == workload.FEATURES
    assert workload.TRUE @ best.features <= 1.02 * workload.TRUE @ plan.features


@pytest.mark.parametrize("workload", [ward, crews], ids=name)
@pytest.mark.parametrize("planner", ["careful", "hasty"])
def test_an_annealer_counts_the_same_cost_as_the_model(workload, planner):
    case = workload.case(1)
    for weights in (workload.TRUE, -workload.TRUE, awkward_weights(workload)):
        plan, cost = case.search(weights, planner, 0)
        observed = ov.Observation(case.problem, case.decision(plan))
        assert weights @ observed.features == pytest.approx(cost)


@pytest.mark.parametrize("workload", SMALL, ids=name)
def test_the_best_planner_takes_any_signs_and_ignores_a_positive_factor(workload):
    case, weights = workload.case(2, **SMALL[workload]), awkward_weights(workload)
    plan = case.plan(weights, "best", 0)
    ov.Observation(case.problem, plan)
    assert np.array_equal(plan, case.plan(3e-7 * weights, "best", 0))


TERM = """Name: Tiny
Days: 2
Periods_per_day: 3

COURSES:
algebra ada 3 2 25
botany bob 1 1 10

ROOMS:
hall 30
den 20

CURRICULA:
first 2 algebra botany

UNAVAILABILITY_CONSTRAINTS:
botany 0 0

END.
"""


def test_a_timetable_has_the_penalties_counted_by_hand(tmp_path):
    (tmp_path / "tiny.ctt").write_text(TERM)
    lectures = "algebra hall 0 0\nalgebra den 0 1\nalgebra hall 0 2\nbotany den 1 1\n"
    (tmp_path / "tiny.ctt.sol").write_text(lectures)
    [case] = timetables.cases(tmp_path)
    assert case.features.tolist() == [5, 1, 1, 1]
