"""Tables in Excel and OpenDocument workbooks."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from obverse.formats.files import MAX_BYTES
from obverse.formats.tables.cells import UNCALCULATED, as_text
from obverse.formats.tables.grids import (
    HEADER_LINES,
    Grid,
    HeaderSearch,
    check_size,
    grid_of_rows,
    refusing,
)

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
# A workbook is compressed, so its size on disk says little.
_MAX_UNPACKED_BYTES = 4 * MAX_BYTES

_ODS_TEXT = rb'<table:table-cell office:value-type="string" office:string-value="%s"'
# Formulas that Calamine would give as blanks or zeros: a sign of each, the cell, and its stand-in.
_FAILED_FORMULAS = (
    (
        b"</f>",
        rb'<c( r="\w+")(?![^<>]* t="str")[^<>]*><f[^<>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>',
        rb'<c\1 t="str"><v>%s</v></c>' % UNCALCULATED.encode(),
    ),
    (
        b"table:formula",
        rb"<table:table-cell(?=[^<>]* table:formula=)(?![^<>]*-repeated=)[^<>]*"
        rb"(?=(?<!/)>\s*<text:p>(#[^<\"]+|Err:\d+)<)",
        _ODS_TEXT % rb"\1",
    ),
    (
        b"table:formula",
        rb'<table:table-cell(?![^<>]* office:value-type=)([^<>]*?) table:formula="[^"]*"',
        _ODS_TEXT % UNCALCULATED.encode() + rb"\1",
    ),
)


def read_workbook(path: Path, search: HeaderSearch) -> Grid:
    """Read the first visible sheet that has the header."""
    from python_calamine import CalamineError, CalamineWorkbook

    faults = CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError
    with refusing(path, "a workbook", *faults):
        source, has_merged = _prepared(path)
        with CalamineWorkbook.from_object(source) as book:
            for accepts in (search.accepts, search.accepts_alone):
                for rows in _visible_sheets(book, has_merged):
                    for place, cells in islice(rows, HEADER_LINES):
                        if accepts(cells):
                            return grid_of_rows(cells, rows, place)
    raise search.failure()


def _visible_sheets(book: Any, has_merged: bool) -> Iterator[Iterator[tuple[int, list[str]]]]:
    from python_calamine import CellError, SheetVisibleEnum

    def texts(row: list[Any]) -> list[str]:
        return [cell.value if type(cell) is CellError else as_text(cell) for cell in row]

    for sheet in book.sheets_metadata:
        if sheet.visible == SheetVisibleEnum.Visible:
            content = book.get_sheet_by_name(sheet.name, load_merged_cells=has_merged)
            rows = content.to_python(skip_empty_area=False, preserve_errors=True)
            # A cell that spans several rows is meant for each of them.
            for (top, left), (bottom, _) in content.merged_cell_ranges if has_merged else ():
                for row in rows[top + 1 : bottom + 1]:
                    row[left : left + 1] = rows[top][left : left + 1]
            yield enumerate(map(texts, rows), 1)


def _prepared(path: Path) -> tuple[Path | io.BytesIO, bool]:
    """Return the workbook, with each failed formula saying so, and whether cells may be merged."""
    path.stat()
    if not zipfile.is_zipfile(path):
        return path, path.suffix.lower() == ".xls"
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        check_size(path, unpacked, _MAX_UNPACKED_BYTES, "bytes")
        changed, has_merged = {}, path.suffix.lower() == ".xlsb"
        for name in archive.namelist():
            if name == "content.xml" or name.startswith("xl/worksheets/"):
                xml = archive.read(name)
                has_merged |= b"mergeCell " in xml
                for sign, cell, stand_in in _FAILED_FORMULAS:
                    if sign in xml and re.search(cell, xml):
                        changed[name] = xml = re.sub(cell, stand_in, xml)
        if not changed:
            return path, has_merged
        with zipfile.ZipFile(copy := io.BytesIO(), "w") as marked:
            for name in dict.fromkeys(archive.namelist()):
                marked.writestr(name, changed.get(name) or archive.read(name))
    copy.seek(0)
    return copy, has_merged
