"""What a study's models leave in doubt, though they can be read."""

import re
from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from obverse.core.budget import Budget
from obverse.core.observation import Observation
from obverse.core.words import listed
from obverse.formats.features.rules import FeatureRule
from obverse.formats.models.model_file import ModelFile
from obverse.solvers import backends
from obverse.solvers.model import Constraints

# The names that modelling tools and solvers give to variables that have none.
_POSITION = re.compile(
    r"(?:[xXcCV]|[xyz]_|_[vx]|auto_v_|var\(|[BCI](?=\d+\())(\d{1,12})(?:\)|\(\w+\))?"
)
# Any other writer that signs its files states a maximum, or negates the objective.
_MAY_LOSE_THE_SENSE = ("", "CBC", "GLPK")
# A hint is worth only a small and quick solve.
_MOST_COEFFICIENTS, _MOST_SECONDS = 100_000, 0.5
# Solvers drop smaller ones.
_LEAST_COEFFICIENT = 1e-9
_NEAR_THE_TOP = 0.75


def assumptions(models: Sequence[ModelFile]) -> list[str]:
    """Return each of the models' notes once, with the files that it is about."""
    files: dict[str, list[str]] = {}
    for model in models:
        for note in model.notes:
            files.setdefault(note, []).append(model.path.name)
    return [f"{listed(names)}: {note}" for note, names in files.items()]


def positional_names(models: Sequence[ModelFile], rules: Sequence[FeatureRule] | None) -> list[str]:
    """Warn where features rest on names such as `x3`, which may mean another thing in each case."""
    if rules is None:
        uses_names = all(len(model.objectives) < 2 for model in models)
    else:
        uses_names = any(r.case is None and re.search(r"\d", r.variable) for r in rules)
    if not uses_names or len(models) < 2 or not all(map(_is_numbered, models)):
        return []
    # Pyomo numbers variables as it meets them, so even models of one size can differ.
    by_pyomo = any(map(_is_numbered_by_pyomo, models))
    if not by_pyomo and len({len(model.variable_names) for model in models}) == 1:
        return []
    remedy = "symbolic_solver_labels=True" if by_pyomo else "names of your own"
    example = next(filter(_POSITION.fullmatch, models[0].variable_names), "x1")
    return [
        f"Names such as '{example}' look like positions, so one name may be "
        "a different variable in each case,\nand then its weight means nothing. Write the models "
        f"with {remedy},\nor give each case its own rules in features.csv."
    ]


def _is_numbered_by_pyomo(model: ModelFile) -> bool:
    return model.writer.name == "Pyomo" and any(map(_POSITION.fullmatch, model.objectives))


def _is_numbered(model: ModelFile) -> bool:
    matches = map(_POSITION.fullmatch, model.variable_names)
    if model.writer.name == "docplex":
        # It numbers just the names that it cannot write.
        return any(matches)
    numbers = sorted(int(match[1]) for match in takewhile(bool, matches) if match)
    if len(numbers) < len(model.variable_names):
        return False
    is_count = numbers[0] <= 1 and numbers == [*range(numbers[0], numbers[0] + len(numbers))]
    return is_count or _is_numbered_by_pyomo(model)


def lost_sense(cases: Sequence[tuple[ModelFile, Observation]]) -> list[str]:
    """Warn if MPS files state no sense, and the decision in the smallest is near its maximum."""
    if any(model.states_sense for model, _ in cases):
        return []
    model, case = min(cases, key=lambda pair: pair[0].A.nnz)
    if model.writer.name not in _MAY_LOSE_THE_SENSE or len(model.objectives) != 1:
        return []
    if model.A.nnz > _MOST_COEFFICIENTS or (np.abs(model.A.data) < _LEAST_COEFFICIENT).any():
        return []
    [costs] = model.objectives.values()
    if not costs.any():
        return []
    costs = costs / np.abs(costs).max()
    relaxed = Constraints(
        model.A, model.row_lower, model.row_upper, model.lower, model.upper, model.integer & False
    )
    budget, ends = Budget.starting_now(_MOST_SECONDS), []
    for sign in (-1, 1):
        result = backends.solve(relaxed, sign * costs, budget)
        if result.status == "optimal" and result.x is not None:
            ends.append(costs @ result.x)
        elif result.status != "unbounded" or sign < 0:
            return []
    most, *least = ends
    if least and costs @ case.decision - least[0] <= _NEAR_THE_TOP * (most - least[0]) + 1e-6:
        return []
    return [
        f"The models state no sense, so they are minimised. But the decision for {model.path.name} "
        'looks like\na maximum of its own objective. If it is, give --sense max (sense="max").'
    ]
