"""PuLP's `LpProblem`. Its own listings sort and extend the model, so its rows are read directly."""

from collections.abc import Mapping
from itertools import chain
from typing import Any

import numpy as np
import pulp

from obverse.core.arrays import Vector
from obverse.modelling.adapter import foreign, not_an_expression, unsupported
from obverse.modelling.linear import (
    IF_IT_BELONGS,
    LinearAdapter,
    Matrices,
    Terms,
    bounds,
    row_limits,
    sparse_rows,
)
from obverse.modelling.registry import check_model


class PulpAdapter(LinearAdapter):
    def __init__(self, model: Any, features: Mapping[str, Any]) -> None:
        check_model(model, pulp.LpProblem, "an LpProblem")
        for kind in ("sos1", "sos2"):
            for name in getattr(model, kind):
                raise unsupported(f"{kind}[{name}]", "a special ordered set (SOS)")
        self.sense = "max" if model.sense == pulp.LpMaximize else "min"
        self._solved = model.status == pulp.LpStatusOptimal
        named = model._constraints if hasattr(model, "_constraints") else model.constraints
        rows = list(named.values())
        entries = list(chain.from_iterable(row.keys() for row in rows))
        others = [*(model.objective or ()), *model._variables]
        # Variables compare by building a constraint, so they are told apart by identity.
        found = {id(v): v for v in chain(entries, (v for v in others if v is not model.dummyVar))}
        self._variables = sorted(found.values(), key=lambda v: v.name or "")
        self._places = {id(v): column for column, v in enumerate(self._variables)}
        self._own_names = {v.name for v in self._variables}
        self.read_features(features)
        own = [(v, factor) for v, factor in (model.objective or {}).items() if factor]
        self.objective = [self._places[id(v)] for v, _ in own], [factor for _, factor in own], 0.0
        variables = self._variables
        A = sparse_rows(
            list(map(self._places.__getitem__, map(id, entries))),
            list(chain.from_iterable(row.values() for row in rows)),
            list(map(len, rows)),
            len(variables),
        )
        senses, sides = [row.sense for row in rows], [-row.constant for row in rows]
        self.hold(
            Matrices(
                A,
                *row_limits(senses, sides, pulp.LpConstraintLE, pulp.LpConstraintGE),
                bounds((v.lowBound for v in variables), -np.inf),
                bounds((v.upBound for v in variables), np.inf),
                [v.cat != pulp.LpContinuous for v in variables],
                [v.name for v in variables],
                list(named),
            )
        )

    def terms(self, expression: Any) -> Terms:
        if isinstance(expression, pulp.LpVariable):
            expression = pulp.LpAffineExpression(expression)
        # Before PuLP 3, a constraint was an expression too.
        if isinstance(expression, pulp.LpConstraint) or not isinstance(
            expression, pulp.LpAffineExpression
        ):
            raise not_an_expression(expression, "PuLP")
        for variable in expression:
            if id(variable) not in self._places:
                self._adopt(variable)
        columns = [self._places[id(variable)] for variable in expression]
        return columns, list(expression.values()), expression.constant

    def _adopt(self, variable: Any) -> None:
        """PuLP's variables have no owner. Take one that shows no sign of another model."""
        solved_elsewhere = variable.dj is not None
        missed_by_solve = self._solved and variable.varValue is None
        if variable.name in self._own_names or solved_elsewhere or missed_by_solve:
            raise foreign(variable.name, IF_IT_BELONGS)
        self._places[id(variable)] = len(self._variables)
        self._variables.append(variable)

    def values(self) -> Vector:
        return np.array([v.varValue for v in self._variables], dtype=float)

    def members(self, variable: Any) -> Mapping[Any, Any] | None:
        return None if isinstance(variable, pulp.LpAffineExpression) else super().members(variable)

    def columns(self, variable: Any) -> int | None:
        if not isinstance(variable, pulp.LpVariable):
            return None
        if id(variable) not in self._places:
            raise foreign(variable.name)
        return self._places[id(variable)]


read = PulpAdapter
