"""The compiled moves: flips, changes and swaps of the variables that are not helpers.

A flip moves one variable by 1. A change moves two that offset each other in some row. A swap is two
changes that offset each other in turn. A move is four codes: j + 1 to raise variable j, its
negative to lower it, and 0 for nothing. Each kind of move can be undone by another of its kind.
"""

from typing import NamedTuple

import numpy as np

from obverse.core.arrays import Indices, Mask, Matrix, Vector
from obverse.core.tolerances import VERTEX_ERROR
from obverse.problems.milp.moves.state import MOVED, TOUCHED, Lists, State, close, put, settle
from obverse.runtime.compiled import lean_kernel, lean_part

_TRIES, _DRAWS = 1000, 12
# Two rows that are both longer than this are searched for a common variable only as a last resort.
_LONG = 40


class SharedRows(NamedTuple):
    """Which `variables` can move, and the rows that they share. The rest is room to work in."""

    variables: Indices
    rows: Lists
    columns: Lists
    is_mixed: Mask  # whether a row has both signs
    families: Indices  # a bit for the family of each of the model's rows
    seed: np.ndarray
    move: Indices
    row_marks: Indices
    marks: Indices
    hits: Indices
    stamp: Indices


class MoveTable(NamedTuple):
    """The distinct changes in features, found by hashing, and each move with its place there."""

    change: Matrix
    keys: Vector
    probe: Vector
    slots: Indices
    moves: np.ndarray
    places: np.ndarray
    kinds: Indices
    filled: Indices  # the numbers of changes and of moves
    sizes: Vector


@lean_part
def _random(g: SharedRows) -> float:
    g.seed[0] = g.seed[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return float(g.seed[0] >> np.uint64(11)) / 2.0**53


@lean_part
def _any_of(g: SharedRows, lists: Lists, line: int) -> int:
    first, end = lists.starts[line], lists.starts[line + 1]
    return lists.places[first + int(_random(g) * (end - first))] if end > first else -1


@lean_part
def _long_row(g: SharedRows, j: int, unless: int) -> int:
    """Return the longer of two random rows of a variable, among those not marked `unless`."""
    best, longest, drawn = -1, 0, 0
    for _ in range(12):
        i = _any_of(g, g.columns, j)
        if i >= 0 and g.row_marks[i] != unless and drawn < 2:
            drawn += 1
            if g.rows.starts[i + 1] - g.rows.starts[i] > longest:
                best, longest = i, g.rows.starts[i + 1] - g.rows.starts[i]
    return best


@lean_part
def _mark_rows(g: SharedRows, j: int) -> int:
    g.stamp[0] += 1
    for k in range(g.columns.starts[j], g.columns.starts[j + 1]):
        g.row_marks[g.columns.places[k]] = g.stamp[0]
    return g.stamp[0]


@lean_part
def _any_in_use(s: State, g: SharedRows) -> int:
    for _ in range(_TRIES):
        a = g.variables[int(_random(g) * len(g.variables))]
        if s.x[a] > s.lower[a]:
            return a
    return -1


@lean_part
def _draw_change(s: State, g: SharedRows, a: int) -> bool:
    """Lower a variable, and raise a random other of one of its rows."""
    i = -1 if a < 0 else _any_of(g, g.columns, a)
    b = a if i < 0 else _any_of(g, g.rows, i)
    g.move[0], g.move[1], g.move[2], g.move[3] = -a - 1, b + 1, 0, 0
    return b != a and s.x[b] < s.upper[b]


@lean_part
def _in_use(s: State, g: SharedRows, i: int, unless: int) -> int:
    """Return a random variable of a row that can fall. A few draws mostly spare a scan."""
    for _ in range(_DRAWS):
        j = _any_of(g, g.rows, i)
        if s.x[j] > s.lower[j] and j != unless:
            return j
    found, seen = -1, 0
    for k in range(g.rows.starts[i], g.rows.starts[i + 1]):
        j = g.rows.places[k]
        if s.x[j] > s.lower[j] and j != unless:
            seen += 1
            found = j if _random(g) * seen < 1 else found
    return found


@lean_part
def _gallop(places: Indices, k: int, end: int, wanted: int) -> int:
    """Return the first position after `k` whose place is `wanted` or more, or else `end`."""
    step = 1
    while k + step < end and places[k + step] < wanted:
        k, step = k + step, 2 * step
    end = min(end, k + step)
    while end - k > 1:
        middle = (k + end) // 2
        k, end = (middle, end) if places[middle] < wanted else (k, middle)
    return end


@lean_part
def _filler(s: State, g: SharedRows, a: int, c: int, emptied: int, stamp: int) -> int:
    """Return a variable of the `emptied` row that shares most of c's rows without that `stamp`."""
    starts, places, best, d = g.rows.starts, g.rows.places, 0.0, -1
    for takes_long in (False, True):
        for place in range(g.columns.starts[c], g.columns.starts[c + 1]):
            i = g.columns.places[place]
            k, end, other, other_end = (
                starts[i],
                starts[i + 1],
                starts[emptied],
                starts[emptied + 1],
            )
            if g.row_marks[i] == stamp or takes_long != (min(end - k, other_end - other) > _LONG):
                continue
            while k < end and other < other_end:
                j = places[k]
                if j < places[other]:
                    k = _gallop(places, k, end, places[other])
                elif j > places[other]:
                    other = _gallop(places, other, other_end, j)
                else:
                    k += 1
                    if s.x[j] < s.upper[j] and j != a and j != c:
                        g.marks[j], g.hits[j] = stamp, 1 + g.hits[j] * (g.marks[j] == stamp)
                        score = g.hits[j] + _random(g)
                        best, d = (score, j) if score > best else (best, d)
        if d >= 0:
            break
    return d


@lean_part
def _draw_swap(s: State, g: SharedRows, a: int) -> bool:
    """Make room for a random change by lowering a third variable, and fill in with a fourth."""
    if not _draw_change(s, g, a):
        return False
    b = g.move[1] - 1
    crowded = _long_row(g, b, _mark_rows(g, a))
    of_b = _mark_rows(g, b)
    emptied = _long_row(g, a, of_b)
    c = -1 if crowded < 0 or emptied < 0 else _in_use(s, g, crowded, b)
    d = -1 if c < 0 else _filler(s, g, a, c, emptied, of_b)
    g.move[2], g.move[3] = -c - 1, d + 1
    return d >= 0


@lean_part
def _begin(s: State, g: SharedRows) -> None:
    for code in g.move:
        if code:
            j = abs(code) - 1
            put(s, j, s.x[j] + (1.0 if code > 0 else -1.0))


@lean_part
def _record(s: State, g: SharedRows, t: MoveTable) -> None:
    """Try the move, and enter it in the table if it is feasible and changes some feature."""
    row, key, differs = t.filled[0], 0.0, False
    if t.filled[1] == len(t.moves):
        return
    _begin(s, g)
    # A move's kind is its size, and the families of rows in which its parts cancel.
    kind = s.counts[MOVED]
    for place in range(s.counts[TOUCHED]):
        i = s.touched[place]
        kind |= g.families[i] * (s.activity[i] == s.was_activity[i])
    if settle(s):
        for f in range(len(t.probe)):
            t.change[row, f] = t.sizes[f] = 0.0
        for place in range(s.counts[MOVED]):
            j = s.moved[place]
            for k in range(s.features.starts[j], s.features.starts[j + 1]):
                term = s.features.values[k] * (s.x[j] - s.was_x[j])
                t.change[row, s.features.places[k]] += term
                t.sizes[s.features.places[k]] += abs(term)
        for f in range(len(t.probe)):
            if abs(t.change[row, f]) <= VERTEX_ERROR * t.sizes[f]:
                t.change[row, f] = 0.0
            differs |= t.change[row, f] != 0
            key += t.change[row, f] * t.probe[f]
    close(s, False)
    if not differs:
        return
    slot = int(abs(key) * 1e6 % len(t.slots))
    while t.slots[slot] >= 0 and t.keys[t.slots[slot]] != key:
        slot = (slot + 1) % len(t.slots)
    if t.slots[slot] < 0:
        t.slots[slot], t.keys[row] = row, key
        t.filled[0] += 1
    for k in range(4):
        t.moves[t.filled[1], k] = g.move[k]
    t.places[t.filled[1]], t.kinds[t.filled[1]] = t.slots[slot], kind
    t.filled[1] += 1


@lean_part
def _can_move(s: State, j: int, way: int) -> bool:
    return s.x[j] < s.upper[j] if way > 0 else s.x[j] > s.lower[j]


@lean_kernel
def list_moves(s: State, g: SharedRows, t: MoveTable, partners: int, swaps: int) -> None:
    """From each variable try its flips, changes with some `partners` in a row, and some `swaps`."""
    for a in g.variables:
        for way in range(-1, 2, 2):
            if not _can_move(s, a, way):
                continue
            g.move[0], g.move[1], g.move[2], g.move[3] = way * (a + 1), 0, 0, 0
            _record(s, g, t)
            g.stamp[0] += 1
            for place in range(g.columns.starts[a], g.columns.starts[a + 1]):
                i = g.columns.places[place]
                first, end = g.rows.starts[i], g.rows.starts[i + 1]
                if way > 0 and not g.is_mixed[i]:
                    continue
                stride = (end - first + partners - 1) // partners
                for k in range(first + int(_random(g) * stride), end, stride):
                    b = g.rows.places[k]
                    other = -way if g.rows.values[k] * g.columns.values[place] > 0 else way
                    # A pair is met from both ends, and taken from one.
                    is_ours = b != a and (way < other or (way == other and a < b))
                    if is_ours and g.marks[b] != g.stamp[0] and _can_move(s, b, other):
                        g.marks[b], g.move[1] = g.stamp[0], other * (b + 1)
                        _record(s, g, t)
        for _ in range(swaps * (s.x[a] > s.lower[a])):
            if _draw_swap(s, g, a):
                _record(s, g, t)


@lean_kernel
def anneal(s: State, g: SharedRows, column_costs: Vector, steps: int, temperature: float) -> float:
    """Take random moves by Metropolis's rule, and return the change in cost."""
    total = 0.0
    for _ in range(steps):
        kind = _random(g)
        if kind < 0.15:
            j = g.variables[int(_random(g) * len(g.variables))]
            way = 1 if _random(g) < 0.5 else -1
            way = way if _can_move(s, j, way) else -way
            g.move[0], g.move[1], g.move[2], g.move[3] = way * (j + 1), 0, 0, 0
        else:
            a = _any_in_use(s, g)
            if not (_draw_change(s, g, a) if kind < 0.55 else _draw_swap(s, g, a)):
                continue
        rise = np.inf
        _begin(s, g)
        if settle(s):
            rise = 0.0
            for place in range(s.counts[MOVED]):
                j = s.moved[place]
                rise += column_costs[j] * (s.x[j] - s.was_x[j])
        keep = rise <= -temperature * np.log(1 - _random(g))
        total += rise if keep else 0.0
        close(s, keep)
    return total
