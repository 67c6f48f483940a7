"""The month-long rosters of `examples/hospital`, by five planners."""

import numpy as np

from benchmarks.workloads import highs
from examples.hospital.annealer import anneal, temperatures
from examples.hospital.model import FEATURES, TODAY, TRUE, Month

__all__ = ["FEATURES", "PLANNERS", "TODAY", "TODAY_WIDE", "TRUE", "TRUE_WIDE", "case"]

TRUE_WIDE = np.array([10_000, 30, 1000, 300, 50, 20, 10, 100, 60, 200, 5, 1], dtype=float)
TODAY_WIDE = TRUE_WIDE * TODAY / TRUE
PLANNERS = ("best", "careful", "hasty", "greedy", "solver")


class Ward(Month):
    def plan(self, weights: np.ndarray, planner: str = "best", seed: int = 0) -> np.ndarray:
        if planner == "solver":
            solver = highs.load(self.problem, weights, seed, mip_max_nodes=1, mip_rel_gap=0.15)
            return self.decision(highs.solution(solver)[self.columns] > 0.5)
        return self.decision(self.search(highs.normalised(weights), planner, seed)[0])

    def search(self, weights: np.ndarray, planner: str, seed: int) -> tuple[np.ndarray, float]:
        hot, cold = temperatures(weights)
        settings = {
            "best": {},
            "careful": {"steps": 100_000, "longest_swap": 1},
            "hasty": {"steps": 6_000, "longest_swap": 1, "heat": (hot, 5 * cold)},
            "greedy": {"steps": 800 * self.nurses, "longest_swap": 1, "heat": (0.0, 0.0)},
        }
        return anneal(self, weights, seed, **settings[planner])


def case(seed: int, nurses: int = 24) -> Ward:
    return Ward(seed, nurses)
