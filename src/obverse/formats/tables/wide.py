"""Choice tables with a row for each case, and columns such as `cost.bus` or `BUS_COST`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np

from obverse.core.arrays import Mask, Vector
from obverse.core.errors import InputError, did_you_mean
from obverse.formats.files import quoted
from obverse.formats.tables.cells import as_identifier, as_text
from obverse.formats.tables.columns import Labels, repeated_rows
from obverse.formats.tables.grids import as_key
from obverse.formats.tables.levels import Part
from obverse.formats.tables.offers import Offers, Roles, check_some_available, unavailable
from obverse.formats.tables.summaries import sort_out
from obverse.formats.tables.table import Table

# Their names in the header, perhaps by their codes in the chosen column.
Alternatives = Mapping[Any, str] | Iterable[str]

_JOINTS = ("_", ".", " ", "-", ":", "")
_PREFIXED = re.compile(r"(?P<word>[^\W\d_]+)(?:[_. :-]|(?=\d))(?P<rest>.+)")
# Enough to tell whether a column is worked out from others.
_SAMPLE_ROWS = 1_000
_NAME_THEM = "Name the alternatives with --alternatives (alternatives= in Python)"


def names_beside(table: Table, stem: str) -> dict[str, str]:
    """Return what is joined to `stem` in the titles of columns, by those titles."""
    joint, word = r"(?:[_. :-]|(?<=\D)(?=\d+$))", re.escape(" ".join(as_identifier(stem).split()))
    pattern = re.compile(rf"{word}{joint}(.+)|(.+){joint}{word}", re.IGNORECASE)
    matches = filter(
        None, (pattern.fullmatch(" ".join(as_identifier(t).split())) for t in table.titles.values())
    )
    return {match[0]: match[1] or match[2] for match in matches}


def wide_offers(
    table: Table,
    roles: Roles,
    stems: Sequence[str],
    others: Sequence[str],
    alternatives: Alternatives | None,
) -> Offers:
    """Read a table with a column of each of the `stems` for each alternative.

    The `others` are stems that are read for some alternatives only.
    """
    cases = _cases(table, roles.case)
    marks = None if roles.chosen is None else table.labels(roles.chosen)
    if alternatives is None:
        names = _found_names(table, stems or others, marks)
        codes = names
    else:
        codes, names = _given_names(table, alternatives)
    for stem in (*stems, *filter(None, [roles.available])):
        if not any(_column_of(table, stem, name) for name in names):
            raise InputError(
                f"{table.path}: has no column such as '{stem}_{names[0]}' or '{names[0]}_{stem}'."
            )
    kept = np.ones((len(table), len(names)), bool)
    for code, name in enumerate(names):
        if roles.available and (column := _column_of(table, roles.available, name)):
            kept[:, code] = table.flags(column)
    rows, offered = np.nonzero(kept)
    chosen = None
    if marks is not None:
        picks = _picks(table, marks, codes, names)
        for row in np.flatnonzero(~kept[np.arange(len(table)), picks]):
            raise unavailable(table, row, cases)
        chosen = picks[rows] == offered
    check_some_available(table, cases, kept.sum(axis=1) > 0)

    def parts(stem: str, among: Mask) -> list[Part]:
        found = []
        for code, name in enumerate(names):
            own = np.flatnonzero(among & (offered == code))
            column = _column_of(table, stem, name) or (None if stem in stems else stem)
            if len(own) and column is not None:
                found.append(Part(table.take(rows[own]), column, own))
        return found

    weights = table.case_weights(roles.weight, cases)
    return Offers(Labels(cases.texts, rows), Labels(names, offered), chosen, weights, parts)


def _cases(table: Table, columns: Sequence[str]) -> Labels:
    if not columns:
        return table.row_names()
    cases = table.keys(columns)
    for row in repeated_rows(cases.codes):
        cause = (
            f"case {quoted(cases.cell(row))} is also on "
            f"{table.place(cases.first_row(cases.codes[row]))}, but a wide table has one row for "
            "each. Leave out --case (case= in Python) to name the cases by their rows."
        )
        raise table.error(row, cause)
    return cases


def _column_of(table: Table, stem: str, name: str) -> str | None:
    return table.first_of(
        title for joint in _JOINTS for title in (stem + joint + name, name + joint + stem)
    )


def _given_names(table: Table, alternatives: Alternatives) -> tuple[list[str], list[str]]:
    if isinstance(alternatives, str) or not isinstance(alternatives, Iterable):
        raise InputError("alternatives must be a list of names, or map codes to names.")
    codes = list(map(as_text, alternatives))
    names = (
        list(map(as_text, alternatives.values())) if isinstance(alternatives, Mapping) else codes
    )
    if len(set(map(as_key, names))) < max(2, len(names)):
        raise InputError("alternatives must have two or more names, none of them twice.")
    for name in names:
        # One with no columns is the choice of nothing, unless it is a slip of the pen.
        if not any(as_key(name) in title for title in table.titles) and (
            hint := did_you_mean(name, re.findall(r"[^\W_]+", " ".join(table.titles.values())))
        ):
            raise InputError(f"{table.path}: no column is for the alternative '{name}'.{hint}")
    return codes, names


def _found_names(table: Table, stems: Sequence[str], marks: Labels | None) -> list[str]:
    """Return the alternatives that the header names, if there can be no doubt of them."""
    beside = {title: name for stem in stems for title, name in names_beside(table, stem).items()}
    names = list({as_key(name): name for name in beside.values()}.values())
    names = _without_summaries(table, stems, names, marks)
    beside = {title: name for title, name in beside.items() if as_key(name) in map(as_key, names)}
    whole = [name for name in names if all(_column_of(table, stem, name) for stem in stems)]
    used = {as_key(_column_of(table, stem, name) or "") for stem in stems for name in whole}
    for title, name in beside.items():
        if as_key(title) not in used:
            lacking = next(stem for stem in stems if not _column_of(table, stem, name))
            raise InputError(
                f"{table.path}: has the column '{title}', but none for '{lacking}' of '{name}'. "
                f"{_NAME_THEM}, and a feature that one lacks counts as 0."
            )
    if len(whole) < 2:
        raise InputError(f"{table.path}: the header names fewer than two alternatives.")
    return whole


def _without_summaries(
    table: Table, stems: Sequence[str], names: list[str], marks: Labels | None
) -> list[str]:
    top = table.take(np.arange(min(len(table), _SAMPLE_ROWS)))

    def column(stem: str, name: str) -> Vector | None:
        with suppress(InputError):
            return top.vector(_column_of(table, stem, name) or "")
        return None

    places = [] if marks is None else _places(marks.texts, names, names)
    chosen = {names[place] for place in places if place is not None}
    sure, doubtful = sort_out(names, chosen, cache(lambda name: [column(s, name) for s in stems]))
    names = [name for name in names if name not in sure]
    if doubtful:
        title = next(filter(None, (_column_of(table, stem, doubtful[0]) for stem in stems)))
        others = ",".join(name for name in names if name not in doubtful)
        raise InputError(
            f"{table.path}: it is not clear that the column '{table.title(title)}' is of an "
            f"alternative. {_NAME_THEM}, as {others or 'A,B'} or as {','.join(names)}."
        )
    return names


def _places(texts: Sequence[str], codes: Sequence[str], names: Sequence[str]) -> list[int | None]:
    """Return the place among the `names` of each choice, if it has one."""
    known = {as_key(text): place for each in (names, codes) for place, text in enumerate(each)}
    keys = list(map(as_key, texts))
    if known.keys().isdisjoint(keys) and codes == names:
        # One side may have a word that the other lacks, as with `choice2` and `price2`.
        keys, bare = _unprefixed(keys), _unprefixed(list(map(as_key, names)))
        known = {key: place for place, key in enumerate(bare)}
    return [known.get(key) for key in keys]


def _unprefixed(keys: list[str]) -> list[str]:
    matches = [match for match in map(_PREFIXED.fullmatch, keys) if match]
    is_shared = len(matches) == len(keys) and len({match["word"] for match in matches}) == 1
    if is_shared and (len(keys) > 1 or matches[0]["rest"].isdigit()):
        return [match["rest"] for match in matches]
    return keys


def _picks(table: Table, marks: Labels, codes: list[str], names: list[str]) -> np.ndarray:
    """Return the place among the `names` of each row's choice."""
    places = _places(marks.texts, codes, names)
    if None in places:
        code = places.index(None)
        advice = "To leave such rows out, use --where (where= in Python)."
        if codes == names and set(places) == {None}:
            pairs = zip(sorted(marks.texts), names[:2], strict=False)
            example = ",".join(f"{mark}={name}" for mark, name in pairs)
            advice = f"{_NAME_THEM}, each after its code, in the form {example}."
        elif codes == names:
            advice = f"{_NAME_THEM}, if it is one that has no columns. {advice}"
        cause = f"the choice {quoted(marks.texts[code])} is not one of {', '.join(codes)}. {advice}"
        raise table.error(marks.first_row(code), cause)
    return np.array(places)[marks.codes]
