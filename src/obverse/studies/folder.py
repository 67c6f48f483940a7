"""The files of a study folder, paired into cases."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from obverse.core.errors import InputError
from obverse.formats.files import FilePath, as_path, split_name
from obverse.formats.models.reader import PARSERS, case_of

_PROPOSED = ".proposed"
_TABLES = (".csv", ".tsv", ".xlsx")
_SHARED_TABLES = ("decisions", f"decisions{_PROPOSED}", "weights")


@dataclass(frozen=True)
class CaseFiles:
    """`decision` is None if the case is left to the study's table of decisions."""

    name: str
    model: Path
    decision: Path | None
    proposal: Path | None


@dataclass(frozen=True)
class StudyFiles:
    """The cases in natural order, and those of the tables for all cases that are present."""

    cases: list[CaseFiles]
    features: Path | None
    decisions: Path | None
    proposals: Path | None
    weights: Path | None


def find_study(folder: FilePath) -> StudyFiles:
    folder = as_path(folder)
    files = visible_files(folder)
    models = by_stem(ending_of(files, PARSERS), "models")
    features = _only([path for path in files if path.name.lower() == "features.csv"])
    tables = [path for path in ending_of(files, _TABLES) if path != features]
    shared = [
        _only([path for path in tables if split_name(path)[0].lower() == stem])
        for stem in _SHARED_TABLES
    ]
    records = by_stem(ending_of(files, [".sol"]), "decisions")
    wanted = {*models, *(name + _PROPOSED for name in models)}
    # Any other JSON file or table, such as a saved fit, is none of the study's business.
    for kind in (
        ending_of(files, [".json", ".slx"]),
        [path for path in tables if path not in shared],
    ):
        unclaimed = wanted - records.keys()
        records |= by_stem([p for p in kind if case_of(p) in unclaimed], "decisions")
    for name, path in models.items():
        if name not in records and shared[0] is None:
            raise InputError(f"{path}: this model has no decision. Add {name}.sol beside it.")
    for name, path in records.items():
        if name not in wanted:
            name = name.removesuffix(_PROPOSED)
            raise InputError(f"{path}: this decision has no model. Add {name}.lp or {name}.mps.")
    if not models:
        raise InputError(
            f"{folder}: the folder has no cases. Each is a model, NAME.lp or NAME.mps, "
            "beside the decision taken, NAME.sol."
        )
    proposals = {name: path for name, path in records.items() if name not in models}
    cases = [
        CaseFiles(name, models[name], records.get(name), proposals.get(name + _PROPOSED))
        for name in sorted(models, key=_natural)
    ]
    return StudyFiles(cases, features, *shared)


def is_table(path: Path) -> bool:
    return split_name(path)[1] in _TABLES


def ending_of(files: list[Path], extensions: Collection[str]) -> list[Path]:
    return [path for path in files if split_name(path)[1] in extensions]


def _only(paths: list[Path]) -> Path | None:
    if len(paths) > 1:
        raise InputError(f"{paths[0].parent}: there are both {paths[0].name} and {paths[1].name}.")
    return paths[0] if paths else None


def visible_files(folder: Path) -> list[Path]:
    try:
        entries = sorted(folder.iterdir())
        return [path for path in entries if not path.name.startswith(".") and not path.is_dir()]
    except FileNotFoundError:
        raise InputError(f"{folder}: there is no such folder.") from None
    except NotADirectoryError:
        raise InputError(f"{folder}: a study is a folder, and this is a file.") from None
    except OSError as error:
        raise InputError(f"{folder}: cannot be read ({error.strerror}).") from None


def by_stem(paths: list[Path], kind: str) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for path in paths:
        name = case_of(path)
        if (first := found.setdefault(name, path)) is not path:
            raise InputError(
                f"{path.parent}: case '{name}' has two {kind}, {first.name} and {path.name}. "
                "Keep one."
            )
    return found


def _natural(name: str) -> list[int | str]:
    """Order week-9 before week-10. Text and numbers alternate, so like meets like."""
    parts = re.split(r"(\d+)", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]
