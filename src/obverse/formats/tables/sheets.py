"""Tables whose cells have types: workbooks, Parquet files and data frames."""

import zipfile
from collections.abc import Iterator, Mapping, Sequence, Sized
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from obverse.core.errors import InputError
from obverse.formats.files import MAX_BYTES
from obverse.formats.tables.columns import ArrayColumn, as_text
from obverse.formats.tables.grids import HEADER_LINES, Grid, HeaderSearch, grid_of_rows

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
# Both formats are compressed, so their size on disk says little.
_MAX_UNPACKED_BYTES = 4 * MAX_BYTES
_MAX_CELLS = 1_000_000_000


def read_workbook(path: Path, search: HeaderSearch) -> Grid:
    """Read the first visible sheet that has the header."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    with _refusing(path, "a workbook", CalamineError, zipfile.BadZipFile):
        path.stat()
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                unpacked = sum(member.file_size for member in archive.infolist())
            _check_size(path, unpacked, _MAX_UNPACKED_BYTES, "bytes")
        with CalamineWorkbook.from_path(path) as book:
            for sheet in book.sheets_metadata:
                if sheet.visible != SheetVisibleEnum.Visible:
                    continue
                content = book.get_sheet_by_name(sheet.name, load_merged_cells=False)
                stored = content.to_python(skip_empty_area=False)
                rows = enumerate((list(map(as_text, row)) for row in stored), 1)
                for place, cells in rows:
                    if search.accepts(cells):
                        return grid_of_rows(cells, rows, place)
                    if place == HEADER_LINES:
                        break
    raise search.failure()


def read_parquet(path: Path, search: HeaderSearch) -> Grid:
    import pyarrow as pa
    from pyarrow import parquet

    with _refusing(path, "Parquet", pa.ArrowException, UnicodeError), path.open("rb") as stream:
        file = parquet.ParquetFile(stream)
        _check_size(path, file.metadata.num_rows * file.metadata.num_columns, _MAX_CELLS, "cells")
        table = file.read()
    return _of_columns(table.column_names, table.columns, search, first_row=1)


def read_frame(frame: Any, search: HeaderSearch) -> Grid:
    """Read a data frame of pandas, polars or Arrow, or a dictionary of columns."""
    if isinstance(frame, Mapping):
        titles, columns = list(frame), list(frame.values())
    elif hasattr(frame, "column_names"):
        titles, columns = frame.column_names, frame.columns
    elif hasattr(frame, "get_columns"):
        titles, columns = frame.columns, frame.get_columns()
    elif hasattr(frame, "index") and hasattr(frame, "columns"):
        titles, columns = list(frame.columns), [column for _, column in frame.items()]
        for level, name in enumerate(frame.index.names):
            if name is not None and name not in titles:
                titles.append(name)
                columns.append(frame.index.get_level_values(level))
    else:
        raise InputError(f"Give the path of a table, or a data frame, not {type(frame).__name__}.")
    for title, column in zip(titles, columns, strict=True):
        flat = isinstance(column, Sized) and getattr(column, "ndim", 1) == 1
        if isinstance(column, str | Mapping | set) or not flat or len(column) != len(columns[0]):
            raise InputError(f"The column '{title}' must be a list with one value for each row.")
    return _of_columns(list(map(str, titles)), columns, search, first_row=0)


def _of_columns(
    titles: Sequence[str], columns: Sequence[Any], search: HeaderSearch, first_row: int
) -> Grid:
    if not search.accepts(titles):
        raise search.failure()
    return Grid(titles, list(map(ArrayColumn, columns)), first_row + np.arange(len(columns[0])))


def _check_size(path: Path, size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise InputError(f"{path}: holds {size:,} {unit}, and the limit is {limit:,}.")


@contextmanager
def _refusing(path: Path, kind: str, *faults: type[Exception]) -> Iterator[None]:
    expected: tuple[type[Exception], ...] = (OSError, *faults)
    try:
        yield
    except expected as error:
        cause = getattr(error, "strerror", None) or str(error).strip()
        raise InputError(f"{path}: cannot be read as {kind} ({cause}).") from None
