"""Feasible changes of one or two integer variables, which are rivals that cost no solve."""

import numpy as np
from scipy.sparse import csc_array, csr_array

from obverse.core.arrays import Indices, Vector, ranges
from obverse.core.tolerances import ROUNDOFF
from obverse.solvers.model import Constraints

# Pairs are tried only up to this many matrix entries, since there may be billions.
_PAIR_ENTRIES = 100_000


def feasible_steps(model: Constraints, x: Vector) -> csr_array:
    """Return steps, one in each row, that lead from `x` to another feasible point."""
    up = np.flatnonzero(model.integer & (x < model.upper))
    down = np.flatnonzero(model.integer & (x > model.lower))
    variable = np.concatenate([up, down])
    direction = np.repeat([1.0, -1.0], [len(up), len(down)])
    columns = csc_array(model.A)
    lengths = np.diff(columns.indptr)[variable]
    which, entry = ranges(columns.indptr[variable], lengths)
    effect = csr_array(
        (
            columns.data[entry] * direction[which],
            columns.indices[entry],
            np.r_[0, lengths.cumsum()],
        ),
        shape=(len(variable), columns.shape[0]),
    )
    activity, slack = model.A @ x, ROUNDOFF * (model.magnitudes @ np.abs(x))
    room = (
        np.minimum(model.row_lower - activity, 0) - slack,
        np.maximum(model.row_upper - activity, 0) + slack,
    )
    move, entry = _breaches(effect, *room)
    single = np.flatnonzero(np.bincount(move, minlength=len(variable)) == 0)
    first, second = _repairs(effect, move, entry)
    pair = variable[first] != variable[second]
    pair[_breaches(effect[first] + effect[second], *room)[0]] = False
    moves = np.concatenate([single, np.column_stack([first[pair], second[pair]]).ravel()])
    starts = np.concatenate([np.arange(len(single)), np.arange(len(single), len(moves) + 1, 2)])
    return csr_array((direction[moves], variable[moves], starts), shape=(len(starts) - 1, len(x)))


def _breaches(effect: csr_array, fall: Vector, rise: Vector) -> tuple[Indices, Indices]:
    """Return the entries of `effect` that take a row past its limit, and the move of each."""
    rows = effect.indices
    entry = np.flatnonzero((effect.data > rise[rows]) | (effect.data < fall[rows]))
    return np.searchsorted(effect.indptr, entry, side="right") - 1, entry


def _repairs(effect: csr_array, move: Indices, entry: Indices) -> tuple[Indices, Indices]:
    """Pair each infeasible move with those that push back on one of the rows that it breaks."""
    push = 2 * effect.indices + (effect.data > 0)
    by_push = np.argsort(push, kind="stable")
    counts = np.bincount(push, minlength=2 * effect.shape[1])
    wanted = push[entry] ^ 1
    # Any broken row must be repaired, so take the one that the fewest moves can.
    order = np.lexsort((counts[wanted], move))
    move, pick = np.unique(move[order], return_index=True)
    wanted = wanted[order[pick]]
    allowance = _PAIR_ENTRIES * effect.shape[0] // max(1, 2 * effect.nnz * len(move))
    partners = np.minimum(counts[wanted], max(1, allowance))
    which, places = ranges((np.cumsum(counts) - counts)[wanted], partners)
    return move[which], np.searchsorted(effect.indptr, by_push[places], side="right") - 1
