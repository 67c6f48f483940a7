"""The paper's two losses, and the subgradient of the first."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from obverse.core.arrays import Matrix, Vector, as_vector
from obverse.core.budget import Budget
from obverse.core.challenge import Challenger, Query
from obverse.core.comparison import as_posed
from obverse.core.errors import InputError
from obverse.core.observation import Observation
from obverse.core.problem import columns_of
from obverse.engine.study import Study


@dataclass(frozen=True, slots=True)
class Losses:
    """With a* the solver's features and a those observed, negated if the problems minimise:

    `suboptimality` is the mean of theta . (a* - a), `prediction` the mean of |a* - a|^2, and
    `subgradient` the mean of a* - a. If a problem is unbounded both losses are infinite, and its
    ray stands for a* - a.
    """

    suboptimality: float
    prediction: float
    subgradient: Vector

    @classmethod
    def of(cls, theta: Vector, changes: Matrix, sign: float, unbounded: bool = False) -> Losses:
        """Take the solver's features less those observed, and the sign that makes theta a cost."""
        subgradient = -sign * changes.mean(axis=0) + 0.0
        if unbounded:
            return cls(math.inf, math.inf, subgradient)
        prediction = float(np.vdot(changes, changes)) / len(changes)
        return cls(max(0.0, float(theta @ subgradient)), prediction, subgradient)


def losses(observations: Iterable[Observation], theta: Any) -> Losses:
    """Solve every case from nothing under `theta`, an array or weights by name, as it is scaled."""
    study = Study(observations)
    weights = _as_weights(theta, study.feature_names)
    changes = np.zeros((len(study), len(weights)))
    unbounded = False
    for case, observation in enumerate(as_posed(study.observations)):
        columns = columns_of(observation.problem, study.feature_names)
        afresh = Challenger([observation.problem], [observation.plan])
        query = Query(study.sign * weights[columns], effort=0)
        outcome = afresh.run(np.zeros(1, np.intp), query, None, Budget())
        if not outcome.settled:
            raise InputError(f"Case '{study.names[case]}': the solver proved no optimum.")
        changes[case, columns] = outcome.rivals.change.sum(axis=0)
        unbounded |= bool(outcome.rivals.ray.any())
    return Losses.of(weights, changes, study.sign, unbounded)


def _as_weights(theta: Any, names: tuple[str, ...]) -> Vector:
    if isinstance(theta, Mapping):
        if odd := set(theta) ^ set(names):
            raise InputError(f"The weights and the features differ in '{min(map(str, odd))}'.")
        theta = [theta[name] for name in names]
    weights = as_vector(theta, len(names), "The weights")
    if not weights.any():
        raise InputError("Weights of 0 make every decision optimal, so they have no losses.")
    return weights
