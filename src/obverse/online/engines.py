"""What moves a learner's weights: the pool of recent rivals, or one of the paper's update rules."""

from copy import copy
from dataclasses import replace
from typing import Any, Self

import numpy as np

from obverse.core.arrays import Matrix, Vector
from obverse.core.errors import InputError
from obverse.core.rivals import Rivals
from obverse.methods.paper.domains import Domain
from obverse.methods.paper.method import Method
from obverse.methods.streaming.window import Setup, Solve, Window

State = dict[str, np.ndarray]

# A learner gives no verdict, so it need not keep which rivals are marginal.
_RIVALS = ("case", "change", "error", "ray")
# Updates square the numbers of a state.
_LARGEST = 1e150
_UNSOUND = "its state is not one that a learner can reach."


class Pooled:
    """Like `Stepped`, it is never changed: each step returns a new one."""

    def __init__(self, setup: Setup, window: Window | None = None) -> None:
        self._setup, self._window = setup, window or Window.first(setup)

    @property
    def cost(self) -> Vector:
        cost = self._window.cost if self._window.held is None else self._window.held
        return cost / np.linalg.norm(cost)

    def begun_at(self, cost: Vector, rivals: Rivals, sizes: Vector, share: float) -> Pooled:
        """The earlier cases come before round 0."""
        rivals = rivals[np.argsort(rivals.case, kind="stable")]
        rivals = replace(rivals, case=rivals.case - rivals.case.max(initial=0) - 1)
        begun = replace(self._window, cost=cost, rivals=rivals, sizes=sizes, reach=0.2, share=share)
        return Pooled(self._setup, begun.holding(self._setup))

    def limited(self, rows: Matrix, now: int) -> Pooled:
        return Pooled(self._setup, self._window.limited(self._setup, rows, now))

    def updated(self, now: int, known: Rivals, solve: Solve | None, weight: float) -> Pooled:
        return Pooled(self._setup, self._window.updated(self._setup, now, known, solve, weight))

    def state(self) -> State:
        held = vars(self._window) | {key: getattr(self._window.rivals, key) for key in _RIVALS}
        return {
            key: np.array(value)
            for key, value in held.items()
            if key != "rivals" and value is not None
        }

    def restored(self, state: State, now: int) -> Pooled:
        """Go on from a saved state, or raise an `InputError`. This engine must be a new one."""
        first = self.state()
        # A window may lack these, and so may files from before they were added.
        optional = dict.fromkeys(("recent", "held"), first["cost"])
        optional |= {key: first.pop(key) for key in ("weighted", "behind")}
        _check_like(state, first | {k: v for k, v in optional.items() if k in state})
        plain: dict[str, Any] = {k: v if v.ndim else v.item() for k, v in state.items()}
        case, change, error, ray = map(plain.pop, _RIVALS)
        window = Window(rivals=Rivals(case, change, error, ray, np.full(len(case), -1)), **plain)
        if not window.is_sound(self._setup, now):
            raise InputError(_UNSOUND)
        return Pooled(self._setup, window)


class Stepped:
    """The same rule that `fit` iterates, given one case's subgradient at a time."""

    def __init__(self, setup: Setup, method: Method) -> None:
        method.check(setup.allowed)
        self._sign = setup.sign
        self._rule = method.begin(
            Domain.of(setup.allowed.nonnegative, len(setup.names)), setup.seed
        )
        self._theta = self._rule.theta.copy()
        if not self._theta.any():
            raise InputError("The first weights are all 0, which explain nothing. Give a start.")

    @property
    def cost(self) -> Vector:
        return self._sign * self._theta

    def limited(self, rows: Matrix, now: int) -> Self:
        return self._stepped(rows[0])

    def updated(self, now: int, known: Rivals, solve: Solve | None, weight: float) -> Self:
        winners = known.change[known.standing(self.cost) <= 0]
        return self._stepped(winners[(winners @ self.cost).argmin()]) if len(winners) else self

    def state(self) -> State:
        return self._rule.state() | {"last": self._theta}

    def restored(self, state: State, now: int) -> Self:
        """Go on from a saved state, or raise an `InputError`. This engine must be a new one."""
        _check_like(state, self.state())
        twin = self._at(state)
        counts = (array for array in state.values() if array.dtype.kind == "i")
        if (
            np.abs(twin._theta).max() < 1 / _LARGEST
            or any((count < 0).any() for count in counts)
            or not twin._rule.is_sound()
        ):
            raise InputError(_UNSOUND)
        return twin

    def _at(self, state: State) -> Self:
        twin = copy(self)
        twin._rule, twin._theta = copy(self._rule), state["last"]
        twin._rule.restore(state)
        return twin

    def _stepped(self, change: Vector) -> Self:
        twin = self._at(self.state())
        # Weights of 0 decide nothing, so the last ones stand while the rule is there.
        if (theta := twin._rule.update(-self._sign * change)).any():
            twin._theta = theta.copy()
        return twin


def _check_like(state: State, first: State) -> None:
    """Refuse arrays unlike those of a new engine. Only an axis that starts empty can grow."""
    for key in sorted(state.keys() ^ first.keys()):
        raise InputError(f"its state has {'no' if key in first else 'an unknown'} array {key!r}.")
    for key, new in first.items():
        array = state[key]
        if (
            array.dtype.kind != new.dtype.kind
            or array.ndim != new.ndim
            or any(size not in (0, own) for size, own in zip(new.shape, array.shape, strict=True))
        ):
            raise InputError(f"the array {key!r} has the wrong kind or shape.")
        if np.abs(array).max(initial=0) > _LARGEST:
            raise InputError(f"the array {key!r} has a number beyond {_LARGEST:g} in size.")
