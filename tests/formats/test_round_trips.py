"""What each program writes comes back as the model that it was given, or is refused with advice."""

import json
import re
import shutil
from fnmatch import fnmatchcase
from itertools import product
from pathlib import Path

import pytest
from formats.writers import libraries
from formats.writers.comparison import (
    assert_same_decision,
    assert_same_direction,
    assert_same_model,
)
from formats.writers.specimens import SPECIMENS, named

from obverse.core.errors import InputError
from obverse.studies.models import Milp, read_study

RECORDED = {
    path.stem: json.loads(path.read_text())
    for path in (Path(__file__).parents[1] / "data/writers").glob("*.json")
}
INSTALLED = {
    "highs": "highspy",
    "scip": "pyscipopt",
    "gurobi": "gurobipy",
    "python_mip": "mip",
    "or_tools": "ortools",
    "pulp": "pulp",
    "pyomo": "pyomo",
}
# The writer, the specimens, the model and its solution, and what the refusal must say.
REFUSALS = [
    ("cbc", "brackets hyphens accents headings", "a.lp+*", "CBC makes up.* free MPS"),
    ("cplex", "*", "*+level-4.sol", "write level leaves out continuous"),
    ("docplex", "brackets spaces accents", "a.lp+a.json", "docplex makes up"),
    ("docplex", "brackets spaces accents", "a.mps+a.sol", "docplex write JSON"),
    ("glpk", "*", "a.lp+raw.sol", "another order.* as MPS"),
    ("glpk", "accents", "a.lp+a.sol", "GLPK makes up"),
    ("glpk", "brackets hyphens", "fixed.mps+a.sol", "GLPK makes up.* free MPS"),
    ("gurobi", "spaces", "a.lp+a.sol", "Gurobi makes up.* .json"),
    ("gurobi", "spaces", "a.mps+a.json", "Gurobi makes up.* as LP"),
    ("highs", "brackets hyphens spaces accents", "a.lp+*", "HiGHS makes up.* free MPS"),
    ("lp_solve", "*", "a.lp", "lp_solve's own LP format.*-wfmps"),
    ("lp_solve", "brackets hyphens", "fixed.mps+*", "lp_solve makes up.* free MPS"),
    ("python_mip", "brackets hyphens spaces accents headings", "a.lp+*", "CBC makes up"),
    ("python_mip", "minimise maximise", "a.mps.*+*", "CBC leaves out variables that nothing"),
    ("scip", "free-row", "a.mps", "counts 2 constraints.* write LP"),
    ("scip", "spaces", "a.lp", "SCIP also writes names.* write MPS"),
]


def read_or_refuse(writer, label, files, read, *arguments, **options):
    """Return what is read, or None if it is refused just as it should be."""
    for name, labels, pattern, cause in REFUSALS:
        if name == writer and {"*", label} & {*labels.split()} and fnmatchcase(files, pattern):
            with pytest.raises(InputError, match=cause):
                read(*arguments, **options)
            return None
    return read(*arguments, **options)


def check_round_trip(writer, label, specimen, folder):
    models = [path for path in folder.iterdir() if re.search(r"\.(lp|mps)", path.name)]
    solutions = [path for path in folder.iterdir() if path not in models]
    assert models
    read = {path: read_or_refuse(writer, label, path.name, Milp.read, path) for path in models}
    read = {path: problem for path, problem in read.items() if problem is not None}
    for path, problem in read.items():
        assert_same_model(specimen, problem)
        if writer not in ("glpk", "python_mip") or path.suffix == ".lp":
            assert_same_direction(specimen, problem)
    for model, solution in product(read, solutions):
        (study := folder / (files := f"{model.name}+{solution.name}")).mkdir()
        for path in (model, solution):
            shutil.copy(path, study / f"a.{path.name.partition('.')[2]}")
        notes = []
        if cases := read_or_refuse(writer, label, files, read_study, study, notify=notes.append):
            assert_same_decision(specimen, cases[0])
            assert_same_direction(specimen, cases[0].problem)
            assert not notes


@pytest.mark.parametrize(
    ("writer", "label"), [(name, label) for name in sorted(RECORDED) for label in RECORDED[name]]
)
def test_recorded_files(tmp_path, writer, label):
    for name, text in RECORDED[writer][label].items():
        (tmp_path / name).write_bytes(text.encode("latin-1"))
    check_round_trip(writer, label, SPECIMENS[label], tmp_path)


@pytest.mark.parametrize("label", SPECIMENS)
@pytest.mark.parametrize("writer", INSTALLED)
def test_installed_writers(tmp_path, writer, label):
    pytest.importorskip(INSTALLED[writer])
    getattr(libraries, writer)(SPECIMENS[label], tmp_path)
    check_round_trip(writer, label, SPECIMENS[label], tmp_path)


@pytest.mark.parametrize("writer", ["scip", "pulp"])
@pytest.mark.parametrize("names", ["Bounds Generals End", "Gen Bin Int", "2x a*b a+b a:b a<b .x"])
def test_names_that_are_written_as_they_are(tmp_path, writer, names):
    pytest.importorskip(INSTALLED[writer])
    getattr(libraries, writer)(specimen := named(*names.split()), tmp_path)
    check_round_trip(writer, names, specimen, tmp_path)


def test_long_names_with_spaces_in_mps(tmp_path):
    pytest.importorskip("pyscipopt")
    libraries.scip(specimen := named("x[('New York', 1)]", "one all 2 more"), tmp_path)
    (tmp_path / "a.lp").unlink()
    check_round_trip("scip", "", specimen, tmp_path)


def test_xpress_names_are_restored(write):
    for name in ("a.lp", "a.mps"):
        problem = Milp.read(write(name, RECORDED["xpress"]["spaces"][name]))
        assert problem.variable_names == ("first", "New York", "x[a b]", "last")


def test_a_write_level_without_continuous_values_is_a_partial_decision(write, tmp_path):
    files = RECORDED["cplex"]["hyphens"]
    write("a.lp", files["a.lp"])
    write("a.sol", files["level-4.sol"])
    for options in ({"partial": True}, {"unknown": ["first", "last"]}):
        assert read_study(tmp_path, **options)[0].decision.tolist() == [2, 3, 4, 5]
    with pytest.raises(InputError, match="no value for 'last'"):
        read_study(tmp_path, unknown="first")
