"""The STUDY argument, which is a folder or a table, with the options that say how to read it."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import click

import obverse as ov
from obverse.cli import folder_source, options, table_source
from obverse.cli.output import say

study_options = options.together(
    options.study,
    click.option("--sense", type=click.Choice(["min", "max"]), help="Override the study's sense."),
    click.option(
        "--features",
        metavar="CSV|A,B,C",
        help="For a folder, a file of feature rules. For a table, the columns to use.",
    ),
    *folder_source.OPTIONS.values(),
    *table_source.OPTIONS.values(),
)


def read_cases(arguments: dict[str, Any], saved: ov.Fit | None = None) -> Any:
    """Take the `study_options` out of a command's arguments, and return the observations.

    Options that are not given are those with which the study of a `saved` fit was read.
    """
    study, keeps = arguments.pop("study"), not arguments.pop("no_saved_options", False)
    is_table = study.is_file()
    own, other = (table_source, folder_source) if is_table else (folder_source, table_source)
    for name in other.OPTIONS:
        if arguments.pop(name) and study.exists():
            kind = "a table" if is_table else "a folder"
            raise ov.InputError(f"{study}: --{name.replace('_', '-')} does not apply to {kind}.")
    values = {name: arguments.pop(name) for name in ("sense", "features", *own.OPTIONS)}
    given = {name: value for name, value in values.items() if is_given(value)}
    if saved is not None:
        chosen = saved.options_for(study, keeps, **given)
        plain = saved.options_for(study, False, **given)
        say_saved({name: value for name, value in chosen.items() if plain.get(name) != value})
        given = chosen
    return own.read(study, **{"sense": None, "features": None} | given)


def is_given(value: Any) -> bool:
    return value is not None and value is not False and value != ()


def say_saved(options: dict[str, Any]) -> None:
    """Name the options that come from a saved fit."""
    if options:
        flags = ", ".join(f"--{name.replace('_', '-')}" for name in options)
        say(f"As in the saved fit: {flags}")


def input_files(arguments: dict[str, Any], saved: ov.Fit | None = None) -> list[Path]:
    """Return the files that a study may be read from: all but the fits saved in its folder."""
    study = arguments["study"]
    files = list(study.iterdir()) if study.is_dir() else []
    # A JSON file that is named after a model is that case's decision or proposal.
    cases = {Path(file.name.removesuffix(".gz")).stem for file in files if not _is_json(file)}
    named = list(arguments.values())
    if saved is not None:
        with suppress(ov.InputError):  # reading will say what is wrong
            named += saved.options_for(study).values()
    return [
        study,
        *(f for f in files if not _is_json(f) or f.stem.removesuffix(".proposed") in cases),
        *(value for value in named if isinstance(value, Path)),
        *([Path(arguments["features"])] if arguments.get("features") else []),
    ]


def _is_json(file: Path) -> bool:
    return file.suffix.lower() == ".json"
