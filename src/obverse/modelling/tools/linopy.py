"""linopy's `Model`, through its `matrices`."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import compress, product
from typing import Any

import linopy
import numpy as np
import xarray
from linopy.expressions import ScalarLinearExpression
from linopy.variables import ScalarVariable
from scipy.sparse import csr_array

from obverse.core.arrays import Mask, Vector
from obverse.core.errors import InputError
from obverse.modelling.adapter import (
    foreign,
    nonlinear,
    not_an_expression,
    unsupported,
    unsupported_variable,
)
from obverse.modelling.linear import LinearAdapter, Matrices, Terms, row_limits
from obverse.modelling.registry import check_model


class LinopyAdapter(LinearAdapter):
    def __init__(self, model: Any, features: Mapping[str, Any]) -> None:
        check_model(model, linopy.Model, "a Model")
        for name in model.variables.sos:
            raise unsupported(name, "a special ordered set (SOS)")
        for name in model.variables.semi_continuous:
            raise unsupported_variable(name, "semi-continuous")
        for name in model.constraints.indicator:
            raise unsupported(name, "an indicator")
        self._model = model
        self.sense = "max" if model.objective.sense == "max" else "min"
        export = model.matrices
        # The export leaves a list of the rows behind, and a solve that drops some would trip on it.
        model.constraints.label_index.invalidate()
        count = len(export.vlabels)
        # The last place is for the label -1, of a masked entry, and for any that is too high.
        self._places = np.full(export.vlabels.max(initial=-1) + 2, -1)
        self._places[export.vlabels] = np.arange(count)
        self.read_features(features)
        self.read_objective(model.objective.expression)
        # The export is in the solver's units.
        scale = export.var_scaling
        A = csr_array((0, count) if export.A is None else export.A)
        A = csr_array((A.data * scale[A.indices], A.indices, A.indptr), shape=A.shape)
        families = [(name, rows, *_row_masks(rows)) for name, rows in model.constraints.items()]
        kept = np.concatenate(
            [np.empty(0, bool), *(solved[exported] for _, _, exported, solved in families)]
        )
        self.hold(
            Matrices(
                A[kept],
                *row_limits(export.sense[kept], export.b[kept], "<", ">"),
                export.lb / scale,
                export.ub / scale,
                export.vtypes != "C",
                _names((name, v, v.labels.values >= 0) for name, v in model.variables.items()),
                _names((name, rows, solved) for name, rows, _, solved in families),
            )
        )

    def terms(self, expression: Any) -> Terms:
        if isinstance(expression, linopy.QuadraticExpression):
            raise nonlinear(", but quadratic")
        if isinstance(expression, linopy.Variable | ScalarVariable | ScalarLinearExpression):
            expression = expression.to_linexpr()
        if not isinstance(expression, linopy.LinearExpression):
            raise not_an_expression(expression, "linopy")
        if expression.const.size != 1:
            dimensions = ", ".join(map(str, expression.const.dims))
            raise InputError(
                f"It varies over {dimensions}, and a feature is one number. Use .sum()."
            )
        labels, factors = expression.vars.values.ravel(), expression.coeffs.values.ravel()
        present = (labels >= 0) & ~np.isnan(factors)
        columns = self._placed(labels[present], expression.model)
        return columns, factors[present], float(expression.const.fillna(0).item())

    def _placed(self, labels: Any, owner: Any) -> Any:
        labels = np.asarray(labels)
        columns = self._places[np.minimum(labels, len(self._places) - 1)]
        for label in labels[(labels >= 0) & ((columns < 0) | (owner is not self._model))]:
            names = (
                name for name, known in owner.variables.items() if label in known.labels.values
            )
            raise foreign(next(names, f"label {label}"))
        return columns

    def values(self) -> Vector:
        values = np.full(len(self.names), np.nan)
        for _, variable in self._model.variables.items():
            if "solution" in variable.data:
                columns = self.columns(variable)
                solution = self.aligned(variable, variable.data["solution"])
                values[columns[columns >= 0]] = solution[columns >= 0]
        return values

    def columns(self, variable: Any) -> Any:
        if isinstance(variable, ScalarVariable):
            return self._placed(variable.label, variable.model)
        if isinstance(variable, linopy.Variable):
            return np.asarray(self._placed(variable.labels.values, variable.model))
        return None

    def aligned(self, variable: Any, values: Any) -> Any:
        if not isinstance(variable, linopy.Variable) or not hasattr(values, "ndim"):
            return values
        labels = variable.labels
        try:
            if hasattr(values, "axes") and values.ndim == labels.ndim:
                # A pandas axis with no name is the variable's dimension in the same place.
                dims = [
                    axis.name or dim for axis, dim in zip(values.axes, labels.dims, strict=True)
                ]
                values = xarray.DataArray(values, dims=dims)
            if isinstance(values, xarray.DataArray):
                return (
                    values.reindex_like(labels)
                    .broadcast_like(labels)
                    .transpose(*labels.dims)
                    .values
                )
        except ValueError as error:
            raise InputError(f"The values for '{variable.name}' do not fit it: {error}") from None
        return values

    def labelled(self, variable: Any, values: Vector) -> Any:
        if not isinstance(variable, linopy.Variable):
            return values
        labels = variable.labels
        return xarray.DataArray(values, labels.coords, labels.dims, variable.name)

    @classmethod
    def weighted_sum(cls, terms: Sequence[tuple[float, Any]]) -> Any:
        """linopy refuses an objective with a constant, which changes no decision anyway."""
        parts = [w * f.to_linexpr() if hasattr(f, "to_linexpr") else w * f for w, f in terms]
        linear = [part.sum() for part in parts if isinstance(part, linopy.LinearExpression)]
        return linopy.merge(linear).reset_const()


def _row_masks(rows: Any) -> tuple[Mask, Mask]:
    """Return which of a family's rows are exported, and which of those a solve would keep.

    A row that a mask or a shift leaves with no variables is neither. One whose coefficients are all
    0 is exported, but a solve drops it unless it is frozen.
    """
    exported = np.isin(rows.labels.values, rows.active_labels())
    if not isinstance(rows, linopy.Constraint):
        return exported, exported
    has_terms = ((rows.vars >= 0) & (abs(rows.coeffs) > 0)).any(rows.term_dim)
    return exported, exported & has_terms.transpose(*rows.labels.dims).values


def _names(families: Iterable[tuple[str, Any, Any]]) -> list[str]:
    """Name the marked entries of each family by their coordinates."""
    names: list[str] = []
    for name, family, marked in families:
        labels = family.labels
        axes = [list(map(str, labels.get_index(dim).tolist())) for dim in labels.dims]
        kept = compress(product(*axes), marked.ravel().tolist())
        names += [f"{name}[{','.join(index)}]" if index else name for index in kept]
    return names


read = LinopyAdapter
