"""An estimate under which every decision is within a known share of optimal."""

from dataclasses import replace

import numpy as np

from obverse.core.arrays import Vector
from obverse.engine.separator import Referee
from obverse.methods.estimation.domain import Domain
from obverse.methods.estimation.estimator import Estimator
from obverse.methods.estimation.losses import Loss

_MOST_PASSES = 40
# Aiming a little under the share ends the search sooner.
_AIMS = (0.98, 0.9995)


class Within(Estimator):
    """A gap is a share of the observed decision's own objective, as solvers state it."""

    def __init__(self, referee: Referee, loss: type[Loss]) -> None:
        super().__init__(referee, loss)
        self._share = float(referee.settings.within or 0)
        self._observed = self.study.observed()
        self._loose = self.domain

    def settle(self) -> Vector:
        u = self.minimise(final=False)
        for _ in range(_MOST_PASSES):
            known = len(self.contests.rows)
            self.domain = self._narrowed(u) or self._loose
            u = super().settle()
            evidence = self.referee.evidence
            widest = (evidence.gaps / np.abs(self._observed @ evidence.cost).clip(1e-300)).max()
            assert evidence.estimate is not None
            evidence.estimate = replace(evidence.estimate, within=self._share, widest=float(widest))
            if (
                widest <= self._share
                or self.domain is self._loose
                or known == len(self.contests.rows)
            ):
                break
        return u

    def _narrowed(self, u: Vector) -> Domain | None:
        """Return the weights under which no known rival wins by more than the share, if any.

        That set is convex once each objective's sign is chosen: as under `u`, or else positive.
        """
        contests = self.contests
        observed = self.space.project(self._observed[contests.cases])
        for signs in (np.sign(observed @ u)[:, None], self.study.sign):
            room = np.repeat(signs * observed, contests.counts, axis=0) * self._share
            for aim in _AIMS:
                domain = Domain.of(np.vstack([self.limits(), contests.rows + aim * room]))
                if domain and domain.basis.shape == self._loose.basis.shape:
                    return domain
        return None
