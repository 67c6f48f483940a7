"""Families of LPs and MILPs with 10,000 variables or more. Each function draws one case."""

from functools import partial

import numpy as np
from scipy import sparse
from scipy.linalg import block_diag

import obverse as ov
from benchmarks.families import Family, facility_location


def transport(rng: np.random.Generator, sources: int = 100, sinks: int = 200) -> ov.Milp:
    demand = rng.uniform(10, 50, sinks)
    supply = rng.uniform(0.6, 1.4, sources) * 1.1 * demand.sum() / sources
    sent = sparse.kron(sparse.eye_array(sources), np.ones((1, sinks)))
    received = sparse.kron(np.ones((1, sources)), sparse.eye_array(sinks))
    return ov.Milp(
        A=sparse.vstack([sent, received]),
        row_lower=np.r_[np.full(sources, -np.inf), demand],
        row_upper=np.r_[supply * max(1, 1.02 * demand.sum() / supply.sum()), demand],
        features=rng.uniform(1, 10, (6, sources * sinks)),
    )


def dispatch(rng: np.random.Generator, plants: int = 60, hours: int = 168) -> ov.Milp:
    """Meet each hour's load under limits on ramps. Each plant's output is a feature."""
    capacity = rng.uniform(50, 300, plants)
    daily = 0.55 + 0.25 * np.sin(np.arange(hours) * np.pi / 12) + rng.normal(0, 0.02, hours)
    load, ramp = (
        daily * capacity.sum(),
        np.repeat(capacity * rng.uniform(0.2, 0.6, plants), hours - 1),
    )
    step = sparse.eye_array(hours - 1, hours, k=1) - sparse.eye_array(hours - 1, hours)
    each = sparse.eye_array(plants)
    return ov.Milp(
        A=sparse.vstack(
            [sparse.kron(np.ones((1, plants)), sparse.eye_array(hours)), sparse.kron(each, step)]
        ),
        row_lower=np.r_[load, -ramp],
        row_upper=np.r_[load, ramp],
        upper=np.repeat(capacity, hours),
        features=sparse.kron(each, np.ones((1, hours))),
    )


def _arcs(rng: np.random.Generator, nodes: int, arcs: int) -> sparse.csr_array:
    """Return the incidence matrix of a ring, and of random arcs that follow it."""
    tail = np.r_[np.arange(nodes), rng.integers(0, nodes, arcs - nodes)]
    head = (tail + np.r_[np.ones(nodes, int), rng.integers(1, nodes, arcs - nodes)]) % nodes
    places = np.r_[tail, head], np.tile(np.arange(arcs), 2)
    return sparse.csr_array((np.repeat([1.0, -1.0], arcs), places))


def flows(rng: np.random.Generator, nodes: int = 1_500, arcs: int = 50_000) -> ov.Milp:
    """A minimum-cost flow. Most nodes only pass goods on, so the optimum is degenerate."""
    supply = rng.normal(0, 10, nodes).round() * (rng.random(nodes) < 0.3)
    supply[0] -= supply.sum()
    capacity = np.r_[np.full(nodes, 1e4), rng.integers(3, 20, arcs - nodes)]
    features = rng.uniform(1, 10, (12, arcs)) * (rng.random((12, arcs)) < 0.3)
    features[0] = rng.uniform(1, 10, arcs)
    return ov.Milp(_arcs(rng, nodes, arcs), supply, supply, 0, capacity, features=features)


def lot_sizing(rng: np.random.Generator, items: int = 420, weeks: int = 8) -> ov.Milp:
    """Set up, make and store each item. Items of a kind share their three costs."""
    demand, size, kinds = rng.integers(0, 100, (items, weeks)), items * weeks, 4
    left = demand[:, ::-1].cumsum(axis=1)[:, ::-1].ravel()
    carried = sparse.eye_array(weeks, k=-1) - sparse.eye_array(weeks)
    one, stock = sparse.eye_array(size), sparse.kron(sparse.eye_array(items), carried)
    kind = np.repeat(np.arange(items) % kinds, weeks) == np.arange(kinds)[:, None]
    costs = [kind * rng.uniform(low, 2 * low, size) for low in (150, 2, 0.7)]
    return ov.Milp(
        A=sparse.block_array([[None, one, stock], [sparse.diags_array(-1.0 * left), one, None]]),
        row_lower=np.r_[demand.ravel(), np.full(size, -np.inf)],
        row_upper=np.r_[demand.ravel(), np.zeros(size)],
        upper=np.r_[np.ones(size), np.full(2 * size, np.inf)],
        integer=np.arange(3 * size) < size,
        features=block_diag(*costs),
    )


def network_design(rng: np.random.Generator, nodes: int = 1_000, arcs: int = 10_000) -> ov.Milp:
    """A flow in which 40 cheap arcs must be built before they are used."""
    new, supply = 40, rng.normal(0, 10, nodes)
    supply -= supply.mean()
    capacity = np.r_[np.full(nodes, 1e4), rng.uniform(3, 20, arcs - nodes)]
    haul = rng.uniform(1, 10, (4, arcs))
    haul[:, -new:] /= 10
    built = [sparse.diags_array(-capacity[-new:]), sparse.eye_array(new, arcs, k=arcs - new)]
    return ov.Milp(
        A=sparse.block_array([[None, _arcs(rng, nodes, arcs)], built]),
        row_lower=np.r_[supply, np.full(new, -np.inf)],
        row_upper=np.r_[supply, np.zeros(new)],
        upper=np.r_[np.ones(new), capacity],
        integer=np.arange(new + arcs) < new,
        features=block_diag(rng.uniform(5, 40, (2, new)), haul),
    )


def covering(rng: np.random.Generator, rows: int = 200, columns: int = 10_000) -> ov.Milp:
    A = sparse.random_array((rows, columns), density=0.015, rng=rng) > 0
    features = rng.uniform(1, 100, (6, columns)) * rng.uniform(0.01, 1, columns)
    return ov.Milp(A, row_lower=1, upper=1, integer=True, features=features)


FAMILIES: dict[str, Family] = {
    "transport": transport,
    "wide transport": partial(transport, sources=300, sinks=1_000),
    "dispatch": dispatch,
    "fleet dispatch": partial(dispatch, plants=200),
    "flows": flows,
    "lot sizing": lot_sizing,
    "network design": network_design,
    "covering": covering,
    "location": partial(facility_location, sites=10, customers=1_000),
}
