from contextlib import suppress
from math import inf
from pathlib import Path

import highspy
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from obverse.core.errors import InputError
from obverse.formats.features.rules import read_rules
from obverse.formats.patterns import NameIndex
from obverse.formats.solutions.solution import read_solution, write_solution
from obverse.studies.models import Milp

STUDIES = Path(__file__).parents[1] / "data/studies"
quick = settings(
    max_examples=50,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)

eighths = st.integers(-80, 80).map(lambda count: count / 8)
limits = st.tuples(eighths | st.just(-inf), eighths | st.just(inf)).map(sorted)
columns = st.tuples(limits, st.booleans(), eighths.filter(bool))
rows = st.tuples(limits.filter(lambda ends: ends != [-inf, inf]), st.tuples(*[eighths] * 3))


def inequalities(A, lower, upper):
    """One-sided rows, since a writer may split a range in two."""
    sides = [*zip(A, upper, strict=True), *zip(-A, -lower, strict=True)]
    return sorted((*row, limit) for row, limit in sides if limit < inf)


@quick
@pytest.mark.parametrize("extension", ["lp", "mps"])
@given(st.tuples(columns, columns, columns), st.lists(rows, min_size=1, max_size=4))
def test_a_model_that_highs_writes_reads_back(tmp_path, extension, variables, constraints):
    highs = highspy.Highs()
    highs.silent()
    bounds = []
    for index, ((low, high), integer, cost) in enumerate(variables):
        bounds.append((np.floor(low), np.ceil(high), True) if integer else (low, high, False))
        add = highs.addIntegral if integer else highs.addVariable
        add(*bounds[-1][:2], cost, name=f"x({index})")
    for (low, high), coefficients in constraints:
        highs.addRow(low, high, 3, [0, 1, 2], coefficients)
    highs.writeModel(str(tmp_path / f"m.{extension}"))

    problem = Milp.read(tmp_path / f"m.{extension}")
    assert list(zip(problem.lower, problem.upper, problem.integer, strict=True)) == bounds
    ends, A = map(np.array, zip(*constraints, strict=True))
    read = inequalities(problem.A.toarray(), problem.row_lower, problem.row_upper)
    assert read == inequalities(A, *ends.T)


names = st.from_regex(r"[!-~é]{1,4}|[a-z]{1,3} [a-z1]", fullmatch=True)


@quick
@given(st.dictionaries(names, st.floats(-1e19, 1e19), min_size=1))
def test_a_written_solution_reads_back_exactly(tmp_path, values):
    write_solution(tmp_path / "a.sol", values, 1.0)
    assert read_solution(tmp_path / "a.sol").values == values


def matches_by_recursion(pattern, name):
    if pattern.startswith("*"):
        return any(matches_by_recursion(pattern[1:], name[i:]) for i in range(len(name) + 1))
    return pattern[:1] == name[:1] and (not name or matches_by_recursion(pattern[1:], name[1:]))


@quick
@given(st.text("a[]?!*", max_size=4), st.sets(st.text("a[]?!", max_size=4), min_size=20))
def test_only_a_star_is_special_in_a_pattern(pattern, known):
    known = tuple(sorted(known))
    expected = [index for index, name in enumerate(known) if matches_by_recursion(pattern, name)]
    assert sorted(NameIndex(known).find(pattern)) == expected


junk = st.text(max_size=3) | st.sampled_from(
    [*'\n \t:<=>+-[]*",;\\#\0', "nan", "inf", "1e999", "-1e30", "\nEnd\n", "\nRANGES\n", " free"]
)
edits = st.lists(st.tuples(st.integers(0, 5000), st.integers(0, 12), junk), min_size=1, max_size=3)


@quick
@pytest.mark.parametrize(
    ("sample", "read"),
    [
        ("gurobi-lp/day-1.lp", Milp.read),
        ("scip/day-1.lp", Milp.read),
        ("gurobi-mps/day-1.mps", Milp.read),
        ("gurobi-plain/features.csv", read_rules),
        *((f"{name}/day-1.sol", read_solution) for name in ("pulp-cbc", "pyomo-highs", "scip")),
    ],
)
@given(edits)
def test_a_damaged_file_is_read_or_refused_but_never_crashes(write, sample, read, changes):
    text = (STUDIES / sample).read_text()
    for place, length, insert in changes:
        place %= len(text)
        text = text[:place] + insert + text[place + length :]
    with suppress(InputError):
        read(write(Path(sample).name, text))


@pytest.mark.parametrize("sample", ["pyomo-highs/day-1.lp", "gurobi-mps/day-1.mps"])
def test_a_model_cut_anywhere_is_refused(write, sample):
    text = (STUDIES / sample).read_text().rstrip()
    for length in range(len(text) - 1, -1, -13):
        with pytest.raises(InputError):
            Milp.read(write(Path(sample).name, text[:length]))
