"""Total unimodularity: is every square subdeterminant 0, 1 or -1?"""

from collections.abc import Iterator
from itertools import islice, pairwise
from math import prod
from typing import Any

import numpy as np
from scipy import sparse

from obverse.discrete.answers import Recognition, Submatrix
from obverse.discrete.matrices import as_sparse, first_entry
from obverse.discrete.unimodularity import trees
from obverse.discrete.unimodularity.blocks import (
    Lines,
    dense,
    essential_blocks,
    rows_and_columns,
    spread,
)
from obverse.discrete.unimodularity.minors import is_small, largest_minors

_REASONS = {
    "interval": "an interval matrix",
    "incidence": "the incidence matrix of a directed graph, up to signs and transposition",
    "network": "a network matrix",
    "transposed network": "the transpose of a network matrix",
    "subdeterminants": "every square subdeterminant is 0, 1 or -1",
    "blocks": "made of independent blocks that are each totally unimodular",
}
# A block too large for the exact test is searched in this many windows of this many lines.
_WINDOWS, _WINDOW_LINES = 30, 16


def is_totally_unimodular(A: Any) -> Recognition:
    """Decide whether `A`, dense or sparse, is totally unimodular.

    Network matrices and their transposes are recognised at any size. Other matrices are decided if
    they are small, and may otherwise be unknown. Every "no" has a `Submatrix` as its witness.
    """
    matrix = as_sparse(A, "A")
    if (wrong := np.abs(matrix.data) != 1).any():
        row, column, value = first_entry(matrix, wrong)
        reason = f"the entry in row {row}, column {column} is {value:.15g}"
        return Recognition(False, None, reason, Submatrix((row,), (column,), value))
    matrix = matrix.astype(np.int64)
    views = matrix, matrix.T.tocsr()
    if any(map(_has_interval_rows, views)):
        return _proved("interval")
    answers = []
    for block in sorted(essential_blocks(matrix), key=len):
        answers.append(answer := _examine(block))
        if answer.holds is False:
            return answer
    if unknown := [answer for answer in answers if answer.holds is None]:
        return unknown[0]
    if any(np.diff(view.indptr).max() <= 2 for view in views):
        return _proved("incidence")
    kinds = {str(answer.kind) for answer in answers} or {"network"}
    return _proved(kinds.pop() if len(kinds) == 1 else "blocks")


def _proved(kind: str) -> Recognition:
    return Recognition(True, kind, _REASONS[kind])


def _refuted(witness: Submatrix) -> Recognition:
    order = len(witness.rows)
    reason = f"a {order} x {order} submatrix has determinant {witness.determinant}"
    return Recognition(False, None, reason, witness)


def _has_interval_rows(matrix: sparse.csr_array) -> bool:
    """Is each row one run of equal entries?"""
    breaks = (np.diff(matrix.indices) != 1) | (np.diff(matrix.data) != 0)
    return bool(np.isin(np.flatnonzero(breaks) + 1, matrix.indptr).all())


def _examine(block: Lines) -> Recognition:
    rows, columns = rows_and_columns(block)
    readings = [("network", [~j for j in columns]), ("transposed network", rows)]
    if all(len(block[row]) <= 2 for row in rows):
        readings.reverse()
    for kind, paths in readings:
        if tree := trees.realise(tuple(block[line]) for line in paths):
            signs = {line: trees.directions(tree, tuple(block[line])) for line in paths}
            cycle = _unmatched_cycle(block, signs)
            return _refuted(_cycle_submatrix(block, cycle)) if cycle else _proved(kind)
    exact = is_small((len(rows), len(columns)))
    for window in [list(block)] if exact else _windows(block):
        if witness := _violation(block, *rows_and_columns(window)):
            return _refuted(witness)
    if exact:
        return _proved("subdeterminants")
    reason = (
        f"a {len(rows):,} x {len(columns):,} block is neither a network matrix nor the transpose "
        "of one, and is too large for the exact test"
    )
    return Recognition(None, None, reason)


def _violation(block: Lines, rows: list[int], columns: list[int]) -> Submatrix | None:
    for minor in largest_minors(dense(block, rows, columns)):
        if abs(minor.determinant) > 1:
            chosen = tuple(rows[i] for i in minor.rows), tuple(columns[j] for j in minor.columns)
            return Submatrix(*chosen, minor.determinant)
    return None


def _windows(block: Lines) -> Iterator[list[int]]:
    """Yield small sets of lines, each grown by the line that crosses it most."""
    for start in islice(block, 0, None, max(1, len(block) // _WINDOWS)):
        window, crossings = [start], dict.fromkeys(block[start], 1)
        while crossings and len(window) < _WINDOW_LINES:
            window.append(line := max(crossings, key=crossings.__getitem__))
            del crossings[line]
            for other in block[line].keys() - window:
                crossings[other] = crossings.get(other, 0) + 1
        yield window


def _unmatched_cycle(block: Lines, signs: Lines) -> list[int]:
    """Return a cycle of lines that shows that no negated lines turn `signs` into `block`, if so.

    `signs` is totally unimodular, and has the same nonzero places. So if such a cycle has no chord,
    its submatrix has determinant 0 in `signs`, and 2 or -2 in `block`.
    """

    def ratio(line: int, other: int) -> int:
        return block[line][other] * (signs[line][other] if line in signs else signs[other][line])

    parents = dict(spread(block, next(iter(block))))
    scale: dict[int, int] = {}
    for line, parent in parents.items():
        scale[line] = scale[parent] * ratio(line, parent) if line != parent else 1
    pairs = ((line, other) for line in signs for other in signs[line])
    clash = next(((a, b) for a, b in pairs if scale[a] * scale[b] != ratio(a, b)), None)
    if clash is None:
        return []
    cycle = _tree_path(parents, *clash)
    while chord := _chord(block, cycle):
        i, j = chord
        inner = cycle[i : j + 1]
        unmatched = prod(ratio(a, b) for a, b in pairwise([*inner, inner[0]])) < 0
        cycle = inner if unmatched else cycle[: i + 1] + cycle[j:]
    return cycle


def _tree_path(parents: dict[int, int], start: int, end: int) -> list[int]:
    up, down = [start], [end]
    for climb in (up, down):
        while parents[climb[-1]] != climb[-1]:
            climb.append(parents[climb[-1]])
    shared = len(set(up) & set(down))
    return up[: len(up) - shared + 1] + down[: len(down) - shared][::-1]


def _chord(block: Lines, cycle: list[int]) -> tuple[int, int] | None:
    places = {line: place for place, line in enumerate(cycle)}
    for i, line in enumerate(cycle):
        for other in block[line]:
            if 1 < places.get(other, i) - i < len(cycle) - 1:
                return i, places[other]
    return None


def _cycle_submatrix(block: Lines, cycle: list[int]) -> Submatrix:
    """Its determinant is two equal terms, one for each way to pair off the cycle's lines."""
    rows, columns = rows_and_columns(cycle)
    mates = {max(pair): ~min(pair) for pair in zip(cycle[::2], cycle[1::2], strict=True)}
    determinant = 2 * prod(block[row][~mates[row]] for row in rows)
    places = {column: place for place, column in enumerate(columns)}
    permutation = [places[mates[row]] for row in rows]
    for place in range(len(permutation)):
        while (target := permutation[place]) != place:
            permutation[place], permutation[target] = permutation[target], target
            determinant = -determinant
    return Submatrix(tuple(rows), tuple(columns), determinant)
