"""How far the features range, and the Lipschitz constant L of equation 4.2."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from obverse.core.arrays import Matrix, Vector
from obverse.core.budget import Budget
from obverse.core.errors import InputError
from obverse.core.observation import Observation
from obverse.theory.cases import TheoryCase, TheoryStudy, Unproved

_MOST_CELLS = 20_000_000
_MOST_HULL_FEATURES = 5


def feature_ranges(observations: Iterable[Observation]) -> Vector:
    """Return m: for each feature, its widest range over the feasible set of one case."""
    return _proved_ranges(TheoryStudy(observations))


def lipschitz_bound(observations: Iterable[Observation]) -> float:
    """Return an upper bound on L, for any kind of problem. It is never above |m|."""
    cases = TheoryStudy(observations)
    return lipschitz_within(cases, _proved_ranges(cases))


def lipschitz_constant(observations: Iterable[Observation]) -> float:
    """Return L, the greatest length of a subgradient, for listed sets."""
    cases = TheoryStudy(observations)
    sums = np.zeros((1, cases.d))
    for case in cases:
        if case.listed is None or len(sums) * case.listed.size > _MOST_CELLS:
            cause = "is not a listed set" if case.listed is None else "makes too many combinations"
            raise InputError(
                f"L cannot be enumerated: case '{case.name}' {cause}. "
                "ov.theory.lipschitz_bound() gives an upper bound."
            )
        sums = _outermost((sums[:, None] + case.listed).reshape(-1, cases.d))
    return float(np.linalg.norm(sums, axis=1).max()) / len(cases)


def lipschitz_within(cases: TheoryStudy, ranges: Vector) -> float:
    whole = float(np.linalg.norm(ranges))
    reaches = [
        whole if case.listed is None else np.linalg.norm(case.listed, axis=1).max()
        for case in cases
    ]
    return float(np.mean(reaches))


def measure_ranges(cases: TheoryStudy) -> tuple[Vector, bool]:
    """Return m, and whether it is exact. Where time runs out, the variables' bounds stand in."""
    ranges = np.zeros(cases.d)
    waiting = []
    for case in cases:
        if case.listed is None:
            waiting.append(case)
        else:
            ranges = np.maximum(ranges, _box_ranges(case))

    def measure(case: TheoryCase, budget: Budget) -> Vector:
        # Which solves are skipped may depend on timing, but their results cannot matter.
        return _solved_ranges(case, ranges, budget)

    done = 0
    with suppress(Unproved):
        for found in cases.each(measure, waiting):
            ranges, done = np.maximum(ranges, found), done + 1
    bound = np.max([ranges, *map(_box_ranges, waiting[done:])], axis=0)
    return bound, bool((bound == ranges).all())


def _proved_ranges(cases: TheoryStudy) -> Vector:
    ranges, exact = measure_ranges(cases)
    if not exact:
        raise InputError("The solver gave no proof of the features' ranges.")
    return ranges


def _box_ranges(case: TheoryCase) -> Vector:
    low, high = case.box
    return case.widen(high - low)


def _solved_ranges(case: TheoryCase, known: Vector, budget: Budget) -> Vector:
    """Solve for each end of each feature that could range wider than `known`, unless seen."""
    limits = np.sort(case.leads(np.array(case.box)), axis=0)
    seen = np.zeros((2, case.d))
    for feature in np.flatnonzero(_box_ranges(case) > known).tolist():
        for end, direction in enumerate((1, -1)):
            if seen[end, feature] != limits[end, feature]:
                lead = case.best(direction * np.eye(1, case.d, feature)[0], budget)
                seen = np.array([np.minimum(seen[0], lead), np.maximum(seen[1], lead)])
    return seen[1] - seen[0]


def _outermost(points: Matrix) -> Matrix:
    """Drop points inside the hull, where that is cheap. A length is greatest at a vertex."""
    points = np.unique(points, axis=0)
    if 2 <= points.shape[1] <= _MOST_HULL_FEATURES:
        with suppress(QhullError):  # as it is for a flat set
            return points[ConvexHull(points).vertices]
    return points
