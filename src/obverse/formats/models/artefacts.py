"""Undoing what writers do to fit a model into a file, so that it matches its solution again."""

import re
from dataclasses import replace
from itertools import compress

import numpy as np

from obverse.core.arrays import Indices, Vector
from obverse.core.errors import InputError
from obverse.formats.models.model_file import ModelFile

# The constants of Gurobi, Pyomo and PuLP, and the ranges of Gurobi, CPLEX and GLPK.
_CONSTANT = re.compile(r"Constant\d*|ONE_VAR_CONSTANT|__dummy")
RANGE = re.compile(r"(?:MPS_)?Rg(.+)")
_PREFIXES = ("Constant", "ONE_VAR_CONSTANT", "__dummy", "Rg", "MPS_Rg", "~r_")


def without_artefacts(model: ModelFile, constant: str = "") -> ModelFile:
    """Fold variables that stand for a constant or a range into the limits of their rows.

    `constant` is a variable that may be one, though its name does not show it.
    """
    names = model.variable_names
    suspects = [j for j, name in enumerate(names) if name.startswith(_PREFIXES) or name == constant]
    if not suspects:
        return model
    by_column = model.A.tocsc()
    row_lower, row_upper = model.row_lower.copy(), model.row_upper.copy()
    keep = np.ones(len(model.variable_names), dtype=bool)
    for column in suspects:
        entries = slice(*by_column.indptr[column : column + 2])
        rows, factors = by_column.indices[entries], by_column.data[entries]
        if names[column] == constant or _CONSTANT.fullmatch(names[column]):
            span = _constant(model, column, rows, factors)
        else:
            span = _range(model, column, rows)
        if span is not None and -np.inf < span[0] <= span[1] < np.inf:
            ends = np.outer(factors, span)
            row_lower[rows] -= ends.max(axis=1)
            row_upper[rows] -= ends.min(axis=1)
            keep[column] = False
    if not keep.any():
        raise InputError(f"{model.path}: the model is empty: it has no variables.")
    return replace(
        model,
        variable_names=tuple(compress(names, keep)),
        A=by_column[:, keep].tocsr(),
        row_lower=row_lower,
        row_upper=row_upper,
        lower=model.lower[keep],
        upper=model.upper[keep],
        integer=model.integer[keep],
        objectives={name: costs[keep] for name, costs in model.objectives.items()},
        artefacts={names[column]: column for column in suspects if not keep[column]},
    )


def _constant(
    model: ModelFile, column: int, rows: Indices, factors: Vector
) -> tuple[float, float] | None:
    """Return the value, twice, of a made-up constant that its bounds or a row of its own fix."""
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
    if len(rows) != 1:
        return None
    name = model.variable_names[column]
    named = RANGE.fullmatch(name)
    if name != f"~r_{rows[0] + 1}" and not (named and named[1] == model.row_names[rows[0]]):
        return None
    if model.integer[column] or any(costs[column] for costs in model.objectives.values()):
        return None
    return model.lower[column], model.upper[column]
