"""The same cells mean the same, whichever kind of table holds them."""

import csv
import re
import zipfile
from datetime import date
from functools import partial

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pyarrow import parquet

from obverse.core.errors import InputError
from obverse.formats.tables import delimited
from obverse.formats.tables.table import open_table

BIG = 2**53


def rows_of(columns):
    return [list(columns), *zip(*columns.values(), strict=True)]


def text_file(columns, folder, separator=",", encoding="utf-8"):
    with (folder / "t.txt").open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows_of(columns))
    return folder / "t.txt"


def excel(columns, folder):
    book = openpyxl.Workbook()
    for row in rows_of(columns):
        # A workbook holds a long id only as text.
        book.active.append([str(c) if type(c) is int and c >= BIG else c for c in row])
    book.save(folder / "t.xlsx")
    return folder / "t.xlsx"


def ods_cell(cell):
    if cell is None:
        return "<table:table-cell/>"
    kind = 'office:value-type="string"'
    if isinstance(cell, date):
        kind = f'office:value-type="date" office:date-value="{cell}"'
    elif isinstance(cell, float) or (isinstance(cell, int) and cell < BIG):
        kind = f'office:value-type="float" office:value="{cell}"'
    elif str(cell).startswith("#"):
        kind = 'table:formula="of:=1/0" office:value-type="float" office:value="0"'
    elif str(cell).startswith("="):
        return f'<table:table-cell table:formula="of:{cell}"/>'
    return f"<table:table-cell {kind}><text:p>{cell}</text:p></table:table-cell>"


def ods(columns, folder):
    rows = ("".join(map(ods_cell, row)) for row in rows_of(columns))
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(folder / "t.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="a">{body}</table:table>')
    return folder / "t.ods"


def categories(columns):
    return pa.table({name: pa.array(cells).dictionary_encode() for name, cells in columns.items()})


def parquet_file(columns, folder, table=pa.table):
    parquet.write_table(table(columns), folder / "t.parquet")
    return folder / "t.parquet"


def pandas_frame(columns, _):
    return pd.DataFrame({name: pd.array(cells) for name, cells in columns.items()})


SOURCES = {
    "csv": text_file,
    "large csv": text_file,
    "tsv": partial(text_file, separator="\t", encoding="utf-16"),
    "large tsv": partial(text_file, separator="\t"),
    "excel": excel,
    "ods": ods,
    "parquet": parquet_file,
    "parquet categories": partial(parquet_file, table=categories),
    "pandas": pandas_frame,
    "pandas objects": lambda columns, _: pd.DataFrame(columns, dtype=object),
    "pandas categories": lambda *given: pandas_frame(*given).astype("category"),
    "polars": lambda columns, _: pl.DataFrame(columns),
    "polars categories": lambda columns, _: pl.DataFrame(columns).cast({pl.String: pl.Categorical}),
    "arrow": lambda columns, _: pa.table(columns),
    "arrow categories": lambda columns, _: categories(columns),
    "dict": lambda columns, _: columns,
}


def names(table):
    return table.identifiers("a").texts


def numbers(table):
    return table.vector("a").tolist()


def kept(**where):
    return lambda table: names(table.where(where))


# The columns `a` and `b`, what is asked of them, and the answer or the refusal.
MEANINGS = {
    "a blank number": ([1.5, None], [1, 2], numbers, "'a' is blank"),
    "a blank name": (["x", None], [1, 2], names, "'a' is blank"),
    "a blank row": ([1.5, None, 2.0], ["x", None, "y"], numbers, [1.5, 2]),
    "a blank in a filter": (["x", "y", "z"], ["old", "new", None], kept(b="new"), ["y"]),
    "a blank flag": ([1, None], [1, 2], lambda t: t.flags("a", blanks=True).tolist(), [1, 0]),
    "an error in numbers": (["1", "#DIV/0!"], [1, 2], lambda t: t.numbers("a"), "#DIV/0!"),
    "an error in names": (["x", "#NUM!"], [1, 2], lambda t: t.filled("a"), "#NUM!"),
    "an error elsewhere": ([1.5, 2.0], ["#N/A", "=1+1"], numbers, [1.5, 2]),
    "a formula": (["1", "=2*3"], [1, 2], lambda t: t.numbers("a"), "=2*3|no value yet"),
    "large ids": ([BIG, BIG + 1, None], [1, 1, 0], kept(b=1), [str(BIG), str(BIG + 1)]),
    "a rounded id": ([7.0, 1.25e17], [1, 2], names, "lost its last digits"),
    "ids as floats": ([7.0, -8.0], [1, 2], names, ["7", "-8"]),
    "a date": (["x", "y"], [date(2026, 1, 2), None], kept(b="2026-01-02"), ["x"]),
    "two forms of a name": (["Ko\u0308ln", "Köln"], [1, 2], names, ["Köln"]),
    "no decimal comma": (["1.234"] * 210, ["5"] * 210, numbers, [1.234] * 210),
    "a late decimal comma": (["1.234"] * 210, ["5"] * 209 + ["2,5"], numbers, [1234] * 210),
    "decimal commas": (["2,5"] * 209 + ["1,234"], [1] * 210, numbers, [2.5] * 209 + [1.234]),
    "late thousands": (["2,5"] * 209 + ["1.234"], [1] * 210, numbers, [2.5] * 209 + [1234]),
    "one in the column": (["1.234"] * 209 + ["2,5"], [1] * 210, numbers, [1234] * 209 + [2.5]),
}


@pytest.mark.parametrize("source", SOURCES)
def test_cells_mean_the_same_in_every_source(source, tmp_path, monkeypatch):
    if source.startswith("large"):
        monkeypatch.setattr(delimited, "_LARGE", 0)
    for meaning, (a, b, ask, expected) in MEANINGS.items():
        table = open_table(SOURCES[source]({"a": a, "b": b}, tmp_path), ["a"])
        if isinstance(expected, str):
            cause = "|".join(map(re.escape, expected.split("|")))
            with pytest.raises(InputError, match=rf"(line|row) \d: .*({cause})"):
                ask(table)
        else:
            assert ask(table) == expected, meaning


def test_a_column_that_is_not_asked_for_is_never_fetched():
    class Unreadable(list):
        def __iter__(self):
            raise AssertionError

    assert numbers(open_table({"b": Unreadable([0]), "a": [1.5]}, ["a"])) == [1.5]
