"""Algorithm 1: solve every case, update the weights, and return the iterate of least loss."""

from dataclasses import replace

import numpy as np

from obverse.core.arrays import Matrix, Vector, as_vector
from obverse.core.errors import InputError
from obverse.core.record import History
from obverse.engine.evidence import Evidence, MethodResult, Steps
from obverse.engine.separator import Separator
from obverse.engine.ties import examine, prove_unique
from obverse.engine.verdict import standings
from obverse.methods.paper.losses import Losses
from obverse.methods.paper.rule import Rule

# Weights this much smaller than the first are 0, but for rounding.
_VANISHED = 1e-12


class Iteration:
    """One run of the algorithm. It returns the iterate of least loss, or else the `last`."""

    def __init__(self, separator: Separator, last: bool) -> None:
        self._separator, self._last = separator, last
        self._rows: list[tuple[Vector, Losses, int]] = []
        self._kept: Evidence | None = None
        self._least = (np.inf, np.inf)

    def run(self, rule: Rule, most: int) -> Steps[MethodResult]:
        separator = self._separator
        theta = _checked(rule.theta, separator)
        if not theta.any():
            raise InputError("The first weights are all 0, which explain nothing. Give a start.")
        vanished = _VANISHED * np.abs(theta).max()
        found = yield from self._solve(theta)
        # A subgradient of 0 shows exact weights, or ties that cancel, so that none are exact.
        while len(self._rows) < most and found.subgradient.any():
            previous, theta = theta, _checked(rule.update(found.subgradient), separator)
            if np.array_equal(theta, previous):
                break
            if np.abs(theta).max() > vanished:
                found = yield from self._solve(theta)
            else:
                # At 0 every decision is optimal, so the solver's last answers stand.
                self._rows.append((theta, replace(found, suboptimality=0.0), separator.solves))
        assert self._kept is not None
        return replace(examine(separator, self._kept), history=self._history)

    def _solve(self, theta: Vector) -> Steps[Losses]:
        separator, sign = self._separator, self._separator.study.sign
        evidence = separator.begin(sign * theta / np.abs(theta).max())
        result = MethodResult(evidence, history=self._history)
        if self._kept is None:
            yield result
        changes = separator.measure(evidence)
        unbounded = bool((evidence.settled & np.isinf(evidence.gaps)).any())
        found = Losses.of(theta, changes, sign, unbounded)
        self._rows.append((theta, found, separator.solves))
        if not changes.any():
            yield result
            # The solver may have returned the observed features by the luck of a tie.
            if not prove_unique(separator, evidence):
                found = Losses.of(theta, self._tying_changes(evidence), sign)
            self._rows[-1] = theta, found, separator.solves
        rank = (found.suboptimality, found.prediction)
        if self._kept is None or rank <= self._least or self._last:
            self._kept, self._least = evidence, rank
        yield replace(result, evidence=self._kept)
        return found

    def _tying_changes(self, evidence: Evidence) -> Matrix:
        """Return, for each case, the change in features to a rival known to tie, or zeros."""
        rivals, standing = standings(self._separator.region, evidence)
        changes = np.zeros((len(evidence.gaps), len(evidence.cost)))
        changes[rivals.case[standing == 0]] = rivals.change[standing == 0]
        return changes

    def _history(self) -> History:
        size = len(self._separator.study.feature_names)
        return History(
            np.reshape([theta for theta, _, _ in self._rows], (-1, size)),
            np.array([found.suboptimality for _, found, _ in self._rows]),
            np.array([found.prediction for _, found, _ in self._rows]),
            np.array([solves for _, _, solves in self._rows], np.intp),
        )


def _checked(weights: Vector, separator: Separator) -> Vector:
    """Copy a rule's weights, which may come from the user's own code."""
    theta = as_vector(weights, len(separator.study.feature_names), "The method's weights")
    if separator.settings.allowed.nonnegative and theta.min() < 0:
        name = separator.study.feature_names[theta.argmin()]
        raise InputError(
            f"The method gave '{name}' the weight {theta.min():g}, but weights must be nonnegative."
        )
    return theta
