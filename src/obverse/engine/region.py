"""The allowed weights that survive the pool of rivals."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from obverse.core.allowed import Allowed
from obverse.core.arrays import Indices, Mask, Matrix, Vector
from obverse.core.rivals import Rivals
from obverse.core.tolerances import standing
from obverse.engine.cone import Cone, ConePoint
from obverse.engine.history import TrialHistory
from obverse.engine.pool import Pool
from obverse.engine.rules import Rules
from obverse.engine.space import Space

# Start again in new coordinates once the features' sizes prove to be this far out of proportion.
_RESCALE = 9.7
_SIGN_NOISE = 1e-9


@dataclass(frozen=True, slots=True)
class Trial:
    """Trial weights, as a `cost` to minimise. The other fields are those of a `ConePoint`."""

    cost: Vector
    width: float
    perturbation: Vector


class Region:
    """Holds the pool, and speaks of its cone in the user's units."""

    def __init__(
        self, names: Sequence[str], allowed: Allowed, sizes: Vector, sign: float, limits: Matrix
    ) -> None:
        """Costs must keep each row of `limits` at 0 or more. Only those that bind are worked on."""
        self.rules = Rules(allowed, names)
        ruled = self.rules.limits
        self.limits = np.vstack([limits, sign * ruled]) if len(ruled) else limits
        sizes = np.where(self.rules.mentioned & (sizes == 0), np.nan, sizes)
        self._binding = np.zeros(len(self.limits), bool)
        self.pool = Pool(len(names))
        self.history = TrialHistory()
        self.names, self.allowed, self._sizes = names, allowed, sizes
        self.space = Space(names, allowed, sizes, sign)
        self._cone = self._new_cone(None)
        self._last: Vector | None = None

    @property
    def generic(self) -> bool:
        """Whether trial weights are in general position, so that no rival can tie by chance."""
        return self.space.generic and self._cone.basis is None

    @property
    def basis(self) -> Matrix | None:
        """Orthonormal columns that span the region, if it is flat."""
        return self._cone.basis

    def add(self, rivals: Rivals) -> None:
        if len(rivals) and len(new := self.pool.add(rivals)):
            self._cone.add(*self.space.rows(new))

    def ties(self, rivals: Rivals) -> Mask:
        """Return which rivals tie with their observation under all the weights that are left."""
        return self._cone.ties(*self.space.rows(rivals))

    def standing(self, rivals: Rivals, cost: Vector) -> Vector:
        """Return -1 where a rival is cheaper than the observed decision, 0 for a tie, else 1."""
        sizes = self.space.sizes
        lengths = np.linalg.norm(rivals.change / sizes, axis=1) * np.linalg.norm(cost * sizes)
        # Where the region is flat, the weights too are known only up to the rivals' errors.
        doubt = rivals.error @ np.abs(cost) + self._cone.basis_noise * lengths
        return standing(rivals.change @ cost, doubt)

    def refutes(self, rivals: Rivals, cost: Vector) -> bool:
        """Return whether any rival beats its observation under `cost`, or ties when it need not."""
        if not len(rivals):
            return False
        u = self.space.point(cost)
        return bool(self._cone.excludes(u / np.linalg.norm(u), *self.space.rows(rivals)).any())

    def trial(self, rng: np.random.Generator) -> Trial | None:
        """Return weights near the centre, or None if none make every observation optimal."""
        self._rescale()
        lean = partial(self.history.pull, self.space)
        while (point := self._cone.point(rng, lean)) is not None and self._bind_limits(point):
            pass
        if point is None or (self.space.has_fixed and point.u[-1] <= 0):
            return None
        u = np.where(self.space.positive, np.maximum(point.u, 0), point.u)
        self._last = self.space.cost(u)
        if self.rules.scale_for(self.space.sign * self._last, 1.0) is None:
            return None
        return Trial(self._last, point.width, self.space.cost(point.perturbation))

    def reopen(self) -> None:
        """Forget any flattening, whose rounding has no bearing on weights from outside the cone."""
        if self._cone.basis is not None:
            self._cone = self._new_cone(None)

    def settled_signs(self, cost: Vector) -> Callable[[int], bool]:
        """Return a test of whether a feature's weight has one sign throughout the region."""
        shown, free_to_move = self._cone.signs_shown(), cache(self._cone.free_to_move)
        places = {feature: place for place, feature in enumerate(self.space.free)}

        def settled(feature: int) -> bool:
            place = places[feature]
            if not self.space.positive[place] and shown(place):
                return True
            return not free_to_move()[place] and self._avoids_zero(place, cost)

        return settled

    def _avoids_zero(self, place: int, cost: Vector) -> bool:
        """The region is convex, so it keeps to one side unless a weight of 0 fits too."""
        rivals, others = self.pool.rivals, np.arange(self.space.dimension) != place
        rows, noise = self.space.rows(rivals)
        rows, noise = rows[:, others], noise + _SIGN_NOISE * np.linalg.norm(rows, axis=1)
        cone = Cone(len(others) - 1)
        signs = np.eye(len(others))[self.space.positive & others][:, others]
        cone.add(signs, np.full(len(signs), _SIGN_NOISE))
        cone.add(rows, noise)
        limits = self._limit_rows(self._binding)[0][:, others]
        cone.add(limits, _SIGN_NOISE * np.linalg.norm(limits, axis=1))
        if cone.point(np.random.default_rng(0)) is None:
            return True
        return bool((cone.ties(rows, noise) & (self.standing(rivals, cost) > 0)).any())

    def _bind_limits(self, point: ConePoint) -> bool:
        """Add to the cone the limits that the point is furthest outside, if it is outside any."""
        if not len(self.limits):
            return False
        cost, perturbation = self.space.cost(point.u), self.space.cost(point.perturbation)
        room = self.limits @ cost - np.abs(self.limits @ perturbation)
        if not len(near := np.flatnonzero((room < 0) & ~self._binding)):
            return False
        depth = room[near] / np.linalg.norm(self.limits[near] / self.space.sizes, axis=1)
        deepest = near[np.unique(depth, return_index=True)[1][: 2 * len(cost)]]
        self._binding[deepest] = True
        self._cone.add(*self._limit_rows(deepest))
        return True

    def _limit_rows(self, which: Mask | Indices) -> tuple[Matrix, Vector]:
        limits = self.limits[which]
        return self.space.rows(Rivals.of(0, limits, np.zeros_like(limits)))

    def _rescale(self) -> None:
        sizes = self.pool.sizes(self._sizes)
        drift = (sizes / self.space.sizes)[sizes > 0]
        first_seen = (np.isnan(self._sizes) & (sizes > 0)).any()
        if first_seen or (len(drift) and drift.max() > _RESCALE * drift.min()):
            self._sizes = sizes
            self.space = Space(self.names, self.allowed, sizes, self.space.sign)
            start = None if self._last is None else self.space.point(self._last)
            self._cone = self._new_cone(None if start is None else start / np.linalg.norm(start))

    def _new_cone(self, start: Vector | None) -> Cone:
        cone = Cone(self.space.dimension, start)
        signs = self.space.sign_rows()
        cone.add(signs, np.zeros(len(signs)))
        cone.add(*self._limit_rows(self._binding))
        cone.add(*self.space.rows(self.pool.cuts))
        return cone
