"""A week of service jobs, each given to one crew on one day.

Every job is done exactly once, and every crew has an exact number of jobs each day. So no single
change is feasible: the shortest move swaps two jobs, which changes four variables.
"""

import numpy as np
from numba import njit

from benchmarks.workloads import highs
from examples.hospital.annealer import temperatures
from examples.hospital.builder import Builder, total

WEIGHTS = {
    "travel": 2,  # a kilometre from the crew's base to the job
    "late": 25,  # a day after the job is due
    "early": 6,  # a day before it
    "unskilled": 40,  # a job outside the crew's trades
    "new_crew": 15,  # a job by another than the customer's usual crew
    "overtime": 20,  # an hour beyond a day's shift
    "zones": 12,  # a zone that a crew visits on a day
    "long_week": 8,  # an hour beyond the average crew's week
}
FEATURES = tuple(WEIGHTS)
TRUE = np.array(list(WEIGHTS.values()), dtype=float)
PLANNERS = ("best", "careful", "hasty", "solver")
DAYS, ZONES, TRADES, SHIFT, LONGEST_DAY = 5, 4, 4, 8, 12


class Week:
    def __init__(self, seed: int, crews: int) -> None:
        rng = np.random.default_rng(seed)
        # A slot is one crew's day. The quotas and limits admit this first plan.
        quota = rng.integers(2, 5, crews * DAYS)
        self.start = rng.permutation(np.repeat(np.arange(len(quota)), quota))
        jobs = len(self.start)
        self.hours = rng.choice([1, 2, 3, 4, 5], jobs, p=[0.22, 0.28, 0.22, 0.16, 0.12])
        self.limit = np.maximum(LONGEST_DAY, np.bincount(self.start, self.hours)).astype(int)
        self.average_week = int(np.ceil(self.hours.sum() / crews))

        places, bases = rng.uniform(0, 30, (jobs, 2)), rng.uniform(0, 30, (crews, 2))
        self.zone = (places > 15) @ np.array([1, 2])
        crew, day = np.divmod(np.arange(len(quota)), DAYS)
        late = day - rng.choice(DAYS, (jobs, 1), p=rng.dirichlet(np.full(DAYS, 6)))
        skilled = rng.random((TRADES, crews)) < 0.55
        self.charges = np.array(
            [
                np.rint(np.linalg.norm(places[:, None] - bases[crew], axis=2)),
                np.maximum(late, 0),
                np.maximum(-late, 0),
                ~skilled[rng.integers(TRADES, size=jobs)][:, crew],
                crew != rng.integers(crews, size=(jobs, 1)),
            ]
        )
        self._model = Builder(FEATURES)
        self.columns = np.array([self._add_job(job) for job in range(jobs)])
        for slot, count in enumerate(quota):
            self._add_slot(slot, count)
        for c in range(crews):
            week, at = self._hours(np.flatnonzero(crew == c)), f"c{c}"
            excess = self._model.penalty("long_week", at, self.hours.sum())
            self._model.at_most(f"week[{at}]", week, self.average_week, excess)
        self.problem = self._model.milp()

    def plan(self, weights: np.ndarray, planner: str = "best", seed: int = 0) -> np.ndarray:
        if planner == "solver":
            solver = highs.load(self.problem, weights, seed, mip_max_nodes=1, mip_rel_gap=0.05)
            return self.decision(highs.solution(solver)[self.columns].argmax(axis=1))
        return self.decision(self.search(highs.normalised(weights), planner, seed)[0])

    def decision(self, slots: np.ndarray) -> np.ndarray:
        return self._model.complete(self.columns[np.arange(len(slots)), slots])

    def search(self, weights: np.ndarray, planner: str, seed: int) -> tuple[np.ndarray, float]:
        """Anneal over swaps. Return each job's slot, and the cost."""
        hot, cold = temperatures(weights)
        steps, end = {"best": (150_000, 1), "careful": (2_000, 1), "hasty": (150, 12)}[planner]
        heat = np.geomspace(3 * hot, end * cold, steps)
        direct = np.tensordot(weights[:5], self.charges, 1)
        data = self.hours, self.zone, self.limit, self.average_week
        return _anneal(direct, weights[5:], *data, self.start.copy(), heat, seed)

    def _hours(self, slots: np.ndarray | list[int]) -> dict[int, float]:
        return {j: h for s in slots for j, h in zip(self.columns[:, s], self.hours, strict=True)}

    def _add_job(self, job: int) -> list[int]:
        model = self._model
        x = [model.binary(f"do[j{job},{_name(slot)}]") for slot in range(len(self.limit))]
        model.row(f"once[j{job}]", total(x), 1, 1)
        for feature, slot in np.argwhere(self.charges[:, job]):
            model.charge(FEATURES[feature], x[slot], self.charges[feature, job, slot])
        return x

    def _add_slot(self, slot: int, quota: int) -> None:
        model, at, x = self._model, _name(slot), self.columns[:, slot]
        model.row(f"quota[{at}]", total(x), quota, quota)
        model.row(f"longest_day[{at}]", self._hours([slot]), upper=self.limit[slot])
        overtime = model.penalty("overtime", at, self.limit[slot])
        model.at_most(f"shift[{at}]", self._hours([slot]), SHIFT, overtime)
        visits = [model.penalty("zones", f"{at},z{zone}", 1, True) for zone in range(ZONES)]
        for job, zone in enumerate(self.zone):
            model.at_most(f"visit[j{job},{at}]", {x[job]: 1}, 0, visits[zone])


def case(seed: int, crews: int = 8) -> Week:
    return Week(seed, crews)


def _name(slot: int) -> str:
    return f"c{slot // DAYS},d{slot % DAYS}"


@njit(cache=True)
def _anneal(direct, w, hours, zone, limit, average_week, slots, heat, seed):
    np.random.seed(seed)
    jobs = len(slots)
    day, week = np.zeros(len(limit), np.int64), np.zeros(len(limit) // DAYS, np.int64)
    visits = np.zeros((len(limit), ZONES), np.int64)

    def add(job, slot, sign):
        """Put a job in a slot or take it out, and return the change in cost."""
        crew, z = slot // DAYS, zone[job]
        change = sign * direct[job, slot]
        for side in (-1, 1):
            change += side * (
                w[0] * max(day[slot] - SHIFT, 0)
                + w[1] * (visits[slot, z] > 0)
                + w[2] * max(week[crew] - average_week, 0)
            )
            if side < 0:
                day[slot] += sign * hours[job]
                week[crew] += sign * hours[job]
                visits[slot, z] += sign
        return change

    def swap(a, b):
        s, t = slots[a], slots[b]
        slots[a], slots[b] = t, s
        return add(a, s, -1) + add(b, t, -1) + add(a, t, 1) + add(b, s, 1)

    cost = 0.0
    for job in range(jobs):
        cost += add(job, slots[job], 1)
    for temperature in heat:
        for a in range(jobs):
            b = int(np.random.random() * jobs)
            s, t, moved = slots[a], slots[b], hours[b] - hours[a]
            if s == t or day[s] + moved > limit[s] or day[t] - moved > limit[t]:
                continue
            change = swap(a, b)
            if change < 20 * temperature and np.random.random() < np.exp(-change / temperature):
                cost += change
            else:
                swap(a, b)
    return slots, cost
