"""The `check` command."""

from pathlib import Path
from typing import Any

import click

import obverse as ov
from obverse.cli import folder_source, options
from obverse.cli.output import show

_CHECK_FAILED = 1


@click.command()
@options.study
@options.as_json
@options.together(*folder_source.MEANING.values())
def check(study: Path, as_json: bool, noise: float | None, **meaning: Any) -> None:
    """List the constraints that the decisions break.

    STUDY is a folder. The exit status is 1 if there is any violation.
    """
    result = ov.check(study, noise=noise or 0.0, **meaning)
    show(result, as_json)
    if not result.passed:
        raise click.exceptions.Exit(_CHECK_FAILED)
