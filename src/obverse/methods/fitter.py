"""What every way to fit is: a configured object that searches for weights."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

from obverse.core.batch import Batch, as_observations
from obverse.core.errors import InputError
from obverse.core.observation import Observation
from obverse.core.record import FitRecord
from obverse.core.scalars import check_share
from obverse.core.settings import Settings
from obverse.engine.evidence import MethodResult, Steps
from obverse.engine.run import run_fit
from obverse.engine.separator import Separator


@dataclass(frozen=True, kw_only=True)
class Fitter(ABC):
    """The base of all that `method=` takes."""

    name: ClassVar[str]

    def fit(self, observations: Iterable[Observation], settings: Settings) -> FitRecord:
        return run_fit(observations, settings, self.name, self.search)

    @abstractmethod
    def search(self, separator: Separator) -> Steps[MethodResult]:
        """Yield the weights so far before each long step, and return the last with its evidence."""


@dataclass(frozen=True, kw_only=True)
class EstimatingFitter(Fitter):
    """A way to fit that ends with an estimate, which can keep each decision `within` a share."""

    within: float | None = None

    def __post_init__(self) -> None:
        if self.within is not None:
            check_share(self.within, "within")

    def fit(self, observations: Iterable[Observation], settings: Settings) -> FitRecord:
        cases = as_observations(observations)
        if self.within and not isinstance(cases, Batch) and any(case.rejected for case in cases):
            raise InputError(
                "within is about optimal plans, and an edit claims only to beat a proposal."
            )
        return super().fit(cases, settings)
