"""Predictions for a table of choices or trips, as CSV."""

import csv
import io
from dataclasses import dataclass
from typing import Any

from obverse.formats.files import FilePath, write_atomically


@dataclass(frozen=True, repr=False)
class PredictedTable:
    """Lists by name, from which a data frame can be made. It prints as CSV."""

    columns: dict[str, list[Any]]

    def save(self, path: FilePath) -> None:
        write_atomically(path, f"{self}\n")

    def to_dict(self) -> dict[str, list[Any]]:
        return self.columns

    def __repr__(self) -> str:
        text = io.StringIO()
        cells = (map(_as_cell, column) for column in self.columns.values())
        csv.writer(text, lineterminator="\n").writerows([self.columns, *zip(*cells, strict=True)])
        return text.getvalue().removesuffix("\n")


def _as_cell(value: Any) -> Any:
    if isinstance(value, list):
        return " > ".join(value)
    return f"{value:.6g}" if isinstance(value, float) else value
