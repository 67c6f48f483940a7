"""CVXPY's `Problem`, through its extraction of affine coefficients."""

from collections.abc import Iterator, Mapping, Sequence
from math import prod
from operator import is_
from typing import Any

import cvxpy as cp
import numpy as np
from cvxpy.atoms.atom import Atom
from cvxpy.reductions.eval_params import replace_params_with_consts
from cvxpy.reductions.inverse_data import InverseData
from cvxpy.reductions.matrix_stuffing import extract_mip_idx
from cvxpy.utilities.coeff_extractor import CoeffExtractor
from scipy.sparse import coo_array, csr_array, eye_array, kron

from obverse.core.arrays import Mask, Vector
from obverse.core.errors import InputError
from obverse.modelling.adapter import (
    foreign,
    nonlinear,
    not_an_expression,
    unsupported,
    unsupported_variable,
)
from obverse.modelling.linear import IF_IT_BELONGS, LinearAdapter, Matrices, Terms, row_limits
from obverse.modelling.registry import check_model

# How each kind of linear constraint compares its expression with 0.
_SENSES = {"Equality": "=", "Zero": "=", "Inequality": "<", "NonPos": "<", "NonNeg": ">"}
_UNDERSTOOD = {"nonneg", "nonpos", "pos", "neg", "boolean", "integer", "bounds"}
# These are finite only on a set that they do not state.
_HIDDEN_DOMAINS = {"PartialProblem", "SuppFuncAtom", "perspective"}
# A running total of n terms is written out, in n * n / 2 coefficients.
_LONGEST_CUMSUM = 5_000


class CvxpyAdapter(LinearAdapter):
    def __init__(self, model: Any, features: Mapping[str, Any]) -> None:
        check_model(model, cp.Problem, "a Problem")
        self.sense = "max" if isinstance(model.objective, cp.Maximize) else "min"
        self._variables = variables = _variables(model, features)
        listing = cp.Problem(cp.Minimize(0), [variable == 0 for variable in variables])
        layout = InverseData(listing)
        self._extractor = CoeffExtractor(layout, None)
        self._starts, self._count = layout.var_offsets, layout.x_length
        self.read_features(features)
        self.read_objective(model.objective.expr)
        rows, senses, names = [], list[str](), list[str]()
        for name, constraint in _constraints(model):
            kind = type(constraint).__name__
            if kind not in _SENSES:
                raise unsupported(name, f"of the kind {kind}")
            try:
                rows.append(_affine(constraint.expr))
            except InputError as error:
                raise InputError(f"Constraint '{name}': {error}") from None
            senses += _SENSES[kind] * constraint.size
            names += _entries(name, constraint.shape)
        A, constants = self._coefficients(rows)
        limits = np.hstack([np.empty((2, 0)), *map(_bounds, variables)])
        boolean, integer = (_marked(variables, kind) for kind in ("boolean", "integer"))
        limits[0, boolean] = np.maximum(limits[0, boolean], 0)
        limits[1, boolean] = np.minimum(limits[1, boolean], 1)
        self.hold(
            Matrices(
                A,
                *row_limits(senses, -constants, "<", ">"),
                limits[0],
                limits[1],
                boolean | integer,
                [name for v in variables for name in _entries(v.name(), v.shape)],
                names,
            )
        )

    def terms(self, expression: Any) -> Terms:
        if not isinstance(expression, cp.Expression):
            raise not_an_expression(expression, "CVXPY")
        if expression.size != 1:
            raise InputError(
                f"It has the shape {expression.shape}, and a feature is one number. Use cp.sum()."
            )
        row, constant = self._coefficients([_affine(expression)])
        return row.indices, row.data, float(constant[0])

    def _coefficients(self, expressions: Sequence[Any]) -> tuple[Any, Vector]:
        """Return A and b such that the expressions' entries, column by column, are A x + b."""
        height = sum(expression.size for expression in expressions)
        if not height:
            return csr_array((0, self._count)), np.empty(0)
        flat = coo_array(self._extractor.affine(list(expressions)))
        columns, rows = np.divmod(flat.row, height)
        whole = csr_array((flat.data, (rows, columns)), shape=(height, self._count + 1))
        return whole[:, :-1], whole[:, [-1]].toarray().ravel()

    def values(self) -> Vector:
        values = np.full(self._count, np.nan)
        for variable in self._variables:
            if variable.value is not None:
                values[self.columns(variable)] = variable.value
        return values

    def columns(self, variable: Any) -> Any:
        if isinstance(variable, cp.Variable):
            if variable.id not in self._starts:
                raise foreign(variable.name())
            entries = np.arange(variable.size).reshape(variable.shape, order="F")
            return self._starts[variable.id] + entries
        if type(variable).__name__ in ("index", "special_index"):
            whole = self.columns(variable.args[0])
            return None if whole is None else np.reshape(variable.numeric([whole]), variable.shape)
        return None


def _constraints(model: Any) -> Iterator[tuple[str, Any]]:
    for place, constraint in enumerate(model.constraints):
        yield getattr(constraint, "label", None) or f"constraints[{place}]", constraint
    yield from _implied(model.objective.expr)


def _implied(node: Any) -> Iterator[tuple[str, Any]]:
    """Yield the constraints that a part of the objective imposes by being infinite elsewhere."""
    if not node.args or not node.variables():
        return
    kind = type(node).__name__
    name = f"{kind} in the objective"
    if kind in _HIDDEN_DOMAINS:
        raise unsupported(name, "an implied one")
    if kind == "indicator":
        yield from ((name, constraint) for constraint in node.args)
        return
    for constraint in node._domain() if isinstance(node, Atom) else ():
        is_vacuous = type(constraint).__name__ == "Inequality" and constraint.expr.is_nonpos()
        if not is_vacuous:
            yield name, constraint
    for part in node.args:
        yield from _implied(part)


def _variables(model: Any, features: Mapping[str, Any]) -> list[Any]:
    """Variables have no owner. Take those of the features that show no sign of another model."""
    own = model.variables()
    found = {variable.id: variable for variable in own}
    names = {variable.name() for variable in own}
    has_values = any(variable.value is not None for variable in own)
    for name, feature in features.items():
        for variable in feature.variables() if isinstance(feature, cp.Expression) else ():
            solved_apart = model.status is not None or (variable.value is not None) > has_values
            if variable.id not in found and (variable.name() in names or solved_apart):
                raise InputError(f"Feature '{name}': {foreign(variable.name(), IF_IT_BELONGS)}")
            found[variable.id] = variable
    for variable in found.values():
        for attribute, setting in variable.attributes.items():
            if attribute not in _UNDERSTOOD and setting is not False and setting is not None:
                raise unsupported_variable(variable.name(), f"marked as {attribute}")
    return list(found.values())


def _affine(expression: Any) -> Any:
    """Return an expression with its parameters at their current values."""
    for parameter in expression.parameters():
        if parameter.value is None:
            raise InputError(f"Parameter '{parameter.name()}' has no value.")
    expression = replace_params_with_consts(expression)
    if expression.is_complex() or not expression.is_affine():
        raise nonlinear()
    return _extractable(expression)


def _extractable(node: Any) -> Any:
    """Write out `cumsum`, which CVXPY itself would state with variables that the user lacks."""
    if not node.args or node.is_constant():
        return node
    parts = list(map(_extractable, node.args))
    if type(node).__name__ == "cumsum":
        shape, axis = ((node.size,), 0) if node.axis is None else (node.shape or (1,), node.axis)
        if shape[axis] > _LONGEST_CUMSUM:
            raise InputError(
                f"Its cumsum has over {_LONGEST_CUMSUM:,} terms. Give the totals a variable."
            )
        within = kron(csr_array(np.tri(shape[axis])), eye_array(prod(shape[:axis])), "csr")
        totals = kron(eye_array(node.size // within.shape[0]), within, "csr")
        entries = cp.vec(parts[0], order="C" if node.axis is None else "F")
        return cp.reshape(totals @ entries, node.shape, order="F")
    if getattr(type(node), "graph_implementation", None) is Atom.graph_implementation:
        raise InputError(f"It uses {type(node).__name__}, which is not supported.")
    return node if all(map(is_, parts, node.args, strict=True)) else node.copy(parts)


def _marked(variables: Sequence[Any], kind: str) -> Mask:
    """Return which columns are "boolean", or which are "integer"."""
    masks = [np.full(variable.size, variable.attributes[kind] is True) for variable in variables]
    for variable, mask in zip(variables, masks, strict=True):
        # CVXPY's own listing is slow, and needed only where just some entries are marked.
        if not isinstance(variable.attributes[kind], bool):
            mask[np.array(extract_mip_idx([variable])[kind == "integer"], dtype=np.intp)] = True
    return np.concatenate([np.empty(0, dtype=bool), *masks])


def _bounds(variable: Any) -> Any:
    given = variable.attributes["bounds"] or (-np.inf, np.inf)
    sides = [_affine(side).value if isinstance(side, cp.Expression) else side for side in given]
    lower, upper = (np.broadcast_to(side, variable.shape).ravel(order="F") for side in sides)
    return [
        np.maximum(lower, 0 if variable.is_nonneg() else -np.inf),
        np.minimum(upper, 0 if variable.is_nonpos() else np.inf),
    ]


def _entries(name: str, shape: tuple[int, ...]) -> list[str]:
    """Name each entry, with the first index changing fastest as it does in CVXPY's matrices."""
    if not shape:
        return [name]
    heads = [f"{name}[{index}" for index in range(shape[0])]
    for size in shape[1:]:
        heads = [f"{head},{index}" for index in range(size) for head in heads]
    return [head + "]" for head in heads]


read = CvxpyAdapter
