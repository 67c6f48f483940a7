"""The small alternatives of every case, as one table."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from obverse.core.arrays import Indices, Mask, Matrix, Vector
from obverse.core.batch import Batch
from obverse.core.budget import Budget
from obverse.core.neighbourhood import Neighbourhood
from obverse.core.observation import Observation
from obverse.core.problem import columns_of
from obverse.core.rivals import Rivals
from obverse.engine.separator import Separator
from obverse.engine.study import Study


def has_small_alternatives(study: Study) -> bool:
    """Return whether the plans are big, or come with neighbours, and none is only an edit."""
    cases = study.observations
    if isinstance(cases, Batch) or any(case.rejected for case in cases):
        return False
    return any(c.neighbours for c in cases) or 2 * sum(c.problem.is_big for c in cases) > len(cases)


@dataclass(frozen=True)
class _Part:
    case: int
    columns: Indices
    around: Neighbourhood


class Alternatives:
    """A row for each alternative, in the study's features. `case` says whose it is."""

    def __init__(self, separator: Separator) -> None:
        self._separator, study, seed = separator, separator.study, int(separator.settings.seed)
        self._size = len(study.feature_names)
        tasks = (partial(_around, case, seed + k) for k, case in enumerate(study.observations))
        self._parts = [
            _Part(k, columns_of(study.observations[k].problem, study.feature_names), around)
            for k, found in enumerate(separator.each(tasks))
            for around in found
        ]
        # One plan's slacks may be so loose that it takes them for choices. The others know better.
        shown = self._joined([part.around.signs[None] for part in self._parts]) != 0
        penalties = shown.mean(axis=0) >= 0.5
        self._parts = [
            replace(part, around=part.around.with_penalties(penalties[part.columns]))
            for part in self._parts
        ]
        self.rounds = max((part.around.rounds for part in self._parts), default=0)
        signs = self._joined([part.around.signs[None] for part in self._parts])
        self.signs = np.sign(signs.sum(axis=0)) * (np.ptp(signs, axis=0) < 2)
        self.limits = np.unique(self._joined([part.around.limits for part in self._parts]), axis=0)
        self._turn = 0
        self._gather()

    def _gather(self) -> None:
        arounds = [part.around for part in self._parts]
        self.change = self._joined([around.change for around in arounds])
        self.counts, self.kinds, self.exact = (
            np.concatenate([getattr(around, name) for around in arounds])
            for name in ("counts", "kinds", "exact")
        )
        lengths = [len(around.change) for around in arounds]
        self._starts = np.cumsum([0, *lengths])
        self.case = np.repeat([part.case for part in self._parts], lengths)

    def refine(self, cost: Vector, round_: int) -> None:
        due = (part for part in self._parts if round_ < part.around.rounds)
        tasks = (partial(part.around.refine, cost[part.columns], round_) for part in due)
        list(self._separator.each(tasks))
        self._gather()

    def search(self, cost: Vector, count: int) -> Rivals:
        """Look further around the next few plans."""
        size = len(self._parts)
        parts = [self._parts[(self._turn + k) % size] for k in range(min(count, size))]
        self._turn += len(parts)
        found = self._separator.each(partial(p.around.search, cost[p.columns]) for p in parts)
        rivals = Rivals.join(list(map(self._widened, parts, found, strict=True)))
        self._gather()
        return rivals

    def cheapest(self, cost: Vector) -> Mask:
        """Return which rows are the cheapest way to complete their move."""
        kept = np.ones(len(self.change), bool)
        for part, span in self._spans():
            if (blocks := part.around.blocks) is not None:
                order = np.argsort(self.change[span] @ cost)
                kept[span] = False
                kept[span.start + order[np.unique(blocks[order], return_index=True)[1]]] = True
        return kept

    def rivals(self, rows: Indices) -> Rivals:
        found = [Rivals.none(self._size)]
        for part, span in self._spans():
            if len(own := rows[(rows >= span.start) & (rows < span.stop)]):
                found.append(self._widened(part, part.around.rivals(own - span.start)))
        return Rivals.join(found)

    def steps(self, row: int) -> dict[str, float]:
        place = int(np.searchsorted(self._starts, row, side="right")) - 1
        return self._parts[place].around.steps(row - self._starts[place])

    def raised(self, rows: Mask, swaps: bool) -> list[list[str]]:
        """Name, plan by plan, the variables that the moves among these rows would raise."""
        return [part.around.raised(rows[span], swaps) for part, span in self._spans()]

    def counts_without(self, is_barred: Callable[[str], bool]) -> Vector:
        return np.concatenate([part.around.counts_without(is_barred) for part in self._parts])

    def in_use(self) -> list[list[str]]:
        return [part.around.in_use() for part in self._parts]

    def loose(self) -> dict[int, list[str]]:
        return {part.case: names for part in self._parts if (names := part.around.loose())}

    def _spans(self) -> Iterator[tuple[_Part, slice]]:
        return zip(
            self._parts, map(slice, self._starts[:-1], self._starts[1:], strict=True), strict=True
        )

    def _joined(self, tables: list[Matrix]) -> Matrix:
        return np.concatenate(list(map(self._spread, self._parts, tables, strict=True)))

    def _spread(self, part: _Part, table: Matrix) -> Matrix:
        wide = np.zeros((len(table), self._size))
        wide[:, part.columns] = table
        return wide

    def _widened(self, part: _Part, rivals: Rivals) -> Rivals:
        change, error = self._spread(part, rivals.change), self._spread(part, rivals.error)
        return replace(rivals, case=rivals.case + part.case, change=change, error=error)


def _around(case: Observation, seed: int, budget: Budget) -> list[Neighbourhood]:
    own = None if budget.is_over() else case.problem.neighbourhood(case.plan, seed)
    none = np.empty((0, len(case.problem.feature_names)))
    return [*filter(None, (own, case.neighbours))] or [Neighbourhood(none, none)]
