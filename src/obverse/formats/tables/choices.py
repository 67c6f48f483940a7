"""Choice tables, long or wide, as the features of each case's alternatives."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from obverse.core.arrays import Indices, Matrix, Vector, as_names
from obverse.core.errors import InputError, did_you_mean
from obverse.formats.tables.columns import Labels
from obverse.formats.tables.grids import as_key
from obverse.formats.tables.offers import Offers, Roles, long_offers
from obverse.formats.tables.table import Table, TableSource, open_table
from obverse.formats.tables.wide import Alternatives, names_beside, wide_offers
from obverse.problems.stack import starts_of

_CONSTANT = "constant"
_ALTERNATIVE_COLUMNS = ("alternative", "alt")


@dataclass(frozen=True)
class ChoiceSets:
    """The cases' alternatives end to end, with each case's count of them and its chosen one."""

    rows: Matrix
    counts: Indices
    chosen: Indices | None
    feature_names: tuple[str, ...]
    cases: list[str]
    alternatives: Labels | None
    weights: Vector | float


def read_choice_sets(
    source: TableSource,
    roles: Roles,
    features: Sequence[str],
    alternatives: Alternatives | None = None,
    constants: bool | Sequence[str] = False,
    where: Mapping[str, Any] | None = None,
) -> ChoiceSets:
    """Read the cases in their order of first appearance.

    A feature is a column, or `column:alternative` for one that is 0 for the other alternatives.
    """
    named = [*roles.case, *filter(None, [roles.chosen])]
    table = open_table(
        source, named, mentioning="" if named else features[0].partition(":")[0]
    ).where(where)
    terms = [_split(table, feature) for feature in features]
    stems = [column for column, only in terms if only is None]
    spread = [column for column, _ in terms if _is_spread(table, column)]
    if alternatives is not None or spread:
        for stem in stems:
            if stem in table and not names_beside(table, stem):
                raise InputError(
                    f"{table.path}: '{stem}' is the same for all of a case's alternatives, so it "
                    f"explains no choice. Write {stem}:NAME to count it for one of them."
                )
        offers = wide_offers(table, roles, stems, spread, alternatives)
    else:
        for stem in stems:
            table.title(stem)
        if not roles.case:
            raise InputError(
                f"{table.path}: name the column that tells the cases apart, with --case "
                "(case= in Python)."
            )
        by_name = constants or len(stems) < len(terms) or roles.chosen is None
        if roles.alternative is None and by_name:
            roles = replace(roles, alternative=table.first_of(_ALTERNATIVE_COLUMNS))
        offers = long_offers(table, roles)
    if constants is True:
        constants = _names_in(offers).texts[1:]
    terms += [(_CONSTANT, name) for name in constants or ()]
    names = [*features, *(f"{_CONSTANT}:{name}" for name in constants or ())]
    columns = [_values(table, offers, *term) for term in terms]
    return _gathered(offers, columns, as_names(names, len(names), "features", ""))


def _split(table: Table, feature: str) -> tuple[str, str | None]:
    """Return a feature's column, and the one alternative that it is for, if any."""
    column, _, only = feature.partition(":")
    return (column.strip(), only.strip()) if only and feature not in table else (feature, None)


def _is_spread(table: Table, stem: str) -> bool:
    return as_key(stem) != _CONSTANT and stem not in table and len(names_beside(table, stem)) > 1


def _names_in(offers: Offers) -> Labels:
    if offers.alternatives is None:
        raise InputError(
            "Constants, and features for one alternative, need the column that names the "
            "alternatives. Give --alternative (alternative= in Python)."
        )
    return offers.alternatives


def _values(table: Table, offers: Offers, column: str, only: str | None) -> Vector:
    if only is None:
        return offers.read(column, np.ones(len(offers.cases.codes), bool))
    texts, codes = _names_in(offers)
    among = np.array([as_key(text) == as_key(only) for text in texts])[codes]
    values = among.astype(float)
    if not among.any():
        # New cases need not offer every alternative that the fit has seen.
        if offers.chosen is not None:
            hint = did_you_mean(only, texts)
            raise InputError(f"{table.path}: no case offers the alternative '{only}'.{hint}")
    elif as_key(column) != _CONSTANT:
        values[among] = offers.read(column, among)
    return values


def _gathered(offers: Offers, columns: Iterable[Vector], names: tuple[str, ...]) -> ChoiceSets:
    """Bring each case's rows together."""
    codes = offers.cases.codes
    order = slice(None) if (np.diff(codes) >= 0).all() else codes.argsort(kind="stable")
    counts, alternatives, chosen = np.bincount(codes), offers.alternatives, None
    if offers.chosen is not None:
        chosen = np.flatnonzero(offers.chosen[order]) - starts_of(counts)[:-1]
    if alternatives is not None:
        alternatives = Labels(alternatives.texts, alternatives.codes[order])
    rows = np.column_stack(list(columns))[order]
    return ChoiceSets(rows, counts, chosen, names, offers.cases.texts, alternatives, offers.weights)
