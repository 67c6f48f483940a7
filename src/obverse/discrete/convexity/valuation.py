"""A user's function of whole-number points, called with care, and the exchanges between points."""

import math
from collections.abc import Callable, Iterator
from itertools import permutations
from numbers import Integral, Real
from typing import Any

from obverse.core.errors import InputError
from obverse.discrete.answers import FailedExchange, TooLarge

Point = tuple[int, ...]
# It is -inf off its domain.
Function = Callable[[Point], Any]

MAX_COORDINATES, MAX_EVALUATIONS = 1_000, 5_000_000
# Floats may break an inequality by this share of the largest value seen. Other numbers may not.
_SLACK = 1e-11


class NotMConcave(InputError):
    """The exchange axiom fails, as `witness` shows."""

    def __init__(self, name: str, witness: FailedExchange) -> None:
        super().__init__(
            f"{name} is not M-concave: every exchange that passes a unit of coordinate "
            f"{witness.i} from {witness.x} to {witness.y} leaves the domain or lowers the sum of "
            "the two values."
        )
        self.witness = witness


def as_point(values: Any, what: str) -> Point:
    """Return Python's integers, which cannot overflow in a user's function."""
    try:
        entries = list(values)
    except TypeError:
        raise InputError(f"{what} must be a list of whole numbers, not {values!r}.") from None
    for place, value in enumerate(entries):
        if not isinstance(value, Real) or abs(value) == math.inf or value % 1 != 0:
            raise InputError(
                f"{what} must be whole numbers, but there is {value} at position {place}."
            )
    if not 1 <= len(entries) <= MAX_COORDINATES:
        raise InputError(
            f"{what} must have from 1 to {MAX_COORDINATES:,} entries, not {len(entries):,}."
        )
    return tuple(map(int, entries))


def exchanged(x: Point, u: int, v: int, amount: int = 1) -> Point:
    """Return x with `amount` moved from u to v. Coordinate len(x) is the world outside."""
    moved = [*x, 0]
    moved[u] -= amount
    moved[v] += amount
    return tuple(moved[:-1])


class Valuation:
    """Checks and counts the values of `w`. If `natural`, an exchange may change the total."""

    def __init__(self, w: Function, natural: bool, limit: float = MAX_EVALUATIONS) -> None:
        if not callable(w):
            raise InputError(f"Give a function of a tuple of integers, not {type(w).__name__}.")
        self.w, self.natural, self.limit = w, bool(natural), limit
        self.evaluations = 0
        self.slack: float = 0

    def __call__(self, x: Point) -> Any:
        self.evaluations += 1
        if self.evaluations > self.limit:
            raise TooLarge(
                f"There is no answer within {self.limit:,} evaluations. If the domain is bounded, "
                "use method='scaling' or raise max_evaluations."
            )
        value = self.w(x)
        if not isinstance(value, float | int | Real) or not value < math.inf:
            raise InputError(f"The function must be a number or -inf, but at {x} it is {value!r}.")
        if isinstance(value, float):
            if value > -math.inf:
                self.slack = max(self.slack, _SLACK * abs(value))
            return value
        return int(value) if isinstance(value, Integral) else value

    def inside(self, values: Any, what: str) -> Point:
        if self(x := as_point(values, what)) == -math.inf:
            raise InputError(f"{what}, {x}, is outside the domain: the function is -inf there.")
        return x

    def neighbours(self, x: Point) -> Iterator[tuple[int, int, Point, Any]]:
        """Yield u, v, the point and its value for each exchange that stays in the domain."""
        for u, v in permutations(range(len(x) + self.natural), 2):
            if (value := self(y := exchanged(x, u, v))) > -math.inf:
                yield u, v, y, value

    def failure(self, x: Point, y: Point) -> FailedExchange | None:
        """Test the exchange axiom from x to y, both in the domain."""
        partners = [v for v in range(len(x)) if x[v] < y[v]] + [len(x)] * self.natural
        before = self(x) + self(y)
        for u in range(len(x)):
            if x[u] > y[u] and not any(
                self(exchanged(x, u, v)) + self(exchanged(y, v, u)) >= before - self.slack
                for v in partners
            ):
                return FailedExchange(x, y, u)
        return None

    def require_exchange(self, x: Point, y: Point) -> None:
        if witness := self.failure(x, y) or self.failure(y, x):
            raise NotMConcave("The function", witness)
