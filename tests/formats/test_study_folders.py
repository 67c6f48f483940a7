import csv
import gzip

import pytest

from obverse.core.errors import InputError
from obverse.formats.features.rules import FeatureRule
from obverse.studies.models import read_study

STUDIES = ["gurobi-lp", "gurobi-mps", "gurobi-plain", "pulp-cbc", "pyomo-highs", "scip"]
FEATURES = ("revenue", "lateness", "co2")


def totals_by_hand(folder):
    """Add up each day's features from the plainest study, with none of our readers."""
    totals = {f"day-{day}": [0, 0, 0] for day in range(1, 9)}
    for row in csv.DictReader((folder / "features.csv").read_text().splitlines()):
        if f"{row['variable']} 1" in (folder / f"{row['case']}.sol").read_text().splitlines():
            totals[row["case"]][FEATURES.index(row["feature"])] += float(row["coefficient"])
    return totals


@pytest.mark.parametrize("windows", [False, True])
@pytest.mark.parametrize("name", STUDIES)
def test_every_tool_chain_gives_the_same_study(copy_study, name, windows):
    plain = copy_study("gurobi-plain")
    expected, reference = totals_by_hand(plain), read_study(plain)
    folder = plain if name == plain.name else copy_study(name)
    if windows:
        for path in folder.iterdir():
            path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    study = read_study(folder)
    assert {case.name: list(case.features) for case in study} == expected
    for case, other in zip(study, reference, strict=True):
        ours, theirs = case.problem, other.problem
        assert (ours.sense, ours.feature_names) == ("max", FEATURES)
        assert ours.integer.all() and (ours.lower == 0).all() and (ours.upper == 1).all()
        assert (ours.A != theirs.A).nnz == 0 and (ours.row_upper == theirs.row_upper).all()


def model(objective="x + y", sense="min"):
    return f"{sense}\n {objective}\nst\n cover: {objective.split()[-1]} >= 1\nend"


def test_order_extensions_and_stray_files(write, tmp_path):
    write("week-10.LP.gz", gzip.compress(model("z + y").encode()))
    write("week-10.SOL", "y 2\nz 3")
    write("week-9.lp", model())
    write("week-9.json", '{"SolutionInfo": {}, "Vars": [{"VarName": "y", "X": 1}]}')
    for stray in ("._week-9.lp", "notes.txt", "fit.json"):
        write(stray, b"\xff")
    (tmp_path / "old.lp").mkdir()
    study = read_study(tmp_path)
    assert [case.name for case in study] == ["week-9", "week-10"]
    assert {case.problem.feature_names for case in study} == {("x", "y", "z")}
    assert [list(case.features) for case in study] == [[0, 1, 0], [0, 2, 3]]


def test_cases_share_features_that_some_lack(write, tmp_path):
    write("a.lp", model("2 x + 3 y"))
    write("b.lp", model("5 z"))
    write("a.sol", "x 1\ny 1")
    write("b.sol", "z 2")
    write("Features.CSV", "feature,variable,coefficient\nzed,z,\nex,x,")
    study = read_study(tmp_path)
    assert {case.problem.feature_names for case in study} == {("zed", "ex", "rest")}
    assert [list(case.features) for case in study] == [[0, 2, 3], [10, 0, 0]]
    given = read_study(tmp_path, features=[FeatureRule("all", "*", 1)])
    assert [list(case.features) for case in given] == [[2], [2]]


def test_a_given_sense_settles_a_disagreement(write, tmp_path):
    for sense in ("min", "max"):
        write(f"{sense}.lp", model(sense=sense))
        write(f"{sense}.sol", "y 1")
    with pytest.raises(InputError, match=r"min\.lp: its sense is min, but that of max\.lp is max"):
        read_study(tmp_path)
    assert {case.problem.sense for case in read_study(tmp_path, sense="max")} == {"max"}


RULES = "case,feature,variable,coefficient\n,f,x,1\n"


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"b.lp": model()}, "b.lp: this model has no decision"),
        ({"b.sol": "y 1"}, "b.sol: this decision has no model"),
        ({"a.mps": ""}, "two models, a.lp and a.mps"),
        ({"a.sol": "y 0.5"}, "a.sol: Case 'a'.*cover"),
        ({"a.sol": "y 1\nghost 0"}, "a.sol: Case 'a'.*ghost"),
        ({"a.sol": "# Objective value = 1\nx 0"}, "a.sol: has no value for 'y'.*cut short"),
        ({"a.sol": "C0(1) 0\nC1(2) 1"}, "a.sol: .* Gurobi makes up"),
        ({"b.lp": "min\n p: x\n q: y\nst\nend", "b.sol": "y 1"}, "a.lp: has none of the named"),
        ({"features.csv": RULES + ",g,yy,1"}, "csv, line 3: 'yy' matches no variable in any"),
        ({"features.csv": RULES + "b,g,y,1"}, "csv, line 3: the study has no case 'b'"),
        ({"features.csv": RULES + "a,f,*,2"}, "csv, line 3: gives 'x' .*csv, line 2 gives it 1"),
    ],
)
def test_bad_studies_are_refused(write, tmp_path, files, cause):
    for name, text in ({"a.lp": model(), "a.sol": "y 1"} | files).items():
        write(name, text)
    with pytest.raises(InputError, match=cause):
        read_study(tmp_path)


def test_what_is_no_study_is_refused(write, tmp_path):
    for path, cause in [
        (tmp_path, "no cases"),
        (tmp_path / "gone", "no such folder"),
        (write("notes.txt", "text"), "this is a file"),
        (None, "Expected the path"),
    ]:
        with pytest.raises(InputError, match=cause):
            read_study(path)
