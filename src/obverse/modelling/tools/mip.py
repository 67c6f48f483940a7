"""python-mip's `Model`, which keeps its rows inside its solver."""

import ctypes
from collections.abc import Mapping
from itertools import chain
from typing import Any

import mip
import numpy as np

from obverse.core.arrays import Vector
from obverse.core.errors import InputError
from obverse.modelling.adapter import foreign, not_an_expression, unsupported, unsupported_variable
from obverse.modelling.linear import LinearAdapter, Matrices, Terms, row_limits, sparse_rows
from obverse.modelling.registry import check_model

_OTHER_KINDS_IN_GUROBI = {"NumSOS": "SOS", "NumQConstrs": "quadratic", "NumGenConstrs": "general"}


class MipAdapter(LinearAdapter):
    def __init__(self, model: Any, features: Mapping[str, Any]) -> None:
        check_model(model, mip.Model, "a Model")
        if model.lazy_constrs_generator is not None:
            raise unsupported("lazy_constrs_generator", "a generator of lazy constraints")
        self.sense = "max" if model.sense == mip.MAXIMIZE else "min"
        self._variables = variables = list(model.vars)
        self._places = {id(variable): column for column, variable in enumerate(variables)}
        self.read_features(features)
        self.objective = range(len(variables)), [variable.obj for variable in variables], 0.0
        solver = type(model.solver).__name__
        if solver == "SolverGurobi":
            _check_gurobi(model.solver)
        if solver == "SolverCbc":
            _check_cbc(model.solver)
        A, senses, sides = _rows_in_cbc(model) if solver == "SolverCbc" else _rows(model)
        self.hold(
            Matrices(
                A,
                *row_limits(senses, sides, "<", ">"),
                [variable.lb for variable in variables],
                [variable.ub for variable in variables],
                list(map(_is_whole, variables)),
                [variable.name for variable in variables],
                [row.name for row in model.constrs],
            )
        )

    def terms(self, expression: Any) -> Terms:
        if isinstance(expression, mip.Var):
            return [self.columns(expression)], [1.0], 0.0
        if not isinstance(expression, mip.LinExpr) or expression.sense:
            raise not_an_expression(expression, "python-mip")
        factors = expression.expr
        return list(map(self.columns, factors)), list(factors.values()), expression.const

    def values(self) -> Vector:
        return np.array([variable.x for variable in self._variables], dtype=float)

    def columns(self, variable: Any) -> int | None:
        column = self._places.get(id(variable))
        if column is None and isinstance(variable, mip.Var):
            raise foreign(variable.name if variable.idx >= 0 else "(removed)")
        return column


def _is_whole(variable: Any) -> bool:
    try:
        return bool(variable.var_type != mip.CONTINUOUS)
    except ValueError:
        # python-mip has no name for the other types that a file can give.
        raise unsupported_variable(variable.name, "semi-continuous") from None


def _rows(model: Any) -> tuple[Any, list[str], list[float]]:
    rows = [row.expr for row in model.constrs]
    A = sparse_rows(
        [variable.idx for row in rows for variable in row.expr],
        list(chain.from_iterable(row.expr.values() for row in rows)),
        [len(row.expr) for row in rows],
        model.num_cols,
    )
    return A, [row.sense for row in rows], [-row.const for row in rows]


def _rows_in_cbc(model: Any) -> tuple[Any, list[str], list[float]]:
    """Copy CBC's arrays whole: `_rows` makes an object of each entry, and is far slower."""
    from mip import cbc

    library, handle = cbc.cbclib, model.solver._model
    rows = range(model.num_rows)
    lengths = [library.Cbc_getRowNz(handle, row) for row in rows]

    def entries(getter: Any, kind: Any) -> Any:
        size = np.dtype(kind).itemsize
        parts = (cbc.ffi.buffer(getter(handle, i), n * size) for i, n in enumerate(lengths) if n)
        return np.frombuffer(b"".join(parts), kind)

    columns = entries(library.Cbc_getRowIndices, np.intc)
    A = sparse_rows(columns, entries(library.Cbc_getRowCoeffs, float), lengths, model.num_cols)
    senses = [library.Cbc_getRowSense(handle, row).decode().upper() for row in rows]
    for row, sense in enumerate(senses):
        if sense not in "LGEN":
            raise unsupported(model.constrs[row].name, "a range")
    sides = [
        np.inf if sense == "N" else library.Cbc_getRowRHS(handle, row)
        for row, sense in enumerate(senses)
    ]
    return A, [{"G": ">", "E": "="}.get(sense, "<") for sense in senses], sides


def _check_cbc(solver: Any) -> None:
    from mip import cbc

    if cbc.cbclib.Cbc_numberSOS(solver._model):
        raise unsupported("add_sos", "a special ordered set (SOS)")
    if _has_lazy_rows(cbc, solver._model):
        raise InputError(
            "The model has lazy constraints, which CBC does not give back. "
            "Add them with add_constr in place of add_lazy_constr."
        )


def _has_lazy_rows(cbc: Any, handle: Any) -> bool:
    """CBC shows them only by declining its packing heuristic, so try that on an emptied copy."""
    library, ffi = cbc.cbclib, cbc.ffi
    # python-mip does not declare this function of CBC's.
    clone = ctypes.CFUNCTYPE(ctypes.c_size_t, ctypes.c_size_t)(
        ("Cbc_clone", ctypes.CDLL(cbc.libfile))
    )
    copy = ffi.cast("void *", clone(int(ffi.cast("size_t", handle))))
    try:
        library.Cbc_setLogLevel(copy, 0)
        count = library.Cbc_getNumRows(copy)
        library.Cbc_deleteRows(copy, count, list(range(count)))
        return bool(library.Cbc_runSppGrasp(copy) < 0)
    finally:
        library.Cbc_deleteModel(copy)


def _check_gurobi(solver: Any) -> None:
    """A model that was read from a file can have more than python-mip can state."""
    solver.update()
    for count, kind in _OTHER_KINDS_IN_GUROBI.items():
        if solver.get_int_attr(count):
            raise unsupported("#0", f"of the kind {kind}")


read = MipAdapter
