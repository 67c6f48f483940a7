"""The small alternatives to a plan of a MILP."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from obverse.core.arrays import Indices, Mask, Matrix, Vector
from obverse.core.budget import Budget
from obverse.core.neighbourhood import Neighbourhood
from obverse.core.rivals import Rivals
from obverse.core.tolerances import USUAL_PRECISION
from obverse.problems.milp.moves import completions
from obverse.problems.milp.moves.local import LocalMoves
from obverse.problems.milp.objective import ScaledObjective
from obverse.problems.milp.points import MilpPlan, broken_row, marginal_rows
from obverse.problems.milp.terms import Terms

# With fewer short moves than this for each variable, sub-MIPs make longer ones.
_FEW_MOVES = 0.05
# A feature is a penalty if this share of its variables are helpers that it holds back.
_MOSTLY = 0.9
# A helper is loose if it moves by more than this, or this share, when it is recomputed.
_LOOSE = 1e-3
# The steps of a search beyond the table, for each variable that is in use.
_SEARCH_STEPS_EACH = 250
# The rounds in which only the flows change, and the solves in each round that follows.
_FLOW_ROUNDS, _LPS, _SUB_MIPS, _PROBES = 8, 250, 25, 40


def neighbourhood(
    terms: Terms, plan: MilpPlan, names: Sequence[str], seed: int, penalties: Mask | None = None
) -> Neighbourhood:
    local = LocalMoves(terms, plan.decision, seed, penalties)
    if local.has_flows:
        return _Flows(local, plan, names, seed)
    short = _ShortMoves(local, plan, names)
    is_enough = short.counts.sum() >= _FEW_MOVES * len(local.variables)
    return short if is_enough else _SubMips(local, plan, names, seed)


class _Around(Neighbourhood):
    def __init__(self, local: LocalMoves, plan: MilpPlan, names: Sequence[str]) -> None:
        none = np.empty((0, local.terms.matrix.shape[0]))
        super().__init__(none, none)
        self._local, self._plan, self._names = local, plan, names
        self.signs, self.limits = _what_helpers_show(local)

    def _point(self, row: int) -> Vector | None:
        raise NotImplementedError

    def with_penalties(self, features: Mask) -> Neighbourhood:
        if not (features & (local := self._local).chosen).any():
            return self
        return neighbourhood(local.terms, self._plan, self._names, local.seed, features)

    def loose(self) -> list[str]:
        base, x = self._local.base, self._plan.decision
        counts = abs(self._local.terms.matrix).sum(axis=0) > 0
        is_loose = counts & ~np.isclose(base, x, _LOOSE, _LOOSE)
        return [self._names[j] for j in np.flatnonzero(is_loose).tolist()]

    def in_use(self) -> list[str]:
        return [self._names[j] for j in self._local.in_use.tolist()]

    def rivals(self, rows: Indices) -> Rivals:
        return self._checked([self._point(row) for row in rows.tolist()])

    def steps(self, row: int) -> dict[str, float]:
        x, variables = self._point(row), self._local.variables
        step = np.zeros(len(variables)) if x is None else (x - self._local.base)[variables]
        order = np.flatnonzero(step)[np.argsort(step[step != 0], kind="stable")]
        return {self._names[variables[k]]: float(step[k]) for k in order}

    def _checked(self, points: Sequence[Vector | None]) -> Rivals:
        terms = self._local.terms
        table = np.array([x for x in points if x is not None and broken_row(terms.model, x) < 0])
        if not len(table):
            return Rivals.none(len(self.signs))
        change, error = terms.change(self._plan, table)
        return Rivals.of(0, change, error, marginal=marginal_rows(terms.model, table))


class _ShortMoves(_Around):
    """Flips, changes and swaps, which need no solver."""

    def __init__(self, local: LocalMoves, plan: MilpPlan, names: Sequence[str]) -> None:
        super().__init__(local, plan, names)
        listed = local.listed()
        kinds, kind = np.unique(listed.kinds, return_inverse=True)
        keys = listed.places.astype(np.intp) * len(kinds) + kind
        _, self._first, self._row_of, counts = np.unique(keys, True, True, True)
        self._moves, self.counts = listed.moves, counts.astype(float)
        self.change, self.kinds = (
            listed.change[listed.places[self._first]],
            listed.kinds[self._first],
        )
        self.exact = np.zeros(len(counts), bool)

    def search(self, cost: Vector, budget: Budget) -> Rivals:
        local = self._local
        steps = _SEARCH_STEPS_EACH * len(local.in_use)
        warm = starting_temperature(self.change @ cost, self.counts) / 4
        x = local.annealed(local.terms.column_costs(cost)[0], steps, (warm, warm / 10), budget)
        return self._checked([x])

    def raised(self, rows: Mask, swaps: bool) -> list[str]:
        moves = self._moves[rows[self._row_of] & (swaps | (self._moves[:, 2] == 0))]
        return [self._names[code - 1] for code in np.unique(moves[moves > 0]).tolist()]

    def counts_without(self, is_barred: Callable[[str], bool]) -> Vector:
        codes = [j + 1 for j in self._local.variables.tolist() if is_barred(self._names[j])]
        allowed = ~np.isin(self._moves, codes).any(axis=1)
        return np.bincount(self._row_of, allowed, len(self.counts)).astype(float)

    def _point(self, row: int) -> Vector | None:
        return self._local.after_move(self._moves[self._first[row]])


class _Completed(_Around):
    """Moves that a solver completes. Their plans are kept as sparse steps from the base."""

    def __init__(self, local: LocalMoves, plan: MilpPlan, names: Sequence[str], seed: int) -> None:
        super().__init__(local, plan, names)
        self._rng = np.random.default_rng(seed)
        self.blocks: Indices = np.empty(0, np.intp)
        self._steps: list[tuple[Indices, Vector]] = []

    def _point(self, row: int) -> Vector:
        x, (places, values) = self._local.base.copy(), self._steps[row]
        x[places] = values
        return x

    def _add(self, found: Sequence[tuple[int, int, Vector | None]], exact: bool = False) -> None:
        """Take in plans, each with its block and its kind."""
        rows, local = [], self._local
        base = replace(self._plan, decision=local.base)
        for block, kind, x in found:
            if x is not None and (change := local.terms.change(base, x[None])[0][0]).any():
                rows.append((change, block, kind))
                self._steps.append((moved := np.flatnonzero(x != local.base), x[moved]))
        if rows:
            changes, blocks, kinds = zip(*rows, strict=True)
            self.change, self.counts = np.vstack([self.change, changes]), np.ones(len(self._steps))
            self.blocks, self.kinds = np.append(self.blocks, blocks), np.append(self.kinds, kinds)
            self.exact = np.append(self.exact, [exact] * len(rows))

    def _column_costs(self, cost: Vector) -> Vector:
        return ScaledObjective(self._local.terms, cost, 1e3 * USUAL_PRECISION).column_costs

    def _best_since(self, known: int, cost: Vector) -> Rivals:
        return self.rivals(known + np.argsort(self.change[known:] @ cost)[:3])


class _Flows(_Completed):
    """Moves of the integers, with the flows solved for again. The first rounds move flows alone."""

    rounds = _FLOW_ROUNDS + 2

    @cached_property
    def _moves(self) -> np.ndarray:
        local = self._local
        x, model, variables = local.base[local.variables], local.model, local.variables
        codes = np.append(
            -1 - variables[x > model.lower[variables]], 1 + variables[x < model.upper[variables]]
        )
        flips = np.column_stack([codes, np.zeros((len(codes), 3), int)])
        listed = local.listed().moves
        others = np.vstack([listed[listed[:, 1] != 0], completions.exchanges(local, self._rng)])
        others = np.unique(others, axis=0)
        flips = self._rng.permutation(flips)[: 4 * _LPS]
        first = flips[[local.after_move(move) is not None for move in flips]][: _LPS * 2 // 3]
        return np.vstack([first, self._rng.permutation(others)[: _LPS - len(first)]])

    def refine(self, cost: Vector, round_: int, budget: Budget) -> None:
        if round_ >= _FLOW_ROUNDS:
            return self._complete(np.arange(len(self._moves)), cost, budget)
        # Rivals from all round the weights keep the estimate off the edge of those that fit.
        trial = cost * self._rng.lognormal(0, 0.5 * 0.6**round_, len(cost))
        found = completions.with_best_flows(
            self._local, iter([self._local.base]), self._column_costs(trial), budget
        )
        self._add([(-1 - round_, 0, x) for x in found], exact=True)

    def search(self, cost: Vector, budget: Budget) -> Rivals:
        known = len(self.change)
        self._complete(self._rng.permutation(len(self._moves))[:_PROBES], cost, budget)
        return self._best_since(known, cost)

    def _complete(self, blocks: Indices, cost: Vector, budget: Budget) -> None:
        moves = self._moves[blocks]
        starts = map(self._local.after_move, moves)
        found = completions.with_best_flows(self._local, starts, self._column_costs(cost), budget)
        self._add(
            list(
                zip(blocks.tolist(), np.count_nonzero(moves, axis=1).tolist(), found, strict=False)
            )
        )


class _SubMips(_Completed):
    """Where equalities leave no short move, each is a flip and the nearest plan that has it."""

    rounds = 3

    def refine(self, cost: Vector, round_: int, budget: Budget) -> None:
        self._repair(_SUB_MIPS, cost, budget)

    def search(self, cost: Vector, budget: Budget) -> Rivals:
        known = len(self.change)
        self._repair(_SUB_MIPS // 4, cost, budget)
        return self._best_since(known, cost)

    def _repair(self, count: int, cost: Vector, budget: Budget) -> None:
        local, costs = self._local, self._column_costs(cost)
        codes = -1 - local.in_use if len(local.in_use) else 1 + local.variables
        for code in self._rng.permutation(codes)[:count].tolist():
            x = completions.nearest_plan(local, code, costs, self._rng, budget)
            self._add([(len(self.change), 0, x)])


def starting_temperature(losses: Vector, counts: Vector) -> float:
    """Return one at which the cheaper of the moves that lose would often be taken."""
    losing = losses > 0
    if not losing.any():
        return 1.0
    return float(np.quantile(losses[losing], 0.1, weights=counts[losing], method="inverted_cdf"))


def _what_helpers_show(local: LocalMoves) -> tuple[Vector, Matrix]:
    """Return the signs of the features that are penalties, and limits that slacks put on a cost.

    A slack that nothing depends on could be raised at will, alone or with its opposite in an
    equation. No plan does so, and so that cannot lower the cost.
    """
    terms, model, helpers = local.terms, local.model, local.helpers
    features, columns, rows = terms.matrix, model.A.indices, model.entry_rows
    alone = ((np.bincount(columns, minlength=len(local.base)) == 1) & ~model.integer)[columns]
    # Slacks of the rows that hold flows are not among the helpers, as the LP sets them.
    owned = helpers.owned | (alone & local.has_flows & (model.upper == np.inf)[columns])
    leans = np.where(
        np.bincount(columns, owned & ~helpers.owned, len(local.base)) > 0, 1.0, helpers.leans
    )
    pushes = np.sign(features.data) * leans[features.indices]
    size = features.shape[0]
    mean = np.bincount(terms.entry_features, pushes, size) / np.diff(features.indptr).clip(1)
    is_last = (leans != 0) & (np.bincount(columns, ~owned, len(leans)) == 0)
    in_equation = owned & (terms.model.row_lower == terms.model.row_upper)[rows]
    paired = in_equation & is_last[columns] & (np.bincount(rows, in_equation)[rows] == 2)
    paired &= np.bincount(rows, paired * np.sign(model.A.data))[rows] == 0
    pairs = csr_array(
        (1 / np.abs(model.A.data[paired]), (rows[paired], columns[paired])), model.A.shape
    )
    single = is_last & (np.bincount(columns, in_equation, len(leans)) == 0)
    limits = [
        (features[:, single] * leans[single]).T,
        (pairs @ features.T)[np.unique(rows[paired])],
    ]
    table = np.vstack(
        [csr_array(part)[:: 1 + part.shape[0] * size // 10**6].toarray() for part in limits]
    )
    table = table[table.any(axis=1)]
    table /= np.abs(table).max(axis=1, keepdims=True, initial=0)
    return np.sign(mean) * (np.abs(mean) > _MOSTLY), np.unique(table.round(12), axis=0)
