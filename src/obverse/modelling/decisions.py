"""Decisions keyed by the user's own variables, on the way in and on the way out."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from obverse.core.arrays import Vector, as_numbers
from obverse.core.errors import InputError, did_you_mean
from obverse.modelling.adapter import Adapter
from obverse.problems.milp.completion import Partial

_REMEDY = "Solve the model, set the values, or give decision=."


def current_decision(adapter: Adapter) -> tuple[Vector, str]:
    """Return the variables' current values and, if they make no decision, the reason."""
    given = adapter.values()
    if not np.isnan(given).any():
        return given, ""
    values = adapter.completed(given)
    missing = np.flatnonzero(np.isnan(values))
    if np.isnan(given).all():
        return values, f"The model has no values yet. {_REMEDY}"
    if not len(missing):
        return values, ""
    others = f" and {len(missing) - 1:,} more" * (len(missing) > 1)
    name = adapter.names[missing[0]]
    return values, f"The model has no values yet for variable '{name}'{others}. {_REMEDY}"


def as_decision(adapter: Adapter, decision: Any) -> Any:
    """Turn values by variable, as a mapping or as pairs, into a value for each column."""
    if (solved := adapter.solution(decision)) is not None:
        return _whole(adapter, solved, type(decision).__name__)
    is_partial = isinstance(decision, Partial)
    given = decision.values if is_partial else decision
    if hasattr(given, "items"):
        pairs = list(given.items())
    elif isinstance(given, Iterable) and not isinstance(given, np.ndarray | str):
        pairs = list(given)
        if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
            return Partial(pairs) if is_partial else pairs
    else:
        return decision
    reader = _Reader(adapter, is_partial)
    for variable, value in pairs:
        reader.put(variable, value)
    if is_partial:
        return Partial(reader.values)
    values = adapter.completed(reader.values)
    return np.where(np.isnan(values), adapter.defaults(), values)


def _whole(adapter: Adapter, values: Vector, holder: str) -> Vector:
    count = np.count_nonzero(~np.isnan(values))
    if count != len(adapter.names):
        raise InputError(
            f"The {holder} has values for {count:,} variables, and the model has "
            f"{len(adapter.names):,}. Is it from another model, or from before a change?"
        )
    return values


class _Reader:
    def __init__(self, adapter: Adapter, allows_blanks: bool) -> None:
        self.adapter, self.allows_blanks = adapter, allows_blanks
        self.values = np.full(len(adapter.names), np.nan)
        self._by_name: dict[str, int] = {}

    def put(self, variable: Any, value: Any) -> None:
        adapter = self.adapter
        if (members := adapter.members(variable)) is not None:
            if not hasattr(value, "items"):
                raise InputError("The values of an indexed variable must be a mapping by index.")
            for index, one in value.items():
                if index not in members:
                    raise InputError(
                        f"The decision sets index {index!r}, which its variable lacks."
                    )
                self.put(members[index], one)
            return
        columns = np.asarray(
            self._named(variable) if isinstance(variable, str) else _columns(adapter, variable)
        )
        present = columns >= 0
        if not present.any():
            return
        what = f"The decision's values for '{adapter.names[columns[present][0]]}'"
        value = adapter.aligned(variable, value)
        if np.shape(value) not in ((), columns.shape):
            raise InputError(f"{what} must have the shape {columns.shape}, not {np.shape(value)}.")
        given = np.broadcast_to(np.asarray(value, dtype=object), columns.shape)[present]
        known = (given == given) & np.not_equal(given, np.array(None)) | (not self.allows_blanks)
        self.values[columns[present][known]] = as_numbers(given[known], what)

    def _named(self, name: str) -> int:
        self._by_name = self._by_name or {key: j for j, key in enumerate(self.adapter.names)}
        if name not in self._by_name:
            hint = did_you_mean(name, self.adapter.names)
            raise InputError(f"The decision sets '{name}', which is not a known variable.{hint}")
        return self._by_name[name]


def value_of(adapter: Adapter, variable: Any, decision: Any) -> Any:
    """Return a variable's part of a decision: a number, an array, or a dict by index."""
    members: Mapping[Any, Any] | None = adapter.members(variable)
    if members is not None:
        return {index: value_of(adapter, one, decision) for index, one in members.items()}
    columns = np.asarray(_columns(adapter, variable), dtype=np.intp)
    values = np.where(columns >= 0, np.asarray(decision, dtype=float)[columns], np.nan)
    return adapter.labelled(variable, values) if values.ndim else float(values)


def _columns(adapter: Adapter, variable: Any) -> Any:
    if isinstance(variable, list | tuple | np.ndarray):
        return [_columns(adapter, one) for one in variable]
    if (columns := adapter.columns(variable)) is None:
        raise InputError(f"Give one of the model's variables, not {type(variable).__name__}.")
    return columns
