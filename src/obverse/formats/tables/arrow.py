"""Columns that Arrow holds: those of large text files, of Parquet files and of most frames."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import compute

from obverse.core.arrays import Indices, Vector
from obverse.formats.tables.columns import Column, Labels, column_of_objects
from obverse.formats.tables.notation import SAMPLE, proved_marks


@dataclass(frozen=True)
class ArrowColumn:
    """Cells of one plain type. `has_points` tells whether their table surely has decimal points."""

    cells: Any
    has_points: Callable[[], bool] = lambda: False

    def take(self, rows: Indices) -> Column:
        return replace(self, cells=self.cells.take(rows))

    def labels(self) -> Labels:
        coded = self.cells.dictionary_encode(null_encoding="encode")
        codes = np.from_dlpack(coded.indices).astype(np.intp)
        return Labels(coded.dictionary.to_pylist(), codes).as_texts()

    def plain_numbers(self) -> Vector | None:
        try:
            numbers = self.cells.cast("float64", safe=False)
        except pa.ArrowException:
            return None
        if _is_text(self.cells.type) and self._doubts_points():
            return None
        return np.from_dlpack(numbers.fill_null(np.nan) if numbers.null_count else numbers)

    def _doubts_points(self) -> bool:
        """Tell whether a point, which Arrow reads as the decimal mark, may part thousands."""
        if proved_marks(list(filter(None, self.cells[:SAMPLE].to_pylist()))):
            return False
        some_point = compute.any(compute.match_substring(self.cells, ".")).as_py()
        return some_point and not self.has_points()


def arrow_column(source: Any) -> Column:
    """Hold a column with its nulls, which NumPy would turn into other values."""
    cells = pa.chunked_array(source).combine_chunks()
    if pa.types.is_dictionary(cells.type):
        cells = _takeable(cells.dictionary).take(cells.indices)
    cells = _takeable(cells)
    kind = cells.type
    if _is_text(kind) or pa.types.is_integer(kind) or kind in ("bool", "float32", "float64"):
        return ArrowColumn(cells)
    return column_of_objects(cells.to_pylist())


def _is_text(kind: Any) -> bool:
    return pa.types.is_string(kind) or pa.types.is_large_string(kind)


def _takeable(cells: Any) -> Any:
    return cells.cast(pa.large_string()) if pa.types.is_string_view(cells.type) else cells
