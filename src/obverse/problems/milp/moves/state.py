"""A plan that compiled code can change a little, with its helpers recomputed, and change back."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array

from obverse.core.arrays import Indices, Mask, Vector
from obverse.core.tolerances import VERTEX_ERROR
from obverse.problems.milp.moves.helpers import Helpers
from obverse.runtime.compiled import lean_kernel, lean_part
from obverse.solvers.model import Constraints

# The places in `State.counts`.
TOUCHED, MOVED, QUEUED = range(3)


class Lists(NamedTuple):
    """A sparse matrix: line k has the `places` and `values` from `starts[k]` to `starts[k + 1]`."""

    starts: Indices
    places: Indices
    values: Vector

    @classmethod
    def of(cls, matrix: csr_array | csc_array) -> Lists:
        return cls(matrix.indptr.astype(np.intp), matrix.indices.astype(np.intp), matrix.data * 1.0)


class State(NamedTuple):
    x: Vector
    activity: Vector
    lower: Vector
    upper: Vector
    row_lower: Vector
    row_upper: Vector
    slack: Vector  # how far out rounding may put each row
    integer: Mask
    columns: Lists  # each variable's rows
    features: Lists  # and its features
    owners: Lists  # each row's helpers
    owned: Lists  # each helper's rows
    rank: Indices  # a helper's place in the order, or -1
    rest: Vector
    counts: Indices
    touched: Indices  # the rows that have changed, with what they were
    was_activity: Vector
    is_touched: Mask
    moved: Indices  # the same for variables
    was_x: Vector
    is_moved: Mask
    queue: Indices  # helpers to recompute
    is_queued: Mask


def new_state(
    model: Constraints, features: csr_array, helpers: Helpers, x: Vector, slack: Vector
) -> State:
    (m, n), A = model.A.shape, model.A
    rank = np.full(n, -1, np.intp)
    rank[helpers.order] = np.arange(len(helpers.order))
    owners = csr_array((A.data * helpers.owned, A.indices.copy(), A.indptr.copy()), A.shape)
    owners.eliminate_zeros()
    lists = map(Lists.of, (csc_array(A), csc_array(features), owners, csc_array(owners)))
    limits = model.lower, model.upper, model.row_lower, model.row_upper, slack, model.integer
    rows = np.empty(m, np.intp), np.empty(m), np.zeros(m, bool)
    variables = np.empty(n, np.intp), np.empty(n), np.zeros(n, bool)
    queue = np.empty(n, np.intp), np.zeros(n, bool)
    fixed = x.copy(), A @ x, *limits, *lists, rank, helpers.rest
    return State._make((*fixed, np.zeros(3, np.intp), *rows, *variables, *queue))


@lean_part
def put(s: State, j: int, value: float) -> None:
    """Set a variable, and queue the helpers that depend on it."""
    step = value - s.x[j]
    if not s.is_moved[j]:
        s.is_moved[j], s.moved[s.counts[MOVED]], s.was_x[j] = True, j, s.x[j]
        s.counts[MOVED] += 1
    s.x[j] = value
    for k in range(s.columns.starts[j], s.columns.starts[j + 1]):
        i = s.columns.places[k]
        if not s.is_touched[i]:
            s.is_touched[i], s.touched[s.counts[TOUCHED]] = True, i
            s.was_activity[i] = s.activity[i]
            s.counts[TOUCHED] += 1
        s.activity[i] += step * s.columns.values[k]
        for place in range(s.owners.starts[i], s.owners.starts[i + 1]):
            helper = s.owners.places[place]
            if s.rank[helper] > s.rank[j] and not s.is_queued[helper]:
                s.is_queued[helper], s.queue[s.counts[QUEUED]] = True, helper
                s.counts[QUEUED] += 1


@lean_part
def _recompute(s: State, j: int) -> None:
    """Put a helper as near to its rest as its rows allow, with any later tiers at theirs."""
    least, most = -np.inf, np.inf
    for k in range(s.owned.starts[j], s.owned.starts[j + 1]):
        i, entry = s.owned.places[k], s.owned.values[k]
        others = s.activity[i] - entry * s.x[j]
        for place in range(s.owners.starts[i], s.owners.starts[i + 1]):
            tier = s.owners.places[place]
            if s.rank[tier] > s.rank[j] and abs(s.rest[tier]) < np.inf:
                others -= s.owners.values[place] * (s.x[tier] - s.rest[tier])
        one, other = (s.row_lower[i] - others) / entry, (s.row_upper[i] - others) / entry
        least, most = max(least, min(one, other)), min(most, max(one, other))
    if s.integer[j]:
        least, most = np.ceil(least - 1e-9), np.floor(most + 1e-9)
    value = min(max(min(max(s.rest[j], least), most), s.lower[j]), s.upper[j])
    if VERTEX_ERROR * (1 + abs(s.x[j])) < abs(value - s.x[j]) < np.inf:
        put(s, j, value)


@lean_part
def settle(s: State) -> bool:
    """Recompute the queued helpers in order, and return whether the plan is feasible."""
    while s.counts[QUEUED]:
        first = 0
        for k in range(1, s.counts[QUEUED]):
            if s.rank[s.queue[k]] < s.rank[s.queue[first]]:
                first = k
        j = s.queue[first]
        s.counts[QUEUED] -= 1
        s.queue[first], s.is_queued[j] = s.queue[s.counts[QUEUED]], False
        _recompute(s, j)
    for k in range(s.counts[TOUCHED]):
        i = s.touched[k]
        if not s.row_lower[i] - s.slack[i] <= s.activity[i] <= s.row_upper[i] + s.slack[i]:
            return False
    return True


@lean_part
def close(s: State, keep: bool) -> None:
    """End a change: keep it, or else put everything back."""
    for k in range(s.counts[TOUCHED]):
        i = s.touched[k]
        s.is_touched[i] = False
        if not keep:
            s.activity[i] = s.was_activity[i]
    for k in range(s.counts[MOVED]):
        j = s.moved[k]
        s.is_moved[j] = False
        if not keep:
            s.x[j] = s.was_x[j]
    s.counts[TOUCHED] = s.counts[MOVED] = 0


@lean_kernel
def completed(s: State, variables: Indices, values: Vector, helpers: Indices, out: Vector) -> bool:
    """Write the plan with some variables set, and return whether it is feasible.

    `helpers` are recomputed even if nothing that they depend on has changed.
    """
    for k in range(len(variables)):
        put(s, variables[k], values[k])
    for helper in helpers:
        _recompute(s, helper)
    is_feasible = settle(s)
    for j in range(len(out)):
        out[j] = s.x[j]
    close(s, False)
    return is_feasible
