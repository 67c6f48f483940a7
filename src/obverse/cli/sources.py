"""The STUDY argument, which is a folder or a table, with the options that say how to read it."""

from pathlib import Path
from typing import Any

import click

import obverse as ov
from obverse.cli import folder_source, options, table_source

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

    A folder is read in the way that the files of a `saved` fit were.
    """
    study, sense, features = (arguments.pop(name) for name in ("study", "sense", "features"))
    is_table = study.is_file()
    own, other = (table_source, folder_source) if is_table else (folder_source, table_source)
    for name in other.OPTIONS:
        if arguments.pop(name) and study.exists():
            kind = "a table" if is_table else "a folder"
            raise ov.InputError(f"{study}: --{name.replace('_', '-')} does not apply to {kind}.")
    chosen = {name: arguments.pop(name) for name in own.OPTIONS}
    if saved is not None and not is_table:
        sense, features = saved.reading_for(study, sense, features)
        if chosen["noise"] is None:
            chosen["noise"] = saved.reading.noise
    return own.read(study, sense, features, **chosen)


def input_files(arguments: dict[str, Any]) -> list[Path]:
    """Return the files that a study may be read from: all but the fits saved in its folder."""
    study = arguments["study"]
    files = list(study.iterdir()) if study.is_dir() else []
    # A JSON file that is named after a model is that case's decision.
    cases = {Path(file.name.removesuffix(".gz")).stem for file in files if file.suffix != ".json"}
    named = [arguments[name] for name in (*folder_source.OPTIONS, *table_source.OPTIONS)]
    return [
        study,
        *(file for file in files if file.suffix != ".json" or file.stem in cases),
        *(value for value in named if isinstance(value, Path)),
        *([Path(arguments["features"])] if arguments["features"] else []),
    ]
