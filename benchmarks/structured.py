"""Knapsacks and assignments of 100 cases, as black boxes and built in, beside the peers."""

from functools import partial

import numpy as np
from scipy.optimize import linear_sum_assignment

import obverse as ov
from benchmarks import peers
from benchmarks.report import Options, Target, geometric_mean, header, require, row, timed
from obverse.core.budget import Budget
from obverse.core.plan import sign_of

CASES = 100
_DIMENSIONS = (8, 20, 60)
_ITEMS, _ROWS = 30, 8


def item_knapsack(rng: np.random.Generator, d: int) -> tuple[ov.Knapsack, peers.Solver]:
    """The paper's: each item is a feature."""
    problem = ov.Knapsack(rng.integers(1, 10, d), rng.integers(1, 20), rng.integers(1, 5, d))
    return problem, _packer(problem, np.eye(d))


def featured_knapsack(rng: np.random.Generator, d: int) -> tuple[ov.Knapsack, peers.Solver]:
    sizes, features = rng.integers(1, 30, _ITEMS), rng.normal(size=(_ITEMS, d))
    problem = ov.Knapsack(sizes, sizes.sum() // 3, features=features)
    return problem, _packer(problem, features)


def _packer(problem: ov.Knapsack, features: np.ndarray) -> peers.Solver:
    """The peers call the same compiled solver, since no quicker one is at hand."""
    starts, room = np.array([0, len(features)]), np.array([problem.extent])
    pack, stop = problem.kernels().solve, np.zeros(1, bool)

    def solve(cost: np.ndarray) -> np.ndarray:
        pack(starts, features @ cost, problem.layout, room, packed := np.zeros(len(features)), stop)
        return packed @ features

    return solve


def assignment(rng: np.random.Generator, d: int) -> tuple[ov.Assignment, peers.Solver]:
    features = rng.random((_ROWS, _ROWS, d))
    return ov.Assignment(features), partial(_assign, features)


def _assign(features: np.ndarray, cost: np.ndarray) -> np.ndarray:
    return features[linear_sum_assignment(features @ cost)].sum(axis=0)


# Weights are planted on the paper's simplex, or on its ball. All the methods are told which.
FAMILIES = {
    "item knapsack, simplex": (item_knapsack, "nonnegative"),
    "assignment, simplex": (assignment, "nonnegative"),
    "featured knapsack, ball": (featured_knapsack, "any"),
    "assignment, ball": (assignment, "any"),
}


def run(options: Options) -> list[Target]:
    titles = "Obverse", "PSGD", "InvOpt", "Cutting planes", "Built-in (ms)", "InvOpt (ms)"
    header("Family", "d", *titles)
    results = []
    for name, family in FAMILIES.items():
        _measure(*family, 2, 0)
        for d in _DIMENSIONS if options.only in name else ():
            results += (trials := [_measure(*family, d, seed) for seed in options.seeds])
            row(name, d, *map(geometric_mean, np.transpose(trials)))
    if not results:
        return []
    passes, psgd, invopt, _, seconds, peer_seconds = map(geometric_mean, np.transpose(results))
    return [
        Target("Black-box passes, geometric mean", passes, 3),
        Target("Black-box solves, times fewer than PSGD", psgd / passes, 25, True),
        Target("Black-box solves, times fewer than InvOpt", invopt / passes, 5, True),
        Target("Built-in problems, times faster than InvOpt", peer_seconds / seconds, 20, True),
    ]


def _measure(family, allowed: str, d: int, seed: int) -> list[float]:
    """Return the passes of each method, then the milliseconds of two."""
    rng = np.random.default_rng([seed, d])
    planted = rng.normal(size=d) if allowed == "any" else rng.dirichlet(np.ones(d))
    problems, solvers = zip(*(family(rng, d) for _ in range(CASES)), strict=True)
    sense = problems[0].sense
    sign = sign_of(sense)
    decisions = [problem.solve(planted, Budget()).plan.decision for problem in problems]
    observed = np.array([solve(sign * planted) for solve in solvers])
    oracles = [ov.Oracle(lambda theta, f=f: f(sign * theta), d, sense=sense) for f in solvers]
    boxed = ov.fit(map(ov.Observation, oracles, observed, strict=True), allowed)
    built_in, seconds = timed(
        ov.fit, map(ov.Observation, problems, decisions, strict=True), allowed, workers=1
    )
    for fit in (boxed, built_in):
        same = np.allclose([solve(sign * fit.theta) for solve in solvers], observed)
        require(fit.verdict == "exact" and same, f"{family.__name__}, d = {d}, seed {seed}")
    signs = np.full(d, sign * (allowed != "any"))
    invopt, peer_seconds = peers.invopt(solvers, observed, signs, seed)
    psgd = peers.psgd(built_in.observations, allowed)
    planes = peers.cutting_planes(solvers, observed, signs)
    return [boxed.solves / CASES, psgd, invopt, planes, 1e3 * seconds, 1e3 * peer_seconds]
