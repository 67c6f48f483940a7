"""M-concave intersection and Fenchel duality, against enumeration."""

import math
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import obverse as ov
from obverse.discrete import fenchel_duality, intersect_m_concave

seeds = st.integers(0, 2**32)
quick = settings(max_examples=40, deadline=None, derandomize=True)


def simplex(n, total):
    return [x for x in product(range(total + 1), repeat=n) if sum(x) == total]


def function(table):
    return lambda x: table.get(x, -math.inf)


def intersect(one, other):
    return intersect_m_concave(function(one), min(one), function(other), max(other))


def top(table, p, sign):
    return max(w + sign * sum(q * a for q, a in zip(p, x, strict=True)) for x, w in table.items())


def laminar(rng, points, unit=1):
    """Concave functions of the totals over nested sets, with limits on those totals."""
    inside, order = points[rng.integers(len(points))], rng.permutation(len(points[0]))
    table = dict.fromkeys(points, 0)
    for members in [*order[:, None], order[:2], order[:3], order[3:]]:
        bend, slope, room = (int(rng.integers(*span)) for span in ((3,), (-4, 5), (4,)))
        gaps = {x: sum(x[i] - inside[i] for i in members) for x in table}
        table = {
            x: table[x] + unit * (slope * gap - bend * gap**2)
            for x, gap in gaps.items()
            if abs(gap) <= room
        }
    return table


def test_reference_values():
    w = {x: -(x[0] ** 2 + 2 * x[1] ** 2 + 3 * x[2] ** 2) for x in simplex(3, 11)}
    minus_z = {x: -((x[0] - 1) ** 2 + (x[1] - 2) ** 2 + (x[2] - 8) ** 2) for x in w}
    found = fenchel_duality(function(w), (11, 0, 0), lambda x: -function(minus_z)(x), (0, 0, 11))
    assert (found.x, found.value) == ((4, 3, 4), -108)
    assert found.convex_conjugate == top(minus_z, found.potential, 1)
    assert found.concave_conjugate == -top(w, found.potential, -1)
    assert found.convex_conjugate - found.concave_conjugate == -108
    assert (top(minus_z, (12, 8, 0), 1), -top(w, (12, 8, 0), -1)) == (46, 154)


@pytest.mark.parametrize("unit", [1, Fraction(1, 3), 0.1, 10**20 + 1])
@quick
@given(seeds)
def test_no_gap_or_a_separator(unit, seed):
    rng = np.random.default_rng(seed)
    one, other = (laminar(rng, simplex(5, 4), unit) for _ in range(2))
    found = intersect(one, other)
    if not (common := one.keys() & other.keys()):
        first, second = ([sum(x[i] for i in found.separator) for x in t] for t in (one, other))
        assert min(first) > max(second)
        assert (found.x, found.value) == (None, -math.inf)
        return
    best = max(one[x] + other[x] for x in common)
    best = pytest.approx(best) if isinstance(unit, float) else best
    assert found.value == one[found.x] + other[found.x] == best
    assert top(one, found.potential, -1) + top(other, found.potential, 1) == best
    assert not isinstance(unit, int) or all(type(price) is int for price in found.potential)


@settings(quick, max_examples=15)
@given(seeds)
def test_assignment_needs_long_paths_among_ties(seed):
    from scipy.optimize import linear_sum_assignment

    gains = np.random.default_rng(seed).integers(0, 4, (4, 4)) / 10

    def one_each(axis, weights):
        def w(x):
            grid = np.reshape(x, (4, 4))
            fits = min(x) >= 0 and (grid.sum(axis) == 1).all()
            return (grid * weights).sum() if fits else -math.inf

        return w

    start = np.eye(4, dtype=int).ravel()
    found = intersect_m_concave(one_each(0, gains), start, one_each(1, 0), start)
    assert found.value == pytest.approx(gains[linear_sum_assignment(-gains)].sum())


@pytest.mark.parametrize("listed", [True, False])
def test_arbitrary_functions_obey_weak_duality_and_witnesses_are_true(listed, monkeypatch):
    if not listed:
        # As on a large domain, only the search itself can then find a breach.
        monkeypatch.setattr("obverse.discrete.convexity.ascent.check_if_small", lambda *_: True)
    witnesses = 0
    for seed in range(300):
        rng = np.random.default_rng(seed)
        tables = [{x: int(rng.integers(9)) for x in simplex(4, 3)} for _ in range(2)]
        try:
            found = intersect(*tables)
        except ov.InputError as error:
            witnesses += 1
            x, y, i = np.array(error.witness.x), np.array(error.witness.y), error.witness.i
            steps = [np.eye(4, dtype=int)[j] - np.eye(4, dtype=int)[i] for j in np.where(x < y)[0]]
            assert x[i] > y[i]
            assert any(
                all(w(tuple(x + d)) + w(tuple(y - d)) < w(tuple(x)) + w(tuple(y)) for d in steps)
                for w in map(function, tables)
            )
        else:
            best = max(tables[0][x] + tables[1][x] for x in tables[0])
            bound = top(tables[0], found.potential, -1) + top(tables[1], found.potential, 1)
            assert found.value <= best <= bound
    assert witnesses == 300 if listed else witnesses > 100


def test_different_totals_are_disjoint():
    found = fenchel_duality(
        function({(1, 1): 0}), (1, 1), lambda x: -function({(1, 2): 0})(x), (1, 2)
    )
    assert (found.value, found.separator, found.convex_conjugate) == (-math.inf, {0, 1}, None)


@pytest.mark.parametrize(
    ("w", "start", "message"),
    [
        (3, (1, 1), "Give a function"),
        (function({(1, 1): 0}), (0, 2), "outside the domain"),
        (function({(1, 1): 0}), (0.5, 1.5), "whole numbers"),
        (function({(2,): 0}), (2,), "one length"),
        (lambda x: math.nan, (1, 1), "nan"),
        (lambda x: None, (1, 1), "must be a number"),
        (function({(1, 1): 0, (1, 0): 0}), (1, 1), "totals differ"),
        (function({(10**7, 2 - 10**7): 0}), (10**7, 2 - 10**7), "larger units"),
    ],
)
def test_bad_input(w, start, message):
    with pytest.raises(ov.InputError, match=message):
        intersect_m_concave(w, start, function({(1, 1): 0}), (1, 1))
