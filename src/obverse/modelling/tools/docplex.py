"""docplex's `Model`, read from its Python objects, so that CPLEX itself is not needed."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from docplex.mp.constr import LinearConstraint, RangeConstraint
from docplex.mp.dvar import Var
from docplex.mp.functional import _FunctionalExpr
from docplex.mp.kpi import DecisionKPI
from docplex.mp.model import Model
from docplex.mp.operand import LinearOperand
from docplex.mp.quad import QuadExpr
from docplex.mp.solution import SolveSolution

from obverse.core.arrays import Vector
from obverse.core.errors import InputError
from obverse.modelling.adapter import (
    foreign,
    nonlinear,
    not_an_expression,
    unsupported,
    unsupported_variable,
)
from obverse.modelling.linear import LinearAdapter, Matrices, Terms, stacked_rows
from obverse.modelling.registry import check_model

# The callbacks that can reject a decision or cut it off.
_RESTRICTING = {"LazyConstraintCallback", "IncumbentCallback", "BranchCallback"}


class DocplexAdapter(LinearAdapter):
    def __init__(self, model: Any, features: Mapping[str, Any]) -> None:
        check_model(model, Model, "a docplex.mp Model")
        if not model.number_of_variables:
            raise InputError("The model has no variables. If it was ended, observe it before that.")
        rows = [*model.iter_constraints(), *model.iter_lazy_constraints()]
        _check_complete(model, rows)
        self._model = model
        self.sense = "max" if model.is_maximized() else "min"
        self._variables = variables = list(model.iter_variables())
        self._places = {id(variable): column for column, variable in enumerate(variables)}
        self.read_features(features)
        self.read_objective(None if model.has_multi_objective() else model.objective_expr)
        limits = np.array(list(map(_limits, rows)), dtype=float).reshape(-1, 2)
        self.hold(
            Matrices(
                stacked_rows(map(self._entries, rows), len(variables)),
                limits[:, 0],
                limits[:, 1],
                [v.lb for v in variables],
                [v.ub for v in variables],
                [v.is_discrete() for v in variables],
                [v.name for v in variables],
                [row.name for row in rows],
            )
        )
        for name, variable in zip(self.names, variables, strict=True):
            if variable.vartype.is_semi_type():
                raise unsupported_variable(name, variable.vartype.short_name)

    def _entries(self, row: Any) -> tuple[list[int], list[float]]:
        columns, factors = [], []
        for sign, side in _sides(row):
            for variable, factor in side.iter_terms():
                columns.append(self._places[id(variable)])
                factors.append(sign * factor)
        return columns, factors

    def terms(self, expression: Any) -> Terms:
        if isinstance(expression, DecisionKPI):
            expression = expression.to_expr()
        if isinstance(expression, QuadExpr):
            if expression.has_quadratic_term():
                raise nonlinear(", but quadratic")
            expression = expression.linear_part
        if _is_pending(expression):
            raise nonlinear(f", but of the kind {type(expression).__name__}")
        if not isinstance(expression, LinearOperand) or isinstance(expression, LinearConstraint):
            raise not_an_expression(expression, "docplex")
        pairs = list(expression.iter_terms())
        columns = [self.columns(variable) for variable, _ in pairs]
        return columns, [factor for _, factor in pairs], expression.get_constant()

    def columns(self, variable: Any) -> int | None:
        column = self._places.get(id(variable))
        if column is None and isinstance(variable, Var):
            raise foreign(variable.lp_name)
        return column

    def values(self) -> Vector:
        values = self.solution(self._model.solution)
        return self.no_values() if values is None else values

    def solution(self, holder: Any) -> Vector | None:
        if not isinstance(holder, SolveSolution):
            return None
        if holder.model is not self._model:
            raise InputError(f"The solution is of another model, '{holder.model.name}'.")
        return np.array(holder.get_values(self._variables), dtype=float)


def _sides(row: Any) -> Iterator[tuple[int, Any]]:
    if isinstance(row, RangeConstraint):
        yield 1, row.expr
    else:
        yield from ((1, row.left_expr), (-1, row.right_expr))


def _limits(row: Any) -> tuple[float, float]:
    constant = sum(sign * side.get_constant() for sign, side in _sides(row))
    if isinstance(row, RangeConstraint):
        return row.lb - constant, row.ub - constant
    sense = row.sense.name
    return -np.inf if sense == "LE" else -constant, np.inf if sense == "GE" else -constant


def _is_pending(expression: Any) -> bool:
    """Reading a function such as `max` for the first time adds its constraints to the model."""
    return isinstance(expression, _FunctionalExpr) and not expression._is_resolved()


def _check_complete(model: Any, rows: list[Any]) -> None:
    """Refuse a model whose feasible decisions are not just those that keep its linear rows."""
    for place, row in enumerate(rows):
        if not isinstance(row, LinearConstraint | RangeConstraint):
            raise unsupported(row.name or f"#{place}", f"of the kind {type(row).__name__}")
        for _, side in _sides(row):
            if _is_pending(side):
                raise unsupported(row.name or f"#{place}", f"of the kind {type(side).__name__}")
    for group in model.iter_sos():
        raise unsupported(group.name or "SOS", "a special ordered set (SOS), or comes from abs")
    if (engine := model.get_cplex(do_raise=False)) is not None:
        _check_engine(model, engine)


def _check_engine(model: Any, engine: Any) -> None:
    """Callbacks, and what was added to the `Cplex` object itself, do not show in the model."""
    kinds = {kind.__name__ for one in engine._env._callbacks for kind in type(one).__mro__}
    if getattr(engine, "_genericcallback", None) is not None:
        raise unsupported("set_callback", "a callback that may reject decisions")
    for kind in sorted(kinds & _RESTRICTING):
        raise unsupported(kind, "a callback that may reject decisions")
    others = engine.SOS, engine.indicator_constraints, engine.quadratic_constraints
    if engine.linear_constraints.get_num() > model.number_of_constraints or any(
        kind.get_num() for kind in (*others, engine.pwl_constraints)
    ):
        raise InputError(
            "The model's Cplex object has constraints that the model lacks. "
            "Add them through docplex."
        )


read = DocplexAdapter
