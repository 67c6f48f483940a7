"""Observations from tables of choices and of trips."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, cast

from obverse.core.batch import Batch
from obverse.core.errors import InputError
from obverse.formats.tables.choices import read_choice_sets
from obverse.formats.tables.offers import Roles
from obverse.formats.tables.table import TableSource, open_table
from obverse.formats.tables.trips import (
    LINK_COLUMNS,
    NODE_COLUMNS,
    Gazetteer,
    trace_trips,
    trip_names,
)
from obverse.formats.tables.wide import Alternatives
from obverse.problems.choice import Choice
from obverse.studies.networks import Network
from obverse.studies.options import keeping_options

# The name of a column, or of several.
Names = str | Iterable[str] | None


@keeping_options("choices")
def read_choices(
    table: TableSource,
    *,
    chosen: str,
    features: Names = None,
    case: Names = None,
    alternative: str | None = None,
    alternatives: Alternatives | None = None,
    available: str | None = None,
    constants: bool | Names = False,
    weight: str | None = None,
    where: Mapping[str, Any] | None = None,
    sense: str | None = None,
) -> Batch:
    """Read an observation for each case of a choice table, in their order of first appearance.

    A long table has a row for each alternative. A wide one has a row for each case, and columns
    such as `cost.bus` or `BUS_COST`, for which `features` and `available` name the shared part.

    Parameters
    ----------
    table
        The path of a text table, a workbook or a Parquet file, or a data frame.
    chosen
        The column that marks the chosen row, or that names the chosen alternative.
    features
        Columns. "income:air" is `income` for the alternative `air`, and 0 for others. A column of
        text gives a 0/1 feature for each of its levels but one.
    case
        The column, or columns, that tell the cases apart. A wide table needs none.
    alternative
        In a long table, the column that names each row's alternative.
    alternatives
        In a wide table, their names in the header, or ``{code: name}`` if `chosen` holds codes.
    available
        The column that says whether an alternative was on offer.
    constants
        The alternatives that get a constant, or True for all but the first.
    weight
        The column with the number of cases that each one counts as.
    where
        The values that a row must have to be read, such as ``{"year": [2024, 2025]}``.
    sense
        "max", the default, for utilities, or "min" for costs.
    """
    columns = as_columns(features, "features")
    named = constants if isinstance(constants, bool) else as_columns(constants, "constants")
    if not columns and not named:
        raise InputError("Name the columns to weigh, with --features A,B,C (features= in Python).")
    check_columns(chosen=chosen or 0, alternative=alternative, available=available, weight=weight)
    roles = Roles(as_columns(case, "case"), chosen, alternative, available, weight)
    sets = read_choice_sets(table, roles, columns, alternatives, named, where)
    cases: Any = Choice.observe_many(
        sets.rows,
        sets.chosen,
        sets.feature_names,
        sense or "max",
        counts=sets.counts,
        names=sets.cases,
        weights=sets.weights,
    )
    cases.titles = sets.titles
    return cast("Batch", cases)


@keeping_options("trips")
def read_trips(
    table: TableSource,
    links: Network | TableSource,
    *,
    features: Names = None,
    case: Names = None,
    ends: Sequence[str] | None = None,
    link: str | None = None,
    node: str | None = None,
    order: str | None = None,
    weight: str | None = None,
    where: Mapping[str, Any] | None = None,
    sense: str | None = None,
) -> Batch:
    """Read an observation for each trip of a table, in their order of first appearance.

    Parameters
    ----------
    table
        A row for each step of a trip, or for each trip with all its steps in one cell.
    links
        A `Network`, or what `Network.read` takes, with its `features`, `ends` and `sense`.
    case
        The column, or columns, that tell the trips apart: by default `trip` or `trip_id`.
    link, node
        The column of link ids, or that of nodes. By default, one named `link` or `node`.
    order
        The column that numbers a trip's rows: by default `step`, or else they are in order.
    weight, where
        As for `read_choices`.
    """
    check_columns(link=link, node=node, order=order, weight=weight)
    if link is not None and node is not None:
        raise InputError("Give the column of links or that of nodes, not both.")
    places, keys = gazetteer(links, features, sense, ends), as_columns(case, "case")
    steps = [*filter(None, [link, node])] or [*LINK_COLUMNS, *NODE_COLUMNS]
    rows = open_table(table, *([*keys, column] for column in steps), may_be_narrow=True).where(
        where
    )
    names = trip_names(rows, keys)
    trips = trace_trips(rows, places, names, link=link, node=node, order=order, weight=weight)
    return places.network.observe_many(trips.routes, trips.names, trips.weights)


def gazetteer(
    links: Network | TableSource, features: Names, sense: str | None, ends: Sequence[str] | None
) -> Gazetteer:
    if not isinstance(links, Network):
        links = Network.read(
            links, as_columns(features, "features") or None, sense or "min", ends=ends
        )
    elif features is not None or sense is not None or ends is not None:
        raise InputError("A Network has its own features, ends and sense, so give none of them.")
    return Gazetteer(links, links.link_names)


def as_columns(names: Names, what: str) -> Sequence[str]:
    if not isinstance(names, Iterable | None):
        raise InputError(f"{what} must be a name or a list of names, not {names!r}.")
    return [] if names is None else [names] if isinstance(names, str) else list(map(str, names))


def check_columns(**names: Any) -> None:
    for what, name in names.items():
        if not isinstance(name, str | None):
            raise InputError(f"{what} must be the name of one column.")
