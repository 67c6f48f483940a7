"""A depth-first search for points that cost less than a cutoff. It can be paused and resumed."""

from typing import NamedTuple

import numpy as np

from obverse.core.arrays import Indices, Mask, Matrix, Vector
from obverse.runtime.compiled import lean_kernel, lean_part, rough_part
from obverse.solvers.dense.simplex import (
    DUAL_SLACK,
    LEAST_PIVOT,
    OPTIMAL,
    Lp,
    optimise,
    proved_bound,
    refresh,
    restart,
)

PAUSED, FINISHED, FAILED = 0, 1, 2
_WHOLE = 1e-9
_MAX_DEPTH = 1000

STATE = np.dtype(
    [
        ("cutoff", float),  # only points that cost less are of interest
        ("gain", float),  # how much less than the last one found
        ("root_bound", float),
        ("closed", float),  # the share of the tree that is done, were it balanced
        ("nodes", np.intp),
        ("depth", np.intp),
        ("changes", np.intp),
        ("found", np.intp),
    ]
)
_BRANCH = np.dtype(
    [
        ("variable", np.intp),
        ("value", float),
        ("bound", float),
        ("changes", np.intp),
        ("up", np.intp),
        ("second", np.intp),
    ]
)
_CHANGE = np.dtype([("variable", np.intp), ("lower", float), ("upper", float)])


class Tree(NamedTuple):
    integer: Mask
    guide: Vector  # of two branches, that towards this point comes first
    best: Vector
    state: np.ndarray
    branches: np.ndarray
    changes: np.ndarray  # bounds to put back
    rises: Matrix  # pseudocosts: the bound's total rise for each unit, down and up
    trials: Indices
    reach: Vector  # how far a unit of cost moves each nonbasic variable


def new_tree(integer: Mask, guide: Vector, cutoff: float, gain: float) -> Tree:
    n = len(guide)
    state = np.array([(cutoff, gain, -np.inf, 0, 0, 0, 0, 0)], STATE)
    stacks = np.empty(_MAX_DEPTH, _BRANCH), np.empty(20 * n + _MAX_DEPTH, _CHANGE)
    pseudocosts = np.zeros((n + 1, 2)), np.zeros((n + 1, 2), np.intp)
    return Tree(integer, guide, np.empty(n), state, *stacks, *pseudocosts, np.empty(n))


@lean_part
def _narrow(lp: Lp, tree: Tree, j: int, lower: float, upper: float) -> None:
    state = tree.state[0]
    change = tree.changes[state.changes]
    change.variable, change.lower, change.upper = j, lp.lower[j], lp.upper[j]
    state.changes += 1
    lp.lower[j], lp.upper[j] = lower, upper


@lean_part
def _narrow_by_reduced_cost(lp: Lp, tree: Tree, room: float) -> None:
    """Keep each integer variable to the values that raise the bound by less than `room`."""
    for j in range(len(tree.integer)):
        price, low, high = abs(lp.checked[j]), lp.lower[j], lp.upper[j]
        if tree.integer[j] and price * min(high - low, 1e3) > room:
            if tree.state[0].changes + _MAX_DEPTH >= len(tree.changes):
                return
            steps = np.floor(room / price)
            if lp.checked[j] > 0:
                _narrow(lp, tree, j, low, low + steps)
            else:
                _narrow(lp, tree, j, high - steps, high)


@rough_part
def _extremes(row: Vector, reach: Vector) -> tuple[float, float]:
    """Return how far a unit of cost can move a row's basic variable, down and up."""
    fall = rise = 1e-100
    for k in range(len(row)):
        move = row[k] * reach[k] * (abs(row[k]) > LEAST_PIVOT)
        fall = -move if -move > fall else fall
        rise = move if move > rise else rise
    return fall, rise


@lean_part
def _branching_variable(lp: Lp, tree: Tree, room: float) -> int:
    """Return the fractional variable that should raise the bound most on both sides, or -1."""
    n = len(tree.integer)
    best, chosen = -1.0, -1
    for k in range(n):
        tree.reach[k] = lp.side[k] / (abs(lp.reduced[k]) + DUAL_SLACK)
    for i in range(len(lp.basic)):
        j = lp.basic[i]
        if j >= n or not tree.integer[j]:
            continue
        fraction = lp.value[j] - np.floor(lp.value[j])
        if _WHOLE < fraction < 1 - _WHOLE and lp.lower[j] < lp.value[j] < lp.upper[j]:
            score, (fall, rise) = 1.0, _extremes(lp.table[i], tree.reach)
            for up in range(2):
                source = j if tree.trials[j, up] else n
                learned = tree.rises[source, up] / max(tree.trials[source, up], 1)
                rate = 1 / (rise if up else fall) + learned
                score *= min(rate * abs(up - fraction), 2 * room) + 1e-6 * room
            lp.work[0] += 12 * n
            if score > best:
                best, chosen = score, j
    return chosen


@lean_part
def _learn(tree: Tree, bound: float) -> None:
    state = tree.state[0]
    if state.depth == 0:
        state.root_bound = bound
        return
    branch = tree.branches[state.depth - 1]
    distance = abs(branch.up - (branch.value - np.floor(branch.value)))
    rise = min(bound - branch.bound, 2 * (state.cutoff - branch.bound))
    for source in (branch.variable, len(tree.integer)):
        tree.rises[source, branch.up] += max(rise, 0.0) / max(distance, 0.01)
        tree.trials[source, branch.up] += 1


@lean_part
def _descend(lp: Lp, tree: Tree) -> None:
    branch = tree.branches[tree.state[0].depth - 1]
    j, below = branch.variable, np.floor(branch.value)
    if branch.up:
        _narrow(lp, tree, j, below + 1, lp.upper[j])
    else:
        _narrow(lp, tree, j, lp.lower[j], below)


@lean_part
def _backtrack(lp: Lp, tree: Tree) -> bool:
    """Turn to the deepest branch that is left, and return whether there is one."""
    state = tree.state[0]
    state.closed += 0.5**state.depth
    while state.depth and tree.branches[state.depth - 1].second:
        state.depth -= 1
    if state.depth == 0:
        return False
    branch = tree.branches[state.depth - 1]
    while state.changes > branch.changes:
        state.changes -= 1
        change = tree.changes[state.changes]
        lp.lower[change.variable], lp.upper[change.variable] = change.lower, change.upper
    branch.up, branch.second = 1 - branch.up, 1
    _descend(lp, tree)
    return True


@lean_kernel
def search(lp: Lp, tree: Tree, work_limit: float) -> int:
    """Go on until the tree is FINISHED, its numbers have FAILED, or the work is used up."""
    state = tree.state[0]
    fresh = state.nodes == 0
    while lp.work[0] < work_limit:
        if fresh:
            restart(lp)
        status = optimise(lp, state.cutoff + state.gain / 2)
        bound = proved_bound(lp, status)
        lp.work[0] += 3 * len(lp.entries) + 30 * len(lp.value)
        j = -1
        if bound < state.cutoff and status == OPTIMAL and bound > -np.inf:
            j = _branching_variable(lp, tree, state.cutoff - bound)
            if j < 0:
                _keep_if_better(lp, tree)
        if bound < state.cutoff and j < 0:
            # The tableau calls this node closed, and the model does not bear that out.
            if fresh:
                return FAILED
            fresh = True
            continue
        _learn(tree, bound)
        state.nodes += 1
        fresh = False
        if j < 0:
            if not _backtrack(lp, tree):
                return FINISHED
            continue
        if state.depth == _MAX_DEPTH:
            return FAILED
        value = lp.value[j]
        _narrow_by_reduced_cost(lp, tree, state.cutoff - bound)
        if lp.lower[j] < value < lp.upper[j]:
            branch = tree.branches[state.depth]
            branch.variable, branch.value, branch.bound = j, value, bound
            branch.changes, branch.up, branch.second = state.changes, tree.guide[j] > value, 0
            state.depth += 1
            _descend(lp, tree)
    return PAUSED


@lean_part
def _keep_if_better(lp: Lp, tree: Tree) -> None:
    refresh(lp)
    cost = 0.0
    for j in range(len(lp.cost)):
        cost += lp.cost[j] * lp.value[j]
    state = tree.state[0]
    if cost < state.cutoff:
        for j in range(len(lp.cost)):
            tree.best[j] = lp.value[j]
        state.cutoff = cost - state.gain
        state.found += 1
