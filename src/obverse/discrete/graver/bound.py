"""A bound on the entries of a Graver basis, without computing the basis."""

from math import prod
from typing import Any

from obverse.discrete.matrices import as_whole
from obverse.discrete.unimodularity.blocks import Lines, dense, essential_blocks, rows_and_columns
from obverse.discrete.unimodularity.minors import hadamard_bound, is_small, largest_minors
from obverse.discrete.unimodularity.recognition import is_totally_unimodular


def graver_norm_bound(A: Any) -> int:
    """Return a proved bound on the largest absolute entry in the Graver basis of [A | I].

    It is 1 for a matrix shown to be totally unimodular, and otherwise d times the largest absolute
    subdeterminant, for d columns. That subdeterminant is exact on small matrices, and Hadamard's
    bound on large ones. The result may be far too large for a float.
    """
    matrix = as_whole(A, "A")
    if is_totally_unimodular(matrix):
        return 1
    return int(matrix.shape[1]) * prod(map(_subdeterminant_bound, essential_blocks(matrix)))


def _subdeterminant_bound(block: Lines) -> int:
    rows, columns = rows_and_columns(block)
    if not rows or not columns:
        return 1
    squares = {line: sum(value**2 for value in block[line].values()) for line in block}
    bound = hadamard_bound([squares[i] for i in rows], [squares[~j] for j in columns])
    if not is_small((len(rows), len(columns)), bound):
        return bound
    minors = largest_minors(dense(block, rows, columns), bound)
    return max(abs(int(minor.determinant)) for minor in minors)
