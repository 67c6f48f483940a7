"""HiGHS's own `Highs`, through a copy of its LP."""

from collections.abc import Mapping
from typing import Any

import highspy
import numpy as np
from scipy.sparse import csc_array, csr_array

from obverse.core.arrays import Vector
from obverse.core.errors import InputError
from obverse.modelling.adapter import foreign, not_an_expression, unsupported, unsupported_variable
from obverse.modelling.linear import LinearAdapter, Matrices, Terms
from obverse.modelling.registry import check_model

_Kind, _Status = highspy.HighsVarType, highspy.HighsModelStatus
_SEMI = {_Kind.kSemiContinuous.value: "semi-continuous", _Kind.kSemiInteger.value: "semi-integer"}
# HiGHS keeps the point at which such a solve ended, and calls it valid.
_NO_DECISION = _Status.kInfeasible, _Status.kUnbounded, _Status.kUnboundedOrInfeasible


class HighspyAdapter(LinearAdapter):
    """A variable's column is its `index`."""

    def __init__(self, model: Any, features: Mapping[str, Any]) -> None:
        check_model(model, highspy.Highs, "a Highs")
        if model.cbMipDefineLazyConstraints.callbacks:
            raise unsupported("cbMipDefineLazyConstraints", "a callback for lazy constraints")
        self._model, lp = model, model.getLp()
        self._count = count = lp.num_col_
        self.sense = "max" if lp.sense_ == highspy.ObjSense.kMaximize else "min"
        self.read_features(features)
        if not (model.getHessianNumNz() or model.getNumLinearObjectives()):
            self.objective = range(count), np.array(lp.col_cost_), 0.0
        matrix, kinds = lp.a_matrix_, np.fromiter(map(int, lp.integrality_ or [0] * count), int)
        layout = csc_array if matrix.format_ == highspy.MatrixFormat.kColwise else csr_array
        entries = np.array(matrix.value_), np.array(matrix.index_, np.intp), np.array(matrix.start_)
        self.hold(
            Matrices(
                csr_array(layout(entries, shape=(lp.num_row_, count))),
                np.array(lp.row_lower_),
                np.array(lp.row_upper_),
                np.array(lp.col_lower_),
                np.array(lp.col_upper_),
                kinds != _Kind.kContinuous.value,
                _padded(lp.col_names_, count),
                _padded(lp.row_names_, lp.num_row_),
            )
        )
        for column in np.flatnonzero(np.isin(kinds, list(_SEMI))).tolist():
            raise unsupported_variable(self.names[column], _SEMI[kinds[column]])

    def terms(self, expression: Any) -> Terms:
        if isinstance(expression, highspy.highs_var):
            return [self.columns(expression)], [1.0], 0.0
        if not isinstance(expression, highspy.highs_linear_expression):
            raise not_an_expression(expression, "highspy")
        if expression.bounds is not None:
            raise InputError("It must be a linear expression of highspy, not a constraint.")
        # An expression keeps only its variables' positions, and not their model.
        columns = np.array(expression.idxs, np.intp)
        for column in columns[(columns < 0) | (columns >= self._count)]:
            raise foreign(f"#{column}")
        return columns, np.array(expression.vals), expression.constant or 0.0

    def columns(self, variable: Any) -> int | None:
        if not isinstance(variable, highspy.highs_var):
            return None
        try:
            # The variable holds a weak proxy, whose bound methods show the model behind it.
            owner = variable.highs.silent.__self__
        except ReferenceError:
            owner = None
        if owner is not self._model or not 0 <= variable.index < self._count:
            names = [] if owner is None else owner.allVariableNames()
            raise foreign(dict(enumerate(names)).get(variable.index) or f"#{variable.index}")
        return int(variable.index)

    def values(self) -> Vector:
        solution = self._model.getSolution()
        values = np.array(solution.col_value)
        has_decision = solution.value_valid and self._model.getModelStatus() not in _NO_DECISION
        return values if has_decision and len(values) == self._count else self.no_values()

    def solution(self, holder: Any) -> Vector | None:
        if not isinstance(holder, highspy.HighsSolution):
            return None
        if not holder.value_valid:
            raise InputError("The HighsSolution has no values yet. Solve the model first.")
        return np.array(holder.col_value)


def _padded(names: list[str], count: int) -> list[str]:
    return names + [""] * (count - len(names))


read = HighspyAdapter
