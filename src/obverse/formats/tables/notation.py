"""Numbers as people and spreadsheets write them, with either decimal mark."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

import numpy as np

from obverse.core.arrays import Vector
from obverse.core.errors import InputError
from obverse.formats.files import quoted
from obverse.formats.numbers import INFINITE, parse_number

# How many cells of a long column are searched first for proof of the decimal mark.
SAMPLE = 200

_MINUS_SIGNS = str.maketrans("\u2212\u2013", "--")
# A number under each decimal mark, with or without marks between its thousands.
_NOTATIONS = {
    decimal: re.compile(
        rf"[+-]?(?=[{decimal}]?\d)(?:\d*+|[1-9]\d{{0,2}}(?:[{group}'\u2019\s]\d{{3}})++)"
        rf"(?:[{decimal}]\d*+)?(?:[eE][+-]?\d++)?"
    )
    for decimal, group in (".,", ",.")
}


class Stored(str):
    """The text of a cell that was stored as a number, so that its point is never in doubt."""

    __slots__ = ()


class CellError(InputError):
    """One of some cells is no number."""

    def __init__(self, index: int, cause: str) -> None:
        super().__init__(cause)
        self.index = index


def proved_marks(cells: Iterable[str]) -> set[str]:
    """Return the decimal marks that some cell needs in order to be a number."""
    readings = (_readings(cell) for cell in cells if not isinstance(cell, Stored))
    return {mark for found in readings if len(found) == 1 for mark in found}


def is_number(cell: str) -> bool:
    return bool(_readings(cell))


def read_numbers(cells: Sequence[str], separator: str, around: Callable[[], set[str]]) -> Vector:
    """Read cells as numbers, with NaN for a blank.

    The cells settle the decimal mark, or else the marks proved `around` them, or the separator.
    """
    if (plain := _read_plainly(cells)) is not None:
        return plain
    marks = proved_marks(cells) or around()
    values = np.full(len(cells), np.nan)
    for index, cell in enumerate(cells):
        try:
            if cell:
                values[index] = parse_number(_settle(cell, marks, separator))
        except InputError as error:
            raise CellError(index, str(error)) from None
    return values


def _read_plainly(cells: Sequence[str]) -> Vector | None:
    """Read all at once, if the cells have only digits and one mark that they prove."""
    text = "\n".join(cells)
    marks = {mark for mark in _NOTATIONS if mark in text}
    if len(marks) > 1 or "_" in text or marks != proved_marks(cells[:SAMPLE]):
        return None
    with suppress(ValueError):
        values = np.array(text.replace(",", ".").split("\n"), float)
        if len(values) == len(cells) and (np.abs(values) < INFINITE).all():
            return values
    return None


def _settle(cell: str, marks: set[str], separator: str) -> str:
    """Choose among a cell's readings, given the decimal marks that other cells prove."""
    if isinstance(cell, Stored):
        return cell
    if not (found := _readings(cell)):
        raise InputError(f"{quoted(cell)} is not a number.")
    if len(set(found.values())) == 1:
        return next(iter(found.values()))
    if len(marks) == 1:
        return found[next(iter(marks))]
    # Semicolons are the sign of a locale with decimal commas.
    usual = "," if separator == ";" else "."
    if not marks and usual in cell:
        return found[usual]
    whole, fraction = sorted(found.values(), key=len)
    raise InputError(f"{quoted(cell)} could be {whole} or {fraction}. Write {whole} or {cell}0.")


def _readings(cell: str) -> dict[str, str]:
    """Return the cell in Python's notation, for each decimal mark under which it is a number."""
    cell = cell.translate(_MINUS_SIGNS)
    return {
        mark: re.sub(rf"[^\deE+\-{mark}]", "", cell).replace(",", ".")
        for mark, notation in _NOTATIONS.items()
        if notation.fullmatch(cell)
    }
