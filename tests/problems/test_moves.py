"""Small alternatives, found from the matrix alone, against ones that are listed by hand."""

from itertools import combinations, pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import Bounds, LinearConstraint, milp

from benchmarks.workloads import crews, depots, ward
from examples.hospital.builder import Builder, total
from obverse.core.budget import Budget


def around(problem, x, cost=None):
    found = problem.neighbourhood(problem.admit(x), 0)
    for round_ in range(found.rounds):
        found.refine(cost, round_, Budget())
    return found


def as_set(rows):
    return {tuple(row) for row in np.round(rows, 6) + 0.0 if row.any()}


def is_feasible(problem, x):
    return not problem.violations(x)


def stepped(problem, x, steps):
    x = x.copy()
    for name, step in steps.items():
        x[problem.variable_names.index(name)] += step
    return x


def cheapest_completion(problem, x, held, cost):
    """Ask SciPy for the features of the best plan with the `held` variables as in `x`."""
    bounds = Bounds(np.where(held, x, problem.lower), np.where(held, x, problem.upper))
    rows = LinearConstraint(problem.A, problem.row_lower, problem.row_upper)
    found = milp(
        cost @ problem.features, constraints=rows, bounds=bounds, integrality=problem.integer
    )
    assert found.status == 0
    return problem.features @ found.x


def test_every_change_of_one_shift_is_found_with_its_chains_of_helpers():
    month = ward.case(0, 5)
    problem, x = month.problem, month.plan(ward.TRUE, "hasty")
    roster, expected = x[month.columns] > 0.5, []
    for nurse, day, shift in product(range(5), range(0, 28, 3), range(4)):
        changed = roster.copy()
        changed[nurse, day] = np.arange(3) == shift
        if is_feasible(problem, other := month.decision(changed)):
            expected.append(problem.features @ (other - x))

    assert len(as_set(expected)) > 40
    assert as_set(expected) <= as_set(around(problem, x).change)


def test_each_move_of_a_roster_changes_the_penalties_as_it_says():
    month = ward.case(1, 5)
    problem, x = month.problem, month.plan(ward.TRUE, "hasty")
    found, sizes = around(problem, x), set()
    for row in range(0, len(found.change), 7):
        steps = found.steps(row)
        other = month.decision(stepped(problem, x, steps)[month.columns] > 0.5)
        assert is_feasible(problem, other)
        assert problem.features @ (other - x) == pytest.approx(found.change[row])
        sizes.add(len(steps))
    assert sizes == {1, 2, 4}


def test_equalities_leave_the_swaps_of_two_jobs():
    week = crews.case(0, 2)
    problem, x = week.problem, week.plan(crews.TRUE, "hasty")
    slots, expected = x[week.columns].argmax(axis=1), []
    for a, b in combinations(range(len(slots)), 2):
        swapped = slots.copy()
        swapped[[a, b]] = slots[[b, a]]
        if is_feasible(problem, other := week.decision(swapped)):
            expected.append(problem.features @ (other - x))

    found = as_set(around(problem, x).change)
    assert found <= as_set(expected)
    assert len(found) > 0.8 * len(as_set(expected))


def test_flows_are_solved_for_again_when_a_depot_opens_or_closes():
    network = depots.case(0, 6, 8, 2)
    problem, x = network.problem, network.plan(depots.TRUE, "hasty")
    found = around(problem, x, depots.TRUE)
    moved = [row for row in range(len(found.change)) if found.steps(row)]
    assert len(moved) >= 12
    for row in moved[::3]:
        other = stepped(problem, x, found.steps(row))
        best = cheapest_completion(problem, other, problem.integer, depots.TRUE)
        assert found.change[row] @ depots.TRUE == pytest.approx(
            (best - problem.features @ x) @ depots.TRUE, abs=1e-4
        )


def latin_square(size, rng):
    """A square that holds no 2 by 2 one has no move of under 12 variables."""
    model, cells = Builder(("a", "b")), list(np.ndindex(size, size, size))
    x = np.reshape([model.binary(f"x[{i},{j},{k}]") for i, j, k in cells], (size,) * 3)
    for column, name in product(x.flat, "ab"):
        model.charge(name, column, rng.integers(1, 9))
    for axis, (i, j) in product(range(3), np.ndindex(size, size)):
        model.row(f"once[{axis},{i},{j}]", total(np.moveaxis(x, axis, 2)[i, j]), 1, 1)
    return model.milp(), model.complete(
        [x[i, j, (i + j) % size] for i, j in np.ndindex(size, size)]
    )


def test_sub_mips_find_moves_where_no_short_one_is_feasible():
    problem, x = latin_square(5, np.random.default_rng(0))
    found = around(problem, x, np.ones(2))
    assert len(as_set(found.change)) >= 10
    for row, change in enumerate(found.change):
        other = stepped(problem, x, found.steps(row))
        assert is_feasible(problem, other)
        assert problem.features @ (other - x) == pytest.approx(change)


def test_products_and_sums_follow_their_terms():
    model = Builder(("both", "load", "over"))
    x = [model.binary(f"x{j}") for j in range(6)]
    for a, b in pairwise(x):
        both = model.charge("both", model.binary(f"both{a}"))
        model.row(f"if{a}", {a: 1, b: 1, both: -1}, upper=1)
        for one in (a, b):
            model.row(f"only{a}_{one}", {both: 1, one: -1}, upper=0)
    load = model.charge("load", model.variable("load"))
    model.row("sum", {j: j + 1 for j in x} | {load: -1}, 0, 0)
    model.row("cap", {load: 1, model.penalty("over", "all"): -1}, upper=9)

    def plan(bits):
        load = bits @ np.arange(1, 7)
        return np.array([*bits, *(bits[1:] * bits[:-1]), load, max(0, load - 9)], float)

    problem, bits = model.milp(), np.array([1, 1, 0, 1, 0, 0])
    flips = [problem.features @ (plan(bits ^ flip) - plan(bits)) for flip in np.eye(6, dtype=int)]
    assert as_set(flips) <= as_set(around(problem, plan(bits)).change)


@settings(max_examples=40)
@given(st.integers(0, 10**6))
def test_moves_of_random_models_are_feasible_with_the_least_slacks(seed):
    rng, model = np.random.default_rng(seed), Builder(("direct", "over", "under"))
    x = np.array([model.variable(f"x{j}", rng.integers(1, 3), True) for j in range(14)])
    taken = rng.integers(0, 2, len(x))
    for column in x:
        model.charge("direct", column, rng.integers(1, 5))
    for i in range(16):
        members = rng.choice(x, 5, replace=False)
        terms = dict(zip(members.tolist(), rng.choice([1, 1, 2, -1, 0.5], 5), strict=True))
        used, limit = sum(a * taken[j] for j, a in terms.items()), rng.integers(0, 4)
        if i % 4 == 0:
            model.row(f"hard{i}", terms, upper=used + rng.integers(3))
        elif i % 4 == 1:
            slacks = model.penalty("under", str(i)), model.penalty("over", str(i))
            model.balance(f"balance{i}", terms, limit, *slacks)
        elif i % 4 == 2:
            model.at_most(f"most{i}", terms, limit, model.penalty("over", str(i)))
        else:
            model.at_least(f"least{i}", terms, limit, model.penalty("under", str(i)))
    problem, plan = model.milp(), model.complete(x, taken)

    found = around(problem, plan, np.ones(3))
    assert len(found.change)
    for row in range(0, len(found.change), 5):
        other = found._point(row)
        assert is_feasible(problem, other)
        best = cheapest_completion(problem, other, problem.integer, np.ones(3))
        start = problem.features @ found._local.base
        assert found.change[row] == pytest.approx(best - start, abs=1e-6)
