"""gurobipy's models, of single variables or of the matrix kind."""

from collections.abc import Mapping
from contextlib import redirect_stdout
from io import StringIO
from typing import Any

import gurobipy as gp
import numpy as np
from scipy.sparse import csr_array

from obverse.core.arrays import Vector
from obverse.core.errors import InputError
from obverse.core.plan import Sense
from obverse.core.problem import Problem
from obverse.modelling.adapter import foreign, nonlinear, not_an_expression
from obverse.modelling.linear import LinearAdapter, Matrices, ModelMilp, Terms, row_limits
from obverse.modelling.registry import check_model
from obverse.modelling.tools.gurobi_problem import GurobiProblem, other_constraints


class GurobiAdapter(LinearAdapter):
    def __init__(self, model: Any, features: Mapping[str, Any]) -> None:
        check_model(model, gp.Model, "a gurobipy Model")
        _check_complete(model)
        self._model, self._variables = model, model.getVars()
        self.sense = "max" if model.ModelSense == gp.GRB.MAXIMIZE else "min"
        self.read_features(features)
        if model.NumObj <= 1 and not (model.IsQP or model.NumPWLObjVars):
            self.objective = range(len(self._variables)), model.getAttr("Obj"), 0.0
        kinds = np.array(model.getAttr("VType"), dtype="U1")
        lower, upper = np.array(model.getAttr("LB")), np.array(model.getAttr("UB"))
        binary, self._semi = kinds == "B", np.isin(kinds, ("S", "N"))
        lower[binary], upper[binary] = lower[binary].clip(min=0), upper[binary].clip(max=1)
        lower[self._semi] = lower[self._semi].clip(max=0)
        upper[self._semi] = upper[self._semi].clip(min=0)
        self.hold(
            Matrices(
                csr_array(model.getA()),
                *row_limits(model.getAttr("Sense"), model.getAttr("RHS"), "<", ">"),
                lower,
                upper,
                np.isin(kinds, ("B", "I", "N")),
                model.getAttr("VarName"),
                model.getAttr("ConstrName"),
            )
        )

    def problem(self, sense: Sense) -> Problem:
        linear = ModelMilp(self, sense)
        if not (self._semi.any() or other_constraints(self._model)):
            return linear
        linear.adapter = self
        return GurobiProblem(linear, self._model)

    def terms(self, expression: Any) -> Terms:
        if isinstance(expression, gp.MVar | gp.MLinExpr | gp.MQuadExpr):
            if expression.size != 1:
                raise InputError(f"It must be one number, not of shape {expression.shape}. Sum it.")
            expression = expression.item()
        if isinstance(expression, gp.QuadExpr) and not expression.size():
            expression = expression.getLinExpr()
        if isinstance(expression, gp.Var):
            return [self.columns(expression)], [1.0], 0.0
        if isinstance(expression, gp.QuadExpr | gp.NLExpr | gp.MNLExpr | gp.GenExpr):
            raise nonlinear(". Constrain a new variable to equal it, and give that variable")
        if not isinstance(expression, gp.LinExpr):
            raise not_an_expression(expression, "gurobipy")
        places = range(expression.size())
        columns = list(map(self._column, map(expression.getVar, places)))
        return columns, list(map(expression.getCoeff, places)), expression.getConstant()

    def columns(self, variable: Any) -> Any:
        if isinstance(variable, gp.MVar):
            members = variable.reshape(-1).tolist()
            return np.array(list(map(self._column, members)), np.intp).reshape(variable.shape)
        return self._column(variable) if isinstance(variable, gp.Var) else None

    def _column(self, variable: Any) -> int:
        index: int = variable.index
        if 0 <= index < len(self._variables) and variable.sameAs(self._variables[index]):
            return index
        try:
            name = variable.VarName
        except gp.GurobiError, AttributeError:
            name = "(removed, or not yet updated)"
        raise foreign(name)

    def values(self) -> Vector:
        if not self._model.SolCount:
            return self.no_values()
        return np.array(self._model.getAttr("X"))

    def completed(self, values: Vector) -> Vector:
        """Also work out the slack that Gurobi adds for each range, which users never see."""
        values, model = super().completed(values), self.matrices
        rows = {f"Rg{name}": row for row, name in enumerate(model.row_names)}
        activity = model.A @ np.where(np.isnan(values), self.defaults(), values)
        for column in np.flatnonzero(np.isnan(values)).tolist():
            row = rows.get(self.names[column])
            if row is not None and (factor := model.A[row, column]):
                slack = (model.row_upper[row] - activity[row]) / factor + self.defaults()[column]
                values[column] = np.clip(slack, model.lower[column], model.upper[column])
        return values


read = GurobiAdapter


def _check_complete(model: Any) -> None:
    """Refuse a model with constraints that cannot be read from it."""
    if _has_pending_changes(model):
        raise InputError("The model has pending changes. Call model.update() or solve it first.")
    if model.Params.LazyConstraints:
        raise InputError(
            "The model sets LazyConstraints, and a callback's constraints cannot be read. "
            "Add them to the model and unset it, or wrap your solve in an Oracle."
        )
    if model.NumScenarios:
        raise InputError("The model has scenarios. Give each one's singleScenarioModel().")


def _has_pending_changes(model: Any) -> bool:
    """Gurobi tells this only in its log, on making a copy. An update would erase the solution."""
    parameters = model.Params
    output, console = parameters.OutputFlag, parameters.LogToConsole
    with redirect_stdout(StringIO()) as log:
        try:
            parameters.OutputFlag = parameters.LogToConsole = 1
            model.copy().dispose()
        finally:
            parameters.OutputFlag, parameters.LogToConsole = output, console
    return "pending changes" in log.getvalue()
