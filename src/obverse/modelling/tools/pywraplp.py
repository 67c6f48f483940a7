"""Models of OR-Tools' linear solver wrapper, `pywraplp`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from ortools.linear_solver import linear_solver_pb2, pywraplp

from obverse.core.arrays import Vector
from obverse.modelling.adapter import foreign, not_an_expression, unsupported
from obverse.modelling.linear import LinearAdapter, Matrices, Terms, stacked_rows
from obverse.modelling.registry import check_model


class PywraplpAdapter(LinearAdapter):
    def __init__(self, model: Any, features: Mapping[str, Any]) -> None:
        check_model(model, pywraplp.Solver, "a pywraplp.Solver")
        self._solver = model
        proto = linear_solver_pb2.MPModelProto()
        model.ExportModelToProto(proto)
        for index, general in enumerate(proto.general_constraint):
            raise unsupported(general.name or f"#{index}", "an indicator constraint")
        self.sense = "max" if proto.maximize else "min"
        variables, rows = list(proto.variable), list(proto.constraint)
        self._count = len(variables)
        # Python wraps a variable anew each time, so only its address identifies it.
        self._by_address = {int(one.this): j for j, one in enumerate(model.variables())}
        self.read_features(features)
        self.objective = range(self._count), [v.objective_coefficient for v in variables], 0.0
        self.hold(
            Matrices(
                stacked_rows(((r.var_index[:], r.coefficient[:]) for r in rows), self._count),
                [row.lower_bound for row in rows],
                [row.upper_bound for row in rows],
                [variable.lower_bound for variable in variables],
                [variable.upper_bound for variable in variables],
                [variable.is_integer for variable in variables],
                [variable.name for variable in variables],
                [row.name for row in rows],
            )
        )

    def terms(self, expression: Any) -> Terms:
        if isinstance(expression, pywraplp.Variable):
            return [self.columns(expression)], [1.0], 0.0
        if not isinstance(expression, pywraplp.LinearExpr):
            raise not_an_expression(expression, "pywraplp")
        factors = expression.GetCoeffs()
        constant = factors.pop(pywraplp.OFFSET_KEY, 0.0)
        return [self.columns(variable) for variable in factors], list(factors.values()), constant

    def columns(self, variable: Any) -> int | None:
        if not isinstance(variable, pywraplp.Variable):
            return None
        if (index := self._by_address.get(int(variable.this))) is None:
            raise foreign(variable.name())
        return index

    def values(self) -> Vector:
        response = linear_solver_pb2.MPSolutionResponse()
        self._solver.FillSolutionResponseProto(response)
        values = np.array(response.variable_value[:])
        if len(values) != self._count or not (values.any() or self._is_current()):
            return self.no_values()
        return values

    def _is_current(self) -> bool:
        """A model that changed since its solve reports zeros, but no activities of its rows."""
        solver = self._solver
        return bool(solver.ComputeConstraintActivities() or not solver.NumConstraints())


read = PywraplpAdapter
