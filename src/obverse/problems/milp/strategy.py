"""Which solver to try on a case, and for how long, learned within a study.

No one prover wins on every model. The choice rests on counts of work and never on the clock, so
that a fit is repeatable. A unit of work is about a millisecond.
"""

import math
from dataclasses import dataclass
from typing import Literal

from obverse.core.arrays import Vector
from obverse.solvers.model import DENSE_CELLS, Constraints

# The dense search, HiGHS with no presolve or strong branching, and HiGHS with both.
Prover = Literal["dense", "lean", "sturdy"]

# A quick search takes only a core of a model with more rows times columns.
_WHOLE_SEARCH_CELLS = 100_000
_LEAST_SEARCH, _LEAST_CORE_SEARCH = 1.5, 15.0
# A quick search may take this share of the work of a proof.
_SEARCH_SHARE = 0.03
_FIRST_LIMITS: dict[Prover, float] = {"dense": 60.0, "lean": 3000.0, "sturdy": math.inf}
# Proofs that take less than this leave too little to win by trying another prover.
_WORTH_A_TRIAL = 7.0
# HiGHS is then done at its root, about as soon as a quick search.
_QUICK_PROOF = 13.0
# With presolve and cuts, its root alone can take this long, and cannot be cut short.
_STURDY_ROOT = 200.0


@dataclass(frozen=True, slots=True)
class SolverStep:
    prover: Prover
    work_limit: float


@dataclass(frozen=True, slots=True)
class CoreSearch:
    """Search a core drawn with this `seed`. Without `prices`, solve the relaxation for them."""

    work_limit: float
    seed: int
    prices: Vector | None


@dataclass(frozen=True, slots=True)
class DualCheck:
    """See whether these prices on the rows of an LP prove it, and `otherwise` take these steps."""

    prices: Vector
    otherwise: tuple[SolverStep, ...]


# Steps are taken in turn, until one settles the case or beats it.
SearchPlan = tuple[SolverStep, ...] | CoreSearch | DualCheck


@dataclass
class _Record:
    """How one prover has done on the cases that ended in a proof."""

    work: float = 0.0
    tries: int = 0
    proofs: int = 0
    longest: float = 0.0

    @property
    def estimate(self) -> float:
        return self.work / self.proofs if self.proofs else math.inf


class Strategy:
    """Leads with the prover that proves most cheaply, and now and then lets another try."""

    def __init__(self) -> None:
        self._records = {prover: _Record() for prover in _FIRST_LIMITS}
        self._proof_work: dict[int, float] = {}
        self._issued = 0

    def quick_search(
        self, case: int, model: Constraints, prices: Vector | None
    ) -> SearchPlan | None:
        """Look for a better decision at a small part of the cost of a proof."""
        usual = min(record.estimate for record in self._records.values())
        work = _SEARCH_SHARE * self._proof_work.get(case, usual if usual < math.inf else 0)
        whole = model.cells <= _WHOLE_SEARCH_CELLS
        least = _LEAST_SEARCH if whole else _LEAST_CORE_SEARCH
        if case in self._proof_work and work < least / 2:
            return None
        if usual < min(_QUICK_PROOF, self._records["dense"].estimate):
            return None
        if whole:
            return (SolverStep("dense", max(work, least)),)
        self._issued += 1
        # A core has all the continuous variables, so with many it costs as much as a proof.
        is_small = model.integer.mean() > (0.5 if model.is_large else 0)
        return CoreSearch(max(work, least), self._issued, prices) if is_small else None

    def proof(self, model: Constraints) -> tuple[SolverStep, ...]:
        if model.is_large and not model.integer.any():
            return SolverStep("lean", _FIRST_LIMITS["lean"]), SolverStep("sturdy", math.inf)
        self._issued += 1
        provers = [
            prover for prover in self._records if prover != "dense" or model.cells <= DENSE_CELLS
        ]
        best = min(provers, key=lambda prover: self._records[prover].estimate)
        estimate = self._records[best].estimate
        if estimate == math.inf:
            return tuple(SolverStep(prover, _FIRST_LIMITS[prover]) for prover in provers)
        limit = max(10 * estimate, _FIRST_LIMITS[best])
        steps = [SolverStep(best, limit)] if best != "sturdy" else []
        if estimate > _WORTH_A_TRIAL and self._issued % 2:
            due = [
                prover for prover in provers if prover != best and self._is_due(prover, estimate)
            ]
            steps[:0] = [SolverStep(prover, 1.5 * estimate) for prover in due[:1]]
        return (*steps, SolverStep("sturdy", math.inf))

    def learn(self, case: int, spent: list[tuple[Prover, float]]) -> None:
        """Take in the work of each step of a proof, of which the last finished it."""
        for prover, work in spent:
            record = self._records[prover]
            record.work += work
            record.tries += 1
            record.longest = max(record.longest, work)
        self._records[spent[-1][0]].proofs += 1
        self._proof_work[case] = spent[-1][1]

    def _is_due(self, prover: Prover, best: float) -> bool:
        record = self._records[prover]
        if prover == "sturdy" and self._records["lean"].estimate > best * (
            1 + (best > _STURDY_ROOT)
        ):
            return False
        if not record.proofs:
            return record.longest < 0.1 * best
        proofs = sum(other.proofs for other in self._records.values())
        return record.estimate < 1.3 * best and record.tries < 1 + proofs / 8
