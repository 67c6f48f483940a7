"""The best decisions of an integer model whose features are not the observed ones."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import block_array, block_diag, csr_array

from obverse.core.arrays import Matrix, Vector
from obverse.core.budget import Budget
from obverse.core.challenge import Query
from obverse.problems.milp import BaseMilp
from obverse.problems.milp.objective import ScaledObjective
from obverse.theory.cases import TheoryCase, Unproved

_PRECISION = 1e-11
_ONLY_CASE = np.array([0])


def runners_up(
    theta: Vector, claim: float, case: TheoryCase, budget: Budget
) -> tuple[float, Matrix]:
    """Test the claim that every other decision is that far behind the observed one.

    Return how far behind they are proved to be, up to the claim, and the leads of some nearer.
    """
    cost = np.append(case.sign * theta[case.columns], claim)
    start = np.append(case.observation.decision, 1)
    proved, leads = claim, [np.empty((0, case.d))]
    for direction in _ways_to_differ(case):
        model = _move_or_pay(case, direction)
        challenger = model.challenger([model], [model.admit(start)])
        query = Query(cost, challenger.efforts - 1, _PRECISION, best=True)
        outcome = challenger.run(_ONLY_CASE, query, challenger.prepare(_ONLY_CASE, query), budget)
        if not outcome.settled or outcome.rivals.ray.any():
            raise Unproved
        unseen = outcome.precision * ScaledObjective(model.terms, cost, _PRECISION).unit
        proved = min(proved, claim - float(np.max(outcome.gap)) - unseen)
        leads.append(case.widen(case.sign * outcome.rivals.change[:, :-1]))
    return proved, np.vstack(leads)


def _move_or_pay(case: TheoryCase, direction: Vector) -> BaseMilp:
    """Return the model in which the features move along `direction`, or a last one is 1.

    Priced at the claim, that feature makes the observed decision a start that only a nearer rival
    beats. A proof from such a start is many times quicker than a solve from nothing.
    """
    model, one = case.model, csr_array([[1.0]])
    assert model is not None
    return BaseMilp(
        block_array([[model.A, None], [csr_array(direction[None]) @ model.features, one]]),
        np.append(model.row_lower, direction @ case.observation.features + 1),
        np.append(model.row_upper, np.inf),
        np.append(model.lower, 0),
        np.append(model.upper, 1),
        np.append(model.integer, True),
        block_diag([model.features, one], format="csr"),
    )


def _ways_to_differ(case: TheoryCase) -> Iterator[Vector]:
    """Yield directions such that all other whole features are at least 1 further along one.

    Features that can move only one way share a direction. So a binary model needs one solve.
    """
    low, high = case.box
    rises, falls = case.observation.features < high, case.observation.features > low
    if (rises != falls).any():
        yield rises.astype(float) - falls
    for feature in np.flatnonzero(rises & falls).tolist():
        axis = np.eye(1, len(low), feature)[0]
        yield axis
        yield -axis
