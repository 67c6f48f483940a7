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

_TRIES = 1000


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
def _draw_change(s: State, g: SharedRows) -> bool:
    """Lower a random variable, and raise another of one of its rows."""
    for _ in range(_TRIES):
        a = g.variables[int(_random(g) * len(g.variables))]
        if s.x[a] > s.lower[a]:
            i = _any_of(g, g.columns, a)
            b = a if i < 0 else _any_of(g, g.rows, i)
            g.move[0], g.move[1], g.move[2], g.move[3] = -a - 1, b + 1, 0, 0
            return b != a and s.x[b] < s.upper[b]
    return False


@lean_part
def _draw_swap(s: State, g: SharedRows) -> bool:
    """Make room for a random change by lowering a third variable, and fill in with a fourth."""
    if not _draw_change(s, g):
        return False
    a, b, c, d, seen = -g.move[0] - 1, g.move[1] - 1, -1, -1, 0
    crowded = _long_row(g, b, _mark_rows(g, a))
    of_b = _mark_rows(g, b)
    emptied = _long_row(g, a, of_b)
    if crowded < 0 or emptied < 0:
        return False
    for k in range(g.rows.starts[crowded], g.rows.starts[crowded + 1]):
        j = g.rows.places[k]
        if s.x[j] > s.lower[j] and j != b:
            seen += 1
            c = j if _random(g) * seen < 1 else c
    if c < 0:
        return False
    for k in range(g.rows.starts[emptied], g.rows.starts[emptied + 1]):
        g.marks[g.rows.places[k]], g.hits[g.rows.places[k]] = of_b, 0
    best = 0.0
    for place in range(g.columns.starts[c], g.columns.starts[c + 1]):
        i = g.columns.places[place]
        for k in range(g.rows.starts[i], g.rows.starts[i + 1] * (g.row_marks[i] != of_b)):
            j = g.rows.places[k]
            if g.marks[j] == of_b and s.x[j] < s.upper[j] and j != a and j != c:
                g.hits[j] += 1
                score = g.hits[j] + _random(g)
                if score > best:
                    best, d = score, j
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
    """Try every flip, every change up to some `partners` in each row, and some random `swaps`."""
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
    for _ in range(swaps):
        if _draw_swap(s, g):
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
        elif not (_draw_change(s, g) if kind < 0.55 else _draw_swap(s, g)):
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
