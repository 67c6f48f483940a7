"""The decision to set against an observed one, when a user asks why it was taken."""

from itertools import product
from typing import Any

import numpy as np

from obverse.core.arrays import Matrix, Vector, as_index
from obverse.core.budget import Budget
from obverse.core.comparison import as_posed
from obverse.core.errors import InputError, place_of
from obverse.core.observation import Observation
from obverse.core.plan import sign_of
from obverse.core.problem import columns_of
from obverse.evaluation.predict import respond
from obverse.insight.analysis import Analysis

_MOST_PROBED = 8


def explain(
    analysis: Analysis, case: str | int, alternative: Any, budget: Budget
) -> tuple[str, Vector]:
    """Return the case's name, and the change in features to `alternative` or its best rival."""
    record, names = analysis.record, analysis.record.feature_names
    if isinstance(case, str):
        number = place_of(case, list(record.cases.names), "case")
    else:
        number = as_index(case, len(record.cases), "The case, unless it is a name,")
    cost, name = sign_of(analysis.record.sense) * record.theta, record.cases.names[number]
    if alternative is not None:
        observation = analysis.cases()[number]
        problem, change = observation.problem, np.zeros(len(names))
        other = Observation(problem, alternative, name).plan
        change[columns_of(problem, names)] = problem.difference(other, observation.plan)[0]
    elif (known := _known_rivals(analysis, number)).any() or (
        known := _new_rivals(analysis, number, budget)
    ).any():
        known = known[known.any(axis=1)]
        change = known[(known @ cost).argmin()]
    else:
        raise InputError(
            f"The fit knows no rival for '{name}', so give a decision to compare with."
        )
    return name, change


def _known_rivals(analysis: Analysis, case: int) -> Matrix:
    rivals, names = analysis.record.rivals, analysis.record.feature_names
    known = [rivals.change[(rivals.case == case) & ~rivals.ray]]
    known += [] if (strongest := analysis.record.cases[case].rival) is None else [strongest[None]]
    for observation in as_posed([analysis.observations[case]] if analysis.observations else []):
        if (listed := observation.problem.alternatives()) is not None:
            known.append(np.zeros((len(listed), len(names))))
            known[-1][:, columns_of(observation.problem, names)] = listed - observation.features
    return np.vstack(known)


def _new_rivals(analysis: Analysis, case: int, budget: Budget) -> Matrix:
    """Drop or reverse one weight at a time, for a case that never troubled the fit."""
    names = analysis.record.feature_names
    if analysis.observations is None:
        return np.zeros((0, len(names)))
    observation = analysis.observations[case]
    problem = observation.problem
    columns = columns_of(problem, names)
    theta = analysis.record.theta[columns] * sign_of(analysis.record.sense) * sign_of(problem.sense)
    sizes = analysis.record.scales[columns]
    probes = list(product((0.0, -1.0), np.argsort(-np.abs(theta) * sizes)[:_MOST_PROBED]))
    found = np.zeros((len(probes), len(names)))
    for change, (factor, feature) in zip(found, probes, strict=True):
        trial = theta.copy()
        trial[feature] *= factor
        if budget.expired or not trial.any():
            continue
        if (plan := respond(problem, trial, budget).plan) is not None:
            change[columns] = problem.difference(plan, observation.plan)[0]
    return found
