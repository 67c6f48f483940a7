"""Pyomo's `ConcreteModel`, or one of its blocks, through Pyomo's standard representation."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyomo.environ as pyo
from pyomo.core.base.block import BlockData
from pyomo.core.base.component import ActiveComponent
from pyomo.core.base.var import VarData
from pyomo.repn import generate_standard_repn

from obverse.core.arrays import Vector
from obverse.core.errors import InputError
from obverse.core.plan import Sense
from obverse.modelling.adapter import foreign, nonlinear, not_an_expression, unsupported
from obverse.modelling.linear import LinearAdapter, Matrices, Terms, bounds, sparse_rows
from obverse.modelling.registry import check_model

# Any other component that can be active restricts the decisions in a way that rows do not show.
_UNDERSTOOD = (pyo.Block, pyo.Constraint, pyo.Objective, pyo.Suffix)
# Until a transformation adds the rows that define these, they look like free variables.
_UNDISCRETISED = ("DerivativeVar", "Integral")
# Solvers that read NL files take these suffixes as the numbers of special ordered sets.
_SOS_SUFFIXES = ("sosno", "sos")


class PyomoAdapter(LinearAdapter):
    def __init__(self, model: Any, features: Mapping[str, Any]) -> None:
        check_model(model, BlockData, "a ConcreteModel")
        if not model.is_constructed():
            raise InputError("The model is abstract. Give what its create_instance() returns.")
        if not model.active:
            raise InputError(f"Block '{model.name}' is deactivated, with all its constraints.")
        _check_components(model)
        self._root = model.model()
        objectives = list(model.component_data_objects(pyo.Objective, active=True))
        self._maximises = {objective.sense == pyo.maximize for objective in objectives}
        self._variables = list({id(v): v for v in model.component_data_objects(pyo.Var)}.values())
        self._places = {id(v): column for column, v in enumerate(self._variables)}
        columns: list[int] = []
        factors: list[float] = []
        lengths, lower, upper, names = [], [], [], []
        for row in model.component_data_objects(pyo.Constraint, active=True):
            try:
                low, body, high = row.to_bounded_expression(evaluate_bounds=True)
                places, coefficients, constant = self._linear(body)
            except ValueError as error:
                raise InputError(f"Constraint '{row.name}': {error}") from None
            columns += places
            factors += coefficients
            lengths.append(len(places))
            lower.append(-np.inf if low is None else low - constant)
            upper.append(np.inf if high is None else high - constant)
            names.append(row.name)
        self.read_features(features)
        self.read_objective(objectives[0].expr if len(objectives) == 1 else None)
        limits = [_limits(variable) for variable in self._variables]
        self.hold(
            Matrices(
                sparse_rows(columns, factors, lengths, len(limits)),
                lower,
                upper,
                bounds((low for low, _, _ in limits), -np.inf),
                bounds((high for _, high, _ in limits), np.inf),
                [whole for _, _, whole in limits],
                [variable.name for variable in self._variables],
                names,
            )
        )

    @property
    def sense(self) -> Sense:  # type: ignore[override]
        if len(self._maximises) > 1:
            raise InputError("The model's active objectives differ in sense, so give sense=.")
        return "max" if True in self._maximises else "min"

    def terms(self, expression: Any) -> Terms:
        if self.members(expression) is not None:
            raise InputError("It is indexed, and a feature is one number. Sum over its index.")
        if not (hasattr(expression, "is_numeric_type") and expression.is_numeric_type()):
            raise not_an_expression(expression, "Pyomo")
        try:
            return self._linear(expression)
        except ValueError as error:
            raise InputError(str(error)) from None

    def _linear(self, expression: Any) -> Terms:
        """Fixed variables and parameters count at their current values."""
        form = generate_standard_repn(expression, quadratic=False)
        if form.nonlinear_expr is not None:
            raise nonlinear(f" in '{form.nonlinear_vars[0].name}'" if form.nonlinear_vars else "")
        try:
            columns = list(map(self._places.__getitem__, map(id, form.linear_vars)))
        except KeyError:
            columns = list(map(self._adopted, form.linear_vars))
        return columns, form.linear_coefs, form.constant

    def _adopted(self, variable: Any) -> int:
        """A row may use a variable from elsewhere in the model, such as a disjunct's indicator."""
        if id(variable) not in self._places:
            if variable.model() is not self._root:
                raise foreign(variable.name)
            self._places[id(variable)] = len(self._variables)
            self._variables.append(variable)
        return self._places[id(variable)]

    def values(self) -> Vector:
        return np.array([variable.value for variable in self._variables], dtype=float)

    def members(self, variable: Any) -> Mapping[Any, Any] | None:
        if hasattr(variable, "is_indexed") and variable.is_indexed():
            return dict(variable.items())
        return super().members(variable)

    def columns(self, variable: Any) -> int | None:
        if not isinstance(variable, VarData):
            return None
        if id(variable) not in self._places:
            raise foreign(variable.name)
        return self._places[id(variable)]


def _check_components(model: Any) -> None:
    for block in model.block_data_objects(active=True):
        for component in block.component_objects(active=True, descend_into=False):
            kind = component.ctype
            if kind.__name__ in _UNDISCRETISED:
                raise InputError(
                    f"'{component.name}' is of the kind {kind.__name__}. Discretise the model."
                )
            # Even in the objective alone, it holds its arguments between its breakpoints.
            if type(component).__name__.endswith("PiecewiseLinearFunction"):
                raise unsupported(component.name, "a piecewise function, not yet transformed")
            if kind is pyo.Suffix and _marks_sos(component):
                raise unsupported(component.name, "a suffix for special ordered sets (SOS)")
            if isinstance(component, ActiveComponent) and kind not in _UNDERSTOOD:
                for part in component.values():
                    if part.active:
                        raise unsupported(part.name, f"of the kind {kind.__name__}")


def _marks_sos(suffix: Any) -> bool:
    return suffix.local_name in _SOS_SUFFIXES and suffix.export_enabled() and any(suffix.values())


def _limits(variable: Any) -> tuple[float | None, float | None, bool]:
    """Return a variable's bounds, and whether it is an integer."""
    if variable.fixed:
        if variable.value is None:
            raise InputError(f"Variable '{variable.name}' is fixed, but has no value.")
        return variable.value, variable.value, variable.is_integer() and variable.value % 1 == 0
    whole = variable.is_integer()
    if not (whole or variable.is_continuous()):
        raise InputError(
            f"Variable '{variable.name}' has the domain {variable.domain}, which is not supported. "
            "It must be a range of real or whole numbers."
        )
    return (*variable.bounds, whole)


read = PyomoAdapter
