"""Which features matter: each one's Shapley share of the decisions that the weights explain.

Some features explain a decision if, with their own weights alone, it beats all its known rivals.
"""

import time

import numpy as np

from obverse import discrete
from obverse.core.arrays import Matrix, Vector
from obverse.core.budget import Budget
from obverse.core.errors import InputError
from obverse.core.plan import sign_of
from obverse.core.record import FitRecord
from obverse.engine.study import Study

MAX_FEATURES = 500
_MOST_EXACT = 12
_MOST_RIVALS = 20_000
# The work of the sampled form: orders times features times rivals.
_SAMPLED_WORK = 3e8
# Most studies need less than this, so they get it even if the fit took all the time.
_LEAST_SECONDS = 0.5


def shapley_shares(record: FitRecord, study: Study | None, budget: Budget) -> Vector:
    """Listed alternatives are rivals too, given the `study`. Cases with no rival are left out."""
    if len(record.theta) > MAX_FEATURES:
        raise InputError(
            f"Shares are found for up to {MAX_FEATURES} features, not {len(record.theta):,}."
        )
    change, case = _rivals(record, study)
    if not len(case):
        return np.zeros(len(record.theta))
    starts = np.flatnonzero(np.diff(case, prepend=-1))
    weights = np.ones(len(starts)) if study is None else study.case_weights[case[starts]]
    terms = (sign_of(record.sense) * record.theta * change).T.copy()
    doubt = 1e-12 * np.abs(terms).sum(axis=0)

    deadline = max(budget.deadline, time.monotonic() + _LEAST_SECONDS)

    def explained(features: frozenset[int]) -> float:
        if time.monotonic() > deadline:
            raise InputError("The features' shares were not found, as the time limit ran out.")
        losing = terms[list(features)].sum(axis=0) > doubt
        return float(weights @ np.logical_and.reduceat(losing, starts) / weights.sum())

    if len(terms) <= _MOST_EXACT:
        return discrete.shapley_value(explained, len(terms))
    orders = int(np.clip(_SAMPLED_WORK / (len(terms) * (terms.size + 20_000)), 10, 500))
    return discrete.sampled_shapley_value(explained, len(terms), orders=orders, seed=0).values


def _rivals(record: FitRecord, study: Study | None) -> tuple[Matrix, np.ndarray]:
    """Return the rivals in order of case, from a random part of the cases if there are many."""
    pooled = record.rivals
    if study is not None:
        pooled = pooled[~study.is_listed[pooled.case]]
    parts = [(pooled.change, pooled.case), *(() if study is None else study.alternatives())]
    total = sum(len(case) for _, case in parts)
    kept = np.random.default_rng(0).random(len(record.cases)) * total < _MOST_RIVALS
    rows = [(change[kept[case]], case[kept[case]]) for change, case in parts]
    change, case = map(np.concatenate, zip(*rows, strict=True))
    order = np.argsort(case, kind="stable")
    order = order[change[order].any(axis=1)]
    return change[order], case[order]
