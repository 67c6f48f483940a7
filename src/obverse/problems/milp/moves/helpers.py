"""Helper variables: the slacks, flags and sums whose values follow from the others.

A helper rests at one of its bounds unless the rows that it owns force it away. A variable that
rows hold back in one direction only is such a helper, if nothing else can repair those rows. They
are then soft, which frees the next link of a chain. Last come variables that rows define outright.
"""

from dataclasses import dataclass

import numpy as np
import rustworkx
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from obverse.core.arrays import Indices, Mask, Vector
from obverse.solvers.model import Constraints

# The most slacks that may share a row, as the tiers of a rising penalty do.
_MOST_TIERS = 8
_LONGEST_CHAIN = 12
# A variable in more rows than this is not examined as a logical and or or.
_MOST_ROWS = 200


@dataclass(frozen=True)
class Helpers:
    """`order` lists the helpers so that each follows those that it depends on.

    `owned` marks the matrix's entries whose variable is computed from that row. `rest` is where a
    helper stays unless forced, and `leans` is 1 if that is its lower bound, -1 if its upper, and
    0 if it has no choice.
    """

    order: Indices
    owned: Mask
    rest: Vector
    leans: Vector


def find_helpers(model: Constraints, x: Vector, eligible: Mask) -> Helpers:
    """Return the helpers among the `eligible` variables. `x` only breaks ties between tiers."""
    search = _Search(model, eligible & (model.lower < model.upper))
    search.take_slacks()
    for _ in range(_LONGEST_CHAIN):
        if not search.take_flags():
            break
    search.take_sums()
    search.take_logic()
    order = _in_order(model, search.owned, x)
    is_helper = np.zeros(len(x), bool)
    is_helper[order] = True
    rest = np.where(search.leans < 0, model.upper, model.lower)
    return Helpers(order, search.owned & is_helper[model.A.indices], rest, search.leans * is_helper)


class _Search:
    """Works on the matrix's entries. A side of a row is hard until some helper can repair it."""

    def __init__(self, model: Constraints, eligible: Mask) -> None:
        self.model, self.eligible, (self.m, self.n) = model, eligible.copy(), model.A.shape
        self.row, self.column, self.rises = model.entry_rows, model.A.indices, model.A.data > 0
        self.live = (model.lower < model.upper)[self.column]
        self.sides = np.isfinite([model.row_lower, model.row_upper])
        self.hard = self.sides.copy()
        self.is_binary = model.integer & (model.upper - model.lower <= 1)
        self.owned, self.leans = np.zeros(len(self.row), bool), np.zeros(self.n)

    def by_row(self, entries: Mask) -> Vector:
        """Count these entries in the row of each entry."""
        return np.bincount(self.row, entries, self.m)[self.row]

    def by_column(self, entries: Mask) -> Vector:
        return np.bincount(self.column, entries, self.n)

    def locks(self, sides: Mask) -> tuple[Mask, Mask]:
        """Return the entries at which these sides stop a variable from falling, and from rising."""
        lower, upper = sides[:, self.row] & self.live
        return np.where(self.rises, lower, upper), np.where(self.rises, upper, lower)

    def take(self, entries: Mask, leans: Vector) -> None:
        """Make helpers of these entries' variables. `leans` is by entry."""
        rows, leans = self.row[entries], leans[entries]
        self.owned |= entries
        self.leans[self.column[entries]], self.eligible[self.column[entries]] = leans, False
        pushes = leans * np.where(self.rises[entries], 1, -1)
        self.hard[0, rows[pushes >= 0]] = self.hard[1, rows[pushes <= 0]] = False

    def take_slacks(self) -> None:
        """Take the variables that are in one row, beside some that are not."""
        alone = (self.eligible & (self.by_column(self.live) == 1))[self.column]
        binary = alone & self.is_binary[self.column]
        alike = np.where(
            self.rises, self.by_row(alone & self.rises), self.by_row(alone & ~self.rises)
        )
        slacks = alone & np.where(binary, alike == 1, self.by_row(alone & ~binary) <= _MOST_TIERS)
        slacks &= self.by_row(self.live & ~alone) > 0
        falls, rises = self.locks(self.hard)
        has_floor = np.isfinite(self.model.lower)[self.column]
        leans = np.where(falls & rises, 1.0 * has_floor, 1.0 * falls - rises)
        self.take(slacks & (falls | rises), leans)
        # The lone slack of an equation has no choice of value.
        self.leans[self.column[slacks & falls & rises & (self.by_row(slacks) == 1)]] = 0

    def take_flags(self) -> bool:
        """Take the variables that hard rows hold back on one side, and soft ones on the other."""
        falls, rises = self.locks(self.hard)
        soft = self.sides & ~self.hard
        down, up, soft_down, soft_up = (
            self.by_column(e) > 0 for e in (falls, rises, *self.locks(soft))
        )
        low = (self.eligible & down & ~up & ~soft_down)[self.column]
        high = (self.eligible & up & ~down & ~soft_up)[self.column]
        claims = (low & falls) | (high & rises)
        # Of two that could repair a row, a quantity is the likelier helper, then a flag that rises.
        rank = claims * (1 + 2 * ~self.is_binary[self.column] + low)
        best = np.zeros(self.m, int)
        np.maximum.at(best, self.row, rank)
        top = claims & (rank == best[self.row])
        loses = self.by_column(claims & ~(top & (self.by_row(top) == 1))) > 0
        self.take(taken := claims & ~loses[self.column], 1.0 * low - high)
        return bool(taken.any())

    def take_sums(self) -> None:
        """Take each variable that an equation sets equal to a sum of others."""
        model = self.model
        equations = (self.hard.all(axis=0) & (model.row_lower == model.row_upper))[self.row]
        alike = np.where(
            self.rises, self.by_row(self.live & self.rises), self.by_row(self.live & ~self.rises)
        )
        odd = equations & self.live & (alike == 1) & (self.by_row(self.live) > 2)
        odd &= self.eligible[self.column] & ((abs(model.A.data) == 1) | ~model.integer[self.column])
        first = np.zeros(len(odd), bool)
        first[np.flatnonzero(odd)[np.unique(self.column[odd], return_index=True)[1]]] = True
        self.take(first, np.zeros(len(odd)))

    def take_logic(self) -> None:
        """Take each binary that one row pushes one way, and rows within that row the other."""
        one_sided = (self.hard.sum(axis=0) == 1)[self.row] & self.live
        falls, rises = (locks & one_sided for locks in self.locks(self.hard))
        is_free = self.eligible & self.is_binary & (self.by_column(one_sided) <= _MOST_ROWS)
        both = (is_free & (self.by_column(falls) > 0) & (self.by_column(rises) > 0))[self.column]
        kept = one_sided & (self.by_row(both & one_sided) > 0)
        if not kept.any():
            return
        lengths = np.bincount(self.row, kept, self.m)
        pattern = self._table(kept & (self.by_column(kept) <= _MOST_ROWS)[self.column])
        shared = (pattern @ pattern.T).tocoo()
        within = (shared.data == lengths[shared.col]) & (lengths[shared.row] > 2)
        holds = csr_array((1.0 * within, shared.coords), shared.shape)
        for wide, narrow in ((falls & both, rises & both), (rises & both, falls & both)):
            # The narrow rows of the variable must between them cover the rest of the wide one.
            reach = holds @ self._table(narrow, lengths[self.row] - 1)
            covers = wide & (
                reach[self.row.copy(), self.column.copy()] >= (lengths[self.row] - 1).clip(2)
            )
            covers &= self.eligible[self.column] & (self.by_row(covers) == 1)
            inner = narrow & (
                (holds.T @ self._table(covers))[self.row.copy(), self.column.copy()] > 0
            )
            self.take(covers | inner, np.zeros(len(covers)))

    def _table(self, entries: Mask, values: Vector | None = None) -> csr_array:
        data = np.ones(entries.sum()) if values is None else values[entries]
        return csr_array((data, (self.row[entries], self.column[entries])), (self.m, self.n))


def _in_order(model: Constraints, owned: Mask, x: Vector) -> Indices:
    """Sort the helpers by what each needs, leaving out any that need each other."""
    rows, columns, n = model.entry_rows, model.A.indices, len(x)
    is_helper = np.bincount(columns, owned, n) > 0
    reads = is_helper[columns] & ~owned
    owners, read = (
        csr_array((np.ones(e.sum()), (rows[e], columns[e])), model.A.shape) for e in (owned, reads)
    )
    needs = (read.T @ owners).tocoo()
    # The tiers of one row fill from the narrowest, or else from one that is in use.
    tiers = np.flatnonzero(owned)
    spans, idle = (model.upper - model.lower)[columns[tiers]], (x == model.lower)[columns[tiers]]
    tiers = tiers[np.lexsort((idle, spans, rows[tiers]))]
    together = np.flatnonzero(np.diff(rows[tiers]) == 0)
    first = np.concatenate([needs.row, columns[tiers[together]]])
    second = np.concatenate([needs.col, columns[tiers[together + 1]]])
    labels = connected_components(
        csr_array((np.ones(len(first)), (first, second)), (n, n)), connection="strong"
    )[1]
    is_helper &= np.bincount(labels)[labels] == 1
    kept = is_helper[first] & is_helper[second]
    graph: rustworkx.PyDiGraph = rustworkx.PyDiGraph()
    graph.add_nodes_from(range(n))
    graph.add_edges_from_no_data(
        list(zip(first[kept].tolist(), second[kept].tolist(), strict=True))
    )
    order = np.array(rustworkx.topological_sort(graph), np.intp)
    return order[is_helper[order]]
