"""OR-Tools' CP-SAT models. Their values live in a `CpSolver`, which is given as the decision."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from ortools.sat import cp_model_pb2
from ortools.sat.python import cp_model, cp_model_helper

from obverse.core.arrays import Vector
from obverse.core.errors import InputError
from obverse.core.plan import Sense
from obverse.core.problem import Problem
from obverse.modelling.adapter import foreign, not_an_expression
from obverse.modelling.linear import LinearAdapter, Matrices, ModelMilp, Terms, sparse_rows
from obverse.modelling.registry import check_model
from obverse.modelling.tools.cpsat_problem import CpSatProblem

# The limits on how many of a constraint's literals are true.
_COUNTS = {"bool_or": (1, np.inf), "at_most_one": (-np.inf, 1), "exactly_one": (1, 1)}
# CP-SAT writes "no limit" as one of the ends of its 64-bit integers.
_UNLIMITED = 2.0**62


class CpSatAdapter(LinearAdapter):
    def __init__(self, model: Any, features: Mapping[str, Any]) -> None:
        check_model(model, cp_model.CpModel, "a CpModel")
        self._owner, self._copy = model.proto, _limiting_the_objective(model)
        self._proto = proto = _exported(self._copy)
        maximises = proto.objective.scaling_factor < 0 or proto.floating_point_objective.maximize
        self.sense = "max" if maximises else "min"
        domains = [variable.domain[:] for variable in proto.variables]
        self._count = len(domains)
        self.read_features(features)
        whole, real = proto.objective, proto.floating_point_objective
        scaled = np.array(whole.coeffs[:], float) * (whole.scaling_factor or 1.0)
        places = np.array([*whole.vars, *real.vars], np.intp)
        # A reference below 0 is to the variable's negative.
        signed = np.where(places < 0, -1, 1) * np.append(scaled, real.coeffs[:])
        self.objective = np.where(places < 0, ~places, places), signed, 0.0
        columns: list[int] = []
        factors: list[int] = []
        lengths, limits, names = [], [], []
        for index, constraint in enumerate(proto.constraints):
            if (row := _as_row(constraint)) is not None:
                columns += row[0]
                factors += row[1]
                lengths.append(len(row[0]))
                limits.append(row[2:])
                names.append(constraint.name or f"#{index}")
        self._is_linear = (
            len(names) == len(proto.constraints)
            and not proto.assumptions
            and all(len(domain) == 2 for domain in domains)
        )
        places = np.fromiter(columns, np.intp)
        is_plain = self._is_linear and places.min(initial=0) >= 0
        if not is_plain and (fault := model.validate()):
            raise InputError(f"CP-SAT refuses the model: {fault}")
        sides = np.array(limits, dtype=float).reshape(-1, 2)
        sides = np.where(np.abs(sides) >= _UNLIMITED, np.copysign(np.inf, sides), sides)
        if places.max(initial=-1) >= self._count:
            raise foreign(f"#{places.max()}")
        self.hold(
            Matrices(
                sparse_rows(places, np.fromiter(factors, np.int64), lengths, self._count),
                sides[:, 0],
                sides[:, 1],
                [domain[0] for domain in domains],
                [domain[-1] for domain in domains],
                np.ones(self._count, bool),
                [variable.name for variable in proto.variables],
                names,
            )
        )

    def problem(self, sense: Sense) -> Problem:
        linear = ModelMilp(self, sense)
        if self._is_linear:
            return linear
        linear.adapter = self
        self._copy.clear_objective()
        self._copy.clear_hints()
        labels = [_label(*numbered) for numbered in enumerate(self._proto.constraints)]
        return CpSatProblem(linear, str(self._copy.proto), labels)

    def terms(self, expression: Any) -> Terms:
        if not isinstance(expression, cp_model.LinearExpr):
            raise not_an_expression(expression, "CP-SAT")
        flat = cp_model_helper.FlatFloatExpr(expression)
        return [self.columns(variable) for variable in flat.vars], flat.coeffs, flat.offset

    def columns(self, variable: Any) -> int | None:
        if not isinstance(variable, cp_model.IntVar):
            return None
        if variable.model_proto is not self._owner or variable.index >= self._count:
            raise foreign(str(variable))
        return int(variable.index)

    def members(self, variable: Any) -> Mapping[Any, Any] | None:
        # new_int_var_series makes a pandas Series.
        return dict(variable.items()) if hasattr(variable, "items") else None

    def solution(self, holder: Any) -> Vector | None:
        if not isinstance(holder, cp_model.CpSolver):
            return None
        try:
            response = holder.response_proto
        except RuntimeError:
            raise InputError("The CpSolver has no values yet. Solve the model with it.") from None
        if not (values := list(response.solution)):
            status = response.status.name
            raise InputError(f"The CpSolver has no values, since its solve ended as {status}.")
        return np.array(values, dtype=float)


read = CpSatAdapter


def _limiting_the_objective(model: Any) -> Any:
    """Return a copy in which the objective's domain, if it has one, is a constraint."""
    limited = cp_model.CpModel()
    limited.proto.copy_from(model.proto)
    # Merely asking for an objective would give the model one.
    if limited.proto.has_objective() and (domain := list(limited.proto.objective.domain)):
        objective, constraint = limited.proto.objective, limited.proto.constraints.add()
        constraint.name = "the objective's domain"
        constraint.linear.domain.extend(domain)
        for place, factor in zip(objective.vars, objective.coeffs, strict=True):
            constraint.linear.vars.append(max(place, ~place))
            constraint.linear.coeffs.append(factor if place >= 0 else -factor)
    return limited


def _exported(model: Any) -> Any:
    """Return a copy as a protocol buffer, which is far quicker to read than the model's own."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "model.pb")
        model.export_to_file(str(path))
        return cp_model_pb2.CpModelProto.FromString(path.read_bytes())


def _as_row(constraint: Any) -> tuple[list[int], list[int], float, float] | None:
    """Return a constraint's columns, coefficients and limits, if it is one linear row."""
    kind = constraint.WhichOneof("constraint")
    if constraint.enforcement_literal:
        return None
    if kind == "linear":
        row = constraint.linear
        ends = row.domain[:]
        return (row.vars[:], row.coeffs[:], *ends) if len(ends) == 2 else None
    if kind not in _COUNTS and kind != "bool_and":
        return None
    literals = getattr(constraint, kind).literals[:]
    low, high = _COUNTS.get(kind, (len(literals), np.inf))
    # The literal ~j is 1 - x[j].
    signs = [1 if literal >= 0 else -1 for literal in literals]
    negated = signs.count(-1)
    return [max(literal, ~literal) for literal in literals], signs, low - negated, high - negated


def _label(index: int, constraint: Any) -> str:
    name = constraint.name or f"#{index}"
    return f"the {constraint.WhichOneof('constraint')} constraint '{name}'"
