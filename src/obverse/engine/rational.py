"""The last word on listed alternatives with whole-number features, in rational arithmetic.

Floats take a cone thinner than about 1e-12 for a flat one. Here every rival is known exactly, so
an exact linear program decides instead, and the weights are checked against every alternative.
"""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from obverse.core.arrays import Matrix, Vector
from obverse.engine.separator import Separator, Stop
from obverse.engine.study import Study
from obverse.solvers.nearest import shortest_mix
from obverse.solvers.rational import minimise

# With more features, the weights are still checked, but the program is too slow to find others.
MAX_FEATURES = 64
# Weights must win by this share of each term, to survive being rounded and rescaled as floats.
_ROOM = Fraction(1, 2**50)

_fractions: Any = np.frompyfunc(Fraction, 1, 1)
_integers: Any = np.frompyfunc(int, 1, 1)


def applies(separator: Separator) -> bool:
    return not len(separator.region.limits) and separator.study.is_whole()


def confirms(separator: Separator) -> bool:
    """Return whether the current weights make each observation beat all its alternatives."""
    return not len(_unbeaten(separator.study, separator.evidence.cost))


def finds_exact_weights(separator: Separator) -> bool:
    """Give the separator weights that are exact, or return False if there are none."""
    study = separator.study
    rows = _likeliest_conflict(separator)
    while True:
        cost = _separating(separator, rows, Fraction(0))
        if cost is None:
            return False
        if len(_failing(rows, cost)) and (cost := _separating(separator, rows, 2 * _ROOM)) is None:
            raise Stop("too_fine")
        separator.check_clock()
        if not len(unbeaten := _unbeaten(study, cost)):
            separator.accept(cost)
            return True
        rows = np.vstack([rows, unbeaten[: len(cost) + 1]])


def _unbeaten(study: Study, cost: Vector) -> Matrix:
    """Return some rivals that `cost` does not beat with room to spare, the worst first."""
    for changes, _ in study.alternatives():
        if len(failing := _failing(changes[changes.any(axis=1)], cost)):
            failing = np.unique(failing, axis=0)
            return failing[np.argsort(failing @ cost / np.abs(failing).sum(axis=1))]
    return np.empty((0, len(cost)))


def _failing(changes: Matrix, cost: Vector) -> Matrix:
    """Floats decide the rivals that are far beyond rounding either way, and rationals the rest."""
    excess, size = changes @ cost, np.abs(changes) @ np.abs(cost)
    fails = excess <= 0
    close = np.flatnonzero((np.abs(excess) <= 1e-9 * size) & (size > 0))
    terms = _fractions(changes[close]) * _fractions(cost)
    fails[close] = terms.sum(axis=1) <= _ROOM * np.abs(terms).sum(axis=1)
    return changes[fails]


def _likeliest_conflict(separator: Separator) -> Matrix:
    """Return the few pooled rivals that come nearest to cancelling out, by least squares."""
    space, rivals = separator.region.space, separator.region.pool.rivals
    if not len(rivals):
        return rivals.change
    rows = np.vstack([space.rows(rivals)[0], space.sign_rows()])
    rows /= np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-300)
    return rivals.change[shortest_mix(rows[: len(rivals)], rows[len(rivals) :]) > 0]


def _separating(separator: Separator, changes: Matrix, room: Fraction) -> Vector | None:
    """Return an allowed cost under which these rivals lose by `room`, if there is one.

    The cost is the mix of some extreme ones that wins by most: a matrix game, solved by its dual.
    """
    study, allowed = separator.study, separator.settings.allowed
    names = study.feature_names
    free = np.eye(len(names))[[name not in allowed.fixed for name in names]]
    fixed = np.array([[allowed.fixed.get(name, 0.0) for name in names]])[
        : any(allowed.fixed.values())
    ]
    extremes = _fractions(
        study.sign * np.vstack([free, -free[: len(free) * (not allowed.nonnegative)], fixed])
    )
    scale = math.lcm(*(value.denominator for value in extremes.flat))
    extremes, rows = _integers(extremes * scale), _integers(changes)
    payoff = room.denominator * (extremes @ rows.T) - room.numerator * (abs(extremes) @ abs(rows).T)
    k = len(extremes)
    if len(fixed) or not len(rows):
        counts = _integers(np.arange(k) == k - 1) * (1 + abs(payoff).sum())
        payoff = np.column_stack([payoff, counts])  # the fixed weights must have a share
    m = payoff.shape[1]
    value = np.tile([-1, 1], (k, 1))
    A = np.block(
        [[payoff, np.eye(k, dtype=int), value], [np.ones((1, m), int), np.zeros((1, k + 2), int)]]
    )
    optimum = minimise([0] * (m + k) + [1, -1], A, [0] * k + [1])
    if optimum is None or optimum.value <= 0:
        return None
    cost = -np.array(optimum.duals[:k]) @ extremes
    return (cost / np.abs(cost).max()).astype(float)
