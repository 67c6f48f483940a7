"""Learning in service: mistakes, wrong corrections, drift, and the cost of an update."""

import time
from itertools import count, islice

import numpy as np

import obverse as ov
from benchmarks.report import Options, Target, header, row
from obverse.core.budget import Budget

ROUNDS, FEATURES, _SIDE = 1000, 10, 6
_GRID = np.arange(_SIDE**2).reshape(_SIDE, _SIDE)
_LINKS = (
    np.r_[_GRID[:-1].ravel(), _GRID[:, :-1].ravel()],
    np.r_[_GRID[1:].ravel(), _GRID[:, 1:].ravel()],
)
FAMILIES = {
    "assignment": lambda rng: ov.Assignment(rng.random((6, 6, FEATURES))),
    "knapsack": lambda rng: ov.Knapsack(
        rng.integers(1, 20, 20), 60, 1, rng.random((20, FEATURES)) ** 2
    ),
    "routing": lambda rng: ov.Network(*_LINKS, rng.random((len(_LINKS[0]), FEATURES)) ** 2).route(
        0, _GRID.max()
    ),
}
PEERS = {
    "Gradient descent": [
        *(ov.methods.Psgd("srsl", beta) for beta in (0.03, 0.1, 0.3, 1)),
        *(ov.methods.Psgd("srss", beta) for beta in (0.01, 0.03, 0.1, 0.3)),
    ],
    "ONS": [ov.methods.Ons(), *(ov.methods.Ons(bound=bound) for bound in (0.1, 1))],
    "MetaGrad": [ov.methods.MetaGrad(), *(ov.methods.MetaGrad(bound=bound) for bound in (0.1, 1))],
}


def decisions(family, rng: np.random.Generator, planted: np.ndarray, wrong: float = 0):
    for _ in count():
        problem = family(rng)
        theta = rng.dirichlet(np.full(FEATURES, 0.3)) if rng.random() < wrong else planted
        yield ov.Observation(problem, problem.solve(theta, Budget()).plan.decision)


def taught(cases, method="auto") -> ov.online.Learner:
    learner = ov.online.Learner(FEATURES, "nonnegative", method=method)
    for case in cases:
        learner.recommend(case.problem)
        learner.update(case)
    return learner


def run(options: Options) -> list[Target]:
    header(
        "Family",
        "Default",
        *PEERS,
        "Accuracy with 5% wrong",
        "A batch fit's",
        "Mistakes after a change",
    )
    targets = []
    for name, family in FAMILIES.items():
        own, descent, *newton, online, batch, _ = figures = np.mean(
            [_measure(family, s) for s in options.seeds], axis=0
        )
        row(name, *figures)
        targets += [
            Target(f"Mistakes on {name}, over gradient descent's", own / descent, 0.5),
            Target(f"Mistakes on {name}, over ONS's or MetaGrad's", own / min(newton), 1),
            Target(f"Points behind a batch fit on {name}", 100 * (batch - online), 5),
        ]
    return [*targets, _late_updates(options.seeds[0])]


def _measure(family, seed: int) -> list[float]:
    """Each peer has the best of its settings, chosen afterwards."""
    rng = np.random.default_rng(seed)
    planted, changed = rng.dirichlet(np.ones(FEATURES), 2)
    clean = list(islice(decisions(family, rng, planted), ROUNDS))
    peers = [
        min(taught(clean, method).mistakes for method in methods) for methods in PEERS.values()
    ]
    noisy = list(islice(decisions(family, rng, planted, 0.05), ROUNDS))
    fit = ov.fit(noisy, "nonnegative")
    accuracy = [fit.score(clean, theta).matched for theta in (taught(noisy).theta, fit.theta)]
    own = taught(clean).mistakes
    return [
        own,
        *peers,
        *accuracy,
        taught([*clean, *islice(decisions(family, rng, changed), ROUNDS)]).mistakes - own,
    ]


def _late_updates(seed: int) -> Target:
    rng, learner = np.random.default_rng(seed), ov.online.Learner(FEATURES, "nonnegative")
    seconds = []
    for case in islice(
        decisions(FAMILIES["assignment"], rng, rng.dirichlet(np.ones(FEATURES))), 100_250
    ):
        began = time.perf_counter()
        learner.update(case)
        seconds.append(time.perf_counter() - began)
    early, late = (1e3 * np.mean(seconds[at - 250 : at + 250]) for at in (1000, 100_000))
    header("An update at round 1,000 (ms)", "At 100,000 (ms)")
    row(early, late)
    return Target("An update at round 100,000, over one at 1,000", late / early, 2)
