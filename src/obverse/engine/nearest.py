"""Of the weights that fit, those near today's.

The distance is the sum of squared logarithms of each weight over today's, so a hundredth is as far
as a hundredfold. A weight that is 0 today, or whose sign must turn, has no such ratio, and is
measured from 0 against a typical weight, in scaled features.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from obverse.core.arrays import Mask, Matrix, Vector, as_weights, unit_rows
from obverse.core.settings import Settings
from obverse.engine.region import Region, Trial

# A barrier keeps each rival losing by up to this share of the terms in which it differs.
_MARGIN, _LEAST_MARGIN = 0.3, 0.004
_BARRIERS, _LEAST_BARRIERS = (1.0,), (1.0, 0.03, 0.001)
_FIXED_STIFFNESS = 1e6
# Ratios are counted as such down to this one. Below it the way is open to the other sign.
_LEAST_RATIO = 1e-6
# The most that the jitter may move any weight, as a share of it.
_JITTER = 5e-4
_MOST_STEPS = 100


@dataclass(frozen=True)
class Ratios:
    """How far a point is from `target`, in each coordinate. Only those `kept` have a ratio."""

    target: Vector
    kept: Mask
    floors: Vector
    stiffness: Vector

    def apart(self, u: Vector) -> Vector:
        return np.arcsinh(u / self.floors) - np.arcsinh(self.kept * self.target / self.floors)

    def units(self, u: Vector) -> Vector:
        """Return the step in each coordinate that takes it a distance of about 1."""
        return np.hypot(u, self.floors)


class Nearest:
    """Today's weights as a `cost`, and the weights near them."""

    def __init__(self, region: Region, names: Sequence[str], settings: Settings) -> None:
        self._region = region
        # Whether trials change today's weights as little as they can, and so nearly tie.
        self.least = False
        theta, fixed = as_weights(settings.today, names, "today"), settings.allowed.fixed
        for name, value in fixed.items():
            if theta[names.index(name)] * value <= 0:
                theta[names.index(name)] = value
        self.cost = region.space.sign * theta
        # The features whose weights could not keep today's sign, when that was last tried.
        self._turned = np.zeros(len(names), bool)

    @property
    def is_allowed(self) -> bool:
        region, theta = self._region, self._region.space.sign * self.cost
        fixed = region.allowed.fixed.items()
        return bool(
            all(
                np.isclose(theta[region.names.index(name)], value, 1e-14, 0)
                for name, value in fixed
            )
            and not (region.allowed.nonnegative and theta.min() < 0)
            and (region.limits @ self.cost >= 0).all()
            and region.rules.scale_for(theta, 1.0) is not None
        )

    def move_to(self, cost: Vector | None) -> None:
        """Centre the prior on `cost`, which has taken in evidence that no rival can carry."""
        if cost is not None:
            self.cost = self.with_unchanged(cost * self.scale(cost), 1.0)

    @property
    def target(self) -> Vector:
        return self._region.space.point(self.cost)

    def ratios(self, kept: Mask) -> Ratios:
        """Measure by ratio the coordinates that are `kept`, and base `scale` on them alone."""
        space, target = self._region.space, self.target
        free = len(space.free)
        kept = (kept | (np.arange(len(kept)) >= free)) & (target != 0)
        self._turned[space.free] = ~kept[:free]
        sizes = np.sort(np.abs(target[target != 0]))
        typical = sizes[(len(sizes) - 1) // 2] if len(sizes) else 1.0
        stiffness = np.where(np.arange(len(kept)) < free, 1.0, _FIXED_STIFFNESS)
        floors = np.where(kept, _LEAST_RATIO * np.abs(target), typical)
        return Ratios(target, kept, floors, stiffness)

    def scale(self, cost: Vector) -> float:
        """Return the factor that brings `cost` nearest to today's, or else to their size."""
        if np.array_equal(cost, self.cost):
            return 1.0
        space, target = self._region.space, self.target
        u = space.point(cost)
        if space.has_fixed and u[-1] > 0:
            return float(target[-1] / u[-1])
        alike = u * target > 0
        alike[: len(space.free)] &= ~self._turned[space.free]
        if alike.any():
            return float(np.exp(np.log(target[alike] / u[alike]).mean()))
        return float(np.linalg.norm(target) / (np.linalg.norm(u) or 1.0)) or 1.0

    def share_lost(self, cost: Vector) -> float:
        """Return the share of today's weights that have no part in `cost`."""
        target, u = self.target, np.abs(self._region.space.point(cost))
        lost = (u <= 1e-9 * u.max())[target != 0]
        return float(lost.sum() / max(1, len(lost)))

    def with_unchanged(self, cost: Vector, factor: float) -> Vector:
        """Return `cost`, with `factor` times today's weights for what no decision can change."""
        region = self._region
        outside = ~np.isin(region.names, list(region.allowed.fixed))
        outside[region.space.free] = False
        if region.allowed.nonnegative:
            outside &= region.space.sign * self.cost > 0
        whole = np.where(
            outside, self.cost * (1.0 if np.isclose(factor, 1, 1e-12, 0) else factor), cost
        )
        return (
            whole if (region.limits @ whole >= np.minimum(region.limits @ cost, 0)).all() else cost
        )

    def steer(self, trial: Trial) -> Trial:
        """Return weights near today's that survive the pool, as this trial at its centre does."""
        region, space = self._region, self._region.space
        centre, basis = space.point(trial.cost), region.basis
        rivals = space.project(region.pool.cuts.change)
        rows = unit_rows(np.vstack([rivals, space.project(region.limits), space.sign_rows()]))
        margins = np.full(len(rows), _LEAST_MARGIN)
        margins[: len(rivals)] = _LEAST_MARGIN if self.least else _MARGIN
        # In a flat region some rows tie everywhere, and the basis keeps them so.
        live = rows @ centre > (0 if basis is None else 1e-9 * np.linalg.norm(centre))
        rows, margins = rows[live], margins[live]
        u = _with_signs(self.target, centre, rows, basis)
        ratios = self.ratios(u * self.target > 1e-9 * np.abs(u).max() * np.abs(self.target))
        if not ratios.kept.any():
            return trial
        u = u * self.scale(space.cost(u))
        for strength in _LEAST_BARRIERS if self.least else _BARRIERS:
            u = _Barrier(ratios, rows, margins, strength).minimise(u, basis)
        length, jitter = np.linalg.norm(u), space.point(trial.perturbation)
        reach = np.append(
            2 * np.abs(rows @ jitter) / (rows @ u), np.abs(jitter) / ratios.units(u) / _JITTER
        )
        share = 1 / max(1.0, float(length * reach.max()))
        u = u / length + share * jitter
        u = np.where(space.positive, np.maximum(u, 0), u)
        if basis is not None:
            # A weight that must be 0 may not be left with the steps' rounding.
            u[(centre == 0) & (np.abs(basis).max(axis=1) < 1e-12)] = 0.0
        return Trial(space.cost(u), trial.width * share, trial.perturbation * share)


def _with_signs(target: Vector, centre: Vector, rows: Matrix, basis: Matrix | None) -> Vector:
    """Return a point inside the rows with most of the target's signs, above all its largest."""
    signed = np.flatnonzero(target)
    if (centre * target > 0)[signed].all():
        return centre
    from scipy.optimize import linprog
    from scipy.sparse import block_array, eye_array

    axes = np.eye(len(centre)) if basis is None else basis
    signs = np.sign(target[signed, None]) * axes[signed]
    sizes = np.abs(target[signed])
    found = linprog(
        np.append(np.zeros(axes.shape[1]), 1 + np.log(sizes / sizes.min())),
        -block_array([[rows @ axes, None], [signs, eye_array(len(signed))]]),
        -np.append(np.zeros(len(rows)), np.ones(len(signed))),
        bounds=[(None, None)] * axes.shape[1] + [(0, None)] * len(signed),
    )
    if not found.success:
        return centre
    u = axes @ found.x[: axes.shape[1]] + centre / (2 * np.abs(centre).max())
    return u if (rows @ u > 0).all() else centre


@dataclass(frozen=True)
class _Barrier:
    """Half the squared distance, and a logarithmic barrier that is flat beyond each row's margin.

    So a weight that only clear losers change, such as a huge penalty, feels no pull at all.
    """

    ratios: Ratios
    rows: Matrix
    margins: Vector
    strength: float

    def value(self, u: Vector) -> float:
        room = self.rows @ u / (np.abs(self.rows) @ self.ratios.units(u))
        if (room <= 0).any():
            return np.inf
        room, apart = np.minimum(room / self.margins, 1), self.ratios.apart(u)
        barrier = self.strength * (room - 1 - np.log(room)).sum()
        return float(self.ratios.stiffness @ apart**2 / 2 + barrier)

    def minimise(self, u: Vector, basis: Matrix | None) -> Vector:
        """Take Gauss-Newton steps from a point inside the rows, within the span of `basis`."""
        value = self.value(u)
        for _ in range(_MOST_STEPS):
            step, fall = self._step(u, basis)
            if fall < 1e-12:
                break
            for share in 0.5 ** np.arange(40):
                if (tried := self.value(u + share * step)) < value - 0.1 * share * fall:
                    break
            else:
                break
            u, value = u + share * step, tried
        return u

    def _step(self, u: Vector, basis: Matrix | None) -> tuple[Vector, float]:
        units, stiffness = self.ratios.units(u), self.ratios.stiffness
        slack, terms = self.rows @ u, np.abs(self.rows) @ units
        room = slack / terms / self.margins
        near = room < 1
        rows = self.rows[near]
        # The slope of each log(room), for steps that are counted in `units`.
        slopes = rows * units / slack[near, None] - np.abs(rows) * u / terms[near, None]
        gradient = stiffness * self.ratios.apart(u) + self.strength * (room[near] - 1) @ slopes
        system = np.vstack([np.diag(np.sqrt(stiffness)), np.sqrt(self.strength) * slopes])
        axes = np.eye(len(u)) if basis is None else np.linalg.qr(basis / units[:, None])[0]
        root = np.asarray(np.linalg.qr(system @ axes, mode="r"))
        step = -axes @ np.linalg.solve(root, np.linalg.solve(root.T, gradient @ axes))
        if basis is None:
            return step * units, float(-gradient @ step)
        return basis @ (step * units @ basis), float(-gradient @ step)
