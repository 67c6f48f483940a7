"""An estimate under which every decision is within a known share of optimal."""

from dataclasses import replace

import numpy as np

from obverse.core.arrays import Vector
from obverse.engine.evidence import MethodResult, Steps
from obverse.engine.separator import Separator
from obverse.methods.estimation.allowed_cone import AllowedCone
from obverse.methods.estimation.estimation import Estimation
from obverse.methods.estimation.losses import Loss

_MOST_PASSES = 40
# Aiming a little under the share ends the search sooner.
_AIMS = (0.98, 0.9995)


class Within(Estimation):
    """A gap is a share of the observed decision's own objective, as solvers state it."""

    def __init__(self, separator: Separator, loss: type[Loss], share: float) -> None:
        super().__init__(separator, loss)
        self._share = float(share)
        self._observed = self.study.observed()
        self._loose = self.domain

    def settle(self) -> Steps[MethodResult]:
        u = self.minimise(final=False)
        for _ in range(_MOST_PASSES):
            known = len(self.sets.rows)
            self.domain = self._narrowed(u) or self._loose
            result = yield from super().settle()
            u, evidence = self.u, result.evidence
            widest = (evidence.gaps / np.abs(self._observed @ evidence.cost).clip(1e-300)).max()
            assert result.estimate is not None
            estimate = replace(result.estimate, within=self._share, widest=float(widest))
            if widest <= self._share or self.domain is self._loose or known == len(self.sets.rows):
                break
        return replace(result, estimate=estimate)

    def _narrowed(self, u: Vector) -> AllowedCone | None:
        """Return the weights under which no known rival wins by more than the share, if any.

        That set is convex once each objective's sign is chosen: as under `u`, or else positive.
        """
        sets = self.sets
        observed = self.space.project(self._observed[sets.cases])
        for signs in (np.sign(observed @ u)[:, None], self.study.sign):
            room = np.repeat(signs * observed, sets.counts, axis=0) * self._share
            for aim in _AIMS:
                domain = AllowedCone.of(np.vstack([self.limits(), sets.rows + aim * room]))
                if domain and domain.basis.shape == self._loose.basis.shape:
                    return domain
        return None
