"""The separation oracle: it either proves trial weights, or finds the rivals that cut them off."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain, starmap

import numpy as np

from obverse.core.arrays import Indices, Matrix, Vector
from obverse.core.budget import Budget
from obverse.core.challenge import Outcome, Query
from obverse.core.record import Progress
from obverse.core.rivals import Rivals
from obverse.core.settings import Settings
from obverse.core.tolerances import HIDDEN_RIVAL, USUAL_PRECISION
from obverse.engine.evidence import Evidence, Stop
from obverse.engine.nearest import Nearest
from obverse.engine.order import CaseOrder
from obverse.engine.region import Region, Trial
from obverse.engine.study import Study
from obverse.runtime.workers import Workers, worker_count

_MOST_CUTS = 32
_MOST_MEASURED = 2000
# An estimate puts rivals in the pool, which is saved with the fit, only up to this many.
MOST_POOLED = 20_000
# If no solve comes within this share of its proof in the first wait, or none then finishes or
# finds a better plan in the second, no model will be closed soon. They are seconds.
_NEARLY_CLOSED, _FIRST_WAIT, _SECOND_WAIT = 0.05, 12.0, 40.0
# The waits grow with the variables, beyond this many.
_USUAL_VARIABLES = 25_000
_GRACE_SECONDS = 0.3


class Separator:
    """Runs the solves of a fit. Rivals go into the region's pool, and proofs into the evidence.

    It holds no weights: each call is given the evidence on those that it is to test.
    """

    def __init__(self, study: Study, region: Region, workers: Workers, settings: Settings) -> None:
        self.study, self.region, self.settings = study, region, settings
        self.rng = np.random.default_rng(settings.seed)
        given = settings.today is not None
        self.today = Nearest(region, study.feature_names, settings) if given else None
        self.solves = 0
        self.trace: list[tuple[int, int, int]] = []
        self._workers = workers
        self._is_listed = bool(study.is_listed.all())
        self._order = CaseOrder(study.turn)
        self._proved, self._wait = 0, 0.0
        # An estimate to show with the progress.
        self.shown: dict[str, float] | None = None
        # Called whenever the state is fit to be saved.
        self.on_step: Callable[[], None] = lambda: None

    def load(self) -> None:
        """Load compiled code with the clock stopped, or a first run would use up its limit."""
        began, budget = time.monotonic(), self._workers.budget
        if not budget.expired:
            self.study.load()
        self._workers.budget = budget.extended_since(began)

    def watch_for_open_models(self) -> None:
        """Unless the user has set limits, stop if the models show no sign of being closed."""
        if not self._workers.budget.is_chosen:
            self._allow(_FIRST_WAIT)

    def stop_watching(self) -> None:
        if self._wait:
            self._workers.budget, self._wait = replace(self._workers.budget, deadline=math.inf), 0.0

    def _allow(self, wait: float) -> None:
        deadline = time.monotonic() + wait * self._slowness
        self._workers.budget, self._wait = replace(self._workers.budget, deadline=deadline), wait

    @cached_property
    def _slowness(self) -> float:
        variables = max(np.size(case.decision) for case in self.study.observations)
        return max(1.0, variables / _USUAL_VARIABLES)

    def begin(self, cost: Vector) -> Evidence:
        """Return the evidence on new weights, about which nothing is proved yet."""
        if self.solves or len(self.region.pool):
            self.trace.append((self.solves, len(self.region.pool), self._proved))
        self._proved = 0
        self._order.move_to(cost)
        return Evidence(cost, len(self.study))

    def begin_trial(self, trial: Trial) -> Evidence:
        """The same, for weights with a random jitter."""
        evidence = self.begin(trial.cost)
        evidence.unique = self.region.generic
        evidence.jitter = trial.width * self.region.generic
        return evidence

    def prove(self, evidence: Evidence, width: float, quickly: bool = False) -> bool:
        """Return True once each observation is proved optimal, or False at the first that is not.

        A change of weights makes every proof void, so the cheaper efforts come first. `width` is
        how far the weights may be from where a rival ties. To do it `quickly` is to leave out the
        last effort, so True then proves nothing.
        """
        cost = evidence.cost
        cheap = self.study.screen(cost)
        self._pool(evidence, cheap, Query(cost, 0))
        self.check_clock()
        if self.region.refutes(cheap, cost):
            self.on_step()
            return False
        for effort in range(self.study.efforts - quickly):
            query = Query(cost, effort, precision_for(width))
            cases = self._order.order(~evidence.settled, self.region.space.sizes)
            is_last = effort == self.study.efforts - 1
            if (len(cases) > 1 or is_last) and self._sweep(evidence, query, cases):
                if not self.study.batched.any():
                    self.region.history.add(cost, max(0, evidence.proved - 1))
                return False
        if not quickly:
            evidence.require_proofs()
        return True

    def measure(self, evidence: Evidence) -> Matrix:
        """Solve every case. Return its best decision's features less those observed.

        An unbounded case gives the features of its ray, and an infinite gap.
        """
        cost = evidence.cost
        changes = np.zeros((len(self.study), len(cost)))
        query = Query(cost, self.study.efforts - 1, best=True)
        for outcome in self.challenge(evidence, self.study.turn, query):
            evidence.record(outcome)
            rivals = outcome.rivals
            worst_first = np.argsort(-(rivals.change @ cost), kind="stable")
            changes[rivals.case[worst_first]] = rivals.change[worst_first]
        return changes

    def challenge(
        self,
        evidence: Evidence,
        cases: Indices,
        query: Query,
        until: Callable[[Outcome], bool] = lambda _: False,
    ) -> Iterator[Outcome]:
        """Search the cases in turn until an outcome meets `until`, pooling the rivals found."""
        self.check_clock()
        self._proved = evidence.proved
        self._report()
        for outcome in self._workers.run(self.study.tasks(cases, query), until):
            self.solves += outcome.solves
            self.study.commit(outcome)
            self._pool(evidence, outcome.rivals, query)
            yield outcome
            self._proved = evidence.proved
            self._report()
            if evidence.proved < len(self.study) or query.cost is not evidence.cost:
                self.check_clock()

    def gather(self, work: Iterable[tuple[Indices, Query]]) -> Iterator[Rivals]:
        """Put each query to its own cases, and yield the rivals found without pooling them."""
        self.check_clock()
        for outcome in self._workers.run(chain.from_iterable(starmap(self.study.tasks, work))):
            self.solves += outcome.solves
            self.study.commit(outcome)
            yield outcome.rivals
            self._report()
            self.check_clock()

    def each[Answer](self, tasks: Iterable[Callable[[Budget], Answer]]) -> Iterator[Answer]:
        """Do work that is no challenge on this machine's threads, under the fit's limits."""
        count = worker_count(self.settings.workers, True)
        with Workers(count, True, self._workers.budget) as workers:
            for answer in workers.run(tasks):
                self._report()
                yield answer
                self.check_clock()

    def check_clock(self) -> None:
        if self._workers.budget.expired and self._wait:
            seconds = self._wait * self._slowness
            raise Stop(
                "solve_limit",
                f"The plans may be optimal, but no solve finished in {seconds:.0f} s. "
                "To go on, give a time limit, which may be inf.",
            )
        if self._workers.budget.expired:
            raise Stop("time_limit")

    def check_overrun(self) -> None:
        """Stop a step that runs on well past the user's limit. A short one may end."""
        if not self._wait and time.monotonic() > self._workers.budget.deadline + _GRACE_SECONDS:
            raise Stop("time_limit")

    def _pool(self, evidence: Evidence, rivals: Rivals, query: Query) -> None:
        """Keep the deepest cuts of a large batch. The others would only slow the centre."""
        most = (
            _MOST_MEASURED
            if query.best and not self._is_listed
            else _MOST_CUTS + 2 * len(query.cost)
        )
        if len(rivals) > most:
            evidence.unpooled.append(rivals)
            lengths = np.linalg.norm(rivals.change / self.region.space.sizes, axis=1)
            rivals = rivals[
                np.sort(np.argpartition(rivals.change @ query.cost / lengths, most)[:most])
            ]
        self.region.add(rivals)

    def _sweep(self, evidence: Evidence, query: Query, cases: Indices) -> bool:
        """Challenge the cases under the evidence's weights, and return whether those fall."""
        refuted, wait = False, self._wait

        def ends(outcome: Outcome) -> bool:
            nonlocal refuted
            refuted |= self.region.refutes(outcome.rivals, query.cost)
            if self._wait and outcome.settled:
                self.stop_watching()
            elif self._wait and self._shows_promise(outcome, query.cost, refuted):
                self._allow(_SECOND_WAIT)
            return refuted or wait != self._wait

        for outcome in self.challenge(evidence, cases, query, ends):
            evidence.record(outcome)
            self._order.note(outcome, outcome.settled and not refuted)
        if refuted or wait == self._wait:
            return refuted
        # The solves under way had the old deadline.
        evidence.out_of_time = False
        return self._sweep(evidence, query, cases[~evidence.settled[cases]])

    def _shows_promise(self, outcome: Outcome, cost: Vector, refutes: bool) -> bool:
        if self._wait == _SECOND_WAIT:
            return refutes
        size = np.abs(self.study.observed()[outcome.cases[0]] * cost).sum()
        return bool(np.max(outcome.gap) <= _NEARLY_CLOSED * size)

    def _report(self) -> None:
        self.on_step()
        if self.settings.progress is not None:
            counts = (len(self.study), self._proved, self.solves, len(self.region.pool))
            self.settings.progress(Progress(*counts, self.shown))


def precision_for(width: float) -> float:
    """Return what to ask of a solver, with a digit to spare, for weights with this jitter."""
    return min(USUAL_PRECISION, 10.0 ** np.floor(np.log10(HIDDEN_RIVAL / 10 * width)))
