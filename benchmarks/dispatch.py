"""Learning the merit order of 30 units from their output, with default settings.

Each case has its own capacities and demand, and each unit's output is a feature. Adding the same to
every cost changes no dispatch, so the weights are judged by their rank correlation with the costs.
"""

import statistics

import numpy as np
from scipy.optimize import linprog
from scipy.stats import spearmanr

import obverse as ov
from benchmarks.report import Options, Target, header, row

UNITS, NOISE = 30, 0.02
# The name, the number of cases, the meters' error, how far costs vary by case, and the target.
_ROWS = (
    ("meters at 2%, 200 cases", 200, NOISE, 0.0, 0.99),
    ("meters at 2%, 30 cases", 30, NOISE, 0.0, None),
    ("true output, 30 cases", 30, 0.0, 0.0, None),
    ("costs that vary by 10%, 200 cases", 200, 0.0, 0.1, None),
)


def history(
    seed: int, cases: int, noise: float, spread: float
) -> tuple[np.ndarray, list[ov.Observation]]:
    """Return the usual costs, and the metered dispatches. A seed gives the same cases."""
    rng, ones, study = np.random.default_rng(seed), np.ones((1, UNITS)), []
    costs = rng.uniform(10, 100, UNITS)
    for _ in range(cases):
        capacity = rng.uniform(20, 200, UNITS)
        demand = rng.uniform(0.05, 0.95) * capacity.sum()
        own = costs * np.exp(spread * rng.normal(size=UNITS))
        output = linprog(own, A_eq=ones, b_eq=[demand], bounds=[(0, c) for c in capacity]).x
        problem = ov.Milp(ones, demand, demand, upper=capacity)
        metered = output * (1 + noise * rng.uniform(-1, 1, UNITS))
        study.append(ov.Observation(problem, metered, noise=noise))
    return costs, study


def run(options: Options) -> list[Target]:
    header("Data", "Verdicts", "Solves", "Rank correlation, mean", "Least")
    targets = []
    for name, cases, noise, spread, goal in _ROWS:
        if options.only not in name:
            continue
        studies = [history(seed, cases, noise, spread) for seed in options.seeds]
        fits = [ov.fit(study) for _, study in studies]
        ranks = [spearmanr(f.theta, costs)[0] for f, (costs, _) in zip(fits, studies, strict=True)]
        verdicts = ", ".join(sorted({fit.verdict for fit in fits}))
        solves, mean = round(statistics.mean(fit.solves for fit in fits)), statistics.fmean(ranks)
        row(name, verdicts, solves, f"{mean:.4f}", f"{min(ranks):.4f}")
        if goal is not None:
            targets.append(Target(f"Rank correlation, {name}", mean, goal, at_least=True))
    return targets
