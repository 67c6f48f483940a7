"""One column of a table, kept in the form in which it came until text or numbers are wanted."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np

from obverse.core.arrays import Indices, Vector
from obverse.formats.tables.notation import Stored

# A whole number as it is saved from a column of floats.
_IDLE_POINT = re.compile(r"\A(\d+)\.00?\Z")
_MISSING_TYPES = ("NoneType", "NAType", "NaTType")


class Labels(NamedTuple):
    """A column's distinct texts in order of first appearance, and each row's place among them."""

    texts: list[str]
    codes: Indices

    @classmethod
    def of(cls, cells: Sequence[str]) -> Labels:
        places = {text: place for place, text in enumerate(dict.fromkeys(cells))}
        return cls(list(places), np.fromiter(map(places.get, cells), np.intp, len(cells)))

    def merged(self) -> Labels:
        """Make one of the texts that spell the same identifier."""
        joined = "\n".join(self.texts)
        if joined.isascii() and ".0" not in joined:
            return self
        codes = Labels.of(list(map(as_identifier, self.texts))).codes
        texts = [_IDLE_POINT.sub(r"\1", self.texts[k]) for k in first_appearances(codes)[0]]
        return Labels(texts, codes[self.codes])

    def first_row(self, code: int | np.integer) -> int:
        return int((self.codes == code).argmax())

    def cell(self, row: int | np.integer) -> str:
        return self.texts[self.codes[row]]


class Column(Protocol):
    def take(self, rows: Indices) -> Column: ...

    def labels(self) -> Labels: ...

    def plain_numbers(self) -> Vector | None:
        """Return the numbers if no cell needs to be interpreted. They may not be finite."""


@dataclass(frozen=True)
class TextColumn:
    cells: Sequence[str]

    def take(self, rows: Indices) -> Column:
        return TextColumn([self.cells[row] for row in rows.tolist()])

    def labels(self) -> Labels:
        return Labels.of(self.cells)

    def plain_numbers(self) -> None:
        return None


@dataclass(frozen=True)
class ArrayColumn:
    """A column of a data frame or of a Parquet file."""

    source: Any

    def take(self, rows: Indices) -> Column:
        return ArrayColumn(self._array[rows])

    def labels(self) -> Labels:
        array = self._array
        if array.dtype.kind in "biuf":
            first, codes = first_appearances(array)
            as_texts = str if array.dtype.kind in "iu" else as_text
            return Labels(list(map(as_texts, array[first].tolist())), codes)
        cells = array.astype(str).tolist() if array.dtype.kind in "mM" else array.tolist()
        if set(map(type, cells)) != {str}:
            return Labels.of(list(map(as_text, cells)))
        padded = Labels.of(cells)
        texts, codes = Labels.of([text.strip() for text in padded.texts])
        return Labels(texts, codes[padded.codes])

    def plain_numbers(self) -> Vector | None:
        return np.asarray(self._array, float) if self._array.dtype.kind in "biuf" else None

    @cached_property
    def _array(self) -> np.ndarray:
        if isinstance(self.source, list | tuple):
            return np.fromiter(self.source, object, len(self.source))
        return np.asarray(self.source)


@dataclass(frozen=True)
class ArrowColumn:
    """Text that Arrow holds. It reads a point as the decimal mark, which must be `certain`."""

    cells: Any
    certain: bool

    def take(self, rows: Indices) -> Column:
        return ArrowColumn(self.cells.take(rows), self.certain)

    def labels(self) -> Labels:
        coded = self.cells.dictionary_encode()
        return Labels(coded.dictionary.to_pylist(), np.from_dlpack(coded.indices).astype(np.intp))

    def plain_numbers(self) -> Vector | None:
        if not self.certain:
            return None
        try:
            return np.asarray(np.from_dlpack(self.cells.cast("float64")), float)
        except ValueError:
            return None


def first_appearances(values: np.ndarray) -> tuple[Indices, Indices]:
    """Return where each distinct value first appears, in order, and each value's place in that."""
    if (values[1:] >= values[:-1]).all():
        new = np.ones(len(values), bool)
        new[1:] = values[1:] != values[:-1]
        return np.flatnonzero(new), new.cumsum() - 1
    _, first, codes = np.unique(values, return_index=True, return_inverse=True)
    order = first.argsort()
    return first[order], order.argsort()[codes]


def repeated_rows(keys: Indices) -> Indices:
    """Return the rows whose key an earlier row has."""
    if (np.diff(keys) > 0).all():
        return np.empty(0, np.intp)
    return np.delete(np.arange(len(keys)), first_appearances(keys)[0])


def as_identifier(text: str) -> str:
    """Return the form in which names are compared, which is the same for 7 and 7.0."""
    plain = text if text.isascii() else unicodedata.normalize("NFKC", text)
    return _IDLE_POINT.sub(r"\1", plain) if ".0" in plain else plain


def as_text(cell: Any) -> str:
    """Return a stored value as a person would type it. A missing one is blank."""
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, float | np.floating | Decimal):
        return "" if cell != cell else Stored(str(cell).removesuffix(".0"))
    if isinstance(cell, list | tuple | np.ndarray):
        return " ".join(map(as_text, cell))
    return "" if type(cell).__name__ in _MISSING_TYPES else str(cell).strip()
