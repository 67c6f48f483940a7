"""M- and M-natural-convexity against the exchange axiom, written out on tuples."""

from itertools import combinations, product
from math import inf

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import obverse as ov
from obverse.discrete import convexity_of_constraints, convexity_of_points
from obverse.discrete.convexity import exchange

seeds = st.integers(0, 2**32)


def can_exchange(points, x, y, i):
    unit = np.eye(len(x), dtype=int)
    steps = [unit[i]] + [unit[i] - unit[j] for j in range(len(x)) if x[j] < y[j]]
    return any(tuple(x - step) in points and tuple(y + step) in points for step in steps)


def check(answer, points):
    triples = ((x, y, i) for x in points for y in points for i in range(len(x)) if x[i] > y[i])
    convex = bool(points) and all(can_exchange(points, *triple) for triple in triples)
    assert answer.holds is convex
    if convex:
        assert answer.kind == ("M" if len(set(map(sum, points))) == 1 else "M-natural")
    elif points:
        x, y, i = answer.witness.x, answer.witness.y, answer.witness.i
        assert {x, y} <= points and x[i] > y[i] and not can_exchange(points, x, y, i)


@settings(max_examples=100)
@given(st.sets(st.tuples(*[st.integers(-1, 1)] * 2), min_size=1), st.booleans())
def test_listed_sets(points, fix_total):
    points = {(*point, -sum(point) if fix_total else 7) for point in points}
    check(convexity_of_points(list(points)), points)


@settings(max_examples=200)
@given(seeds)
def test_constraints_agree_with_their_points(seed):
    rng = np.random.default_rng(seed)
    n, m = rng.integers(1, 6), rng.integers(1, 4)
    A = rng.integers(0, 2, (m, n)) if rng.random() < 0.8 else rng.integers(-1, 3, (m, n))
    lower = rng.integers(-1, 1, n)
    upper = lower + rng.choice([0, 1, 1, 1, 2], n)
    if rng.random() < 0.5:
        A[0] = 1
    A = A * rng.choice([1, 1, -1, 2, 0.5], (m, 1))
    row_lower = A @ rng.integers(lower, upper + 1) - rng.choice([0, 0, 0, 1, -0.5, 9], m)
    row_upper = row_lower + rng.choice([0, 0, 1, 2, 9.5], m)
    box = product(*map(range, lower, upper + 1, strict=True))
    points = {x for x in box if np.all((row_lower <= A @ x) & (A @ x <= row_upper))}
    check(convexity_of_constraints(A, row_lower, row_upper, lower, upper), points)


def test_a_convex_set_need_not_be_totally_unimodular():
    A = [[1, 1, 0], [0, 1, 1], [1, 0, 1]]
    assert convexity_of_constraints(A, -inf, 1, 0, 1).kind == "M-natural"
    assert abs(ov.discrete.is_totally_unimodular(A).witness.determinant) == 2


def test_forms_too_large_to_list():
    groups = sparse.kron(sparse.eye_array(100), np.ones((1, 50)))
    nested = sparse.vstack([groups, np.ones((1, 5000))])
    assert convexity_of_constraints(np.zeros((0, 9)), [], [], -inf, inf).kind == "M-natural"
    assert convexity_of_constraints(groups, 3, 3, 0, inf).kind == "M"
    assert convexity_of_constraints(nested, 0, [9] * 100 + [500], 0, 1).kind == "M-natural"
    # No row is an equation, but the groups' limits leave one total.
    assert convexity_of_constraints(nested, [0] * 100 + [900], [9] * 100 + [inf], 0, 1).kind == "M"
    assert convexity_of_constraints(groups, 51, inf, 0, 1).holds is False


def test_sets_that_cross_count_only_under_a_fixed_total():
    A = np.repeat([[1, 1, 0], [0, 1, 1], [1, 1, 1]], 40, axis=1)
    assert convexity_of_constraints(A, [0, 0, 50], [40, 40, 50], 0, 1).kind == "M"
    assert convexity_of_constraints(A, 0, [40, 40, 50], 0, 1).holds is None


def test_rows_that_cannot_bind_and_fixed_variables_are_ignored():
    A = np.array([[1.0] * 99 + [7], range(100)])
    assert convexity_of_constraints(A, 0, [30, 1e6], [0] * 99 + [1], 1).kind == "M-natural"
    assert convexity_of_constraints([[0.1] * 99], 0.3, 0.3, 0, 1).kind == "M"


def test_more_coordinates_than_one_word_holds():
    unit = np.eye(70, dtype=int)
    pairs = [unit[i] + unit[j] for i, j in combinations(range(70), 2) if i < 1 or j > 68]
    assert convexity_of_points(unit).kind == "M"
    assert convexity_of_points(np.vstack([unit, 0 * unit[0]])).kind == "M-natural"
    check(convexity_of_points(pairs), set(map(tuple, pairs)))


def test_an_unfinished_check_is_unknown(monkeypatch):
    monkeypatch.setattr(exchange, "MAX_STEPS", 1)
    assert convexity_of_points(list(product(range(70), repeat=2))).holds is None


@pytest.mark.parametrize(
    ("points", "message"), [(np.zeros((0, 2)), "at least one"), ([[0.5]], "whole numbers")]
)
def test_bad_points_are_refused(points, message):
    with pytest.raises(ov.InputError, match=message):
        convexity_of_points(points)


def test_bounds_of_the_wrong_length_are_refused():
    with pytest.raises(ov.InputError, match="upper must be 2 numbers"):
        convexity_of_constraints([[1, 1]], 0, 1, 0, [1, 1, 1])
