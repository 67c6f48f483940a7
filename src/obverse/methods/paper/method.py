"""What each of the paper's methods consists of: its settings, and its running update rule."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from obverse.core.allowed import Allowed
from obverse.core.arrays import Vector, as_vector
from obverse.core.errors import InputError
from obverse.core.observation import Observation
from obverse.core.record import FitRecord
from obverse.core.scalars import require_count
from obverse.core.settings import Settings
from obverse.engine.evidence import MethodResult, Steps
from obverse.engine.separator import Separator
from obverse.methods.fitter import Fitter
from obverse.methods.paper.algorithm import Iteration
from obverse.methods.paper.domains import Domain
from obverse.methods.paper.rule import Rule

MAX_ITERATIONS = 10_000_000
# For the rules that factorise a d x d matrix at every step.
MAX_DENSE_FEATURES = 1_000


@dataclass(frozen=True, kw_only=True)
class Method(Fitter):
    """Algorithm 1 with some update rule. Subclass it to bring your own.

    Parameters
    ----------
    max_iterations
        The paper's T. Each iteration solves every case.
    iterate
        Which weights to return if none are exact: "best", of least suboptimality loss, or "last".
    """

    max_iterations: int = 1000
    iterate: str = "best"

    name: ClassVar[str] = "custom"
    # The one value of `allowed=` that the method is defined for, if it is not for both.
    only: ClassVar[str | None] = None

    def __post_init__(self) -> None:
        require_count(self.max_iterations, "max_iterations", 1, MAX_ITERATIONS)
        if self.iterate not in ("best", "last"):
            raise InputError(f"iterate must be 'best' or 'last', not {self.iterate!r}.")

    @abstractmethod
    def begin(self, domain: Domain, seed: int) -> Rule:
        """Return a new rule, at its first weights."""

    def fit(self, observations: Iterable[Observation], settings: Settings) -> FitRecord:
        self.check(settings.allowed)
        if settings.start is not None:
            raise InputError(f"The method '{self.name}' cannot resume from an earlier fit.")
        return super().fit(observations, settings)

    def search(self, separator: Separator) -> Steps[MethodResult]:
        study, settings = separator.study, separator.settings
        if np.ptp(study.case_weights):
            raise InputError(f"The method '{self.name}' takes no weights for the cases.")
        domain = Domain.of(settings.allowed.nonnegative, len(study.feature_names))
        rule = self.begin(domain, int(settings.seed))
        return Iteration(separator, self.iterate == "last").run(rule, self.max_iterations)

    def check(self, allowed: Allowed) -> None:
        """Refuse a set of weights that the method is not defined on."""
        if allowed.fixed:
            raise InputError(
                f"The method '{self.name}' cannot fix weights, as it sets their scale itself. "
                "Leave them free, or use the default method."
            )
        if allowed.rules:
            raise InputError(f"The method '{self.name}' takes no rules. Use the default method.")
        if self.only == "nonnegative" and not allowed.nonnegative:
            raise InputError(
                f"The method '{self.name}' is defined only on the simplex, "
                "so it needs allowed='nonnegative' (--nonnegative)."
            )
        if self.only == "any" and allowed.nonnegative:
            raise InputError(
                f"The method '{self.name}' is defined only for weights of any sign, "
                "so it cannot take allowed='nonnegative' (--nonnegative)."
            )

    def check_dense(self, domain: Domain) -> None:
        if domain.dimension > MAX_DENSE_FEATURES:
            raise InputError(
                f"The method '{self.name}' takes up to {MAX_DENSE_FEATURES:,} features, "
                f"and the study has {domain.dimension:,}."
            )


def starting_point(start: Any, domain: Domain) -> Vector:
    """Return a user's first weights, or else equal ones. They may lie outside the domain."""
    return domain.even() if start is None else as_vector(start, domain.dimension, "start")
