"""Networks with a line for each link and spaces between its values: TNTP files and edge lists."""

import re
from collections.abc import Sequence
from pathlib import Path

from obverse.core.errors import InputError
from obverse.formats.files import LineError, read_text
from obverse.formats.tables.grids import as_key, grid_of_rows
from obverse.formats.tables.table import Table

ENDS = ("init_node", "term_node")

_STANDARD = (
    *ENDS,
    *("capacity", "length", "free_flow_time", "b", "power", "speed", "toll", "link_type"),
)
_USUAL_FEATURES = ("length", "free_flow_time", "toll")
# How the headers of published networks spell the standard columns.
_SPELLINGS = {
    "init_node": "(?:init|tail|from)(?:[ _]?node)?",
    "term_node": "(?:term|head|to)(?:[ _]?node)?",
    "free_flow_time": "free[ _-]?flow(?:[ _]?time)?|fftt?",
    "toll": "tolls",
    "speed": "speed[ _]?limit",
    "link_type": "(?:link[ _]?)?type",
}
_UNIT = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")


def read_edge_list(path: Path) -> Table:
    rows = _rows(path, read_text(path).split("\n"))
    return _table(path, [*ENDS, *(f"f{k}" for k in range(len(rows[0][1]) - 2))], rows)


def read_tntp(path: Path) -> tuple[Table, int]:
    """Return the links under the file's own header, and the first node that is no zone."""
    text = read_text(path)
    stated = {key: int(n) for key, n in re.findall(r"<([A-Z ]+)>[ \t]*([0-9]{1,15})", text.upper())}
    if "NUMBER OF LINKS" not in stated:
        raise InputError(f"{path}: this is no TNTP network, as it has no <NUMBER OF LINKS>.")
    lines = [line.strip().partition(";")[0] for line in text.split("\n")]
    rows = _rows(path, ["" if line.startswith(("<", "~")) else line for line in lines])
    if _is_header(_titles(" ".join(rows[0][1]))) and len(rows) > 1:
        del rows[0]
    first, width = rows[0][0], len(rows[0][1])
    table = _table(path, _header(lines[: first - 1], width), rows)
    if len(table) != stated["NUMBER OF LINKS"]:
        raise InputError(
            f"{path}: states {stated['NUMBER OF LINKS']:,} links, but lists {len(table):,}."
        )
    return table, stated.get("FIRST THRU NODE", 0)


def usual_features(table: Table) -> list[str]:
    """Return a TNTP file's length, time and toll. One that is only renamed must not be lost."""
    for standard, title in zip(_STANDARD, table.grid.titles, strict=False):
        if standard in _USUAL_FEATURES[:2] and standard not in table and title not in _STANDARD:
            raise InputError(
                f"{table.path}: has the column '{title}' in place of '{standard}'. Name the "
                "columns to weigh, with --features A,B,C (features= in Python)."
            )
    return [name for name in _USUAL_FEATURES if name in table]


def _header(lines: Sequence[str], width: int) -> Sequence[str]:
    """Return the titles on the last of these lines that has some, or else the standard ones."""
    headers = [
        _titles(line.lstrip("~"), tabbed)
        for line in reversed(lines)
        if not line.startswith("<")
        for tabbed in (True, False)
    ]
    headers = list(filter(_is_header, headers))
    for titles in headers:
        if len(titles) == width:
            return titles
    if not headers or (
        width == len(_STANDARD) and headers[0] == list(_STANDARD[: len(headers[0])])
    ):
        return _STANDARD
    return headers[0]


def _titles(line: str, tabbed: bool = False) -> list[str]:
    """Split a header at its tabs or at its spaces, and give standard columns their usual names."""
    line = _UNIT.sub("", line)
    if not tabbed:
        for title, spelling in _SPELLINGS.items():
            line = re.sub(rf"(?<!\S)(?:{spelling})(?!\S)", title, line, flags=re.IGNORECASE)
    keys = filter(None, map(as_key, line.split("\t" if tabbed else None)))
    return [
        next((title for title, each in _SPELLINGS.items() if re.fullmatch(each, key)), key)
        for key in keys
    ]


def _is_header(titles: Sequence[str]) -> bool:
    """Tell a header from a remark, by the standard columns that it names."""
    return tuple(titles[:2]) == ENDS or 2 * len({*titles} & {*_STANDARD}) > max(2, len(titles) - 1)


def _rows(path: Path, lines: Sequence[str]) -> list[tuple[int, list[str]]]:
    """Return each line's number and values. A comment starts with #."""
    rows = [(n, line.partition("#")[0].split()) for n, line in enumerate(lines, 1)]
    if not (rows := [row for row in rows if row[1]]):
        raise InputError(f"{path}: there are no links.")
    return rows


def _table(path: Path, titles: Sequence[str], rows: Sequence[tuple[int, list[str]]]) -> Table:
    for line, cells in rows:
        if len(cells) != len(titles):
            raise LineError(path, line, f"there are {len(cells)} values, not {len(titles)}.")
    return Table.of(path, grid_of_rows(titles, rows, max(1, rows[0][0] - 1), " "))
