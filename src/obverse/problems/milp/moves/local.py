"""The moves around one plan of a MILP: listed with their changes in features, or annealed."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csc_array, csr_array, diags_array

from obverse.core.arrays import Indices, Mask, Matrix, Vector
from obverse.core.budget import Budget
from obverse.core.tolerances import ROUNDOFF, VERTEX_ERROR
from obverse.problems.milp.moves import search
from obverse.problems.milp.moves.helpers import Helpers, find_helpers
from obverse.problems.milp.moves.state import Lists, State, completed, new_state
from obverse.problems.milp.terms import Terms
from obverse.solvers.bounds import lone_rows_as_bounds
from obverse.solvers.model import Constraints

# With more continuous variables that are no helpers, for each integer one, an LP completes a move.
_STRAY_SHARE = 0.1
# The changes and swaps that are tried for each variable, and the most numbers in their table.
_CHANGES_EACH, _SWAPS_EACH, _MOST_CELLS = 64, 40, 50_000_000
# Nor are more swaps tried than this for each variable that can fall.
_SWAPS_FROM_EACH = 256
_NONE = np.empty(0, np.intp)
_STAGES = 40


@dataclass(frozen=True)
class Listed:
    """Feasible `moves`, each with its place among the distinct rows of `change`."""

    moves: np.ndarray
    places: Indices
    kinds: Indices
    change: Matrix


class LocalMoves:
    """`base` is the plan with its helpers recomputed. Moves start from there.

    If the model `has_flows`, which are continuous variables with no closed form, then only the
    rows of integers are kept here, and a move must still be completed by an LP.
    """

    def __init__(self, terms: Terms, x: Vector, seed: int, penalties: Mask | None = None) -> None:
        self.terms, self.model, self.seed = terms, _plain(terms.model.containing(x), x), seed
        # The features that may be free to choose, and those that this plan shows to be so.
        self._doubted = np.ones(terms.matrix.shape[0], bool) if penalties is None else ~penalties
        self.chosen = np.zeros(len(self._doubted), bool)
        whole, is_free = self.model.integer, self.model.lower < self.model.upper
        self._take(x, is_free)
        choices = is_free & (self.state.rank < 0)
        self.has_flows = bool((choices & ~whole).sum() > _STRAY_SHARE * (choices & whole).sum())
        pattern = self.model.A
        if self.has_flows:
            mixed = self.model.magnitudes @ (is_free & ~whole) > 0
            ends = np.where(
                mixed, [[-np.inf], [np.inf]], [self.model.row_lower, self.model.row_upper]
            )
            self.model = replace(self.model, row_lower=ends[0], row_upper=ends[1])
            self._take(x, whole & (mixed @ self.model.magnitudes == 0))
        self.variables = np.flatnonzero(is_free & whole & (self.state.rank < 0))
        self.in_use = self.variables[(self.base > self.model.lower)[self.variables]]
        self._links = self._linked(_through_sums(pattern, self.helpers))

    def _take(self, x: Vector, eligible: Mask) -> None:
        """Find the helpers, without any family that the plan shows to be free to choose."""
        model, features = self.model, self.terms.matrix
        terms = model.magnitudes @ (1 + np.abs(x))
        slack = ROUNDOFF * terms + VERTEX_ERROR * (
            model.magnitudes @ (~model.integer * (1 + abs(x)))
        )
        for last in (False, False, True):
            self.helpers = helpers = find_helpers(model, x, eligible & (not last))
            self.state = new_state(model, features, helpers, x, slack)
            self.base = np.empty(len(x))
            is_feasible = completed(self.state, _NONE, np.empty(0), helpers.order, self.base)
            moved = self.base != x
            wrong = moved
            if is_feasible:
                members = abs(features).sign().multiply(self.state.rank >= 0)
                loose, used = members @ moved, members @ (moved | (x != helpers.rest))
                # Most of the feature's helpers that are in use are not at their limit.
                is_chosen = self._doubted & (2 * loose > np.maximum(used, 2))
                wrong, self.chosen = is_chosen @ members > 0, self.chosen | is_chosen
            if not wrong.any():
                break
            eligible = eligible & ~wrong
        self.state = self.state._replace(x=self.base.copy(), activity=model.A @ self.base)

    def _linked(self, pattern: csr_array) -> search.SharedRows:
        n = pattern.shape[1]
        rows = csr_array(pattern @ diags_array(1.0 * np.isin(np.arange(n), self.variables)))
        rows.eliminate_zeros()
        rows = rows[np.diff(rows.indptr) > 1].sorted_indices()
        is_mixed = ((rows > 0).sum(axis=1) > 0) & ((rows < 0).sum(axis=1) > 0)
        seed = np.random.SeedSequence(self.seed).generate_state(1, np.uint64)
        room = (np.zeros(size, np.intp) for size in (4, rows.shape[0], n, n, 1))
        lists = Lists.of(rows), Lists.of(csc_array(rows))
        return search.SharedRows(self.variables, *lists, is_mixed, self._families(), seed, *room)

    def _families(self) -> Indices:
        """Tell rows apart by their sense, their rough length and the features of their helpers."""
        model, features = self.model, self.terms.matrix
        first = np.zeros(len(self.base))
        np.maximum.at(first, features.indices, 1 + self.terms.entry_features)
        charged = np.bincount(
            model.entry_rows, self.helpers.owned * first[model.A.indices], model.A.shape[0]
        )
        lengths = np.log(np.diff(model.A.indptr).clip(1)) // 1.5 * (charged == 0)
        keys = (charged * 7 + lengths * 2 + (model.row_lower == model.row_upper)).astype(np.intp)
        return 8 << keys % 59

    def listed(self) -> Listed:
        """Return the feasible flips, and as many changes and swaps as the plan's size warrants."""
        links, d = self._links, self.terms.matrix.shape[0]
        size = min(len(self.variables), _MOST_CELLS // (d * (2 + _CHANGES_EACH + _SWAPS_EACH)))
        partners, changes = self._partners(_CHANGES_EACH * size)
        on = len(self.in_use)
        swaps = min(1 + _SWAPS_EACH * size // max(1, on), _SWAPS_FROM_EACH, 2 * on)
        most = 2 * len(self.variables) + changes + swaps * on + 1
        table = search.MoveTable(
            np.empty((most, d)),
            np.empty(most),
            np.random.default_rng(0).uniform(1, 2, d)
            / np.where(self.terms.typical > 0, self.terms.typical, 1),
            np.full(2 * most + 1, -1, np.intp),
            np.empty((most - 1, 4), np.int32),
            np.empty(most - 1, np.int32),
            np.empty(most - 1, np.intp),
            np.zeros(2, np.intp),
            np.empty(d),
        )
        search.list_moves(self.state, links, table, partners, swaps)
        # The two share most of their parts. Compiled apart, annealing would use up a short limit.
        search.anneal(self.state, links, self.base, 0, 0.0)
        rows, count = table.filled
        return Listed(
            table.moves[:count].copy(),
            table.places[:count].copy(),
            table.kinds[:count].copy(),
            table.change[:rows].copy(),
        )

    def _partners(self, wanted: int) -> tuple[int, int]:
        """Return the partners in each row that keep the changes within `wanted`, and that count."""
        rows, can_fall = self._links.rows, self.base > self.model.lower
        lengths = np.diff(rows.starts)
        if not len(lengths):
            return 1, 0
        firsts = np.add.reduceat(1 * can_fall[rows.places], rows.starts[:-1])
        firsts += lengths * self._links.is_mixed
        partners = int(lengths.max())
        while (count := int(firsts @ np.minimum(lengths, partners))) > wanted and partners > 4:
            partners = partners * 3 // 4
        return partners, count

    def after(self, variables: Indices, values: Vector) -> Vector | None:
        """Return the plan with these variables set and its helpers recomputed, if feasible."""
        x = np.empty(len(self.base))
        return x if completed(self.state, variables, values, _NONE, x) else None

    def after_move(self, move: np.ndarray) -> Vector | None:
        codes = move[move != 0].astype(np.intp)
        return self.after(abs(codes) - 1, self.base[abs(codes) - 1] + np.sign(codes))

    def annealed(
        self, column_costs: Vector, steps: int, temperatures: tuple[float, float], budget: Budget
    ) -> Vector:
        """Return the cheapest plan met while cooling from `base`."""
        state: State = self.state._replace(x=self.base.copy(), activity=self.state.activity.copy())
        best, least, change = self.base, 0.0, 0.0
        for temperature in [*np.geomspace(*temperatures, _STAGES), 0.0] * bool(len(self.variables)):
            if budget.is_over():
                break
            change += search.anneal(state, self._links, column_costs, steps // _STAGES, temperature)
            if change < least:
                best, least = state.x.copy(), change
        return best


def _plain(model: Constraints, x: Vector) -> Constraints:
    """A cap that is written as a row would keep a slack from being a helper."""
    model = lone_rows_as_bounds(model)
    A = model.A.copy()
    A.data[(np.isinf(model.row_lower) & np.isinf(model.row_upper))[model.entry_rows]] = 0.0
    A.eliminate_zeros()
    return replace(model, A=A, lower=np.minimum(model.lower, x), upper=np.maximum(model.upper, x))


def _through_sums(A: csr_array, helpers: Helpers) -> csr_array:
    """Write each variable that is a sum as its terms, so that rows of sums link those terms too."""
    rows = np.repeat(np.arange(A.shape[0]), np.diff(A.indptr))
    once = np.bincount(A.indices, helpers.owned, A.shape[1]) == 1
    own = (
        helpers.owned
        & (once & (helpers.leans == 0) & (np.bincount(A.indices, minlength=A.shape[1]) > 1))[
            A.indices
        ]
    )
    if not own.any():
        return A
    terms = csr_array((-1 / A.data[own], (A.indices[own], rows[own])), A.shape[::-1]) @ A
    others = A.copy()
    others.data[own] = 0.0
    spread = csr_array(A + others @ terms)
    return spread if spread.nnz <= 10 * A.nnz else A
