"""Matroids, polymatroids and laminar allocations, as functions that are -inf off their sets."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from obverse.core.arrays import Indices, as_amounts, as_index, as_indices, as_vector
from obverse.core.errors import InputError
from obverse.discrete.answers import TooLarge
from obverse.discrete.convexity.laminar import Quota, total_range
from obverse.discrete.convexity.valuation import (
    MAX_COORDINATES,
    Function,
    Point,
    Valuation,
    as_point,
)
from obverse.discrete.games.set_functions import all_subsets, subset_sums

MAX_POLYMATROID = 16
# A utility of one amount is tested for concavity at up to this many amounts, evenly spread.
_TESTED_AMOUNTS = 2_000

Utility = Callable[[int], Any]


@dataclass(frozen=True)
class MConcave:
    """A function to call, a point of its domain, and whether the points differ in their totals."""

    function: Function = field(repr=False)
    start: Point
    natural: bool
    quotas: Sequence[Quota] = field(default=(), repr=False)

    def breach(self, x: Point) -> str:
        """Say why x is outside the domain."""
        for members, low, high in self.quotas:
            if not low <= (amount := sum(x[i] for i in members)) <= high:
                limit = f"least is {low}" if amount < low else f"most is {high}"
                return f"it gives {amount} to {sorted(members)}, where the {limit}"
        return f"{x} is outside the domain"

    def __call__(self, x: Point) -> Any:
        if len(x) != len(self.start):
            raise InputError(f"The point must have {len(self.start)} entries, not {len(x)}.")
        return self.function(x)


def uniform_matroid(n: int, k: int) -> MConcave:
    """The ways to take k of n items."""
    return partition_matroid([0] * as_index(n, MAX_COORDINATES + 1, "n"), [k])


def partition_matroid(groups: Any, counts: Any) -> MConcave:
    """The ways to take `counts[g]` of the items whose entry in `groups` is g."""
    labels, wanted = as_partition(groups, counts)
    quotas = [(np.flatnonzero(labels == g), k, k) for g, k in enumerate(wanted) if g in labels]
    return laminar_allocation([1] * len(labels), int(wanted.sum()), groups=quotas)


def as_partition(groups: Any, counts: Any, at_most: bool = False) -> tuple[Indices, Indices]:
    wanted = as_indices(counts, 2**31, "The counts")
    labels = as_indices(groups, len(wanted), "The groups")
    sizes = np.bincount(labels, minlength=len(wanted))
    for g in np.flatnonzero((wanted > sizes) & (not at_most)):
        raise InputError(f"Group {g} has {sizes[g]} items, so {wanted[g]} cannot be taken.")
    return labels, wanted


def graphic_matroid(tail: Any, head: Any) -> MConcave:
    """The spanning forests of the graph whose edge k joins the nodes `tail[k]` and `head[k]`."""
    from scipy.cluster.hierarchy import DisjointSet

    tails, heads = as_point(tail, "tail"), as_point(head, "head")
    if len(tails) != len(heads):
        raise InputError(f"There are {len(tails)} tails, but {len(heads)} heads.")

    def forest_within(x: Point) -> Point:
        parts = DisjointSet(tails + heads)
        return tuple(
            int(k == 1 and parts.merge(a, b)) for k, a, b in zip(x, tails, heads, strict=True)
        )

    start = forest_within((1,) * len(tails))
    return _indicator(lambda x: sum(x) == sum(start) and forest_within(x) == tuple(x), start, False)


def polymatroid(rank: Callable[[frozenset[int]], int], n: int, *, bases: bool = False) -> MConcave:
    """The whole x >= 0 with x(S) <= rank(S) for every set S. `bases` keeps the greatest total."""
    if as_index(n, 2**31, "n") > MAX_POLYMATROID:
        raise TooLarge(
            f"A polymatroid is checked on every subset, so n may be up to {MAX_POLYMATROID}, not "
            f"{n}. Use a laminar allocation, or write the function of points yourself."
        )
    if not callable(rank) or not n:
        raise InputError("A polymatroid needs a function of a frozenset, and n of 1 or more.")
    sets = all_subsets(range(n := int(n)))
    ranks = as_indices([rank(members) for members in sets], 2**40, "The ranks")
    _require_rank(ranks, sets, n)

    def holds(x: Point) -> bool:
        if min(x) < 0 or sum(x) > ranks[-1] or (bases and sum(x) < ranks[-1]):
            return False
        return bool((subset_sums(x) <= ranks).all())

    return _indicator(
        holds,
        tuple(np.diff(ranks[2 ** np.arange(n + 1) - 1]).tolist()),
        bool(ranks[-1]) and not bases,
    )


def _require_rank(ranks: Indices, sets: Sequence[frozenset[int]], n: int) -> None:
    if ranks[0]:
        raise InputError(f"The rank of the empty set must be 0, not {ranks[0]}.")
    masks = np.arange(len(ranks))
    for i in range(n):
        gains = ranks[masks | 1 << i] - ranks
        for mask in np.flatnonzero(gains < 0).tolist():
            raise InputError(f"The rank falls when item {i} joins {sorted(sets[mask])}.")
        for j in range(i):
            for mask in np.flatnonzero(gains[masks | 1 << j] > gains).tolist():
                raise InputError(
                    f"The rank is not submodular: item {i} adds more to "
                    f"{sorted(sets[mask] | {j})} than to {sorted(sets[mask])}."
                )


def _indicator(holds: Callable[[Point], bool], start: Point, natural: bool) -> MConcave:
    return MConcave(lambda x: 0 if holds(x) else -math.inf, start, natural)


def laminar_allocation(
    upper: Any,
    total: int | None = None,
    *,
    lower: Any = 0,
    groups: Iterable[Sequence[Any]] = (),
    utilities: Sequence[Utility] | None = None,
) -> MConcave:
    """Whole amounts from `lower` to `upper`, with the sum `total` if that is given.

    Each of `groups` is (members, least, most) and may end with a utility of its sum. Any two must
    nest or be disjoint. The value is the sum of those and of `utilities`, one for each amount.
    All must be concave.
    """
    highs = as_amounts(upper, None, "upper", infinite=True)
    if not 1 <= (n := len(highs)) <= MAX_COORDINATES:
        raise InputError(f"upper must have from 1 to {MAX_COORDINATES:,} entries, not {n:,}.")
    if utilities is not None and (not isinstance(utilities, Sequence) or len(utilities) != n):
        raise InputError(f"utilities must be a list of {n} functions, one for each amount.")
    lows = as_vector(lower, n, "lower")
    terms = [([i], lows[i], highs[i], *([utilities[i]] if utilities else [])) for i in range(n)]
    whole = (range(n), -math.inf, math.inf) if total is None else (range(n), total, total)
    parsed = [_as_term(term, n) for term in (*terms, *groups, whole)]
    quotas = [quota for quota, _ in parsed]
    if (ends := total_range(quotas)) is None:
        raise InputError("Any two groups must be disjoint, or one must hold the other.")
    if ends[0] > ends[1]:
        raise InputError("No allocation keeps within all the limits and has the total asked for.")
    if ends[1] == math.inf:
        raise InputError("The amounts can grow without end. Give a total, or upper limits.")
    for quota, utility in parsed:
        if utility is not None:
            least, most = _range_of(quota.members, quotas)
            others = sum(math.ceil(lows[i]) for i in range(n) if i not in quota.members)
            _require_concave(utility, quota, least, min(most, int(ends[1]) - others))

    def value(x: Point) -> Any:
        sums = [sum(map(x.__getitem__, quota.members)) for quota in quotas]
        if not all(q.low <= amount <= q.high for q, amount in zip(quotas, sums, strict=True)):
            return -math.inf
        return sum(f(amount) for (_, f), amount in zip(parsed, sums, strict=True) if f)

    return MConcave(value, _fill(quotas, n, ends[0]), ends[0] < ends[1], quotas)


def _as_term(term: Any, n: int) -> tuple[Quota, Utility | None]:
    if not isinstance(term, Sequence) or len(term) not in (3, 4) or not np.iterable(term[0]):
        raise InputError(f"Each group must be (members, least, most), not {term!r}.")
    members = frozenset(as_indices(list(term[0]), n, "A group's members").tolist())
    if not members:
        raise InputError("A group must have at least one member.")
    low, high = as_vector(term[1:3], 2, "The limits and the total", infinite=True).tolist()
    low, high = (
        (low if math.isinf(low) else math.ceil(low)),
        (high if math.isinf(high) else math.floor(high)),
    )
    return Quota(members, low, high), term[3] if len(term) == 4 else None


def _range_of(members: frozenset[int], quotas: Sequence[Quota]) -> tuple[Any, Any]:
    ends = total_range([quota for quota in quotas if quota.members <= members])
    assert ends is not None
    return ends


def _fill(quotas: Sequence[Quota], n: int, total: Any) -> Point:
    """Hand the total down from each set to the largest sets within it."""
    sets = sorted({quota.members for quota in quotas}, key=len, reverse=True)
    ranges = {members: _range_of(members, quotas) for members in sets}
    amounts, around = {sets[0]: total}, dict.fromkeys(range(n), sets[0])
    children: dict[frozenset[int], list[frozenset[int]]] = {members: [] for members in sets}
    for members in sets[1:]:
        children[around[min(members)]].append(members)
        around.update(dict.fromkeys(members, members))
    for members in sets:
        spare = amounts[members] - sum(ranges[child][0] for child in children[members])
        for child in children[members]:
            low, high = ranges[child]
            amounts[child] = min(high, low + spare)
            spare -= amounts[child] - low
    return tuple(amounts[frozenset([i])] for i in range(n))


def _require_concave(utility: Utility, quota: Quota, low: int, high: int) -> None:
    what = f"The utility of {sorted(quota.members)}"
    if not callable(utility):
        raise InputError(f"{what} must be a function of the amount, not {utility!r}.")
    f = Valuation(lambda x: utility(x[0]), natural=True)
    for amount in (low, high):
        f.inside([amount], f"{what} must be finite, but an amount")
    for amount in range(low + 1, high, 1 + (high - low) // _TESTED_AMOUNTS):
        if f.failure((amount + 1,), (amount - 1,)):
            raise InputError(
                f"{what} is not concave: it gains more from {amount} to {amount + 1} than from "
                f"{amount - 1} to {amount}."
            )
