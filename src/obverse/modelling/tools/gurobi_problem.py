"""Gurobi models with general, SOS or quadratic constraints, solved by Gurobi."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import gurobipy as gp
import numpy as np
from gurobipy import GRB

from obverse.core.arrays import Vector
from obverse.core.budget import Budget
from obverse.core.errors import InputError
from obverse.core.tolerances import COARSEST_PRECISION, FEASIBILITY, GUROBI_BOUND
from obverse.modelling.linear import ModelMilp
from obverse.modelling.native import NativeProblem, NativeResult, Request, broken
from obverse.problems.milp.objective import ScaledObjective
from obverse.problems.milp.points import MilpPlan, tidied
from obverse.runtime.watchdog import interrupting
from obverse.solvers.gurobi import environment

_PARAMETERS = {
    "Threads": 1,
    "MIPGap": 0,
    "MIPGapAbs": 0,
    "FeasibilityTol": 1e-9,
    "IntFeasTol": 1e-9,
    "BarQCPConvTol": 1e-9,
}
# Each kind beyond linear rows: its count, its list, and its attributes for a name and for an IIS.
_KINDS = {
    "general": ("NumGenConstrs", "getGenConstrs", "GenConstrName", "IISGenConstr"),
    "quadratic": ("NumQConstrs", "getQConstrs", "QCName", "IISQConstr"),
    "SOS": ("NumSOS", "getSOSs", None, "IISSOS"),
    "nonlinear": ("NumNLConstrs", "getNLConstrs", None, "IISNLConstr"),
}
# How far an unbounded solve is followed, in multiples of the largest value it starts from.
_FAR = 1e3


def other_constraints(model: Any) -> dict[str, list[str]]:
    """Return, by kind, the names of the constraints that are not linear rows."""
    return {
        kind: [
            (name and one.getAttr(name)) or f"#{index}"
            for index, one in enumerate(getattr(model, listing)())
        ]
        for kind, (count, listing, name, _) in _KINDS.items()
        if getattr(model, count, 0)
    }


class GurobiProblem(NativeProblem):
    solver = "gurobi"

    def __init__(self, linear: ModelMilp, model: Any) -> None:
        super().__init__(linear, _constraints_as_text(model))
        self._count, self._names = model.NumVars, other_constraints(model)

    def checked(self, plan: MilpPlan) -> MilpPlan:
        x, uncertainty = plan.decision[: self._count], plan.uncertainty[: self._count]
        with self._model() as model:
            variables = model.getVars()
            kinds, least = np.array(model.getAttr("VType")), np.array(model.getAttr("LB"))
            semi = np.isin(kinds, ("S", "N"))
            for j in np.flatnonzero(semi & (np.abs(x) > uncertainty) & (x < least - uncertainty)):
                name = self.linear.variable_names[j]
                raise broken(
                    f"a bound on '{name}' (has {x[j]:g}, needs 0 or at least {least[j]:g})"
                )
            whole = self.linear.integer[: self._count]
            model.setAttr("VType", variables, np.where(whole, "I", "C").tolist())
            # A decision is taken as it is if it can be, and else within its rounding.
            for reach, tolerance in ((0, 1e-9), (uncertainty, 1e-9), (uncertainty, FEASIBILITY)):
                model.Params.FeasibilityTol = tolerance
                self._confine(model, x - reach, x + reach)
                model.optimize()
                if model.SolCount:
                    near = self._point(model.getAttr("X"))
                    return MilpPlan(near, self.linear.features @ near, plan.uncertainty)
            raise broken(self._culprit(model))

    def _culprit(self, model: Any) -> str:
        model.computeIIS()
        for kind, names in self._names.items():
            _, listing, _, in_conflict = _KINDS[kind]
            for name, one in zip(names, getattr(model, listing)(), strict=True):
                if getattr(one, in_conflict, False):
                    return f"the {kind} constraint '{name}'"
        return "one of the constraints that are not linear"

    def search(self, request: Request, budget: Budget) -> NativeResult:
        objective = ScaledObjective(self.linear.terms, request.cost, request.precision)
        with self._model() as model:
            found = self._optimise(model, objective, request, budget)
            if found.status != "unbounded":
                return found
            start = request.start
            if start is None:
                nothing = ScaledObjective(self.linear.terms, 0 * request.cost, request.precision)
                found = self._optimise(model, nothing, request, budget)
                if (start := found.x) is None:
                    return NativeResult(
                        "infeasible" if found.status == "infeasible" else "unproved"
                    )
            # Gurobi gives no ray for these models, but a distant point refutes the weights too.
            reach = _FAR * (1 + np.abs(start).max())
            lower, upper = np.array(model.getAttr("LB")), np.array(model.getAttr("UB"))
            self._confine(
                model,
                np.where(np.isinf(self.linear.lower[: self._count]), -reach, lower),
                np.where(np.isinf(self.linear.upper[: self._count]), reach, upper),
            )
            far = self._optimise(model, objective, replace(request, enough=lambda _: False), budget)
        if far.x is None:
            return NativeResult("unproved", work=far.work)
        return NativeResult("unbounded", far.x, work=far.work, ray=(far.x - start) / reach)

    def _optimise(
        self, model: Any, objective: ScaledObjective, request: Request, budget: Budget
    ) -> NativeResult:
        if budget.is_over():
            return NativeResult("unproved")
        variables, costs = model.getVars(), objective.column_costs
        model.setAttr("Obj", variables, costs[: self._count].tolist())
        # Gurobi's bound is good only to a share of the objective, so make that near 0.
        offset = 0.0 if request.start is None else float(costs @ request.start)
        model.ObjCon, model.Params.WorkLimit = -offset, request.work_limit / 1e3
        if request.start is not None:
            model.setAttr("Start", variables, request.start[: self._count].tolist())
        enough: list[Vector] = []

        def watch(model: Any, where: int) -> None:
            if where != GRB.Callback.MIPSOL or enough:
                return
            if request.enough(x := self._point(model.cbGetSolution(variables))):
                enough.append(x)
                model.terminate()

        with interrupting(budget.is_over, model.terminate):
            model.optimize(watch)
        work = 1 + 1e3 * model.Work
        if enough:
            return NativeResult("unproved", enough[0], work=work)
        if model.Status in (GRB.UNBOUNDED, GRB.INF_OR_UNBD):
            return NativeResult("unbounded" if costs.any() else "infeasible", work=work)
        if not model.SolCount:
            return NativeResult(
                "infeasible" if model.Status == GRB.INFEASIBLE else "unproved", work=work
            )
        x, ended = self._point(model.getAttr("X")), model.Status == GRB.OPTIMAL
        bound = getattr(model, "ObjBound", -math.inf)
        if ended and not model.IsMIP and bound == -math.inf:
            # The barrier method may state no bound, but ends only within its tolerance of one.
            bound = model.ObjVal - model.Params.BarQCPConvTol * (1 + abs(model.ObjVal))
        bound += offset - model.IsMIP * GUROBI_BOUND * abs(bound) if math.isfinite(bound) else 0
        if request.start is not None and objective.contradicts(request.start, bound):
            return NativeResult("unproved", x, work=work)
        if ended and (precision := objective.precision_at(x, bound)) <= COARSEST_PRECISION:
            return NativeResult("optimal", x, 0.0, precision, work)
        return NativeResult("unproved", x, objective.gap(x, bound), work=work)

    def _point(self, values: list[float]) -> Vector:
        return tidied(self.linear.constraints, self.padded(values))

    def _confine(self, model: Any, lower: Vector, upper: Vector) -> None:
        model.setAttr("LB", model.getVars(), lower.tolist())
        model.setAttr("UB", model.getVars(), upper.tolist())

    @contextmanager
    def _model(self) -> Iterator[Any]:
        try:
            with TemporaryDirectory() as folder:
                path = Path(folder, "model.rew")
                path.write_text(self.text, "utf-8")
                model = gp.read(str(path), environment())
            with model:
                for name, value in _PARAMETERS.items():
                    model.setParam(name, value)
                yield model
        except gp.GurobiError as error:
            raise InputError(f"Gurobi cannot solve the model: {error}") from None


def _constraints_as_text(model: Any) -> str:
    """Return the model as MPS, at full precision, without its names, objective or hints."""
    with model.copy(environment()) as bare, TemporaryDirectory() as folder:
        bare.reset(1)
        bare.NumObj, bare.ModelName = 0, ""
        bare.update()
        bare.setObjective(gp.LinExpr(), GRB.MINIMIZE)
        # This also removes the piecewise-linear terms.
        bare.setAttr("Obj", bare.getVars(), [0.0] * bare.NumVars)
        path = Path(folder, "model.rew")
        bare.write(str(path))
        return path.read_text("utf-8")
