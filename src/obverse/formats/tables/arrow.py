"""Columns that Arrow holds: those of large text files, of Parquet files and of most frames."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import compute

from obverse.core.arrays import Indices, Vector
from obverse.formats.tables.columns import Column, Labels, column_of_objects
from obverse.formats.tables.notation import SAMPLE, are_numbers, proved_marks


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
        cells = self._with_points() if _is_text(self.cells.type) else self.cells
        if cells is None:
            return None
        try:
            numbers = cells.cast("float64", safe=False)
        except pa.ArrowException:
            return None
        filled = numbers.fill_null(np.nan) if numbers.null_count else numbers
        return np.asarray(np.from_dlpack(filled), float)

    def _with_points(self) -> Any:
        """Return the text with the decimal points that Arrow reads, or None if it is in doubt."""
        top = list(filter(None, self.cells[:SAMPLE].to_pylist()))
        # Arrow is slow to fail on a whole column.
        if not are_numbers(top):
            return None
        if (marks := proved_marks(top)) == {"."}:
            return self.cells
        if not compute.any(compute.match_substring(self.cells, ".")).as_py():
            return compute.replace_substring(self.cells, ",", ".") if marks else self.cells
        return self.cells if not marks and self.has_points() else None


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


def may_prove_comma(cells: Any) -> bool:
    """Tell whether this text is numbers, of which some have a comma or two points."""
    if not are_numbers(cells[:SAMPLE].to_pylist()):
        return False
    # All the cells lie end to end here, and one search of that is many times quicker.
    data = cells.buffers()[-1].to_pybytes()
    return b"," in data or bool(
        b"." in data and np.from_dlpack(compute.count_substring(cells, ".")).max() > 1
    )


def _is_text(kind: Any) -> bool:
    return pa.types.is_string(kind) or pa.types.is_large_string(kind)


def _takeable(cells: Any) -> Any:
    return cells.cast(pa.large_string()) if pa.types.is_string_view(cells.type) else cells
