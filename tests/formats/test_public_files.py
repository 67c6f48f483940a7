"""Published models and solutions, against the values stated for them."""

import numpy as np
import pytest

from obverse.core.budget import Budget
from obverse.core.errors import InputError
from obverse.core.observation import Observation
from obverse.formats.features.rules import FeatureRule
from obverse.formats.solutions.solution import read_solution
from obverse.studies.models import Milp

OBJECTIVE = [FeatureRule("objective", "*", None)]
OPTIMA = {
    "p0033.mps": 3089,
    "lseu.mps": 1120,
    "p0201.mps.gz": 7615,
    "stein27.mps.gz": 18,
    "gt2.mps": 21166,
    "flugpl.mps": 1201500,
    "bell5.mps": 8966406.492,
    "egout.mps": 568.1007,
    "rgn.mps": 82.19999924,
    "MANN_a9.clq.lp": 16,
    "block_milp.lp": -88,
    "exmip1.mps": 3.236842105,
    "issue-2446.mps": -785.3552363,
}
STARTED = {
    "lseu.mps": 13,
    "gt2.mps": 25,
    "flugpl.mps": 15,
    "bell5.mps": 55,
    "egout.mps": 113,
    "MANN_a9.clq.lp": 16,
}


@pytest.mark.parametrize("name", OPTIMA)
def test_models_read_to_their_stated_optimum(public_data, name):
    response = Milp.read(public_data / "milp" / name, OBJECTIVE).solve(np.ones(1), Budget())
    assert response.status == "optimal"
    assert response.plan.features[0] == pytest.approx(OPTIMA[name], rel=1e-8)


@pytest.mark.parametrize(
    ("model", "solution", "listed", "objective"),
    [
        *((f"milp/{name}", f"{name}.mst", count, OPTIMA[name]) for name, count in STARTED.items()),
        ("solutions/test2.lp", "test2.cplex.sol", 2, 2),
        ("solutions/test2.lp", "test2.soln", 2, 2),
        ("solutions/puzzle/model.lp", "puzzle/model.sol", 324, 0),
    ],
)
def test_solutions_read_to_their_stated_point(public_data, model, solution, listed, objective):
    values = read_solution(public_data / "solutions" / solution).values
    case = Observation(Milp.read(public_data / model, OBJECTIVE), values)
    assert len(values) == listed
    assert case.features[0] == pytest.approx(objective, rel=1e-8)


def test_a_partial_start_reads_but_is_no_decision(public_data):
    problem = Milp.read(public_data / "milp/flugpl.mps", OBJECTIVE)
    values = read_solution(public_data / "solutions/flugpl_integer.sol").values
    assert problem.features @ [values[name] for name in problem.variable_names] == [975000]
    with pytest.raises(InputError, match="constraint"):
        Observation(problem, values)
