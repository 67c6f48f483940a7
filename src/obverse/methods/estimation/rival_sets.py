"""Each observed decision against all its known rivals, as one table that a loss can sweep."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from obverse.core.arrays import Indices, Mask, Matrix, Vector
from obverse.core.rivals import Rivals
from obverse.engine.space import Space
from obverse.engine.study import Study

# A ray wins by any amount if it wins at all, so it counts as a distant rival.
_RAY_LENGTH = 30.0
# Below this, an exponential and a sum of them cannot overflow.
_SAFE_EXPONENT = 600.0

Softmax = tuple[Vector, Vector, Vector]


@dataclass(frozen=True)
class RivalSets:
    """`rows @ u` is by how much each rival loses. Each of `cases` has `counts` rows, in order."""

    rows: Matrix
    cases: Indices
    counts: Indices
    case_weights: Vector

    @cached_property
    def starts(self) -> Indices:
        return np.cumsum(self.counts) - self.counts

    @cached_property
    def memo(self) -> dict[object, Softmax]:
        return {}

    @cached_property
    def lengths(self) -> Vector:
        return np.sqrt(np.einsum("ij,ij->i", self.rows, self.rows))

    def each_row(self, by_case: np.ndarray) -> np.ndarray:
        return np.repeat(by_case, self.counts)

    def softmax(self, appeal: Vector) -> Softmax:
        """Return log(1 + sum of exp(appeal)) for each case, and the rows' odds and their totals.

        A row's share is its odds over its case's total.
        """
        if appeal.max(initial=0) < _SAFE_EXPONENT:
            odds = np.exp(appeal)
            totals = 1 + np.add.reduceat(odds, self.starts)
            return np.log(totals), odds, totals
        top = np.maximum.reduceat(appeal, self.starts).clip(0)
        odds = np.exp(appeal - self.each_row(top))
        totals = np.exp(-top) + np.add.reduceat(odds, self.starts)
        return top + np.log(totals), odds, totals

    def information(self, at: Softmax, weights: Vector, factors: Vector | None = None) -> Matrix:
        """Return the Hessian of the weighted `softmax`, where each row is times its factor."""
        from scipy.sparse import csr_array

        _, odds, totals = at
        shares = odds / self.each_row(totals)
        first = shares if factors is None else shares * factors
        second = (first if factors is None else first * factors) * self.each_row(weights)
        size = len(first)
        means = csr_array((first, np.arange(size), np.append(self.starts, size))) @ self.rows
        return _gram(self.rows, second) - _gram(means, weights)

    def sample(self, most_rows: int) -> RivalSets:
        """Return cases from all over the table, weighted to stand for the whole."""
        if (step := -(-len(self.rows) // most_rows)) < 2:
            return self
        picked = np.random.default_rng(0).random(len(self.cases)) * step < 1
        part = self.of_cases(picked) if picked.any() else self
        return replace(
            part,
            case_weights=part.case_weights * (self.case_weights.sum() / part.case_weights.sum()),
        )

    def of_cases(self, kept: Mask) -> RivalSets:
        rows = self.rows[np.repeat(kept, self.counts)]
        return RivalSets(rows, self.cases[kept], self.counts[kept], self.case_weights[kept])

    def of_rows(self, kept: Mask) -> RivalSets:
        counts = np.add.reduceat(kept.astype(np.intp), self.starts)
        left = counts > 0
        return RivalSets(self.rows[kept], self.cases[left], counts[left], self.case_weights[left])


def _gram(rows: Matrix, weights: Vector) -> Matrix:
    total = np.zeros((rows.shape[1],) * 2)
    # Blocks that fit in the cache, which also spares a copy of the table.
    block = max(1000, 200_000 // rows.shape[1])
    for start in range(0, len(rows), block):
        part = rows[start : start + block] * np.sqrt(weights[start : start + block, None])
        total += part.T @ part
    return total


class RivalTable:
    """Gathers the distinct rivals of each case. Listed alternatives are all there at once."""

    def __init__(self, space: Space, study: Study | None) -> None:
        self._study, self._space = study, space
        self._rows, self._cases = np.empty((0, space.dimension)), np.empty(0, np.intp)
        self._probe = np.random.default_rng(0).uniform(1, 2, space.dimension)
        self._found: list[tuple[Matrix, Indices]] = []
        listed = () if study is None else study.alternatives()
        self._given = [(space.project(rows), cases) for rows, cases in listed]
        self._sets: RivalSets | None = None

    def add(self, rivals: Rivals) -> None:
        if self._study is not None:
            rivals = rivals[~self._study.is_listed[rivals.case]]
        if len(rivals):
            rows = self._space.project(rivals.change)
            rows[rivals.ray] *= _RAY_LENGTH
            self._found.append((rows, rivals.case))
            self._sets = None

    @property
    def sets(self) -> RivalSets:
        if self._sets is None:
            self._merge()
            parts = [*self._given, (self._rows, self._cases)]
            rows, cases = map(np.concatenate, zip(*parts, strict=True))
            if self._study is not None and self._study.is_listed.all():
                self._given = [(rows, cases)]
            firsts = np.flatnonzero(np.diff(cases, prepend=-1))
            counts, cases = np.diff(firsts, append=len(cases)), cases[firsts]
            weights = (
                np.ones(len(cases)) if self._study is None else self._study.case_weights[cases]
            )
            self._sets = RivalSets(rows, cases, counts, weights)
        return self._sets

    def _merge(self) -> None:
        if not self._found:
            return
        parts, self._found = [(self._rows, self._cases), *self._found], []
        rows, cases = map(np.concatenate, zip(*parts, strict=True))
        keys = rows @ self._probe
        order = np.lexsort((keys, cases))
        apart = np.diff(keys[order]) > 1e-9 * np.abs(rows).sum(axis=1)[order[1:]]
        order = order[np.append(True, apart | (np.diff(cases[order]) > 0))]
        self._rows, self._cases = rows[order], cases[order]
