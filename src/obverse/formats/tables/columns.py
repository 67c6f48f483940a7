"""One column of a table, kept in the form in which it came until text or numbers are wanted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol
from unicodedata import is_normalized

import numpy as np

from obverse.core.arrays import Indices, Vector
from obverse.formats.tables.cells import as_identifier, as_text, without_idle_point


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
        texts = [without_idle_point(self.texts[k]) for k in first_appearances(codes)[0]]
        return Labels(texts, codes[self.codes])

    def as_texts(self) -> Labels:
        """Read distinct values of any type as text, which may make some of them one."""
        types = set(map(type, self.texts))
        if types == {int}:
            return Labels(list(map(str, self.texts)), self.codes)
        is_composed = types == {str} and is_normalized("NFC", "\n".join(self.texts))
        if is_composed and list(map(str.strip, self.texts)) == self.texts:
            return self
        texts = list(map(as_text, self.texts))
        if len(set(texts)) == len(texts):
            return Labels(texts, self.codes)
        distinct, codes = Labels.of(texts)
        return Labels(distinct, codes[self.codes])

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
    """Numbers, dates or any objects that NumPy holds."""

    array: np.ndarray

    def take(self, rows: Indices) -> Column:
        return ArrayColumn(self.array[rows])

    def labels(self) -> Labels:
        array = self.array.astype("datetime64[us]") if self.array.dtype.kind == "M" else self.array
        if array.dtype.kind in "biuf":
            first, codes = first_appearances(array)
            return Labels(array[first].tolist(), codes).as_texts()
        cells = array.tolist()
        if set(map(type, cells)) == {str}:
            return Labels.of(cells).as_texts()
        return Labels.of(list(map(as_text, cells)))

    def plain_numbers(self) -> Vector | None:
        return np.asarray(self.array, float) if self.array.dtype.kind in "biuf" else None


@dataclass(frozen=True)
class LateColumn:
    """A column that is fetched only if it is asked for."""

    fetch: Callable[[], Column]

    def take(self, rows: Indices) -> Column:
        return self._fetched.take(rows)

    def labels(self) -> Labels:
        return self._fetched.labels()

    def plain_numbers(self) -> Vector | None:
        return self._fetched.plain_numbers()

    @cached_property
    def _fetched(self) -> Column:
        return self.fetch()


def column_of_objects(cells: Any) -> Column:
    return ArrayColumn(np.fromiter(cells, object, len(cells)))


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
