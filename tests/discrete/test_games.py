"""Submodular minimisation, separation and convex games, against enumeration."""

from itertools import combinations, pairwise, permutations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

import obverse as ov
from obverse import discrete

quick = settings(max_examples=30, deadline=None, derandomize=True)
rngs = st.integers(0, 10**6).map(np.random.default_rng)


def subsets(n):
    return [frozenset(c) for size in range(n + 1) for c in combinations(range(n), size)]


def add(x, subset):
    return sum(x[i] for i in subset)


def submodular(rng, n):
    """Capped sums less a linear part, in whole numbers."""
    rows, caps = rng.integers(0, 5, (3, n)).tolist(), rng.integers(1, 2 * n + 2, 3).tolist()
    linear = rng.integers(0, 7, n).tolist()
    return lambda s: (
        sum(map(min, (add(row, s) for row in rows), caps, strict=True)) - add(linear, s)
    )


def convex(rng, n):
    f = submodular(rng, n)
    return lambda s: -f(s)


def marginals(v, order):
    x = np.zeros(len(order))
    for place, i in enumerate(order):
        x[i] = v(frozenset(order[: place + 1])) - v(frozenset(order[:place]))
    return x


def bend(f, pair):
    x, y = pair
    return f(x) + f(y) - f(x | y) - f(x & y)


def is_inside(v, n, x):
    covered = all(add(x, s) >= v(s) - 1e-8 for s in subsets(n))
    return covered and sum(x) <= v(frozenset(range(n))) + 1e-8


def runway(s):
    return max((i + 1 for i in s), default=0)


def square(s):
    return len(s) ** 2


def test_reference_minimum():
    least = discrete.minimize_submodular(lambda s: (0, 3, 5, 6)[len(s)] - add((4, 3, 0), s), 3)
    assert (least.value, least.minimizer, least.checked) == (-2, {0, 1}, True)
    assert least.base == pytest.approx([-1, -1, 1])


@quick
@given(rngs, st.integers(0, 9), st.sampled_from([1, 1e-9, 0.1, 1e9]))
def test_minimum_and_certificate(rng, n, unit):
    g = submodular(rng, n)
    least = discrete.minimize_submodular(lambda s: unit * (g(s) + 5), n)
    assert g(least.minimizer) == min(map(g, subsets(n))) == pytest.approx(least.value / unit - 5)
    assert least.weights.min() > 0
    assert least.weights.sum() == pytest.approx(1)
    base = least.weights @ np.array([marginals(g, order.tolist()) for order in least.orders])
    assert np.minimum(base, 0).sum() == pytest.approx(g(least.minimizer), abs=1e-7)


@pytest.mark.parametrize("huge", [0, 1e6, 1e9])
@pytest.mark.parametrize("seed", range(4))
def test_cuts_with_huge_arcs_agree_with_a_linear_program(seed, huge):
    rng, n = np.random.default_rng(seed), 30
    tails, heads = rng.integers(0, n, (2, 90))
    capacity = rng.integers(1, 9, 90) + huge * (rng.random(90) < 0.15)
    linear = rng.integers(-12, 13, n)

    def cut(s):
        inside = np.zeros(n, bool)
        inside[list(s)] = True
        return capacity @ (inside[tails] > inside[heads]) + linear @ inside

    rows = np.hstack([np.eye(n)[tails] - np.eye(n)[heads], -np.eye(90)])
    expected = linprog(np.append(linear, capacity), rows, np.zeros(90), bounds=(0, 1)).fun
    least = discrete.minimize_submodular(cut, n)
    assert least.value == pytest.approx(expected, abs=1e-4)
    assert least.value - least.lower_bound < 1
    assert not least.checked


@pytest.mark.parametrize("n", [4, 40])
@pytest.mark.parametrize("f", [square, lambda s: sum(s) ** 2 % 97, lambda s: -float(s == {1})])
def test_other_functions_give_a_witness(f, n):
    with pytest.raises(discrete.NotSubmodular, match="f is not submodular") as caught:
        discrete.minimize_submodular(f, n)
    assert bend(f, caught.value.witness) < 0


def test_reference_separators():
    f, g = (lambda s: (0, 3, 5, 6)[len(s)]), (lambda s: (0, 1, 3, 6)[len(s)])
    expected = {(2, 2, 2), *permutations((1, 2, 3))}
    grid = product(range(-1, 5), repeat=3)
    assert {x for x in grid if all(g(s) <= add(x, s) <= f(s) for s in subsets(3))} == expected
    assert tuple(discrete.separate(f, g, 3, integral=True).x) in expected


@quick
@given(rngs, st.integers(1, 6), st.booleans(), st.integers(-1, 1))
def test_separation(rng, n, integral, margin):
    f, h = submodular(rng, n), convex(rng, n)
    shift = margin - min((f(s) - h(s)) // len(s) for s in subsets(n)[1:])

    def g(s):
        return h(s) - shift * len(s)

    found = discrete.separate(f, g, n, integral=integral)
    assert bool(found) == all(g(s) <= f(s) for s in subsets(n))
    if found:
        assert all(g(s) - 1e-8 <= add(found.x, s) <= f(s) + 1e-8 for s in subsets(n))
        assert not integral or not (found.x % 1).any()
    else:
        assert g(found.crossing) > f(found.crossing)


def test_integral_separation_by_oracle_where_rounding_fails():
    x = discrete.separate(lambda s: min(len(s), 1), lambda s: len(s) // 14, 14, integral=True).x
    assert sorted(x) == [0] * 13 + [1]


def test_reference_games():
    assert discrete.shapley_value(runway, 3) == pytest.approx([1 / 3, 5 / 6, 11 / 6])
    payments = -discrete.core_vertices(lambda s: -runway(s), 3)
    assert sorted(payments.tolist()) == [[0, 0, 3], [0, 2, 1], [1, 0, 2], [1, 1, 1]]
    estate = discrete.shapley_value(lambda s: max(0, add((100, 200, 300), s) - 400), 3)
    assert estate == pytest.approx([100 / 3, 250 / 3, 250 / 3])
    assert list(map(tuple, discrete.core_vertices(square, 3))) == list(permutations((1, 3, 5)))
    better = discrete.dominating_allocation(square, 3, (1, 1, 7))
    assert (better.allocation.tolist(), better.coalition) == ([2, 2, 5], {0, 1})


@quick
@given(rngs, st.integers(1, 5))
def test_shapley_value_of_any_game_is_the_mean_over_orders(rng, n):
    table = rng.normal(size=2**n)

    def v(s):
        return table[sum(1 << i for i in s)]

    mean = np.mean([marginals(v, order) for order in permutations(range(n))], axis=0)
    assert discrete.shapley_value(v, n) == pytest.approx(mean)
    assert discrete.shapley_value(table, n) == pytest.approx(mean)
    sampled = discrete.sampled_shapley_value(table, n, orders=200, seed=1)
    assert np.abs(sampled.values - mean).max() <= sampled.error + 1e-12


def test_sampling_a_large_airport_meets_hoeffdings_bound():
    sampled = discrete.sampled_shapley_value(runway, 30, orders=400)
    assert sampled.error == pytest.approx(29 * np.sqrt(np.log(60 / 0.05) / 800))
    assert np.abs(sampled.values - np.cumsum(1 / np.arange(30, 0, -1))).max() < sampled.error


@quick
@given(rngs, st.integers(2, 4), st.integers(-2, 2))
def test_a_game_is_convex_exactly_when_it_has_a_core_whose_faces_meet(rng, n, change):
    base, odd = convex(rng, n), subsets(n)[rng.integers(1, 2**n)]

    def v(s):
        return base(s) + change * (s == odd)

    # The core's vertices, from every choice of tight coalitions.
    everyone, sets = frozenset(range(n)), subsets(n)
    corners = set()
    for chosen in combinations(sets[1:-1], n - 1):
        rows = np.array([[i in s for i in range(n)] for s in (*chosen, everyone)], float)
        if abs(np.linalg.det(rows)) > 0.5:
            x = np.linalg.solve(rows, [v(s) for s in (*chosen, everyone)])
            if is_inside(v, n, x):
                corners.add(tuple(x.round(6)))
    face = {s: {x for x in corners if abs(add(x, s) - v(s)) < 1e-5} for s in sets}
    meet = all(face[s] & face[t] <= face[s | t] & face[s & t] for s, t in product(sets, sets))
    answer = discrete.is_convex_game(v, n)
    assert answer.holds == all(bend(v, pair) <= 0 for pair in product(sets, sets))
    assert answer.holds == (bool(corners) and meet)
    assert discrete.is_submodular(lambda s: -v(s), n).holds == answer.holds
    if answer:
        assert list(map(tuple, discrete.core_vertices(v, n))) == sorted(corners)
        assert len(discrete.core_vertices(lambda s: v(s) / 7, n)) == len(corners)
        assert tuple(discrete.core_vertex(v, n, rng.permutation(n))) in corners
        assert is_inside(v, n, discrete.shapley_value(v, n))
    else:
        assert bend(v, answer.witness) > 0


@quick
@given(rngs, st.integers(2, 7))
def test_the_core_is_stable(rng, n):
    v = convex(rng, n)
    move = rng.integers(-1, 2, n)
    b = discrete.shapley_value(v, n) + move - move.mean() - rng.integers(2) / 4
    answer = discrete.in_core(v, n, b)
    assert answer.holds == is_inside(v, n, b)
    if answer:
        with pytest.raises(ov.InputError, match="nothing dominates"):
            discrete.dominating_allocation(v, n, b)
        return
    assert add(b, answer.blocking) < v(answer.blocking)
    better = discrete.dominating_allocation(v, n, b)
    assert is_inside(v, n, better.allocation)
    assert add(better.allocation, better.coalition) <= v(better.coalition) + 1e-9
    assert better.coalition
    assert all(better.allocation[i] > b[i] for i in better.coalition)


def test_a_large_core_by_oracle():
    assert discrete.in_core(square, 30, 30)
    assert "gives out" in discrete.in_core(square, 30, 31).reason
    outsider = [1, 1] + [32] * 28
    assert discrete.in_core(square, 30, [1, 1, *[32] * 27, 34]).blocking == {0, 1}
    better = discrete.dominating_allocation(square, 30, outsider)
    assert (np.cumsum(np.sort(better.allocation)) >= np.arange(1, 31) ** 2).all()
    assert better.allocation[:2].tolist() == [2, 2]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: discrete.shapley_value(len, 25), "sampled_shapley_value"),
        (lambda: discrete.is_convex_game(len, 25), "in_core"),
        (lambda: discrete.core_vertices(len, 10), "core_vertex for"),
        (lambda: discrete.core_vertices(runway, 3), "not supermodular"),
        (lambda: discrete.core_vertex(len, 3, [0, 0, 1]), "once"),
        (lambda: discrete.shapley_value([0, 1, 2], 2), r"2\^2 values"),
        (lambda: discrete.minimize_submodular(len, -1), "whole number"),
        (lambda: discrete.minimize_submodular(lambda s: np.nan, 2), "finite number"),
        (lambda: discrete.minimize_submodular(lambda s: None, 2), "finite number"),
        (lambda: discrete.in_core(lambda s: 1, 2, 0), "must be 0"),
        (lambda: discrete.separate(len, lambda s: len(s) / 2, 2, integral=True), "whole"),
        (lambda: discrete.separate(len, runway, 20), "g is not supermodular"),
        (lambda: discrete.sampled_shapley_value(square, 4, spread=1), "varies by 6"),
        (lambda: ov.CoreAllocation(square, 3), "sense='max'"),
        (lambda: ov.CoreAllocation(runway, 3).admit([0, 0, 2]), "add up to 3"),
        (lambda: ov.CoreAllocation(square, 21, sense="max").admit(21), "must be a vertex"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ov.InputError, match=message):
        call()


@pytest.mark.parametrize(("n", "sense"), [(5, "min"), (6, "max"), (15, "max")])
def test_priority_is_learned_without_a_solve(n, sense):
    rng = np.random.default_rng(n)
    order = rng.permutation(n).tolist()
    games = [(submodular if sense == "min" else convex)(rng, n) for _ in range(8)]
    games.append(square if sense == "max" else lambda s: len(s) ** 0.5)
    cases = [
        ov.Observation(ov.CoreAllocation(v, n, sense=sense), marginals(v, order).round(8))
        for v in games
    ]
    fit = ov.fit(cases)
    assert (fit.verdict, fit.solves) == ("exact", 0)
    assert cases[0].problem.priority(fit.weights) == [f"x{i}" for i in reversed(order)]
    v = convex(rng, n)
    predicted = fit.predict(ov.CoreAllocation(v, n, sense="max")) if sense == "max" else None
    assert predicted is None or predicted.decision == pytest.approx(marginals(v, order))


@quick
@given(rngs, st.integers(2, 5), st.booleans())
def test_exchanges_stay_in_the_core_and_decide_optimality(rng, n, mixed):
    v = convex(rng, n)
    vertices = np.array([marginals(v, order) for order in permutations(range(n))])
    x = vertices[rng.integers(len(vertices), size=1 + mixed)].mean(axis=0)
    moves = ov.CoreAllocation(v, n, sense="max").exchanges(x)
    assert all(is_inside(v, n, x + move) for move in moves)
    for weights in rng.integers(0, 3, (40, n)):
        assert (moves @ weights <= 1e-9).all() == (x @ weights >= (vertices @ weights).max() - 1e-9)


def test_priority_from_features_of_changing_players():
    rng, truth = np.random.default_rng(0), np.array([1.0, -2.0, 0.5])
    tables = [rng.normal(size=(n, 3)) for n in rng.integers(2, 8, 30)]
    orders = [np.argsort(table @ truth).tolist() for table in tables]
    fit = ov.fit(
        [
            ov.Observation(ov.CoreAllocation(square, len(t), t, sense="max"), marginals(square, o))
            for t, o in zip(tables, orders, strict=True)
        ]
    )
    assert (fit.verdict, fit.solves) == ("exact", 0)
    for table, order in zip(tables, orders, strict=True):
        assert all((table[b] - table[a]) @ fit.theta > 0 for a, b in pairwise(order))


def test_allocations_that_follow_no_one_order_are_not_exact():
    problem = ov.CoreAllocation(square, 3, sense="max")
    assert ov.fit([ov.Observation(problem, [2, 2, 5])]).verdict == "tied"
    opposed = [ov.Observation(problem, shares) for shares in ([1, 3, 5], [5, 3, 1])]
    assert ov.fit(opposed).verdict == "inconsistent"


def test_an_outsider_is_refused_with_its_blocking_coalition():
    problem = ov.CoreAllocation(square, 3, sense="max", players=["a", "b", "c"])
    with pytest.raises(ov.InputError, match=r"\{a, b\} gets 2, but can make 4"):
        ov.fit([ov.Observation(problem, {"a": 1, "b": 1, "c": 7})])
    with pytest.raises(ov.Blocked) as caught:
        problem.admit([1, 1, 7])
    assert caught.value.coalition == {0, 1}
