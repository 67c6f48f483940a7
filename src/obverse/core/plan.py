"""A decision with its features, and what a solve says of one."""

import math
from dataclasses import dataclass
from typing import Any, Literal

from obverse.core.arrays import Vector
from obverse.core.errors import InputError

Sense = Literal["min", "max"]
# What a proof is credited to, unless it comes from a named solver.
OWN = "own"
SolveStatus = Literal["optimal", "unproved", "unbounded", "outside", "infeasible"]


def as_sense(sense: str) -> Sense:
    if sense not in ("min", "max"):
        raise InputError(f"The sense must be 'min' or 'max', not {sense!r}.")
    return "min" if sense == "min" else "max"


def sign_of(sense: Sense) -> float:
    """Return the factor that turns an objective in this sense into one to minimise."""
    return 1.0 if sense == "min" else -1.0


@dataclass(slots=True)
class Plan:
    """A feasible decision, in its problem's own form, and its features."""

    decision: Any
    features: Vector


@dataclass(frozen=True, slots=True)
class Response:
    """What a solve found and, apart from that, what it proved.

    `plan` is the best decision found, if any. `gap` is a proved bound on how much better the
    optimum can be. An unbounded solve gives the features of an improving `ray`. So does one whose
    weights are "outside" the problem's limits, for which `cause` names what has a negative cost.
    For an "unproved" one, `cause` may name the row or term that is too fine for the `solver`.
    """

    status: SolveStatus
    plan: Plan | None = None
    gap: float = math.inf
    ray: Vector | None = None
    cause: str = ""
    solver: str = OWN
