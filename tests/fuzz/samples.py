"""Valid files to damage: those in tests/data, and the formats and sections that they lack."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import obverse as ov

_DATA = Path(__file__).parents[1] / "data"

_LP = """\\ENCODING=ISO-8859-1
Maximize
 gain: 3 x + 2.5 y - z + 4 Constant + 1
Subject To
 cap: x + 2 y + 3 <= 14
 band: -2 <= x - z <= 6
 span: y + z - Rgspan = 1
 - x - y + Constant >= -1e+2
Lazy Constraints
 late: x + b <= 9
Bounds
 -5 <= x <= 7
 y free
 -inf <= z <= 1e30
 0 <= Rgspan <= 4
 Constant = 1
Binaries
 b
Generals
 x
End
"""
_FIXED_MPS = """NAME          TWO WORDS
OBJSENSE
    MAX
OBJNAME
    net gain
ROWS
 N  net gain
 N  spare
 L  cap one
 G  floor
 E  span
COLUMNS
    MARKER    'MARKER'                 'INTORG'
    x one     net gain             3   cap one              1
    b         floor                1
    MARKER    'MARKER'                 'INTEND'
    y         net gain           2.5   span                 1
    z         spare                1   floor               -1
    Rgspan    span                -1
    Constant  net gain             4   cap one              2
RHS
    RHS       cap one             14   floor               -2
    RHS       net gain            -1   span                 1
RANGES
    RNG       cap one              9   span                -3
BOUNDS
 LI BND       x one               -5
 UI BND       x one                7
 BV BND       b
 FR BND       y
 MI BND       z
 UP BND       Rgspan               4
 FX BND       Constant             1
ENDATA
"""
_SOLUTIONS = {
    "cplex.sol": """<?xml version = "1.0" encoding="UTF-8" standalone="yes"?>
<CPLEXSolution version="1.2">
 <header solutionStatusString="integer optimal solution" primalFeasible="1" writeLevel="3"/>
 <linearConstraints><constraint name="cap" index="0" slack="6"/></linearConstraints>
 <variables>
  <variable name="x" index="0" value="2"/>
  <variable name="y" index="1" value="1.5"/>
  <variable name="Rgspan" index="4" value="0.5"/>
 </variables>
</CPLEXSolution>
""",
    "gurobi.json": """{"SolutionInfo": {"Status": 2, "ObjVal": 14.75, "SolCount": 1},
"Vars": [{"VarName": "x", "X": 2}, {"VarName": "y", "X": "1.5"}, {"VarName": "Constant", "X": 1}]}
""",
    "highs-sparse.sol": """Model status
Optimal

# Primal solution values
Feasible
Objective 14.75
# Columns -2
x 2 0
y 1.5 1
""",
    "highs-pretty.sol": """Columns
    Index Status        Lower        Upper       Primal         Dual  Type        Name
        0       BS           -5            7            2            0  Integer     x
        1       BS         -inf          inf          1.5            0  Continuous  y
        2       FR         -inf          inf            0           -1  Continuous  z
        3       LB            0            1            0            0  Integer     b
Rows
    Index Status        Lower        Upper       Primal         Dual  Name
        0       BS         -inf           11            5            0  cap

Model status: Optimal
""",
    "miplib.sol": "=obj= 14.75\nx 2\ny 1.5\n",
    "by-hand.sol": "# Monday\nx\t2\ny 1.5\n",
}


@dataclass(frozen=True)
class Sample:
    """A solution has the `model` that it solves."""

    name: str
    data: bytes
    model: Sample | None = None

    @classmethod
    def of(cls, path: Path, model: Sample | None = None) -> Sample:
        return cls(path.relative_to(_DATA).as_posix(), path.read_bytes(), model)

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix


_OWN_MODELS = {
    ".lp": Sample("sections.lp", _LP.encode()),
    ".mps": Sample("fixed.mps", _FIXED_MPS.encode()),
}


@cache
def models(suffix: str) -> list[Sample]:
    return [*map(Sample.of, _found(f"studies/*/day-1{suffix}")), _OWN_MODELS[suffix]]


@cache
def solutions() -> list[Sample]:
    written = [
        Sample.of(path.with_suffix(".sol"), Sample.of(path))
        for suffix in _OWN_MODELS
        for path in _found(f"studies/*/day-1{suffix}")
    ]
    model = _OWN_MODELS[".lp"]
    return written + [Sample(name, text.encode(), model) for name, text in _SOLUTIONS.items()]


@cache
def fits() -> list[Sample]:
    """Each released fit, and the same as it is saved now, with every newer key."""
    paths = _found("saved/fit-*.json")
    return [*map(Sample.of, paths), *(_saved(f"new-{p.name}", ov.load(p).save) for p in paths)]


@cache
def learners() -> list[Sample]:
    Learner, names = ov.online.Learner, ["fee", "urgent", "bulk"]
    taught = {
        "ruled": Learner(3, ["urgent >= fee"], fixed={"fee": 2}),
        "started": Learner(start=_DATA / "saved/fit-1-logit.json"),
        "mwu": Learner(3, "nonnegative", method="mwu"),
        "upa": Learner(3, "nonnegative", method=ov.methods.Upa(max_iterations=10)),
        **{name: Learner(3, method=name) for name in ("psgd", "metagrad", "ellipsoid", "rpa")},
        "centroid": Learner(3, method=ov.methods.Centroid(samples=10)),
    }
    for learner in taught.values():
        for table in np.random.default_rng(0).integers(-9, 10, (5, 4, 3)):
            best = (table @ [1, 2.37, 0.61]).argmax()
            learner.update(ov.Observation(ov.Choice(table, names), best, weight=2))
    made = taught | {"new": Learner(3), "folder": Learner(start=_DATA / "saved/fit-1-folder.json")}
    return [
        *map(Sample.of, _found("saved/learner-*.json")),
        *(_saved(f"{name}.json", learner.save) for name, learner in made.items()),
    ]


def _found(pattern: str) -> list[Path]:
    return sorted(_DATA.glob(pattern))


def _saved(name: str, save: Callable[[Path], None]) -> Sample:
    with TemporaryDirectory() as folder:
        save(path := Path(folder, name))
        return Sample(name, path.read_bytes())
