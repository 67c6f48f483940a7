"""The alternatives on offer in a choice table, whether it has a row for each or for each case."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from obverse.core.arrays import Mask, Vector
from obverse.core.errors import InputError
from obverse.formats.files import quoted
from obverse.formats.tables.cells import as_flag
from obverse.formats.tables.columns import Labels, first_appearances, repeated_rows
from obverse.formats.tables.grids import as_key
from obverse.formats.tables.levels import Part
from obverse.formats.tables.table import Table


@dataclass(frozen=True)
class Offers:
    """Each available alternative of each case. `parts` finds a column's cells for some of them."""

    cases: Labels
    alternatives: Labels | None
    chosen: Mask | None
    weights: Vector | float
    parts: Callable[[str, Mask], list[Part]]


@dataclass(frozen=True)
class Roles:
    """The columns that are not features. A table to predict for has none that is `chosen`."""

    case: Sequence[str]
    chosen: str | None
    alternative: str | None
    available: str | None
    weight: str | None


def long_offers(table: Table, roles: Roles) -> Offers:
    """Read a table with a row for each alternative."""
    cases = table.keys(roles.case)
    names = None if roles.alternative is None else table.identifiers(roles.alternative)
    if names is not None:
        for row in repeated_rows(cases.codes * len(names.texts) + names.codes):
            cause = f"case {quoted(cases.cell(row))} lists {quoted(names.cell(row))} again."
            raise table.error(row, cause)
    kept = np.ones(len(table), bool) if roles.available is None else table.flags(roles.available)
    chosen = None
    if roles.chosen is not None:
        chosen = _chosen_rows(table, roles.chosen, cases, names)
        _check_one_chosen(table, cases, chosen)
        for row in np.flatnonzero(chosen & ~kept):
            raise unavailable(table, row, cases)
    check_some_available(table, cases, np.bincount(cases.codes, kept) > 0)
    table, cases = table.only(kept), Labels(cases.texts, cases.codes[kept])
    return Offers(
        cases,
        None if names is None else Labels(names.texts, names.codes[kept]),
        None if chosen is None else chosen[kept],
        table.case_weights(roles.weight, cases),
        lambda column, among: [
            Part(table.only(among), column, slice(None) if among.all() else np.flatnonzero(among))
        ],
    )


def unavailable(table: Table, row: int | np.integer, cases: Labels) -> InputError:
    name = quoted(cases.cell(row))
    return table.error(row, f"the alternative chosen in case {name} is marked as unavailable.")


def check_some_available(table: Table, cases: Labels, has_any: Mask) -> None:
    for case in np.flatnonzero(~has_any):
        cause = f"case {quoted(cases.texts[case])} has no available alternative."
        raise table.error(cases.first_row(case), cause)


def _chosen_rows(table: Table, column: str, cases: Labels, names: Labels | None) -> Mask:
    """Read marks on the chosen rows, or the name of the chosen one on every row of its case."""
    if names is None:
        return table.flags(column, blanks=True)
    marks = table.labels(column, blanks=True)
    codes = {as_key(text): code for code, text in enumerate(names.texts)}
    meant = np.array([codes.get(as_key(text), -1) for text in marks.texts])
    # Alternatives may themselves be called 0 and 1.
    could_name = len(meant) > 1 and (meant >= 0).all() and len(cases.texts) < len(table)
    if not could_name and all(not text or as_flag(text) is not None for text in marks.texts):
        return table.flags(column, blanks=True)
    if (marks.codes != marks.codes[first_appearances(cases.codes)[0]][cases.codes]).any():
        return table.flags(column, blanks=True)
    return meant[marks.codes] == names.codes


def _check_one_chosen(table: Table, cases: Labels, chosen: Mask) -> None:
    for case in np.flatnonzero(np.bincount(cases.codes, chosen) != 1):
        name, rows = quoted(cases.texts[case]), np.flatnonzero(chosen & (cases.codes == case))
        if not len(rows):
            raise table.error(cases.first_row(case), f"case {name} has no chosen row.")
        raise table.error(
            rows[1], f"case {name} has several chosen rows: this and {table.place(rows[0])}."
        )
