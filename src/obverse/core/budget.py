"""Limits on time, shared by a fit and the solves that it starts."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from numbers import Real
from threading import Event

from obverse.core.errors import InputError
from obverse.core.solver import Solver

_LEAST_FAIR_SECONDS = 1.0


@dataclass(frozen=True)
class Budget:
    """When a solve must give up: at `deadline`, after `solve_limit` seconds, or on `cancel`.

    It also carries the `solver` that a MILP is to be given to.
    """

    deadline: float = math.inf
    solve_limit: float = math.inf
    cancel: Event = field(default_factory=Event)
    solver: Solver = field(default_factory=Solver)
    # Whether the user gave a limit, even an infinite one, so that no default applies.
    is_chosen: bool = False
    began: float = field(default_factory=time.monotonic)

    @classmethod
    def starting_now(
        cls,
        time_limit: float | None = None,
        solve_limit: float | None = None,
        solver: Solver | None = None,
    ) -> Budget:
        """Start the clock on a user's limits, in seconds. None means no limit.

        Inside another budget's `covering`, its limits hold too, and its clock goes on.
        """
        outer = _COVERING.get() or cls()
        deadline = time.monotonic() + _seconds(time_limit, "The time limit")
        return cls(
            min(deadline, outer.deadline),
            min(_seconds(solve_limit, "The limit for each solve"), outer.solve_limit),
            solver=solver or Solver(),
            is_chosen=outer.is_chosen or time_limit is not None or solve_limit is not None,
            began=outer.began,
        )

    @contextmanager
    def covering(self) -> Iterator[None]:
        """Hold all that starts in this block to these limits, such as the solves in reading."""
        with _COVERING.set(self):
            yield

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self.began

    @property
    def expired(self) -> bool:
        return time.monotonic() >= self.deadline

    def for_one_solve(self) -> Budget:
        """Start the clock on the limit for each solve, for one that takes several steps."""
        return Budget(time.monotonic() + self.seconds(), math.inf, self.cancel, self.solver)

    def extended_since(self, began: float) -> Budget:
        """Give back the time that has passed since `began`, on the monotonic clock."""
        return replace(self, deadline=self.deadline + time.monotonic() - began)

    def share(self, part: float) -> Budget:
        """Return a budget that ends after this part of the time that is left."""
        return self.within(part * (self.deadline - time.monotonic()))

    def within(self, seconds: float) -> Budget:
        return replace(self, deadline=min(self.deadline, time.monotonic() + seconds))

    def divided(self, solves: float) -> Budget:
        """Limit each of so many solves, so that no hard one takes the time of all the others."""
        fair = max(_LEAST_FAIR_SECONDS, (self.deadline - time.monotonic()) / solves)
        return replace(self, solve_limit=min(self.solve_limit, fair))

    def seconds(self) -> float:
        """Return how long a solve that starts now may take."""
        return max(0.0, min(self.solve_limit, self.deadline - time.monotonic()))

    def is_over(self) -> bool:
        return self.cancel.is_set() or self.seconds() == 0


_COVERING: ContextVar[Budget | None] = ContextVar("covering", default=None)


def _seconds(limit: float | None, what: str) -> float:
    if limit is None:
        return math.inf
    if not isinstance(limit, Real) or not limit >= 0:
        raise InputError(f"{what} must be a number of seconds, 0 or more, not {limit!r}.")
    return float(limit)
