"""The `report` command."""

from pathlib import Path
from typing import Any

import click

import obverse as ov
from obverse.cli import options
from obverse.cli.destination import check_destination
from obverse.cli.output import progress_bar, show
from obverse.cli.sources import input_files, read_cases, study_options


@click.command()
@options.fit_file
@click.option(
    "--out",
    type=options.PATH,
    default="report.html",
    metavar="FILE",
    help="Write the page here [report.html].",
)
@click.option("--time-limit", help="Seconds in all [120].", **options.LIMIT)
@options.no_saved_options
@study_options
def report(fit_file: Path, out: Path, time_limit: float | None, **source: Any) -> None:
    """Write a fit as one HTML page that works offline."""
    saved = ov.load(fit_file)
    # An earlier report may lie in the study's folder.
    inputs = [file for file in input_files(source, saved) if file.suffix != ".html"]
    check_destination(out, [fit_file, source["study"], *inputs])
    cases = read_cases(source, saved)
    limit = {} if time_limit is None else {"time_limit": time_limit}
    with progress_bar("Solving"):
        written = ov.report(saved, cases, out, **limit)
    show(written, as_json=False)
