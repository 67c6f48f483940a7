"""The points that make every row nonnegative, and as many rows as possible positive."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs, dtrtrs

from obverse.core.arrays import Mask, Matrix, Vector
from obverse.core.tolerances import CLEAR_OF_NOISE, LEAST_NOISE
from obverse.engine.centre import Centre, ProximalTerm, RankOneUpdates, analytic_centre

# The jitter, as a share of the way to the edge of Dikin's ellipsoid.
_JITTER = 0.2
# Rows are set aside once there are this many for each dimension, and some more.
_CROWDED, _SPARE_ROWS = 6, 200
# A centre of rows x dimension^2 this large is worth putting off for one new row.
_COSTLY = 2e6


@dataclass(frozen=True, slots=True)
class ConePoint:
    """A random point `u` near the centre.

    `width` is at most how far it could have fallen in any one direction. `u` plus or minus the
    `perturbation` is in the cone too.
    """

    u: Vector
    width: float
    perturbation: Vector


class Cone:
    """Rows come in one by one. Some may force each other to 0, and so flatten the cone.

    The work then goes on in the subspace that is left, spanned by the columns of `basis`. A row
    that is 0 throughout that subspace is a tie.
    """

    def __init__(self, dimension: int, start: Vector | None = None) -> None:
        self.basis: Matrix | None = None
        self.basis_noise = 0.0
        self._restart(np.zeros(dimension) if start is None else start)

    def _restart(self, start: Vector) -> None:
        self._rows, self._noise = np.empty((0, len(start))), np.empty(0)
        self._waiting: list[tuple[Matrix, Vector]] = []
        self._aside: list[tuple[Matrix, Vector]] = []
        self._centre = Centre(start, np.eye(len(start)))
        self._centred = 0
        self._updates: RankOneUpdates | None = None

    def add(self, rows: Matrix, noise: Vector) -> None:
        rows, noise, tie = self._reduce(rows, noise)
        self._waiting.append((rows[~tie], noise[~tie]))

    def ties(self, rows: Matrix, noise: Vector) -> Mask:
        return self._reduce(rows, noise)[2]

    def excludes(self, u: Vector, rows: Matrix, noise: Vector) -> Mask:
        """Return which rows, other than ties, are not clearly positive at `u`."""
        rows, noise, tie = self._reduce(rows, noise)
        return ~tie & (rows @ (u if self.basis is None else u @ self.basis) <= 2 * noise)

    def point(
        self,
        rng: np.random.Generator,
        lean: Callable[[Vector], ProximalTerm | None] = lambda _: None,
    ) -> ConePoint | None:
        """Return a point near the centre, or None if the cone holds nothing but 0.

        `lean` is given the centre, and may draw the point towards somewhere else.
        """
        while self._rows.shape[1]:
            self._take_waiting()
            if (centre := self._updated_centre()) is None:
                if (flat := self._recentre()).any():
                    self._flatten(flat)
                    continue
                centre = self._leaning(lean) if self.basis is None else self._centre
                self._updates = RankOneUpdates(centre, self._rows @ centre.u)
            point = self._jittered(centre, rng)
            if not self._recall(point):
                return point
        return None

    def signs_shown(self) -> Callable[[int], bool]:
        """Return a quick test, never wrongly True, that a coordinate has one sign in the cone.

        It has if it is a positive mix of the rows. Weighted least squares proposes such a mix.
        """
        u = self._centre.u
        scaled = self._rows / np.maximum(self._rows @ u, self._noise)[:, None]
        root, failed = dpotrf(scaled.T @ scaled)
        if failed or self.basis is not None:
            return lambda _: False

        def shown(k: int) -> bool:
            unit = np.sign(u[k]) * (np.arange(len(u)) == k)
            mix = scaled @ dpotrs(root, unit)[0]
            return bool((mix > 0).all() and np.abs(mix @ scaled - unit).max() < 1e-6 * abs(u[k]))

        return shown

    def free_to_move(self) -> Mask:
        """Return which coordinates can be moved at will, along a line that changes no row."""
        rows = _stacked([(self._rows, self._noise), *self._waiting, *self._aside])[0]
        sizes, axes = np.linalg.eigh(rows.T @ rows)
        lines = axes[:, sizes <= 1e-12 * len(rows)]
        lines = lines[:, np.abs(rows @ lines).max(axis=0, initial=0) < 1e-12]
        return np.linalg.norm(lines if self.basis is None else self.basis @ lines, axis=1) > 1e-3

    def _reduce(self, rows: Matrix, noise: Vector) -> tuple[Matrix, Vector, Mask]:
        length = np.linalg.norm(rows, axis=1)
        noise = noise + (LEAST_NOISE + self.basis_noise) * length
        if self.basis is not None:
            rows = rows @ self.basis
            length = np.linalg.norm(rows, axis=1)
        tie = length <= 2 * noise
        length[tie] = 1.0
        return rows / length[:, None], noise / length, tie

    def _take_waiting(self) -> None:
        self._rows, self._noise = _stacked([(self._rows, self._noise), *self._waiting])
        self._waiting = []

    def _updated_centre(self) -> Centre | None:
        """Return a point inside the new rows, where there are few and a centre is costly."""
        m, d = self._rows.shape
        if self._updates is None or not 0 < m - self._centred <= min(m * d * d / _COSTLY, d / 4):
            return None
        followed = self._updates.follow(self._rows, self._noise)
        return Centre(self._updates.u, self._centre.root) if followed else None

    def _recentre(self) -> Mask:
        """Move to the centre, and return the rows that cannot be made positive."""
        self._set_aside()
        u, known = self._centre.u, self._centred
        slack = self._rows @ u + self._noise
        if known < len(slack):
            # A new row will end about as far from the centre as the cone is wide across it.
            across = self._centre.across(self._rows[known:])
            slack[known:] = np.maximum(np.abs(slack[known:]), across)
        self._centre = analytic_centre(self._rows, self._noise, u, np.maximum(slack, self._noise))
        self._centred = len(slack)
        return self._rows @ self._centre.u <= CLEAR_OF_NOISE * self._noise

    def _leaning(self, lean: Callable[[Vector], ProximalTerm | None]) -> Centre:
        u = self._centre.u
        if not len(self._rows) or (pull := lean(u)) is None:
            return self._centre
        drawn = analytic_centre(self._rows, self._noise, u, self._rows @ u + self._noise, pull)
        # The pull stiffens the Hessian, but only the rows limit the jitter.
        roomy = (self._rows @ drawn.u > 1e6 * self._noise).all()
        return Centre(drawn.u, self._centre.root) if roomy else self._centre

    def _set_aside(self) -> None:
        """Take the rows furthest from the last centre out of the work, if there are many."""
        known, d = self._centred, self._rows.shape[1]
        if known < _CROWDED * d + _SPARE_ROWS:
            return
        distance = self._rows[:known] @ self._centre.u / self._centre.across(self._rows[:known])
        far = np.zeros(len(self._rows), bool)
        far[np.argsort(distance, kind="stable")[known // 2 :]] = True
        self._aside.append((self._rows[far], self._noise[far]))
        self._rows, self._noise, self._centred = self._rows[~far], self._noise[~far], known // 2

    def _recall(self, point: ConePoint) -> bool:
        """Bring back the rows set aside that come near the point. Return whether there were any."""
        u, perturbation = (
            v if self.basis is None else v @ self.basis for v in (point.u, point.perturbation)
        )
        for index, (rows, noise) in enumerate(self._aside):
            if (near := rows @ u <= np.abs(rows @ perturbation) + CLEAR_OF_NOISE * noise).any():
                self._waiting.append((rows[near], noise[near]))
                self._aside[index] = rows[~near], noise[~near]
        return bool(self._waiting)

    def _flatten(self, flat: Mask) -> None:
        # Weighting by noise lets the sharpest rows fix the subspace.
        weighted = self._rows[flat] / self._noise[flat, None]
        _, strengths, directions = np.linalg.svd(
            weighted, full_matrices=len(weighted) < weighted.shape[1]
        )
        rank = max(1, int((strengths > 4 * np.sqrt(len(weighted))).sum()))
        kept = directions[rank:].T
        blur = 1 / strengths[rank - 1]
        rows, noise = _stacked([(self._rows[~flat], self._noise[~flat]), *self._aside])
        rows, noise = rows @ kept, noise + blur
        length = np.linalg.norm(rows, axis=1)
        live = length > 2 * noise
        self.basis = kept if self.basis is None else self.basis @ kept
        self.basis_noise += blur
        self._restart(np.zeros(kept.shape[1]))
        self._waiting = [(rows[live] / length[live, None], noise[live] / length[live])]

    def _jittered(self, centre: Centre, rng: np.random.Generator) -> ConePoint:
        dimension = len(centre.u)
        draws = rng.standard_normal((dimension, 2))
        jitter, perturbation = dtrtrs(centre.root, draws / np.linalg.norm(draws, axis=0))[0].T
        # The Hessian is from a point nearby, so make sure that both moves stay inside.
        reach = np.abs(self._rows @ np.column_stack([jitter, perturbation]))
        excess = (reach / (self._rows @ centre.u)[:, None]).max(initial=1.0)
        jitter, perturbation = jitter / excess, perturbation / excess
        u, perturbation = centre.u + _JITTER * jitter, perturbation / 2
        if not len(self._rows):
            u, perturbation = jitter, perturbation * _JITTER
        if self.basis is not None:
            u, perturbation = self.basis @ u, self.basis @ perturbation
            u[np.abs(u) <= self.basis_noise / CLEAR_OF_NOISE] = 0.0
        width = _JITTER / (np.sqrt(dimension) * np.linalg.norm(centre.root) * excess)
        return ConePoint(u, float(width), perturbation)


def _stacked(parts: list[tuple[Matrix, Vector]]) -> tuple[Matrix, Vector]:
    rows, noise = zip(*parts, strict=True)
    return np.concatenate(rows), np.concatenate(noise)
