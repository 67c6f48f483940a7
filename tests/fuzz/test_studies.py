import pytest
from fuzz.studies import KINDS, SOLVERS, check_study

import obverse as ov

# Each of these once had a false proof, or an exact verdict that `predict` could not confirm.
ONCE_WRONG = [
    *(72, 474, 569, 659, 838, 1454, 3037, 5692, 5984, 7084, 9095, 26188, 31867, 34432, 35482),
    *(40630, 41309, 53996, 55176, 58855, 59759, 70882, 72504, 74094, 88557),
]
# Nothing in these is too fine for a solver.
ALWAYS_DECIDED = {"plain", "scaled", "constant", "tiny", "fine"}


@pytest.mark.parametrize("seed", sorted({*range(6 * len(KINDS) * len(SOLVERS)), *ONCE_WRONG}))
def test_a_verdict_keeps_its_promise_with_each_prover(seed):
    try:
        kind, verdict = check_study(seed)
    except ov.InputError as error:
        if "Gurobi cannot start" not in str(error):
            raise
        pytest.skip(f"Gurobi's licence has lapsed: {error}")
    assert verdict != "stopped" or kind not in ALWAYS_DECIDED
