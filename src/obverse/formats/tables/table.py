"""One reader for every table: text files, workbooks, Parquet files and data frames."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from obverse.core.arrays import Indices, Mask, Vector
from obverse.core.errors import InputError, did_you_mean
from obverse.formats.files import LineError, quoted, split_name
from obverse.formats.numbers import INFINITE
from obverse.formats.tables.cells import as_flag, as_text, first_error, first_non_name
from obverse.formats.tables.columns import Column, Labels, TextColumn, first_appearances
from obverse.formats.tables.delimited import read_delimited
from obverse.formats.tables.frames import PARQUET, read_frame, read_parquet
from obverse.formats.tables.grids import Grid, HeaderSearch, as_key
from obverse.formats.tables.notation import CellError, read_numbers
from obverse.formats.tables.workbooks import WORKBOOKS, read_workbook

# The path of a file, a data frame, or a dictionary of columns.
TableSource = Any

_FRAME = Path("The data frame")
# Single letters that are a yes and a no together. Others, such as M and F, are names.
_FLAG_LETTERS = ({"y", "n"}, {"t", "f"})


@dataclass(frozen=True)
class Table:
    """Some `rows` of a grid, or all of them. Columns are named in any letter case."""

    path: Path
    grid: Grid
    # The header as it is written, by its lower case.
    titles: dict[str, str]
    rows: Indices | None = None

    @classmethod
    def of(cls, path: Path, grid: Grid) -> Table:
        titles = {as_key(title): title.strip() for title in grid.titles if title.strip()}
        return cls(path, grid, titles)

    def __len__(self) -> int:
        return len(self.grid.places if self.rows is None else self.rows)

    def __contains__(self, name: str) -> bool:
        return as_key(name) in self.titles

    @property
    def separator(self) -> str:
        return self.grid.separator

    @cached_property
    def lines(self) -> list[int]:
        """The line on which each row starts."""
        return self.grid.places[slice(None) if self.rows is None else self.rows].tolist()

    @cached_property
    def columns(self) -> dict[str, list[str]]:
        """Every cell as text without its padding."""
        return {name: _spelt_out(self.labels(name, blanks=True)) for name in self.titles}

    def place(self, row: int) -> str:
        return f"{'line' if self.separator else 'row'} {self.lines[row]}"

    def error(self, row: int | np.integer, cause: str) -> InputError:
        if self.separator:
            return LineError(self.path, self.lines[row], cause)
        return InputError(f"{self.path}, {self.place(int(row))}: {cause}")

    def title(self, name: str) -> str:
        if name not in self:
            hint = did_you_mean(name, self.titles.values())
            raise InputError(f"{self.path}: has no column '{name}'.{hint}")
        return self.titles[as_key(name)]

    def first_of(self, names: Iterable[str]) -> str | None:
        """Return the first of these columns that the table has."""
        return next((name for name in names if name in self), None)

    def header_among(self, headers: Iterable[Sequence[str]]) -> Sequence[str]:
        """Return which of the `headers` given to `open_table` this table has."""
        return next(names for names in headers if all(name in self for name in names))

    def take(self, rows: Indices) -> Table:
        return replace(self, rows=rows if self.rows is None else self.rows[rows])

    def only(self, kept: Mask) -> Table:
        return self if kept.all() else self.take(np.flatnonzero(kept))

    def where(self, wanted: Mapping[str, Any] | None) -> Table:
        """Keep the rows in which each of these columns has its value, or one of its values."""
        if not isinstance(wanted, Mapping | None):
            raise InputError('where must map columns to values, as {"year": [2024, 2025]}.')
        table = self
        for name, values in (wanted or {}).items():
            several = isinstance(values, Iterable) and not isinstance(values, str)
            allowed = [as_key(as_text(value)) for value in (values if several else [values])]
            texts, codes = table.labels(name, blanks=True)
            table = table.only(np.array([as_key(text) in allowed for text in texts])[codes])
            if not len(table):
                raise InputError(
                    f"{self.path}: no row is left in which '{name}' is {' or '.join(allowed)}."
                )
        return table

    def cells(self, name: str) -> Labels:
        """Return a column's texts, whatever they are."""
        return self._column(name).labels()

    def labels(self, name: str, *, blanks: bool = False) -> Labels:
        """Read a column of text, which may hold none of a spreadsheet's errors."""
        labels = self.cells(name)
        if not blanks and "" in labels.texts:
            raise self._blank(labels.first_row(labels.texts.index("")), name)
        return self._unless(first_error(labels.texts), labels, name)

    def identifiers(self, name: str) -> Labels:
        """Read a column of names, none of which may be missing or rounded."""
        labels = self.labels(name)
        return self._unless(first_non_name(labels.texts), labels, name).merged()

    def keys(self, names: Sequence[str]) -> Labels:
        """Return what these columns say together, such as "ann/2" for a person and a task."""
        joint, *others = map(self.identifiers, names)
        for other in others:
            first, codes = first_appearances(joint.codes * len(other.texts) + other.codes)
            joint = Labels([f"{joint.cell(row)}/{other.cell(row)}" for row in first], codes)
        return joint

    def row_names(self) -> Labels:
        return Labels(list(map(self.place, range(len(self)))), np.arange(len(self)))

    def filled(self, name: str) -> list[str]:
        """Return a column that must have no blank cell."""
        return _spelt_out(self.labels(name))

    def numbers(self, name: str) -> list[float | None]:
        """Read a column of numbers, None where blank."""
        values = self._parse(name, self.labels(name, blanks=True))
        return [None if math.isnan(value) else value for value in values.tolist()]

    def vector(self, name: str) -> Vector:
        """Read a column of numbers with no blank. One of only yes and no counts as 1 and 0."""
        plain = self._column(name).plain_numbers()
        if plain is not None and (np.abs(plain) < INFINITE).all():
            return plain
        labels = self.labels(name)
        if are_flags(labels.texts):
            return self.flags(name).astype(float)
        return self._parse(name, labels)

    def flags(self, name: str, *, blanks: bool = False) -> Mask:
        """Read a column of yes and no. A blank, where allowed, is no."""
        plain = self._column(name).plain_numbers()
        if plain is not None and ((plain == 0) | (plain == 1)).all():
            return plain == 1
        labels = self.labels(name, blanks=blanks)
        for code, text in enumerate(labels.texts):
            if text and as_flag(text) is None:
                cause = f"{quoted(text)} is not 1 or 0, yes or no, or true or false."
                raise self.bad_cell(labels.first_row(code), name, cause)
        return np.array([bool(as_flag(text)) for text in labels.texts])[labels.codes]

    def case_weights(self, name: str | None, cases: Labels) -> Vector | float:
        """Read each case's weight, which all of its rows must agree on."""
        if name is None:
            return 1.0
        values = self.vector(name)
        for row in np.flatnonzero(values <= 0):
            raise self.bad_cell(row, name, f"the weight {values[row]:g} is not above 0.")
        weights = values[first_appearances(cases.codes)[0]]
        for row in np.flatnonzero(values != weights[cases.codes]):
            earlier = f"the weight {weights[cases.codes[row]]:g} above"
            raise self.bad_cell(
                row, name, f"{quoted(cases.cell(row))} has {earlier}, but {values[row]:g} here."
            )
        return weights

    def _column(self, name: str) -> Column:
        key = as_key(self.title(name))
        found = [k for k, title in enumerate(self.grid.titles) if as_key(title) == key]
        if len(found) > 1:
            raise _header_error(self.path, self.grid, f"there are two columns named '{name}'.")
        if not found:
            return TextColumn([""] * len(self))
        column = self.grid.columns[found[0]]
        return column if self.rows is None else column.take(self.rows)

    def _parse(self, name: str, labels: Labels) -> Vector:
        try:
            return read_numbers(labels.texts, self.separator, lambda: self.grid.decimal_marks)[
                labels.codes
            ]
        except CellError as error:
            raise self.bad_cell(labels.first_row(error.index), name, str(error)) from None

    def _unless(self, fault: tuple[int, str] | None, labels: Labels, name: str) -> Labels:
        if fault is not None:
            raise self.bad_cell(labels.first_row(fault[0]), name, fault[1])
        return labels

    def _blank(self, row: int, name: str) -> InputError:
        return self.error(row, f"'{self.title(name)}' is blank.")

    def bad_cell(self, row: int | np.integer, name: str, cause: str) -> InputError:
        return self.error(row, f"in column '{self.title(name)}', {cause}")


def are_flags(texts: Sequence[str]) -> bool:
    """Tell whether some distinct texts are all yes and no, in words or in letters."""
    if any(as_flag(text) is None or text[0].isdigit() for text in texts):
        return False
    letters = {text.casefold() for text in texts if len(text) == 1}
    return any(letters <= pair for pair in _FLAG_LETTERS)


def open_table(
    source: TableSource, *headers: Sequence[str], mentioning: str = "", may_be_narrow: bool = False
) -> Table:
    """Read every column from under the first row that has all the names of one of the `headers`.

    Where no whole name is known, a title must be found `mentioning` a part of one. A table that
    `may_be_narrow` can have a single column.
    """
    path = Path(source) if isinstance(source, str | PathLike) else _FRAME
    options = [list(map(as_key, names)) for names in headers]
    search = HeaderSearch(path, options, as_key(mentioning), may_be_narrow)
    if path is _FRAME:
        grid = read_frame(source, search)
    elif (extension := split_name(path)[1]) in WORKBOOKS:
        grid = read_workbook(path, search)
    else:
        grid = (read_parquet if extension in PARQUET else read_delimited)(path, search)
    if not len(grid.places):
        raise InputError(f"{path}: there are no rows under the header.")
    return Table.of(path, grid)


def read_table(
    source: TableSource, required: Sequence[str], optional: Sequence[str] | None = ()
) -> Table:
    """Read the named columns, given in lower case, from under the first row that has them all.

    Optional columns that the file lacks come back blank. Other columns are ignored, unless
    `optional` is None.
    """
    table = open_table(source, required)
    if optional is None:
        return table
    absent = [name for name in optional if name not in table]
    for name in table.titles.keys() - {*required, *optional}:
        # A misspelt optional column would otherwise be ignored without a word.
        if any(name.startswith(other) or sorted(name) == sorted(other) for other in absent):
            cause = f"the column {quoted(name)} is not known.{did_you_mean(name, absent)}"
            raise _header_error(table.path, table.grid, cause)
    titles = {name: table.titles.get(name, name) for name in (*required, *optional)}
    return replace(table, titles=titles)


def _spelt_out(labels: Labels) -> list[str]:
    return [labels.texts[code] for code in labels.codes.tolist()]


def _header_error(path: Path, grid: Grid, cause: str) -> InputError:
    return LineError(path, grid.header, cause) if grid.separator else InputError(f"{path}: {cause}")
