"""Positive numbers that may be too large or too small for a float."""

import math
from dataclasses import dataclass
from functools import total_ordering
from numbers import Real

from obverse.core.errors import InputError

_PLAIN_BELOW = 9
_PLAIN_FROM = -4
# A logarithm this far from a whole number's is that number, not one to round away from.
_SLACK = 1e-12


@total_ordering
@dataclass(frozen=True, eq=False)
class Magnitude:
    """A positive number, held as its logarithm to base 10. `float()` may give 0 or infinity."""

    log10: float

    @classmethod
    def of(cls, value: float | Magnitude, what: str) -> Magnitude:
        if isinstance(value, Magnitude):
            return value
        if not isinstance(value, Real) or not value > 0:
            raise InputError(f"{what} must be a number above 0, not {value!r}.")
        return cls(math.log10(value))

    def __float__(self) -> float:
        try:
            return float(10.0**self.log10)
        except OverflowError:
            return math.inf

    def __eq__(self, other: object) -> bool:
        log10 = _log10(other)
        return NotImplemented if log10 is None else self.log10 == log10

    def __lt__(self, other: float | Magnitude) -> bool:
        log10 = _log10(other)
        return NotImplemented if log10 is None else self.log10 < log10

    def __format__(self, spec: str) -> str:
        """A format for floats, such as `.3g`, applies to the float, and any other to the text."""
        return format(float(self) if spec.endswith(tuple("eEfFgG%")) else str(self), spec)

    def __str__(self) -> str:
        """Three digits, or a power of ten that is rounded down."""
        if _PLAIN_FROM <= self.log10 < _PLAIN_BELOW or math.isinf(self.log10):
            return f"{float(self):.3g}"
        return f"10^{math.floor(10 * self.log10 + _SLACK) / 10:.1f}"


class Count(Magnitude):
    """A number of iterations that suffices, so that its text is rounded up."""

    def __str__(self) -> str:
        if self.log10 < _PLAIN_BELOW:
            return f"{math.ceil(float(self) * (1 - _SLACK)):,}"
        return f"10^{math.ceil(10 * self.log10 - _SLACK) / 10:.1f}"


def _log10(value: object) -> float | None:
    if isinstance(value, Magnitude):
        return value.log10
    if not isinstance(value, Real) or value != value:
        return None
    return -math.inf if value <= 0 else math.log10(value)
