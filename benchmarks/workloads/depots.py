"""Capacitated facility location over several periods: which depots to open, and what each ships.

Big-M rows link the flows to the binaries, so a depot cannot close unless its flows move too. Every
planner chooses the binaries, and then takes the flows that are optimal for them.
"""

import numpy as np

from benchmarks.workloads import highs
from examples.hospital.builder import Builder, total

WEIGHTS = {
    "rent": 30,  # a unit of rent, for each period that a depot is open
    "openings": 400,  # a depot that was closed in the period before
    "distance": 1,  # a tonne carried ten kilometres
    "handling": 3,  # a unit of a depot's effort for a tonne
    "slow": 5,  # a tonne from beyond the promised distance
    "overflow": 8,  # a tonne above a depot's normal throughput
    "unmet": 27,  # a tonne that is not delivered
}
FEATURES = tuple(WEIGHTS)
TRUE = np.array(list(WEIGHTS.values()), dtype=float)
PLANNERS = ("best", "careful", "hasty", "solver")
PROMISED_DISTANCE = 3.0


class Network:
    def __init__(self, seed: int, depots: int, customers: int, periods: int) -> None:
        rng = np.random.default_rng(seed)
        sites, places = rng.uniform(0, 14, (depots, 2)), rng.uniform(0, 14, (customers, 2))
        self.distance = np.linalg.norm(sites[:, None] - places, axis=2).round(1)
        season = rng.lognormal(0, 0.25, (periods, 1)) * rng.uniform(10, 40, customers)
        self.demand = np.ceil(season * rng.lognormal(0, 0.5, (periods, customers)))
        self.normal = np.rint(rng.uniform(40, 110, depots) * customers / depots / 1.5)
        self.capacity = np.rint(1.5 * self.normal)
        self.handling = rng.uniform(1, 4, depots).round(1)
        self.rent = np.rint(rng.uniform(8, 24, depots) * rng.lognormal(0, 0.3, (periods, depots)))

        self._model = model = Builder(FEATURES)
        self.open = np.zeros((periods, depots), dtype=np.int32)
        self.flows = np.zeros((periods, depots, customers), dtype=int)
        self.unmet = np.zeros((periods, customers), dtype=int)
        for period, depot in np.ndindex(periods, depots):
            self._add_depot(period, depot)
        for t, c in np.ndindex(periods, customers):
            at, demand = f"t{t},c{c}", self.demand[t, c]
            self.unmet[t, c] = model.penalty("unmet", at)
            supply = total([*self.flows[t, :, c], self.unmet[t, c]])
            model.row(f"demand[{at}]", supply, demand, demand)
        self.problem = model.milp()

    def plan(self, weights: np.ndarray, planner: str = "best", seed: int = 0) -> np.ndarray:
        lp = highs.load(self.problem, weights, seed, relaxed=True)
        if planner in ("best", "solver"):
            gap = {"best": 0.003, "solver": 0.1}[planner]
            solver = highs.load(self.problem, weights, seed, mip_rel_gap=gap, mip_max_nodes=200)
            opened = highs.solution(solver)[self.open].round()
        else:
            steps = {"careful": 6, "hasty": 2}[planner] * self.open.size
            opened = self._descend(lp, steps, np.random.default_rng(seed))
        self._price(lp, opened)
        columns = np.concatenate([self.open, self.flows, self.unmet], axis=None)
        return self._model.complete(columns, highs.solution(lp)[columns].round(9) + 0.0)

    def _descend(self, lp, steps: int, rng: np.random.Generator) -> np.ndarray:
        """Open or close a depot for some periods, or swap two, and keep what is cheaper."""
        periods, depots = self.open.shape
        opened = np.tile(rng.random(depots) < 0.5, (periods, 1)).astype(float)
        cost = self._price(lp, opened)
        for _ in range(steps):
            first, last = np.sort(rng.choice(periods + 1, 2, replace=False))
            trial, (a, b) = opened.copy(), rng.choice(depots, 2, replace=False)
            trial[first:last, a] = 1 - opened[first, a]
            if opened[first, a] != opened[first, b] and rng.random() < 0.7:
                trial[first:last, b] = opened[first, a]
            if (price := self._price(lp, trial)) < cost - 1e-6:
                opened, cost = trial, price
        return opened

    def _price(self, lp, opened: np.ndarray) -> float:
        lp.changeColsBounds(opened.size, self.open.ravel(), opened.ravel(), opened.ravel())
        lp.run()
        return lp.getObjectiveValue()

    def _add_depot(self, t: int, d: int) -> None:
        model, at = self._model, f"t{t},d{d}"
        self.open[t, d] = is_open = model.binary(f"open[{at}]")
        model.charge("rent", is_open, self.rent[t, d])
        if t > 0:
            opening = model.penalty("openings", at, upper=1)
            model.at_most(f"opens[{at}]", {is_open: 1, self.open[t - 1, d]: -1}, 0, opening)
        for c, distance in enumerate(self.distance[d]):
            self.flows[t, d, c] = flow = model.variable(f"ship[{at},c{c}]")
            model.charge("distance", flow, distance)
            model.charge("handling", flow, self.handling[d])
            if distance > PROMISED_DISTANCE:
                model.charge("slow", flow)
            model.row(f"link[{at},c{c}]", {flow: 1, is_open: -self.demand[t, c]}, upper=0)
        shipped = total(self.flows[t, d])
        model.row(f"capacity[{at}]", shipped | {is_open: -self.capacity[d]}, upper=0)
        overflow = model.penalty("overflow", at, upper=self.capacity[d])
        model.at_most(f"normal[{at}]", shipped | {is_open: -self.normal[d]}, 0, overflow)


def case(seed: int, depots: int = 20, customers: int = 30, periods: int = 5) -> Network:
    return Network(seed, depots, customers, periods)
