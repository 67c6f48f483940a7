"""Of the weights that fit, those that change today's least.

The distance is the sum of squares of each weight's change as a share of today's value. A weight
that is 0 today is measured against a typical one, in scaled features.
"""

from collections.abc import Sequence

import numpy as np

from obverse.core.arrays import Vector, as_weights, unit_rows
from obverse.core.settings import Settings
from obverse.engine.region import Region, Trial

# The very nearest weights tie, so go this share of the way from them to the centre.
_INWARD = 0.002
_FIXED_STIFFNESS = 1e4


class Nearest:
    def __init__(self, region: Region, names: Sequence[str], settings: Settings) -> None:
        self._region = region
        theta = as_weights(settings.today, names, "today")
        if hasattr(settings.today, "keys"):
            left_out = (name for name in settings.allowed.fixed if name not in settings.today)
            for name in left_out:
                theta[names.index(name)] = settings.allowed.fixed[name]
        self.cost = region.space.sign * theta
        fixed = settings.allowed.fixed
        self.is_allowed = (
            all(theta[names.index(name)] == value for name, value in fixed.items())
            and not (settings.allowed.nonnegative and theta.min() < 0)
            and (self._region.limits @ self.cost >= 0).all()
        )

    def steer(self, trial: Trial) -> Trial:
        """Return the nearest weights that survive the pool, a little way towards this trial."""
        from scipy.optimize import nnls

        space, (target, units) = self._region.space, self._target()
        known = np.vstack([self._region.pool.cuts.change, self._region.limits])
        rows = unit_rows(np.vstack([space.project(known), space.sign_rows()]) * units)
        relative = target / units
        if len(rows):
            relative = relative + nnls(rows.T, -relative, maxiter=100 * max(rows.shape))[0] @ rows
        nearest = np.where(np.abs(relative) > 1e-9, relative, 0.0) * units
        centre = space.point(trial.cost)
        if not nearest.any():
            return trial
        share = _INWARD * np.linalg.norm(nearest / units) / np.linalg.norm(centre / units)
        u = nearest + share * centre
        length = np.linalg.norm(u)
        share = float(share / length)
        return Trial(space.cost(u / length), trial.width * share, trial.perturbation * share)

    def scale(self, cost: Vector) -> float:
        """Return the factor that brings `cost` nearest to today's, or else to their size."""
        if np.array_equal(cost, self.cost):
            return 1.0
        target, units = self._target()
        u, target = self._region.space.point(cost) / units, target / units
        along = u @ target / (u @ u)
        return float(along if along > 0 else np.linalg.norm(target) / np.linalg.norm(u)) or 1.0

    def _target(self) -> tuple[Vector, Vector]:
        space = self._region.space
        target = space.point(self.cost)
        typical = np.median(np.abs(target[target != 0])) if target.any() else 1.0
        units = np.where(target != 0, np.abs(target), typical)
        units[len(space.free) :] /= _FIXED_STIFFNESS
        return target, units
