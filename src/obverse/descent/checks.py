"""Checks of the optimiser's settings."""

import math
from collections.abc import Mapping
from typing import Any

from obverse.core.errors import InputError
from obverse.core.scalars import as_number


def as_direction_limits(c1: Any, c2: Any) -> tuple[float, float]:
    """Return limits that the negative gradient meets, so that it can replace any direction."""
    as_number(c1, "c1", 0, math.inf, "()")
    return as_number(c1, "c1", 0, 1, "[]"), as_number(c2, "c2", 1, math.inf, "[)")


def as_option[Option](value: Any, named: Mapping[str, Option], kind: type, what: str) -> Option:
    """Return the option of that name, or `value` itself if it is a configured one."""
    option: Any = named.get(value) if isinstance(value, str) else value
    if not isinstance(option, kind):
        raise InputError(
            f"{what} must be one of {', '.join(map(repr, named))}, or an object such as "
            f"{type(next(iter(named.values()))).__name__}(), not {value!r}."
        )
    return option  # type: ignore[return-value]
