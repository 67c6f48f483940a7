"""A table of weights, with a row for each feature."""

from pathlib import Path

from obverse.formats.files import quoted
from obverse.formats.tables.table import open_table

_HEADERS = [(name, value) for name in ("feature", "name") for value in ("weight", "value")]


def read_weights(path: Path) -> dict[str, float]:
    """Read the columns `feature` and `weight`. Other columns are ignored."""
    table = open_table(path, *_HEADERS)
    name_column, value_column = table.header_among(_HEADERS)
    weights: dict[str, float] = {}
    rows = zip(table.filled(name_column), table.numbers(value_column), strict=True)
    for row, (name, value) in enumerate(rows):
        if name in weights:
            raise table.error(row, f"{quoted(name)} has a weight already.")
        if value is None:
            raise table.error(row, f"the weight of {quoted(name)} is blank.")
        weights[name] = value
    return weights
