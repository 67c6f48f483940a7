"""OR-Tools' MathOpt models. Their values live in a `SolveResult`, which is the decision."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from ortools.math_opt.python import mathopt
from scipy.sparse import csr_array

from obverse.core.arrays import Indices, Vector
from obverse.core.errors import InputError
from obverse.modelling.adapter import foreign, nonlinear, not_an_expression, unsupported
from obverse.modelling.linear import LinearAdapter, Matrices, Terms
from obverse.modelling.registry import check_model

# An export's other fields, now or in a later release, are constraints that are not rows.
_UNDERSTOOD = {
    "name",
    "variables",
    "objective",
    "auxiliary_objectives",
    "linear_constraints",
    "linear_constraint_matrix",
}


class MathOptAdapter(LinearAdapter):
    def __init__(self, model: Any, features: Mapping[str, Any]) -> None:
        check_model(model, mathopt.Model, "a mathopt.Model")
        proto = model.export_model()
        for field, constraints in proto.ListFields():
            if field.name not in _UNDERSTOOD:
                first = min(constraints)
                kind = field.name.removesuffix("_constraints").replace("_", " ")
                raise unsupported(constraints[first].name or f"#{first}", f"of the kind {kind}")
        self._model, objective = model, proto.objective
        self.sense = "max" if objective.maximize else "min"
        variables, rows = proto.variables, proto.linear_constraints
        self._places = {number: column for column, number in enumerate(variables.ids)}
        self.read_features(features)
        if not (proto.auxiliary_objectives or objective.quadratic_coefficients.row_ids):
            costs = objective.linear_coefficients
            self.objective = _places(variables.ids, costs.ids), np.array(costs.values), 0.0
        entries = proto.linear_constraint_matrix
        places = _places(rows.ids, entries.row_ids), _places(variables.ids, entries.column_ids)
        shape = len(rows.ids), len(variables.ids)
        self.hold(
            Matrices(
                csr_array((np.array(entries.coefficients), places), shape=shape),
                np.array(rows.lower_bounds),
                np.array(rows.upper_bounds),
                np.array(variables.lower_bounds),
                np.array(variables.upper_bounds),
                np.array(variables.integers),
                variables.names[:] or [None] * shape[1],
                rows.names[:] or [None] * shape[0],
            )
        )

    def terms(self, expression: Any) -> Terms:
        if isinstance(expression, mathopt.QuadraticBase):
            flat = mathopt.as_flat_quadratic_expression(expression)
            if any(flat.quadratic_terms.values()):
                raise nonlinear(", but quadratic")
            factors = flat.linear_terms
        elif isinstance(expression, mathopt.LinearBase):
            flat = mathopt.as_flat_linear_expression(expression)
            factors = flat.terms
        else:
            raise not_an_expression(expression, "MathOpt")
        return list(map(self.columns, factors)), list(factors.values()), flat.offset

    def columns(self, variable: Any) -> int | None:
        if not isinstance(variable, mathopt.Variable):
            return None
        try:
            self._model.check_compatible(variable)
            return self._places[variable.id]
        except ValueError, KeyError:
            raise foreign(_name(variable)) from None

    def solution(self, holder: Any) -> Vector | None:
        if not isinstance(holder, mathopt.SolveResult):
            return None
        if not holder.has_primal_feasible_solution():
            reason = holder.termination.reason.name
            raise InputError(f"The SolveResult has no values, since its solve ended as {reason}.")
        values, solved = self.no_values(), holder.variable_values()
        values[np.array(list(map(self.columns, solved)), np.intp)] = list(solved.values())
        return values


def _places(ordered_ids: Any, ids: Any) -> Indices:
    """Deleting leaves gaps in the ids, so they are not positions."""
    return np.searchsorted(np.array(ordered_ids, np.intp), np.array(ids, np.intp))


def _name(variable: Any) -> str:
    try:
        return variable.name or f"#{variable.id}"
    except ValueError:
        return "(removed)"


read = MathOptAdapter
