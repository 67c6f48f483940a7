"""How often 95% intervals hold the long-run estimate, for planners that no loss describes.

The long-run estimate is the median of the estimates from all the repeats, each on fresh cases.
"""

from collections import Counter
from collections.abc import Callable
from itertools import product

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

import obverse as ov
from benchmarks.big_plans import Study
from benchmarks.report import Options, Target, header, row
from benchmarks.workloads import ward

REPEATS = 100
NAMES = ["a", "b", "c"]
PLANTED = np.array([1.0, 0.6, 0.3])
_SIDE = 6

Planner = Callable[[np.random.Generator], list[ov.Observation]]


def choices(rng: np.random.Generator) -> list[ov.Observation]:
    """Two kinds of people, who ignore an alternative now and then. Features have long tails."""
    features = rng.standard_t(3, (200, 4, 3))
    tastes = np.where(rng.random((200, 1)) < 0.7, PLANTED, [1.0, -0.6, 1.5])
    utility = 3 * np.einsum("ijk,ik->ij", features, tastes) - 99 * (rng.random((200, 4)) < 0.1)
    return list(ov.Choice.observe_many(features, utility.argmax(axis=1), NAMES))


def _streets() -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    rng, corners = np.random.default_rng(0), list(product(range(_SIDE), repeat=2))
    pairs = product(enumerate(corners), repeat=2)
    tail, head = np.transpose(
        [(i, j) for (i, p), (j, q) in pairs if np.hypot(*np.subtract(p, q)) == 1]
    )
    return tail, head, rng.uniform(0.1, 1, (len(tail), 3)), rng.lognormal(0, 0.1, len(tail))


def routes(noise: float) -> Planner:
    """Drivers in one town share likings that no feature shows, and misjudge each street."""
    tail, head, features, likings = _streets()
    town = ov.Network(tail, head, features, NAMES)

    def drive(rng: np.random.Generator) -> list[ov.Observation]:
        trips = []
        for _ in range(60):
            costs = features @ PLANTED * likings * rng.lognormal(0, noise, len(tail))
            ends = rng.integers(_SIDE), _SIDE**2 - 1 - rng.integers(_SIDE)
            trips.append(_shortest(tail, head, costs, *ends))
        return list(town.observe_many(trips))

    return drive


def _shortest(tail, head, costs, origin: int, goal: int) -> list[int]:
    before = dijkstra(csr_array((costs, (tail, head))), indices=origin, return_predecessors=True)[1]
    streets = []
    while goal != origin:
        streets.append(int(np.flatnonzero((head == goal) & (tail == before[goal]))[0]))
        goal = before[goal]
    return streets[::-1]


def assignments(size: int) -> Planner:
    """A greedy planner, who gives each row in turn the cheapest column left."""

    def plan(rng: np.random.Generator) -> list[ov.Observation]:
        cases = []
        for table in rng.random((60, size, size, 3)):
            taken: list[int] = []
            for costs in table @ PLANTED:
                costs[taken] = np.inf
                taken.append(int(costs.argmin()))
            cases.append(ov.Observation(ov.Assignment(table, NAMES), taken))
        return cases

    return plan


def rosters(rng: np.random.Generator) -> list[ov.Observation]:
    """A year of month-long rosters by a greedy local search, which is no logit."""
    return Study(ward, "greedy", size=(12,)).history(int(rng.integers(10**6)))


STUDIES = {
    "choices": (choices, "auto"),
    "choices, logit": (choices, "logit"),
    "routes": (routes(0.1), "auto"),
    "routes, careless": (routes(0.25), "auto"),
    "greedy 4 by 4": (assignments(4), "auto"),
    "greedy 7 by 7": (assignments(7), "auto"),
    "big rosters, greedy": (rosters, "auto"),
}


def measure(planner: Planner, method: str, seeds: range) -> tuple[np.ndarray, float, str]:
    """Return each free weight's coverage, the width over the ideal one, and the losses chosen."""
    estimates, ends, losses = [], [], Counter()
    for seed in seeds:
        cases = planner(np.random.default_rng(seed))
        names = cases[0].problem.feature_names
        anchor = "a" if "a" in names else "refused"
        fit = ov.fit(cases, fixed={anchor: 1}, method=method, seed=seed, workers=1)
        ranges = fit.ranges(workers=1)
        estimates.append([fit.weights[name] for name in names if name != anchor])
        ends.append([ranges[name] for name in names if name != anchor])
        losses[fit.record.estimate.loss] += 1
    low, high = np.moveaxis(ends, 2, 0)
    least, centre, most = np.quantile(estimates, [0.025, 0.5, 0.975], axis=0)
    width = np.median(np.median(high - low, axis=0) / (most - least))
    chosen = ", ".join(f"{name} {count}" for name, count in losses.most_common())
    return np.mean((low <= centre) & (centre <= high), axis=0), width, chosen


def run(options: Options) -> list[Target]:
    header("Planner", "Losses chosen", "Covered", "Least", "Width, over the estimates' spread")
    least, first = [], options.seeds[0]
    for name, (planner, method) in STUDIES.items():
        if options.only in name:
            covered, width, chosen = measure(planner, method, range(first, first + REPEATS))
            row(name, chosen, covered.mean(), covered.min(), width)
            least.append(covered.min())
    return [Target("95% intervals that cover, least share", min(least), 0.9, True)] if least else []
