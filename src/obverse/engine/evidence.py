"""What solvers have proved about some weights, and what a method hands back."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from obverse.core.arrays import Indices, Mask, Vector
from obverse.core.batch import Lazy
from obverse.core.challenge import Outcome
from obverse.core.record import Estimate, Findings, History, StopReason
from obverse.core.rivals import Rivals
from obverse.core.tolerances import HIDDEN_RIVAL
from obverse.engine.nearest import Nearest


class Stop(Exception):
    """The fit can go no further. `cause` may name the row or term to blame.

    `proved` counts the cases that were settled, where the stop is for want of the others.
    """

    def __init__(self, reason: StopReason, cause: str = "", proved: int = 0) -> None:
        self.reason, self.cause, self.proved = reason, cause, proved


class Evidence:
    """What has been proved about one `cost`, case by case."""

    def __init__(self, cost: Vector, cases: int) -> None:
        self.cost = cost
        self.gaps = np.full(cases, np.inf)
        self.settled = np.zeros(cases, bool)
        self.proved = 0
        self.precision = 0.0
        self.out_of_time = False
        self.cause = ""
        # Whether a case that is settled, with no tie known, has no tie at all.
        self.unique = False
        # Whether every alternative was compared in exact arithmetic, which overrules floats.
        self.in_rationals = False
        # The size of the jitter, if the cost is in general position.
        self.jitter = 0.0
        # Rivals met under this cost, in numbers too large for the pool.
        self.unpooled: list[Rivals] = []
        self._solver_codes: dict[str | None, int] = {None: 0}
        self._solver_of = np.zeros(cases, np.uint8)

    @property
    def clearance(self) -> float:
        """The jitter, if it is so large for the solver that each proof shows uniqueness too."""
        return self.jitter if self.precision <= HIDDEN_RIVAL * self.jitter else 0.0

    @property
    def solvers(self) -> Sequence[str | None]:
        """Which solver settled each case."""
        names, codes = list(self._solver_codes), self._solver_of
        return Lazy(len(codes), lambda case: names[codes[case]])

    def record(self, outcome: Outcome) -> None:
        self.gaps[outcome.cases] = np.minimum(self.gaps[outcome.cases], outcome.gap)
        self.out_of_time |= outcome.out_of_time
        self.cause = self.cause or outcome.cause
        if outcome.settled:
            self._settle(outcome.cases, outcome.solver)
            self.precision = max(self.precision, outcome.precision)

    def take_as_optimal(self, cases: Indices, solver: str | None) -> None:
        """Take over proofs that were made under this cost by other means than this fit's solves."""
        self.gaps[cases] = 0.0
        self._settle(cases, solver)

    def require_proofs(self) -> None:
        if not self.settled.all():
            raise shortfall(self.out_of_time, self.cause, self.proved)

    def _settle(self, cases: Indices, solver: str | None) -> None:
        self.proved += int(np.count_nonzero(~self.settled[cases]))
        self.settled[cases] = True
        self._solver_of[cases] = self._solver_codes.setdefault(solver, len(self._solver_codes))


def shortfall(out_of_time: bool, cause: str, proved: int) -> Stop:
    """Return why a case was not settled."""
    if out_of_time:
        return Stop("solve_limit", proved=proved)
    return Stop("too_fine" if cause else "unproved", cause, proved)


@dataclass(frozen=True)
class MethodResult:
    """A method's weights, which are the cost of the `evidence`, and what else it has found.

    `refutation` is the method's ground for saying that no allowed weights are exact. For weights
    that minimise a loss, `outliers` has each case's chance to be one, and `seen` the features that
    the loss's own rivals change. The weights are put on the scale of `today`, if it is given.
    """

    evidence: Evidence
    refutation: Literal["rivals", "likelihood"] | None = None
    estimate: Estimate | None = None
    outliers: Vector | None = None
    seen: Mask | None = None
    today: Nearest | None = None
    history: Callable[[], History] | None = None
    findings: Findings | None = None


# Work that can be stopped at any time. It yields its weights so far, and returns its answer.
type Steps[Answer] = Generator[MethodResult, None, Answer]


def finish[Answer](
    steps: Steps[Answer], each: Callable[[MethodResult], None] = lambda _: None
) -> Answer:
    """Do all the steps, and return their answer."""
    while True:
        try:
            each(next(steps))
        except StopIteration as end:
            return end.value
