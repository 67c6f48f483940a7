"""Limits on the sums of sets of whole-number variables, where any two sets nest or are disjoint.

The points within such limits form an M-natural-convex set, if there are any.
"""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple


class Quota(NamedTuple):
    """The sum of `members` lies between `low` and `high`, each a whole number or infinite."""

    members: frozenset[int]
    low: float
    high: float


def total_range(quotas: Sequence[Quota]) -> tuple[float, float] | None:
    """Return the least and greatest sum of all variables, or None if the sets are not laminar.

    Every variable needs a quota of its own. With no feasible point, the least is the greater.
    """
    # Of equal sets, any one may be the parent of the next.
    ordered = sorted(quotas, key=lambda quota: -len(quota.members))
    innermost: dict[int, int] = {}
    parents = []
    for number, quota in enumerate(ordered):
        around = {innermost.get(member, -1) for member in quota.members}
        if len(around) > 1:
            return None
        parents.append(around.pop())
        innermost.update(dict.fromkeys(quota.members, number))
    sums: dict[int, tuple[float, float]] = {}
    for number, quota in reversed(list(enumerate(ordered))):
        low, high = sums.get(number, (-inf, inf))
        low, high = max(low, quota.low), min(high, quota.high)
        if low > high or low == inf or high == -inf:
            return inf, -inf
        others = sums.get(parents[number], (0, 0))
        sums[parents[number]] = others[0] + low, others[1] + high
    return sums.get(-1, (0, 0))
