"""Reading new files in the way that a fit's own were read."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from obverse.core.batch import Batch
from obverse.core.errors import InputError
from obverse.core.observation import Observation
from obverse.core.plan import Plan, Sense
from obverse.core.problem import Problem
from obverse.core.words import listed
from obverse.formats.features.rules import FeatureRule, read_rules
from obverse.formats.files import FilePath
from obverse.formats.saved.reading import Reading
from obverse.formats.solutions.solution import Unknowns, read_solution
from obverse.problems.milp import BaseMilp
from obverse.problems.milp.admission import breach
from obverse.problems.milp.completion import Partial
from obverse.studies.folder import find_study
from obverse.studies.models import FeatureSource, Milp


def reading_of(observations: Sequence[Observation]) -> Reading:
    """Return what these cases' files have in common."""
    if isinstance(observations, Batch):
        return Reading()
    models: list[Any] = [
        case.problem for case in observations if Milp in type(case.problem).__mro__
    ]
    # The cases of a study share one tuple of rules, which may be long.
    books = list({id(model.rules): model.rules for model in models if model.rules}.values())
    everywhere = set.intersection(*map(set, books)) if books else set()
    rules = dict.fromkeys(rule for book in books for rule in book)
    shared = {rule for rule in everywhere if rule.case is None}
    noises = {case.noise for case in observations}
    return Reading(
        rules=tuple(rule for rule in rules if rule in shared),
        case_features=tuple(dict.fromkeys(rule.feature for rule in rules if rule not in shared)),
        overrides_sense=any(model._file and model._file.sense != model.sense for model in models),
        noise=noises.pop() if len(noises) == 1 else 0.0,
    )


def problem_to_solve(
    problem: Problem | Observation | FilePath, reading: Reading, features: FilePath | None
) -> Problem:
    """Return a problem as it is, or a model from a file with the fit's feature rules."""
    prepared = _with_features(problem, reading, features)
    if isinstance(problem, Observation) or not isinstance(prepared, Milp):
        return prepared
    if prepared.path and not prepared.features.count_nonzero():
        raise InputError(
            f"{prepared.path}: every feature is 0 in this model, so every plan would be as good as "
            "any other. A rule with a blank coefficient takes the model's own: write the model "
            "with its objective, or give rules with numbers (--features, features= in Python)."
        )
    return prepared


def _with_features(
    problem: Problem | Observation | FilePath, reading: Reading, features: FilePath | None
) -> Problem:
    if isinstance(problem, Observation):
        problem = problem.problem
    if isinstance(problem, str | PathLike):
        return Milp.read(problem, _rules_for(Path(problem), reading, features))
    if not isinstance(problem, Problem):
        raise InputError(f"Give a problem or the path of a model, not {type(problem).__name__}.")
    if isinstance(problem, Milp) and problem.path and (features or problem.rules is None):
        rules = _rules_for(problem.path, reading, features)
        return problem if rules is None else problem.with_rules(rules)
    if features is not None:
        raise InputError("Feature rules apply only to a model that was read from a file.")
    return problem


def sense_and_rules(
    folder: Path, sense: Sense, reading: Reading, features: FeatureSource
) -> tuple[Sense | None, FeatureSource]:
    """Return how to read a study: with the fit's feature rules unless it has or is given some."""
    rules = features or find_study(folder).features
    if rules is None and reading.case_features:
        raise _unsaved_rules(folder, reading)
    return sense if reading.overrides_sense else None, rules or reading.rules or None


def _rules_for(
    model: Path, reading: Reading, features: FilePath | None
) -> tuple[FeatureRule, ...] | None:
    given = () if features is None else read_rules(features)
    redefined = {rule.feature for rule in given}
    rules = (*(rule for rule in reading.rules if rule.feature not in redefined), *given)
    if not rules and reading.case_features:
        raise _unsaved_rules(model, reading)
    return rules or None


def _unsaved_rules(path: Path, reading: Reading) -> InputError:
    return InputError(
        f"{path}: the fit's rules for {listed(reading.case_features)} were for single cases, so "
        "it has none to apply here. Give a file of rules with --features (features= in Python)."
    )


def problems_to_solve(
    candidates: Problem | FilePath | Iterable[Problem | FilePath], reading: Reading
) -> list[Problem]:
    many = isinstance(candidates, Iterable) and not isinstance(candidates, str | PathLike)
    given: list = list(candidates) if many else [candidates]  # type: ignore[arg-type]
    if not given:
        raise InputError("There are no candidates to choose from.")
    return [_with_features(candidate, reading, None) for candidate in given]


def starting_plan(problem: Problem, start: Any) -> Plan | None:
    """Check a decision to start a solve from, which for a model's file may be a solution file.

    The families of variables that such a file leaves out are filled in.
    """
    if start is None:
        return None
    label = "The start"
    if isinstance(start, str | PathLike):
        if not isinstance(problem, Milp) or problem._file is None:
            raise InputError("A solution file can start only a model that was read from a file.")
        label = str(start)
        start = Partial(read_solution(start).values_for(problem._file, Unknowns(True, ())))
    try:
        if isinstance(problem, BaseMilp) and (broken := problem.violations(start)):
            raise InputError(f"A start must be feasible, and this {breach(broken)}.")
        return problem.admit(start)
    except InputError as error:
        raise InputError(f"{label}: {error}") from None
