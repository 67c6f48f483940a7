import gzip
from math import inf

import pytest

from obverse.core.errors import InputError
from obverse.core.observation import Observation
from obverse.formats import files
from obverse.studies.models import Milp


def rows_of(problem):
    """Each row as its lower limit, its terms by name, and its upper limit."""
    terms = [
        {name: value for name, value in zip(problem.variable_names, row, strict=True) if value}
        for row in problem.A.toarray()
    ]
    return list(zip(problem.row_lower, terms, problem.row_upper, strict=True))


def bounds_of(problem):
    columns = zip(problem.lower, problem.upper, problem.integer, strict=True)
    return dict(zip(problem.variable_names, columns, strict=True))


def lp(rows="c: x + y >= 1", tail="", objective="x + y"):
    return f"Minimize\n {objective}\nSubject To\n {rows}\n{tail}\nEnd\n"


def mps(rows=" G c", columns=" x o 1 c 1", tail=""):
    return f"NAME\nROWS\n N o\n{rows}\nCOLUMNS\n{columns}\n{tail}\nENDATA\n"


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("x + 3 >= 5", [(2, {"x": 1}, inf)]),
        ("r: 2 <= x + y - 1 <= 5", [(3, {"x": 1, "y": 1}, 6)]),
        ("5 >= x >= -inf", [(-inf, {"x": 1}, 5)]),
        ("2x-3.5e1y+x=<-.5", [(-inf, {"x": 3, "y": -35}, -0.5)]),
        ("x + -2 y\n =>\n + 1 \\ note", [(1, {"x": 1, "y": -2}, inf)]),
        ("x[a-b,1:2] + z(-1) = 1", [(1, {"x[a-b,1:2]": 1, "z(-1)": 1}, 1)]),
        ("empty: <= 3\n -x < 1e+100", [(-inf, {}, 3), (-inf, {"x": -1}, inf)]),
        ("a: x > 1 a: y < 2", [(1, {"x": 1}, inf), (-inf, {"y": 1}, 2)]),
        ("st: end + 1e-12 inflow >= 0", [(0, {"end": 1, "inflow": 1e-12}, inf)]),
        ("x > 1\nLazy Constraints 2\n y < 2", [(1, {"x": 1}, inf), (-inf, {"y": 1}, 2)]),
        ("x > 1\nUser Cuts\n y < 2", [(1, {"x": 1}, inf), (-inf, {"y": 1}, 2)]),
    ],
)
def test_lp_constraints(write, text, rows):
    assert rows_of(Milp.read(write("m.lp", lp(text)))) == rows


def test_lp_bounds_and_types(write):
    tail = (
        "Bounds\n x free\n -infinity <= y <= -1\n 3 >= a\n b = 1\n 2 <= c\n d <= 7\n"
        "Binaries\n b d\nGenerals\n c\nsemi"
    )
    assert bounds_of(Milp.read(write("m.lp", lp(tail=tail)))) == {
        "x": (-inf, inf, False),
        "y": (-inf, -1, False),
        "a": (0, 3, False),
        "b": (1, 1, True),
        "c": (2, inf, True),
        "d": (0, 1, True),
    }


@pytest.mark.parametrize("name", ["bin", "end", "bounds", "st"])
@pytest.mark.parametrize("indent", ["", " "])
def test_a_variable_may_be_named_like_a_heading(write, name, indent):
    text = lp(f"x + {name} >= 1", f"Generals\n{indent}{name}\n{indent}x", objective="x")
    assert bounds_of(Milp.read(write("m.lp", text))) == dict.fromkeys(["x", name], (0, inf, True))


@pytest.mark.parametrize(
    ("tail", "upper"),
    [
        ("Generals\n x\nBins\n y", 1),
        ("Binaries\n x\nGens\n y", inf),
        ("Ints\n x y", 1),
        ("Generals\n x\nIntegers\n y", 1),
        ("Bounds\n y <= 3\nGenerals\n x\nIntegers\n y", 3),
        ("Integers\n x y", inf),
    ],
)
def test_headings_of_cplex_and_xpress(write, tail, upper):
    bounds = bounds_of(Milp.read(write("m.lp", lp(tail=tail))))
    assert (list(bounds), bounds["y"]) == (["x", "y"], (0, upper, True))


@pytest.mark.parametrize("head", ["\\ SCIP STATISTICS\n", "\\* Source Pyomo *\\\n"])
def test_sums_typed_into_a_written_file_are_not_names(write, head):
    problem = Milp.read(write("m.lp", head + lp("x + y <= 5\n x-y >= 1", objective="2x + 3y")))
    assert (problem.variable_names, *problem.own_objective()) == (("x", "y"), 2, 3)


@pytest.mark.parametrize("name", ["m.lp", "m.mps"])
@pytest.mark.parametrize("with_and", [False, True])
def test_a_file_from_which_scip_left_out_a_constraint_is_refused(tmp_path, name, with_and):
    model = pytest.importorskip("pyscipopt").Model()
    model.hideOutput()
    a, b, c = (model.addVar(letter, "B") for letter in "abc")
    model.addCons(a + b + c <= 2)
    if with_and:
        model.addConsAnd([a, b], c)
    model.writeProblem(str(tmp_path / name), verbose=False)
    assert Milp.read(tmp_path / name).A.shape == (1 + 2 * with_and, 3)
    model.addConsXor([a, b], True)
    model.writeProblem(str(tmp_path / name), verbose=False)
    with pytest.raises(InputError, match=r"SCIP le\w+ out"):
        Milp.read(tmp_path / name)


GUROBI = "\\ LP format - for model browsing. Use MPS format to capture full model detail.\n"


def test_gurobi_names_may_hold_operators_but_typed_sums_are_not_names(write):
    problem = Milp.read(write("m.lp", GUROBI + lp("a-b + 2 2024-01 <= 5")))
    assert rows_of(problem) == [(-inf, {"a-b": 1, "2024-01": 2}, 5)]
    with pytest.raises(InputError, match="line 5: put spaces"):
        Milp.read(write("m.lp", GUROBI + lp("2x+y <= 5")))


@pytest.mark.parametrize(
    ("text", "listed"),
    [
        (
            lp("r: x + y + Rgr = 9", "Bounds\n Rgr <= 8\n Constant = 1", "x + y + 3 Constant"),
            {"Rgr": 7},
        ),
        (lp("r: x + y - Rgr = 1", "Bounds\n 0 <= Rgr <= 8"), {}),
        (lp("r: 1 <= x + y <= 9"), {"MPS_Rgr": 1}),
        (
            lp("3 <= x + y + 2 ONE_VAR_CONSTANT <= 11\n ONE_VAR_CONSTANT = 1"),
            {"ONE_VAR_CONSTANT": 1},
        ),
        ("\\ File written by HiGHS .lp file handler\n" + lp("1 <= x + y <= 9"), {"unused": 0}),
    ],
)
def test_variables_that_writers_make_up_are_neither_features_nor_needed(write, text, listed):
    problem = Milp.read(write("m.lp", text))
    assert problem.feature_names == ("x", "y")
    assert rows_of(problem)[0] == (1, {"x": 1, "y": 1}, 9)
    assert list(Observation(problem, {"x": 2, **listed}).features) == [2, 0]


def test_real_variables_named_like_made_up_ones_stay(write):
    text = lp("r: x + Rgr + Constant = 9", "Bounds\n Rgr <= 8", "x + Rgr")
    assert Milp.read(write("m.lp", text)).variable_names == ("x", "Rgr", "Constant")


def test_names_that_cplex_respells_match_its_solution(write):
    text = "\\ENCODING=ISO-8859-1\n" + lp("c#0: x(0,1)#0 + _e1#1 >= 1", objective="x(0,1)#0")
    problem = Milp.read(write("m.lp", text))
    assert list(Observation(problem, {"e1": 3, "x[0,1]": 2}).features) == [2, 3]


RANKED_LP = """Maximize multi-objectives
 cost: Priority=1 Weight=-2 AbsTol=1e-06 RelTol=0
  x + 2 y + 3 Constant0
 late: Priority=0 Weight=5 AbsTol=0 RelTol=0
  - y + 4
Subject To
Bounds
 Constant0 = 1
End"""
RANKED_MPS = """NAME
OBJSENSE MAX
ROWS
 N cost 1 -2 1e-06 0
 N late 0 5 0 0
 N free_row
COLUMNS
 x cost 1 free_row 7
 y cost 2 late -1
RHS
 R cost -3
ENDATA"""


@pytest.mark.parametrize(("name", "text"), [("m.lp", RANKED_LP), ("m.mps", RANKED_MPS)])
def test_named_objectives_are_features_without_their_weights(write, name, text):
    problem = Milp.read(write(name, text))
    assert (problem.sense, problem.feature_names) == ("max", ("cost", "late"))
    assert problem.features.toarray().tolist() == [[1, 2], [0, -1]]


@pytest.mark.parametrize(
    ("kind", "width", "limits"),
    [("G", -2, (5, 7)), ("L", 2, (3, 5)), ("E", 2, (5, 7)), ("E", -2, (3, 5))],
)
def test_mps_ranges(write, kind, width, limits):
    text = mps(f" {kind} c", tail=f"RHS\n c 5\nRANGES\n R c {width}")
    [(lower, _, upper)] = rows_of(Milp.read(write("m.mps", text)))
    assert (lower, upper) == limits


@pytest.mark.parametrize(
    ("bound", "expected"),
    [
        ("", (0, 1)),
        (" LO B x 2", (2, inf)),
        (" MI B x", (-inf, inf)),
        (" PL x", (0, inf)),
        (" UP B x -3", (-inf, -3)),
        (" UI B x 10E20", (0, inf)),
        (" FX x 4", (4, 4)),
        (" BV B x 1", (0, 1)),
    ],
)
def test_mps_bounds_of_a_marked_integer(write, bound, expected):
    text = mps(columns=" M 'MARKER' 'INTORG'\n x c 1", tail=f"BOUNDS\n{bound}")
    assert bounds_of(Milp.read(write("m.mps", text))) == {"x": (*expected, True)}


def test_fixed_mps_names_may_hold_spaces(write):
    text = """NAME          A PLAN
ROWS
 N  THE COST
 L  ROW 1
LAZYCONS
 G  ROW 2
COLUMNS
    MY X      THE COST            1.   ROW 1               2.
    MY X      ROW 2                          -1
RHS
              ROW 1               8.   ROW 2              -3.
BOUNDS
 UP BND 1     MY X                4.
ENDATA"""
    problem = Milp.read(write("m.mps", text))
    assert rows_of(problem) == [(-inf, {"MY X": 2}, 8), (-3, {"MY X": -1}, inf)]
    assert bounds_of(problem) == {"MY X": (0, 4, False)}


@pytest.mark.parametrize("head", ["*SENSE:Maximize\n", "OBJSENSE\n  MAX\n", "OBJSENSE MAXIMIZE\n"])
def test_mps_sense_and_its_override(write, head):
    path = write("M.MPS.GZ", gzip.compress((head + mps()).encode()))
    assert (Milp.read(path).sense, Milp.read(path, sense="min").sense) == ("max", "min")


@pytest.mark.parametrize("with_objsense", [False, True])
@pytest.mark.parametrize("cost", [2, 0.02, 300])
def test_pulp_4_maximises_what_it_was_given(tmp_path, with_objsense, cost):
    pulp = pytest.importorskip("pulp")
    model = pulp.LpProblem("profit", pulp.LpMaximize)
    model += cost * (x := model.add_variable("x", 0, cost))
    model += cost * x <= cost
    model.writeMPS(str(tmp_path / "m.mps"), with_objsense=with_objsense)
    problem = Milp.read(tmp_path / "m.mps")
    assert (problem.sense, *problem.own_objective()) == ("max", cost)


def test_pulp_3_does_not_negate_its_objective(write):
    text = "*SENSE:Maximize\nNAME a\nROWS\n N OBJ\nCOLUMNS\n x OBJ 2.000000000000e-02\nENDATA"
    assert Milp.read(write("m.mps", text)).own_objective().tolist() == [0.02]


BAD_LP = [
    ("", "empty"),
    ("\\ a comment\n", "empty"),
    ("Minimize\nSubject To\nEnd", "no variables"),
    ("x + y\nEnd", "line 1: expected Minimize"),
    (lp()[:-5], "cut short"),
    (lp() + "x >= 2", "line 7: .* after 'End'"),
    (lp("c: x + y"), "line 4: .* must end in"),
    (lp("c: x >= 2 y\n x <= 4"), "line 4: cannot read"),
    (lp("c: x y >= 2"), "line 4: cannot read 'y'"),
    (lp("c: 1,5 x >= 2"), "line 4: cannot read"),
    (lp("c: x + >= 2"), "line 4: cannot read"),
    (lp("c: 1 <= x >= 2"), "line 4: the two relations"),
    (lp("c: x\n + nan y >= 2"), "line 5: 'nan' is not a number"),
    (lp("c: x >= NaN"), "line 4: 'NaN' is not a number"),
    (lp("c: 1e999 x >= 1"), "line 4: .* too large"),
    (lp(tail="Bounds\n x <= nan"), "line 6: 'nan'"),
    (lp(tail="Bounds\n x <= 1\n y"), "line 7: expected a bound"),
    (lp(tail="Bounds\n 3 <= x <= 1"), "'x' must be at least 3"),
    (lp(tail="Generals\n x <= 1"), "line 6: expected a variable"),
    (lp(objective="a: x\n a: y"), "line 3: .* two objectives"),
    ("min\n o: x\n c: x >= 1\nend", "line 3: .* no 'Subject To'"),
    (lp(objective="x + [ 2 x ^2 ] / 2"), "line 2: quadratic"),
    (lp("q: [ x * y ] <= 1"), "line 4: quadratic"),
    (lp("i: y = 1 -> x <= 2"), "line 4: indicator"),
    (lp(tail="SOS\n s: S1 :: x:1 y:2"), "line 6: SOS"),
    (lp(tail="Semi-Continuous\n x"), "line 6: semi-continuous"),
    (lp(tail="Generals\n x\ns.c.\n y"), "line 8: semi-continuous"),
    (lp(tail="Generals\n x\nPartial Integers\n y >= 2"), "line 8: partial integers"),
    (lp("s: x + 2 y = S1"), "line 4: SOS"),
    (lp(tail="General Constraints\n x = ABS ( y )"), "line 6: general constraints"),
    (lp(tail="PWLObj\n x: (0, 0) (1, 1)"), "line 6: piecewise"),
]
BAD_MPS = [
    ("NAME\nENDATA", "no variables"),
    (lp(), "line 1: expected a section"),
    (mps()[:-8], "cut short"),
    (mps()[:-12], "cut short"),
    (mps() + "ROWS", "after 'ENDATA'"),
    ("OBJSENSE UP\n" + mps(), "line 1: expected MIN or MAX"),
    ("OBJNAME p\n" + mps(), "OBJNAME is 'p'"),
    (mps(" G c\n L c"), "line 5: .* two rows"),
    (mps(" X c"), "line 4: expected N, L"),
    (mps(columns=" x c nan"), "line 6: 'nan' is not a number"),
    (mps(columns=" x c 1_0"), "line 6: '1_0' is not a number"),
    (mps(columns=" x d 1"), "line 6: the row 'd'"),
    (mps(columns=" x c 1 c 2"), "line 6: .* two coefficients"),
    (mps(columns=" x c 1\n y c 1\n x o 1"), "line 8: .* together"),
    (mps(tail="RHS\n A c 1\n B c 2"), "line 9: .* two sets"),
    (mps(tail="RHS\n A c 1 c 2"), "line 8: .* two values"),
    (mps(tail="BOUNDS\n UP y 1"), "line 8: the variable 'y'"),
    (mps(tail="BOUNDS\n PI B x 1"), "line 8: partial integers"),
    (mps() + "QMATRIX\n x x 1", "quadratic"),
    (mps(tail="BOUNDS\n XX B x 1"), "line 8: expected a bound"),
    (mps(tail="BOUNDS\n SC B x 4"), "line 8: semi-continuous"),
    (mps(tail="QUADOBJ\n x x 2"), "quadratic"),
    (mps(columns=" x c 1 c 2", tail="QCMATRIX c\n x x 2"), "quadratic"),
    (mps(tail="SOS\n S1 s\n x 1"), "line 8: SOS"),
    (mps(columns=" S1 s 'MARKER' 'SOSORG'"), "line 6: SOS"),
    (mps(tail="INDICATORS\n IF c x 1"), "line 8: indicator"),
    (mps(tail="GENCONS\n ABS g"), "line 8: general constraints"),
]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        *(("m.lp", *case) for case in BAD_LP),
        *(("m.mps", *case) for case in BAD_MPS),
        ("m.lp.gz", gzip.compress(lp().encode(), mtime=0)[:-9], "cut short"),
        ("m.lp.gz", lp(), "gzip"),
        ("m.txt", lp(), "must end in .lp"),
    ],
)
def test_bad_models_are_refused_by_file_and_cause(write, name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        Milp.read(write(name, content))


def test_a_missing_model_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"gone\.lp: cannot be read"):
        Milp.read(tmp_path / "gone.lp")


def test_the_size_limit_counts_decompressed_bytes(write, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 2**20)
    with pytest.raises(InputError, match="more than 1 MB"):
        Milp.read(write("m.lp.gz", gzip.compress(b" " * 2**22)))
