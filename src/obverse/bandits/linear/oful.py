"""OFUL: optimism in the face of uncertainty, for rewards that are linear in features."""

import warnings
from typing import Any, Protocol

import numpy as np

from obverse.bandits.linear.checks import as_actions, as_size, check_dimension
from obverse.bandits.linear.ellipsoid import ConfidenceEllipsoid
from obverse.bandits.linear.optimism import Optimism, among, by_solver, placed
from obverse.core.arrays import Indices, Matrix, Vector, unit_rows
from obverse.core.budget import Budget
from obverse.core.errors import InputError
from obverse.core.plan import Sense, sign_of
from obverse.core.problem import Problem, columns_of
from obverse.problems.choice import Choice

_SAMPLES = 1000
_TRUSTED = "The ellipsoid's guarantee holds only if the fit and its scale are right."
_DROPPED = "The rewards contradict the fit or its scale, so OFUL now uses the rewards alone."
_REFUTED = "The rewards contradict norm, noise or linearity, so the ellipsoid has no guarantee."


class Learned(Protocol):
    """What OFUL reads from a fit."""

    @property
    def theta(self) -> Vector: ...
    @property
    def feature_names(self) -> tuple[str, ...]: ...
    @property
    def sense(self) -> Sense: ...
    def sample(self, n: int) -> Matrix: ...


class OFUL:
    """Play the action that maximises <x, estimate> + radius |x|_{V^-1}.

    `actions` is a row of features for each action, or a problem. Rewards are always maximised,
    whatever the problem's sense. The guarantee needs true weights no longer than `norm`, and
    `noise`-subgaussian noise. `caveat` is empty unless there is a known reason to doubt it.
    """

    def __init__(
        self,
        actions: Any,
        *,
        norm: float = 1.0,
        noise: float = 1.0,
        ridge: float = 1.0,
        delta: float = 0.05,
    ) -> None:
        self._problem = _as_problem(actions)
        self.feature_names = self._problem.feature_names
        size = len(self.feature_names)
        check_dimension(size)
        self._columns: Indices = np.arange(size)
        self.ellipsoid = ConfidenceEllipsoid(np.zeros(size), norm, noise, ridge, delta)
        # While a fit is trusted: what the rewards alone say, to check it and to fall back on.
        self._reserve: ConfidenceEllipsoid | None = None
        self.last: Optimism | None = None
        self.caveat = ""

    @classmethod
    def from_fit(
        cls,
        fit: Learned,
        actions: Any,
        *,
        norm: float,
        scale: float | None = None,
        trust: bool = False,
        noise: float = 1.0,
        ridge: float | None = None,
        delta: float = 0.05,
    ) -> OFUL:
        """Start from a fit's weights, where one unit of its objective is worth `scale` in reward.

        Without `scale` they get the length `norm`. The ellipsoid covers every vector of that
        length, so a wrong fit cannot void the guarantee. With `trust` it covers only the fit's
        plausible directions, which explores less, and `caveat` says what that assumes.
        """
        if not all(hasattr(fit, name) for name in ("theta", "feature_names", "sense", "sample")):
            raise InputError(f"from_fit needs a fit, not {type(fit).__name__}.")
        if trust and scale is None:
            raise InputError(
                "A fit gives only a direction. To trust it, give scale: the reward that one unit "
                "of its objective is worth."
            )
        norm, direction = as_size(norm, "norm"), -sign_of(fit.sense) * fit.theta
        length = float(np.linalg.norm(direction))
        size = norm if scale is None else length * as_size(scale, "scale")
        if size > norm * (1 + 1e-9):
            raise InputError(
                f"At this scale the weights have length {size:g}, above norm={norm:g}."
            )
        start, reach = direction * size / length, norm + size
        policy = cls(Choice([start], fit.feature_names), norm=norm, noise=noise, delta=delta)
        policy._problem, policy._columns = policy._posed(actions)
        if trust:
            samples = fit.sample(_SAMPLES)
            samples = unit_rows(samples)
            reach = size * float(np.linalg.norm(samples - fit.theta / length, axis=1).max())
            policy._reserve, policy.caveat = policy.ellipsoid, _TRUSTED
        if ridge is None:
            # A trusted fit counts for as many rewards as would pin the weights down as well.
            ridge = max(1.0, (noise / max(reach, 1e-6 * norm)) ** 2) if trust and norm else 1.0
        policy.ellipsoid = ConfidenceEllipsoid(start, reach, noise, ridge, delta)
        return policy

    def choose(self, actions: Any = None, *, time_limit: float | None = None) -> Any:
        """Return a row number, or a problem's decision. `last` says whether it was proved.

        `actions`, if given, replace those on offer from now on.
        """
        problem, columns = self._posed(actions)
        if (listed := problem.alternatives()) is not None:
            self.last = among(placed(listed, columns, len(self.feature_names)), self.ellipsoid)
        else:
            self.last = by_solver(problem, columns, self.ellipsoid, Budget.starting_now(time_limit))
        self._problem, self._columns = problem, columns
        return self.last.decision

    def update(self, arm: Any, reward: float, actions: Any = None) -> None:
        """Learn that `arm`, any feasible decision, paid `reward`. A refusal changes nothing.

        For a reward that comes late, give the `actions` that were then on offer.
        """
        problem, columns = self._posed(actions)
        action = placed(problem.admit(arm).features, columns, len(self.feature_names))
        self.ellipsoid.add(action, reward)
        before = self.caveat
        if self._reserve is not None:
            self._reserve.add(action, reward)
            if self._reserve.refutes(self.ellipsoid, action):
                self.ellipsoid, self._reserve, self.caveat = self._reserve, None, _DROPPED
        elif self.ellipsoid.refutes(self.ellipsoid, action):
            self.caveat = _REFUTED
        if self.caveat != before:
            warnings.warn(self.caveat, RuntimeWarning, stacklevel=2)

    def _posed(self, actions: Any) -> tuple[Problem, Indices]:
        """Return the actions as a problem, and where its features stand among the learner's."""
        if actions is None:
            return self._problem, self._columns
        problem, known = _as_problem(actions), self.feature_names
        if problem is not actions:
            if (size := len(problem.feature_names)) != len(known):
                raise InputError(f"Each action must have {len(known)} features, not {size}.")
            return problem, np.arange(size)
        return problem, columns_of(problem, known)

    def __repr__(self) -> str:
        head = f"OFUL({len(self.feature_names)} features, radius {self.ellipsoid.radius:.4g})"
        return "\n".join(
            filter(None, [head, f"Last: {self.last}" if self.last else "", self.caveat])
        )


def _as_problem(actions: Any) -> Problem:
    return actions if isinstance(actions, Problem) else Choice(as_actions(actions))
