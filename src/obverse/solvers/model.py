"""What every back end takes and returns."""

import hashlib
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from typing import Any, Literal

import numpy as np
from scipy.sparse import csr_array

from obverse.core.arrays import Indices, Mask, Vector
from obverse.core.tolerances import LEAST_GAIN, OBJECTIVE_TOLERANCE

# Rows times columns, past which the dense search is too slow.
DENSE_CELLS = 600_000
LARGE_VARIABLES = 3_000
_ITERATIONS_PER_NODE = 10


def least_gain(cost: Vector, x: Vector, rounding: float = LEAST_GAIN) -> float:
    """Return the least improvement on `x` that is neither within tolerance nor rounding."""
    return OBJECTIVE_TOLERANCE + rounding * float(np.abs(cost) @ np.abs(x))


@dataclass(frozen=True, eq=False)
class Constraints:
    """row_lower <= A x <= row_upper and lower <= x <= upper, with some of x integer."""

    A: csr_array
    row_lower: Vector
    row_upper: Vector
    lower: Vector
    upper: Vector
    integer: Mask

    @property
    def cells(self) -> int:
        """The size of a dense tableau."""
        return int((self.A.shape[0] + 1) * self.A.shape[1])

    @property
    def is_large(self) -> bool:
        """Whether a solve costs enough for a basis, or for splitting its answer, to repay."""
        return len(self.lower) >= LARGE_VARIABLES

    @cached_property
    def magnitudes(self) -> csr_array:
        return abs(self.A)

    @cached_property
    def row_sizes(self) -> Vector:
        """The largest coefficient of each row, or 1 for an empty one."""
        sizes = np.ones(self.A.shape[0])
        filled = np.diff(self.A.indptr) > 0
        sizes[filled] = np.maximum.reduceat(np.abs(self.A.data), self.A.indptr[:-1][filled])
        return sizes

    @cached_property
    def entry_rows(self) -> Indices:
        """The row of each of the matrix's entries."""
        return np.repeat(np.arange(self.A.shape[0]), np.diff(self.A.indptr))

    @cached_property
    def derived(self) -> dict[str, Any]:
        """What other modules have worked out from these constraints. See `once_per_model`."""
        return {}

    @cached_property
    def digest(self) -> bytes:
        """Equal for equal constraints."""
        rows = (self.A.indptr.astype("<i8"), self.A.indices.astype("<i8"), self.A.data)
        limits = (self.row_lower, self.row_upper, self.lower, self.upper, self.integer)
        return hashlib.sha256(b"".join(part.tobytes() for part in rows + limits)).digest()

    def scaling_rows(self, factors: Vector) -> Constraints:
        """Multiply the rows by positive factors. Powers of two do so without rounding."""
        if (factors == 1).all():
            return self
        A = self.A.copy()
        A.data *= np.repeat(factors, np.diff(A.indptr))
        return replace(
            self, A=A, row_lower=self.row_lower * factors, row_upper=self.row_upper * factors
        )

    def relaxed(self) -> Constraints:
        return replace(self, integer=np.zeros_like(self.integer))

    def containing(self, x: Vector) -> Constraints:
        """Widen the rows that `x` breaks just enough to hold it."""
        activity = self.A @ x
        if ((self.row_lower <= activity) & (activity <= self.row_upper)).all():
            return self
        lower, upper = np.minimum(self.row_lower, activity), np.maximum(self.row_upper, activity)
        wider = replace(self, row_lower=lower, row_upper=upper)
        wider.derived.update({k: v for k, v in self.derived.items() if k == "variable_units"})
        return wider

    def widened(self, by: Vector) -> Constraints:
        """Move each row's limits apart."""
        if not by.any():
            return self
        return replace(self, row_lower=self.row_lower - by, row_upper=self.row_upper + by)

    def fixing(self, variables: Mask, x: Vector) -> Constraints:
        """Hold some variables at their values in `x`."""
        lower, upper = np.where(variables, x, self.lower), np.where(variables, x, self.upper)
        return replace(self, lower=lower, upper=upper, integer=self.integer & ~variables)

    def recession_cone(self) -> Constraints:
        """The directions that can be followed without end, cut to the unit box."""
        return Constraints(
            self.A,
            np.where(np.isfinite(self.row_lower), 0.0, -np.inf),
            np.where(np.isfinite(self.row_upper), 0.0, np.inf),
            np.where(np.isfinite(self.lower), 0.0, -1.0),
            np.where(np.isfinite(self.upper), 0.0, 1.0),
            np.zeros_like(self.integer),
        )


def once_per_model[Derived](
    function: Callable[[Constraints], Derived],
) -> Callable[[Constraints], Derived]:
    """Keep a function's result with the constraints, since a fit solves each model many times."""

    @wraps(function)
    def kept(model: Constraints) -> Derived:
        if function.__name__ not in model.derived:
            model.derived[function.__name__] = function(model)
        return model.derived[function.__name__]

    return kept


@dataclass(frozen=True, slots=True)
class SolveOptions:
    """How to go about one solve. The defaults solve from nothing, to a gap of zero.

    `start` is a feasible point, and the search may end once it has one that costs `target` or
    less. It gives up after about `work_limit`. `lean` leaves out presolve and strong branching.
    `strict` tightens the tolerances on rows and on integrality, and leaves out any option of the
    user's that could spoil a proof.
    """

    start: Vector | None = None
    target: float = -math.inf
    work_limit: float = math.inf
    lean: bool = False
    strict: bool = False
    # Whether the start is expected to be beaten, so that heuristics are worth their time.
    hopeful: bool = False

    @property
    def is_proof(self) -> bool:
        return self.start is not None and not self.hopeful

    def node_limit(self, model: Constraints) -> int:
        nodes = self.work_limit / (_ITERATIONS_PER_NODE * _iteration_work(model))
        return math.ceil(min(nodes, 1e9))

    def work(self, model: Constraints, iterations: float) -> float:
        """Count the work of setting a solve up, and of its simplex iterations."""
        setup = 1 + sum(model.A.shape) / 200 + (0 if self.lean else 0.015 * model.A.nnz)
        return float(setup + iterations * _iteration_work(model))


def _iteration_work(model: Constraints) -> float:
    return float(0.06 + (sum(model.A.shape) + model.A.nnz / 4) / 50_000)


COLD = SolveOptions()

Status = Literal["optimal", "infeasible", "unbounded", "early", "time", "failed"]


@dataclass(frozen=True, slots=True)
class Result:
    """`x` is the best point found, if any, and `bound` a proved lower bound on the cost.

    "unbounded" includes models that may instead be infeasible. "early" is a stop that the
    `SolveOptions` asked for. `work` is a repeatable count, of about one for each millisecond.
    """

    status: Status
    x: Vector | None = None
    bound: float = -math.inf
    work: float = 0.0
    reduced_costs: Vector | None = None
    solver: str = ""
