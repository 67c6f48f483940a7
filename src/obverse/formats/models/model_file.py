"""A linear model as a file states it, and the draft that a parser fills in."""

import math
from array import array
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from obverse.core.arrays import Mask, Vector
from obverse.core.errors import InputError
from obverse.core.plan import Sense
from obverse.formats.models.writers import Writer


@dataclass(frozen=True)
class ModelFile:
    """Constraints, and objectives by name, without their constants, weights and priorities.

    `artefacts` are variables that the `writer` made up and that have been taken out again, each
    with its place among the file's variables. `notes` say what was assumed where solvers differ.
    """

    path: Path
    sense: Sense
    variable_names: tuple[str, ...]
    row_names: tuple[str, ...]
    A: csr_array
    row_lower: Vector
    row_upper: Vector
    lower: Vector
    upper: Vector
    integer: Mask
    objectives: dict[str, Vector]
    writer: Writer
    states_sense: bool
    notes: tuple[str, ...]
    artefacts: Mapping[str, int] = field(default_factory=dict)

    def names_in_file_order(self) -> list[str]:
        """Return the variables as a solver that reads the file numbers them."""
        made_up = {place: name for name, place in self.artefacts.items()}
        real = iter(self.variable_names)
        count = len(made_up) + len(self.variable_names)
        return [made_up[place] if place in made_up else next(real) for place in range(count)]


class Columns(dict[str, int]):
    """Variables, numbered as they are first looked up."""

    def __missing__(self, name: str) -> int:
        self[name] = index = len(self)
        return index


class Draft:
    """A model being read. Bounds are held only where the file gives them."""

    def __init__(self, path: Path, writer: Writer) -> None:
        self.path, self.writer = path, writer
        self.sense: Sense | None = None
        self.notes: list[str] = []
        self.columns = Columns()
        self.row_names: list[str] = []
        self.row_lower: list[float] = []
        self.row_upper: list[float] = []
        self.entry_rows, self.entry_columns, self.entry_values = array("i"), array("i"), array("d")
        self.lower: dict[int, float] = {}
        self.upper: dict[int, float] = {}
        self.integer: set[int] = set()
        self.objectives: dict[str, dict[int, float]] = {}

    def add_row(self, name: str, lower: float, upper: float) -> int:
        self.row_names.append(name)
        self.row_lower.append(lower)
        self.row_upper.append(upper)
        return len(self.row_names) - 1

    def keep_within_0_and_1(self, column: int) -> None:
        """A binary variable keeps any narrower bounds that it has."""
        self.lower[column] = max(self.lower.get(column, 0), 0)
        self.upper[column] = min(self.upper.get(column, 1), 1)

    def finish(self) -> ModelFile:
        size = len(self.columns)
        if not size:
            raise InputError(f"{self.path}: the model is empty: it has no variables.")
        places = (np.asarray(self.entry_rows), np.asarray(self.entry_columns))
        matrix = csr_array((np.asarray(self.entry_values), places), (len(self.row_names), size))
        matrix.eliminate_zeros()
        return ModelFile(
            path=self.path,
            sense=self.sense or "min",
            variable_names=tuple(self.columns),
            row_names=_distinct(self.row_names),
            A=matrix,
            row_lower=np.array(self.row_lower),
            row_upper=np.array(self.row_upper),
            lower=_filled(size, 0, self.lower),
            upper=_filled(size, math.inf, self.upper),
            integer=_filled(size, 0, dict.fromkeys(self.integer, 1)).astype(bool),
            objectives={name: _filled(size, 0, terms) for name, terms in self.objectives.items()},
            writer=self.writer,
            states_sense=self.sense is not None,
            notes=tuple(self.notes),
        )


def unsupported(what: str) -> InputError:
    return InputError(f"{what} are not supported: a model must be linear, with integers or not.")


def _filled(size: int, default: float, given: dict[int, float]) -> Vector:
    vector = np.full(size, default, dtype=float)
    if given:
        vector[list(given)] = list(given.values())
    return vector


def _distinct(names: list[str]) -> tuple[str, ...]:
    """Number repeated names, which LP files may have. No name in those contains a space."""
    seen: dict[str, int] = {}
    distinct = []
    for name in names:
        seen[name] = count = seen.get(name, 0) + 1
        distinct.append(name if count == 1 else f"{name} ({count})")
    return tuple(distinct)
