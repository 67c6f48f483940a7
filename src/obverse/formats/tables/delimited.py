"""Tables in text files: CSV, TSV and the like."""

import csv
import io
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from obverse.core.batch import collector_paused
from obverse.formats.files import LineError, read_text
from obverse.formats.tables.grids import HEADER_LINES, Grid, HeaderSearch, as_header, grid_of_rows

# A space comes last, since a title in words would otherwise pass for a header.
_SEPARATORS = (",;\t|", " ")
# Below this many characters, importing Arrow takes longer than it saves.
_LARGE = 1_000_000
# For a table of one column, whose cells may hold any of the others.
_NO_SEPARATOR = "\x1f"


def read_delimited(path: Path, search: HeaderSearch) -> Grid:
    text = read_text(path)
    top = text.split("\n", HEADER_LINES)[:HEADER_LINES]
    separator, line, titles = _find_header(top, search)
    body = text[sum(map(len, top[:line])) + line :]
    if len(body) > _LARGE and (grid := _read_regular(body, separator, titles, line)):
        return grid
    rows = _rows(path, body, separator, line, len(as_header(titles)))
    with collector_paused():
        return grid_of_rows(titles, rows, line, separator)


def _find_header(lines: Sequence[str], search: HeaderSearch) -> tuple[str, int, list[str]]:
    """Return the separator, the header's line and its titles."""
    marks, space = _SEPARATORS
    starts = [line[: csv.field_size_limit()] for line in lines]
    for separators, accepts in (
        (marks, search.accepts),
        (_NO_SEPARATOR + marks, search.accepts_alone),
        (space, search.accepts),
    ):
        for line, start in enumerate(starts, 1):
            for separator in separators:
                if separator == space and any(mark in start for mark in marks):
                    continue
                titles = next(csv.reader([start], delimiter=separator, skipinitialspace=True))
                if accepts(titles):
                    return separator, line, titles
    raise search.failure()


def _rows(
    path: Path, body: str, separator: str, header: int, width: int
) -> Iterator[tuple[int, list[str]]]:
    """Yield the line on which each row starts, and its cells."""
    reader = csv.reader(io.StringIO(body), delimiter=separator, skipinitialspace=True)
    line = header + 1
    try:
        for row in reader:
            cells = list(map(str.strip, row))
            if any(cells[width:]):
                cause = (
                    f"there are more cells than the header's {width}. "
                    f"Put a cell in double quotes if it contains {separator!r}."
                )
                raise LineError(path, line, cause)
            if any(cells) and row[-1].endswith("\n") and _is_open(body, reader.line_num):
                raise LineError(path, line, "a quote is not closed.")
            yield line, cells
            line = header + reader.line_num + 1
    except csv.Error as error:
        raise LineError(
            path, line, f"a quote is not closed or a cell too long ({error})."
        ) from None


def _is_open(body: str, lines_read: int) -> bool:
    """Tell whether a cell that ends a line has swallowed the rest of the file."""
    return not body.rstrip().endswith('"') and lines_read >= body.count("\n")


def _read_regular(body: str, separator: str, titles: Sequence[str], header: int) -> Grid | None:
    """Read quickly with Arrow, unless some row is not one line of as many cells as the header."""
    import pyarrow as pa
    from pyarrow import compute
    from pyarrow import csv as arrow_csv

    from obverse.formats.tables.arrow import ArrowColumn, may_prove_comma

    if separator == " " or ' "' in body or len(as_header(titles)) < len(titles):
        return None
    data, names = body.rstrip("\n").encode(), list(map(str, range(len(titles))))
    try:
        table = arrow_csv.read_csv(
            pa.py_buffer(data),
            arrow_csv.ReadOptions(column_names=names),
            arrow_csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    if table.num_rows != data.count(b"\n") + 1:
        return None
    cells = [compute.utf8_trim_whitespace(column).combine_chunks() for column in table.columns]
    last = compute.match_substring(cells[-1], titles[-1].strip(), ignore_case=True)
    first = compute.match_substring(cells[0], titles[0].strip(), ignore_case=True)
    if compute.any(compute.and_(first, last)).as_py():
        return None  # The header may be repeated.
    rows = np.flatnonzero(sum(np.from_dlpack(compute.binary_length(each)) for each in cells))
    has_points = cache(lambda: separator != ";" and not any(map(may_prove_comma, cells)))
    columns = [ArrowColumn(each, has_points) for each in cells]
    kept = columns if len(rows) == table.num_rows else [each.take(rows) for each in columns]
    return Grid(titles, kept, rows + header + 1, header, separator)
