"""Test sets: steps of which one improves any decision that is not optimal (section 6.2).

A point is a model's variables, or a row of features of a listed set.
"""

from collections.abc import Callable
from itertools import permutations
from typing import Any

import numpy as np

from obverse import discrete
from obverse.core.allowed import Allowed
from obverse.core.arrays import Matrix, Vector, as_numbers, as_vector, is_whole
from obverse.core.errors import InputError
from obverse.core.observation import Observation
from obverse.core.plan import sign_of
from obverse.core.problem import Problem
from obverse.core.scalars import require_count
from obverse.core.tolerances import ROUNDOFF
from obverse.discrete.matrices import as_sparse
from obverse.problems.milp import BaseMilp
from obverse.problems.milp.points import broken_row
from obverse.theory.structure import convexity_of, with_slacks
from obverse.theory.widest import widest

_MOST_COORDINATES = 300
_MOST_MOVES = 100_000


def exchange_steps(d: int, natural: bool = False) -> Matrix:
    """Return each e_i - e_j, the test set of M-convex sets. `natural` adds each e_i and -e_i."""
    require_count(d, "d", 1, _MOST_COORDINATES)
    points = np.eye(d + bool(natural), d)
    return np.reshape([a - b for a, b in permutations(points, 2)], (-1, d))


def graver_steps(A: Any) -> Matrix:
    """Return a test set of the whole points of Ax <= b, for every b (Proposition 6.22)."""
    matrix = as_sparse(A, "A")
    half = discrete.graver_basis(with_slacks(matrix))[:, : matrix.shape[1]]
    return np.vstack([half, -half]).astype(float)


def test_set(problem: Problem) -> Matrix:
    """Return exchange steps if the problem's convexity is recognised, or else Graver steps."""
    points = _listed_points(problem)
    found = convexity_of(problem)
    if found.holds:
        return exchange_steps(_width(problem), natural=found.kind != "M")
    if points is not None:
        raise InputError(f"A listed set needs convexity for a test set, but {found.reason}.")
    assert isinstance(problem, BaseMilp)
    return graver_steps(problem.A)


def feasible_steps(observation: Observation, steps: Any = None) -> Matrix:
    """Return the steps of a test set that keep the observed decision feasible.

    Weights make the decision optimal exactly when none of these improves it, so they give every
    constraint on the weights with no solve.
    """
    start, moves, contains = _prepare(observation, steps)
    return moves[[contains(start + move) for move in moves]]


def augment(observation: Observation, theta: Any, steps: Any = None) -> Matrix:
    """Return the points on a path from a decision to an optimum (Proposition 6.8).

    Each move is the feasible step that improves most under `theta`.
    """
    start, moves, contains = _prepare(observation, steps)
    problem = observation.problem
    cost = sign_of(problem.sense) * as_vector(theta, len(problem.feature_names), "The weights")
    changes = (problem.features @ moves.T).T if isinstance(problem, BaseMilp) else moves
    gains = -(changes @ cost)
    order = np.argsort(-gains, kind="stable")
    improving = moves[order[(gains > ROUNDOFF * (np.abs(changes) @ np.abs(cost)))[order]]]
    path = [start]
    while (ahead := next(filter(contains, path[-1] + improving), None)) is not None:
        if len(path) > _MOST_MOVES:
            raise InputError(f"There is no optimum within {_MOST_MOVES:,} steps. Is there one?")
        path.append(ahead)
    return np.array(path)


def test_set_bound(N: int, steps: Any, theta: Any, allowed: str = "any") -> tuple[float, Vector]:
    """Return the best lower bound on the margin from Lemma 6.9, and the weights that attain it.

    `steps` is a test set of each of the N cases, whose features are their variables, and `theta`
    makes every observation the one optimum.
    """
    require_count(N, "N", 1, 10**15)
    moves = np.atleast_2d(as_numbers(steps, "The steps"))
    weights = as_vector(theta, moves.shape[1], "The weights")
    if not weights.any():
        raise InputError("The weights must not all be 0.")
    moves = np.vstack([moves, -moves])  # so that the sense does not matter
    improving = moves[moves @ weights > ROUNDOFF * (np.abs(moves) @ np.abs(weights))]
    best = widest(improving, Allowed.named(allowed).nonnegative)
    return best.lower / N, best.theta


def _prepare(
    observation: Observation, steps: Any
) -> tuple[Vector, Matrix, Callable[[Vector], bool]]:
    if not isinstance(observation, Observation):
        raise InputError(f"Give an Observation, not {type(observation).__name__}.")
    problem = observation.problem
    points = _listed_points(problem)
    moves = test_set(problem) if steps is None else as_numbers(steps, "The steps")
    if moves.ndim != 2 or moves.shape[1] != _width(problem) or not is_whole(moves):
        raise InputError(f"Each step must be a row of {_width(problem)} whole numbers.")
    if points is not None:
        members = set(map(tuple, points))
        return observation.features, moves, lambda x: tuple(x) in members
    assert isinstance(problem, BaseMilp)
    limits = problem.constraints

    def contains(x: Vector) -> bool:
        return bool(((limits.lower <= x) & (x <= limits.upper)).all()) and broken_row(limits, x) < 0

    return observation.decision, moves, contains


def _listed_points(problem: Problem) -> Matrix | None:
    """Return a listed set's points, or None for an integer model. Refuse other problems."""
    points = problem.alternatives() if isinstance(problem, Problem) else None
    if points is not None and is_whole(points):
        return points
    if isinstance(problem, BaseMilp) and problem.integer.all():
        return None
    raise InputError(
        "Test sets are for listed sets of whole points, and for models whose variables are all "
        f"integer, not {problem!r}."
    )


def _width(problem: Problem) -> int:
    return len(problem.lower if isinstance(problem, BaseMilp) else problem.feature_names)
