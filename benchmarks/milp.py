"""Fit time on MILP families, in cold passes, on one worker."""

import time
from functools import partial

import numpy as np

import obverse as ov
from benchmarks import peers
from benchmarks.cold import reproduces, solve_cold
from benchmarks.families import FEATURES, Family, families, multi_knapsack
from benchmarks.report import Options, Target, geometric_mean, header, require, row, timed
from obverse.core.plan import sign_of


def run(options: Options) -> list[Target]:
    _measure("warm-up", multi_knapsack, 2, 0, False)
    header(
        "Family",
        "Rows x columns",
        "Cases",
        "Cold pass (s)",
        "Fit",
        "Worst",
        "Last pass",
        "Cutting planes",
    )
    ratios, gains = [], []
    for name, (family, cases) in families(options.data).items():
        if options.only not in name:
            continue
        trials = [
            _measure(name, family, cases, seed, seed == options.seeds[0]) for seed in options.seeds
        ]
        cold, fit, last, peer = np.transpose(trials)
        shape = "{} x {}".format(*family(np.random.default_rng(0)).A.shape)
        row(
            name,
            shape,
            cases,
            geometric_mean(cold),
            geometric_mean(fit),
            max(fit),
            geometric_mean(last),
            peer[0],
        )
        ratios += list(fit)
        gains.append(peer[0] / fit[0])
    return [
        Target("MILP fit in cold passes, geometric mean", geometric_mean(ratios), 0.6),
        Target("MILP fit in cold passes, worst", max(ratios), 1.5),
        Target("MILP fit, least times faster than cutting planes", min(gains), 2, True),
    ]


def _measure(name: str, family: Family, cases: int, seed: int, with_peer: bool) -> list[float]:
    """Return a cold pass in seconds, then the fit, its last pass and the peer in cold passes."""
    rng = np.random.default_rng([seed, *name.encode()])
    planted = rng.uniform(0.2, 1, FEATURES)
    problems = [family(rng) for _ in range(cases)]
    decisions, seconds = zip(*(solve_cold(problem, planted) for problem in problems), strict=True)
    unproved = []

    def note(progress: ov.Progress) -> None:
        if not progress.proved:
            unproved.append(time.perf_counter())

    fit, fit_seconds = timed(
        ov.fit, map(ov.Observation, problems, decisions, strict=True), workers=1, progress=note
    )
    last_pass, peer_seconds = time.perf_counter() - unproved[-1], np.nan
    if with_peer:
        solvers = [partial(_minimise, problem) for problem in problems]
        observed = np.array([case.features for case in fit.observations])
        start = np.full(FEATURES, sign_of(fit.sense))
        peer_seconds = timed(peers.cutting_planes, solvers, observed, start)[1]
    require(fit.verdict == "exact", f"{name}, seed {seed}, is {fit.verdict}")
    require(reproduces(problems, decisions, fit.theta), f"{name}, seed {seed}, is not reproduced")
    return [sum(seconds), *np.array([fit_seconds, last_pass, peer_seconds]) / sum(seconds)]


def _minimise(problem: ov.Milp, cost: np.ndarray) -> np.ndarray:
    return problem.features @ solve_cold(problem, sign_of(problem.sense) * cost)[0]
