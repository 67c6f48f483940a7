"""A composite likelihood: each plan is a logit choice against each of its small alternatives.

If a planner's chance of a plan falls exponentially with its cost, then given that the plan is one
of two that a move joins, it is the cheaper with a logit's chance. The pair does not depend on which
was taken, so the product over all moves is consistent, like Besag's pseudo-likelihood. A few
comparisons are outliers, as when a rule is missing. Each plan, and each kind of move, has its own
sharpness, since planners differ in care and in the moves that they try.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from obverse.core.arrays import Indices, Mask, Matrix, Vector
from obverse.methods.estimation.allowed_cone import AllowedCone

# One decision is in many comparisons, so each counts for less than one.
_COUNT = 0.3
OUTLIERS = 1e-3
# How far the logarithm of a plan's sharpness, and of a kind's, is likely to stray.
_CASE_WIDTH, _KIND_WIDTH = 0.5, 2.0
# A kind of move counts for less as its sharpness falls below that of the sharpest tenth of moves,
# to this power. The planner did not try such moves, so the model does not describe them.
_SHARPEST, _DISCOUNT, _LEAST_COUNT = 0.9, 3.0, 0.01
# How far the logarithm of the typical weight, over the planner's noise, is likely to be from 0.
LEVEL_WIDTH = 2.5
# A weight's prior turns from its logarithm to the weight itself at its centre over this.
BEND = 30.0
# An improvement of this many times the noise should hardly ever be passed up.
GLARING = 4.0
_TOLERANCE = 0.03


@dataclass(frozen=True)
class Comparisons:
    """`rows @ u` is by how much each alternative loses. Each stands for `counts` moves."""

    rows: Matrix
    counts: Vector
    case: Indices
    kind: Indices

    def __getitem__(self, kept: np.ndarray | slice) -> Comparisons:
        return Comparisons(self.rows[kept], self.counts[kept], self.case[kept], self.kind[kept])


@dataclass(frozen=True)
class WeightPrior:
    """Each weight is within a factor of about exp(`widths`) of some multiple of its `centre`.

    It is a Student t on asinh of the weight, which acts as a logarithm but lets the sign change. A
    weight with a centre of 0 is measured against the planner's noise. `counts` marks the features
    that change by a few whole units.
    """

    centre: Vector
    widths: Vector
    counts: Mask

    def at(self, u: Vector, level: float) -> tuple[float, Vector, float, Vector]:
        """Return the penalty, its slopes in `u` and in the multiple's log, and its curvatures."""
        known = self.centre != 0
        unit = self.bends(level)
        z = (np.arcsinh(u / unit) - np.arcsinh(BEND * np.sign(self.centre))) / self.widths
        rate = 1 / (np.hypot(u, unit) * self.widths)
        slope = 5 * z / (4 + z**2) * rate
        penalty = 2.5 * np.log1p(z**2 / 4).sum() + (level / LEVEL_WIDTH) ** 2 / 2
        level_slope = level / LEVEL_WIDTH**2 - (slope * u) @ known
        return penalty, slope, level_slope, 5 / (4 + z**2) * rate**2

    def bends(self, level: float) -> Vector:
        return np.where(self.centre, np.exp(level) * np.abs(self.centre) / BEND, 1.0)

    def best_level(self, u: Vector) -> float:
        """Search them all, as the penalty is flat far from its least."""
        return float(min(np.linspace(-15, 15, 121), key=lambda level: self.at(u, level)[0]))


@dataclass(frozen=True)
class Composite:
    """The weights `u`, the log of the prior's multiple, and the log of each sharpness."""

    u: Vector
    level: float
    by_case: Vector
    by_kind: Vector

    def sharpness(self, table: Comparisons) -> Vector:
        return np.exp(self.by_case[table.case] + self.by_kind[table.kind])

    def margins(self, table: Comparisons) -> Vector:
        return self.sharpness(table) * (table.rows @ self.u)


def surprise(margins: Vector, share: float = OUTLIERS) -> tuple[Vector, Vector, Vector]:
    """Return each comparison's negative log-likelihood, with its slope and a curvature."""
    if not share:
        loses = expit(-margins)
        return np.logaddexp(0, -margins), -loses, loses * (1 - loses)
    wins = expit(margins)
    chance = (1 - 2 * share) * wins + share
    pull = (1 - 2 * share) * wins * (1 - wins) / chance
    return -np.log(chance), -pull, pull * wins


def maximise(
    table: Comparisons, prior: WeightPrior, domain: AllowedCone, start: Composite, rounds: int = 25
) -> Composite:
    """Alternate between the weights and the sharpnesses."""
    model, share = start, 0.0
    for done in range(rounds):
        # With outliers the loss is not convex, so they come in once the weights are near. Plans
        # that beat every alternative show no outliers, nor any difference in sharpness.
        before = model
        if done > 1 and (table.rows @ model.u < 0).any():
            share = OUTLIERS
        if share:
            model = _with_best_sharpness(table, model, share)
        model = replace(model, level=prior.best_level(model.u))
        model = _with_best_weights(weighed(table, model), prior, domain, model, share)
        if done > 3 and np.abs(np.arcsinh(model.u) - np.arcsinh(before.u)).max() < 0.02:
            break
    return model


def weighed(table: Comparisons, model: Composite) -> Comparisons:
    """Return the rows times their sharpness, with the counts that they have in the likelihood."""
    if not len(table.rows):
        return table
    totals = np.bincount(table.kind, table.counts, len(model.by_kind))
    top = np.quantile(model.by_kind, _SHARPEST, weights=totals, method="inverted_cdf")
    discounts = np.exp(_DISCOUNT * np.minimum(model.by_kind - top, 0)).clip(_LEAST_COUNT)
    rows = table.rows * model.sharpness(table)[:, None]
    return replace(table, rows=rows, counts=_COUNT * table.counts * discounts[table.kind])


def information(
    table: Comparisons, prior: WeightPrior, model: Composite, share: float = OUTLIERS
) -> Matrix:
    """Return a positive Hessian in the weights and the prior's level, for a `weighed` table."""
    size, curvature = len(model.u), table.counts * surprise(table.rows @ model.u, share)[2]
    along = np.column_stack([np.eye(size), -model.u * (prior.centre != 0)])
    hessian = along.T * prior.at(model.u, model.level)[3] @ along
    hessian[:size, :size] += table.rows.T * curvature @ table.rows
    hessian[size, size] += LEVEL_WIDTH**-2
    return hessian


def _with_best_weights(
    table: Comparisons, prior: WeightPrior, domain: AllowedCone, model: Composite, share: float
) -> Composite:
    rows, counts = table.rows, table.counts

    def loss(point: Vector) -> tuple[float, Vector]:
        u, level = point[:-1], float(point[-1].clip(-50, 50))
        values, slopes, _ = surprise(rows @ u, share)
        penalty, slope, level_slope, _ = prior.at(u, level)
        return float(counts @ values + penalty), np.append(
            (counts * slopes) @ rows + slope, level_slope
        )

    hessian = information(table, prior, model, share)
    point = domain.minimise(loss, np.append(model.u, model.level), hessian, _TOLERANCE)
    return replace(model, u=point[:-1], level=float(point[-1].clip(-50, 50)))


def _with_best_sharpness(table: Comparisons, model: Composite, share: float) -> Composite:
    for name, groups, width in (
        ("by_case", table.case, _CASE_WIDTH),
        ("by_kind", table.kind, _KIND_WIDTH),
    ) * 2:
        logs, margins = getattr(model, name), model.margins(table)
        _, slopes, curvatures = surprise(margins, share)
        counts, firmness = _COUNT * table.counts, 5 / (4 * width**2 + logs**2)
        slope = np.bincount(groups, counts * slopes * margins, len(logs)) + firmness * logs
        curvature = np.bincount(groups, counts * curvatures * margins**2, len(logs)) + firmness
        logs = logs - (slope / curvature).clip(-1, 1)
        # Their common part belongs to the weights.
        common = float(np.median(logs[np.bincount(groups, minlength=len(logs)) > 0]))
        model = replace(
            model, u=model.u * np.exp(common), level=model.level + common, **{name: logs - common}
        )
    return model
