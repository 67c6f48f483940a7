"""Simulated annealing for a month's roster. It counts the penalties itself, without the MILP.

A nurse's line is three integers, for earlies, lates and nights, with a bit for each day. So
`late << 1 & early` is the days of an early after a late, and a whole line is priced at once.
"""

import numpy as np
from numba import njit

from .model import DAYS, LONGEST_RUN, MOST_NIGHTS, MOST_WEEKENDS, Month

SATURDAYS = sum(1 << day for day in range(5, DAYS, 7))
INNER_DAYS = sum(1 << day for day in range(1, DAYS - 1))


def anneal(
    month: Month,
    weights: np.ndarray,
    seed: int = 0,
    *,
    steps: int = 800_000,
    longest_swap: int = 7,
    heat: tuple[float, float] | None = None,
) -> tuple[np.ndarray, float]:
    """Return a roster, as `month.decision` takes it, and its cost.

    `steps` is the moves tried for each nurse. A move changes one nurse's day, or swaps up to
    `longest_swap` days between two nurses. `heat` is the first and last temperature.
    """
    weights = np.asarray(weights, dtype=float)
    bits = 1 << np.arange(DAYS)
    staff = np.column_stack(
        [month.leave @ bits, month.contract, month.senior, bits @ month.unwanted]
    )
    hot, cold = heat or temperatures(weights)
    needs = month.demand, month.seniors_needed
    lines, cost = _anneal(weights, staff, *needs, steps, longest_swap, hot, cold, seed)
    return lines[:, None, :] & bits[:, None] > 0, cost


def temperatures(weights: np.ndarray) -> tuple[float, float]:
    """Start where the large penalties give way, and end where the small ones have settled."""
    sizes = np.abs(weights[weights != 0]) if weights.any() else np.ones(1)
    return 0.15 * sizes.max(), 0.2 * max(sizes.min(), 1e-4 * sizes.max())


@njit(inline="always")
def _count(days):
    count = 0
    while days:
        days &= days - 1
        count += 1
    return count


@njit(inline="always")
def _line_cost(w, staff, nurse, early, late, night):
    work = early | late | night
    if work & staff[nurse, 0] or night << 1 & early:
        return np.inf
    over = _count(work) - staff[nurse, 1]
    refused = early & staff[nurse, 3] | late & staff[nurse, 4] | night & staff[nurse, 5]
    long_run = work
    for _ in range(LONGEST_RUN):
        long_run &= long_run << 1
    return (
        w[3] * max(over, 0)
        + w[4] * max(-over, 0)
        + w[5] * _count(refused)
        + w[6] * _count(late << 1 & early | night << 1 & late)
        + w[7] * _count(long_run)
        + w[8] * _count((work ^ work >> 1) & SATURDAYS)
        + w[9] * max(_count((work | work >> 1) & SATURDAYS) - MOST_WEEKENDS, 0)
        + w[10] * _count(work & ~(work << 1) & ~(work >> 1) & INNER_DAYS)
        + w[11] * max(_count(night) - MOST_NIGHTS, 0)
    )


@njit(inline="always")
def _shift_cost(w, short, seniors_short):
    return w[0] * max(short, 0) + w[1] * max(-short, 0) + w[2] * max(seniors_short, 0)


@njit(inline="always")
def _pick(count):
    return int(np.random.random() * count)


@njit(cache=True)
def _anneal(w, staff, demand, seniors_needed, steps, longest_swap, hot, cold, seed):
    np.random.seed(seed)
    nurses = len(staff)
    lines = np.zeros((nurses, 3), np.int64)
    costs = np.array([_line_cost(w, staff, n, 0, 0, 0) for n in range(nurses)])
    short, seniors_short = demand.copy(), np.full_like(demand, seniors_needed)
    cost = costs.sum()
    for needed in demand.flat:
        cost += _shift_cost(w, needed, seniors_needed)

    new_a, new_b = np.zeros(3, np.int64), np.zeros(3, np.int64)
    # The steps before 0 accept every legal move, which makes a random start.
    for step in range(-10 * DAYS, steps):
        temperature = hot * (cold / hot) ** (step / steps) if hot > 0 else 0.0
        for a in range(nurses):
            first = _pick(DAYS)
            if step % 4 == 0:
                b, last, chosen = a, first + 1, _pick(4)  # the fourth is a day off
                for s in range(3):
                    new_a[s] = lines[a, s] & ~(1 << first) | (s == chosen) << first
                cost_b, joining, seniors_joining = costs[a], 1, staff[a, 2]
            else:
                b, last = _pick(nurses), min(first + 1 + _pick(longest_swap), DAYS)
                for s in range(3):
                    differ = (lines[a, s] ^ lines[b, s]) & ((1 << last) - (1 << first))
                    new_a[s], new_b[s] = lines[a, s] ^ differ, lines[b, s] ^ differ
                cost_b = _line_cost(w, staff, b, new_b[0], new_b[1], new_b[2])
                joining, seniors_joining = 0, staff[a, 2] - staff[b, 2]
            cost_a = _line_cost(w, staff, a, new_a[0], new_a[1], new_a[2])
            change = cost_a - costs[a] + cost_b - costs[b]
            if change == np.inf:
                continue
            if not (joining or seniors_joining):
                last = first  # the cover stays as it is
            for day in range(first, last):
                for s in range(3):
                    moved = (new_a[s] >> day & 1) - (lines[a, s] >> day & 1)
                    gap, senior_gap = short[day, s], seniors_short[day, s]
                    change += _shift_cost(
                        w, gap - moved * joining, senior_gap - moved * seniors_joining
                    ) - _shift_cost(w, gap, senior_gap)
            if (
                step >= 0
                and change >= 0
                and (
                    change >= 20 * temperature or np.random.random() > np.exp(-change / temperature)
                )
            ):
                continue
            for day in range(first, last):
                for s in range(3):
                    moved = (new_a[s] >> day & 1) - (lines[a, s] >> day & 1)
                    short[day, s] -= moved * joining
                    seniors_short[day, s] -= moved * seniors_joining
            for s in range(3):
                if b != a:
                    lines[b, s] = new_b[s]
                lines[a, s] = new_a[s]
            costs[b] = cost_b
            costs[a] = cost_a
            cost += change
    return lines, cost
