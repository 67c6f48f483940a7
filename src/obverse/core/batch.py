"""Many cases of one kind, held in a few arrays and not in an object each."""

import gc
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from obverse.core.arrays import as_names
from obverse.core.challenge import Challenger
from obverse.core.errors import InputError
from obverse.core.observation import Observation, as_case_weights
from obverse.core.problem import Problem


class Lazy[Item](Sequence[Item]):
    """A list whose items are made only when they are asked for."""

    def __init__(self, length: int, make: Callable[[int], Item]) -> None:
        self._length, self._make = length, make

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: Any) -> Any:
        places = range(self._length)[index]
        return list(map(self._make, places)) if isinstance(places, range) else self._make(places)

    def __iter__(self) -> Iterator[Item]:
        return map(self._make, range(self._length))


class Batch(Lazy[Observation]):
    """A list of observations that a fit reads by column. Their decisions are already checked.

    `case` gives one case's problem and decision, and `challenger` the search over all of them.
    """

    def __init__(
        self,
        length: int,
        case: Callable[[int], tuple[Problem, Any]],
        challenger: Callable[[], Challenger],
        names: Iterable[Any] | None = None,
        weights: Any = 1.0,
    ) -> None:
        given = None if names is None else as_names(names, length, "names", "")
        self.weights = shares = as_case_weights(weights, length) if length else np.empty(0)
        super().__init__(
            length, lambda k: Observation(*case(k), given[k] if given else None, weight=shares[k])
        )
        self.names: Sequence[str] = given or Lazy(length, _numbered)
        self.challenger = challenger

    def __add__(self, others: Iterable[Observation]) -> list[Observation]:
        return [*self, *others]

    def __radd__(self, others: Iterable[Observation]) -> list[Observation]:
        return [*others, *self]

    def __repr__(self) -> str:
        return f"<{len(self):,} observations>"


@contextmanager
def collector_paused() -> Iterator[None]:
    """Python's search for cycles would otherwise take half the time of making a million cases."""
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()


def _numbered(case: int) -> str:
    return f"case {case + 1}"


def case_names(observations: Sequence[Observation]) -> Sequence[str]:
    """Return each case's name, numbering those that have none."""
    if isinstance(observations, Batch):
        return observations.names
    given = [observation.name for observation in observations]
    if given.count(None) == len(given):
        return Lazy(len(given), _numbered)
    names = [_numbered(case) if name is None else name for case, name in enumerate(given)]
    if len(set(names)) < len(names):
        raise InputError(f"Two cases are named '{Counter(names).most_common(1)[0][0]}'.")
    return names


def as_observations(observations: Iterable[Observation]) -> Sequence[Observation]:
    """Check that a user gave some observations, and that they agree on the sense."""
    if isinstance(observations, Problem) and observations.undecided:
        raise InputError(observations.undecided)
    if isinstance(observations, str) or not isinstance(observations, Iterable):
        raise InputError(
            f"Give a list of observations, not {type(observations).__name__}. "
            "read_study() makes one from a folder."
        )
    with collector_paused():
        cases = observations if isinstance(observations, Batch) else list(observations)
    if not len(cases):
        raise InputError("There are no observations.")
    if isinstance(cases, Batch):
        return cases
    if not all(issubclass(kind, Observation) for kind in set(map(type, cases))):
        number, case = next(
            item for item in enumerate(cases) if not isinstance(item[1], Observation)
        )
        if isinstance(case, Problem) and case.undecided:
            raise InputError(f"Item {number} has no decision. {case.undecided}")
        raise InputError(f"Item {number} is {type(case).__name__}, not an Observation.")
    senses = [case.problem.sense for case in cases]
    if len(set(senses)) > 1:
        other, names = senses.index("min" if senses[0] == "max" else "max"), case_names(cases)
        raise InputError(
            f"The cases disagree on the sense: '{names[0]}' has "
            f"'{senses[0]}' and '{names[other]}' has '{senses[other]}'."
        )
    return cases
