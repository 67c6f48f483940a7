"""Checks of what users give to linear bandits."""

from typing import Any

import numpy as np

from obverse.core.arrays import Matrix
from obverse.core.errors import InputError
from obverse.core.scalars import as_number
from obverse.problems.choice import Choice

MOST_FEATURES = 2_000
# Products of a few such numbers stay finite.
LARGEST = 1e50


def as_actions(actions: Any) -> Matrix:
    """Return a row of features for each action."""
    rows = Choice(actions).features
    check_dimension(rows.shape[1])
    if (largest := np.abs(rows).max()) > LARGEST:
        raise InputError(f"A feature's size may be {LARGEST:g} at most, not {largest:g}.")
    return rows


def check_dimension(size: int) -> None:
    if size > MOST_FEATURES:
        raise InputError(f"A linear bandit may have {MOST_FEATURES:,} features, not {size:,}.")


def as_size(value: Any, what: str) -> float:
    return as_number(value, what, 0, LARGEST)


def as_ridge(ridge: Any) -> float:
    return as_number(ridge, "ridge", 1 / LARGEST, LARGEST)


def as_delta(delta: Any) -> float:
    return as_number(delta, "delta", 0, 1, "()")
