"""The `ranges` command."""

from pathlib import Path
from typing import Any

import click

import obverse as ov
from obverse.cli import options
from obverse.cli.output import progress_bar, show
from obverse.cli.sources import read_cases, study_options


@click.command()
@options.fit_file
@click.option("--trade-off", nargs=2, metavar="A B", help="What a unit of A is worth in B.")
@click.option("--integers", is_flag=True, help="Small whole numbers that are proved to fit.")
@options.as_json
@options.time_limit
@options.no_saved_options
@study_options
def ranges(
    fit_file: Path,
    trade_off: tuple[str, str] | None,
    integers: bool,
    as_json: bool,
    time_limit: float | None,
    **source: Any,
) -> None:
    """Say how far the decisions pin the weights down."""
    if trade_off and integers:
        raise ov.InputError("Give --trade-off or --integers, not both.")
    saved = ov.load(fit_file)
    fit = saved.with_observations(read_cases(source, saved))
    answer: Any
    with progress_bar("Solving"):
        if trade_off:
            answer = fit.trade_off(*trade_off, time_limit)
        else:
            answer = fit.integer_weights(time_limit) if integers else fit.ranges(time_limit)
    show(answer, as_json)
