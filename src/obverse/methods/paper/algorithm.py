"""Algorithm 1: solve every case, update the weights, and return the iterate of least loss."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from obverse.core.arrays import Vector, as_vector
from obverse.core.errors import InputError
from obverse.core.observation import Observation
from obverse.core.record import FitRecord, History, Verdict
from obverse.core.settings import Settings
from obverse.engine.run import run_fit
from obverse.engine.separator import Evidence, Separator
from obverse.engine.verdict import is_exact, tying_changes, verdict_on
from obverse.methods.paper.domains import Domain
from obverse.methods.paper.losses import Losses
from obverse.methods.paper.method import Method, Rule

# Weights this much smaller than the first are 0, but for rounding.
_VANISHED = 1e-12


def fit_iteratively(
    observations: Iterable[Observation], settings: Settings, method: Method
) -> FitRecord:
    method.check(settings.allowed)
    if settings.start is not None:
        raise InputError(f"The method '{method.name}' cannot resume from an earlier fit.")
    if settings.nearest is not None or settings.within is not None:
        raise InputError(f"The method '{method.name}' takes neither nearest nor within.")
    run = _Run(method)
    record = run_fit(observations, settings, method.name, run.search)
    return replace(record, history=run.history(len(record.feature_names)))


class _Run:
    def __init__(self, method: Method) -> None:
        self._method = method
        self._iterates: list[Vector] = []
        self._rows: list[tuple[float, float, int]] = []
        self._kept: Evidence | None = None
        self._least = (np.inf, np.inf)

    def search(self, separator: Separator) -> Verdict:
        settings = separator.settings
        if np.ptp(separator.study.case_weights):
            raise InputError(f"The method '{self._method.name}' takes no weights for the cases.")
        domain = Domain.of(settings.allowed.nonnegative, len(separator.study.feature_names))
        try:
            self._iterate(separator, self._method.begin(domain, int(settings.seed)))
        finally:
            separator.evidence = self._kept or separator.evidence
        return verdict_on(separator)

    def history(self, n_features: int) -> History:
        suboptimality, prediction, solves = np.reshape(self._rows, (-1, 3)).T
        iterates = np.reshape(self._iterates[: len(solves)], (-1, n_features))
        return History(iterates, suboptimality, prediction, solves.astype(np.intp))

    def _iterate(self, separator: Separator, rule: Rule) -> None:
        theta = _checked(rule.theta, separator)
        if not theta.any():
            raise InputError("The first weights are all 0, which explain nothing. Give a start.")
        vanished = _VANISHED * np.abs(theta).max()
        found = self._solve(separator, theta)
        # A subgradient of 0 shows exact weights, or ties that cancel, so that none are exact.
        while len(self._rows) < self._method.max_iterations and found.subgradient.any():
            previous, theta = theta, _checked(rule.update(found.subgradient), separator)
            if np.array_equal(theta, previous):
                break
            if np.abs(theta).max() > vanished:
                found = self._solve(separator, theta)
            else:
                # At 0 every decision is optimal, so the solver's last answers stand.
                self._log(theta, replace(found, suboptimality=0.0), separator)

    def _solve(self, separator: Separator, theta: Vector) -> Losses:
        sign = separator.study.sign
        changes = separator.measure(sign * theta / np.abs(theta).max())
        evidence = separator.evidence
        unbounded = bool((evidence.settled & np.isinf(evidence.gaps)).any())
        found = Losses.of(theta, changes, sign, unbounded)
        try:
            # The solver may have returned the observed features by the luck of a tie.
            if not changes.any() and not is_exact(separator):
                found = Losses.of(theta, tying_changes(separator), sign)
        finally:
            self._log(theta, found, separator)
            rank = (found.suboptimality, found.prediction)
            if rank <= self._least or self._method.iterate == "last":
                self._kept, self._least = evidence, rank
        return found

    def _log(self, theta: Vector, found: Losses, separator: Separator) -> None:
        self._iterates.append(theta)
        self._rows.append((found.suboptimality, found.prediction, separator.solves))


def _checked(weights: Vector, separator: Separator) -> Vector:
    """Copy a rule's weights, which may come from the user's own code."""
    theta = as_vector(weights, len(separator.study.feature_names), "The method's weights")
    if separator.settings.allowed.nonnegative and theta.min() < 0:
        name = separator.study.feature_names[theta.argmin()]
        raise InputError(
            f"The method gave '{name}' the weight {theta.min():g}, but weights must be nonnegative."
        )
    return theta
