"""The default way to learn in service: a bounded pool of rivals, and its centre.

While some weights beat every rival, the weights are the analytic centre, and the loosest cuts are
the first to be forgotten. Once the decisions contradict each other, the weights are the estimate
with outliers over the latest cases. A second estimate then sees only the very latest, and if it
predicts clearly better, the true weights have drifted and the older cases are dropped.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from obverse.core.allowed import Allowed
from obverse.core.arrays import Indices, Matrix, Vector, root_mean_squares
from obverse.core.errors import InputError
from obverse.core.rivals import Rivals
from obverse.engine.cone import Cone
from obverse.engine.rules import Rules
from obverse.engine.space import Space
from obverse.methods.estimation.allowed_cone import AllowedCone
from obverse.methods.estimation.likelihood import FIRST_SHARE, Likelihood, LogitModel
from obverse.methods.estimation.rival_sets import RivalTable

# Returns the current case's best decision under a cost, as a rival if it is not the observed one.
Solve = Callable[[Vector], Rivals]

# The second estimate sees this many rounds, and wins when it leads by this many over as many.
_RECENT, _LEAD = 40, 5
_RETRIES = 3
# With no mistake, the weights move again after this share of the rounds so far, or at most so many.
_REST_SHARE, _LONGEST_REST = 0.03, 25
_REACH, _LEAST_REACH = 2.0, 0.02
_MOST_LIMITS = 2000
_NEAR_COSINE = 0.99
# The lengths of costs and the sizes of features, and their products, must bear squaring.
_LARGEST = 1e150
_POWER, _TOLERANCE = 0.5, 0.1


@dataclass(frozen=True)
class Setup:
    """`memory` is in cases, and `probes` are the solves in an update that look for close rivals."""

    names: Sequence[str]
    sign: float
    allowed: Allowed
    memory: int
    probes: int
    seed: int

    @cached_property
    def ruled(self) -> Matrix:
        """Return the limits that the rules put on a cost. Checking the rules takes an LP."""
        return self.sign * Rules(self.allowed, self.names).limits


@dataclass(frozen=True)
class Window:
    """A state that is never changed, so that a failed update leaves nothing half done.

    Rivals have their round for a case. `reach` is how far the probes go, as a share of the weights.
    `recent` is the second estimate, if there is one, and `leads` how it did against the first.
    `weighted` has the round and the weight of each kept case whose weight is not 1.
    `held` is a fit's cost that serves in place of `cost`, and `behind` its recent extra mistakes.
    """

    cost: Vector
    rivals: Rivals
    limits: Matrix
    sizes: Vector
    moved: int = -1
    reach: float = 1.0
    share: float = 0.0
    recent: Vector | None = None
    leads: Indices = field(default_factory=lambda: np.zeros(0, np.intp))
    weighted: Matrix = field(default_factory=lambda: np.zeros((0, 2)))
    held: Vector | None = None
    behind: int = 0

    @classmethod
    def first(cls, setup: Setup) -> Self:
        size = len(setup.names)
        state = cls(np.zeros(size), Rivals.none(size), np.empty((0, size)), np.ones(size))
        return state.refitted(setup, -1)

    def is_sound(self, setup: Setup, now: int) -> bool:
        """Return whether updates can go on from a state of the right shapes, read from a file."""
        rivals, (rounds, weights) = self.rivals, self.weighted.T
        if (
            len(set(map(len, (rivals.case, rivals.change, rivals.error, rivals.ray)))) > 1
            or self.sizes.min() < 1 / _LARGEST
        ):
            return False
        space = Space(setup.names, setup.allowed, self.sizes, setup.sign)
        costs = [cost for cost in (self.cost, self.recent, self.held) if cost is not None]
        points = space.point(np.array(costs))
        lengths = np.append(np.abs(costs).max(axis=1), np.abs(points).max(axis=1))
        return bool(
            ((lengths > 1 / _LARGEST) & (lengths < _LARGEST)).all()
            and (not space.has_fixed or (points[:, -1] > np.abs(points.T) / _LARGEST).all())
            and 0 < self.reach <= 1
            and 0 <= self.share < 1
            and (rivals.error >= 0).all()
            and (np.diff(rivals.case, append=now - 1) >= 0).all()
            and (np.diff(rounds, append=now) > 0).all()
            and (weights > 0).all()
        )

    def limited(self, setup: Setup, rows: Matrix, now: int) -> Self:
        """Keep the cost within `rows @ cost >= 0` from now on."""
        limits = np.vstack([self.limits, rows])[-_MOST_LIMITS:]
        return replace(self, limits=limits, held=None).refitted(setup, now)

    def holding(self, setup: Setup) -> Self:
        """Hold on to a fit's cost if its rivals are too few to lead back to it."""
        own, pooled = self.cost * self.sizes, self.refitted(setup, -1).cost * self.sizes
        is_near = own @ pooled >= _NEAR_COSINE * np.linalg.norm(own) * np.linalg.norm(pooled)
        return self if is_near else replace(self, held=self.cost)

    def updated(
        self, setup: Setup, now: int, known: Rivals, solve: Solve | None, weight: float
    ) -> Self:
        """Take in a case with the rivals that are `known`, which include any recommendation."""
        state, rng = self, np.random.default_rng([setup.seed, now])
        if self.held is not None:
            known = known if solve is None else Rivals.join([known, solve(self.cost)])
            behind = max(0, self.behind + _beats(known, self.held) - _beats(known, self.cost))
            stays = behind < _LEAD and now < setup.memory
            state = replace(state, held=self.held if stays else None, behind=behind)
        found = [known]
        erred = _beats(known, self.cost)
        slipped = False
        if self.recent is not None:
            found += [] if solve is None else [solve(self.recent)]
            slipped = _beats(found[-1], self.recent)
            state = replace(state, leads=np.append(self.leads, erred - slipped)[-_RECENT:])
        if solve is not None:
            space = Space(setup.names, setup.allowed, self.sizes, setup.sign)
            u = space.point(self.cost)
            for step in rng.standard_normal((setup.probes, len(u))):
                step *= self.reach * np.linalg.norm(u) / np.linalg.norm(step)
                # A lone weight decides only by its sign, which no near probe would change.
                step = -2 * u if len(u) == 1 else step
                found.append(solve(space.cost(np.where(space.positive, abs(u + step), u + step))))
        state = state._with(Rivals.join(found), now)
        if weight != 1:
            weighted = np.vstack([self.weighted, [now, weight]])
            state = replace(state, weighted=weighted[np.isin(weighted[:, 0], state.rivals.case)])
        if state.recent is not None and state.leads.sum() >= _LEAD:
            latest = state.rivals[state.rivals.case > now - _RECENT]
            state = replace(state, rivals=latest, cost=state.recent, share=0.0, recent=None)
            erred = True
        elif state.recent is not None and slipped:
            state = replace(state, recent=state._recent(setup, now))
        rested = now - self.moved >= min(_REST_SHARE * now, _LONGEST_REST)
        if erred or rested:
            state = state.refitted(setup, now)
        # Where a decision can be reproduced, go on until it is.
        for _ in range(_RETRIES * erred):
            if solve is None or state.share or not _beats(more := solve(state.cost), state.cost):
                break
            state = state._with(more, now).refitted(setup, now)
        return state

    def refitted(self, setup: Setup, now: int) -> Self:
        state = self._trimmed(setup.memory, now)
        changes = np.vstack(
            [state.rivals.change, state.limits[: len(state.limits) * (not len(state.rivals))]]
        )
        sizes = np.where(changes.any(axis=0), root_mean_squares(changes), np.nan)
        space = Space(setup.names, setup.allowed, sizes, setup.sign)
        state = replace(state, sizes=space.sizes, moved=now)
        limits, (rows, noise) = state._limit_rows(setup, space), space.rows(state.rivals)
        if not state.share or not _beats(state.rivals, state.cost):
            start = space.point(state.cost)
            cone = Cone(space.dimension, start / (np.linalg.norm(start) or 1.0))
            cone.add(limits, np.zeros(len(limits)))
            cone.add(rows, noise)
            point = cone.point(np.random.default_rng([setup.seed, now + 1, 1]))
            if (
                point is not None
                and not cone.ties(rows, noise).any()
                and (not space.has_fixed or point.u[-1] > 0)
            ):
                reach = (
                    _REACH
                    * np.sqrt(space.dimension)
                    * np.linalg.norm(point.perturbation)
                    / np.linalg.norm(point.u)
                )
                cost = space.cost(np.where(space.positive, point.u.clip(0), point.u))
                reach = float(np.clip(reach, _LEAST_REACH, 1))
                return replace(
                    state, cost=cost, reach=reach, share=0.0, recent=None, leads=state.leads[:0]
                )
        warm = LogitModel(space.point(state.cost), state.share, _POWER) if state.share else None
        model = _estimate(state.rivals, state.weighted, space, limits, warm)
        reach = float(np.clip(3 / np.linalg.norm(model.u) * np.sqrt(space.dimension), 0.1, 1))
        state = replace(state, cost=space.cost(model.u), reach=reach, share=model.share)
        if state.recent is None:
            state = replace(state, recent=state._recent(setup, now), leads=state.leads[:0])
        return state

    def _with(self, rivals: Rivals, now: int) -> Self:
        rivals = replace(rivals, case=np.full(len(rivals), now))
        distinct = np.sort(np.unique(rivals.change, axis=0, return_index=True)[1])
        return replace(self, rivals=Rivals.join([self.rivals, rivals[distinct]]))

    def _trimmed(self, memory: int, now: int) -> Self:
        rivals = self.rivals
        cases, starts, counts = np.unique(rivals.case, return_index=True, return_counts=True)
        if len(cases) <= memory:
            return self
        rank = -cases.astype(float)
        if not self.share:
            margins = rivals.change @ self.cost / np.linalg.norm(rivals.change / self.sizes, axis=1)
            rank = np.where(cases > now - _RECENT, -np.inf, np.minimum.reduceat(margins, starts))
        kept = np.zeros(len(cases), bool)
        kept[np.argsort(rank, kind="stable")[:memory]] = True
        return replace(self, rivals=rivals[np.repeat(kept, counts)])

    def _recent(self, setup: Setup, now: int) -> Vector:
        space = Space(setup.names, setup.allowed, self.sizes, setup.sign)
        latest = self.rivals[self.rivals.case > now - _RECENT]
        if not len(latest):
            return self.cost
        limits = self._limit_rows(setup, space)
        return space.cost(_estimate(latest, self.weighted, space, limits, None).u)

    def _limit_rows(self, setup: Setup, space: Space) -> Matrix:
        signs = space.sign_rows()
        return np.vstack([signs, space.project(np.vstack([setup.ruled, self.limits]))])


def _beats(rivals: Rivals, cost: Vector) -> bool:
    return bool((rivals.standing(cost) <= 0).any())


def _estimate(
    rivals: Rivals, weighted: Matrix, space: Space, limits: Matrix, warm: LogitModel | None
) -> LogitModel:
    if (domain := AllowedCone.of(limits)) is None:
        raise InputError("The limits on the weights leave only 0, which explains nothing.")
    if space.has_fixed and domain.centre[-1] <= 0:
        raise InputError(
            "The limits on the weights leave the fixed weights no room. If a rule compares "
            "features whose sizes are far apart, change their units."
        )
    table = RivalTable(space, None)
    # A table's cases count from 0, and those of a fit come before round 0.
    first = rivals.case.min(initial=0)
    table.add(replace(rivals, case=rivals.case - first))
    sets = table.sets
    weights, cases = sets.case_weights.copy(), sets.cases + first
    weights[np.isin(cases, weighted[:, 0])] = weighted[np.isin(weighted[:, 0], cases), 1]
    sets = replace(sets, case_weights=weights)
    if warm is None:
        plain = LogitModel(np.zeros(space.dimension), 0.0, _POWER)
        warm = replace(Likelihood(sets, plain).maximise(domain, _TOLERANCE), share=FIRST_SHARE)
    model = Likelihood(sets, warm).maximise(domain, _TOLERANCE)
    # Contradictions may cancel out, and weights of 0 decide nothing.
    u = model.u if np.linalg.norm(model.u) > 1e-6 else 1e-3 * sets.rows[-1]
    u = domain.inside(u, 1e-3 if space.has_fixed else 1e-7)
    # If little of it was within the limits that are equalities, its rounding is now large.
    return replace(model, u=domain.inside(u, 0.0))
