"""PuLP's `LpProblem`. Rows are read from its compiled core, with no wrapper for each entry."""

from collections.abc import Mapping
from itertools import chain
from typing import Any

import numpy as np
import pulp

from obverse.core.arrays import Vector
from obverse.core.errors import InputError
from obverse.modelling.adapter import foreign, not_an_expression, unsupported
from obverse.modelling.linear import LinearAdapter, Matrices, Terms, row_limits, sparse_rows
from obverse.modelling.registry import check_model


class PulpAdapter(LinearAdapter):
    """A variable's column is its `id`."""

    def __init__(self, model: Any, features: Mapping[str, Any]) -> None:
        check_model(model, pulp.LpProblem, "an LpProblem")
        if not hasattr(model, "toRustModel"):
            raise InputError(f"PuLP {pulp.__version__} is too old: pip install --upgrade pulp")
        core = model.toRustModel()
        for kind, name, _ in core.sos_export():
            raise unsupported(name or f"SOS{kind}", "a special ordered set (SOS)")
        self.sense = "max" if model.sense == pulp.LpMaximize else "min"
        self._variables = variables = model.variables()
        self._identity = variables[0]._var.model_identity() if variables else None
        self.read_features(features)
        self.read_objective(model.objective)
        rows, entries = model.constraints(), [row.items() for row in core.list_constraints()]
        A = sparse_rows(
            [variable.id() for variable, _ in chain.from_iterable(entries)],
            [factor for _, factor in chain.from_iterable(entries)],
            list(map(len, entries)),
            len(variables),
        )
        senses, sides = [row.sense for row in rows], [-row.constant for row in rows]
        self.hold(
            Matrices(
                A,
                *row_limits(senses, sides, pulp.LpConstraintLE, pulp.LpConstraintGE),
                [v.lowBound for v in variables],
                [v.upBound for v in variables],
                [v.cat != pulp.LpContinuous for v in variables],
                [v.name for v in variables],
                [row.name for row in rows],
            )
        )

    def terms(self, expression: Any) -> Terms:
        if isinstance(expression, pulp.LpVariable):
            return [self.columns(expression)], [1.0], 0.0
        if not isinstance(expression, pulp.LpAffineExpression):
            raise not_an_expression(expression, "PuLP")
        if expression.sense is not None:
            raise InputError("It must be a linear expression of PuLP, not a constraint.")
        return list(map(self.columns, expression)), expression.values(), expression.constant

    def values(self) -> Vector:
        return np.array([v.varValue for v in self._variables], dtype=float)

    def members(self, variable: Any) -> Mapping[Any, Any] | None:
        return None if isinstance(variable, pulp.LpAffineExpression) else super().members(variable)

    def columns(self, variable: Any) -> int | None:
        if not isinstance(variable, pulp.LpVariable):
            return None
        if variable._var.model_identity() != self._identity or variable.id >= len(self._variables):
            raise foreign(variable.name)
        return int(variable.id)


read = PulpAdapter
