"""A sparse matrix as a graph of lines, cut down to the blocks that decide its subdeterminants.

A line is a row or a column. Row i is line i, and column j is line ~j.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np
from scipy import sparse

from obverse.discrete.matrices import Integers

# For each line, its nonzero entries by the line that crosses it there.
Lines = dict[int, dict[int, int]]


def essential_blocks(matrix: sparse.csr_array) -> list[Lines]:
    """Return the independent blocks that are left without unit lines and repeated lines.

    The greatest absolute subdeterminant, taken as at least 1, is the product of the blocks' own.
    """
    lines = _lines(matrix)
    while lines:
        before = len(lines)
        _drop_units(lines)
        _drop_repeats(lines)
        # A round reads the whole matrix, so stop once rounds gain little.
        if 100 * (before - len(lines)) < before:
            break
    blocks: list[Lines] = []
    seen: set[int] = set()
    for line in lines:
        if line not in seen:
            blocks.append({found: lines[found] for found, _ in spread(lines, line)})
            seen.update(blocks[-1])
    return blocks


def spread(lines: Lines, start: int) -> Iterator[tuple[int, int]]:
    """Yield each line connected to `start`, nearest first, with the line that led to it."""
    queue, seen = [(start, start)], {start}
    for line, parent in queue:
        yield line, parent
        for other in lines[line]:
            if other not in seen:
                seen.add(other)
                queue.append((other, line))


def rows_and_columns(lines: Iterable[int]) -> tuple[list[int], list[int]]:
    """Return the numbers of the rows and of the columns among `lines`, in rising order."""
    ordered = sorted(lines)
    return [i for i in ordered if i >= 0], [~j for j in reversed(ordered) if j < 0]


def dense(lines: Lines, rows: list[int], columns: list[int]) -> Integers:
    return np.array([[lines[i].get(~j, 0) for j in columns] for i in rows], dtype=np.int64)


def _lines(matrix: sparse.csr_array) -> Lines:
    lines: Lines = {}
    for flip, compressed in ((0, matrix), (-1, matrix.tocsc())):
        crossing, values = (compressed.indices ^ ~flip).tolist(), compressed.data.tolist()
        for number, (start, stop) in enumerate(pairwise(compressed.indptr.tolist())):
            lines[number ^ flip] = dict(zip(crossing[start:stop], values[start:stop], strict=True))
    return lines


def _drop_units(lines: Lines) -> None:
    queue = list(lines)
    for line in queue:
        entries = lines.get(line)
        if entries is not None and len(entries) < 2 and sum(map(abs, entries.values())) < 2:
            queue += entries
            _drop(lines, line)


def _drop_repeats(lines: Lines) -> None:
    seen = set()
    for line, entries in list(lines.items()):
        values = tuple(entries.values())
        if values and values[0] < 0:
            values = tuple(-value for value in values)
        if (pattern := (tuple(entries), values)) in seen:
            _drop(lines, line)
        seen.add(pattern)


def _drop(lines: Lines, line: int) -> None:
    for other in lines.pop(line):
        del lines[other][line]
