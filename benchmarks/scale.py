"""Time and peak memory on large studies, each in a process of its own."""

import resource
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np

import obverse as ov
from benchmarks.report import Options, Target, header, require, row, timed
from obverse.core.budget import Budget

_MB = 2**20


def choices(rng: np.random.Generator, cases: int, together: bool = False):
    """Return the bytes of data, a function that makes the observations, and a check of weights."""
    features = rng.standard_normal((cases, 10, 20))
    chosen = (features @ rng.normal(size=20)).argmax(axis=1)

    def observe():
        if together:
            return ov.Choice.observe_many(features, chosen)
        return map(ov.Observation, map(ov.Choice, features), chosen.tolist(), strict=True)

    return (
        features.nbytes,
        observe,
        lambda theta: ((features @ theta).argmax(axis=1) == chosen).all(),
    )


def knapsacks(rng: np.random.Generator, cases: int, d: int, items: int | None):
    """With no count of `items`, they are the paper's: each is a feature, and few of them fit."""
    if items is None:
        planted = rng.dirichlet(np.ones(d))
        problems = [
            ov.Knapsack(rng.integers(1, 10, d), rng.integers(1, 20), rng.integers(1, 5, d))
            for _ in range(cases)
        ]
    else:
        planted, sizes = rng.normal(size=d), rng.integers(1, 30, (cases, items))
        problems = [ov.Knapsack(s, s.sum() // 3, 1, rng.normal(size=(items, d))) for s in sizes]

    def solve(theta: np.ndarray) -> list[np.ndarray]:
        return [problem.solve(theta, Budget()).plan.decision for problem in problems]

    decisions = solve(planted)
    data = cases * 8 * (2 * d if items is None else items * (d + 1))
    return (
        data,
        lambda: map(ov.Observation, problems, decisions, strict=True),
        lambda theta: np.array_equal(solve(theta), decisions),
    )


# For each study, its family, its number of cases and the family's other arguments.
STUDIES = {
    "Choices of 10, d = 20, one by one": (choices, 1_000_000),
    "Choices of 10, d = 20, `observe_many`": (choices, 1_000_000, True),
    "Knapsacks of 30 items, d = 20": (knapsacks, 50_000, 20, 30),
    "Knapsacks of 1,000 items, each a feature": (knapsacks, 200, 1000, None),
    "Knapsacks of 30 items, d = 1,000": (knapsacks, 200, 1000, 30),
}


def run(options: Options) -> list[Target]:
    header(
        "Study", "Cases", "Data (MB)", "Seconds", "Peak (MB)", "Time / a tenth", "Memory / a tenth"
    )
    targets, seed = [], options.seeds[0]
    for name, (family, cases, *rest) in STUDIES.items():
        if options.only not in name:
            continue
        _apart(seed, family, 5, *rest)
        _, short, small = _apart(seed, family, cases // 10, *rest)
        data, seconds, peak = _apart(seed, family, cases, *rest)
        row(name, f"{cases:,}", round(data), seconds, round(peak), seconds / short, peak / small)
        targets += [
            Target(f"{name}: peak / (3 x data + 500 MB)", peak / (3 * data + 500), 1),
            Target(f"{name}: ten times the cases", max(seconds / short, peak / small), 12),
        ]
    exact = [
        _is_exact(*knapsacks(np.random.default_rng([seed, trial]), 20, d, None)[1:])
        for d in range(20, 101, 20)
        for trial in range(50)
    ]
    return [*targets, Target("The paper's knapsacks, share exact", np.mean(exact), 1, True)]


def _is_exact(observe, reproduces) -> bool:
    fit = ov.fit(observe(), "nonnegative")
    return fit.verdict == "exact" and reproduces(fit.theta)


def _apart(*arguments: object) -> tuple[float, float, float]:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_measure, *arguments, warm=True).result()


def _measure(seed: int, family, cases: int, *rest: object, warm: bool = False) -> tuple[float, ...]:
    """Return the data in MB, the seconds to observe and fit, and the process's peak in MB."""
    if warm:
        ov.fit(family(np.random.default_rng(seed), 2, *rest)[1]())
    data, observe, reproduces = family(np.random.default_rng(seed), cases, *rest)
    fit, seconds = timed(lambda: ov.fit(observe(), workers=1))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    require(fit.verdict == "exact" and reproduces(fit.theta), f"{family.__name__}, seed {seed}")
    return data / _MB, seconds, peak
