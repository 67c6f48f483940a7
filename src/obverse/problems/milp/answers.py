"""What solvers say of one model under one objective, believing only what checks out."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from obverse.core.arrays import Vector
from obverse.core.budget import Budget
from obverse.core.tolerances import COARSEST_PRECISION, MODEL_ROUNDING, ROUNDOFF, SINGLE_PRECISION
from obverse.problems.milp.objective import ScaledObjective
from obverse.problems.milp.points import (
    broken_row,
    marginal_row,
    row_excess,
    small_units,
    tidied,
    tolerance_at,
    with_rounded_rows_widened,
)
from obverse.solvers import backends
from obverse.solvers.bounds import largest_sizes
from obverse.solvers.model import Constraints, Result, SolveOptions

# Shares of the tolerance by which rows are widened in turn, to complete a marginal point.
_WIDENINGS = (1 / 64, 1 / 8, 0.995)
# A proof is fine enough if it is within this factor of the precision that was asked for.
_NEAR_ENOUGH = 100


@dataclass(frozen=True)
class Names:
    """What messages call a model's rows, variables and features."""

    rows: Sequence[str]
    variables: Sequence[str]
    features: Sequence[str]


def solve_as_written(
    model: Constraints, column_costs: Vector, budget: Budget, options: SolveOptions
) -> Result:
    """Solve, and call a model infeasible only if its rounding cannot be to blame."""
    result = backends.solve(model, column_costs, budget, options)
    if result.status in ("infeasible", "failed") and not model.integer.all():
        rounding = MODEL_ROUNDING * largest_sizes(model.row_lower, model.row_upper)
        return backends.solve(model.widened(rounding), column_costs, budget, options)
    return result


def verified(model: Constraints, x: Vector, column_costs: Vector) -> Vector | None:
    """Return a feasible point with the integer values of `x`, if there is one.

    A solver's integers are only near whole numbers, and through a large coefficient that can buy
    a continuous variable a lot. Then the continuous part is solved for again.
    """
    x = tidied(model, x)
    if marginal_row(model, x) < 0:
        return x
    if model.integer.all():
        return x if broken_row(model, x) < 0 else None
    rest, tolerance = model.fixing(model.integer, x), tolerance_at(model, x)
    for share in (0, *_WIDENINGS):
        wider = rest.widened(share * tolerance)
        result = solve_as_written(wider, column_costs, Budget(), SolveOptions(strict=True))
        if result.x is not None and broken_row(model, point := tidied(model, result.x)) < 0:
            return point
        if (row_excess(model, x) > 4 * tolerance).any():
            break
    return None


class Answers:
    """Gathers the feasible `points` that solvers find, and the bounds that none contradicts.

    `known` is a feasible point, if one is known beforehand.
    """

    def __init__(
        self, model: Constraints, objective: ScaledObjective, known: Vector | None = None
    ) -> None:
        self._model, self._objective, self._known = model, objective, known
        self.points: list[Vector] = []
        self.best, self.work, self.out_of_time = known, 0.0, False
        self._results: list[Result] = []
        # The row that the latest answer broke, and whether marginal points may have been missed.
        self._broken, self._is_open = -1, False

    def add(self, result: Result) -> bool:
        """Take in a solve, and return whether its point, if it has one, is feasible."""
        self.work += result.work
        self.out_of_time = result.status == "time"
        self._results.append(result)
        if result.x is None or (self._known is not None and np.array_equal(result.x, self._known)):
            return True
        model, costs = self._model, self._objective.column_costs
        found = tidied(model, result.x)
        if (x := verified(model, found, costs)) is None or not np.array_equal(x, found):
            self._broken = max(broken_row(model, found), marginal_row(model, found))
        if x is None:
            return False
        self.points.append(x)
        self._results = [self._allowing_for(x, each) for each in self._results]
        if self.best is None or costs @ x < costs @ self.best:
            self.best = x
        if self._model.integer.all() or marginal_row(model, x) < 0:
            self._results = [each for each in self._results if not self._contradicts(x, each)]
        return True

    def add_marginal_points(
        self, budget: Budget, quick: Callable[[Constraints], Result] | None = None
    ) -> None:
        """Search the points that keep a mixed row only within the tolerance, if some are likely.

        `quick` is a solve that suits this model, and is tried first.
        """
        if (wider := with_rounded_rows_widened(self._model)) is None:
            return
        for strict in (False, True):
            options = SolveOptions(self.best, strict=strict)
            result = (
                quick(wider)
                if quick and not strict
                else backends.solve(wider, self._objective.column_costs, budget, options)
            )
            # Its bound leans on the tolerance, so only its point is taken.
            self._is_open = not (self.add(without_proof(result)) and result.status == "optimal")
            if not self._is_open or self.out_of_time:
                break

    @property
    def _proofs(self) -> list[Result]:
        known = self._known
        return [
            each for each in self._results if known is None or not self._contradicts(known, each)
        ]

    @property
    def _bound(self) -> float:
        return max((each.bound for each in self._proofs), default=-math.inf)

    @property
    def gap(self) -> float:
        """How much better than `best` the optimum can be, in the user's units."""
        if self.best is None or self._is_open:
            return math.inf
        objective = self._objective
        return max(objective.gap(self.best, self._bound), objective.precision * objective.unit)

    @property
    def precision(self) -> float:
        return (
            math.inf if self.best is None else self._objective.precision_at(self.best, self._bound)
        )

    @property
    def prover(self) -> str | None:
        """The solver that proved `best` optimal, if one has."""
        ended = [each for each in self._proofs if each.status == "optimal"]
        if not ended or self._is_open or self.precision > COARSEST_PRECISION:
            return None
        return max(ended, key=lambda each: each.bound).solver

    @property
    def is_final(self) -> bool:
        """Whether another solve is not worth its while."""
        fine = _NEAR_ENOUGH * max(self._objective.precision, ROUNDOFF)
        return self.out_of_time or (self.prover is not None and self.precision <= fine)

    def cause(self, names: Names | None) -> str:
        """Name the row or term that stands in the way of a proof, if one does."""
        if names is None or self.out_of_time or not self._results:
            return ""
        if self._broken >= 0:
            return (
                f"the solver's answers break the constraint '{names.rows[self._broken]}', by too "
                "little for it to see. Round that constraint's numbers, or narrow their range."
            )
        ended = any(each.status in ("optimal", "failed") for each in self._results)
        if ended and self.best is not None and (term := self._objective.dwarfing_term(self.best)):
            return (
                f"the term of '{names.variables[term[1]]}' in the feature "
                f"'{names.features[term[0]]}' is too large for a solver to see the others."
            )
        return ""

    def _allowing_for(self, x: Vector, result: Result) -> Result:
        """Lower a bound by what a solver's tolerance did to it, if `x` is its own point, mended."""
        costs, whole = self._objective.column_costs, self._model.integer
        if result.x is None or not np.array_equal(np.rint(result.x[whole]), x[whole]):
            return result
        overshoot = result.bound - float(costs @ x)
        sizes = np.abs(costs) * (np.abs(x) + small_units(self._model))
        is_slight = 0 < overshoot <= SINGLE_PRECISION * (sizes @ ~whole)
        return replace(result, bound=result.bound - 2 * overshoot) if is_slight else result

    def _contradicts(self, x: Vector, result: Result) -> bool:
        return result.status == "infeasible" or self._objective.contradicts(x, result.bound)


def without_proof(result: Result) -> Result:
    return Result("time" if result.status == "time" else "early", result.x, work=result.work)
