"""One way to draw plausible weights, whatever the verdict."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from obverse.core.arrays import Matrix
from obverse.core.budget import Budget
from obverse.core.errors import InputError
from obverse.core.observation import Observation
from obverse.core.record import FitRecord
from obverse.core.settings import Settings
from obverse.engine.evidence import Stop
from obverse.engine.run import opened
from obverse.engine.separator import Separator
from obverse.insight.consistent import Consistent
from obverse.insight.frame import Frame
from obverse.insight.posterior import Posterior
from obverse.insight.sandwich import Sandwich
from obverse.insight.uniform import Walk, are_consistent, refined

MAX_FEATURES = 500
MAX_NUMBERS = 100_000_000
_STOPS = {
    "time_limit": "the time limit ran out",
    "solve_limit": "a solve reached its limit",
    "too_fine": "the numbers are too fine for the solver",
}

# Returns the next so many samples of a chain.
Draw = Callable[[int], Matrix]


@contextmanager
def reopened(
    record: FitRecord, observations: Sequence[Observation] | None, settings: Settings
) -> Iterator[Separator | None]:
    """Yield a separator for a fit's cases, if they are at hand. A `Stop` becomes a refusal."""
    if observations is None:
        yield None
        return
    settings = replace(settings, allowed=record.allowed, feature_names=record.feature_names)
    with opened(observations, settings) as separator:
        try:
            separator.load()
            yield separator
        except Stop as stop:
            reason = _STOPS.get(stop.reason, "the solver gave no proof")
            raise InputError(f"There is no answer, as {reason}. {stop.cause}".rstrip()) from None


class Plausible:
    """Does the costly preparation once. Every chain then starts from the same place."""

    def __init__(
        self, frame: Frame, observations: Sequence[Observation] | None, settings: Settings
    ) -> None:
        if len(frame.names) > MAX_FEATURES:
            raise InputError(
                f"Weights are sampled for up to {MAX_FEATURES} features, and the fit has "
                f"{len(frame.names):,}."
            )
        self.frame, self._observations = frame, observations
        self.source: Walk | Posterior | Sandwich
        self._is_cheap = False
        if frame.record.is_composite:
            self.source = Sandwich(frame)
            return
        with reopened(frame.record, observations, settings) as separator:
            if frame.record.verdict == "inconsistent":
                self.source = Posterior(frame, separator)
            else:
                self.source = refined(Consistent(frame, separator), settings.budget)
                self._is_cheap = separator is not None and bool(separator.study.batched.all())

    def cuts(self) -> Matrix | None:
        """Sampling finds rivals on every side, where the fit kept only those that it met."""
        # Cuts within a subspace say nothing of the weights outside it.
        if not isinstance(self.source, Walk) or self.source.rows.shape[1] != len(self.frame.names):
            return None
        return np.asarray(np.linalg.solve(self.frame.axes, self.source.rows.T).T, float)

    @contextmanager
    def chain(self, settings: Settings, checked: bool = True) -> Iterator[Draw]:
        """Yield a function that draws weights on the scale of the fit's.

        If `checked`, each is tested as far as that is cheap.
        """
        rng, source, frame = np.random.default_rng(settings.seed), self.source, self.frame
        if not isinstance(source, Walk):
            yield self._posterior_chain(source, rng, settings.budget)
            return
        walk = replace(source, x=source.x.copy())
        with reopened(
            frame.record, self._observations if checked and self._is_cheap else None, settings
        ) as separator:
            cone = Consistent(frame, separator)
            walk.draw(20, rng, settings.budget)

            def draw(count: int) -> Matrix:
                # Dropping the samples that fail leaves the others uniform on the true cone.
                points = np.empty((0, len(walk.x)))
                while len(points) < count:
                    more = walk.draw(count - len(points), rng, settings.budget)
                    points = np.vstack([points, more[are_consistent(cone, more)]])
                return frame.weights(points @ cone.basis.T)

            yield draw

    def _posterior_chain(
        self, source: Posterior | Sandwich, rng: np.random.Generator, budget: Budget
    ) -> Draw:
        frame, state, first = self.frame, source.start(), True

        def draw(count: int) -> Matrix:
            nonlocal first
            points, first = source.draw(count, rng, state, first, budget), False
            if frame.is_absolute:
                assert frame.record.estimate is not None
                return points @ frame.axes / frame.record.estimate.sharpness
            return frame.weights(points)

        return draw
