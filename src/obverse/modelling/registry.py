"""Picking the adapter for a model, without importing any tool."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

from obverse.core.errors import InputError
from obverse.modelling.adapter import Adapter
from obverse.runtime.extras import require

# The package that defines a model's class: the module here that reads it, and the extra.
_TOOLS = {
    "pulp": ("pulp", "pulp"),
    "pyomo": ("pyomo", "pyomo"),
    "mip": ("mip", "mip"),
    "linopy": ("linopy", "linopy"),
    "cvxpy": ("cvxpy", "cvxpy"),
    "gurobipy": ("gurobi", "gurobi"),
    "ortools.linear_solver": ("pywraplp", "ortools"),
    "ortools.sat": ("cpsat", "ortools"),
    "ortools.math_opt": ("mathopt", "ortools"),
    "highspy": ("highspy", "highspy"),
    "pyscipopt": ("pyscipopt", "scip"),
    "docplex": ("docplex", "docplex"),
}


def reader_for(thing: Any) -> Any:
    """Return the `read` of the tool that made a model or an expression, if there is one."""
    # A user's subclass lives in the user's module, so its bases count too.
    for kind in type(thing).__mro__:
        for package, (module, extra) in _TOOLS.items():
            if f"{kind.__module__}.".startswith(f"{package}."):
                require(package, extra)
                return import_module(f"obverse.modelling.tools.{module}").read
    return None


def adapter_for(model: Any, features: Mapping[str, Any]) -> Adapter:
    if read := reader_for(model):
        return read(model, features)
    raise InputError(
        "Give a model of PuLP, Pyomo, gurobipy, python-mip, linopy, CVXPY, OR-Tools, highspy, "
        f"PySCIPOpt or docplex, not {type(model).__name__}."
    )


def check_model(model: Any, kind: Any, wanted: str) -> None:
    """Refuse an object of the right tool that is not its model."""
    if not isinstance(model, kind):
        raise InputError(f"Give the model itself, {wanted}, not {type(model).__name__}.")
