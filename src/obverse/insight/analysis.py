"""A finished fit as the other modules here take it, and samples of its plausible weights."""

from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any

import numpy as np

from obverse import mcmc
from obverse.core.arrays import Matrix, Vector, as_numbers
from obverse.core.errors import InputError
from obverse.core.observation import Observation
from obverse.core.record import FitRecord
from obverse.core.scalars import require_count
from obverse.core.settings import Settings
from obverse.insight.frame import Frame
from obverse.insight.plausible import MAX_NUMBERS, Plausible

_MOST_AVERAGED = 1_000_000


class Analysis:
    """A fit's record and, if they are at hand, its cases. It keeps what sampling has prepared."""

    def __init__(self, record: FitRecord, observations: Sequence[Observation] | None) -> None:
        self.record, self.observations = record, observations
        self._plausible: Plausible | None = None
        self._samples: Matrix = np.empty((0, len(record.theta)))

    def cases(self) -> Sequence[Observation]:
        if self.observations is None:
            raise InputError(
                "This fit was loaded without its observations, so give some: load(path, study)."
            )
        return self.observations

    def plausible(self, settings: Settings) -> Plausible:
        if self._plausible is None:
            self._plausible = Plausible(Frame(self.record), self.observations, settings)
        return self._plausible

    def kept_samples(self, count: int, settings: Settings) -> Matrix:
        """Return the same untested samples at every call."""
        if len(self._samples) < count:
            with self.plausible(settings).chain(settings, checked=False) as draw:
                self._samples = draw(count)
        return self._samples


def sample(analysis: Analysis, n: int, settings: Settings) -> Matrix:
    require_count(n, "The number of samples", 1, MAX_NUMBERS // len(analysis.record.theta))
    with analysis.plausible(settings).chain(settings) as draw:
        return draw(int(n))


def average(
    analysis: Analysis,
    function: Callable[[Vector], Any],
    precision: float | None,
    settings: Settings,
) -> mcmc.Average:
    if precision is not None and not (isinstance(precision, Real) and precision > 0):
        raise InputError(f"The precision must be a number above 0, not {precision!r}.")
    values: list[Any] = []
    with analysis.plausible(settings).chain(settings) as draw:
        while True:
            values += map(function, draw(max(1000, len(values) // 2)))
            result = mcmc.batch_means(as_numbers(values, "The function's values"))
            if precision is None or np.max(result.high - result.mean) <= precision:
                return result
            if len(values) >= _MOST_AVERAGED or settings.budget.expired:
                raise InputError(
                    f"The precision is {np.max(result.high - result.mean):.3g} after "
                    f"{len(values):,} samples, and not {precision:g}."
                )
