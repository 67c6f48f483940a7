"""The knapsack by dynamic programming on a core that grows from the break item (after Pisinger).

Start from the greedy packing. Take in turn the next item left out and the next packed, and keep
only the packings that no other dominates and that the linear bound leaves a chance. Sizes need not
be whole. The layout is each item's size and most copies, and the extent is the capacity.
"""

import numpy as np

from obverse.core.arrays import Indices, Mask, Matrix, Vector
from obverse.runtime.compiled import kernel

MOST_CASES = 4096
_MOST_STATES = 20_000_000


@kernel
def solve(
    starts: Indices, costs: Vector, layout: Matrix, extents: Vector, usage: Vector, stop: Mask
) -> bool:
    for case in range(len(extents)):
        span = slice(starts[case], starts[case + 1])
        if not _pack(costs[span], layout[span], extents[case], usage[span], stop):
            return False
    return True


@kernel
def _pack(costs: Vector, layout: Matrix, capacity: float, usage: Vector, stop: Mask) -> bool:
    items, copies = _lots(costs, layout, usage)
    count = len(items)
    size, profit = np.empty(count), np.empty(count)
    for lot in range(count):
        size[lot], profit[lot] = (
            copies[lot] * layout[items[lot], 0],
            -copies[lot] * costs[items[lot]],
        )
    after, filled = 0, 0.0
    while after < count and filled + size[after] <= capacity:
        usage[items[after]] += copies[after]
        filled += size[after]
        after += 1
    split, before = after, after - 1
    # A state is a size, a gain over the greedy packing, and the last entry of its trail of flips.
    states, merged, live = np.empty((64, 3)), np.empty((64, 3)), 1
    states[0, 0], states[0, 1], states[0, 2] = filled, 0.0, -1.0
    trail, length = np.empty((256, 2), np.int32), 0
    best, best_end, adding = 0.0, -1, False
    while live and split < count and (after < count or before >= 0) and not stop[0]:
        adding = before < 0 or (after < count and not adding)
        lot, sign = (after, 1.0) if adding else (before, -1.0)
        after, before = after + adding, before - (not adding)
        fill_rate = profit[after] / size[after] if after < count else 0.0
        shed_rate = profit[before] / size[before] if before >= 0 else np.inf
        if length + live > _MOST_STATES:
            return False
        if length + live > len(trail):
            trail = np.concatenate((trail, np.empty((length + live, 2), np.int32)))
        if 2 * live > len(merged):
            merged = np.empty((4 * live, 3))
        kept, same, flipped, highest = 0, 0, 0, -np.inf
        while same < live or flipped < live:
            flip = same == live or (
                flipped < live and states[flipped, 0] + sign * size[lot] < states[same, 0]
            )
            source = flipped if flip else same
            same, flipped = same + (not flip), flipped + flip
            weight = states[source, 0] + flip * sign * size[lot]
            gain, end = states[source, 1] + flip * sign * profit[lot], int(states[source, 2])
            if gain <= highest:
                continue
            highest, room = gain, capacity - weight
            if gain + room * (fill_rate if room >= 0 else shed_rate) <= best:
                continue
            if flip:
                trail[length, 0], trail[length, 1] = end, lot
                end, length = length, length + 1
            if room >= 0 and gain > best:
                best, best_end = gain, end
            merged[kept, 0], merged[kept, 1], merged[kept, 2] = weight, gain, end
            kept += 1
        states, merged, live = merged, states, kept
    while best_end >= 0:
        best_end, lot = trail[best_end, 0], trail[best_end, 1]
        usage[items[lot]] += copies[lot] if lot >= split else -copies[lot]
    return True


@kernel
def _lots(costs: Vector, layout: Matrix, usage: Vector) -> tuple[Indices, Vector]:
    """Split the items worth packing into lots of 1, 2, 4... copies, the most efficient first.

    Leave in `usage` only those that take no room.
    """
    rates, count = np.zeros(len(costs)), 0
    for item in range(len(costs)):
        usage[item] = layout[item, 1] if costs[item] < 0 and layout[item, 0] == 0 else 0
        if costs[item] < 0 and layout[item, 0] > 0 and layout[item, 1] > 0:
            rates[item] = costs[item] / layout[item, 0]
            count += int(np.log2(layout[item, 1])) + 2
    items, copies, count = np.empty(count, np.intp), np.empty(count), 0
    for item in np.argsort(rates):  # type: ignore[assignment]
        left, lot = layout[item, 1] if rates[item] else 0.0, 1.0
        while left:
            items[count], copies[count] = item, min(lot, left)
            left, lot, count = left - copies[count], 2 * lot, count + 1
    return items[:count], copies[:count]


@kernel
def improve(starts: Indices, costs: Vector, layout: Matrix, extents: Vector, usage: Vector) -> None:
    """Add one copy, drop one, or do both."""
    for case in range(len(extents)):
        first, last = starts[case], starts[case + 1]
        room = extents[case]
        for item in range(first, last):
            room -= usage[item] * layout[item, 0]
        least, added, dropped = 0.0, -1, -1
        for out in range(first - 1, last):
            drops = out >= first
            if drops and not usage[out]:
                continue
            space, change = (room + layout[out, 0], -costs[out]) if drops else (room, 0.0)
            if change < least:
                least, added, dropped = change, -1, out
            for item in range(first, last):
                fits = layout[item, 0] <= space and usage[item] < layout[item, 1]
                if change + costs[item] < least and fits:
                    least, added, dropped = change + costs[item], item, out if drops else -1
        if added >= 0:
            usage[added] += 1
        if dropped >= 0:
            usage[dropped] -= 1
