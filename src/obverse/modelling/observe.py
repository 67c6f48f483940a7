"""Observations and problems from the models of other libraries."""

from collections.abc import Iterable, Mapping
from typing import Any

from obverse.core.arrays import as_names
from obverse.core.batch import collector_paused
from obverse.core.errors import InputError
from obverse.core.observation import Observation
from obverse.core.plan import as_sense
from obverse.core.problem import Problem, columns_named
from obverse.modelling.adapter import Adapter
from obverse.modelling.decisions import as_decision, current_decision
from obverse.modelling.registry import adapter_for, reader_for


def observe(
    model: Any,
    features: Mapping[str, Any],
    decision: Any = None,
    name: str | None = None,
    *,
    sense: str | None = None,
    rejected: Iterable[Any] | None = None,
    weight: float = 1.0,
    neighbours: Iterable[Any] | None = None,
    noise: float = 0.0,
) -> Any:
    """Return the `Observation` that a model and its decision make. The model is left as it was.

    With no decision, and no values in the model, return its `Problem`: that can be predicted on,
    but not fitted to.

    Parameters
    ----------
    model
        A model of PuLP, Pyomo, gurobipy, python-mip, linopy, CVXPY, OR-Tools, highspy, PySCIPOpt
        or docplex.
    features
        Linear expressions of that tool, by name.
    decision
        Values by variable, as a mapping or as (variable, value) pairs. Those left out are 0, unless
        they are fixed or this is a `Partial`. Or the tool's own result of a solve. By default, the
        variables' current values.
    sense
        "min" or "max", in place of the model's own.
    name, rejected, weight, neighbours, noise
        As for `Observation`. Other decisions are given like `decision`.
    """
    label = "" if name is None else f"Case '{name}': "
    try:
        problem = problem_of(model, features, sense=sense)
        adapter = problem.adapter
        if decision is not None:
            decision = as_decision(adapter, decision)
        else:
            decision, cause = current_decision(adapter)
            if cause and rejected is not None:
                raise InputError(cause)
            if cause:
                problem.undecided = label + cause
                return problem
        if isinstance(rejected, Iterable) and not hasattr(rejected, "keys"):
            rejected = [as_decision(adapter, other) for other in rejected]
        if isinstance(neighbours, Iterable) and not hasattr(neighbours, "keys"):
            neighbours = [as_decision(adapter, other) for other in neighbours]
    except InputError as error:
        raise InputError(f"{label}{error}") from None
    return Observation(
        problem,
        decision,
        name,
        rejected=rejected,
        weight=weight,
        neighbours=neighbours,
        noise=noise,
    )


@collector_paused()
def problem_of(model: Any, features: Mapping[str, Any], *, sense: str | None = None) -> Problem:
    """Return a model's problem, to predict on, whatever values its variables have now."""
    if not isinstance(features, Mapping) or not features:
        raise InputError("features must be expressions by name, such as {'cost': 3 * x + y}.")
    names = as_names(features, len(features), "features", "")
    adapter = adapter_for(model, dict(zip(names, features.values(), strict=True)))
    problem = adapter.problem(adapter.sense if sense is None else as_sense(sense))
    problem.adapter = adapter
    return problem


def objective_of(weights: Mapping[str, float], source: Any) -> Any:
    """Return the weighted sum of a problem's or an observation's features, or of those given."""
    adapter = getattr(getattr(source, "problem", source), "adapter", None)
    features = source if adapter is None else adapter.features
    if not isinstance(features, Mapping) or not features:
        raise InputError(
            "Give the features, as expressions by name, or what observe() made of them, "
            f"not {type(source).__name__}."
        )
    theta = list(weights.values())
    columns = columns_named(list(map(str, features)), list(weights))
    terms = [(float(theta[j]), term) for j, term in zip(columns, features.values(), strict=True)]
    tool = adapter or next(filter(None, map(reader_for, features.values())), None)
    return getattr(tool, "weighted_sum", Adapter.weighted_sum)(terms)
