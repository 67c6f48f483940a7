"""Families of MILPs with six features. Each function draws one case."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.linalg import block_diag

import obverse as ov
from benchmarks.scheduling import project_schedule, unit_commitment
from obverse.formats.features.rules import FeatureRule

FEATURES = 6
Family = Callable[[np.random.Generator], ov.Milp]

MIPLIB = (
    "p0033.mps",
    "lseu.mps",
    "p0201.mps.gz",
    "stein27.mps.gz",
    "gt2.mps",
    "flugpl.mps",
    "bell5.mps",
    "egout.mps",
    "rgn.mps",
    "MANN_a9.clq.lp",
    "block_milp.lp",
)


def multi_knapsack(rng: np.random.Generator, items: int = 50, rows: int = 5) -> ov.Milp:
    sizes = rng.integers(1, 100, (rows, items))
    values = rng.integers(1, 100, (FEATURES, items))
    capacity = sizes.sum(axis=1) // 2
    return ov.Milp(A=sizes, row_upper=capacity, upper=1, integer=True, features=values, sense="max")


def generalised_assignment(rng: np.random.Generator, agents: int = 6, jobs: int = 30) -> ov.Milp:
    loads = rng.integers(5, 26, (agents, jobs))
    once = sparse.kron(np.ones((1, agents)), sparse.eye_array(jobs))
    return ov.Milp(
        A=sparse.vstack([once, block_diag(*loads)]),
        row_lower=np.r_[np.ones(jobs), np.full(agents, -np.inf)],
        row_upper=np.r_[np.ones(jobs), np.floor(0.8 * loads.sum(axis=1) / agents)],
        upper=1,
        integer=True,
        features=rng.integers(10, 51, (FEATURES, agents * jobs)),
    )


def facility_location(rng: np.random.Generator, sites: int = 12, customers: int = 30) -> ov.Milp:
    """Open sites of limited capacity, and split each customer's demand among them."""
    demand = rng.integers(5, 36, customers)
    capacity = rng.uniform(0.5, 1.5, sites) * 3 * demand.sum() / sites
    places = rng.random((sites + customers, 2))
    distance = np.linalg.norm(places[:sites, None] - places[None, sites:], axis=2)
    haul = (10 * distance * demand).ravel()
    served = sparse.kron(np.ones((1, sites)), sparse.eye_array(customers))
    load = sparse.kron(sparse.eye_array(sites), demand[None])
    half = FEATURES // 2
    opening = rng.uniform(20, 50, (half, sites)) * np.sqrt(capacity)
    return ov.Milp(
        A=sparse.block_array([[None, served], [sparse.diags_array(-capacity), load]]),
        row_lower=np.r_[np.ones(customers), np.full(sites, -np.inf)],
        row_upper=np.r_[np.ones(customers), np.zeros(sites)],
        upper=1,
        integer=np.arange(sites + len(haul)) < sites,
        features=block_diag(opening, haul * rng.uniform(0.5, 1.5, (half, len(haul)))),
    )


def repriced(path: Path, rng: np.random.Generator) -> ov.Milp:
    """Deal a model's costs into six groups, and redraw each between half and 1.5 times itself."""
    model, costs = _published(path)
    priced = np.flatnonzero(costs)
    prices = costs[priced] * rng.uniform(0.5, 1.5, len(priced))
    groups = np.arange(len(priced)) % FEATURES
    return ov.Milp(
        A=model.A,
        row_lower=model.row_lower,
        row_upper=model.row_upper,
        lower=model.lower,
        upper=model.upper,
        integer=model.integer,
        features=sparse.coo_array((prices, (groups, priced)), shape=(FEATURES, len(costs))),
        sense=model.sense,
    )


@cache
def _published(path: Path) -> tuple[ov.Milp, np.ndarray]:
    model = ov.Milp.read(path, features=[FeatureRule("cost", "*", None)])
    return model, model.features.toarray()[0]


def families(data: Path) -> dict[str, tuple[Family, int]]:
    """Return each family with its number of cases, leaving out those whose files are missing."""
    found: dict[str, tuple[Family, int]] = {
        "multi-knapsack": (multi_knapsack, 30),
        "assignment": (generalised_assignment, 20),
        "facility": (facility_location, 20),
    }
    for number, name in enumerate(MIPLIB):
        if (path := data / "milp" / name).exists():
            found[name.split(".")[0]] = (partial(repriced, path), (10, 20, 15)[number % 3])
    if (path := data / "scheduling" / "rts_gmlc" / "2020-01-27.json").exists():
        found["unit commitment"] = (partial(unit_commitment, path), 10)
    for name in ("j301_1", "j301_2"):
        if (path := data / "scheduling" / f"{name}.sm").exists():
            found[f"project {name}"] = (partial(project_schedule, path), 10)
    return found
