"""The links of a network: TNTP files, tables with a header, and bare edge lists."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np

from obverse.core.arrays import Vector
from obverse.core.errors import InputError, did_you_mean
from obverse.formats.files import LineError, quoted, read_text, split_name
from obverse.formats.numbers import parse_number
from obverse.formats.tables.columns import Labels, repeated_rows
from obverse.formats.tables.table import Table, TableSource, open_table

Node = int | str

_TNTP_COLUMNS = ("capacity", "length", "free_flow_time", "b", "power", "speed", "toll", "link_type")
_TNTP_FEATURES = ("length", "free_flow_time", "toll")
_ENDS = (
    ("tail", "head"),
    ("from", "to"),
    ("source", "target"),
    ("init_node", "term_node"),
    ("from_node", "to_node"),
    ("from_node_id", "to_node_id"),
)
_IDENTIFIERS = ("link", "link_id", "id")


@dataclass(frozen=True)
class LinkTable:
    """`names` are the links' own identifiers, where the file has them."""

    tail: list[Node]
    head: list[Node]
    features: dict[str, Vector]
    zones: Sequence[Node] = ()
    names: list[str] | None = None


def read_links(source: TableSource, features: Sequence[str] | None) -> LinkTable:
    if isinstance(source, str | PathLike):
        path = Path(source)
        extension = split_name(path)[1]
        if extension == ".tntp":
            return _read_tntp(path, features or _TNTP_FEATURES)
        if extension in (".edgelist", ".edges"):
            return _read_rows(path, read_text(path).split("\n"), None, features)
    return _of_table(open_table(source, *_ENDS), features)


def as_nodes(*columns: Sequence[str]) -> list[list[Node]]:
    """Read labels as whole numbers if all of them are written as such, and otherwise as text."""
    whole = all(re.fullmatch(r"0|-?[1-9][0-9]*", label) for label in set().union(*columns))
    return [list(map(int, column)) if whole else list(column) for column in columns]


def _of_table(table: Table, features: Sequence[str] | None) -> LinkTable:
    ends = table.header_among(_ENDS)
    identifier = table.first_of(_IDENTIFIERS)
    others = [title for name, title in table.titles.items() if name not in (*ends, identifier)]
    chosen = _chosen(table.path, features, [n for n in others if features or not table.is_prose(n)])
    nodes = Labels.of([node for end in ends for node in table.filled(end)]).merged()
    (spelt,) = as_nodes(nodes.texts)
    tail, head = ([spelt[code] for code in half.tolist()] for half in np.split(nodes.codes, 2))
    try:
        columns = {name: table.vector(name) for name in chosen}
    except InputError as error:
        advice = " If it is no feature, name those that are with --features (features= in Python)."
        raise (error if features else InputError(f"{error}{advice}")) from None
    if identifier is None:
        return LinkTable(tail, head, columns)
    names = table.identifiers(identifier)
    for row in repeated_rows(names.codes):
        raise table.error(row, f"an earlier link is also named {quoted(names.cell(row))}.")
    return LinkTable(tail, head, columns, names=names.texts)


def _read_tntp(path: Path, features: Sequence[str]) -> LinkTable:
    text = read_text(path)
    stated = {key: int(n) for key, n in re.findall(r"<([A-Z ]+)>[ \t]*([0-9]{1,15})", text.upper())}
    if "NUMBER OF LINKS" not in stated:
        raise InputError(f"{path}: this is no TNTP network, as it has no <NUMBER OF LINKS>.")
    lines = ["" if line.lstrip().startswith(("<", "~")) else line for line in text.split("\n")]
    links = _read_rows(path, [line.partition(";")[0] for line in lines], _TNTP_COLUMNS, features)
    if len(links.tail) != stated["NUMBER OF LINKS"]:
        raise InputError(
            f"{path}: states {stated['NUMBER OF LINKS']:,} links, but lists {len(links.tail):,}."
        )
    nodes, first = {*links.tail, *links.head}, stated.get("FIRST THRU NODE", 0)
    zones = sorted(node for node in nodes if isinstance(node, int) and node < first)
    return LinkTable(links.tail, links.head, links.features, zones)


def _read_rows(
    path: Path, lines: list[str], names: Sequence[str] | None, features: Sequence[str] | None
) -> LinkTable:
    """Read lines of a tail, a head and some numbers, with spaces between and # before a comment."""
    rows = {
        n: cells for n, line in enumerate(lines, 1) if (cells := line.partition("#")[0].split())
    }
    if not rows:
        raise InputError(f"{path}: there are no links.")
    names = names or [f"f{k}" for k in range(len(next(iter(rows.values()))) - 2)]
    numbers = []
    for line, cells in rows.items():
        try:
            if len(cells) != len(names) + 2:
                raise InputError(f"there are {len(cells)} values, not {len(names) + 2}.")
            numbers.append(list(map(parse_number, cells[2:])))
        except InputError as error:
            raise LineError(path, line, str(error)) from None
    columns = dict(zip(names, np.array(numbers).T, strict=True))
    tail, head = as_nodes(*([cells[end] for cells in rows.values()] for end in (0, 1)))
    return LinkTable(tail, head, {n: columns[n.casefold()] for n in _chosen(path, features, names)})


def _chosen(path: Path, wanted: Sequence[str] | None, present: Sequence[str]) -> Sequence[str]:
    if isinstance(wanted, str):
        raise InputError(f"features must be a list of columns, not the text '{wanted}'.")
    for name in wanted or ():
        if str(name).casefold() not in map(str.casefold, present):
            raise InputError(f"{path}: has no column '{name}'.{did_you_mean(str(name), present)}")
    if not present:
        raise InputError(f"{path}: the links have no features.")
    return wanted or present
