"""The links of a network, from a table of any kind."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import numpy as np

from obverse.core.arrays import Vector
from obverse.core.errors import InputError
from obverse.formats.files import quoted, split_name
from obverse.formats.tables import link_lines
from obverse.formats.tables.columns import Labels, repeated_rows
from obverse.formats.tables.grids import MissingColumns, as_key
from obverse.formats.tables.levels import Part, Term, read_features
from obverse.formats.tables.notation import SAMPLE
from obverse.formats.tables.table import Table, TableSource, are_flags, open_table

Node = int | str

_ENDS = (
    ("tail", "head"),
    ("from", "to"),
    ("source", "target"),
    link_lines.ENDS,
    ("from_node", "to_node"),
    ("from_node_id", "to_node_id"),
    ("u", "v"),
)
_IDENTIFIERS = ("link", "link_id", "id")
# What osmnx says of an edge that does not add up along a route.
_OSM_TAGS = (
    *("key", "osmid", "from", "to", "oneway", "reversed", "lanes", "maxspeed", "speed_kph"),
    *("name", "ref", "width", "est_width", "bridge", "tunnel", "area", "bearing"),
)
# The row numbers of a frame that pandas saved and read again.
_ROW_NUMBERS = re.compile(r"unnamed: \d+")


@dataclass(frozen=True)
class LinkTable:
    """`names` are the links' own identifiers, where the file has them."""

    tail: list[Node]
    head: list[Node]
    features: list[tuple[str, Vector]]
    zones: Sequence[Node] = ()
    names: list[str] | None = None


def read_links(
    source: TableSource, features: Sequence[str] | None, ends: Sequence[str] | None
) -> LinkTable:
    """Read the links between the columns `ends`."""
    if isinstance(features, str):
        raise InputError(f"features must be a list of columns, not the text '{features}'.")
    is_pair = isinstance(ends, list | tuple) and all(isinstance(end, str) for end in ends)
    if ends is not None and not (is_pair and len(set(map(as_key, ends))) == len(ends) == 2):
        raise InputError(
            "Name two columns as the ends of the links, as --ends A,B (ends= in Python)."
        )
    extension = split_name(Path(source))[1] if isinstance(source, str | PathLike) else ""
    if extension == ".tntp":
        table, first = link_lines.read_tntp(Path(source))
        ends = ends or (
            link_lines.ENDS
            if all(end in table for end in link_lines.ENDS)
            else table.grid.titles[:2]
        )
        links = _of_table(table, features or link_lines.usual_features(table), ends)
        zones = {n for n in (*links.tail, *links.head) if isinstance(n, int) and n < first}
        return replace(links, zones=sorted(zones))
    if extension in (".edgelist", ".edges"):
        table = link_lines.read_edge_list(Path(source))
        return _of_table(table, features, ends or link_lines.ENDS)
    try:
        table = open_table(source, *([ends] if ends else _ENDS))
    except MissingColumns as error:
        advice = " If they have other names, give them with --ends A,B (ends= in Python)."
        raise (error if ends else InputError(f"{error}{advice}")) from None
    return _of_table(table, features, ends or table.header_among(_ENDS))


def _of_table(table: Table, features: Sequence[str] | None, ends: Sequence[str]) -> LinkTable:
    tails, heads = map(table.identifiers, ends)
    nodes = Labels.of([*tails.texts, *heads.texts]).merged()
    spelt = _as_nodes(nodes.texts)
    tail, head = (
        [spelt[code] for code in nodes.codes[codes].tolist()]
        for codes in (tails.codes, heads.codes + len(tails.texts))
    )
    terms = [Term.parse(table, str(name)) for name in features or _numeric_columns(table, ends)]
    columns = []
    for term in terms:
        table.title(term.column if term.only is None else term.name)
        try:
            parts = [Part(table, term.column, slice(None))]
            columns += read_features(term, terms, parts, len(table), exactly=not features)
        except InputError as error:
            advice = (
                " If it is no feature, name those that are with --features (features= in Python)."
            )
            raise (error if features else InputError(f"{error}{advice}")) from None
    if (identifier := table.first_of(_IDENTIFIERS)) is None:
        return LinkTable(tail, head, columns)
    names = table.identifiers(identifier)
    for row in repeated_rows(names.codes):
        raise table.error(row, f"an earlier link is also named {quoted(names.cell(row))}.")
    return LinkTable(tail, head, columns, names=names.texts)


def _as_nodes(labels: Sequence[str]) -> list[Node]:
    """Read labels as whole numbers if all of them are written as such, and otherwise as text."""
    whole = all(re.fullmatch(r"0|-?[1-9][0-9]{0,99}", label) for label in labels)
    return list(map(int, labels)) if whole else list(labels)


def _numeric_columns(table: Table, ends: Sequence[str]) -> list[str]:
    """Return the columns that are features by default."""
    is_osm = "u" in table and ("key" in table or "osmid" in table)
    others = {*map(as_key, ends), *_IDENTIFIERS, *(_OSM_TAGS if is_osm else ())}
    titles = [
        title
        for name, title in table.titles.items()
        if name not in others and not _ROW_NUMBERS.fullmatch(name) and _has_numbers(table, name)
    ]
    if not titles:
        raise InputError(f"{table.path}: the links have no features.")
    return titles


def _has_numbers(table: Table, column: str) -> bool:
    """Tell whether any cell starts as a number does, or all are yes and no."""
    for rows in (table.take(np.arange(min(SAMPLE, len(table)))), table):
        texts = list(filter(None, rows.cells(column).texts))
        if any(re.match(r"\W*\d", text) for text in texts):
            return True
    return bool(texts) and are_flags(texts)
