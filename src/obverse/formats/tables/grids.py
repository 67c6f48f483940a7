"""What every kind of table is read into, and the search for its header."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from obverse.core.arrays import Indices
from obverse.core.errors import InputError, did_you_mean
from obverse.formats.tables.cells import as_identifier
from obverse.formats.tables.columns import Column, TextColumn
from obverse.formats.tables.notation import SAMPLE, are_numbers, proved_marks

# How far down the header may be, below titles and notes.
HEADER_LINES = 50


class MissingColumns(InputError):
    """No row of a file names all the columns that are needed."""


@dataclass(frozen=True)
class Grid:
    """Columns under their titles. `places` say where each row is, and `header` where they are.

    Only a text file has a `separator`.
    """

    titles: Sequence[str]
    columns: Sequence[Column]
    places: Indices
    header: int = 0
    separator: str = ""

    @cached_property
    def decimal_marks(self) -> set[str]:
        """The marks that the columns of numbers prove, in any of their rows."""
        top, marks = np.arange(min(SAMPLE, len(self.places))), set()
        for column in self.columns:
            if are_numbers(column.take(top).labels().texts):
                marks |= proved_marks(column.labels().texts)
        return marks


class HeaderSearch:
    """Looks for a row with all the names in one of the `options`, and notes the nearest miss.

    A table may have one column only if it `may_be_narrow`.
    """

    def __init__(
        self, path: Path, options: Sequence[Sequence[str]], part: str, may_be_narrow: bool
    ) -> None:
        self._path, self._options, self._part = path, options, part
        self._may_be_narrow = may_be_narrow
        self._nearest: tuple[int, int, Sequence[str], Sequence[str]] = (0, 0, options[0], ())

    def accepts(self, cells: Sequence[str]) -> bool:
        names = set(as_header(cells)) - {""}
        if not any(self._part in name for name in names):
            return False
        for option in self._options:
            present = len(names.intersection(option))
            # A row of one cell is a title, even if it is the name of a column.
            if names.issuperset(option) and len(names) > 1:
                return True
            if len(names) > 1 and (present, len(names)) > self._nearest[:2]:
                self._nearest = present, len(names), option, cells
        return False

    def accepts_alone(self, cells: Sequence[str]) -> bool:
        """Accept a header of one name, for a table in which no wider one was found."""
        return self._may_be_narrow and list(filter(None, as_header(cells))) in self._options

    def mentions(self, title: str) -> bool:
        """Tell whether this column is one that is looked for."""
        key = as_key(title)
        return any(key in option for option in self._options) or bool(
            self._part and self._part in key
        )

    def failure(self) -> MissingColumns:
        *_, option, cells = self._nearest
        if not option:
            return MissingColumns(f"{self._path}: no header row has columns for '{self._part}'.")
        missing = [name for name in option if name not in as_header(cells)]
        others = [cell.strip() for cell in cells if as_key(cell) not in option]
        return MissingColumns(
            f"{self._path}: needs a header row with the columns {', '.join(option)}. Missing: "
            f"{', '.join(map(repr, missing))}.{did_you_mean(''.join(missing[:1]), others)}"
        )


@lru_cache(4096)
def as_key(title: str) -> str:
    """Return the form in which the names of columns are compared."""
    return " ".join(as_identifier(title).split()).casefold()


def as_header(cells: Sequence[str]) -> list[str]:
    names = list(map(as_key, cells))
    while names and not names[-1]:
        names.pop()
    return names


def grid_of_rows(
    titles: Sequence[str], rows: Iterable[tuple[int, list[str]]], header: int, separator: str = ""
) -> Grid:
    """Gather numbered rows, leaving out those that are blank or repeat the header."""
    names = as_header(titles)
    width, kept, places = len(names), [], []
    first = titles[0].strip().casefold()
    for place, cells in rows:
        if any(cells) and (cells[0].casefold() != first or as_header(cells) != names):
            kept.append(cells if len(cells) == width else (cells + [""] * width)[:width])
            places.append(place)
    columns = list(map(TextColumn, zip(*kept, strict=True)))
    return Grid(titles[:width], columns, np.array(places, np.intp), header, separator)


def check_size(path: Path, size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise InputError(f"{path}: holds {size:,} {unit}, and the limit is {limit:,}.")


@contextmanager
def refusing(path: Path, kind: str, *faults: type[Exception]) -> Iterator[None]:
    expected: tuple[type[Exception], ...] = (OSError, *faults)
    try:
        yield
    except expected as error:
        cause = getattr(error, "strerror", None) or str(error).strip()
        raise InputError(f"{path}: cannot be read as {kind} ({cause}).") from None
