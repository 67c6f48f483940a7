"""What is known of the feasible sets of a study. "Unknown" is an answer."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, eye_array, hstack

from obverse import discrete
from obverse.core.arrays import is_whole
from obverse.core.problem import Problem
from obverse.problems.exchanges import Exchanging
from obverse.problems.milp import BaseMilp
from obverse.theory.cases import TheoryCase, TheoryStudy

_NO_TIME = "time ran out"
# Far below the usual limit, since a study may have a matrix for each case.
_GRAVER_WORK = 1e8


@dataclass(frozen=True)
class Finding:
    """`holds` is None for unknown. `detail` says what was found, or why not."""

    holds: bool | None
    detail: str


@dataclass(frozen=True)
class Structure:
    """`C` bounds the entries of each model's Graver basis, if `inequalities` holds."""

    whole: Finding
    identity: Finding
    m_convex: Finding
    m_natural_convex: Finding
    unimodular: Finding
    inequalities: Finding
    C: int | None


def find_structure(cases: TheoryStudy) -> Structure:
    whole, identity = _whole(cases), _identity(cases)
    obstacle = next((finding for finding in (whole, identity) if not finding.holds), None)
    unimodular = _unimodular(cases)
    if obstacle is not None:
        untested = Finding(None, obstacle.detail)
        return Structure(whole, identity, untested, untested, unimodular, untested, None)
    return Structure(
        whole, identity, *_convexity(cases), unimodular, *_graver_norm(cases, unimodular)
    )


def convexity_of(problem: Problem) -> discrete.Recognition:
    """Recognise the convexity of a listed set of whole points, an integer model or a known kind."""
    if isinstance(problem, Exchanging):
        kind = "M-natural" if problem.natural else "M"
        return discrete.Recognition(True, kind, f"every {type(problem).__name__} has the axiom")
    if (points := problem.alternatives()) is not None:
        return discrete.convexity_of_points(points)
    assert isinstance(problem, BaseMilp)
    limits = problem.constraints
    return discrete.convexity_of_constraints(
        limits.A, limits.row_lower, limits.row_upper, limits.lower, limits.upper
    )


def with_slacks(A: csr_array) -> csr_array:
    return hstack([A, eye_array(A.shape[0])], format="csr")


def _whole(cases: TheoryStudy) -> Finding:
    for case in cases:
        if case.fractional is not None:
            known = case.listed is not None or case.model is not None
            return Finding(False if known else None, case.fractional)
    return Finding(True, "every feature is a whole number")


def _identity(cases: TheoryStudy) -> Finding:
    for case in cases:
        if case.listed is not None:
            continue
        if isinstance(case.problem, Exchanging):
            if case.problem.table is not None or case.problem.has_utility:
                return Finding(False, f"the features of '{case.name}' are not its amounts")
            continue
        if case.model is None:
            return Finding(None, f"'{case.name}' is neither a listed set nor a model")
        F = case.model.features
        used = F != 0
        if (used.sum(axis=0) != 1).any() or used.sum(axis=1).max() > 1 or (F.sum(0) != 1).any():
            return Finding(False, f"the features of '{case.name}' are not its variables")
    return Finding(True, "each feature is one coordinate of the decision")


def _convexity(cases: TheoryStudy) -> tuple[Finding, Finding]:
    strict = natural = Finding(True, "in every case")
    for case in cases:
        if cases.budget.expired:
            return Finding(None, _NO_TIME), Finding(None, _NO_TIME)
        found = convexity_of(case.problem)
        if not found.holds:
            failure = Finding(found.holds, f"in '{case.name}', {found.reason}")
            return failure, failure
        if found.kind != "M" and strict.holds:
            strict = Finding(False, f"the decisions of '{case.name}' differ in their totals")
    return strict, natural


def _unimodular(cases: TheoryStudy) -> Finding:
    for case in cases:
        if case.model is None:
            return Finding(None, f"'{case.name}' has no constraint matrix")
    kinds = set()
    for case, model in _distinct_models(cases):
        if cases.budget.expired:
            return Finding(None, _NO_TIME)
        if not is_whole(model.A.data):
            return Finding(False, f"a constraint of '{case.name}' has a fractional coefficient")
        found = discrete.is_totally_unimodular(model.A)
        if isinstance(found.witness, discrete.Submatrix) and len(found.witness.columns) == 1:
            variable = model.variable_names[found.witness.columns[0]]
            value = f"{found.witness.determinant:.15g}"
            return Finding(False, f"in '{case.name}', '{variable}' has a coefficient of {value}")
        if not found.holds:
            return Finding(found.holds, f"in '{case.name}', {found.reason}")
        kinds.add(found.reason)
    return Finding(True, min(kinds) if len(kinds) == 1 else "in every case")


def _graver_norm(cases: TheoryStudy, unimodular: Finding) -> tuple[Finding, int | None]:
    if any(case.model is None for case in cases):
        return Finding(None, unimodular.detail), None
    if unimodular.holds:
        return Finding(True, "by total unimodularity"), 1
    C, computed = 1, True
    for case, model in _distinct_models(cases):
        if not is_whole(model.A.data):
            detail = f"a constraint of '{case.name}' has a fractional coefficient"
            return Finding(False, detail), None
        computed = computed and not cases.budget.expired
        norm = _largest_graver_entry(model) if computed else None
        computed = norm is not None
        C = max(C, norm or discrete.graver_norm_bound(model.A))
    return Finding(True, "from the Graver basis" if computed else "from subdeterminants"), C


def _largest_graver_entry(model: BaseMilp) -> int | None:
    try:
        basis = discrete.graver_basis(with_slacks(model.A), max_work=_GRAVER_WORK)
    except discrete.TooLarge:
        return None
    return int(np.abs(basis).max())


def _distinct_models(cases: TheoryStudy) -> Iterator[tuple[TheoryCase, BaseMilp]]:
    """Yield one case for each constraint matrix, since often only the limits differ."""
    seen = set()
    for case in cases:
        assert case.model is not None
        A = case.model.A
        key = (A.shape, A.indptr.tobytes(), A.indices.tobytes(), A.data.tobytes())
        if key not in seen:
            seen.add(key)
            yield case, case.model
