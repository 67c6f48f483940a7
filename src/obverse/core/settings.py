"""What a user asks of a fit, whatever the method."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

from obverse.core.allowed import Allowed
from obverse.core.budget import Budget
from obverse.core.errors import InputError
from obverse.core.observation import Observation
from obverse.core.record import FitRecord, Progress


@dataclass(frozen=True)
class Earlier:
    """A fit to start from, with its observations if they are still at hand."""

    record: FitRecord
    observations: Sequence[Observation] | None


@dataclass(frozen=True)
class Settings:
    """`workers=None` means every core for problems that are thread-safe, and otherwise one.

    `checkpoint` is given the fit so far, now and then. `client` is a Dask client or an address.
    `today` are the weights now in use. `feature_names` come first in the study, whether its cases
    have them or not.
    """

    allowed: Allowed = field(default_factory=Allowed)
    budget: Budget = field(default_factory=Budget)
    workers: int | None = None
    seed: int = 0
    progress: Callable[[Progress], None] | None = None
    start: Earlier | None = None
    checkpoint: Callable[[FitRecord], None] | None = None
    client: Any = None
    today: Any = None
    feature_names: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.seed, Integral) or self.seed < 0:
            raise InputError(f"The seed must be a whole number, 0 or more, not {self.seed!r}.")
