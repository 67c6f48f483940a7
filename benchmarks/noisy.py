"""Noisy decisions: the share of unseen, noise-free ones that each estimate predicts exactly."""

import numpy as np

import obverse as ov
from benchmarks.cold import solve_cold
from benchmarks.families import FEATURES, facility_location, generalised_assignment, multi_knapsack
from benchmarks.report import Options, Target, header, require, row, timed
from benchmarks.structured import assignment, item_knapsack
from obverse.core.budget import Budget

CASES, UNSEEN = 200, 500
NOISES = ("10% unrelated", "weights vary by 20%", "the same, one tiny feature")
FAMILIES = {"knapsack": (item_knapsack, 20), "assignment": (assignment, 8)}
METHODS = ("auto", "logit", "max-margin", "suboptimality")
_TINY = 1e-3


def study(family: str, noise: str, seed: int):
    """Return noisy observations, and unseen ones made under the true weights."""
    make, d = FAMILIES[family]
    rng = np.random.default_rng([seed, d])
    planted = rng.uniform(0.1, 1, d)
    units = np.where(np.arange(d) == 0, _TINY if noise == NOISES[2] else 1.0, 1.0)

    def observe(noisy: bool) -> ov.Observation:
        problem, theta = _in_units(make(rng, d)[0], units), planted
        if noisy and noise != NOISES[0]:
            theta = planted * (1 + 0.2 * rng.standard_normal(d))
        elif noisy and rng.random() < 0.1:
            theta = rng.standard_normal(d)
        return ov.Observation(problem, problem.solve(theta / units, Budget()).plan.decision)

    return [observe(True) for _ in range(CASES)], [observe(False) for _ in range(UNSEEN)]


def _in_units(problem, units: np.ndarray):
    if isinstance(problem, ov.Knapsack):
        return ov.Knapsack(problem.sizes, problem.capacity, problem.upper, np.diag(units))
    return ov.Assignment(problem.table.reshape(problem.rows, problem.columns, -1) * units)


def accuracy(fit: ov.Fit, unseen: list[ov.Observation]) -> float:
    return np.mean([np.array_equal(fit.predict(o.problem).decision, o.decision) for o in unseen])


def run(options: Options) -> list[Target]:
    header("Data", "Family", *METHODS, "auto, as a black box", "Fit (ms)")
    means, boxed = [], []
    for noise in NOISES:
        for family in FAMILIES:
            seeds = range(options.seeds[0], options.seeds[0] + 4 * len(options.seeds))
            scores = np.mean([_measure(*study(family, noise, seed)) for seed in seeds], axis=0)
            row(noise, family, *scores)
            means.append(scores[0])
            boxed.append(scores[len(METHODS)])
    return [
        Target("Noisy decisions predicted exactly, mean", np.mean(means), 0.88, True),
        Target("Noisy decisions predicted exactly, least", min(means), 0.75, True),
        Target("The same through a black box, mean", np.mean(boxed), 0.9, True),
        *_milps(options),
    ]


def _measure(seen: list[ov.Observation], unseen: list[ov.Observation]) -> list[float]:
    fits, seconds = zip(*(timed(ov.fit, seen, method=m, workers=1) for m in METHODS), strict=True)
    boxed = ov.fit(ov.Observation(_black_box(case.problem), case.features) for case in seen)
    return [*(accuracy(fit, unseen) for fit in (*fits, boxed)), 1e3 * seconds[0]]


def _black_box(problem) -> ov.Oracle:
    return ov.Oracle(
        lambda theta: problem.solve(theta, Budget()).plan.features,
        feature_names=problem.feature_names,
        sense=problem.sense,
    )


def _milps(options: Options) -> list[Target]:
    header("Noisy MILP", "Cold pass (s)", "Fit (cold passes)", "Cosine with the planted weights")
    passes = []
    for family in (multi_knapsack, generalised_assignment, facility_location):
        cold, fit, cosine = np.transpose([_milp(family, seed) for seed in options.seeds])
        row(family.__name__, cold.mean(), fit.mean(), f"{cosine.mean():.4f}")
        passes += list(fit)
    return [Target("Noisy MILP fit in cold passes, worst", max(passes), 5)]


def _milp(family, seed: int) -> tuple[float, float, float]:
    rng = np.random.default_rng(seed)
    planted, problems = rng.uniform(0.2, 1, FEATURES), [family(rng) for _ in range(30)]
    cold = sum(solve_cold(problem, planted)[1] for problem in problems)
    taken = [solve_cold(p, planted * rng.normal(1, 0.2, FEATURES).clip(0))[0] for p in problems]
    fit, seconds = timed(ov.fit, map(ov.Observation, problems, taken, strict=True), workers=1)
    require(fit.verdict == "inconsistent", f"{family.__name__}, seed {seed}, is {fit.verdict}")
    cosine = fit.theta @ planted / np.linalg.norm(fit.theta) / np.linalg.norm(planted)
    return cold, seconds / cold, cosine
