"""Known leads, and which of them are proved to be vertices of their feasible sets."""

import numpy as np

from obverse.core.arrays import Indices, Mask, Matrix, Vector
from obverse.theory.cases import TheoryCase, TheoryStudy
from obverse.theory.widest import Widest, widest

_OPEN, _VERTEX, _DROPPED = 0, 1, 2
# Random weights have one optimum, a vertex, if the solver can see how far they were moved.
_LEAST_JITTER = 1e-6
_LEAST_TURN = 0.01
_TIE = 1e-6


class Leads:
    """A growing table of leads. A row is tested for being a vertex only when it matters."""

    def __init__(self, cases: TheoryStudy, nonnegative: bool) -> None:
        self.cases, self.nonnegative = cases, nonnegative
        self.rng = np.random.default_rng(0)
        self.noise, self._near = np.zeros((2, cases.d))
        self.solved = np.array([case.listed is None for case in cases])
        self._of = [self._others(case, case.listed) for case in cases]
        self.rows = np.vstack(self._of)
        self.owner = np.repeat(np.arange(len(cases)), [len(rows) for rows in self._of])
        self._state = np.full(len(self.rows), _OPEN)

    @property
    def vertices(self) -> Mask:
        return self._state == _VERTEX

    def of(self, number: int) -> Matrix:
        return self._of[number]

    def add(self, number: int, leads: Matrix, vertices: bool = False) -> int:
        """Add a case's leads, and return how many were new."""
        case, before = self.cases[number], len(self.rows)
        for lead in self._others(case, leads):
            known = (np.abs(self._of[number] - lead) <= self.noise).all(axis=1)
            if not known.any():
                self._of[number] = np.vstack([self._of[number], lead])
                self.rows, self.owner = np.vstack([self.rows, lead]), np.append(self.owner, number)
                is_vertex = vertices or _is_corner(case, lead)
                self._state = np.append(self._state, _VERTEX if is_vertex else _OPEN)
            elif vertices:
                self._state[np.flatnonzero(self.owner == number)[known]] = _VERTEX
        return len(self.rows) - before

    def over(self, rows: Mask) -> tuple[Widest, Indices]:
        """Return the widest margin over some rows, and those of them that hold it down."""
        chosen = np.flatnonzero(rows)
        best = widest(self.rows[chosen], self.nonnegative, self.noise)
        return best, chosen[best.support]

    def over_vertices(self, keep: Mask) -> Widest:
        """Return the widest margin once only vertices hold it down, or rows of cases to `keep`."""
        while True:
            best, support = self.over((self._state != _DROPPED) | keep[self.owner])
            self._near = best.theta
            untested = (self._state == _OPEN) & ~keep[self.owner]
            if best.upper == 0 or all([self.settle(row) for row in support[untested[support]]]):
                return best
            # Cases often repeat, so drop the like of the failed row without solving each time.
            tied = self.rows[: len(untested)] @ best.theta <= best.upper * (1 + _TIE)
            listed = ~self.solved[self.owner[: len(tied)]]
            for row in np.flatnonzero(tied & untested & listed).tolist():
                self.settle(row)

    def settle(self, row: int) -> bool:
        """Return whether a row is proved to be a vertex."""
        if self._state[row] == _OPEN:
            self.cases.check_time()
            case = self.cases[self.owner[row]]
            prove = self._wins_a_solve if case.listed is None else self._stands_out
            is_vertex = _is_corner(case, self.rows[row]) or prove(row)
            self._state[row] = _VERTEX if is_vertex else _DROPPED
        return bool(self._state[row] == _VERTEX)

    def _stands_out(self, row: int) -> bool:
        others, sizes = self._seen_from(row)
        factors = sizes.max() / sizes  # whole rows stay whole, and exact arithmetic quick
        return widest(others * factors, False, self.noise * factors).lower > 0

    def _wins_a_solve(self, row: int) -> bool:
        """Look for random weights under which this row is best. Other optima met are vertices."""
        number = self.owner[row]
        while self._state[row] != _VERTEX:
            self.cases.check_time()
            others, sizes = self._seen_from(row)
            theta = _winning_weights(others / sizes, self._near * sizes, self.noise / sizes)
            room = (others / sizes @ theta).min() / (2 * len(theta))
            if room < _LEAST_JITTER:
                return False
            theta = (theta + self.rng.uniform(-room, room, len(theta))) / sizes
            found = self.cases[number].best(theta, self.cases.budget)
            if not self.add(number, found[None], vertices=True):
                break
        return bool(self._state[row] == _VERTEX)

    def _seen_from(self, row: int) -> tuple[Matrix, Vector]:
        """Return this row's leads over its case's other decisions, and a power of 2 above each."""
        lead = self.rows[row]
        others = np.vstack([-lead, self._of[self.owner[row]] - lead])
        others = others[(np.abs(others) > self.noise).any(axis=1)]
        return others, np.exp2(np.frexp(np.abs(others).max(axis=0))[1])

    def _others(self, case: TheoryCase, leads: Matrix | None) -> Matrix:
        """Leave out the leads of decisions with the observed features."""
        if leads is None:
            return np.empty((0, case.d))
        noise = case.noise(leads)
        self.noise = np.maximum(self.noise, noise)
        return leads[(np.abs(leads) > noise).any(axis=1)]


def _is_corner(case: TheoryCase, lead: Vector) -> bool:
    """A feasible corner of a box around the feasible set is a vertex, as all binary points are."""
    features = case.observation.features + case.sign * lead[case.columns]
    low, high = case.box
    return bool(((features == low) | (features == high)).all())


def _winning_weights(leads: Matrix, near: Vector, noise: Vector) -> Vector:
    """Return weights with a margin on these leads, if there are any, and close to `near`.

    Few decisions do well under the study's widest weights, so a guess near those seldom fails.
    """
    best = widest(leads, False, noise)
    if best.lower == 0:
        return np.zeros(len(near))
    near = near / (np.linalg.norm(near) or 1)
    needed = (-(leads @ near) / (leads @ best.theta)).max()
    theta = near + max(2 * needed, _LEAST_TURN) * best.theta
    return theta / np.linalg.norm(theta)
