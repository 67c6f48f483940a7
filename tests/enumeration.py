"""Small studies whose decisions can be listed, and their verdicts in exact arithmetic.

Nothing here uses Obverse's methods: the verdict comes from Fourier-Motzkin elimination.
"""

import itertools
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

import obverse as ov


@dataclass
class Listed:
    """For each case, the features of every feasible decision and the row that was chosen."""

    sets: list
    chosen: list
    sense: str = "min"

    def cuts(self):
        sign = 1 if self.sense == "min" else -1
        return {
            tuple(
                sign * (Fraction(b) - Fraction(a))
                for a, b in zip(rows[pick].tolist(), row, strict=True)
            )
            for rows, pick in zip(self.sets, self.chosen, strict=True)
            for row in rows.tolist()
            if row != rows[pick].tolist()
        }

    def verdict(self, nonnegative=False, fixed=None):
        d = self.sets[0].shape[1]
        unit = [tuple(Fraction(i == j) for j in range(d + 1)) for i in range(d + 1)]
        rules = [(unit[d], True)] + [(row, False) for row in unit[:d] if nonnegative]
        for j, value in (fixed or {}).items():
            row = tuple(a - Fraction(value) * b for a, b in zip(unit[j], unit[d], strict=True))
            rules += [(row, False), (tuple(-a for a in row), False)]
        cuts = [(*cut, Fraction(0)) for cut in self.cuts()]
        if solvable(rules + [(cut, True) for cut in cuts]):
            return "exact"
        some_rival_loses = (tuple(map(sum, zip(*cuts, strict=True))), True)
        weak = [(cut, False) for cut in cuts]
        return "tied" if solvable([*rules, *weak, some_rival_loses]) else "inconsistent"

    def scaled(self, units):
        return Listed([rows * units for rows in self.sets], self.chosen, self.sense)

    def as_oracles(self):
        def observe(rows, pick):
            best = np.argmin if self.sense == "min" else np.argmax
            oracle = ov.Oracle(
                lambda theta: rows[best(rows @ theta)], rows.shape[1], sense=self.sense
            )
            return ov.Observation(oracle, rows[pick])

        return list(map(observe, self.sets, self.chosen, strict=True))

    def as_choices(self):
        choices = [ov.Choice(rows, sense=self.sense) for rows in self.sets]
        return list(map(ov.Observation, choices, self.chosen, strict=True))

    def as_milps(self):
        def observe(rows, pick):
            one_of = {"A": np.ones((1, len(rows))), "row_lower": 1, "row_upper": 1}
            milp = ov.Milp(**one_of, upper=1, integer=True, features=rows.T, sense=self.sense)
            return ov.Observation(milp, np.eye(len(rows))[pick])

        return list(map(observe, self.sets, self.chosen, strict=True))

    def statuses(self, theta, tolerance=1e-11):
        """Say, for each case, how its observation really fares under `theta`."""
        cost = theta if self.sense == "min" else -theta
        found = []
        for rows, pick in zip(self.sets, self.chosen, strict=True):
            change = rows - rows[pick]
            change = change[change.any(axis=1)]
            excess, slack = change @ cost, tolerance * (np.abs(change) @ np.abs(cost))
            beaten, tied = (excess < -slack).any(), (excess <= slack).any()
            found.append("beaten" if beaten else "tied" if tied else "reproduced")
        return found


def solvable(system):
    """Decide whether some point makes each (row, strict) positive, or nonnegative."""
    for column in range(len(system[0][0])):
        sides = {-1: {}, 0: {}, 1: {}}
        for row, strict in system:
            lead = next((abs(a) for a in row if a), 1)
            side = sides[(row[column] > 0) - (row[column] < 0)]
            key = tuple(a / lead for a in row)
            side[key] = side.get(key, False) or strict
        system = list(sides[0].items()) + [
            (tuple(a + b for a, b in zip(up, down, strict=True)), first or second)
            for (up, first), (down, second) in itertools.product(
                sides[1].items(), sides[-1].items()
            )
        ]
    return not any(strict for _, strict in system)


KINDS = ("planted", "ties", "contradiction", "constant", "collinear", "inside", "random")


def random_study(seed):
    """Draw a study of small whole numbers, of the kind that the seed picks."""
    rng = np.random.default_rng(seed)
    kind = KINDS[seed % len(KINDS)]
    d, sense = int(rng.integers(1, 4)), str(rng.choice(["min", "max"]))
    theta = rng.integers(-2, 3, d) if kind == "ties" else rng.normal(size=d)
    sets = [2.0 * rng.integers(-2, 3, (rng.integers(2, 6), d)) for _ in range(rng.integers(1, 5))]
    for rows in sets:
        if kind == "constant":
            rows[:, 0] = rng.integers(-3, 4)
        if kind == "collinear" and d > 1:
            rows[:, -1] = 5 - 2 * rows[:, 0]
    chosen = [
        int(rng.choice(np.flatnonzero(rows @ theta == (rows @ theta).min()))) for rows in sets
    ]
    if kind == "random" or (kind in ("constant", "collinear") and rng.random() < 0.5):
        chosen = [int(rng.integers(len(rows))) for rows in sets]
    if kind == "contradiction":
        sets.append(sets[0])
        chosen.append((chosen[0] + 1) % len(sets[0]))
    if kind == "inside":
        sets[0] = np.vstack([sets[0], (sets[0][0] + sets[0][1]) / 2])
        chosen[0] = len(sets[0]) - 1
    return Listed(sets, chosen, sense)
