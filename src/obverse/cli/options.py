"""Arguments that several commands take."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

import obverse as ov

Decorator = Callable[[Any], Any]

PATH = click.Path(path_type=Path)
SECONDS = click.FloatRange(min=0)

fit_file = click.argument("fit_file", metavar="FIT", type=PATH)
study = click.argument("study", type=PATH)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
rule_file = click.option("--features", type=PATH, metavar="CSV", help="Feature rules to use.")
workers = click.option(
    "--workers", type=click.IntRange(min=1), metavar="K", help="Solves at once [every core]."
)


def _start_clock(context: click.Context, option: click.Parameter, seconds: Any) -> Any:
    """Hold the whole command to a limit, from before its files are read."""
    try:
        context.with_resource(ov.Budget.starting_now(**{str(option.name): seconds}).covering())
    except ov.InputError as error:
        raise click.BadParameter(str(error)) from None
    return seconds


LIMIT: dict[str, Any] = {"type": SECONDS, "metavar": "S", "callback": _start_clock}
time_limit = click.option("--time-limit", help="Seconds for the whole command.", **LIMIT)
solve_limit = click.option("--solve-limit", help="Seconds for each solve.", **LIMIT)
no_saved_options = click.option(
    "--no-saved-options", is_flag=True, help="Do not take the options that the fit was made with."
)
seed = click.option(
    "--seed", type=click.IntRange(min=0), default=0, metavar="N", help="Random seed [0]."
)


def together(*decorators: Decorator) -> Decorator:
    """Return one decorator that adds these options in this order."""

    def decorate(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _share(_: object, __: object, text: str | None) -> float | None:
    if text is None:
        return None
    return float(click.FLOAT(text.removesuffix("%"))) / (100 if text.endswith("%") else 1)


SHARE: dict[str, Any] = {"callback": _share, "metavar": "SHARE"}


def _typed_settings(_: object, __: object, settings: tuple[str, ...]) -> dict[str, Any] | None:
    values: dict[str, Any] = {}
    for setting in settings:
        name, equals, text = (part.strip() for part in setting.partition("="))
        if not name or not equals:
            raise click.BadParameter(f"write NAME=VALUE, not '{setting}'.")
        values[name] = {"true": True, "false": False}.get(text.lower(), text)
        for kind in (float, int):
            with suppress(ValueError):
                values[name] = kind(text)
    return values or None


solver = together(
    click.option(
        "--solver", metavar="NAME", help="highs, scip, gurobi or dense [highs and dense]."
    ),
    click.option(
        "--solver-option",
        "solver_options",
        multiple=True,
        callback=_typed_settings,
        metavar="NAME=VALUE",
        help="One of the solver's own options. May be repeated.",
    ),
)
