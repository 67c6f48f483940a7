"""A year of rosters, each a solver's proposal with a few edits: are the editor's penalties found?

The solver uses today's weights. The editor has other ones, and makes a few changes that each
improve the roster by those: moving a shift between nurses or to the agency, or swapping two.
"""

import runpy
import tempfile
from itertools import combinations, permutations
from pathlib import Path

import numpy as np
from scipy.optimize import linprog

import obverse as ov
from benchmarks.report import Options, Target, header, require, row
from obverse.core.budget import Budget
from obverse.problems.milp.completion import Completions

WEEKS, EDITS = 52, 3
WARD = Path(__file__).parents[1] / "examples" / "ward"
FEATURES = ("agency_hours", "overtime_hours", "refused_requests", "quick_returns", "split_weekends")
# The ward's own model counts every penalty once, so unequal weights are not written in its files.
TODAYS = {"equal": np.ones(5), "unequal": np.array([1, 1.5, 2, 3, 4])}
# Each planted penalty is this many times the one before it, in an order drawn for each seed.
_STEP = 1.7


def year(seed: int, today: np.ndarray) -> tuple[list[ov.Observation], np.ndarray]:
    """Return the weeks as comparisons, and the editor's penalties."""
    rng = np.random.default_rng(seed)
    planted = _STEP ** rng.permutation(len(FEATURES))
    make_week = runpy.run_path(str(WARD / "make_study.py"))["Week"]
    cases = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "week.lp"
        for number in range(WEEKS):
            path.write_text(make_week(1000 * seed + number).text())
            problem = ov.Milp.read(path, WARD / "history" / "features.csv")
            require(problem.feature_names == FEATURES, "the ward has other features")
            proposal = problem.solve(today, Budget()).plan.decision
            roster = edited(problem, proposal, planted, rng)
            cases.append(ov.Observation(problem, roster, f"week-{number + 1}", rejected=[proposal]))
    return cases, planted


def edited(problem: ov.Milp, roster: np.ndarray, penalties: np.ndarray, rng) -> np.ndarray:
    """Make up to `EDITS` changes, each the first improvement that the editor happens upon."""
    costs = penalties @ problem.features
    slots = {
        tuple(name.split("_")[1:]): column
        for column, name in enumerate(problem.variable_names)
        if name.startswith("work_")
    }
    helper = np.ones(len(roster), bool)
    helper[list(slots.values())] = False
    shifts_only = np.flatnonzero(abs(problem.A) @ helper == 0)
    hard, limits = problem.A[shifts_only], problem.row_upper[shifts_only]
    for _ in range(EDITS):
        moves = _moves(slots, roster)
        for move in rng.permutation(len(moves)):
            trial = roster.copy()
            trial[moves[move]] = 1 - trial[moves[move]]
            if (hard @ trial > limits).any():
                continue
            trial = Completions(problem.constraints, trial, helper).best(costs)
            if trial is not None and costs @ trial < costs @ roster - 1e-9:
                roster = trial
                break
        else:
            break
    return roster


def _moves(slots: dict[tuple[str, ...], int], roster: np.ndarray) -> list[list[int]]:
    """List the sets of assignments to flip: one alone, a handover, or a swap."""
    worked = [slot for slot, column in slots.items() if roster[column]]
    nurses = dict.fromkeys(slot[0] for slot in slots)

    def handover(slot: tuple[str, ...], nurse: str) -> list[int]:
        return [slots[slot], slots[(nurse, *slot[1:])]]

    moves = [[column] for column in slots.values()]
    moves += [handover(slot, nurse) for slot in worked for nurse in nurses if nurse != slot[0]]
    for one, other in combinations(worked, 2):
        if one[0] != other[0] and one[1:] != other[1:]:
            moves.append(handover(one, other[0]) + handover(other, one[0]))
    return moves


def _pairs(planted: np.ndarray) -> list[tuple[int, int]]:
    return [(i, j) for i, j in permutations(range(len(planted)), 2) if planted[i] > planted[j]]


def pairs_in_order(theta: np.ndarray, planted: np.ndarray) -> float:
    return np.mean([theta[i] > theta[j] for i, j in _pairs(planted)])


def pairs_settled(cases: list[ov.Observation], planted: np.ndarray) -> float:
    """Return the share of pairs that no nonnegative weights reverse while favouring every edit."""
    losses = np.array([case.features - case.rejected[0].features for case in cases])
    losses, unit = losses[losses.any(axis=1)], np.eye(len(planted))
    limits = np.append(-np.ones(len(losses)), 0)
    reversals = (np.vstack([losses, unit[i] - unit[j]]) for i, j in _pairs(planted))
    return np.mean([not linprog(0 * planted, rows, limits).success for rows in reversals])


def _measure(seed: int, today: np.ndarray) -> list[float]:
    cases, planted = year(seed, today)
    known = dict(zip(FEATURES, today, strict=True))
    fits = [ov.fit(cases), ov.fit(cases, today=known), ov.fit(cases, today=known, nearest=True)]
    require(all(fit.theta.min() > 0 for fit in fits), "a penalty is not positive")
    changed = sum((case.decision != case.rejected[0].decision).any() for case in cases)
    shares = [pairs_in_order(fit.theta, planted) for fit in fits]
    return [changed, pairs_settled(cases, planted), *shares]


def run(options: Options) -> list[Target]:
    print("\nThe share of pairs of penalties that are in the planted order")
    settings = "default", "today given", "nearest"
    header("Today's weights", "Seed", "Weeks edited", "Settled by the edits", *settings)
    targets = []
    for name, today in TODAYS.items():
        if options.only not in name:
            continue
        table = []
        for seed in options.seeds:
            table.append(_measure(seed, today))
            row(name, seed, *table[-1])
        row(name, "mean", *np.mean(table, axis=0))
        title = f"Edited rosters, today's weights {name}: pairs of penalties in order"
        targets.append(Target(title, np.mean(table, axis=0)[2], 0.9, True))
    return targets
