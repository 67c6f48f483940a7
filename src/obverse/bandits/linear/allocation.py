"""The least exploration that tells the best action from the rest (Lattimore and Szepesvari 2017).

Minimise sum alpha_a D_a over alpha >= 0, subject to |a|^2_{H^-1} <= D_a^2 / 2 for each worse
action, where H = sum alpha_a aa' and D_a is the gap. Each constraint is the family of linear ones
sum alpha_z <z, y>^2 >= 2 <a, y>^2 / D_a^2, so cutting planes solve it.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from obverse.bandits.linear.checks import as_actions
from obverse.core.arrays import Matrix, Vector, as_vector
from obverse.core.errors import InputError
from obverse.core.scalars import as_number
from obverse.core.tolerances import ROUNDOFF

MOST_ACTIONS = 2_000
_MOST_ROUNDS = 200
_CUTS_PER_ROUND = 20


@dataclass(frozen=True, eq=False)
class Allocation:
    """Playing each action `weights` x log n times explores enough, for regret `cost` x log n.

    No consistent policy pays less than `lower` x log n in the limit. The best action is free, so
    its weight is infinite.
    """

    cost: float
    lower: float
    weights: Vector


def optimal_allocation(actions: ArrayLike, theta: ArrayLike, tolerance: float = 1e-4) -> Allocation:
    """Solve the program for unit Gaussian noise, aiming at `cost` <= (1 + tolerance) `lower`."""
    rows = as_actions(actions)
    if len(rows) > MOST_ACTIONS:
        raise InputError(f"The program may have {MOST_ACTIONS:,} actions, not {len(rows):,}.")
    truth = as_vector(theta, rows.shape[1], "theta")
    tolerance = as_number(tolerance, "The tolerance", 1e-6, 1)
    means = rows @ truth
    best = int(means.argmax())
    gaps = means[best] - means
    worse = gaps > ROUNDOFF * (np.abs(rows) @ np.abs(truth))
    for tied in np.flatnonzero(~worse & (rows != rows[best]).any(axis=1)):
        raise InputError(f"The best action must be unique, but actions {best} and {tied} tie.")
    weights = np.where(worse, 0.0, math.inf)
    gaps, roots = gaps[worse], np.sqrt(gaps[worse])[:, None]
    # Endless plays of the best action settle its direction, so only the rest of the space counts.
    unit = rows[best] / (np.linalg.norm(rows[best]) or 1.0)
    rest = rows[worse] - np.outer(rows[worse] @ unit, unit)
    # The program is the same in any basis, and an orthonormal one suits the LP solver.
    basis, values, _ = np.linalg.svd(rest / roots, full_matrices=False)
    probes = basis[:, values > 1e-12 * np.linalg.norm(rows[worse] / roots)]
    if not probes.size:
        return Allocation(0.0, 0.0, weights)
    targets = probes / roots
    scale = (targets**2).sum(axis=1).max()
    spent, lower = _cutting_planes(probes, targets / math.sqrt(scale), tolerance)
    weights[worse] = 2 * scale * spent / gaps
    return Allocation(float(weights[worse] @ gaps), float(2 * scale * lower), weights)


def _cutting_planes(probes: Matrix, targets: Matrix, tolerance: float) -> tuple[Vector, float]:
    """Minimise sum x, with |target|_{H^-1} <= 1 and H = sum x pp'. Return x and a lower bound."""
    from scipy.optimize import linprog

    feasible, relaxed = np.ones(len(probes)), np.zeros(len(probes))
    cuts: list[Matrix] = []
    for _ in range(_MOST_ROUNDS):
        # A share of the feasible point keeps H invertible, and the larger one steadies the cuts.
        for share in (0.5, tolerance / 100):
            trial = share * feasible + (1 - share) * relaxed
            directions = np.linalg.solve(probes.T * trial @ probes, targets.T).T
            loads = (directions * targets).sum(axis=1)
            if loads.max() * trial.sum() < feasible.sum():
                feasible = loads.max() * trial
            worst = np.argsort(-loads)[:_CUTS_PER_ROUND]
            worst = worst[loads[worst] > 1]
            cuts.append((directions[worst] @ probes.T / loads[worst, None]) ** 2)
        if feasible.sum() <= (1 + tolerance) * relaxed.sum():
            break
        rows = np.vstack(cuts)
        answer = linprog(np.ones(len(probes)), A_ub=-rows, b_ub=-np.ones(len(rows)))
        if not answer.success:
            break
        relaxed = np.maximum(answer.x, 0)
        # Cuts with much slack only slow the next solve.
        cuts = [rows[rows @ relaxed < 1.2]]
    return feasible, float(min(relaxed.sum(), feasible.sum()))
