"""A file that two of HiGHS, SCIP and Gurobi read alike is read in the same way here."""

import pytest
from formats.writers.oddities import ODDITIES

from obverse.core.errors import InputError
from obverse.formats.models.reader import read_model

pytest.importorskip("gurobipy")
pytest.importorskip("pyscipopt")

from formats.writers.other_readers import by_obverse, consensus

# The solvers pass over a part of each of these files in silence.
REFUSED = {
    "    x         other     1\n": "not listed under ROWS",
    "RHS\n    rhs c 9\n    rhs gone 8\n": "not listed under ROWS",
    "RHS\n    rhs c 9\nRANGES\n    r gone 2\n": "not listed under ROWS",
    "    y d -1\n    y d -1\n": "two coefficients",
    "RHS\n    rhs c 9\n    rhs c 8\n": "two values",
    " obj: x + [ 0 x ^ 2 ] / 2": "quadratic",
    "QUADOBJ\n x x 0\nENDATA\n": "quadratic",
}
# Two solvers let this binary variable be negative.
KEPT_BINARY = "\nBinary\n y\nBounds\n y free"


@pytest.mark.parametrize("extension", ["lp", "mps"])
def test_odd_files_are_read_as_the_solvers_read_them(write, extension):
    compared = 0
    for change, text in ((new, text) for kind, new, text in ODDITIES if kind == extension):
        path = write(f"a.{extension}", text)
        if change in REFUSED:
            with pytest.raises(InputError, match=REFUSED[change]):
                read_model(path)
        elif change != KEPT_BINARY and (expected := consensus(path)):
            assert by_obverse(read_model(path)) == expected, change
            compared += 1
    assert compared > 80
