"""Putting trial weights to the test, and keeping what is proved about them."""

import time
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, starmap

import numpy as np

from obverse.core.arrays import Indices, Mask, Matrix, Vector
from obverse.core.challenge import Outcome, Query
from obverse.core.record import Estimate, Progress, StopReason
from obverse.core.rivals import Rivals
from obverse.core.settings import Settings
from obverse.engine.order import CaseOrder
from obverse.engine.region import Region, Trial
from obverse.engine.study import Study
from obverse.runtime.workers import Workers

# The solver should see changes this much smaller than the jitter. Then a rival hides within its
# tolerance with at most this probability.
_SAFETY = 1e-4
_USUAL_PRECISION = 1e-9
_MOST_CUTS = 32
_MOST_MEASURED = 2000
# An estimate puts rivals in the pool, which is saved with the fit, only up to this many.
MOST_POOLED = 20_000


class Stop(Exception):
    """The fit can go no further."""

    def __init__(self, reason: StopReason) -> None:
        self.reason = reason


class Evidence:
    """What the solver has proved about one `cost`, case by case."""

    def __init__(self, cost: Vector, cases: int) -> None:
        self.cost = cost
        self.gaps = np.full(cases, np.inf)
        self.settled = np.zeros(cases, bool)
        self.proved = 0
        self.precision = 0.0
        self.out_of_time = False
        # Whether a case that is settled, with no tie known, has no tie at all.
        self.unique = False
        # The size of the jitter, if the cost is in general position.
        self.jitter = 0.0
        # Rivals met under this cost, in numbers too large for the pool.
        self.unpooled: list[Rivals] = []
        # For a cost that minimises a loss: the estimate, and each case's chance to be an outlier.
        self.estimate: Estimate | None = None
        self.outliers: Vector | None = None
        # The features that the loss's own rivals change, which may not all be in the pool.
        self.seen = np.zeros(len(cost), bool)

    @property
    def clearance(self) -> float:
        """The jitter, if it is so large for the solver that each proof shows uniqueness too."""
        return self.jitter if self.precision <= 10 * _SAFETY * self.jitter else 0.0

    def keep(self, cases: Indices) -> None:
        """Take over the proofs that an earlier fit made under this cost."""
        self.settled[cases], self.gaps[cases], self.proved = True, 0.0, len(cases)

    def record(self, outcome: Outcome) -> None:
        self.gaps[outcome.cases] = np.minimum(self.gaps[outcome.cases], outcome.gap)
        self.out_of_time |= outcome.out_of_time
        if outcome.settled:
            self.proved += int(np.count_nonzero(~self.settled[outcome.cases]))
            self.settled[outcome.cases] = True
            self.precision = max(self.precision, outcome.precision)


class Separator:
    """Runs the solves of a fit. Every rival that they find goes into the region's pool."""

    def __init__(self, study: Study, region: Region, workers: Workers, settings: Settings) -> None:
        self.study, self.region, self.settings = study, region, settings
        self.rng = np.random.default_rng(settings.seed)
        self.solves = 0
        self.trace: list[tuple[int, int, int]] = []
        self.evidence = Evidence(np.zeros(len(study.feature_names)), len(study))
        self._workers = workers
        self._is_listed = bool(study.is_listed.all())
        self._order = CaseOrder(study.turn)
        # Called whenever the state is fit to be saved.
        self.on_step: Callable[[], None] = lambda: None

    def load(self) -> None:
        """Load compiled code with the clock stopped, or a first run would use up its limit."""
        began, budget = time.monotonic(), self._workers.budget
        if not budget.expired:
            self.study.load()
        self._workers.budget = budget.extended_since(began)

    def take_up(self, cost: Vector) -> None:
        """Turn to new weights, about which nothing is proved yet."""
        if self.solves or len(self.region.pool):
            self.trace.append(self.tally())
        self.evidence = Evidence(cost, len(self.study))
        self._order.move_to(cost)

    def tally(self) -> tuple[int, int, int]:
        return self.solves, len(self.region.pool), self.evidence.proved

    def upholds(self, trial: Trial) -> bool:
        """Return True if each observation is proved optimal, or False at the first that is not."""
        self.take_up(trial.cost)
        self.evidence.unique = self.region.generic
        self.evidence.jitter = trial.width * self.region.generic
        return self.proves_the_rest(trial.width)

    def proves_the_rest(self, width: float) -> bool:
        """Go on with the cases that are not yet proved under the current weights, as `upholds`.

        A change of weights makes every proof void, so the cheaper efforts come first.
        """
        cost = self.evidence.cost
        cheap = self.study.screen(cost)
        self._pool(cheap, Query(cost, 0))
        self.check_clock()
        if self.region.refutes(cheap, cost):
            self.on_step()
            return False
        for effort in range(self.study.efforts):
            query = Query(cost, effort, _precision(width))
            cases = self._order.order(~self.evidence.settled, self.region.space.sizes)
            if (len(cases) > 1 or effort == self.study.efforts - 1) and self._sweep(query, cases):
                if not self.study.batched.any():
                    self.region.history.add(cost, max(0, self.evidence.proved - 1))
                return False
        self.require_proofs()
        return True

    def accept(self, cost: Vector) -> None:
        """Take up weights that are proved exact by other means than solves."""
        self.take_up(cost)
        self.evidence.settled[:] = self.evidence.unique = True

    def require_proofs(self) -> None:
        if not self.evidence.settled.all():
            raise Stop("solve_limit" if self.evidence.out_of_time else "unproved")

    def known_rivals(self) -> Rivals:
        return Rivals.join([self.region.pool.rivals, *self.evidence.unpooled])

    def find_ties(self, perturbation: Vector | None = None, among: Mask | None = None) -> None:
        """Find a tie for each case that is proved optimal and has one.

        A decision is the only optimum if it stays optimal a small random step to either side.
        `perturbation` is such a step, where the caller knows one that suits a thin region. Cases that are
        not `among` these are known to have no tie.
        """
        evidence, sizes = self.evidence, self.region.space.sizes
        evidence.unique = False
        if perturbation is None:
            step = self.rng.standard_normal(len(sizes))
            perturbation = (
                step / sizes * 0.01 * np.linalg.norm(evidence.cost * sizes) / np.linalg.norm(step)
            )
        for side in (perturbation, -perturbation):
            self._challenge_beside(side, evidence.settled & (True if among is None else among))
        evidence.unique = True

    def leaves_no_tie_hidden(self, trial: Trial) -> bool:
        """After `upholds`, make sure that all ties are known. False if the weights fall meanwhile.

        Weights in general position tie with nothing, if the jitter is large for the solver.
        """
        if self.region.generic and self.evidence.clearance:
            return True
        if self.evidence.precision > trial.width:
            self.evidence.unique = False
            raise Stop("too_fine")
        self.find_ties(trial.perturbation if self.region.generic else None)
        return not self.region.refutes(self.region.pool.rivals, trial.cost)

    def tells_decisions_apart(self) -> bool:
        """After `upholds`, return whether any feasible decision is worse than an observed one."""
        if not self.region.ties(self.region.pool.rivals).all():
            return True
        query = Query(-self.evidence.cost, self.study.efforts - 1)
        settled = True
        for outcome in self.challenge(self.study.turn, query, self._is_no_tie):
            settled &= outcome.settled
        if not self.region.ties(self.region.pool.rivals).all():
            return True
        if not settled:
            raise Stop("solve_limit")
        return False

    def measure(self, cost: Vector) -> Matrix:
        """Solve every case under `cost`. Return its best decision's features less those observed.

        An unbounded case gives the features of its ray, and an infinite gap.
        """
        self.take_up(cost)
        changes = np.zeros((len(self.study), len(cost)))
        query = Query(cost, self.study.efforts - 1, best=True)
        for outcome in self.challenge(self.study.turn, query):
            self.evidence.record(outcome)
            rivals = outcome.rivals
            worst_first = np.argsort(-(rivals.change @ cost), kind="stable")
            changes[rivals.case[worst_first]] = rivals.change[worst_first]
        return changes

    def challenge(
        self,
        cases: Indices,
        query: Query,
        until: Callable[[Outcome], bool] = lambda _: False,
    ) -> Iterator[Outcome]:
        """Search the cases in turn until an outcome meets `until`, pooling the rivals found."""
        self.check_clock()
        self._report()
        for outcome in self._workers.run(self.study.tasks(cases, query), until):
            self.solves += outcome.solves
            self.study.commit(outcome)
            self._pool(outcome.rivals, query)
            yield outcome
            self._report()
            if self.evidence.proved < len(self.study) or query.cost is not self.evidence.cost:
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

    def _pool(self, rivals: Rivals, query: Query) -> None:
        """Keep the deepest cuts of a large batch. The others would only slow the centre."""
        most = (
            _MOST_MEASURED
            if query.best and not self._is_listed
            else _MOST_CUTS + 2 * len(query.cost)
        )
        if len(rivals) > most:
            self.evidence.unpooled.append(rivals)
            lengths = np.linalg.norm(rivals.change / self.region.space.sizes, axis=1)
            rivals = rivals[
                np.sort(np.argpartition(rivals.change @ query.cost / lengths, most)[:most])
            ]
        self.region.add(rivals)

    def _sweep(self, query: Query, cases: Indices) -> bool:
        """Challenge the cases under the current weights, and return whether those are refuted."""
        refuted = False

        def refutes(outcome: Outcome) -> bool:
            nonlocal refuted
            refuted |= self.region.refutes(outcome.rivals, query.cost)
            return refuted

        for outcome in self.challenge(cases, query, refutes):
            self.evidence.record(outcome)
            self._order.note(outcome, outcome.settled and not refuted)
        return refuted

    def _challenge_beside(self, step: Vector, pending: Mask) -> None:
        """Challenge the cases that are optimal, with no known tie, a little way along `step`."""
        cost, sizes = self.evidence.cost, self.region.space.sizes
        known = -1
        while True:
            rivals = self.known_rivals()
            pending[rivals.case[self.region.standing(rivals, cost) <= 0]] = False
            if not pending.any():
                return
            if known == len(rivals):
                raise Stop("too_fine")
            known = len(rivals)
            # Stop short of every rival that is known, so that only a new one can win.
            losers = rivals.change[pending[rivals.case]]
            near = step / max(1.0, 2 * (np.abs(losers @ step) / (losers @ cost)).max(initial=0))
            length = float(np.linalg.norm(near * sizes) / np.linalg.norm(cost * sizes))
            query = Query(cost + near, self.study.efforts - 1, _precision(length))
            for outcome in self.challenge(self.study.turn[pending[self.study.turn]], query):
                winners = outcome.rivals.case[outcome.rivals.standing(query.cost) <= 0]
                held = np.setdiff1d(outcome.cases, winners, assume_unique=len(winners) < 2)
                if len(held) and not outcome.settled:
                    raise Stop("solve_limit" if outcome.out_of_time else "unproved")
                if len(held) and outcome.precision > length:
                    raise Stop("too_fine")
                pending[held] = False

    def _is_no_tie(self, outcome: Outcome) -> bool:
        return not self.region.ties(outcome.rivals).all()

    def check_clock(self) -> None:
        if self._workers.budget.expired:
            raise Stop("time_limit")

    def _report(self) -> None:
        self.on_step()
        if self.settings.progress is not None:
            counts = (len(self.study), self.evidence.proved, self.solves, len(self.region.pool))
            self.settings.progress(Progress(*counts))


def _precision(width: float) -> float:
    return min(_USUAL_PRECISION, 10.0 ** np.floor(np.log10(_SAFETY * width)))
