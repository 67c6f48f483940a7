import highspy
import pytest

from obverse.core.errors import InputError
from obverse.formats.files import write_atomically
from obverse.formats.solutions.solution import read_solution, write_solution

CPLEX = """<?xml version = "1.0" encoding="UTF-8" standalone="yes"?>
<CPLEXSolution version="1.2"><header solutionStatusString="optimal" primalFeasible="1"/>
<linearConstraints><constraint name="c" index="0" slack="8"/></linearConstraints>
<variables><variable name="x" value="1.5"/><variable name="y" value="-0"/></variables>
</CPLEXSolution>"""
JSON = '{"SolutionInfo": {"Status": 2}, "Vars": [{"VarName": "x", "X": 1.5}]}'
HIGHS = "Model status\nOptimal\n\n# Primal solution values\nFeasible\n# Columns 2\nx 1.5\ny 0\n"
GLPK = """Problem:
Columns:    2
Status:     OPTIMAL
Objective:  cost = 3 (MINimum)

   No. Column name  St   Activity     Lower bound   Upper bound    Marginal
------ ------------ -- ------------- ------------- ------------- -------------
     1 x            B            1.5             0
     2 y            NL             0             0                       < eps

End of output"""
LP_SOLVE = "Value of objective function: 3\n\nActual values of the variables:\nx 1.5\ny 0\n"


@pytest.mark.parametrize(
    ("text", "omits_zeros"),
    [
        ("# Solution for model m\n# Objective value = 3\nx 1.5\ny 0\n", False),
        ("x\t1.5", True),
        ("=obj= 3\nx 1.5", True),
        (CPLEX, False),
        (JSON, True),
        (HIGHS, False),
        (GLPK, False),
        ("Improved solution\nActual values of the variables:\nx 1\n" + LP_SOLVE, False),
        ("solution status: optimal solution found\nobjective value: 3\nx 1.5 \t(obj:2)", True),
        ("Stopped on time - objective value 3\n 0 x 1.5 0\n", True),
        ("Optimal\xa0-\xa0objective value 3\n 0 x 9 0\n 1 c 2 0\n**  0 x 1.5 0\n", True),
    ],
)
def test_each_format_gives_its_point(write, text, omits_zeros):
    solution = read_solution(write("a.sol", text))
    assert solution.values == ({"x": 1.5} if omits_zeros else {"x": 1.5, "y": 0})
    assert solution.omits_zeros == omits_zeros


@pytest.mark.parametrize("style", [0, 1, 4], ids=["raw", "pretty", "sparse"])
@pytest.mark.parametrize("integer", [False, True])
def test_what_highs_writes(tmp_path, style, integer):
    highs = highspy.Highs()
    highs.silent()
    x = (highs.addIntegral if integer else highs.addVariable)(-5, 7, name="x(1)")
    y = highs.addVariable(-highs.inf, name="y")
    highs.addVariable(name="z")
    highs.addConstr(y - x == 0.5)
    highs.minimize(y)
    path = tmp_path / "a.sol"
    highs.writeSolution(str(path), style)
    assert {"z": 0} | read_solution(path).values == {"x(1)": -5, "y": -4.5, "z": 0}

    highs.addConstr(x >= 8)
    highs.run()
    highs.writeSolution(str(path), style)
    with pytest.raises(InputError, match="no decision"):
        read_solution(path)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "empty"),
        ("# Objective value = 3\n", "empty or cut short"),
        ("x 1\ny", "line 2: expected 'name value'"),
        ("x 1\ny nan", "line 2: for 'y', 'nan' is not a number"),
        ("x inf", "line 1: .* infinite"),
        ("x 1,5", "line 1: .* not a number"),
        ("x 1\nx 2", "line 2: .* twice"),
        ("=infeas=", "no decision"),
        ("solution status: infeasible\nno solution available", "no decision"),
        ("solution status: time limit reached\nno solution available", "no decision"),
        ("objective value: 3\nx 1 (obj:1)\ny 1", "line 3: .* cut short"),
        ("Infeasible - objective value 0\n 0 x 1 0", "no decision"),
        ("Stopped on time (no integer solution - continuous used) - objective value 1", "no dec"),
        ("Optimal - objective value 3\n 0 x 1 0\n 1 y 1", "line 3: expected"),
        (HIGHS[:-4], "cut short"),
        (HIGHS + "z 1", "more than the stated 2"),
        (HIGHS.replace("Feasible", "None"), "no decision"),
        ("Columns\n Index Status\n 0 0 1 1 x", "cut short"),
        ("Status unknown - objective value 0.0\n 0 x 0 0", "no decision.* after a solve"),
        ("Stopped on time - objective value 1e+50\n 0 x 0 0", "no decision"),
        ("Columns\n Index\nRows\nModel status: Not Set", "no decision"),
        ("c Problem: \ns mip 1 1 o 3\nj 1 3", "cut short"),
        ("c Problem: \ns mip 1 2 o 3\nj 1 3\ne o f", "not the stated 2"),
        ("c Problem: \ns bas 1 1 u u 0\nj 1 l 0 0\ne o f", "no decision"),
        (GLPK.replace("OPTIMAL", "UNDEFINED"), "no decision"),
        (GLPK.replace("OPTIMAL", "INTEGER EMPTY"), "no decision"),
        (GLPK[: GLPK.index("     2 y")], "cut short"),
        ("This problem is infeasible", "no decision"),
        ("\nValue of objective function: 3", "-S3"),
        ("NAME a\n C x 1", "cut short"),
        ("a\0b", "writeSlxSol"),
        ('{"CPLEXSolution": []}', "no list of variables"),
        (CPLEX[:-9], "cut short"),
        (CPLEX.replace('"optimal"', '"integer infeasible"'), "no decision"),
        (CPLEX.replace('Feasible="1"', 'Feasible="0"'), "no decision"),
        ("<a><CPLEXSolution/><CPLEXSolution/></a>", "one CPLEXSolution, not 2"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><a/>', "DOCTYPE"),
        (JSON[:-3], "cut short"),
        (JSON.replace("2", "3"), "no decision"),
        (JSON.replace("1.5", "NaN"), "not a number"),
        ('{"weights": 1}', "not a Gurobi solution"),
        pytest.param('{"a":' * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_bad_solutions_are_refused_by_file_and_cause(write, text, cause):
    with pytest.raises(InputError, match=f"a.sol.*{cause}"):
        read_solution(write("a.sol", text))


@pytest.mark.parametrize("name", ["", "x\ny", " x", "# x"])
def test_a_name_that_would_not_read_back_is_not_written(tmp_path, name):
    with pytest.raises(InputError, match="cannot hold the name"):
        write_solution(tmp_path / "a.sol", {name: 1}, 0)


def test_a_failed_write_keeps_the_old_file_and_leaves_no_other(write, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    path = write("a.sol", "old")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(InputError, match=r"a\.sol: cannot be written \(No space"):
        write_atomically(path, "new")
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]
