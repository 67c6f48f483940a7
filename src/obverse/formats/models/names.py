"""Matching the names in a solution to those in a model, when a writer has changed either."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from obverse.formats.files import composed
from obverse.formats.models.artefacts import RANGE
from obverse.formats.models.model_file import ModelFile
from obverse.formats.models.writers import opening_of

_XPRESS_ESCAPE = re.compile(r"Names escaped using: (\S)")
# CPLEX puts a letter in place of each operator.
_OPERATOR_LETTERS = str.maketrans("-+*/<>=^", "mpadlgec")
_SEPARATOR = re.compile(r"[ :]")
_PUNCTUATION = re.compile(r"\W", re.ASCII)


def without_numbering(model: ModelFile) -> ModelFile:
    """Drop the `#0`, `#1`, ... that CPLEX adds to every name once it has to respell one."""
    return replace(
        model,
        variable_names=_unnumbered(model.variable_names),
        row_names=_unnumbered(model.row_names),
    )


def _unnumbered(names: tuple[str, ...]) -> tuple[str, ...]:
    parts = [name.rpartition("#") for name in names]
    plain = tuple(name for name, _, _ in parts)
    numbered = all(name and number.isdigit() for name, _, number in parts)
    return plain if numbered and len(set(plain)) == len(plain) else names


def without_escapes(model: ModelFile, text: str) -> ModelFile:
    return replace(
        model,
        variable_names=unescaped(model.variable_names, text),
        row_names=unescaped(model.row_names, text),
    )


def unescaped(names: Iterable[str], text: str) -> tuple[str, ...]:
    """Restore names that Xpress wrote as `New@20York` and `@_bin`, if `text` says that it did."""
    names = tuple(names)
    if not (mark := _XPRESS_ESCAPE.search(opening_of(text))):
        return names
    escape = re.compile(re.escape(mark[1]) + r"(?:_|([2-7][0-9A-F]))")
    plain = tuple(escape.sub(lambda m: chr(int(m[1], 16)) if m[1] else "", name) for name in names)
    return plain if all(plain) and len(set(plain)) == len(plain) else names


def in_model_names(model: ModelFile, values: Mapping[str, Any]) -> Mapping[str, Any]:
    """Restate a solver's values in the model's variables. Names that are plain wrong stay."""
    known = set(model.variable_names)
    if known.issuperset(values):
        return values
    rows = set(model.row_names)
    made_up = {name for name in values if name not in known and _is_made_up(name, model, rows)}
    strange = {name for name in values if isinstance(name, str)} - known - made_up
    unlisted = known.difference(values)
    twins = _twins(strange, unlisted, model.writer.respells)
    # A value other than 0 is let go only where it cannot be that of a misspelt name.
    is_spare = model.writer.omits_bounded and len(twins) == len(unlisted)
    unused = {
        name
        for name in strange.difference(twins)
        if model.writer.omits_unused and (is_spare or values[name] == 0)
    }
    dropped = made_up | unused
    return {twins.get(name, name): value for name, value in values.items() if name not in dropped}


def _is_made_up(name: Any, model: ModelFile, rows: set[str]) -> bool:
    ranged = isinstance(name, str) and RANGE.fullmatch(name)
    return name in model.artefacts or bool(ranged and ranged[1] in rows)


def _twins(strange: set[str], unlisted: set[str], respelled: bool) -> dict[str, str]:
    """Pair names by ever coarser spellings. Two that are spelt alike on one side pair with none."""
    twins: dict[str, str] = {}
    for spelling in (_without_separators, _with_letters, _without_punctuation):
        if not (left := strange.difference(twins)):
            break
        own = _by_spelling(unlisted.difference(twins.values()), spelling)
        for key, (name, *others) in _by_spelling(left, spelling).items():
            if not key or others or len(own.get(key, ())) != 1:
                continue
            [twin] = own[key]
            if respelled or spelling is _without_separators or _SEPARATOR.search(name + twin):
                twins[name] = twin
    return twins


def _by_spelling(names: set[str], spelling: Callable[[str], str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for name in names:
        groups.setdefault(spelling(composed(name)), []).append(name)
    return groups


def _without_separators(name: str) -> str:
    return _SEPARATOR.sub("_", name)


def _with_letters(name: str) -> str:
    return _without_punctuation(name.translate(_OPERATOR_LETTERS))


def _without_punctuation(name: str) -> str:
    return _PUNCTUATION.sub("_", name).strip("_")
