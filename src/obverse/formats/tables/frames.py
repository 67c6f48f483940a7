"""Tables that are held by column: data frames and Parquet files."""

import re
from collections.abc import Mapping, Sequence, Sized
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from obverse.core.errors import InputError
from obverse.formats.files import composed
from obverse.formats.tables.columns import ArrayColumn, Column, LateColumn, column_of_objects
from obverse.formats.tables.grids import Grid, HeaderSearch, check_size, refusing

PARQUET = (".parquet", ".pq")
# Parquet is compressed, so its size on disk says little.
_MAX_CELLS = 1_000_000_000
# Where pandas keeps the row numbers of a frame that it saves.
_UNNAMED_INDEX = re.compile(r"__index_level_\d+__")


def read_parquet(path: Path, search: HeaderSearch) -> Grid:
    import pyarrow as pa
    from pyarrow import parquet

    from obverse.formats.tables.arrow import arrow_column

    guard = partial(refusing, path, "Parquet", pa.ArrowException, UnicodeError)

    def fetch(title: str) -> Column:
        with guard(), path.open("rb") as stream:
            cells = parquet.ParquetFile(stream).read([title]).column(0)
            cells.validate(full=True)
            if len(cells) != size:
                raise OSError(f"the column '{title}' is cut short")
            return arrow_column(cells)

    with guard(), path.open("rb") as stream:
        file = parquet.ParquetFile(stream)
        size, titles = file.metadata.num_rows, file.schema_arrow.names
        check_size(path, size * file.metadata.num_columns, _MAX_CELLS, "cells")
    columns = [LateColumn(partial(fetch, title)) for title in titles]
    return _of_columns(titles, columns, search, range(1, size + 1))


def read_frame(frame: Any, search: HeaderSearch) -> Grid:
    """Read a data frame of pandas, polars or Arrow, or a dictionary of columns."""
    if isinstance(frame, Mapping):
        titles, sources = list(frame), list(frame.values())
    elif hasattr(frame, "column_names"):
        titles, sources = frame.column_names, frame.columns
    elif hasattr(frame, "get_columns"):
        titles, sources = frame.columns, frame.get_columns()
    elif hasattr(frame, "index") and hasattr(frame, "columns"):
        titles, sources = list(frame.columns), [column for _, column in frame.items()]
        for level, name in enumerate(frame.index.names):
            if name is not None and name not in titles:
                titles.append(name)
                sources.append(frame.index.get_level_values(level).to_series())
    else:
        raise InputError(f"Give the path of a table, or a data frame, not {type(frame).__name__}.")
    for title, source in zip(titles, sources, strict=True):
        flat = isinstance(source, Sized) and getattr(source, "ndim", 1) == 1
        if isinstance(source, str | Mapping | set) or not flat or len(source) != len(sources[0]):
            raise InputError(f"The column '{title}' must be a list with one value for each row.")
    columns = [LateColumn(partial(_column, source)) for source in sources]
    return _of_columns(titles, columns, search, range(len(sources[0]) if sources else 0))


def _column(source: Any) -> Column:
    kind = getattr(source, "dtype", None)
    if np.ma.isMaskedArray(source):
        return column_of_objects(source.tolist())
    if isinstance(kind, np.dtype):
        return ArrayColumn(np.asarray(source))
    # Polars hands Arrow the addresses of its objects.
    is_arrow = hasattr(source, "__arrow_c_stream__") or hasattr(source, "__arrow_c_array__")
    if is_arrow and str(kind) != "Object":
        import pyarrow as pa

        from obverse.formats.tables.arrow import arrow_column

        with suppress(pa.ArrowException):
            return arrow_column(source)
    return column_of_objects(source)


def _of_columns(
    names: Sequence[Any], columns: Sequence[Column], search: HeaderSearch, places: range
) -> Grid:
    """Gather the columns, leaving out the rows that are blank in all of them."""
    titled = [
        (composed(str(name)), column)
        for name, column in zip(names, columns, strict=True)
        if not _UNNAMED_INDEX.fullmatch(str(name))
    ]
    titles, columns = [title for title, _ in titled], [column for _, column in titled]
    if not search.accepts(titles) and not search.accepts_alone(titles):
        raise search.failure()
    rows = blank = np.arange(len(places))
    # A column that is wanted anyway most often shows at once that no row is blank.
    for _, column in sorted(titled, key=lambda pair: not search.mentions(pair[0])):
        if len(blank):
            blank = blank[_blanks(column if len(blank) == len(rows) else column.take(blank))]
    if len(blank):
        rows = np.delete(rows, blank)
        columns = [LateColumn(partial(column.take, rows)) for column in columns]
    return Grid(titles, columns, places.start + rows)


def _blanks(column: Column) -> np.ndarray:
    numbers = column.plain_numbers()
    if numbers is not None and not np.isnan(numbers).any():
        return np.zeros(len(numbers), bool)
    texts, codes = column.labels()
    return codes == (texts.index("") if "" in texts else -1)
