"""Limits, workers, and studies whose cases differ in kind or in features."""

import threading

import numpy as np
import pytest
from enumeration import Listed
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

import obverse as ov
from obverse.engine.cone import Cone


def planted(seed, cases=30, d=6):
    rng = np.random.default_rng(seed)
    theta, sets = rng.normal(size=d), list(rng.normal(size=(cases, 20, d)))
    return Listed(sets, [np.argmin(rows @ theta) for rows in sets])


def market_split():
    """A case that no solver closes quickly: hit five sums of 40 items as nearly as possible."""
    A = np.random.default_rng(0).integers(0, 100, (5, 40))
    target, x = A.sum(axis=1) // 2, np.arange(40) % 2
    miss = target - A @ x
    problem = ov.Milp(
        A=np.hstack([A, np.eye(5), -np.eye(5)]),
        row_lower=target,
        row_upper=target,
        upper=[1] * 40 + [np.inf] * 10,
        integer=np.arange(50) < 40,
        features=[[0] * 40 + [1] * 10],
    )
    return ov.Observation(problem, np.r_[x, np.maximum(miss, 0), np.maximum(-miss, 0)], "split")


@pytest.mark.parametrize("form", ["as_oracles", "as_milps"])
@pytest.mark.parametrize("workers", [1, 2, 5])
def test_a_fit_is_repeatable_and_exact_on_any_number_of_workers(form, workers):
    study = planted(1)
    first, second = (ov.fit(getattr(study, form)(), workers=workers, seed=3) for _ in range(2))
    assert (first.theta.tolist(), first.solves) == (second.theta.tolist(), second.solves)
    assert first.verdict == "exact"
    assert set(study.statuses(first.theta)) == {"reproduced"}


def watched(study, watch):
    def observe(rows, pick):
        def solve(theta):
            watch(theta)
            return rows[np.argmin(rows @ theta)]

        return ov.Observation(ov.Oracle(solve, rows.shape[1]), rows[pick])

    return list(map(observe, study.sets, study.chosen, strict=True))


def test_an_oracle_stays_on_the_callers_thread_and_every_call_is_counted():
    calls = []
    fit = ov.fit(watched(planted(2), lambda _: calls.append(threading.get_ident())))
    assert calls == [threading.get_ident()] * fit.solves


def test_ctrl_c_gives_the_weights_so_far():
    seen = []

    def interrupt(theta):
        seen.append(theta)
        if len(seen) == 25:
            raise KeyboardInterrupt

    fit = ov.fit(watched(planted(2), interrupt))
    assert (fit.verdict, fit.stopped_by, fit.solves) == ("stopped", "interrupted", 24)
    assert fit.theta / np.linalg.norm(fit.theta) == pytest.approx(
        seen[-1] / np.linalg.norm(seen[-1])
    )


def test_no_time_proves_nothing():
    fit = ov.fit(planted(3).as_milps(), time_limit=0)
    assert (fit.verdict, fit.stopped_by, fit.solves) == ("stopped", "time_limit", 0)
    assert fit.theta.any()
    assert all(case.gap == np.inf and case.status != "reproduced" for case in fit.cases)


@pytest.mark.parametrize("limit", ["time_limit", "solve_limit"])
def test_a_solve_that_is_cut_short_confirms_nothing(limit):
    fit = ov.fit([market_split()], fixed={"f0": 1}, **{limit: 0.3})
    assert fit.verdict != "exact"
    assert fit.cases[0].status != "reproduced"
    assert fit.cases[0].gap > 0


def test_features_match_by_name_across_kinds_of_problem():
    study = planted(4, cases=12, d=3)
    observations, names = [], np.array(["a", "b", "c"])
    for case, (rows, pick) in enumerate(zip(study.sets, study.chosen, strict=True)):
        order = np.roll([0, 1, 2], case)
        part = Listed([rows[:, order]], [pick])
        (observation,) = part.as_milps() if case % 2 else part.as_oracles()
        observation.problem.feature_names = tuple(names[order].tolist())
        observations.append(observation)
    fit = ov.fit(observations)
    assert fit.verdict == "exact"
    assert set(study.statuses(np.array([fit.weights[name] for name in names]))) == {"reproduced"}


def test_one_wrong_decision_leaves_a_useful_estimate():
    study = planted(5, cases=60, d=4)
    study.chosen[0] = (study.chosen[0] + 1) % 20
    fit = ov.fit(study.as_oracles())
    assert fit.verdict == "inconsistent"
    assert study.statuses(fit.theta).count("reproduced") >= 45
    gaps = [
        rows[k] @ fit.theta - min(rows @ fit.theta)
        for rows, k in zip(study.sets, study.chosen, strict=True)
    ]
    assert [case.gap for case in fit.cases] == pytest.approx(gaps)


@given(st.integers(0, 100_000))
def test_the_cone_finds_the_same_flat_rows_as_a_linear_program(seed):
    rng = np.random.default_rng(seed)
    d, m = rng.integers(2, 9), rng.integers(1, 25)
    rows = 1.0 * rng.integers(-2, 3, (m, d))
    rows *= np.where(rows @ rng.integers(-1, 2, d) < 0, -1, 1)[:, None]
    cone = Cone(d)
    for part in np.array_split(rows, 3):
        cone.add(part, np.zeros(len(part)))
        point = cone.point(rng)
    slack = linprog(
        np.r_[np.zeros(d), -np.ones(m)],
        np.hstack([-rows, np.eye(m)]),
        np.zeros(m),
        bounds=[(None, None)] * d + [(0, 1)] * m,
    ).x[d:]
    assert (cone.ties(rows, np.zeros(m)) == (slack < 0.5)).all()
    assert point is None or (rows[slack > 0.5] @ point.u > 0).all()


def test_an_observation_that_beats_its_oracle_is_never_exact():
    rows = np.array([[22, 4], [30, 1], [25, 9.0]])
    oracle = ov.Oracle(lambda theta: rows[np.argmin(rows @ theta)], 2)
    fit = ov.fit([ov.Observation(oracle, [22, 3])])
    assert (fit.verdict, fit.stopped_by, fit.cases[0].status) == ("stopped", "unproved", "unproved")
