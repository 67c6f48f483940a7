"""Reading a study from a folder of models and decisions."""

from pathlib import Path
from typing import Any

import click

import obverse as ov
from obverse.cli.options import SHARE
from obverse.cli.output import say

# Options by the name under which `read` takes them. The first ones say what the files mean.
MEANING: dict[str, Any] = {
    "partial": click.option(
        "--partial", is_flag=True, help="Fill in the families of variables that are not listed."
    ),
    "unknown": click.option(
        "--unknown",
        multiple=True,
        metavar="PATTERN",
        help="Fill in these where not listed, such as 'over_*'. May be repeated.",
    ),
    "ignore_proposals": click.option(
        "--ignore-proposals", is_flag=True, help="Do not read NAME.proposed.sol."
    ),
    "noise": click.option(
        "--noise", help="Values are measured to within this, such as 2%.", **SHARE
    ),
}
OPTIONS: dict[str, Any] = MEANING | {
    "skip_broken": click.option(
        "--skip-broken", is_flag=True, help="Leave out the cases that break a constraint."
    ),
    "widen": click.option("--widen", is_flag=True, help="Widen what a decision breaks."),
}


def read(study: Path, **options: Any) -> Any:
    return ov.read_study(study, notify=say, **options)
