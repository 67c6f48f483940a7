"""Small whole numbers that reproduce every decision."""

from collections.abc import Callable
from itertools import count

import numpy as np
from scipy.sparse import csr_array

from obverse.core.arrays import Matrix, Vector
from obverse.core.budget import Budget
from obverse.core.errors import InputError
from obverse.core.record import FitRecord
from obverse.engine.evidence import Stop
from obverse.engine.separator import Separator
from obverse.engine.ties import prove_unique
from obverse.engine.verdict import any_contender
from obverse.solvers import backends
from obverse.solvers.model import Constraints, SolveOptions

LARGEST = 10**15
# With more features, or past this work, the numbers are small but not proved to be the least.
_MOST_SEARCHED, _LARGEST_SEARCHED, _WORK_LIMIT = 40, 1e7, 1500.0
# A rival must lose by this share of the least change in one of its features.
_MARGIN = 1e-5


def least_integers(record: FitRecord, separator: Separator) -> Vector:
    """Return exact weights whose largest size is least, and then their total.

    Each proposal beats the known rivals. The solver proves it exact, or finds one more.
    """
    region, sign = separator.region, separator.study.sign
    region.add(record.rivals)
    searching = len(record.theta) <= _MOST_SEARCHED
    while True:
        separator.check_clock()
        known = len(region.pool)
        theta, searching = _proposal(record, separator, searching)
        evidence = separator.begin(sign * theta / np.abs(theta).max())
        if (
            not any_contender(region, evidence)
            and separator.prove(evidence, 1.0)
            and prove_unique(separator, evidence)
        ):
            return theta
        if len(region.pool) == known:
            raise Stop("too_fine")


def _proposal(record: FitRecord, separator: Separator, searching: bool) -> tuple[Vector, bool]:
    """Return weights that beat the known rivals, and whether they are proved to be the least."""
    region, sign, names = separator.region, separator.study.sign, record.feature_names
    cuts = region.pool.cuts
    least = np.where(cuts.change != 0, np.abs(cuts.change), np.inf).min(axis=1, keepdims=True)
    least = np.maximum(least, 1e-7 * np.abs(cuts.change).max(axis=1, keepdims=True))
    wins, errors = sign * cuts.change / least, 4 * cuts.error / least
    limits, equal = sign * region.limits, _fixed_ratios(record)
    lower = np.full(len(names), 0.0 if record.allowed.nonnegative else -LARGEST)
    upper = np.full(len(names), float(LARGEST))
    for name, value in record.allowed.fixed.items():
        lower[names.index(name)], upper[names.index(name)] = sorted(
            np.sign(value) * np.array([1, LARGEST])
        )
    # Something must be weighed, even where no rival is known.
    if not len(wins):
        wins, errors = (record.theta * region.space.sizes**2)[None] * 1e9, np.zeros((1, len(names)))

    def passes(theta: Matrix) -> np.ndarray:
        clear = theta @ wins.T - np.abs(theta) @ errors.T >= _MARGIN / 2
        rows = clear, theta @ limits.T >= 0, theta >= lower, theta <= upper
        ratios = np.abs(theta @ equal.T) <= 1e-9
        return np.all([part.all(axis=1) for part in (*rows, ratios)], axis=0)

    trial = region.trial(separator.rng)
    rounded = _rounded(record.theta if trial is None else sign * trial.cost, passes)
    region.reopen()
    best, binding = rounded, _most_binding(limits, record.theta)
    # One solve's word is not taken for it: the search goes on until a smaller box has nothing less.
    for attempt in count() if searching else ():
        separator.check_clock()
        top = min(_LARGEST_SEARCHED, np.inf if best is None else np.abs(best).max())
        box = np.maximum(lower, -top), np.minimum(upper, top)
        margins = _MARGIN + (best is not None) * top * errors.sum(axis=1)
        found, searching = _search(
            wins, margins, binding, equal, *box, top, strict=attempt % 2 == 1
        )
        is_less = found is not None and passes(found[None])[0] and _size(found) < _size(best)
        best = found if is_less else best
        if not searching or (attempt and not is_less):
            break
    if best is None:
        raise InputError(f"No whole numbers up to {LARGEST:,} were found that fit.")
    return best, searching


def _size(theta: Vector | None) -> tuple[float, float]:
    return (np.inf, np.inf) if theta is None else (np.abs(theta).max(), np.abs(theta).sum())


def _most_binding(limits: Matrix, theta: Vector) -> Matrix:
    limits = limits[limits.any(axis=1)]
    limits = np.unique(limits / np.abs(limits).max(axis=1, keepdims=True), axis=0)
    return limits[np.argsort(limits @ theta)[:2000]]


def _fixed_ratios(record: FitRecord) -> Matrix:
    """Return rows that are 0 where the fixed weights keep their proportions."""
    unit = np.eye(len(record.theta))
    fixed = [unit[record.feature_names.index(n)] / v for n, v in record.allowed.fixed.items() if v]
    rows = np.reshape([row - fixed[0] for row in fixed[1:]], (-1, len(unit)))
    return rows / np.abs(rows).max(axis=1, keepdims=True)


def _rounded(theta: Vector, passes: Callable[[Matrix], np.ndarray]) -> Vector | None:
    """Return the first multiple of `theta` that passes once it is rounded."""
    tops = np.unique(np.geomspace(1, LARGEST, 3000).round())
    for part in np.array_split(tops, 20):
        multiples = np.rint(np.outer(part, theta / np.abs(theta).max())) + 0.0
        if (good := passes(multiples)).any():
            return multiples[good.argmax()]
    return None


def _search(
    wins: Matrix,
    margins: Vector,
    limits: Matrix,
    equal: Matrix,
    lower: Vector,
    upper: Vector,
    top: float,
    strict: bool,
) -> tuple[Vector | None, bool]:
    """The variables are the weights, their sizes, and the largest size."""
    d, unit = len(lower), np.eye(len(lower))
    rules = np.vstack([wins, limits, equal])
    A = np.block(
        [
            [rules, np.zeros((len(rules), d + 1))],
            [np.vstack([unit, -unit]), np.vstack([unit, unit]), np.zeros((2 * d, 1))],
            [0 * unit, -unit, np.ones((d, 1))],
        ]
    )
    row_lower, row_upper = np.zeros(len(A)), np.full(len(A), np.inf)
    row_lower[: len(wins)], row_upper[len(rules) - len(equal) : len(rules)] = margins, 0.0
    box = np.append(lower, np.zeros(d + 1)), np.append(upper, np.full(d + 1, top))
    model = Constraints(csr_array(A), row_lower, row_upper, *box, np.ones(2 * d + 1, bool))
    cost = np.concatenate([np.zeros(d), np.ones(d), [min(d * top, 1e5)]])
    result = backends.solve(
        model, cost, Budget(), SolveOptions(work_limit=_WORK_LIMIT, strict=strict)
    )
    return None if result.x is None else np.rint(result.x[:d]) + 0.0, result.status == "optimal"
