"""Four weeks on a ward, from a Monday, as a MILP with twelve penalties.

The hard rules are one shift a day, no work on leave, and no early shift after a night.
"""

import numpy as np

from .builder import Builder, Terms, total

DAYS = 28
SHIFTS = ("early", "late", "night")
EARLY, LATE, NIGHT = range(3)
LONGEST_RUN, MOST_WEEKENDS, MOST_NIGHTS = 4, 2, 4

# Each penalty's weight as the planners have it in mind, and as someone once tuned it by hand.
WEIGHTS = {
    "uncovered": (100, 300),  # a nurse too few on a shift
    "surplus": (10, 3),  # a nurse too many
    "no_senior": (40, 100),  # a shift without its senior nurses
    "overtime": (30, 10),  # a shift above contract
    "undertime": (12, 30),  # a shift below it
    "refused": (8, 2),  # a shift that the nurse asked not to work
    "quick_return": (6, 20),  # an early after a late, or a late after a night
    "long_run": (20, 6),  # a day beyond the longest run
    "split_weekend": (14, 5),  # Saturday without Sunday, or the reverse
    "extra_weekend": (25, 80),  # a weekend beyond the limit
    "isolated_day": (5, 15),  # a day of work between two days off
    "extra_night": (2, 5),  # a night beyond the limit
}
FEATURES = tuple(WEIGHTS)
TRUE, TODAY = np.array(list(WEIGHTS.values()), dtype=float).T


class Month:
    """One month's staff, demand, leave and requests, drawn from `seed`, and its `problem`."""

    def __init__(self, seed: int, nurses: int = 24) -> None:
        rng = np.random.default_rng(seed)
        self.nurses = nurses
        self.senior = np.arange(nurses) % 5 == 0
        self.seniors_needed = max(1, round(nurses / 27))

        self.leave = np.zeros((nurses, DAYS), dtype=bool)
        for nurse in np.flatnonzero(rng.random(nurses) < rng.uniform(0.2, 0.5)):
            first = rng.integers(DAYS - 3)
            self.leave[nurse, first : first + rng.integers(3, 10)] = True
        full = rng.choice([12, 16, 19, 20], nurses, p=[0.15, 0.2, 0.3, 0.35])
        self.contract = np.rint(full * (1 - self.leave.mean(axis=1))).astype(int)

        # Some months are quiet and some busy, and so are some days.
        by_day = np.tile([1, 1, 1, 1, 1, 0.9, 0.85], 4) * rng.lognormal(0, 0.15, DAYS)
        shares = np.outer(by_day, [0.42, 0.35, 0.23]) * rng.lognormal(0, 0.1, (DAYS, 3))
        shifts = self.contract.sum() * rng.uniform(0.97, 1.1)
        self.demand = np.maximum(1, np.rint(shifts * shares / shares.sum())).astype(int)

        # Everyone wants the same days off, and each dislikes some shifts.
        popular = rng.beta(1, 3.5, DAYS)
        days_off = rng.random((nurses, DAYS)) < popular
        dislikes = rng.random((nurses, DAYS, 3)) < rng.beta(1, 3, (nurses, 1, 3))
        self.unwanted = days_off[:, :, None] | dislikes

        self._model = Builder(FEATURES)
        self.columns = np.array([self._add_shifts(nurse) for nurse in range(nurses)])
        for nurse in range(nurses):
            self._add_days(nurse)
            self._add_weekends(nurse)
            self._add_totals(nurse)
        self._add_cover()
        self.problem = self._model.milp()

    def decision(self, roster: np.ndarray) -> np.ndarray:
        """Return every variable's value, given whether each nurse works each day's each shift."""
        return self._model.complete(self.columns[roster])

    def _works(self, nurse: int, days: int | slice, coefficient: float = 1) -> Terms:
        return total(self.columns[nurse, days].flat, coefficient)

    def _add_shifts(self, nurse: int) -> np.ndarray:
        model, x = self._model, np.zeros((DAYS, 3), dtype=int)
        for day, shift in np.ndindex(DAYS, 3):
            x[day, shift] = model.binary(f"work[n{nurse},d{day},{SHIFTS[shift]}]")
            if self.unwanted[nurse, day, shift]:
                model.charge("refused", x[day, shift])
        for day in range(DAYS):
            at = f"n{nurse},d{day}"
            if self.leave[nurse, day]:
                model.row(f"leave[{at}]", total(x[day]), upper=0)
            else:
                model.row(f"one_shift[{at}]", total(x[day]), upper=1)
            if day > 0:
                model.row(f"rest[{at}]", total([x[day - 1, NIGHT], x[day, EARLY]]), upper=1)
        return x

    def _add_days(self, nurse: int) -> None:
        model, x = self._model, self.columns[nurse]
        for day in range(1, DAYS):
            at = f"n{nurse},d{day}"
            quick = model.penalty("quick_return", at, upper=1, integer=True)
            model.at_most(f"late_early[{at}]", total([x[day - 1, LATE], x[day, EARLY]]), 1, quick)
            model.at_most(f"night_late[{at}]", total([x[day - 1, NIGHT], x[day, LATE]]), 1, quick)
            if day >= LONGEST_RUN:
                run = self._works(nurse, slice(day - LONGEST_RUN, day + 1))
                model.at_most(f"run[{at}]", run, LONGEST_RUN, model.penalty("long_run", at))
            if day < DAYS - 1:
                alone = self._works(nurse, slice(day - 1, day + 2), -1) | self._works(nurse, day)
                model.at_most(f"alone[{at}]", alone, 0, model.penalty("isolated_day", at))

    def _add_weekends(self, nurse: int) -> None:
        model, flags = self._model, []
        for week in range(4):
            at, saturday, sunday = f"n{nurse},w{week}", 7 * week + 5, 7 * week + 6
            flags.append(model.binary(f"weekend[{at}]"))
            model.at_most(f"saturday[{at}]", self._works(nurse, saturday), 0, flags[-1])
            model.at_most(f"sunday[{at}]", self._works(nurse, sunday), 0, flags[-1])
            difference = self._works(nurse, saturday) | self._works(nurse, sunday, -1)
            only = [model.penalty("split_weekend", f"{at},{d}", 1, True) for d in ("sun", "sat")]
            model.balance(f"whole_weekend[{at}]", difference, 0, *only)
        extra = model.penalty("extra_weekend", f"n{nurse}", integer=True)
        model.at_most(f"weekends[n{nurse}]", total(flags), MOST_WEEKENDS, extra)

    def _add_totals(self, nurse: int) -> None:
        model, x, at = self._model, self.columns[nurse], f"n{nurse}"
        shifts, contract = total(x.flat), self.contract[nurse]
        model.at_most(f"most_shifts[{at}]", shifts, contract, model.penalty("overtime", at))
        model.at_least(f"least_shifts[{at}]", shifts, contract, model.penalty("undertime", at))
        extra = model.penalty("extra_night", at, integer=True)
        model.at_most(f"nights[{at}]", total(x[:, NIGHT]), MOST_NIGHTS, extra)

    def _add_cover(self) -> None:
        model = self._model
        for day, shift in np.ndindex(DAYS, 3):
            at, staff = f"d{day},{SHIFTS[shift]}", self.columns[:, day, shift]
            slacks = model.penalty("uncovered", at), model.penalty("surplus", at)
            model.balance(f"cover[{at}]", total(staff), self.demand[day, shift], *slacks)
            missing = model.penalty("no_senior", at, integer=True)
            model.at_least(f"senior[{at}]", total(staff[self.senior]), self.seniors_needed, missing)
