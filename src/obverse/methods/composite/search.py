"""The default's first look at big plans: do their small alternatives leave any exact weights?"""

import math
from dataclasses import replace

import numpy as np

from obverse.core.arrays import Vector, root_mean_squares
from obverse.core.rivals import Rivals
from obverse.core.tolerances import COARSEST_PRECISION
from obverse.engine.evidence import MethodResult, Steps, Stop, finish
from obverse.engine.nearest import Nearest
from obverse.engine.separator import Separator
from obverse.methods.composite.estimate import CompositeEstimation
from obverse.methods.composite.findings import best_rows, describe_optimal
from obverse.methods.composite.table import Alternatives

# The search beyond the table takes this many plans at a time, and gives up after so many turns.
_SEARCHED, _MOST_SEARCHES = 2, 6


class BigPlans:
    """A study's small alternatives, and the estimate from them, which is made once."""

    def __init__(self, separator: Separator, today: Nearest | None) -> None:
        self._separator, self._today, self._table = separator, today, Alternatives(separator)
        self._result: MethodResult | None = None

    @property
    def is_informative(self) -> bool:
        return bool(self._table.rounds or len(self._table.change))

    def first_look(self) -> Steps[bool]:
        """Return whether no weights are exact. If some may be, the pool has the nearest rivals."""
        # An estimate that takes solves is put off, unless a limit may leave no time for it.
        if not self._table.rounds or self._separator.settings.budget.deadline < math.inf:
            yield from self.estimate()
        return self.refutes()

    def while_proving[Answer](self, proofs: Steps[Answer]) -> Steps[Answer]:
        """Do the proofs. If they stop, the estimate is a better answer than their last trial."""
        separator = self._separator
        separator.watch_for_open_models()
        if self._result is not None:
            theta = separator.study.sign * self._result.evidence.cost
            theta = theta if self._today else theta / np.abs(theta).max()
            separator.shown = dict(zip(separator.study.feature_names, theta.tolist(), strict=True))
        try:
            try:
                return finish(proofs) if self._result else (yield from proofs)
            finally:
                separator.stop_watching()
                separator.shown = None
        except Stop as stop:
            region, is_late = separator.region, stop.reason == "time_limit"
            if self._result is None and not is_late:
                yield from self.estimate()
            # The search has found rivals further off, and some weights still beat them all.
            if self._result is not None and not region.ties(region.pool.rivals).any():
                yield from self._estimated(region.pool.cuts)
            region.reopen()
            raise

    def estimate(self) -> Steps[MethodResult]:
        if self._result is None:
            self._result = yield from self._estimated(self._separator.region.pool.rivals[:0])
        return self._result

    def _estimated(self, losers: Rivals) -> Steps[MethodResult]:
        """Return the estimate, with each plan's best improvement under it in the pool."""
        separator, table = self._separator, self._table
        result = yield from CompositeEstimation(separator, table, self._today, losers).steps()
        separator.region.add(table.rivals(best_rows(table, result.evidence.cost)))
        return result

    def refuted(self) -> Steps[MethodResult]:
        """Return the estimate, now that no weights can be exact."""
        result = yield from self.estimate()
        # The weights are outside any flat region that the cuts left.
        self._separator.region.reopen()
        return replace(result, refutation="rivals")

    def described(self, result: MethodResult) -> MethodResult:
        """Add the findings to weights under which every plan is optimal."""
        study, rivals = self._separator.study, self._separator.region.pool.rivals
        found = describe_optimal(study, self._table, rivals.change, result.evidence.cost)
        return replace(result, findings=found)

    def drops_a_feature(self, cost: Vector) -> bool:
        """Return whether a feature that small moves change counts for nothing."""
        sizes = root_mean_squares(self._table.change)
        parts = np.abs(cost * sizes)[self._table.change.any(axis=0)]
        return bool((parts <= COARSEST_PRECISION * parts.max(initial=0)).any())

    def refutes(self) -> bool:
        """Run cutting planes with the table for a solver, and with short searches behind it."""
        separator, table, region = self._separator, self._table, self._separator.region
        searches = 0
        while (trial := region.trial(separator.rng)) is not None:
            if region.ties(region.pool.rivals).any():
                return True
            separator.check_clock()
            known, lengths = (
                len(region.pool),
                np.linalg.norm(table.change / region.space.sizes, axis=1),
            )
            depths = table.change @ trial.cost / lengths
            deepest = np.flatnonzero(depths <= 0)
            deepest = deepest[np.unique(depths[deepest], return_index=True)[1]]
            region.add(rivals := table.rivals(deepest[: 4 + len(trial.cost)]))
            if len(region.pool) > known and region.refutes(rivals, trial.cost):
                continue
            if table.rounds and not separator.prove(
                separator.begin_trial(trial), trial.width, quickly=True
            ):
                continue
            if (searches := searches + 1) > _MOST_SEARCHES:
                return False
            region.add(rivals := table.search(trial.cost, _SEARCHED))
            if not region.refutes(rivals, trial.cost):
                return False
        return True
