"""Weights learned from a dozen big plans that are good but not optimal.

They are judged by the true cost of the plans that they give on unseen cases, over that of plans
under the true weights. The same long search makes both, from the same seeds.
"""

import tracemalloc
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from functools import cache
from types import ModuleType

import numpy as np

import obverse as ov
from benchmarks.report import Options, Target, header, row, timed
from benchmarks.workloads import crews, depots, timetables, ward

CASES = 12
# The time for the fit that takes each plan as one choice.
_WHOLE_SECONDS = 30
# Its plans, and those under equal weights, are so much dearer that a few cases show it.
_PEER_CASES = 3


@dataclass(frozen=True)
class Study:
    workload: ModuleType
    planner: str
    is_wide: bool = False
    # The nurses of a ward.
    size: tuple[int, ...] = ()

    def __str__(self) -> str:
        kind = self.workload.__name__.rpartition(".")[2]
        wide = ", weights 1 to 10,000" * self.is_wide
        return f"{kind}{''.join(f' of {n}' for n in self.size)}, {self.planner}{wide}"

    @property
    def true(self) -> np.ndarray:
        return self.workload.TRUE_WIDE if self.is_wide else self.workload.TRUE

    def history(self, seed: int, cases: int = CASES) -> list[ov.Observation]:
        seeds = range(1000 * seed, 1000 * seed + cases)
        made = (self.workload.case(k, *self.size) for k in seeds)
        return [
            ov.Observation(case.problem, case.plan(self.true, self.planner, k))
            for k, case in zip(seeds, made, strict=True)
        ]

    def extra_cost(self, weights: np.ndarray, seed: int, cases: int = CASES) -> float:
        """Return the share by which plans under these weights cost more than under the true."""
        unseen = range(1000 * seed + 500, 1000 * seed + 500 + cases)
        costs = [
            sum(_true_cost(self.workload, self.size, k, (*self.true,), (*used,)) for k in unseen)
            for used in (weights, self.true)
        ]
        return float(costs[0] / costs[1] - 1)


@cache
def _true_cost(workload: ModuleType, size: tuple, seed: int, true: tuple, used: tuple) -> float:
    case = workload.case(seed, *size)
    return true @ (case.problem.features @ case.plan(np.array(used)))


STUDIES = (
    Study(ward, "careful", size=(24,)),
    Study(ward, "hasty", size=(40,)),
    Study(ward, "greedy", size=(20,)),
    Study(ward, "solver", size=(24,)),
    Study(ward, "careful", True, (24,)),
    Study(ward, "hasty", True, (24,)),
    Study(ward, "greedy", True, (24,)),
    *(Study(kind, planner) for kind in (crews, depots) for planner in kind.PLANNERS[1:]),
)


def as_whole_plans(cases: list[ov.Observation]) -> list[ov.Observation]:
    """Return the cases as small ones are fitted: each is one choice among a solver's rivals."""
    problems = [copy(case.problem) for case in cases]
    for problem in problems:
        problem.is_big = False
    return [ov.Observation(p, case.decision) for p, case in zip(problems, cases, strict=True)]


def run(options: Options) -> list[Target]:
    ov.fit(Study(ward, "greedy", size=(8,)).history(0, 2))  # compiled before anything is timed
    return [*_planted(options), *_timetables(options), *_growth(options)]


def _planted(options: Options) -> Iterator[Target]:
    header("Plans", "Variables", "Fit (s)", "Extra cost: learned", "Worst", "Equal", "Whole plans")
    for study in (study for study in STUDIES if options.only in str(study)):
        extras, seconds, first = [], [], options.seeds[0]
        for seed in reversed(options.seeds):
            fit, took = timed(ov.fit, cases := study.history(seed))
            extras.append(study.extra_cost(fit.theta, seed))
            seconds.append(took)
        whole = ov.fit(as_whole_plans(cases), time_limit=_WHOLE_SECONDS).theta
        peers = (study.extra_cost(w, first, _PEER_CASES) for w in (np.ones(len(whole)), whole))
        shares = (f"{share:.1%}" for share in (np.mean(extras), max(extras), *peers))
        row(study, f"{len(cases[0].decision):,}", max(seconds), *shares)
        yield Target(f"Extra cost, {study}", np.mean(extras), 0.02 if study.size else 0.03)
        if study.size:
            yield Target(f"Seconds to fit, {study}", max(seconds), 10)


def _timetables(options: Options) -> Iterator[Target]:
    folder = options.data / "timetables"
    if options.only not in "timetables" or not folder.is_dir():
        return
    header("Timetables", "Verdict", "Fit (s)", *timetables.FEATURES, "Typical factor")
    cases = timetables.cases(folder)
    fit, seconds = timed(ov.fit, cases)
    whole, whole_seconds = timed(ov.fit, as_whole_plans(cases), time_limit=_WHOLE_SECONDS)
    factors = []
    for name, verdict, took, theta in (
        ("learned", fit.verdict, seconds, fit.theta),
        ("equal", "", "", np.ones(len(fit.theta))),
        ("whole plans", whole.verdict, whole_seconds, whole.theta),
    ):
        # Weights are known up to a factor, so the median ratio to the published ones is made 1.
        logs = np.log(theta.clip(1e-9) / timetables.TRUE)
        logs -= np.median(logs)
        factors.append(float(np.exp(np.median(np.abs(logs)))))
        row(name, verdict, took, *(timetables.TRUE * np.exp(logs)), factors[-1])
    yield Target("Timetables, median factor from the published weights", factors[0], 1.5)
    yield Target("Seconds to fit, timetables", seconds, 30)


def _growth(options: Options) -> Iterator[Target]:
    if options.only not in "growth":
        return
    header("Wards", "Fit (s)", "Peak memory (MB)")
    costs = []
    for nurses, count in ((24, CASES), (240, CASES), (24, 10 * CASES)):
        study = Study(ward, "hasty", size=(nurses,))
        seconds = timed(ov.fit, study.history(options.seeds[0], count), workers=1)[1]
        cases = study.history(options.seeds[0], count)
        tracemalloc.start()
        ov.fit(cases, workers=1)
        costs.append((seconds, tracemalloc.get_traced_memory()[1] / 1e6))
        tracemalloc.stop()
        row(f"{count} months of {nurses} nurses", *costs[-1])
    for what, larger in zip(("variables", "cases"), costs[1:], strict=True):
        for cost, ratio in zip(("time", "memory"), np.divide(larger, costs[0]), strict=True):
            yield Target(f"Ten times the {what}, {cost}", ratio, 12)
