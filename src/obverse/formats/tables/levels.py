"""Features from a column: its numbers, or a 0/1 feature for each level of its text but one.

Such a feature is named `fuel=petrol vs diesel`. The names alone thus say which levels a fit has
seen, and a new table is read by them.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from obverse.core.arrays import Indices, Vector
from obverse.core.errors import InputError, did_you_mean
from obverse.formats.files import composed, quoted
from obverse.formats.tables.cells import as_flag, is_missing
from obverse.formats.tables.columns import Labels
from obverse.formats.tables.grids import as_key
from obverse.formats.tables.notation import is_number
from obverse.formats.tables.table import Table, are_flags

# More than this, and the column is taken for ids or remarks.
MAX_LEVELS = 200

CONSTANT = "constant"

_BEFORE_LEVEL = re.compile(r"(?<![<>!:])=")
_EVERY_LEVEL = "*"
_AGAINST = " vs "
_FRACTION = re.compile(r"\d[.,]\d")
_CURRENCIES = "EUR|USD|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|BRL|kr|Rs"
# A number with a unit or a currency, such as "5 min", "1,5x" or "EUR 12".
_AMOUNT = re.compile(rf"\A\W*(?:(?:{_CURRENCIES})\W*)?\d|{_FRACTION.pattern}", re.IGNORECASE)


@dataclass(frozen=True)
class Term:
    """A feature as it is asked for: `column[:only][=level[ vs base]]`."""

    name: str
    column: str
    only: str | None = None
    level: str | None = None
    base: str | None = None

    @classmethod
    def parse(cls, table: Table, feature: str) -> Term:
        name = composed(feature)
        # A title may itself hold these marks, so the longest that the table has is taken.
        ends = [mark.start() for mark in re.finditer(r"[:=](?=.)|\Z", name, re.DOTALL)]
        end = next((end for end in reversed(ends) if name[:end] in table), ends[0])
        # The name of an alternative may hold "=" too, as in "van<=3.5t".
        only, *marked = _BEFORE_LEVEL.split(name[end:], maxsplit=1)
        if as_key(name[:end]) == CONSTANT and name[:end] not in table:
            only, marked = name[end:], []
        levels = "".join(marked)
        level, _, base = levels.partition(_AGAINST)
        return cls(
            name,
            name[:end].strip(),
            only[1:].strip() or None,
            level.strip() if marked else None,
            base.strip() or None,
        )


@dataclass(frozen=True)
class Part:
    """A column of a table, whose rows give a feature's values at some `places`."""

    table: Table
    column: str
    places: Indices | slice


def read_features(
    term: Term, terms: Sequence[Term], parts: Sequence[Part], size: int, *, exactly: bool
) -> list[tuple[str, Vector]]:
    """Return by name what one of the `terms` asks for. Only text can give more than one.

    Terms that are meant `exactly`, as those of a fit are, give one feature each.
    """
    if term.level is None:
        try:
            numbers = [part.table.vector(part.column) for part in parts]
            return [(term.name, _placed(parts, numbers, size))]
        except InputError as error:
            if exactly:
                raise
            _check_text(term, parts, error)
    if not parts:
        return [(term.name, np.zeros(size))]
    levels = [part.table.identifiers(part.column) for part in parts]
    if term.level in (None, _EVERY_LEVEL) and term.base is None:
        wanted = _contrasts(term, parts, levels)
    else:
        wanted = [term]
        _check_levels(term, terms, parts, levels, exactly)
    features = []
    for each in wanted:
        key = as_key(each.level or "")
        marks = [np.array([as_key(t) == key for t in texts])[codes] for texts, codes in levels]
        features.append((each.name, _placed(parts, marks, size)))
    return features


def _is_text(texts: Sequence[str]) -> bool:
    """Tell whether distinct cells are names, and not numbers or flags of which some are amiss."""
    present = [text for text in texts if not is_missing(text)]
    if not present:
        return True
    if are_flags(present) or any(map(_is_money_or_number, present)):
        return False
    has_yes_and_no = {as_flag(text) for text in present if len(text) > 1} >= {True, False}
    return not has_yes_and_no and 2 * sum(bool(_AMOUNT.search(t)) for t in present) < len(present)


def _is_money_or_number(text: str) -> bool:
    has_currency = any(unicodedata.category(mark) == "Sc" for mark in text)
    return is_number(text) or (has_currency and any(map(str.isdigit, text)))


def _placed(parts: Sequence[Part], pieces: Sequence[np.ndarray], size: int) -> Vector:
    values = np.zeros(size)
    for part, piece in zip(parts, pieces, strict=True):
        values[part.places] = piece
    return values


def _check_text(term: Term, parts: Sequence[Part], error: InputError) -> None:
    """Let the `error` of reading numbers stand, unless the cells are text."""
    texts = list({text: None for part in parts for text in part.table.cells(part.column).texts})
    if len(texts) > MAX_LEVELS and any(map(is_number, texts[:MAX_LEVELS])):
        raise error
    if not _is_text(texts):
        has_names = any(not is_missing(text) and not is_number(text) for text in texts)
        if has_names and not any(map(_FRACTION.search, texts)):
            advice = f"If the column holds categories, ask for '{term.name}={_EVERY_LEVEL}'."
            raise InputError(f"{error} {advice}") from None
        raise error


def _contrasts(term: Term, parts: Sequence[Part], levels: Sequence[Labels]) -> list[Term]:
    """Set each level against the first in the alphabet, so that the rows' order does not matter."""
    spelt = {as_key(t): t for t in sorted((t for each in levels for t in each.texts), reverse=True)}
    # Letter case means nothing in a level, so capitals keep this word out of the way.
    base, *others = (re.sub(r"\bvs\b", "VS", " ".join(spelt[key].split())) for key in sorted(spelt))
    place = f"{parts[0].table.path}: the column '{term.column}'"
    if not others:
        raise InputError(f"{place} is {quoted(base)} in every row, so it explains nothing.")
    if len(spelt) > MAX_LEVELS:
        raise InputError(f"{place} has {len(spelt):,} different texts. The limit is {MAX_LEVELS}.")
    stem = term.name.removesuffix(f"={_EVERY_LEVEL}")
    return [replace(term, name=f"{stem}={level}{_AGAINST}{base}", level=level) for level in others]


def _check_levels(
    term: Term,
    terms: Sequence[Term],
    parts: Sequence[Part],
    levels: Sequence[Labels],
    exactly: bool,
) -> None:
    """Refuse a level that no contrast names, or else a lone level that no row has."""
    if term.base is None:
        texts = [text for each in levels for text in each.texts]
        if not exactly and as_key(term.level or "") not in map(as_key, texts):
            raise InputError(
                f"{parts[0].table.path}: no row has '{term.level}' in the column "
                f"'{term.column}'.{did_you_mean(term.level or '', texts)}"
            )
        return
    own = [each for each in terms if (each.column, each.only) == (term.column, term.only)]
    known = {as_key(name): name for each in own for name in (each.base, each.level) if name}
    for part, labels in zip(parts, levels, strict=True):
        for code, text in enumerate(labels.texts):
            if as_key(text) not in known:
                cause = (
                    f"there is no weight for {quoted(text)}, only for {', '.join(known.values())}."
                    f"{did_you_mean(text, known.values())} To leave such rows out, use --where "
                    "(where= in Python)."
                )
                raise part.table.bad_cell(labels.first_row(code), part.column, cause)
