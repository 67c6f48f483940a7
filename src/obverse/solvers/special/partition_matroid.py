"""The greedy algorithm. The layout is each item's group, and the least and most of that group.

The extent is the number of groups.
"""

import numpy as np

from obverse.core.arrays import Indices, Mask, Matrix, Vector
from obverse.runtime.compiled import kernel

MOST_CASES = 4096


@kernel
def solve(
    starts: Indices, costs: Vector, layout: Matrix, extents: Vector, usage: Vector, stop: Mask
) -> bool:
    for case in range(len(extents)):
        first, taken = starts[case], np.zeros(int(extents[case]))
        for item in first + np.argsort(costs[first : starts[case + 1]]):
            group = int(layout[item, 0])
            usage[item] = taken[group] < layout[item, 2 if costs[item] < 0 else 1]
            taken[group] += usage[item]
    return True


@kernel
def improve(starts: Indices, costs: Vector, layout: Matrix, extents: Vector, usage: Vector) -> None:
    """Add a group's cheapest item left, drop its dearest item taken, or do both."""
    for case in range(len(extents)):
        groups = int(extents[case])
        taken, cheapest, dearest = np.zeros(groups), np.full(groups, -1), np.full(groups, -1)
        for item in range(starts[case], starts[case + 1]):
            group = int(layout[item, 0])
            taken[group] += usage[item]
            if usage[item]:
                if dearest[group] < 0 or costs[item] > costs[dearest[group]]:
                    dearest[group] = item
            elif cheapest[group] < 0 or costs[item] < costs[cheapest[group]]:
                cheapest[group] = item
        least, added, dropped = 0.0, -1, -1
        for group in range(groups):
            new, old = cheapest[group], dearest[group]
            if new >= 0 and old >= 0 and costs[new] - costs[old] < least:
                least, added, dropped = costs[new] - costs[old], new, old
            if new >= 0 and taken[group] < layout[new, 2] and costs[new] < least:
                least, added, dropped = costs[new], new, -1
            if old >= 0 and taken[group] > layout[old, 1] and -costs[old] < least:
                least, added, dropped = -costs[old], -1, old
        if added >= 0:
            usage[added] = 1
        if dropped >= 0:
            usage[dropped] = 0
