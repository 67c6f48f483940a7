"""Numbers as solvers write them."""

import math
import re

from obverse.core.errors import InputError
from obverse.formats.files import quoted

# Solvers write 1e20, 1e30 or 1e100 where they mean "no limit".
INFINITE = 1e20
_FORTRAN = re.compile(r"[+-]?[\d.]++[dD][+-]?\d++")


def parse_number(text: str, fortran: bool = False) -> float:
    """Read a coefficient or a value, which must be finite."""
    value = parse_limit(text, fortran)
    if math.isinf(value):
        raise InputError(f"{quoted(text)} is infinite or too large: the limit is {INFINITE:g}.")
    return value


def parse_limit(text: str, fortran: bool = False) -> float:
    """Read a bound or a right-hand side, which may be infinite. Fortran writes 25 as 2.5D1."""
    try:
        value = float(text)
    except ValueError:
        if fortran and _FORTRAN.fullmatch(text):
            return parse_limit(text.lower().replace("d", "e"))
        value = math.nan
    if -INFINITE < value < INFINITE and "_" not in text:
        return value
    if math.isnan(value) or "_" in text:
        raise InputError(f"{quoted(text)} is not a number.")
    return math.copysign(math.inf, value)
