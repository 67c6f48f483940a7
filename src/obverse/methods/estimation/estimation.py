"""Alternating between a loss over the known rivals and solves that find more."""

from dataclasses import replace

import numpy as np

from obverse.core.arrays import Matrix, Vector
from obverse.core.challenge import Query
from obverse.core.errors import InputError
from obverse.core.record import Estimate
from obverse.core.rivals import Rivals
from obverse.engine.evidence import Evidence, MethodResult, Steps
from obverse.engine.nearest import Nearest
from obverse.engine.separator import MOST_POOLED, Separator
from obverse.engine.space import Space
from obverse.engine.ties import find_ties
from obverse.engine.verdict import known_rivals
from obverse.methods.estimation.allowed_cone import AllowedCone
from obverse.methods.estimation.likelihood import Likelihood
from obverse.methods.estimation.losses import Loss, MixtureLoss, without_prior
from obverse.methods.estimation.perturbed import FEW_UNBEATEN, PerturbedLoss, beaten
from obverse.methods.estimation.prior import posterior_mode, with_untested
from obverse.methods.estimation.probit import ProbitLikelihood, better_probit
from obverse.methods.estimation.rival_sets import RivalSets, RivalTable
from obverse.methods.estimation.schedule import SolveSchedule

# The cases of a noisy pass are solved in this many blocks, each under its own noise.
_BLOCKS = 32
# Rounds end early once the table has this many numbers.
_MOST_CELLS = 40_000_000
# A named loss on listed alternatives has one right answer, and no solver to confuse.
_JITTER, _FAINT_JITTER = 1e-4, 1e-8
# The least share of the objective that fixed weights keep, when the data want their sign turned.
_LEAST_FIXED = 1e-3


class Estimation:
    """Holds the rivals of an estimate. Subclasses change the weights tried, or the rivals used."""

    def __init__(self, separator: Separator, loss: type[Loss], space: Space | None = None) -> None:
        self.separator, self.study, self.space = (
            separator,
            separator.study,
            space or separator.region.space,
        )
        self.loss = loss(self.space)
        self.today = separator.today if space is None else None
        self.table = RivalTable(self.space, self.study)
        if (domain := AllowedCone.of(self.limits())) is None:
            raise InputError("The limits on the weights leave only 0, which explains nothing.")
        if not self.has_a_scale(domain.centre):
            raise InputError(
                "The fixed weights or the rules give something a negative cost, such as a link, "
                "whatever the other weights are. The problems cannot be solved under them."
            )
        self.domain = domain
        self._least_curvature = 0.0
        # It takes the place of the default's logit, where it fits better.
        self._probit: ProbitLikelihood | None = None
        # The point that `settle` last solved under.
        self.u = np.zeros(self.space.dimension)

    def limits(self) -> Matrix:
        signs = self.space.sign_rows()
        return np.vstack([signs, self.space.project(self.separator.region.limits)])

    def has_a_scale(self, u: Vector) -> bool:
        """Return whether some multiple of the weights keeps the fixed ones and the rules."""
        theta = self.space.sign * self.space.cost(u)
        keeps_rules = self.separator.region.rules.scale_for(theta, 1.0) is not None
        return keeps_rules and not (self.space.has_fixed and u[-1] <= 0)

    @property
    def sets(self) -> RivalSets:
        return self.table.sets

    def cost(self, u: Vector) -> Vector:
        return self.space.cost(u / np.linalg.norm(u))

    def minimise(self, final: bool) -> Vector:
        if not len(self.sets.rows):
            return np.zeros(self.space.dimension)
        u, self._probit = self.loss.minimise(self.sets, self.domain, final), None
        if final and isinstance(self.loss, MixtureLoss) and not self.study.is_listed.all():
            assert self.loss.model is not None
            self._probit = better_probit(self.sets, self.loss.model, self.domain)
        if self._probit is not None:
            u = self._probit.model.u
        return u if self.today is None else self._with_prior(self.today, u)

    def _with_prior(self, today: Nearest, u: Vector) -> Vector:
        probit = self._probit
        data = self.loss.data_term(self.sets) if probit is None else without_prior(probit)
        if data is None:
            return with_untested(today, self.space, self.sets.rows, u, self.domain)
        u = posterior_mode(today, self.space, data, u, self.domain)
        if probit is not None:
            self._probit = ProbitLikelihood(probit.sets, replace(probit.model, u=u))
        elif self.loss.model is not None:
            self.loss.model = replace(self.loss.model, u=u)
        return u

    def grow(self) -> Steps[None]:
        """Find each case's close rivals, with as many solves as its kind of problem can afford."""
        self.table.add(self.separator.region.pool.rivals)
        if self.study.is_listed.all():
            return
        schedule, wider = SolveSchedule.of(self.study), self.beyond_rules()
        # A user's own solver may rely on the limits, and a MILP be unbounded without them.
        solvable = wider if self.study.batched.all() else None
        for done, spreads in enumerate(schedule.rounds):
            u = self.minimise(final=False)
            for _ in range(2 * bool(schedule.screens)):
                for spread in schedule.screens:
                    self._keep(self.study.screen(self._probe(u, spread, wider)))
                u = self.minimise(final=False)
            if 2 * done >= len(schedule.rounds) and self._beats_most(u):
                return (yield from self._grow_under_noise(schedule))
            yield MethodResult(self.separator.begin(self.cost(self.beside(u, 0))))
            for spread in spreads:
                blocks = schedule.blocks if spread else 1
                self.explore(*(self._probe(u, spread, solvable) for _ in range(blocks)))
            if self.sets.rows.size > _MOST_CELLS:
                break

    def beyond_rules(self) -> AllowedCone | None:
        """Return the problems' own domain, to seek rivals in, if the user has narrowed it.

        Rivals from one side of a limit drive the estimate onto it, and where that limit sets the
        scale, the other weights run off.
        """
        region = self.separator.region
        ruled = len(region.rules.limits)
        if not (ruled or self.space.positive.any()):
            return None
        return AllowedCone.of(self.space.project(region.limits[: -ruled or None]))

    def _probe(self, u: Vector, spread: float, wider: AllowedCone | None) -> Vector:
        """Return a cost to seek rivals under, from the `wider` domain if there is one."""
        beyond = spread and wider
        return self.cost(beyond.inside(self._step(u, spread)) if beyond else self.beside(u, spread))

    def explore(self, *costs: Vector) -> None:
        """Make a rival of each case's best decision. Each block of cases has one of the costs."""
        study = self.study
        blocks = np.array_split(study.turn[~study.is_listed[study.turn]], len(costs))
        queries = (Query(cost, study.efforts - 1, best=True) for cost in costs)
        for rivals in self.separator.gather(zip(blocks, queries, strict=True)):
            self._keep(rivals)

    def explore_around(self, u: Vector, pairs: int, domain: AllowedCone) -> None:
        """Explore under `u` with standard normal noise, and with the opposite noise."""
        for noise in self.separator.rng.standard_normal((pairs, _BLOCKS, len(u))):
            for points in (u + noise, u - noise):
                self.explore(*(self.cost(domain.inside(point)) for point in points))

    def _beats_most(self, u: Vector) -> bool:
        sets = self.sets
        if not isinstance(self.loss, MixtureLoss) or not len(sets.rows):
            return False
        return bool(beaten(sets, u).mean() > 1 - FEW_UNBEATEN)

    def _grow_under_noise(self, schedule: SolveSchedule) -> Steps[None]:
        self.loss = PerturbedLoss(self.space)
        for _ in range(schedule.noisy_rounds):
            u = self.minimise(final=False)
            yield MethodResult(self.separator.begin(self.cost(self.beside(u, 0))))
            self.explore_around(u, schedule.pairs, self.domain)
            if self.sets.rows.size > 2 * _MOST_CELLS:
                return

    def settle(self) -> Steps[MethodResult]:
        """Solve every case under the final estimate."""
        separator = self.separator
        self.u = u = self.beside(self.raised(self.minimise(final=True)), 0)
        separator.region.reopen()
        yield MethodResult(evidence := separator.begin(self.cost(u)))
        separator.measure(evidence)
        if not self.study.is_listed.all():
            self.table.add(known_rivals(separator.region, evidence))
            if self._beats_most(u):
                yield from self._grow_under_noise(SolveSchedule.of(self.study))
                return (yield from self.settle())
        yield (result := self._described(evidence))
        return result

    def raised(self, u: Vector) -> Vector:
        """Lift fixed weights that the prior left near 0, along a mix that no rival changes.

        In a dispatch, adding the same to every cost is such a mix.
        """
        length, rows = np.linalg.norm(u), self.sets.sample(MOST_POOLED).rows
        is_default = isinstance(self.loss, MixtureLoss | PerturbedLoss)
        if not (self.space.has_fixed and is_default and u[-1] < 10 * _LEAST_FIXED * length):
            return u
        mix = np.append(np.linalg.lstsq(rows[:, :-1], -rows[:, -1])[0], 1)
        is_idle = rows[:, -1].any() and np.allclose(self.sets.rows @ mix, 0)
        return u + is_idle * length * mix / np.linalg.norm(mix)

    def shows_a_conflict(self) -> bool:
        """After `settle`, return whether a logit's maximum shows that no weights beat every rival.

        There the rows, weighted by their chances, add up to a slope g near 0. Any unit v that made
        no row negative would have v'Hv <= |g| times the longest row, for the Hessian H.
        """
        model = self.loss.model
        if model is None or model.share or model.prior:
            return False
        slope = np.linalg.norm(Likelihood(self.sets, model)(model.u)[1])
        return bool(self._least_curvature > 2 * (slope + 1e-6) * self.sets.lengths.max())

    def rule_out_ties(self, evidence: Evidence) -> None:
        """After `settle`, make sure that a case with no known tie has none."""
        evidence.unique = True
        if not self._is_generic():
            find_ties(self.separator, evidence)

    def _described(self, evidence: Evidence) -> MethodResult:
        model, length, sets = self.loss.model, float(np.linalg.norm(self.u)), self.sets
        estimate, outliers, seen = (
            Estimate(self.loss.name),
            None,
            np.zeros(len(evidence.cost), bool),
        )
        free, rows = self.space.free, self.table.sets.rows
        seen[free] = np.einsum("ij,ij->j", rows, rows)[: len(free)] > 0
        if isinstance(self.loss, PerturbedLoss):
            outliers = np.zeros(len(self.study))
            outliers[sets.cases] = self.loss.outlier_chances(sets)
            share = float(np.average(outliers, weights=self.study.case_weights))
            estimate = Estimate(self.loss.name, outlier_share=share, sharpness=length)
        elif model is not None and len(sets.rows):
            likelihood = self._probit or Likelihood(sets, model)
            sets, model = likelihood.sets, likelihood.model
            by_case, chances = likelihood.by_case(model)
            if model.share:
                outliers = np.full(len(self.study), model.share)
                outliers[sets.cases] = chances
            estimate = Estimate(
                (self._probit or self.loss).name,
                log_likelihood=float(sets.case_weights @ by_case),
                outlier_share=model.share or None,
                sharpness=length,
                power=model.power,
                standard_errors=None if model.share else self._errors(likelihood, self.u) / length,
            )
        return MethodResult(evidence, None, estimate, outliers, seen)

    def _errors(self, likelihood: Likelihood, u: Vector) -> Vector:
        """Return the standard errors of the cost at `u`: infinite where no rival bears on it."""
        basis, cost = self.domain.basis, self.space.cost(u)
        sizes, axes = np.linalg.eigh(basis.T @ likelihood.information() @ basis)
        self._least_curvature = sizes[0]
        moves = np.array([self.space.cost(axis) for axis in (basis @ axes).T])
        if self.space.has_fixed:
            # The fixed weights do not move, so their part goes to the scale.
            moves -= np.outer((basis @ axes)[-1] / u[-1], cost)
        scaled = np.abs(moves * self.space.sizes)
        moves[scaled < 1e-9 * scaled.max()] = 0.0
        known = sizes > 1e-11 * sizes.max()
        errors = np.sqrt(1 / sizes[known] @ moves[known] ** 2)
        idle = (cost == 0) & ~np.isin(
            self.study.feature_names, [*self.separator.settings.allowed.fixed]
        )
        return np.where(moves[~known].any(axis=0) | idle, np.inf, errors)

    def _is_generic(self) -> bool:
        """Return whether the jitter of an estimate puts it in general position."""
        if not self.space.generic or self.domain.basis.shape[1] < self.space.dimension:
            return False
        rows = self.sets.sample(MOST_POOLED).rows
        return bool(self.study.is_listed.all() or np.linalg.matrix_rank(rows) == rows.shape[1])

    def _keep(self, rivals: Rivals) -> None:
        self.table.add(rivals)
        self.separator.region.add(rivals[: max(0, MOST_POOLED - len(self.separator.region.pool))])

    def beside(self, u: Vector, spread: float) -> Vector:
        """Return an allowed point a random step from `u`, or with no `spread`, a jitter from it.

        Contradictions can cancel out to weights of 0. A jitter along the rivals' own directions
        keeps the answer off 0, off ties, and off features that nothing changes.
        """
        u = self.domain.inside(self._step(u, spread))
        least = _LEAST_FIXED * (self._length(u) / np.linalg.norm(u) if u.any() else 1.0)
        if self.space.has_fixed and u[-1] < least * np.linalg.norm(u):
            u = self.domain.inside(u, least)
        elif self.separator.region.rules.set_scale:
            u = self.domain.inside(u, least / 10)
        return u if u.any() else self.domain.inside(np.ones(len(u)))

    def _step(self, u: Vector, spread: float) -> Vector:
        rng, rows = self.separator.rng, self.sets.rows
        if spread or not len(rows):
            step = rng.standard_normal(len(u))
        else:
            rows = rows[:: 1 + len(rows) // MOST_POOLED]
            step = rng.standard_normal(len(rows)) @ rows
        faint = self.study.is_listed.all() and not isinstance(self.loss, MixtureLoss)
        share = spread or (_FAINT_JITTER if faint else _JITTER)
        length = share * max(self._length(u), 1.0)
        return u + length * step / (np.linalg.norm(step) or 1.0)

    def _length(self, u: Vector) -> float:
        """A step in proportion to a huge penalty, which today's keep, would drown the others."""
        if self.today is None:
            return float(np.linalg.norm(u))
        sizes = np.sort(np.abs(u))
        return float(np.linalg.norm(sizes.clip(max=max(1.0, 3 * sizes[(len(u) - 1) // 2]))))
