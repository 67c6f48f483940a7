"""The `Milp` that users build."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array, eye_array, issparse

from obverse.core.arrays import (
    Matrix,
    Vector,
    as_names,
    as_numbers,
    as_vector,
    by_name,
    share_apart,
)
from obverse.core.budget import Budget
from obverse.core.challenge import Challenger
from obverse.core.errors import InputError
from obverse.core.neighbourhood import Neighbourhood
from obverse.core.plan import Plan, Response, as_sense, sign_of
from obverse.core.problem import Problem, as_noise
from obverse.core.tolerances import INFINITE, LARGEST_COEFFICIENT, SAME_FEATURES, USUAL_PRECISION
from obverse.problems.milp.admission import Violation, refusal
from obverse.problems.milp.answers import Names
from obverse.problems.milp.challenger import MilpChallenger
from obverse.problems.milp.completion import CompletedPlan, Partial, first_completion, is_blank
from obverse.problems.milp.measured import admit_recorded
from obverse.problems.milp.objective import ScaledObjective
from obverse.problems.milp.points import MilpPlan, marginal_row
from obverse.problems.milp.solve import solve_from_nothing
from obverse.problems.milp.terms import Terms
from obverse.solvers.model import Constraints

# Smaller models are closed quickly, and have too few small decisions to learn from.
_BIG_VARIABLES, _BIG_INTEGERS = 500, 20
_HOW_TO_WIDEN = (
    "Correct it, or admit it with problem.widened(decision). "
    "If some values are not known, give Partial(decision)."
)


class BaseMilp(Problem):
    """Optimise `theta . (features @ x)` over row_lower <= A x <= row_upper, lower <= x <= upper.

    A single number stands for every row or variable. `A` and `features` may be dense or sparse.

    Parameters
    ----------
    integer
        Which variables must be whole numbers. With none, the problem is a linear program.
    features
        One row for each feature, one column for each variable. Without it, each variable is a
        feature.
    """

    interruptible = True

    def __init__(
        self,
        A: Any = None,
        row_lower: Any = -np.inf,
        row_upper: Any = np.inf,
        lower: Any = 0.0,
        upper: Any = np.inf,
        integer: Any = False,
        features: Any = None,
        feature_names: Iterable[str] | None = None,
        sense: str = "min",
        *,
        variable_names: Iterable[str] | None = None,
        row_names: Iterable[str] | None = None,
    ) -> None:
        given = None if features is None else _as_sparse(features, "features")
        if A is None:
            A = csr_array((0, _variable_count(given, lower, upper, integer)))
        self.A = _as_sparse(A, "A")
        m, n = self.A.shape
        if n == 0:
            raise InputError("The model has no variables.")
        self.sense = as_sense(sense)
        self.row_lower = _as_limits(row_lower, m, "row_lower")
        self.row_upper = _as_limits(row_upper, m, "row_upper")
        self.lower = _as_limits(lower, n, "lower")
        self.upper = _as_limits(upper, n, "upper")
        flags = as_vector(integer, n, "integer")
        if ((flags != 0) & (flags != 1)).any():
            raise InputError("integer must be True or False for each variable, not positions.")
        self.integer = flags == 1
        self.is_big = n >= _BIG_VARIABLES and self.integer.sum() >= _BIG_INTEGERS
        self.row_names = as_names(row_names, m, "row_names", "row ")
        if given is None and variable_names is None and feature_names is not None:
            variable_names = feature_names = as_names(feature_names, n, "feature_names", "x")
        self.variable_names = as_names(variable_names, n, "variable_names", "x")
        if given is None:
            given = eye_array(n, format="csr")
            feature_names = self.variable_names if feature_names is None else feature_names
        if given.shape[1] != n or given.shape[0] == 0:
            raise InputError(
                f"features must have a row for each feature and {n} columns, one for each "
                f"variable, not the shape {given.shape}."
            )
        self.features = given
        self.feature_names = as_names(feature_names, given.shape[0], "feature_names", "f")
        self._check_limits()

    @cached_property
    def constraints(self) -> Constraints:
        """The feasible set as solvers take it, with whole bounds on integer variables."""
        lower = np.where(self.integer, np.ceil(self.lower - 1e-9), self.lower) + 0.0
        upper = np.where(self.integer, np.floor(self.upper + 1e-9), self.upper) + 0.0
        return Constraints(self.A, self.row_lower, self.row_upper, lower, upper, self.integer)

    @cached_property
    def terms(self) -> Terms:
        """The features as solvers and comparisons take them."""
        return Terms(self.constraints, self.features)

    @property
    def names(self) -> Names:
        return Names(self.row_names, self.variable_names, self.feature_names)

    def admit(self, decision: Any) -> MilpPlan:
        return self.admit_measured(decision, 0.0)

    def admit_measured(self, decision: Any, noise: float) -> MilpPlan:
        outcome = self._examine(decision, noise)
        if isinstance(outcome, list):
            remedy = "" if outcome[0].kind == "integrality" else f" {_HOW_TO_WIDEN}"
            hint = self.noise_hint(outcome[0], noise)
            raise InputError(f"{refusal(outcome)}{remedy} {hint}".rstrip())
        return outcome

    def noise_hint(self, broken: Violation, noise: float) -> str:
        """Return advice on `noise`, if errors in continuous values could be the cause."""
        columns = self.A[[broken.index]].indices if broken.kind == "constraint" else [broken.index]
        if self.integer[columns].all():
            return ""
        if noise:
            return f"A noise of {100 * noise:g}% does not explain it. Give the largest error."
        return "If the values are measured or rounded, say how closely with noise= (--noise)."

    def violations(self, decision: Any, noise: float = 0.0) -> list[Violation]:
        """List what a decision breaks. A partial one is completed so as to break the least."""
        outcome = self._examine(decision, as_noise(noise))
        return outcome if isinstance(outcome, list) else []

    def widened(self, decision: Any, noise: float = 0.0) -> Self:
        """Return a copy in which just the rows and bounds that a decision breaks reach to it."""
        wide = self._reaching(self.violations(decision, noise))
        # Noise may explain each of the other rows, but not all of them at once.
        return wide._reaching(wide.violations(decision, noise)) if noise else wide

    def _reaching(self, violations: list[Violation]) -> Self:
        wide = copy(self)
        for derived in ("constraints", "terms"):
            vars(wide).pop(derived, None)
        bounds = wide.lower, wide.upper = self.lower.copy(), self.upper.copy()
        rows = wide.row_lower, wide.row_upper = self.row_lower.copy(), self.row_upper.copy()
        for broken in violations:
            if broken.kind == "integrality":
                raise InputError(f"{refusal([broken])} Widening cannot allow that.")
            low, high = bounds if broken.kind == "bound" else rows
            (low if broken.value < broken.limit else high)[broken.index] = broken.value
        return wide

    def _examine(self, decision: Any, noise: float) -> MilpPlan | list[Violation]:
        model, x = self.constraints, self._values(decision)
        unknown = np.isnan(x)
        if is_partial := unknown.any():
            x = first_completion(model, x, self._own_costs())
        outcome = admit_recorded(model, x, unknown if is_partial else None, noise, self.names)
        if isinstance(outcome, list):
            return outcome
        x, uncertainty = outcome
        if is_partial:
            return CompletedPlan(x, self.features @ x, uncertainty, unknown)
        return MilpPlan(x, self.features @ x, uncertainty)

    def _values(self, decision: Any) -> Vector:
        """Return a value for each variable, which is NaN where it is not known."""
        is_partial = isinstance(decision, Partial)
        given = decision.values if is_partial else decision
        if hasattr(given, "keys"):
            named = self._in_own_names(given if isinstance(given, Mapping) else dict(given))
            if not is_partial:
                return by_name(named, self.variable_names, "variable")
            known = {name for name, value in named.items() if not is_blank(value)}
            filled = {name: value if name in known else 0 for name, value in named.items()}
            x = by_name(filled, self.variable_names, "variable")
            blank = [name not in known for name in self.variable_names]
        else:
            if is_partial and np.iterable(given):
                blank = [is_blank(value) for value in given]
                given = [0 if gap else value for value, gap in zip(given, blank, strict=True)]
            x = as_numbers(given, "The decision's values")
        if x.shape != self.lower.shape:
            raise InputError(
                f"The decision must be {len(self.lower)} numbers, one for each variable, "
                f"not an array of shape {x.shape}."
            )
        if is_partial and all(blank):
            raise InputError("The decision has no known value, so it shows nothing.")
        return np.where(blank, np.nan, x) if is_partial else x

    def _in_own_names(self, values: Mapping[Any, Any]) -> Mapping[Any, Any]:
        return values

    def own_objective(self) -> Vector | None:
        """Return each variable's coefficient in the objective that came with the model, if any."""
        return None

    def _own_costs(self) -> Vector:
        """Return the costs, to be minimised, of an objective that came with the model."""
        return np.zeros(len(self.lower))

    def solve(self, theta: Vector, budget: Budget) -> Response:
        cost = sign_of(self.sense) * theta
        return solve_from_nothing(
            self.constraints, self.features, cost, budget, self.terms, self.names
        )

    def improve(self, theta: Vector, start: Plan | None, budget: Budget) -> Response:
        cost, x = sign_of(self.sense) * theta, None if start is None else start.decision

        def solve(budget: Budget, x: Vector | None) -> Response:
            known = self.terms, self.names, x
            return solve_from_nothing(self.constraints, self.features, cost, budget, *known)

        if not self.is_big or budget.seconds() == np.inf:
            return solve(budget, x)
        from obverse.problems.milp.moves.improvement import improved

        return improved(self.terms, cost, x, budget, solve)

    def neighbourhood(self, plan: Plan, seed: int) -> Neighbourhood:
        from obverse.problems.milp.moves.neighbourhood import neighbourhood

        assert isinstance(plan, MilpPlan)
        return neighbourhood(self.terms, plan, self.variable_names, seed)

    def difference(self, plan: Plan, observed: Plan) -> tuple[Vector, Vector]:
        assert isinstance(observed, MilpPlan)
        change, error = self.terms.change(observed, plan.decision[None])
        return change[0], error[0]

    def is_indistinct(self, change: Vector, cost: Vector) -> bool:
        if not change.any():
            return True
        objective = ScaledObjective(self.terms, cost, USUAL_PRECISION)
        is_slight = abs(change @ cost) <= 2 * USUAL_PRECISION * objective.unit
        return bool(is_slight and (np.abs(change) <= SAME_FEATURES * self.terms.typical).all())

    def small_changes(self, plan: Plan) -> Matrix:
        from obverse.problems.milp.moves.local import LocalMoves

        return LocalMoves(self.terms, plan.decision, 0).listed().change

    def marginal_row(self, plan: Plan) -> int:
        return marginal_row(self.constraints, plan.decision)

    def named(self, decision: Vector) -> dict[str, float]:
        return dict(zip(self.variable_names, decision.tolist(), strict=True))

    def share_changed(self, decision: Vector, other: Vector) -> float:
        counted = self.integer | ~self.integer.any()
        return share_apart(decision[counted], other[counted])

    def fingerprint(self) -> bytes:
        F = self.features
        parts = (F.indptr.astype("<i8"), F.indices.astype("<i8"), F.data)
        names = "\0".join((self.sense, *self.feature_names)).encode()
        content = b"".join([self.constraints.digest, names, *(part.tobytes() for part in parts)])
        return hashlib.sha256(content).digest()

    @classmethod
    def challenger(cls, problems: Sequence[Any], observed: Sequence[Any]) -> Challenger:
        return MilpChallenger(problems, observed)

    def __repr__(self) -> str:
        return (
            f"Milp({self.A.shape[1]} variables, {self.integer.sum()} integer, "
            f"{self.A.shape[0]} rows, {len(self.feature_names)} features, sense={self.sense!r})"
        )

    def _check_limits(self) -> None:
        for kind, names, low, high in (
            ("Variable", self.variable_names, self.lower, self.upper),
            ("Constraint", self.row_names, self.row_lower, self.row_upper),
        ):
            for i in np.flatnonzero((low > high) | (low == np.inf) | (high == -np.inf)).tolist():
                raise InputError(
                    f"{kind} '{names[i]}' must be at least {low[i]:g} and at most {high[i]:g}, "
                    "which nothing is."
                )
        for i in np.flatnonzero(self.constraints.row_sizes >= LARGEST_COEFFICIENT).tolist():
            raise InputError(
                f"Constraint '{self.row_names[i]}' has a coefficient of "
                f"{self.constraints.row_sizes[i]:g}. Solvers need them below "
                f"{LARGEST_COEFFICIENT:g}."
            )


def _as_sparse(matrix: Any, what: str) -> csr_array:
    if not issparse(matrix):
        matrix = np.atleast_2d(as_numbers(matrix, f"The entries of {what}"))
    if matrix.ndim != 2:
        raise InputError(f"{what} must be a matrix, not an array of shape {matrix.shape}.")
    sparse = csr_array(matrix, dtype=float, copy=True)
    sparse.sum_duplicates()
    sparse.eliminate_zeros()
    for entry in np.flatnonzero(~np.isfinite(sparse.data)):
        row = np.searchsorted(sparse.indptr, entry, side="right") - 1
        raise InputError(
            f"The entries of {what} must be numbers, but there is {sparse.data[entry]} "
            f"at position {row}, {sparse.indices[entry]}."
        )
    return sparse


def _as_limits(values: Any, size: int, what: str) -> Vector:
    limits = as_vector(values, size, what, infinite=True)
    return np.where(np.abs(limits) >= INFINITE, np.copysign(np.inf, limits), limits)


def _variable_count(features: csr_array | None, *per_variable: Any) -> int:
    if features is not None:
        return int(features.shape[1])
    for values in per_variable:
        if np.ndim(values) == 1:
            return len(values)
    raise InputError("Give A, features or a list of bounds, so that the variables can be counted.")
