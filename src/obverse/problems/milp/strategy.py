"""Which solver to try on a case, and for how long, learned within a study.

No one way wins on every model. The choice rests on counts of work and never on the clock, so that
a fit is repeatable. A unit of work is about a millisecond.
"""

import math
from dataclasses import dataclass
from typing import Literal

from obverse.core.arrays import Vector
from obverse.solvers.model import Constraints

# The dense search, HiGHS with no presolve or strong branching, and HiGHS with both.
Way = Literal["dense", "lean", "sturdy"]

# Rows times columns: the dense search is not tried on more, and a glance takes only a core of more.
DENSE_CELLS = 600_000
_WHOLE_GLANCE_CELLS = 100_000
_LEAST_GLANCE, _LEAST_CORE_GLANCE = 1.5, 15.0
# A glance may take this share of the work of a proof.
_GLANCE_SHARE = 0.03
_FIRST_LIMITS: dict[Way, float] = {"dense": 40.0, "lean": 3000.0, "sturdy": math.inf}
# Proofs that take less than this leave too little to win by trying another way.
_WORTH_A_TRIAL = 7.0
# HiGHS is then done at its root, about as soon as a glance.
_QUICK_PROOF = 13.0


def cells(model: Constraints) -> int:
    rows, columns = model.A.shape
    return int((rows + 1) * columns)


@dataclass(frozen=True, slots=True)
class Step:
    way: Way
    work_limit: float


@dataclass(frozen=True, slots=True)
class CoreGlance:
    """Search a core drawn with this `seed`. Without `prices`, solve the relaxation for them."""

    work_limit: float
    seed: int
    prices: Vector | None


# Steps are taken in turn, until one settles the case or beats it.
Tactic = tuple[Step, ...] | CoreGlance


@dataclass
class _Record:
    """How one way has done on the cases that ended in a proof."""

    work: float = 0.0
    tries: int = 0
    proofs: int = 0
    longest: float = 0.0

    @property
    def estimate(self) -> float:
        return self.work / self.proofs if self.proofs else math.inf


class Tactics:
    """Leads with the way that proves most cheaply, and now and then lets another try."""

    def __init__(self) -> None:
        self._records = {way: _Record() for way in _FIRST_LIMITS}
        self._proof_work: dict[int, float] = {}
        self._issued = 0

    def glance(self, case: int, model: Constraints, prices: Vector | None) -> Tactic | None:
        """Look for a better decision at a small part of the cost of a proof."""
        usual = min(record.estimate for record in self._records.values())
        work = _GLANCE_SHARE * self._proof_work.get(case, usual if usual < math.inf else 0)
        whole = cells(model) <= _WHOLE_GLANCE_CELLS
        least = _LEAST_GLANCE if whole else _LEAST_CORE_GLANCE
        if case in self._proof_work and work < least / 2:
            return None
        if usual < min(_QUICK_PROOF, self._records["dense"].estimate):
            return None
        if whole:
            return (Step("dense", max(work, least)),)
        self._issued += 1
        return CoreGlance(max(work, least), self._issued, prices) if model.integer.any() else None

    def proof(self, model: Constraints) -> Tactic:
        self._issued += 1
        ways = [way for way in self._records if way != "dense" or cells(model) <= DENSE_CELLS]
        best = min(ways, key=lambda way: self._records[way].estimate)
        estimate = self._records[best].estimate
        if estimate == math.inf:
            return tuple(Step(way, _FIRST_LIMITS[way]) for way in ways)
        steps = [Step(best, max(10 * estimate, _FIRST_LIMITS[best]))] if best != "sturdy" else []
        if estimate > _WORTH_A_TRIAL and self._issued % 2:
            due = [way for way in ways if way != best and self._is_due(way, estimate)]
            steps[:0] = [Step(way, 1.5 * estimate) for way in due[:1]]
        return (*steps, Step("sturdy", math.inf))

    def learn(self, case: int, spent: list[tuple[Way, float]]) -> None:
        """Take in the work of each step of a proof, of which the last finished it."""
        for way, work in spent:
            record = self._records[way]
            record.work += work
            record.tries += 1
            record.longest = max(record.longest, work)
        self._records[spent[-1][0]].proofs += 1
        self._proof_work[case] = spent[-1][1]

    def _is_due(self, way: Way, best: float) -> bool:
        record = self._records[way]
        if way == "sturdy" and self._records["lean"].estimate > 2 * best:
            return False  # its root alone can cost many dense proofs, and cannot be cut short
        if not record.proofs:
            return record.longest < 0.1 * best
        proofs = sum(other.proofs for other in self._records.values())
        return record.estimate < 2 * best and record.tries < 1 + proofs / 8
