"""Numbers as people and spreadsheets write them, with either decimal mark."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache

import numpy as np

from obverse.core.arrays import Vector
from obverse.core.errors import InputError
from obverse.formats.files import quoted
from obverse.formats.numbers import INFINITE, parse_number
from obverse.formats.tables.cells import Stored, is_missing

# How many cells of a long column are searched first for proof of the decimal mark.
SAMPLE = 200

# Other minus signs, and the full-width forms that Japanese and Chinese keyboards give.
_TO_ASCII = str.maketrans("\u2212\u2013", "--") | {c + 0xFEE0: c for c in b"0123456789+-.,"}
# What a spreadsheet's formats of money and percentages put around a number.
_UNIT = re.compile(r"\s*((?:R|US|[ACS])?[$¢-¥\u20a0-\u20bf%])\s*")
_IN_BRACKETS = re.compile(r"\A\(\s*([\d.,][^()]*?)\s*\)\Z")
# Apostrophes and spaces, which part thousands under either decimal mark.
_GROUPINGS = "'\u2019 \xa0\u2009\u202f"
# A number under each decimal mark, with or without marks between its thousands.
_NOTATIONS = {
    decimal: re.compile(
        rf"[+-]?(?=[{decimal}]?\d)(?:\d*+|[1-9]\d{{0,2}}(?:[{group}{_GROUPINGS}]\d{{3}})++)"
        rf"(?:[{decimal}]\d*+)?(?:[eE][+-]?\d++)?"
    )
    for decimal, group in (".,", ",.")
}
# A line that is a number under one mark and not under the other.
_PROOFS = {
    mark: re.compile(rf"^(?={_NOTATIONS[mark].pattern}$)(?!{_NOTATIONS[other].pattern}$)", re.M)
    for mark, other in (".,", ",.")
}


class CellError(InputError):
    """One of some cells is no number."""

    def __init__(self, index: int, cause: str) -> None:
        super().__init__(cause)
        self.index = index


def proved_marks(cells: Sequence[str]) -> set[str]:
    """Return the decimal marks that some cell needs in order to be a number."""
    text = "\n".join([cell for cell in cells if not isinstance(cell, Stored)])
    text = text if text.isascii() else text.translate(_TO_ASCII)
    return {
        mark
        for mark, other in (".,", ",.")
        if (mark in text or re.search(rf"[{other}]\d{{3}}[{other}]", text))
        and _PROOFS[mark].search(text)
    }


def is_number(cell: str) -> bool:
    return bool(_readings(cell))


def are_numbers(cells: Sequence[str]) -> bool:
    """Tell whether every cell that has a value is a number."""
    return all(is_number(cell) or is_missing(cell) for cell in cells)


def read_numbers(cells: Sequence[str], separator: str, around: Callable[[], set[str]]) -> Vector:
    """Read cells as numbers, with NaN for a blank.

    The cells settle the decimal mark, or else the marks proved `around` them, or the separator.
    """
    if (plain := _read_plainly(cells)) is not None:
        return plain
    if unit := _shared_unit(cells):
        # An accountant's zero is a dash.
        bare = [re.sub(r"\A-\Z", "0", _UNIT.sub("", cell, count=1)) for cell in cells]
        return _read_each(bare, separator, around) / (100 if unit == "%" else 1)
    return _read_each(cells, separator, around)


def _shared_unit(cells: Sequence[str]) -> str | None:
    """Return the sign of a currency or of a percentage, if every cell starts or ends with it."""
    units = set()
    for cell in filter(None, cells):
        found = _UNIT.search(cell)
        if not found or (cell[: found.start()].strip("(+-") and cell[found.end() :].strip(")")):
            return None
        units.add(found[1])
    return units.pop() if len(units) == 1 else None


def _read_each(cells: Sequence[str], separator: str, around: Callable[[], set[str]]) -> Vector:
    marks = cache(lambda: proved_marks(cells) or around())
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


def _settle(cell: str, proved: Callable[[], set[str]], separator: str) -> str:
    """Choose among a cell's readings, given the decimal marks that other cells prove."""
    if isinstance(cell, Stored):
        return cell
    if not (found := _readings(cell)):
        raise InputError(f"{quoted(cell)} is not a number.")
    if len(set(found.values())) == 1:
        return next(iter(found.values()))
    if len(marks := proved()) == 1:
        return found[next(iter(marks))]
    # Semicolons are the sign of a locale with decimal commas.
    usual = "," if separator == ";" else "."
    if not marks and usual in cell:
        return found[usual]
    whole, fraction = sorted(found.values(), key=len)
    raise InputError(f"{quoted(cell)} could be {whole} or {fraction}. Write {whole} or {cell}0.")


def _readings(cell: str) -> dict[str, str]:
    """Return the cell in Python's notation, for each decimal mark under which it is a number."""
    if not cell.isascii():
        cell = cell.translate(_TO_ASCII)
    cell = _IN_BRACKETS.sub(r"-\1", cell) if cell.endswith(")") else cell
    return {
        mark: re.sub(rf"[^\deE+\-{mark}]", "", cell).replace(",", ".")
        for mark, notation in _NOTATIONS.items()
        if notation.fullmatch(cell)
    }
