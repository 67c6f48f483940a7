"""One machine with release dates, by branch and bound. The layout is each duration and release.

A node fixes the first jobs. Its bound lets the others be interrupted, and charges each for the mean
time at which it is worked on. A node is dropped if it idles while a job could be done, if swapping
its last two jobs is better, or if the same jobs were ordered before, sooner and for less.
"""

import numpy as np

from obverse.core.arrays import Indices, Mask, Matrix, Vector
from obverse.runtime.compiled import kernel

MOST_CASES = 64
_MOST_NODES = 50_000_000
_MEMO_BITS = 20


@kernel
def solve(
    starts: Indices, costs: Vector, layout: Matrix, extents: Vector, usage: Vector, stop: Mask
) -> bool:
    for case in range(len(extents)):
        span = slice(starts[case], starts[case + 1])
        weights, jobs = np.maximum(costs[span], 0), layout[span]
        order = np.argsort(-weights / jobs[:, 0])
        if jobs[:, 1].min() < jobs[:, 1].max():
            best = _search(weights[order], jobs[:, 0][order], jobs[:, 1][order], stop)
            if not len(best):
                return False
            order = order[best]
        completion_times(order, jobs, usage[span])
    return True


@kernel
def completion_times(order: Indices, layout: Matrix, ends: Vector) -> None:
    clock = 0.0
    for job in order:
        ends[job] = clock = max(clock, layout[job, 1]) + layout[job, 0]


@kernel
def improve(starts: Indices, costs: Vector, layout: Matrix, extents: Vector, usage: Vector) -> None:
    """Swap two jobs that are next to each other."""
    for case in range(len(extents)):
        first = starts[case]
        order = first + np.argsort(usage[first : starts[case + 1]])
        least, best = 0.0, -1
        for swap in range(len(order) - 1):
            clock, change = usage[order[swap - 1]] if swap else 0.0, 0.0
            for place in range(swap, len(order)):
                job = order[2 * swap + 1 - place if place < swap + 2 else place]
                clock = max(clock, layout[job, 1]) + layout[job, 0]
                change += costs[job] * (clock - usage[job])
                if place > swap and abs(clock - usage[order[place]]) <= 1e-13 * clock:
                    break
            if change < least:
                least, best = change, swap
        if best >= 0:
            order[best], order[best + 1] = order[best + 1], order[best]
            completion_times(order, layout, usage)


@kernel
def _search(w: Vector, p: Vector, r: Vector, stop: Mask) -> Indices:
    """Return the best order of jobs listed by falling w / p, or none past the limit on work."""
    n = len(w)
    bits = min(_MEMO_BITS, n // 2 + 3)
    seen, seen_at = np.zeros(1 << bits, np.int64), np.zeros((1 << bits, 2))
    order, best_order, least = np.zeros(n, np.intp), np.zeros(n, np.intp), np.inf
    clock, cost, bounds, left = np.zeros(n + 1), np.zeros(n + 1), np.zeros((n, n)), np.zeros(n)
    depth, done, fresh, nodes = 0, 0, True, 0
    while depth >= 0 and not (stop[0] and least < np.inf):
        now = clock[depth]
        if fresh:
            soonest = np.inf
            for j in range(n):
                if not done >> j & 1:
                    soonest = min(soonest, max(now, r[j]) + p[j])
            for j in range(n):
                bounds[depth, j] = np.inf
                if done >> j & 1 or r[j] >= soonest:
                    continue
                end = max(now, r[j]) + p[j]
                spent, jobs = cost[depth] + w[j] * end, done | 1 << j
                if depth:
                    i, swapped = order[depth - 1], max(clock[depth - 1], r[j]) + p[j]
                    both = max(swapped, r[i]) + p[i]
                    if (
                        both <= end
                        and w[j] * (swapped - end) + w[i] * (both - now) < -1e-14 * spent
                    ):
                        continue
                mixed = np.uint64(jobs) * np.uint64(0x9E3779B97F4A7C15)
                slot = int(np.int64(mixed >> np.uint64(64 - bits)))
                if seen[slot] == jobs and seen_at[slot, 0] <= end and seen_at[slot, 1] <= spent:
                    continue
                seen[slot], seen_at[slot, 0], seen_at[slot, 1] = jobs, end, spent
                bounds[depth, j] = spent + _bound(w, p, r, jobs, end, left)
                nodes += 1
            if nodes > _MOST_NODES:
                return order[:0]
        j = int(bounds[depth].argmin())
        fresh = bounds[depth, j] < least
        if not fresh:
            depth -= 1
            done &= ~(1 << order[depth])
            continue
        order[depth], bounds[depth, j] = j, np.inf
        clock[depth + 1] = max(now, r[j]) + p[j]
        cost[depth + 1] = cost[depth] + w[j] * clock[depth + 1]
        if depth + 1 == n:
            least, best_order, fresh = cost[n], order.copy(), False
        else:
            depth, done = depth + 1, done | 1 << j
    return best_order


@kernel
def _bound(w: Vector, p: Vector, r: Vector, done: int, now: float, left: Vector) -> float:
    """Always work on the released job of greatest w / p, and charge for mean busy times."""
    total, first = 0.0, 0
    for j in range(len(w)):
        left[j] = 0.0 if done >> j & 1 else p[j]
        total += w[j] * left[j] / 2
    while True:
        while first < len(w) and not left[first]:
            first += 1
        if first == len(w):
            return total
        j, interruption = first, np.inf
        while j < len(w) and (not left[j] or r[j] > now):
            if left[j]:
                interruption = min(interruption, r[j])
            j += 1
        if j < len(w):
            piece = min(left[j], interruption - now)
            total += w[j] / p[j] * piece * (now + piece / 2)
            interruption, left[j] = min(interruption, now + left[j]), left[j] - piece
        now = interruption
