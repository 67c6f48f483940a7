"""PySCIPOpt's `Model`. Its original problem is read, whatever presolving has made of it."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
import pyscipopt as scip

from obverse.core.arrays import Vector
from obverse.core.errors import InputError
from obverse.modelling.adapter import foreign, nonlinear, not_an_expression, unsupported
from obverse.modelling.linear import LinearAdapter, Matrices, Terms, stacked_rows
from obverse.modelling.registry import check_model

# The plugins that can change which decisions are feasible, by the group of their parameters.
_PLUGINS = {
    "constraints": "a constraint handler",
    "pricers": "a pricer",
    "propagating": "a propagator",
    "presolving": "a presolver",
    "benders": "a Benders decomposition",
}


class ScipAdapter(LinearAdapter):
    def __init__(self, model: Any, features: Mapping[str, Any]) -> None:
        check_model(model, scip.Model, "a pyscipopt.Model")
        if _is_freed(model):
            raise InputError("The model has been freed. Observe it before that.")
        rows = model.getConss(transformed=False)
        _check_complete(model, rows)
        self._model = model
        self.sense = "max" if model.getObjectiveSense() == "maximize" else "min"
        # SCIP lists them by type, and not in the order in which they were made.
        self._variables = variables = sorted(model.getVars(), key=scip.Variable.getIndex)
        self._places = {variable.ptr(): column for column, variable in enumerate(variables)}
        self.read_features(features)
        self.objective = range(len(variables)), [v.getObj() for v in variables], 0.0
        self.hold(
            Matrices(
                stacked_rows(map(self._entries, rows), len(variables)),
                list(map(model.getLhs, rows)),
                list(map(model.getRhs, rows)),
                [v.getLbOriginal() for v in variables],
                [v.getUbOriginal() for v in variables],
                [v.isIntegral() for v in variables],
                [v.name for v in variables],
                [row.name for row in rows],
            )
        )

    def _entries(self, row: Any) -> tuple[list[int], list[float]]:
        try:
            columns = [self._places[v.ptr()] for v in self._model.getConsVars(row)]
        except KeyError:
            raise unsupported(row.name, "on a negated or removed variable") from None
        return columns, self._model.getConsVals(row)

    def terms(self, expression: Any) -> Terms:
        if isinstance(expression, scip.scip.GenExpr):
            raise nonlinear()
        if not isinstance(expression, scip.Expr):
            raise not_an_expression(expression, "PySCIPOpt")
        columns, factors, constant = [], [], 0.0
        for term, factor in expression.terms.items():
            match term.vartuple:
                case ():
                    constant += factor
                case (variable,):
                    columns.append(self.columns(variable))
                    factors.append(factor)
                case (variable, *_) if factor:
                    raise nonlinear(f" in '{_name(variable)}'")
        return columns, factors, constant

    def columns(self, variable: Any) -> int | None:
        if not isinstance(variable, scip.Variable):
            return None
        if (column := self._places.get(variable.ptr())) is None:
            raise foreign(_name(variable))
        return column

    def values(self) -> Vector:
        model = self._model
        # Before a solve, its solutions are only starts, or are left from before a change.
        is_solved = model.getStage() > scip.SCIP_STAGE.PROBLEM and model.getNSols()
        if not is_solved or model.getStatus() == "unbounded":
            return self.no_values()
        best = model.getBestSol()
        return np.array([best[variable] for variable in self._variables])

    def solution(self, holder: Any) -> Vector | None:
        if isinstance(holder, scip.scip.Solution):
            # It does not say whose it is, and reading another model's ends the process.
            raise InputError(
                "Give a Solution's values as (variable, value) pairs, or no decision for the best."
            )
        return None


def _is_freed(model: Any) -> bool:
    try:
        model.to_ptr(give_ownership=False)
    except ValueError:
        return True
    return bool(model.getStage() == scip.SCIP_STAGE.INIT)


def _check_complete(model: Any, rows: list[Any]) -> None:
    """Refuse a model whose feasible decisions are not just those that keep its linear rows."""
    for row in rows:
        if not row.isLinearType():
            raise unsupported(row.name, f"of the kind {row.getConshdlrName()}")
    for row in rows:
        if row.isModifiable() or row.isLocal() or not row.isChecked():
            raise InputError(
                f"Constraint '{row.name}' is modifiable, local or unchecked, so it need not hold "
                "as it is written. Add it with the default flags, or leave it out."
            )
    for kind, name in sorted(_plugins(model) - _default_plugins()):
        raise InputError(
            f"The model has {kind}, '{name}', whose effect on the decisions cannot be read. "
            "State that with linear constraints, or wrap your solve in an Oracle."
        )
    if model.isReoptEnabled() and model.getStage() > scip.SCIP_STAGE.PROBLEM:
        raise InputError(
            "The model is reoptimised, so constraints added between its solves cannot be read. "
            "Build it without enableReoptimization."
        )
    if not model.isInfinity(abs(model.getObjlimit())):
        raise InputError(
            "The model has a limit on its objective, which means nothing under other weights. "
            "Leave out setObjlimit, or add the limit as a constraint."
        )


def _plugins(model: Any) -> set[tuple[str, str]]:
    """PySCIPOpt does not list a model's plugins, but each one adds parameters in its own name."""
    parameters = model.getParams()
    paths = (name.split("/") for name in parameters)
    found = {(_PLUGINS[path[0]], path[1]) for path in paths if path[0] in _PLUGINS and path[2:]}
    # The default decomposition is in every model, and only has to be switched on.
    if parameters.get("constraints/benders/active"):
        found.add((_PLUGINS["benders"], "initBendersDefault"))
    return found


@cache
def _default_plugins() -> set[tuple[str, str]]:
    return _plugins(scip.Model())


def _name(variable: Any) -> str:
    return variable.name if variable.ptr() else "(removed)"


read = ScipAdapter
