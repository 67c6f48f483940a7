"""The dual simplex method with bounded variables, on a dense tableau.

Variables 0..n-1 are the model's, and n..n+m-1 are the values of its rows. At all times
`value[basic] = table @ value[nonbasic]`, and the cost is `reduced @ value[nonbasic]`.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from obverse.core.arrays import Indices, Matrix, Vector
from obverse.runtime.compiled import lean_part, ordered_part, rough_part

OPTIMAL, CUT_OFF, STALLED = -1, -2, -3
_FEASIBLE = 1e-9
LEAST_PIVOT = 1e-8
DUAL_SLACK = 1e-10
# Any multipliers give a bound, and those below this are only noise.
_NOISE = 1e-12
_NO_RATIO = 1e80
_EPSILON = 2.0**-52


class Lp(NamedTuple):
    starts: Indices
    columns: Indices
    entries: Vector
    cost: Vector
    lower: Vector
    upper: Vector
    far: float  # stands in for an infinite bound
    least: Vector  # bounds on the points of interest, which are finite more often
    most: Vector
    table: Matrix
    basic: Indices
    nonbasic: Indices
    side: Vector  # of each nonbasic variable: 1 at its lower bound, -1 at its upper, 0 if fixed
    reduced: Vector
    value: Vector
    checked: Vector  # reduced costs as `proved_bound` last recomputed them
    doubt: Vector  # bounds on their rounding
    work: Vector


def new_lp(
    A: csr_array, cost: Vector, lower: Vector, upper: Vector, far: float, box: tuple[Vector, Vector]
) -> Lp:
    m, n = A.shape
    model = (A.indptr.astype(np.intp), A.indices.astype(np.intp), A.data, cost, lower, upper, far)
    basis = (np.empty((m, n)), np.empty(m, np.intp), np.empty(n, np.intp), np.empty(n))
    return Lp(
        *model, *box, *basis, np.empty(n), np.empty(n + m), np.empty(n), np.empty(n), np.zeros(1)
    )


@lean_part
def restart(lp: Lp) -> None:
    """Go back to the basis of the rows, which sheds all rounding."""
    m, n = lp.table.shape
    for j in range(n):
        lp.nonbasic[j], lp.reduced[j], lp.value[j] = j, lp.cost[j], 0.0
    for i in range(m):
        lp.basic[i], lp.value[n + i] = n + i, 0.0
        for j in range(n):
            lp.table[i, j] = 0.0
        for k in range(lp.starts[i], lp.starts[i + 1]):
            lp.table[i, lp.columns[k]] = lp.entries[k]


@lean_part
def refresh(lp: Lp) -> None:
    """Recompute the basic variables, which updates let drift."""
    m, n = lp.table.shape
    for i in range(m):
        total = 0.0
        for j in range(n):
            total += lp.table[i, j] * lp.value[lp.nonbasic[j]]
        lp.value[lp.basic[i]] = total


@lean_part
def _move(lp: Lp, column: int, step: float) -> None:
    lp.value[lp.nonbasic[column]] += step
    for i in range(len(lp.basic)):
        lp.value[lp.basic[i]] += lp.table[i, column] * step


@lean_part
def _seat(lp: Lp) -> float:
    """Put each nonbasic variable on the bound that its reduced cost favours. Return the cost."""
    total = 0.0
    for j in range(len(lp.nonbasic)):
        v, reduced = lp.nonbasic[j], lp.reduced[j]
        low, high = lp.lower[v], lp.upper[v]
        on_top = reduced < 0
        if abs(reduced) <= 100 * DUAL_SLACK:
            on_top = lp.value[v] >= high or low == -np.inf
        target = min(high, lp.far) if on_top else max(low, -lp.far)
        lp.side[j] = 0.0 if low == high else -1.0 if on_top else 1.0
        if target != lp.value[v]:
            _move(lp, j, target - lp.value[v])
            lp.value[v] = target
        total += reduced * target
    return total


@lean_part
def _leaving(lp: Lp) -> int:
    """Return the row that is furthest outside its bounds for its length, or OPTIMAL."""
    best, chosen = 0.0, OPTIMAL
    for i in range(len(lp.basic)):
        v = lp.basic[i]
        excess = max(lp.lower[v] - lp.value[v], lp.value[v] - lp.upper[v])
        if excess > _FEASIBLE * (1 + abs(lp.value[v])) and excess * excess > best:
            length = 1.0
            for j in range(len(lp.nonbasic)):
                length += lp.table[i, j] * lp.table[i, j]
            if excess * excess > best * length:
                best, chosen = excess * excess / length, i
    return chosen


@rough_part
def _least_ratio(lp: Lp, row: int, direction: float) -> float:
    """Return the least cost of moving the row's basic variable one unit in `direction`."""
    least, entries = _NO_RATIO, lp.table[row]
    for j in range(len(entries)):
        rate = direction * entries[j] * lp.side[j]
        ratio = (abs(lp.reduced[j]) + DUAL_SLACK) / (rate if rate > LEAST_PIVOT else 1e-100)
        least = ratio if ratio < least else least
    return least


@lean_part
def _entering(lp: Lp, row: int, direction: float) -> int:
    """Of the columns that tie in the ratio test, return that with the largest pivot (Harris)."""
    least = _least_ratio(lp, row, direction)
    largest, chosen = LEAST_PIVOT, -1
    for j in range(len(lp.nonbasic)):
        rate = direction * lp.table[row, j] * lp.side[j]
        if rate > largest and abs(lp.reduced[j]) <= least * rate * (1 + 1e-15):
            largest, chosen = rate, j
    return chosen


@lean_part
def _pivot(lp: Lp, row: int, column: int) -> None:
    m, n = lp.table.shape
    pivot_row = lp.table[row]
    inverse = 1 / pivot_row[column]
    pivot_row[column] = -1.0
    for j in range(n):
        pivot_row[j] *= -inverse
    touched = 0
    for i in range(m + 1):
        target = lp.table[i] if i < m else lp.reduced
        factor = target[column]
        if i != row and factor != 0:
            target[column] = 0.0
            if abs(factor) > 1e-13:
                touched += 1
                for j in range(n):
                    target[j] += factor * pivot_row[j]
    lp.basic[row], lp.nonbasic[column] = lp.nonbasic[column], lp.basic[row]
    lp.work[0] += touched * (n + 20) + 30 * (m + n)


@lean_part
def optimise(lp: Lp, cutoff: float) -> int:
    """Return OPTIMAL, CUT_OFF, STALLED, or the row that shows the bounds to be infeasible."""
    cost = _seat(lp)
    for _ in range(50 + 10 * len(lp.value)):
        if cost > cutoff:
            return CUT_OFF
        row = _leaving(lp)
        if row == OPTIMAL:
            return OPTIMAL
        v = lp.basic[row]
        direction = 1.0 if lp.value[v] < lp.lower[v] else -1.0
        column = _entering(lp, row, direction)
        if column < 0:
            return row
        target = lp.lower[v] if direction > 0 else lp.upper[v]
        step = (target - lp.value[v]) / lp.table[row, column]
        cost += step * lp.reduced[column]
        _move(lp, column, step)
        lp.value[v] = target
        _pivot(lp, row, column)
        lp.side[column] = 0.0 if lp.lower[v] == lp.upper[v] else direction
    return STALLED


@ordered_part
def proved_bound(lp: Lp, status: int) -> float:
    """Bound the cost from below, taking nothing from the tableau but a multiplier for each row.

    For any multipliers y, cost.x = (cost - y A).x + y.(A x), and each term has a least value
    within the bounds (Neumaier and Shcherbina, 2004). For an infeasible row, the same sum with no
    costs must be positive. Every sum carries a bound on its own rounding, which is taken off.
    """
    n = len(lp.nonbasic)
    infeasible = status >= 0
    direction, total, error = 0.0, 0.0, 0.0
    if infeasible:
        v = lp.basic[status]
        direction = 1.0 if lp.value[v] < lp.lower[v] else -1.0
    for j in range(n):
        lp.checked[j], lp.doubt[j] = 0.0 if infeasible else lp.cost[j], 0.0
    for j in range(n + infeasible):
        v = lp.nonbasic[j] if j < n else lp.basic[status]
        if v < n:
            continue
        y = (
            lp.reduced[j]
            if not infeasible
            else -direction * lp.table[status, j]
            if j < n
            else direction
        )
        limit = lp.lower[v] if y > 0 else lp.upper[v]
        if abs(y) > _NOISE and abs(limit) < np.inf:
            total += y * limit
            error += abs(y * limit) + abs(total)
            for k in range(lp.starts[v - n], lp.starts[v - n + 1]):
                column, term = lp.columns[k], y * lp.entries[k]
                lp.checked[column] -= term
                lp.doubt[column] += _EPSILON * (abs(term) + abs(lp.checked[column]))
    for j in range(n):
        price, doubt = lp.checked[j], lp.doubt[j]
        low, high = max(lp.lower[j], lp.least[j]), min(lp.upper[j], lp.most[j])
        if low > high:
            return np.inf
        limit = low if price > 0 else high
        # Where the price's sign is in doubt, the least value may lie at either end.
        reach = abs(limit) if abs(price) > doubt else max(abs(low), abs(high))
        if doubt or price:
            if reach == np.inf:
                return -np.inf
            term = price * limit - doubt * reach
            if term:
                total += term
                error += abs(price * limit) + doubt * reach + abs(total)
        # What is left is sure to be paid for each step away from the variable's own bound.
        is_at_bound = limit == (lp.lower[j] if price > 0 else lp.upper[j])
        lp.checked[j] = np.sign(price) * max(abs(price) - doubt, 0.0) if is_at_bound else 0.0
    total -= _EPSILON * error
    if infeasible:
        return np.inf if total > 1e-11 else -np.inf
    return total
