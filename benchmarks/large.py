"""Fit time on large LPs and MILPs, in cold passes, on one worker."""

import numpy as np

import obverse as ov
from benchmarks.cold import reproduces, solve_cold
from benchmarks.families import Family, multi_knapsack
from benchmarks.large_families import FAMILIES
from benchmarks.report import Options, Target, geometric_mean, header, require, row, timed

CASES = 10


def run(options: Options) -> list[Target]:
    _measure("warm-up", multi_knapsack, 0, 2)
    header("Family", "Rows x columns", "Features", "Cold pass (s)", "Solves", "Fit")
    ratios = []
    for name, family in FAMILIES.items():
        if options.only in name:
            cold, solves, fit = np.transpose([_measure(name, family, s) for s in options.seeds])
            problem = family(np.random.default_rng(0))
            shape, features = "{:,} x {:,}".format(*problem.A.shape), len(problem.feature_names)
            row(name, shape, features, geometric_mean(cold), solves.mean(), geometric_mean(fit))
            ratios += list(fit)
    return [
        Target("Large fit in cold passes, geometric mean", geometric_mean(ratios), 0.5),
        Target("Large fit in cold passes, worst", max(ratios), 1.5),
    ]


def _measure(name: str, family: Family, seed: int, cases: int = CASES) -> list[float]:
    """Return a cold pass in seconds, the fit's solves, and its time in cold passes."""
    rng = np.random.default_rng([seed, *name.encode()])
    problems = [family(rng) for _ in range(cases)]
    planted = rng.uniform(0.2, 1, len(problems[0].feature_names))
    decisions, seconds = zip(*(solve_cold(problem, planted) for problem in problems), strict=True)
    observations = map(ov.Observation, problems, decisions, strict=True)
    fit, fit_seconds = timed(ov.fit, observations, workers=1)
    require(fit.verdict == "exact", f"{name}, seed {seed}, is {fit.verdict}")
    require(reproduces(problems, decisions, fit.theta), f"{name}, seed {seed}, is not reproduced")
    return [sum(seconds), fit.solves, fit_seconds / sum(seconds)]
