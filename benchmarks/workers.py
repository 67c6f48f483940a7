"""Two workers against one, and adding a case to a fit."""

import numpy as np

import obverse as ov
from benchmarks.cold import reproduces, solve_cold
from benchmarks.families import FEATURES, facility_location, generalised_assignment
from benchmarks.report import Options, Target, geometric_mean, header, require, row, timed

CASES = 100


def run(options: Options) -> list[Target]:
    header("Family", "One worker (s)", "Two (s)", "Speed-up", "Solves to add a case")
    gains, added = [], []
    for family in (generalised_assignment, facility_location):
        one, two, solves = np.transpose([_measure(family, seed) for seed in options.seeds])
        row(family.__name__, *map(geometric_mean, (one, two, one / two)), int(solves.max()))
        gains, added = [*gains, *one / two], [*added, *solves]
    return [
        Target("Two workers, times faster than one", geometric_mean(gains), 1.7, True),
        Target("Solves to add a case that agrees", max(added), 1),
    ]


def _measure(family, seed: int) -> tuple[float, float, int]:
    rng = np.random.default_rng(seed)
    planted, problems = rng.uniform(0.2, 1, FEATURES), [family(rng) for _ in range(CASES)]
    decisions = [solve_cold(problem, planted)[0] for problem in problems]
    study = list(map(ov.Observation, problems, decisions, strict=True))
    ov.fit(study[:1])
    (_, one), (fit, two) = (timed(ov.fit, study, workers=count) for count in (1, 2))
    require(reproduces(problems, decisions, fit.theta), f"{family.__name__}, seed {seed}")
    extra = family(rng)
    more = ov.fit([*study, ov.Observation(extra, solve_cold(extra, fit.theta)[0])], start=fit)
    require(more.verdict == "exact", f"{family.__name__} with one more case, seed {seed}")
    return one, two, more.solves
