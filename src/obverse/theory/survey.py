"""Which of the paper's bounds apply to a study, and for each other one, why not."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from obverse.core.allowed import Allowed
from obverse.core.arrays import Vector
from obverse.theory.cases import TheoryStudy, Unbounded
from obverse.theory.dimension import lacks_full_dimension
from obverse.theory.iterations import LOSSES, STEPS, iteration_bound
from obverse.theory.lower_bounds import (
    exchange_bound,
    exchange_witness,
    graver_bound,
    integer_bound,
)
from obverse.theory.magnitude import Count, Magnitude
from obverse.theory.margins import MarginInterval, MarginSearch
from obverse.theory.sizes import lipschitz_within, measure_ranges
from obverse.theory.structure import Finding, Structure, find_structure

# Each bound's name, and its theorem on the ball and on the simplex.
_THEOREMS = {
    "integer": ("6.4", "6.6"),
    "M-convex": ("6.13", "6.14"),
    "M-natural-convex": ("6.18", "6.19"),
    "Ax <= b": ("6.23", "6.24"),
}


@dataclass(frozen=True)
class LowerBound:
    """Either `gamma`, a lower bound on the margin, or the assumption that `fails`.

    `witness` is weights whose margin is proved to be at least `gamma`, if any are known.
    """

    name: str
    theorem: str
    gamma: Magnitude | None = None
    witness: Vector | None = None
    fails: str | None = None


@dataclass(frozen=True)
class Survey:
    """`ranges` and `L` are upper bounds. `obstacle` is why the theory says nothing, if it does.

    `consistent` is None if that is not settled, and then the bounds hold only if it is true.
    """

    cases: int
    feature_names: tuple[str, ...]
    allowed: str
    structure: Structure
    consistent: bool | None
    obstacle: str | None
    ranges: Vector
    ranges_exact: bool
    L: float
    margin: MarginInterval
    bounds: tuple[LowerBound, ...]

    @property
    def gamma(self) -> Magnitude | None:
        """The best lower bound on the margin, computed or from a theorem, if there is one."""
        known = [self.computed, *(bound.gamma for bound in self.bounds)]
        return max(filter(None, known), default=None)

    @property
    def computed(self) -> Magnitude | None:
        """The lower end of `margin`, if the theory can use it."""
        usable = self.obstacle is None and self.margin.lower > 0
        return Magnitude(math.log10(self.margin.lower)) if usable else None

    def iterations(
        self, gamma: Magnitude | None = None, beta: float = 1.0
    ) -> dict[str, dict[str, Count]] | None:
        """Return the PSGD iterations that suffice, by step and loss, or None if none are known.

        `gamma` is the lower bound to use. By default it is the best.
        """
        gamma = gamma or self.gamma
        if gamma is None or math.isinf(self.L):
            return None
        return {
            step: {
                loss: iteration_bound(
                    gamma, self.L, step=step, loss=loss, beta=beta, allowed=self.allowed
                )
                for loss in LOSSES
            }
            for step in STEPS
        }


def survey(cases: TheoryStudy, allowed: str) -> Survey:
    search = MarginSearch(cases, Allowed.named(allowed))
    search.test_consistency()
    structure = find_structure(cases)
    ranges, exact, obstacle = np.full(cases.d, np.inf), False, None
    try:
        ranges, exact = measure_ranges(cases)
        search.narrow()
    except Unbounded as error:
        obstacle = error.cause
        search.give_up(obstacle)
    margin = search.interval
    consistent = False if margin.upper == 0 else (margin.weights is not None or None)
    if consistent is False:
        obstacle = "inconsistent data: no allowed weights make every decision the one optimum"
    elif not ranges.any():
        obstacle = "no case leaves a choice"
    L = lipschitz_within(cases, ranges)
    facts = (cases.feature_names, allowed, structure, consistent, obstacle, ranges, exact, L)
    bounds = _Bounds(search, allowed, obstacle).all(structure, ranges)
    return Survey(len(cases), *facts, margin, bounds)


class _Bounds:
    def __init__(self, search: MarginSearch, allowed: str, obstacle: str | None) -> None:
        self.search, self.allowed = search, allowed
        self.N, self.d = len(search.cases), search.cases.d
        self.obstacle = obstacle or (None if self.d > 1 else "there is only one feature")

    def all(self, structure: Structure, ranges: Vector) -> tuple[LowerBound, ...]:
        N, d, allowed = self.N, self.d, self.allowed
        general = self._general(structure, ranges)
        return (
            self._one("integer", general, partial(integer_bound, N, ranges, allowed)),
            self._exchange("M-convex", structure.m_convex, natural=False),
            self._exchange("M-natural-convex", structure.m_natural_convex, natural=True),
            # Theorem 6.23 also asks that the improving steps span space. A test set stays one
            # when steps of size 1 are added, so that can always be arranged.
            self._one(
                "Ax <= b",
                structure.inequalities,
                partial(graver_bound, N, d, structure.C or 1, allowed),
            ),
        )

    def _general(self, structure: Structure, ranges: Vector) -> Finding:
        if self.obstacle or not structure.whole.holds:
            return structure.whole
        if not np.isfinite(ranges).all():
            return Finding(None, "the solver stopped before it had the features' ranges")
        flat = None if self.search.allowed.nonnegative else lacks_full_dimension(self.search.leads)
        return Finding(False, flat) if flat else structure.whole

    def _exchange(self, name: str, convexity: Finding, natural: bool) -> LowerBound:
        value = partial(exchange_bound, self.N, self.d, self.allowed, natural)
        witness = partial(exchange_witness, allowed=self.allowed, natural=natural)
        return self._one(name, convexity, value, witness)

    def _one(
        self,
        name: str,
        assumption: Finding,
        value: Callable[[], Magnitude],
        witness: Callable[[Vector], Vector] | None = None,
    ) -> LowerBound:
        theorem = _THEOREMS[name][self.search.allowed.nonnegative]
        if self.obstacle or not assumption.holds:
            return LowerBound(name, theorem, fails=self.obstacle or assumption.detail)
        gamma, margin = value(), self.search.interval
        if witness is not None and margin.weights is not None:
            return LowerBound(name, theorem, gamma, witness(margin.weights))
        attained = margin.lower > 0 and margin.lower >= float(gamma) * (1 - 1e-9)
        return LowerBound(name, theorem, gamma, margin.weights if attained else None)
