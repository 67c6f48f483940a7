"""What every kind of table is read into, and the search for its header."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from obverse.core.arrays import Indices
from obverse.core.errors import InputError, did_you_mean
from obverse.formats.tables.columns import Column, TextColumn, as_identifier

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


class HeaderSearch:
    """Looks for a row with all the names in one of the `options`, and notes the nearest miss."""

    def __init__(self, path: Path, options: Sequence[Sequence[str]], part: str) -> None:
        self._path, self._options, self._part = path, options, part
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
    for place, cells in rows:
        if any(cells) and (cells[0].casefold() != names[0] or as_header(cells) != names):
            kept.append(cells if len(cells) == width else (cells + [""] * width)[:width])
            places.append(place)
    columns = list(map(TextColumn, zip(*kept, strict=True)))
    return Grid(titles[:width], columns, np.array(places, np.intp), header, separator)
