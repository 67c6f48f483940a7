"""The problems with their own solvers, against enumeration, SciPy and published optima."""

from pathlib import Path

import numpy as np
import pytest
from enumeration import Listed
from scipy.optimize import LinearConstraint, linear_sum_assignment, milp
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra, minimum_spanning_tree
from structured import KINDS, LIMITED, best, single_machine, weights

import obverse as ov
from obverse.core.budget import Budget

each_kind = pytest.mark.parametrize("kind", KINDS)
DATA = Path(__file__).parents[3] / "shared" / "data"


def value(problem, theta):
    plan = problem.solve(np.array(theta, float), Budget()).plan
    assert problem.admit(plan.decision).features == pytest.approx(plan.features)
    return plan.features @ theta


@each_kind
def test_optima_and_features_agree_with_enumeration(kind):
    rng = np.random.default_rng(0)
    for trial in range(150):
        problem, decisions, features = kind(rng)
        theta = weights(kind, rng) if trial % 3 else np.rint(2 * weights(kind, rng))
        assert value(problem, theta) == pytest.approx(
            features[best(problem, features, theta)] @ theta
        )
        pick = rng.integers(len(decisions))
        assert problem.admit(decisions[pick]).features == pytest.approx(features[pick])


@each_kind
@pytest.mark.parametrize("seed", range(12))
def test_verdicts_agree_with_enumeration_and_every_rival_is_feasible(kind, seed):
    rng = np.random.default_rng(seed)
    theta, cases = weights(kind, rng), [kind(rng) for _ in range(3 if seed % 2 else 25)]
    chosen = [best(problem, features, theta) for problem, _, features in cases]
    if seed % 2:
        chosen[0] = int(np.argsort(cases[0][2] @ theta)[:2][-1])
    study = [
        ov.Observation(case[0], case[1][pick]) for case, pick in zip(cases, chosen, strict=True)
    ]
    listed = Listed([case[2] for case in cases], chosen, study[0].problem.sense)
    fit = ov.fit(study, "nonnegative" if kind in LIMITED and seed % 2 else "any")
    if seed % 2 == 0:
        assert fit.verdict == "exact"
    elif kind is not KINDS[-1] and len(listed.cuts()) < 60:
        assert fit.verdict == listed.verdict(kind in LIMITED)
    if fit.verdict == "exact":
        assert set(listed.statuses(fit.theta)) == {"reproduced"} and ov.verify(fit).passed
    rivals = fit.record.rivals[~fit.record.rivals.ray]
    for case, change in zip(rivals.case, rivals.change, strict=True):
        assert (cases[case][2] == study[case].features + change).all(axis=1).any()


@pytest.mark.parametrize("seed", range(8))
def test_larger_problems_agree_with_scipy(seed):
    rng = np.random.default_rng(seed)
    sizes, upper = rng.uniform(1, 50, 60).round(seed % 3), rng.integers(1, 6, 60)
    profits = sizes + 10 if seed == 0 else rng.uniform(-5, 60, 60)
    rows, exact = LinearConstraint(sizes, ub=900), {"mip_rel_gap": 0}
    peer = milp(-profits, integrality=1, bounds=(0, upper), constraints=rows, options=exact)
    assert value(ov.Knapsack(sizes, 900, upper), profits) == pytest.approx(-peer.fun)
    costs = rng.normal(size=(30, 30 + 5 * (seed % 2)))
    least = costs[linear_sum_assignment(costs)].sum()
    assert value(ov.Assignment(costs[..., None]), [1]) == pytest.approx(least)
    graph = csr_array(rng.random((80, 80)) * (rng.random((80, 80)) < 0.15))
    links = *graph.nonzero(), graph.data[:, None]
    assert value(ov.SpanningTree(*links), [1]) == pytest.approx(minimum_spanning_tree(graph).sum())
    found = [value(ov.Network(*links).route(0, node), [1]) for node in range(80)]
    assert found == pytest.approx(dijkstra(graph, indices=0))


def test_schedules_of_eight_jobs_agree_with_enumeration():
    rng = np.random.default_rng(1)
    for _ in range(40):
        problem, _, features = single_machine(rng, most=8)
        assert value(problem, theta := rng.random(3)) == pytest.approx((features @ theta).min())


@pytest.mark.skipif(not DATA.is_dir(), reason="needs the public instances")
@pytest.mark.parametrize(
    ("name", "optimum"), [("00Uncorrelated", 20995), ("02StronglyCorrelated", 17539)]
)
def test_published_knapsacks(name, optimum):
    _, capacity, *items = map(
        int, (DATA / "scheduling/kplib" / name / "s000.kp").read_text().split()
    )
    assert value(ov.Knapsack(items[1::2], capacity), items[::2]) == optimum


def test_sizes_that_fill_the_capacity_but_for_rounding_fit():
    assert value(ov.Knapsack([0.1, 0.2, 0.25], 0.3), [1, 1, 1.5]) == 2


def test_each_item_may_be_its_own_feature():
    rng = np.random.default_rng(0)
    theta = rng.random(40)
    problems = [ov.Knapsack(rng.integers(1, 10, 40), 25, upper=3) for _ in range(30)]
    fit = ov.fit(ov.Observation(p, p.solve(theta, Budget()).plan.decision) for p in problems)
    assert fit.verdict == "exact" and ov.verify(fit).passed


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ov.Knapsack([1, -2], 3), "0 or more, but there is -2 at position 1"),
        (lambda: ov.Knapsack([0, 2], 3, np.inf), "Item 0 can be packed without end"),
        (lambda: ov.Knapsack([1, 2], 3, features=[[1, 2]]), "2 rows, one for each item"),
        (lambda: ov.Knapsack([2, 2], 3).admit([1, 1]), "size of 4, but the capacity is 3"),
        (lambda: ov.Knapsack([1, 1], 3).admit([2, 0]), "0 to 1, but there is 2 at position 0"),
        (lambda: ov.Assignment(np.ones((3, 2, 1))), "Each of 3 rows needs its own column"),
        (lambda: ov.Assignment(np.ones((2, 2, 1))).admit([1, 1]), "column 1 more than once"),
        (lambda: ov.SpanningTree("ac", "bd"), "No edges join node 'a' to node 'c'"),
        (lambda: ov.SpanningTree([0, 0, 1], [1, 1, 2]).admit([0, 1]), "has a cycle"),
        (lambda: ov.SingleMachine([1, 0]), "Job 1 must take some time"),
        (lambda: ov.SingleMachine([1] * 61, range(61)), "the limit is 60"),
        (lambda: ov.SingleMachine([1, 1]).admit([0]), "must list 2 jobs, not 1"),
        (lambda: ov.Choice.observe_many(np.ones((2, 3, 1)), [0, 3]), "there is 3 at position 1"),
    ],
)
def test_bad_input_names_its_cause(make, message):
    with pytest.raises(ov.InputError, match=message):
        make()


def test_many_choices_at_once_fit_like_the_same_one_by_one():
    rng = np.random.default_rng(0)
    counts = rng.integers(1, 6, 6000)
    rows = rng.normal(size=(counts.sum(), 4))
    tables = np.split(rows, counts.cumsum()[:-1])
    chosen = [np.argmax(table @ [1, -2, 3, 0.5]) for table in tables]
    fit = ov.fit(ov.Choice.observe_many(rows, chosen, counts=counts))
    single = ov.fit(map(ov.Observation, map(ov.Choice, tables), chosen, strict=True))
    assert (fit.verdict, fit.weights) == ("exact", single.weights)
    assert [np.argmax(table @ fit.theta) for table in tables] == chosen


def test_long_searches_go_in_small_batches_so_that_a_time_limit_is_seen():
    def batch(releases):
        problem = ov.SingleMachine(np.ones(40), releases)
        return problem.challenger([problem], [problem.admit(range(40))]).batch

    assert batch(np.arange(40)) == 2 < batch(0)
