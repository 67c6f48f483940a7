"""M- and M-natural-convexity of the whole-number points that satisfy linear constraints."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise
from math import ceil, floor, inf, isfinite
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from obverse.core.arrays import Vector, as_vector
from obverse.discrete.answers import Recognition
from obverse.discrete.convexity.laminar import Quota, total_range
from obverse.discrete.matrices import MAX_ENTRY, as_sparse

# Listing stops past this many partial points, or this many of their values and row sums.
MAX_LISTED, MAX_CELLS = 50_000, 20_000_000
# Lets 0.1 x <= 0.3 admit x = 3. It is too small to change a row of whole numbers.
_TOLERANCE = 1e-9
_INFINITE = 1e20
_EMPTY = Recognition(False, None, "no whole-number point satisfies the constraints")


@dataclass
class _System:
    A: sparse.csr_array
    row_lower: Vector
    row_upper: Vector
    lower: Vector
    upper: Vector

    def reach(self) -> tuple[Vector, Vector]:
        """Return each row's least and greatest value within the variables' bounds."""
        plus, minus = self.A.maximum(0), self.A.minimum(0)
        return plus @ self.lower + minus @ self.upper, plus @ self.upper + minus @ self.lower


class _Row(NamedTuple):
    terms: dict[int, float]
    low: float
    high: float


def convexity_of_constraints(
    A: Any, row_lower: Any, row_upper: Any, lower: Any, upper: Any
) -> Recognition:
    """Decide whether the whole-number x within the bounds on A x and on x are M-natural-convex.

    The kind is "M" if they also all have the same total. Limits on the sums of a laminar family of
    sets are recognised at any size, as are sets whose complements make them so under a fixed total.
    Other constraints are decided by listing their points if those are few, and are else unknown.
    """
    system = _read(A, row_lower, row_upper, lower, upper)
    if _is_too_coarse(system):
        return Recognition(None, None, "the rows' values pass 2^50, too large to compare exactly")
    if (rows := _binding_rows(system)) is None:
        return _EMPTY
    if (answer := _by_form(system, rows)) is not None:
        return answer
    return _by_listing(system)


def _read(A: Any, row_lower: Any, row_upper: Any, lower: Any, upper: Any) -> _System:
    def limits(values: Any, size: int, what: str) -> Vector:
        vector = as_vector(values, size, what, infinite=True)
        return np.where(np.abs(vector) < _INFINITE, vector, np.copysign(inf, vector))

    matrix = as_sparse(A, "A")
    m, n = matrix.shape
    slack = _TOLERANCE * np.minimum(1, abs(matrix).sum(axis=1))
    return _System(
        matrix,
        limits(row_lower, m, "row_lower") - slack,
        limits(row_upper, m, "row_upper") + slack,
        np.ceil(limits(lower, n, "lower") - _TOLERANCE),
        np.floor(limits(upper, n, "upper") + _TOLERANCE),
    )


def _is_too_coarse(system: _System) -> bool:
    sizes = np.nan_to_num(np.abs([system.lower, system.upper]), posinf=0).max(axis=0)
    return bool((sizes > MAX_ENTRY).any() or (abs(system.A) @ sizes > MAX_ENTRY).any())


def _binding_rows(system: _System) -> list[_Row] | None:
    """Return the rows that can bind, less their fixed variables. None if nothing is feasible.

    Rows on one variable become its bounds.
    """
    for _ in range(2):
        if np.any((system.lower > system.upper) | (system.lower == inf) | (system.upper == -inf)):
            return None
        least, most = system.reach()
        if np.any((least > system.row_upper) | (most < system.row_lower)):
            return None
        rows = _free_parts(system, (least < system.row_lower) | (most > system.row_upper))
        lower, upper = system.lower.copy(), system.upper.copy()
        for row in rows:
            if len(row.terms) == 1 and (quota := _as_quota(row)):
                (j,) = quota.members
                lower[j], upper[j] = max(lower[j], quota.low), min(upper[j], quota.high)
        if np.array_equal((lower, upper), (system.lower, system.upper)):
            break
        if np.any((lower > upper) | (lower == inf) | (upper == -inf)):
            return None
        system.lower, system.upper = lower, upper
    return rows


def _free_parts(system: _System, chosen: np.ndarray) -> list[_Row]:
    fixed = system.lower == system.upper
    shift = system.A @ np.where(fixed, system.lower, 0)
    lows, highs = ((limit - shift)[chosen] for limit in (system.row_lower, system.row_upper))
    free = system.A[chosen]
    free.data[fixed[free.indices]] = 0
    free.eliminate_zeros()
    terms = list(zip(free.indices.tolist(), free.data.tolist(), strict=True))
    spans = zip(pairwise(free.indptr.tolist()), lows.tolist(), highs.tolist(), strict=True)
    return [_Row(dict(terms[start:stop]), low, high) for (start, stop), low, high in spans]


def _as_quota(row: _Row) -> Quota | None:
    """Read a row whose coefficients are all equal as limits on a sum."""
    if len(coefficients := set(row.terms.values())) != 1:
        return None
    scale = coefficients.pop()
    low, high = (row.low / scale, row.high / scale)[:: 1 if scale > 0 else -1]
    members = frozenset(row.terms)
    return Quota(
        members, ceil(low) if isfinite(low) else low, floor(high) if isfinite(high) else high
    )


def _by_form(system: _System, rows: list[_Row]) -> Recognition | None:
    quotas = []
    for group in _linked(rows, len(system.lower)):
        if (found := _as_quotas(group)) is None:
            return None
        quotas += found
    for j, bounds in enumerate(zip(system.lower.tolist(), system.upper.tolist(), strict=True)):
        quotas.append(Quota(frozenset([j]), *(int(b) if isfinite(b) else b for b in bounds)))
    if (total := total_range(quotas)) is None:
        return None
    if total[0] > total[1]:
        return _EMPTY
    sums = {quota.members for quota in quotas if len(quota.members) > 1}
    form = ("a box", "a box with a limit on one sum", "limits on a laminar family of sums")
    reason = form[min(len(sums), 2)]
    if total[0] == total[1]:
        return Recognition(True, "M", f"{reason}, and a fixed total")
    return Recognition(True, "M-natural", reason)


def _linked(rows: list[_Row], size: int) -> list[list[_Row]]:
    """Group the rows that shared variables connect."""
    links = np.array([pair for row in rows for pair in pairwise(row.terms)], dtype=int)
    graph = sparse.coo_array((np.ones(len(links)), links.reshape(-1, 2).T), shape=(size, size))
    labels = connected_components(graph, directed=False)[1]
    groups = defaultdict(list)
    for row in rows:
        groups[labels[next(iter(row.terms))]].append(row)
    return list(groups.values())


def _as_quotas(rows: list[_Row]) -> list[Quota] | None:
    """Read linked rows as limits on sums, if they all are.

    If the sum of all their variables is fixed, a limit on a set is also one on its complement.
    Taking the side without one chosen variable then gives a laminar family if any choice does.
    """
    quotas = [quota for row in rows if (quota := _as_quota(row))]
    if len(quotas) < len(rows):
        return None
    everything = frozenset().union(*(quota.members for quota in quotas))
    whole = [quota for quota in quotas if len(quota.members) == len(everything)]
    total = max((quota.low for quota in whole), default=-inf)
    if not isfinite(total) or total != min(quota.high for quota in whole):
        return quotas
    uses = Counter(member for quota in quotas for member in quota.members)
    rarest = min(uses, key=uses.__getitem__)
    return [
        Quota(everything - members, total - high, total - low)
        if rarest in members and len(members) < len(everything)
        else Quota(members, low, high)
        for members, low, high in quotas
    ]


def _by_listing(system: _System) -> Recognition:
    points = _list_points(system)
    if points is not None:
        # Only listing needs Numba, which is slow to import.
        from obverse.discrete.convexity.exchange import convexity_of_points

        answer = convexity_of_points(points) if len(points) else _EMPTY
        if answer.holds is not None:
            return answer
    return Recognition(None, None, "the constraints have no known form and too many points to list")


def _list_points(system: _System) -> np.ndarray | None:
    """List the feasible points one variable at a time. None if they are too many."""
    m, n = system.A.shape
    if not np.isfinite([system.lower, system.upper]).all():
        return None
    least, most = system.reach()
    columns = system.A.T.tocsr()
    points, sums, cells = np.zeros((1, 0)), np.zeros((1, m)), 0
    for j, (low, high) in enumerate(zip(system.lower, system.upper, strict=True)):
        size = max(1, len(points)) * (high - low + 1)
        if size > MAX_LISTED or (cells := cells + size * (m + n)) > MAX_CELLS:
            return None
        column, values = columns[[j]].toarray()[0], np.arange(low, high + 1)
        least = least - np.minimum(column * low, column * high)
        most = most - np.maximum(column * low, column * high)
        earlier, chosen = (
            np.repeat(np.arange(len(points)), len(values)),
            np.tile(values, len(points)),
        )
        sums = sums[earlier] + np.outer(chosen, column)
        viable = ((sums + least <= system.row_upper) & (sums + most >= system.row_lower)).all(
            axis=1
        )
        points, sums = np.column_stack([points[earlier], chosen])[viable], sums[viable]
    return points
