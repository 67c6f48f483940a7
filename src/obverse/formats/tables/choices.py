"""Choice tables, long or wide, as the features of each case's alternatives."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from obverse.core.arrays import Indices, Mask, Matrix, Vector, as_names
from obverse.core.errors import InputError, did_you_mean, warn
from obverse.formats.files import composed
from obverse.formats.tables.columns import Labels
from obverse.formats.tables.grids import as_key
from obverse.formats.tables.levels import CONSTANT, Term, read_features
from obverse.formats.tables.offers import Offers, Roles, long_offers
from obverse.formats.tables.table import Table, TableSource, open_table
from obverse.formats.tables.wide import Alternatives, names_beside, wide_offers
from obverse.problems.stack import starts_of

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
    # The titles of a wide table that are joined to a feature's name.
    titles: tuple[str, ...] = ()


@dataclass(frozen=True)
class Layout:
    """How a fit's own table was read. `titles` are those of its `ChoiceSets`."""

    roles: Roles
    alternatives: Alternatives | None
    titles: Sequence[str]


def read_choice_sets(
    source: TableSource,
    roles: Roles,
    features: Sequence[str],
    alternatives: Alternatives | None = None,
    constants: bool | Sequence[str] = False,
    where: Mapping[str, Any] | None = None,
    usual: Layout | None = None,
) -> ChoiceSets:
    """Read the cases in their order of first appearance.

    A feature is a column, or `column:alternative` for one that is 0 for the other alternatives.
    A column of text gives several. The `usual` roles and alternatives stand for those not given,
    as far as the table has them.
    """
    named = [*roles.case, *filter(None, [roles.chosen])]
    table = open_table(
        source, named, mentioning="" if named else re.split("[:=]", features[0])[0]
    ).where(where)
    terms = [Term.parse(table, feature) for feature in features]
    stems = list(dict.fromkeys(term.column for term in terms if term.only is None))
    spread = [term.column for term in terms if _is_spread(table, term.column)]
    titles = tuple(sorted({as_key(t) for term in terms for t in names_beside(table, term.column)}))
    if usual is not None:
        roles = _filled_in(table, roles, usual.roles)
        # With other columns, the names would hide a new alternative or a misspelt title.
        if alternatives is None and titles and titles == tuple(usual.titles):
            alternatives = usual.alternatives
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
        by_name = constants or any(term.only for term in terms) or roles.chosen is None
        if roles.alternative is None and by_name:
            roles = replace(roles, alternative=table.first_of(_ALTERNATIVE_COLUMNS))
        offers = long_offers(table, roles)
    if constants is True:
        constants = _names_in(offers).texts[1:]
    added = [Term(f"{CONSTANT}:{name}", CONSTANT, name) for name in map(composed, constants or ())]
    terms += [term for term in added if term not in terms]
    columns = []
    for term in terms:
        among = _offers_of(table, offers, term.only)
        if term.only is not None and as_key(term.column) == CONSTANT:
            columns.append((term.name, among.astype(float)))
        else:
            parts = offers.parts(term.column, among) if among.any() else []
            columns += read_features(term, terms, parts, len(among), exactly=roles.chosen is None)
    return replace(_gathered(offers, columns), titles=titles if alternatives else ())


def _filled_in(table: Table, roles: Roles, usual: Roles) -> Roles:
    def found(column: str | None) -> str | None:
        return column if column and (column in table or names_beside(table, column)) else None

    if usual.available and not (roles.available or found(usual.available)):
        warn(f"{table.path}: has no column '{usual.available}', so every alternative is on offer.")
    return replace(
        roles,
        case=roles.case or (usual.case if all(name in table for name in usual.case) else ()),
        alternative=roles.alternative or table.first_of(filter(None, [usual.alternative])),
        available=roles.available or found(usual.available),
    )


def _is_spread(table: Table, stem: str) -> bool:
    return as_key(stem) != CONSTANT and stem not in table and len(names_beside(table, stem)) > 1


def _names_in(offers: Offers) -> Labels:
    if offers.alternatives is None:
        raise InputError(
            "Constants, and features for one alternative, need the column that names the "
            "alternatives. Give --alternative (alternative= in Python)."
        )
    return offers.alternatives


def _offers_of(table: Table, offers: Offers, only: str | None) -> Mask:
    """Mark the offers of one alternative, or of all."""
    if only is None:
        return np.ones(len(offers.cases.codes), bool)
    texts, codes = _names_in(offers)
    among = np.array([as_key(text) == as_key(only) for text in texts])[codes]
    # New cases need not offer every alternative that the fit has seen.
    if not among.any() and offers.chosen is not None:
        hint = did_you_mean(only, texts)
        raise InputError(f"{table.path}: no case offers the alternative '{only}'.{hint}")
    return among


def _gathered(offers: Offers, columns: Sequence[tuple[str, Vector]]) -> ChoiceSets:
    """Bring each case's rows together."""
    codes = offers.cases.codes
    order = slice(None) if (np.diff(codes) >= 0).all() else codes.argsort(kind="stable")
    counts, alternatives, chosen = np.bincount(codes), offers.alternatives, None
    if offers.chosen is not None:
        chosen = np.flatnonzero(offers.chosen[order]) - starts_of(counts)[:-1]
    if alternatives is not None:
        alternatives = Labels(alternatives.texts, alternatives.codes[order])
    names = as_names([name for name, _ in columns], len(columns), "features", "")
    rows = np.column_stack([values for _, values in columns])[order]
    return ChoiceSets(rows, counts, chosen, names, offers.cases.texts, alternatives, offers.weights)
