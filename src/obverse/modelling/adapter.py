"""What Obverse needs from a modelling tool.

An `Adapter` is a snapshot of one model and its features, taken without changing either. It numbers
the model's scalar variables as *columns*, and a decision is one number for each column. A module in
`tools/` defines `read(model, features) -> Adapter`, usually the class itself, and is listed in
`registry.py`.

Most models are plain MILPs. Their adapters extend `linear.LinearAdapter`, whose `problem` is built
from the tool's matrices. Any adapter may instead return a `Problem` of its own, whose `admit` takes
a value for each column and whose plans' decisions start with those values. Whatever an adapter
cannot represent, it refuses by name with one of the errors below.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from obverse.core.arrays import Vector
from obverse.core.errors import InputError
from obverse.core.plan import Sense
from obverse.core.problem import Problem


class Adapter(ABC):
    """`features` are the user's expressions by name. `names` are the columns', and distinct."""

    features: Mapping[str, Any]
    names: Sequence[str]
    # The model's own sense.
    sense: Sense

    @abstractmethod
    def problem(self, sense: Sense) -> Problem:
        """Return a new problem with the model's constraints and the features."""

    @abstractmethod
    def columns(self, variable: Any) -> Any:
        """Return a variable's column, or an array of them in its shape, with -1 for a gap.

        Raise `foreign` for a variable of another model, and return None for what is no variable.
        Lists and mappings of variables are taken apart before they get here.
        """

    def values(self) -> Vector:
        """Return each column's current value, or NaN where it has none."""
        return self.no_values()

    def no_values(self) -> Vector:
        return np.full(len(self.names), np.nan)

    def solution(self, holder: Any) -> Vector | None:
        """Return the values in one of the tool's results, or None if `holder` is not one."""
        return None

    def defaults(self) -> Vector:
        """Return the values of columns that a decision leaves out: 0, unless they are fixed."""
        return np.zeros(len(self.names))

    def completed(self, values: Vector) -> Vector:
        """Fill in the missing values that can make no difference."""
        return values

    def members(self, variable: Any) -> Mapping[Any, Any] | None:
        """Return the variables by index, if this is a keyed family of them."""
        return variable if isinstance(variable, Mapping) else None

    def aligned(self, variable: Any, values: Any) -> Any:
        """Return a user's values for a many-dimensional variable in the order of its columns."""
        return values

    def labelled(self, variable: Any, values: Vector) -> Any:
        """Return a many-dimensional variable's values in the form that the tool's users expect."""
        return values

    @classmethod
    def weighted_sum(cls, terms: Sequence[tuple[float, Any]]) -> Any:
        """Return the tool's expression for a sum of (weight, feature) terms."""
        return sum(weight * feature for weight, feature in terms)


def foreign(variable: str, remedy: str = "") -> InputError:
    return InputError(f"Variable '{variable}' is not in this model. Is it from another?{remedy}")


def nonlinear(detail: str = "") -> InputError:
    """The caller says which feature or constraint this is."""
    return InputError(f"It is not linear{detail}.")


def not_an_expression(given: Any, tool: str) -> InputError:
    return InputError(f"It must be a linear expression of {tool}, not {type(given).__name__}.")


def unsupported(name: str, kind: str) -> InputError:
    return InputError(
        f"Constraint '{name}' is {kind}, which is not supported. "
        "Restate it with linear constraints and integer variables."
    )


def unsupported_variable(name: str, kind: str) -> InputError:
    return InputError(
        f"Variable '{name}' is {kind}, which is not supported. "
        "Restate it with linear constraints and integer variables."
    )
