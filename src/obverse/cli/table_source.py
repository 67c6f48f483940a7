"""Reading a study from a table of choices or of trips."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import click

import obverse as ov
from obverse.cli.options import PATH


def _listed(text: str | list[str] | None) -> list[str] | None:
    if not isinstance(text, str):
        return text
    return [name.strip() for name in text.split(",") if name.strip()]


def _names(_: object, __: object, text: str | None) -> list[str] | None:
    return _listed(text)


def _alternatives(_: object, __: object, text: str | None) -> dict[str, str] | None:
    pairs = (item.partition("=") for item in _listed(text) or ())
    return {code.strip(): name.strip() or code for code, _, name in pairs} or None


def _constants(_: object, __: object, text: str | None) -> list[str] | bool | None:
    return text == "" or _listed(text)


def _conditions(_: object, __: object, texts: tuple[str, ...]) -> dict[str, Any] | None:
    conditions: dict[str, Any] = {}
    for text in texts:
        column, _, values = (part.strip() for part in text.partition("="))
        if not column or not values:
            raise click.BadParameter(f"write COLUMN=A,B, as in year=2024,2025, not '{text}'.")
        if column in conditions:
            raise click.BadParameter(f"'{column}' is given more than once.")
        conditions[column] = _listed(values)
    return conditions or None


def _option(name: str, metavar: str, text: str, **more: Any) -> tuple[str, Any]:
    return name, click.option(f"--{name}", metavar=metavar, help=text, **more)


# Options by the name under which `read` takes them.
OPTIONS: dict[str, Any] = dict(
    [
        _option("case", "COLUMN", "Tables: tells the cases apart.", callback=_names),
        _option("chosen", "COLUMN", "Choices: marks or names the one taken."),
        _option("alternative", "COLUMN", "Long choices: names each row's alternative."),
        _option(
            "alternatives",
            "A,B|1=A,2=B",
            "Wide choices: their names in the header, with any codes.",
            callback=_alternatives,
        ),
        _option("available", "COLUMN", "Choices: says which were on offer."),
        _option(
            "constants",
            "[A,B]",
            "Choices: give these a constant [all but the first].",
            is_flag=False,
            flag_value="",
            callback=_constants,
        ),
        _option("links", "FILE", "Trips: the network, as a table or TNTP.", type=PATH),
        _option("ends", "FROM,TO", "Trips: the links' two columns of nodes.", callback=_names),
        _option("link", "COLUMN", "Trips: their link ids [link]."),
        _option("node", "COLUMN", "Trips: their nodes [node]."),
        _option("order", "COLUMN", "Trips: numbers the rows of each [step]."),
        _option("weight", "COLUMN", "Tables: how many cases each counts as."),
        _option(
            "where",
            "COLUMN=A,B",
            "Tables: read only these rows. May be repeated.",
            multiple=True,
            callback=_conditions,
        ),
    ]
)
# Those that describe a table with no decisions in it.
FOR_NEW_CASES = ("case", "alternative", "alternatives", "available", "links", "ends", "where")

_FOR_CHOICES = ("chosen", "alternative", "alternatives", "available", "constants")
_FOR_TRIPS = ("ends", "link", "node", "order")


def read(study: Path, sense: str | None, features: str | list[str] | None, **options: Any) -> Any:
    columns = _listed(features)
    given = _given(options, options.get("links") is not None)
    if "links" in given:
        return ov.read_trips(study, sense=sense, features=columns, **given)
    if "chosen" not in given:
        raise ov.InputError(
            f"{study}: a study is a folder or a table. For a table of choices give --case, "
            "--chosen and --features, and for one of trips give --links."
        )
    return ov.read_choices(study, sense=sense, features=columns, **given)


def predict(fit: ov.Fit, table: Path, saved_options: bool, **options: Any) -> ov.PredictedTable:
    saved = fit.reading.options if saved_options else None
    are_trips = options["links"] is not None or (saved is not None and saved.kind == "trips")
    given: dict[str, Any] = _given(options, are_trips) | {"saved_options": saved_options}
    if are_trips:
        return ov.predict_trips(fit, table, **given)
    return ov.predict_choices(fit, table, **given)


def _given(options: dict[str, Any], are_trips: bool) -> dict[str, Any]:
    """Return the options that are set, which must all suit one kind of table."""
    given = {name: value for name, value in options.items() if value is not None}
    if are_trips:
        _refuse(given, _FOR_CHOICES, "is for choices, and --links is for trips.")
    else:
        _refuse(given, _FOR_TRIPS, "is for trips, which need --links too.")
    return given


def _refuse(given: Collection[str], names: Collection[str], cause: str) -> None:
    for name in names:
        if name in given:
            raise ov.InputError(f"--{name} {cause}")
