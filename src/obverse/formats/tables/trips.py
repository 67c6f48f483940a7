"""Trip tables: each trip's links or nodes, a row for each step or a cell for each trip."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from obverse.core.arrays import Indices, Vector
from obverse.core.errors import InputError
from obverse.formats.files import quoted
from obverse.formats.tables.cells import as_identifier
from obverse.formats.tables.columns import Labels, repeated_rows
from obverse.formats.tables.table import Table
from obverse.problems.network.network import BaseNetwork
from obverse.problems.stack import starts_of

TRIP_COLUMNS = ("trip", "trip_id", "case", "id")
LINK_COLUMNS = ("link", "link_id", "links")
NODE_COLUMNS = ("node", "node_id", "nodes")
ORDER_COLUMNS = ("step", "order", "seq", "sequence")

_BETWEEN = re.compile(r"\s*(?:->|[,;|>\u2192])\s*")


@dataclass(frozen=True)
class Trips:
    """Each trip's link numbers, in order."""

    routes: list[Indices]
    names: list[str]
    weights: Vector | float


@dataclass(frozen=True)
class _Steps:
    """Every trip's links or nodes end to end, with the trip and the table's row of each."""

    table: Table
    names: list[str]
    values: Indices
    trips: Indices
    rows: Indices

    def error(self, step: int | np.integer, cause: str) -> InputError:
        name = quoted(self.names[self.trips[step]])
        return self.table.error(self.rows[step], f"trip {name} {cause}")

    def followed(self) -> Indices:
        """Return the steps that are not the last of their trip."""
        return np.flatnonzero(self.trips[1:] == self.trips[:-1])


class Gazetteer:
    """A network's nodes and links, by the names that its user gave them."""

    def __init__(self, network: BaseNetwork, link_names: Sequence[str] | None) -> None:
        self.network, self._numbered = network, link_names is None
        self.nodes = list(map(str, network.nodes))
        self.links = link_names or list(map(str, range(len(network.features))))
        numbers = {node: number for number, node in enumerate(network.nodes)}
        self.tail, self.head, self.zones = (
            np.array([numbers[node] for node in nodes], np.intp)
            for nodes in (network.tail, network.head, network.zones)
        )

    def advice(self) -> str:
        return " The links have no column of ids, so they count from 0." if self._numbered else ""

    def find_nodes(self, table: Table, column: str) -> Indices:
        """Return the number of the node in each row."""
        labels, numbers = table.identifiers(column), _numbers_of(self.nodes)
        for code, text in enumerate(labels.texts):
            if as_identifier(text) not in numbers:
                cause = f"the network has no node {quoted(text)}."
                raise table.error(labels.first_row(code), cause)
        return np.array([numbers[as_identifier(text)] for text in labels.texts])[labels.codes]


def trip_names(table: Table, case: Sequence[str]) -> Labels:
    """Return each row's trip. With no column for that, each row is a trip of its own."""
    columns = case or [*filter(None, [table.first_of(TRIP_COLUMNS)])]
    return table.keys(columns) if columns else table.row_names()


def trace_trips(
    table: Table,
    places: Gazetteer,
    trips: Labels,
    *,
    link: str | None,
    node: str | None,
    order: str | None,
    weight: str | None,
) -> Trips:
    """Follow each trip through the network, by its column of links or else of nodes."""
    if link is None and node is None:
        link, node = table.first_of(LINK_COLUMNS), table.first_of(NODE_COLUMNS)
    rows = _in_order(table, trips, order or table.first_of(ORDER_COLUMNS))
    if link is not None:
        steps = _steps(table, link, trips, rows, places.links, "link", places.advice())
    else:
        nodes = _steps(table, str(node), trips, rows, places.nodes, "node", "")
        steps = _links_between(nodes, places)
    _check_moves(steps, places)
    routes = np.split(steps.values, starts_of(np.bincount(steps.trips))[1:-1])
    return Trips(routes, trips.texts, table.case_weights(weight, trips))


def _numbers_of(names: Sequence[str]) -> dict[str, int]:
    return {as_identifier(name): number for number, name in enumerate(names)}


def _in_order(table: Table, trips: Labels, order: str | None) -> Indices:
    if order is None:
        return trips.codes.argsort(kind="stable")
    ranks = np.unique(table.vector(order), return_inverse=True)[1]
    keys = trips.codes * len(table) + ranks
    for row in repeated_rows(keys):
        step = f"{table.title(order)} {table.labels(order).cell(row)}"
        raise table.error(row, f"trip {quoted(trips.cell(row))} has {step} twice.")
    return keys.argsort()


def _parts(cell: str, known: dict[str, int]) -> list[str]:
    """Split a cell such as `a b c`, `[1, 2]` or `4-7-9`, but never a name that is known."""
    if cell in known:
        return [cell]
    parts = [part.strip("'\"") for part in _BETWEEN.split(cell.strip("[]() "))]
    for joint in (" - ", None, "-"):
        parts = [*chain(*([part] if part in known else part.split(joint) for part in parts))]
    return [as_identifier(part) for part in parts if part] or [cell]


def _steps(
    table: Table,
    column: str,
    trips: Labels,
    rows: Indices,
    names: Sequence[str],
    kind: str,
    advice: str,
) -> _Steps:
    cells, known = table.identifiers(column), _numbers_of(names)
    lists = []
    for code, cell in enumerate(map(as_identifier, cells.texts)):
        try:
            lists.append([known[part] for part in _parts(cell, known)])
        except KeyError as error:
            unknown = error.args[0] if any(p in known for p in _parts(cell, known)) else cell
            cause = f"the network has no {kind} {quoted(unknown)}.{advice}"
            raise table.error(cells.first_row(code), cause) from None
    codes = cells.codes[rows]
    values = np.fromiter(chain.from_iterable(map(lists.__getitem__, codes.tolist())), np.intp)
    rows = np.repeat(rows, np.array(list(map(len, lists)))[codes])
    return _Steps(table, trips.texts, values, trips.codes[rows], rows)


def _links_between(nodes: _Steps, places: Gazetteer) -> _Steps:
    for trip in np.flatnonzero(np.bincount(nodes.trips) == 1):
        raise nodes.error((nodes.trips == trip).argmax(), "has only one node.")
    before, size = nodes.followed(), len(places.nodes)
    keys = places.tail * size + places.head
    order, wanted = keys.argsort(), nodes.values[before] * size + nodes.values[before + 1]
    low, high = (np.searchsorted(keys[order], wanted, side) for side in ("left", "right"))
    for move in np.flatnonzero(high - low != 1):
        step = before[move]
        start, end = (quoted(places.nodes[node]) for node in nodes.values[step : step + 2])
        between = f"from node {start} to node {end}"
        if high[move] == low[move]:
            raise nodes.error(step + 1, f"has a gap: no link runs {between}.")
        raise nodes.error(step + 1, f"could take several links {between}. List its links instead.")
    after = before + 1
    return _Steps(nodes.table, nodes.names, order[low], nodes.trips[after], nodes.rows[after])


def _check_moves(steps: _Steps, places: Gazetteer) -> None:
    before, size = steps.followed(), len(places.links)
    old, new = steps.values[before], steps.values[before + 1]
    banned = [a * size + b for (a, b), added in places.network.turns.items() if added is None]
    gaps, zones = places.head[old] != places.tail[new], np.isin(places.head[old], places.zones)
    for move in np.flatnonzero(gaps | zones | np.isin(old * size + new, banned)):
        first, second = (quoted(places.links[link]) for link in (old[move], new[move]))
        end = quoted(places.nodes[places.head[old[move]]])
        if gaps[move]:
            start = quoted(places.nodes[places.tail[new[move]]])
            cause = (
                f"has a gap: link {first} ends at node {end}, but the next, link {second}, "
                f"starts at node {start}.{places.advice()}"
            )
        elif zones[move]:
            cause = f"passes through node {end}, which is a zone."
        else:
            cause = f"makes the banned turn from link {first} onto link {second}."
        raise steps.error(before[move] + 1, cause)
