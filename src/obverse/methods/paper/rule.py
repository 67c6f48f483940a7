"""The running state of one of the paper's methods."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from obverse.core.arrays import Matrix, Vector

# How far rounding may take a state from what holds exactly.
DRIFT = 1e-6


class Rule(ABC):
    """The weights `theta`, and how they move. All that changes is held in arrays and numbers."""

    theta: Vector

    @abstractmethod
    def update(self, subgradient: Vector) -> Vector:
        """Move `theta`, given a subgradient of the suboptimality loss there, and return it.

        That is the solver's features less those observed, negated if the problem minimises.
        """

    def state(self) -> dict[str, NDArray[Any]]:
        """Return a copy of what `restore` needs."""
        held = vars(self).items()
        return {key: np.array(value) for key, value in held if isinstance(value, np.ndarray | Real)}

    def restore(self, state: Mapping[str, NDArray[Any]]) -> None:
        """Carry on from the state of a rule that the same method began."""
        for key in self.state():
            value = np.array(state[key])
            setattr(self, key, value if value.ndim else value.item())

    def is_sound(self) -> bool:
        """Return whether `update` can go on from a state of the right shapes, read from a file."""
        return is_within(self.theta, 1)


def is_within(points: Vector | Matrix, radius: float) -> bool:
    return bool((np.linalg.norm(points, axis=-1) <= radius * (1 + DRIFT)).all())
