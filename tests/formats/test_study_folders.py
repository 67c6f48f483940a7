import csv
import gzip

import pytest

from obverse.core.errors import InputError
from obverse.formats.features.rules import FeatureRule
from obverse.formats.saved.reading import Reading
from obverse.studies.models import as_unknowns, read_cases, read_study
from obverse.studies.new_files import problem_to_solve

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
        ({"a.sol": "c Problem:\ns mip 1 1 o 1\nj 1 1\ne o f"}, "a.sol: .* another model"),
        ({"a.sol": "Optimal - objective value 1\n 1 x1 1 0"}, "a.sol: .* let CBC read MPS"),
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


def test_positions_in_a_solution_count_the_variables_that_were_made_up(write, tmp_path):
    write("a.lp", "min\n 4 Constant + x[1] + x0\nst\n x0 >= 1\nbounds\n Constant = 1\nend")
    write("a.sol", "Optimal - objective value 9\n 0 x0 1 0\n 1 x1 2 0\n 2 x2 3 0")
    assert read_study(tmp_path)[0].decision.tolist() == [2, 3]


def test_names_that_differ_in_a_sign_keep_their_values(write, tmp_path):
    columns = "".join(f"    Q{sign} 1      cost      1\n" for sign in "+-")
    write("a.mps", f"NAME\nOBJSENSE MIN\nROWS\n N  cost\nCOLUMNS\n{columns}ENDATA")
    write("a.sol", "Q-_1 2\nQ+_1 4")
    assert read_study(tmp_path)[0].decision.tolist() == [4, 2]


def test_an_integer_of_which_a_report_drops_digits_is_refused(write, tmp_path):
    write("a.lp", "min\n x\nst\n x >= 1\ngenerals\n x\nend")
    write("a.sol", "Actual values of the variables:\nx 1.23457e+06")
    with pytest.raises(InputError, match="six digits of the integer 'x'"):
        read_study(tmp_path)


def test_a_refusal_names_the_integer_whose_rounding_breaks_a_row(write, tmp_path):
    write("a.lp", "min\n make\nst\n link: make - 1000000 run <= 0\nbinary\n run\nend")
    write("a.sol", "make 0.1\nrun 1e-07")
    with pytest.raises(InputError, match="at most 0, once 'run' is rounded from 1e-07 to 0"):
        read_study(tmp_path)
    write("a.sol", "make 5\nrun 1e-07")
    with pytest.raises(InputError, match=r"needs at most 0\)"):
        read_study(tmp_path)


def test_a_study_with_too_many_features_is_refused_but_can_be_checked(write, tmp_path):
    for case in "ab":
        write(f"{case}.lp", model(" + ".join(f"{case}_{j}" for j in range(2501))))
        write(f"{case}.sol", f"{case}_2500 1")
    with pytest.raises(InputError, match="5,002 features, and the limit is 5,000"):
        read_study(tmp_path)
    cases = read_cases(tmp_path, None, None, as_unknowns(False, ()), False, 0.0)
    assert [len(case.problem.feature_names) for case in cases] == [2501, 2501]


def test_a_new_model_in_which_every_feature_is_0_is_refused(write):
    reading = Reading(rules=(FeatureRule("ex", "x", None),))
    assert problem_to_solve(write("a.lp", model("2 x + 0 y")), reading, None).features.sum() == 2
    with pytest.raises(InputError, match=r"a\.lp: every feature is 0.* with its objective"):
        problem_to_solve(write("a.lp", model("0 x + 0 y")), reading, None)
