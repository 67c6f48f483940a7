"""A first `features.csv`, from the names of the variables in a folder's objectives."""

import os
import re
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path

from obverse.core.errors import InputError
from obverse.core.words import listed
from obverse.formats.families import family_of
from obverse.formats.features.rulebook import REST
from obverse.formats.features.rules import FeatureRule, is_split
from obverse.formats.files import FilePath, as_path, write_atomically
from obverse.formats.models.reader import PARSERS, read_model
from obverse.formats.patterns import NameIndex
from obverse.formats.tables.writing import as_csv, as_inert
from obverse.studies.folder import by_stem, ending_of, visible_files

_FILE = "features.csv"


def write_first_features(
    folder: Path, out: FilePath | None, force: bool
) -> tuple[Path, int, tuple[FeatureRule, ...], tuple[str, ...]]:
    """Return the file written, the number of models read, the rules, and notes on them."""
    files = visible_files(folder)
    models = by_stem(ending_of(files, PARSERS), "models")
    if not models:
        raise InputError(f"{folder}: the folder has no models, such as NAME.lp or NAME.mps.")
    own = next((path for path in files if path.name.lower() == _FILE), folder / _FILE)
    path = own if out is None else as_path(out)
    if path.suffix.lower() != ".csv":
        raise InputError(f"{path}: the name of a file of feature rules must end in .csv.")
    if os.path.lexists(path) and not force:
        raise InputError(f"{path}: is there already. Replace it with --force, or give --out.")
    rules, notes = _propose(models.values())
    if len({rule.feature for rule in rules}) == 1:
        notes.append("Weights are relative, so one feature leaves only a sign to learn. Split it.")
    write_atomically(path, _as_csv(rules))
    return path, len(models), tuple(rules), tuple(notes)


def _propose(paths: Iterable[Path]) -> tuple[list[FeatureRule], list[str]]:
    variables: dict[str, None] = {}
    costed: dict[str, None] = {}
    objectives: dict[Path, list[str]] = {}
    empty = []
    for model in map(read_model, paths):
        names = model.variable_names
        terms = [names[k] for costs in model.objectives.values() for k in costs.nonzero()[0]]
        variables |= dict.fromkeys(names)
        costed |= dict.fromkeys(terms)
        objectives[model.path] = list(model.objectives)
        if not terms:
            empty.append(model.path.name)
    if not costed:
        note = "The objectives are empty, so each feature is the plain sum of a family."
        return _by_family(list(variables), 1.0), [note]
    notes = [f"The objective is empty, so every feature is 0, in {listed(empty)}."] if empty else []
    if any(len(names) > 1 for names in objectives.values()):
        return _by_objective(objectives), ["Each feature is one of the named objectives.", *notes]
    note = "Each keeps the models' own coefficients, so weights of 1 give today's objective."
    return _by_family(list(costed), None), [note, *notes]


def _by_objective(objectives: dict[Path, list[str]]) -> list[FeatureRule]:
    names = dict.fromkeys(name for own in objectives.values() for name in own)
    for path, own in objectives.items():
        # A rule would take the coefficients of another objective in place of the missing one.
        if lacking := [name for name in names if name not in own]:
            raise InputError(
                f"{path}: has no objective '{lacking[0]}', as other models do, so no rules suit "
                f"them all. Without a {_FILE}, the named objectives are the features."
            )
    return [FeatureRule(name, "*", None) for name in names]


def _by_family(variables: Sequence[str], coefficient: float | None) -> list[FeatureRule]:
    """Return rules that put each of these variables in just one feature."""
    index = NameIndex(tuple(variables))
    families = {name: family_of(name) for name in variables}
    # A name that no pattern matches alone takes along the families of the other matches.
    for name in variables:
        joined = {families[variables[k]] for k in index.find(_narrowest(name))}
        if len(joined) > 1:
            families |= {other: families[name] for other in variables if families[other] in joined}
    members: dict[str, set[str]] = {}
    for name, family in families.items():
        members.setdefault(family, set()).add(name)
    rules, taken = [], {REST}
    for family, names in members.items():
        feature = _feature_name(family, taken)
        taken.add(feature)
        rules += [
            FeatureRule(feature, each, coefficient) for each in _patterns(family, names, index)
        ]
    return rules


def _patterns(family: str, members: set[str], index: NameIndex) -> list[str]:
    """Match just the members: by the family's own pattern, or else by ever longer beginnings."""

    def matched(pattern: str) -> set[str]:
        return {index.names[k] for k in index.find(pattern)}

    patterns, left = [], set(members)
    candidates, length = {family}, len(family.partition("*")[0])
    while left:
        for pattern in sorted(candidates):
            if (found := matched(pattern)) <= members and not found.isdisjoint(left):
                patterns.append(pattern)
                left -= found
        length += 1
        candidates = {_narrowest(n) if len(n) < length else f"{n[:length]}*" for n in left}
    return patterns


def _narrowest(name: str) -> str:
    """Return the name itself, unless the reader would refuse it as cut short at a comma."""
    return f"{name}*" if is_split(name) else name


def _feature_name(family: str, taken: set[str]) -> str:
    """Return a new name that `--fix` and `--rule` can take as it is."""
    stem = re.sub(r"\W+", "_", family).strip("_") or "other"
    numbered = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
    return next(name for name in numbered if name not in taken)


def _as_csv(rules: Iterable[FeatureRule]) -> str:
    rows = [("feature", "variable", "coefficient")]
    for rule in rules:
        number = "" if rule.coefficient is None else f"{rule.coefficient:g}"
        rows.append((as_inert(rule.feature), as_inert(rule.variable), number))
    return as_csv(rows)
