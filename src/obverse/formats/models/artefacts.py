"""Undoing what writers do to fit a model into a file, so that it matches its solution again."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from obverse.core.arrays import Indices, Vector
from obverse.core.errors import InputError
from obverse.formats.models.model_file import ModelFile

# The constants of Gurobi, Pyomo and PuLP, and the ranges of Gurobi and CPLEX.
_CONSTANT = re.compile(r"Constant\d*|ONE_VAR_CONSTANT|__dummy")
_RANGE = re.compile(r"(?:MPS_)?Rg(.+)")
_PREFIXES = ("Constant", "ONE_VAR_CONSTANT", "__dummy", "Rg", "MPS_Rg")


def without_artefacts(model: ModelFile) -> ModelFile:
    """Fold variables that stand for a constant or a range into the limits of their rows."""
    suspects = [j for j, name in enumerate(model.variable_names) if name.startswith(_PREFIXES)]
    if not suspects:
        return model
    by_column = model.A.tocsc()
    row_lower, row_upper = model.row_lower.copy(), model.row_upper.copy()
    keep = np.ones(len(model.variable_names), dtype=bool)
    for column in suspects:
        entries = slice(*by_column.indptr[column : column + 2])
        rows, factors = by_column.indices[entries], by_column.data[entries]
        span = _constant(model, column, rows, factors) or _range(model, column, rows)
        if span is not None and -np.inf < span[0] <= span[1] < np.inf:
            ends = np.outer(factors, span)
            row_lower[rows] -= ends.max(axis=1)
            row_upper[rows] -= ends.min(axis=1)
            keep[column] = False
    if not keep.any():
        raise InputError(f"{model.path}: the model is empty: it has no variables.")
    return replace(
        model,
        variable_names=tuple(compress(model.variable_names, keep)),
        A=by_column[:, keep].tocsr(),
        row_lower=row_lower,
        row_upper=row_upper,
        lower=model.lower[keep],
        upper=model.upper[keep],
        integer=model.integer[keep],
        objectives={name: costs[keep] for name, costs in model.objectives.items()},
        artefacts=frozenset(compress(model.variable_names, ~keep)),
    )


def without_numbering(model: ModelFile) -> ModelFile:
    """Drop the `#0`, `#1`, ... that CPLEX adds to every name once it has to respell one."""
    parts = [name.rpartition("#") for name in model.variable_names]
    names = tuple(name for name, _, _ in parts)
    numbered = all(name and number.isdigit() for name, _, number in parts)
    if numbered and len(set(names)) == len(names):
        return replace(model, variable_names=names, respelled=True)
    return model


def in_model_names(model: ModelFile, values: Mapping[str, Any]) -> Mapping[str, Any]:
    """Restate a solver's values in the model's variables. Names that are plain wrong stay."""
    known = set(model.variable_names)
    if known.issuperset(values):
        return values
    rows = set(model.row_names)
    unlisted: dict[str, list[str]] = {}
    for name in known.difference(values):
        unlisted.setdefault(_skeleton(name), []).append(name)
    restated = {}
    for name, value in values.items():
        if name not in known and isinstance(name, str):
            ranged = _RANGE.fullmatch(name)
            if name in model.artefacts or (ranged and ranged[1] in rows):
                continue
            twins = unlisted.get(_skeleton(name), [])
            if len(twins) == 1 and (model.respelled or re.search("[ :]", name + twins[0])):
                name = twins.pop()
            elif model.omits_unused and value == 0:
                continue
        restated[name] = value
    return restated


def _skeleton(name: str) -> str:
    """Return what is left of a name however a writer replaces its spaces and punctuation."""
    return re.sub(r"[\W_]+", "_", name).strip("_")


def _constant(
    model: ModelFile, column: int, rows: Indices, factors: Vector
) -> tuple[float, float] | None:
    """Return the value, twice, of a made-up constant that its bounds or a row of its own fix."""
    if not _CONSTANT.fullmatch(model.variable_names[column]):
        return None
    low, high = model.lower[column], model.upper[column]
    if low == high:
        return low, high
    for row, factor in zip(rows, factors, strict=True):
        value = model.row_lower[row]
        alone = model.A.indptr[row + 1] - model.A.indptr[row] == 1
        if alone and factor == 1 and value == model.row_upper[row] and low <= value <= high:
            return value, value
    return None


def _range(model: ModelFile, column: int, rows: Indices) -> tuple[float, float] | None:
    """Return the bounds of a slack that is named after its only row and costs nothing."""
    named = _RANGE.fullmatch(model.variable_names[column])
    if named is None or len(rows) != 1 or model.row_names[rows[0]] != named[1]:
        return None
    if model.integer[column] or any(costs[column] for costs in model.objectives.values()):
        return None
    return model.lower[column], model.upper[column]
