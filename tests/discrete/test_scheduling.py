"""Unit jobs under resource constraints, against enumeration and a second solver."""

from fractions import Fraction
from itertools import combinations, permutations, product

import numpy as np
import pytest
import rustworkx
from hypothesis import given, settings
from hypothesis import strategies as st

import obverse as ov
from obverse.core.budget import Budget
from obverse.discrete import (
    check_schedule,
    jobs_from_paths,
    jobs_from_triangles,
    schedule_unit_jobs,
)
from obverse.discrete.scheduling.matching import maximum_matching

seeds = st.integers(0, 2**32)
quick = settings(max_examples=20, deadline=None, derandomize=True)
SPEEDS = [(1,), (3, 3), (2, 1), (1, 1, 1), (3, 2), (1.37, 1), (1, 5), (2, 1, 1)]


def all_ends(needs, sizes, speeds):
    """List the jobs in every order on every machine, each as early as those before it allow."""
    n, found = len(needs), set()

    def extend(placed, time):
        if len(placed) == n:
            found.add(tuple(placed[job][1] for job in range(n)))
        for job, machine in product(set(range(n)) - set(placed), range(len(speeds))):
            for start in sorted({time, *(end for _, end in placed.values() if end > time)}):
                busy = [other for other, (_, end) in placed.items() if end > start]
                free = all(placed[other][0] != machine for other in busy)
                if free and (needs[[job, *busy]].sum(axis=0) <= sizes).all():
                    end = start + 1 / Fraction(str(speeds[machine]))
                    extend(placed | {job: (machine, end)}, start)
                    break

    extend({}, 0)
    return found


@settings(quick, max_examples=30)
@given(seeds, st.sampled_from(SPEEDS))
def test_optima_agree_with_enumeration(seed, speeds):
    rng = np.random.default_rng(seed)
    needs, weights = rng.integers(0, 4, (4, 2)), rng.random(4)
    ends = all_ends(needs, 4, speeds)
    found = schedule_unit_jobs(needs, 4, speeds)
    assert found.makespan == found.bound == min(map(max, ends))
    assert check_schedule(needs, 4, speeds, found.machines, found.starts)
    problem = ov.UnitJobs(needs, 4, speeds)
    plan = problem.solve(weights, Budget()).plan
    assert plan.features @ weights == pytest.approx(min(np.array([*ends], float) @ weights))
    for change in problem.swaps(plan.decision)[0]:
        assert (np.array([*ends], float) <= plan.features + change + 1e-9).all(axis=1).any()


@settings(quick, max_examples=75)
@given(seeds, st.integers(0, 80), st.floats(1, 6))
def test_matchings_are_maximum_and_proved(seed, n, degree):
    upper = np.triu(np.random.default_rng(seed).random((n, n)) * n < degree, 1)
    adjacent = upper | upper.T
    mate, groups = maximum_matching(adjacent)
    graph = rustworkx.PyGraph.from_adjacency_matrix(adjacent.astype(float))
    pairs = len(rustworkx.max_weight_matching(graph, max_cardinality=True))
    matched = np.flatnonzero(mate >= 0)
    assert len(matched) == 2 * pairs and adjacent[matched, mate[matched]].all()
    assert sum((len(group) + 1) // 2 for group in groups) == n - pairs
    for one, other in combinations(groups, 2):
        assert not one & other and not adjacent[np.ix_([*one], [*other])].any()


def test_two_thousand_jobs():
    needs = np.random.default_rng(0).integers(0, 101, (2000, 4))
    found = schedule_unit_jobs(needs, 100, [1, 1])
    assert found.optimal and check_schedule(needs, 100, [1, 1], found.machines, found.starts)


@pytest.mark.parametrize(
    ("edges", "on_two", "on_three", "has_paths"),
    [
        ([(i, (i + 1) % 6) for i in range(6)], 3, 3, True),
        ([*combinations(range(3), 2), *combinations(range(3, 6), 2)], 4, 2, True),
        ([(0, i) for i in range(1, 6)], 5, 5, False),
    ],
)
def test_reference_values(edges, on_two, on_three, has_paths):
    needs = jobs_from_triangles(6, edges).needs
    assert schedule_unit_jobs(needs, 1, [1, 1]).makespan == on_two
    assert schedule_unit_jobs(needs, 1, [1, 1, 1]).makespan == on_three
    assert (schedule_unit_jobs(needs, 1, [2, 1]).makespan <= 2) == has_paths


@pytest.mark.parametrize(
    ("reduce", "sides", "density"),
    [
        (jobs_from_triangles, [(0, 1), (1, 2), (0, 2)], 0.7),
        (jobs_from_paths, [(0, 1), (1, 2)], 0.4),
    ],
)
@quick
@given(seed=seeds)
def test_reductions_in_both_directions(reduce, sides, density, seed):
    rng = np.random.default_rng(seed)
    edges = [pair for pair in combinations(range(6), 2) if rng.random() < density]
    splits = [(order[:3], order[3:]) for order in permutations(range(6))]
    valid = [
        split
        for split in splits
        if all(tuple(sorted((t[i], t[j]))) in edges for t in split for i, j in sides)
    ]
    jobs = reduce(6, edges)
    partition = jobs.partition(schedule_unit_jobs(jobs.needs, jobs.sizes, jobs.speeds))
    assert tuple(partition) in valid if valid else partition is None
    for split in valid[:3]:
        assert jobs.schedule(split).makespan == jobs.deadline == 2
        assert tuple(jobs.partition(jobs.schedule(split))) == split


def test_one_edge_among_three_vertices_is_no_path():
    jobs = jobs_from_paths(3, [(0, 1)])
    assert schedule_unit_jobs(jobs.needs, jobs.sizes, jobs.speeds).makespan == Fraction(3, 2)
    with pytest.raises(ov.InputError, match="lack an edge"):
        jobs.schedule([(0, 1, 2)])


def test_the_check_is_exact_at_all_times():
    def check(machines, starts):
        return check_schedule([[1], [1]], 1, [3, 1], machines, starts)

    assert check([0, 1], [0, 1 / 3])
    assert "at time 1/2, jobs [0, 1] need 2 of resource 0" in check([0, 1], [0.5, 0]).reason
    assert "share machine 0" in check([0, 0], [0, Fraction(1, 3) - Fraction(1, 10**30)]).reason
    assert "before time 0" in check([0, 1], [-1, 1]).reason


def test_a_time_limit_gives_a_schedule_and_no_false_proof():
    found = schedule_unit_jobs([[2]] * 6, 3, [1, 1, 1], time_limit=0)
    assert (found.makespan, found.bound, found.optimal) == (6, 4, False)


@pytest.mark.parametrize("speeds", [(1, 1), (2, 1)])
def test_no_jobs_and_no_resources(speeds):
    assert schedule_unit_jobs(np.zeros((0, 1)), 1, speeds).makespan == 0
    assert schedule_unit_jobs(np.zeros((6, 0)), [], speeds).makespan == 6 / sum(speeds)


@pytest.mark.parametrize(("speeds", "has_features"), [((1, 1, 1), False), ((2, 1), True)])
def test_fit_learns_the_weights(speeds, has_features, tmp_path):
    rng = np.random.default_rng(1)
    theta, observations = rng.uniform(0.2, 1, 3 if has_features else 5), []
    for _ in range(8):
        features = rng.random((5, 3)) if has_features else None
        problem = ov.UnitJobs(rng.integers(0, 4, (5, 2)), 4, speeds, features)
        best = problem.solve(theta, Budget()).plan.decision
        pairs = list(zip(best.machines, map(float, best.starts), strict=True))
        observations.append(ov.Observation(problem, pairs if has_features else best.starts))
    fit = ov.fit(observations, workers=1)
    assert fit.verdict == "exact"
    fit.save(tmp_path / "fit.json")
    for case in observations:
        assert ov.Observation(case.problem, case.decision).fingerprint() == case.fingerprint()
        predicted = ov.load(tmp_path / "fit.json").predict(case.problem).decision
        assert predicted.ends == case.problem.admit(case.decision).decision.ends


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: schedule_unit_jobs([[1], [3]], 2), "Job 1 needs 3 of resource 0"),
        (lambda: schedule_unit_jobs([1, 2], 2), "a row for each job"),
        (lambda: schedule_unit_jobs([[0.5]], 2), "whole numbers"),
        (lambda: schedule_unit_jobs([[1]], [2, 2]), "sizes must be 1"),
        (lambda: schedule_unit_jobs([[1]], 2, [1, 0]), "above 0"),
        (lambda: schedule_unit_jobs([[1]], 2, 2), "list of numbers"),
        (lambda: schedule_unit_jobs(np.ones((10_001, 1)), 2), "limit is 10,000"),
        (lambda: schedule_unit_jobs([[2]] * 60, 3, [1.01, 1.37, 2.11, 1.7]), "round the speeds"),
        (lambda: jobs_from_paths(4, []), "multiple of 3"),
        (lambda: jobs_from_paths(3, [(0, 3)]), "from 0 to 2"),
        (lambda: ov.UnitJobs([[1], [1]], 1).admit([0, 0]), "need 2 of resource 0"),
        (lambda: ov.UnitJobs([[1], [1]], 1, [2, 1]).admit([0, 1]), "pairs"),
        (lambda: ov.UnitJobs([[1], [1]], 1, features=[[1]]), "2 rows, one for each job"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ov.InputError, match=message):
        call()
