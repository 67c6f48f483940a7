import csv
import gzip
import io
import unicodedata

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from obverse.core.errors import InputError
from obverse.formats.files import read_text
from obverse.formats.tables import delimited
from obverse.formats.tables.table import open_table, read_table

COLUMNS = {
    "Name": ["007", "Zoë, B", "x"],
    "Cost": [1.234, -1250.5, 3.0],
    "Open": [True, False, True],
}
CLEAN = 'Name,Cost,Open\n007,1.234,1\n"Zoë, B",-1250.5,0\nx,3,1\n'


def contents(source):
    table = open_table(source, ["name", "cost"])
    cells = table.filled("name"), table.vector("cost").tolist(), table.flags("open").tolist()
    return dict(zip(COLUMNS, cells, strict=True))


@pytest.fixture(params=["small", "large"])
def size(request, monkeypatch):
    if request.param == "large":
        monkeypatch.setattr(delimited, "_LARGE", 0)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "Costs, 2024\n\nNAME;COST;OPEN\n007;1,234;Yes\n;;\n\nZoë, B;-1.250,5;no\nx;3;YES\n",
        "name\tcost\topen\r\n007\t1.234\ttrue\r\nZoë, B\t-1,250.5\tFALSE\r\nx\t3\tTrue",
        'name cost open\n007   1.234 1\n"Zoë, B" -1250.5 0\nx 3 1\n',
        CLEAN.replace("x,", "\nName,Cost,Open\n x ,"),
    ],
)
def test_text_reads_alike_however_it_was_saved(write, size, text):
    assert contents(write("table.txt", text)) == COLUMNS


def test_every_container_gives_the_same_cells(tmp_path):
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    pl.DataFrame(COLUMNS).write_parquet(tmp_path / "t.parquet")
    book = openpyxl.Workbook()
    book.active.append(["Notes", "on the next sheet"])
    sheet = book.create_sheet()
    for row in (["Title"], [], list(COLUMNS), [], *zip(*COLUMNS.values(), strict=True)):
        sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    frames = pd.DataFrame(COLUMNS), pl.DataFrame(COLUMNS), pa.table(COLUMNS), COLUMNS
    typed = frames[0].convert_dtypes().set_index("Name"), frames[0].astype({"Name": "category"})
    for source in (*tmp_path.iterdir(), *frames, *typed):
        assert contents(source) == COLUMNS
    with pytest.raises(InputError, match="row 6: in column 'Name', 'Zoë, B' is not a number"):
        open_table(tmp_path / "t.xlsx", ["name"]).vector("name")


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("a;b\n1,234;2", 1.234),
        ("a;b\n1.234;0,5", 1234),
        ("a\tb\n1.234\t0,5", 1234),
        ("a;b\n1.234;0.5", 1.234),
        ("a\tb\n1.234\t1.234.567", 1234),
        ('a,b\n"($1,250.50)",1\n $-   ,2', -1250.5),
        ("a;b\n4,50 €;1\n-3 €;2", 4.5),
        ("a,b\n12.5%,1\n3%,2", 0.125),
        ("a,b\n\uff14\uff0e\uff15,1", 4.5),
    ],
)
def test_numbers_are_read_as_they_were_meant(write, size, text, first):
    assert open_table(write("t.csv", text), ["a"]).vector("a")[0] == first


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,2\n\n3,nan\n", "line 4: in column 'b', 'nan' is not a number"),
        ("a,b\n1,2\n3,\n", "line 3: 'b' is blank"),
        ("a,b\n1,2\n3,1e999\n", "line 3: .* too large"),
        ('a,b\n"1\n1",2\n3,x\n', "line 4: .* not a number"),
        ('b,a\n1,"x\n3,y\n', "line 2: a quote is not closed"),
        ("a;b\n1;1.234\n", "line 2: .* could be 1234 or 1.234"),
        ("a,b\n1,$2\n3,€4\n", "line 2: .* not a number"),
        ("a,b\n1,2\n3,4$\n", "line 3: .* not a number"),
        ("a,b\n1,2$5\n", "line 2: .* not a number"),
        ("a,b\n1,2\n\0\0", "line 3: .* not plain text"),
        ("a,b,B\n1,2,3\n", "line 1: .* two columns"),
        ("a,bb\n1,2\n", "Missing: 'b'. Did you mean 'bb'"),
    ],
)
def test_faults_are_named_by_line(write, size, text, cause):
    with pytest.raises(InputError, match=cause):
        open_table(write("t.csv", text), ["a", "b"]).vector("b")


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet"])
def test_a_damaged_or_missing_file_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="No such file"):
        open_table(tmp_path / name, ["a"])
    (tmp_path / name).write_text(CLEAN)
    with pytest.raises(InputError, match=f"{name}: cannot be read as"):
        open_table(tmp_path / name, ["a"])


@given(
    st.lists(st.tuples(st.text('x ,;"\né', max_size=5), st.floats(-1e15, 1e15)), min_size=1),
    st.sampled_from(",;\t"),
    st.sampled_from([0, 10**6]),
)
def test_what_the_csv_module_writes_is_read_back(tmp_path_factory, rows, separator, large):
    text, mark = io.StringIO(), "," if separator == ";" else "."
    written = [(name, repr(value).replace(".", mark)) for name, value in rows]
    csv.writer(text, delimiter=separator).writerows([("name", "value"), *written])
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_bytes(text.getvalue().encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "_LARGE", large)
        table = read_table(path, ("name", "value"))
    assert table.columns["name"] == [name.strip() for name, _ in rows]
    assert table.vector("value").tolist() == [value for _, value in rows]


@given(
    st.text(st.characters(exclude_categories=["Cs", "Cc", "Cf"])),
    st.lists(st.sampled_from(["Köln", "É", "€5", "½", "São", "x[1]", "Œ", "m²"]), min_size=1),
)
def test_text_is_read_in_each_encoding_that_excel_saves(tmp_path_factory, anything, western):
    path = tmp_path_factory.getbasetemp() / "encoded.txt"
    cases = [(f"a{anything}", each) for each in ("utf-8", "utf-8-sig", "utf-16")]
    for text, encoding in [*cases, (",".join(western), "cp1252")]:
        path.write_bytes(text.encode(encoding))
        assert read_text(path) == unicodedata.normalize("NFC", text)


def test_a_merged_cell_counts_for_each_of_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Title"], ["a", "b"], ["x", 1], [None, 2], ["y", 3]):
        book.active.append(row)
    book.active.merge_cells("A1:B1")
    book.active.merge_cells("A3:A4")
    book.save(tmp_path / "t.xlsx")
    assert open_table(tmp_path / "t.xlsx", ["a"]).filled("a") == ["x", "x", "y"]
