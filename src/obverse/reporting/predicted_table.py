"""Predictions for a table of choices or trips, as CSV."""

from dataclasses import dataclass
from typing import Any

from obverse.formats.files import FilePath, write_atomically
from obverse.formats.tables.writing import as_csv, as_inert


@dataclass(frozen=True, repr=False)
class PredictedTable:
    """Lists by name, from which a data frame can be made. It prints as CSV."""

    columns: dict[str, list[Any]]

    def save(self, path: FilePath) -> None:
        write_atomically(path, f"{self}\n")

    def to_dict(self) -> dict[str, list[Any]]:
        return self.columns

    def __repr__(self) -> str:
        cells = (map(_as_cell, column) for column in self.columns.values())
        return as_csv([list(self.columns), *zip(*cells, strict=True)]).removesuffix("\n")


def _as_cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    return as_inert(" > ".join(value) if isinstance(value, list) else str(value))
