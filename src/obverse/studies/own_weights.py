"""The models' own objective, as weights on the features."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.sparse import csr_array, vstack

from obverse.core.arrays import Matrix, Vector
from obverse.core.batch import Batch, case_names
from obverse.core.errors import InputError
from obverse.core.observation import Observation
from obverse.core.problem import columns_named
from obverse.problems.milp import BaseMilp

# Files round their coefficients, so two that agree to this share are the same.
_AGREE = 1e-5
_REMEDY = "Give today's weights by name or in a file."


def own_weights(cases: Sequence[Observation]) -> dict[str, float]:
    """Return the weights under which the features add up to every model's own objective."""
    if isinstance(cases, Batch):
        raise InputError(f"today='model' needs models with an objective, not a table. {_REMEDY}")
    labels = case_names(cases)
    models = [_model_of(case, label) for case, label in zip(cases, labels, strict=True)]
    names = tuple(dict.fromkeys(name for model, _ in models for name in model.feature_names))
    # A variable that cannot move adds only a constant.
    free = [np.flatnonzero(model.lower < model.upper) for model, _ in models]
    terms = csr_array(
        vstack([_spread(model, names)[own] for (model, _), own in zip(models, free, strict=True)])
    )
    costs = np.concatenate(
        [objective[own] for (_, objective), own in zip(models, free, strict=True)]
    )
    theta = _least_squares(terms, costs)
    made, sizes = terms @ theta, abs(terms) @ np.abs(theta) + np.abs(costs)
    if (misses := np.abs(made - costs) - _AGREE * sizes).max(initial=0) > 0:
        outside = (np.diff(terms.indptr) == 0) & (costs != 0)
        row = int(outside.argmax() if outside.any() else misses.argmax())
        case = np.repeat(np.arange(len(free)), list(map(len, free)))[row]
        variable = models[case][0].variable_names[np.concatenate(free)[row]]
        cause = "is in no feature" if outside.any() else f"the closest weights give {made[row]:g}"
        raise InputError(
            f"The features cannot express the models' own objective. In case '{labels[case]}', "
            f"'{variable}' has the coefficient {costs[row]:g}, but {cause}. "
            f"Add a feature for it, or {_REMEDY[0].lower()}{_REMEDY[1:]}"
        )
    if not theta.any():
        raise InputError(f"today='model', but the models' objectives are empty. {_REMEDY}")
    return dict(zip(names, theta.tolist(), strict=True))


def _model_of(case: Observation, label: str) -> tuple[BaseMilp, Vector]:
    model = getattr(case.problem, "linear", case.problem)
    if not isinstance(model, BaseMilp) or (objective := model.own_objective()) is None:
        raise InputError(
            f"today='model', but case '{label}' has no single linear objective. {_REMEDY}"
        )
    return model, objective


def _spread(model: BaseMilp, names: Iterable[str]) -> csr_array:
    """Return a row for each variable, and a column for each of the study's features."""
    own, names = csr_array(model.features.T), tuple(names)
    columns = columns_named(model.feature_names, names)[own.indices]
    return csr_array((own.data, columns, own.indptr), (own.shape[0], len(names)))


def _least_squares(terms: csr_array, costs: Vector) -> Vector:
    gram = terms.T @ terms
    lengths = np.sqrt(gram.diagonal())
    lengths[lengths == 0] = 1.0
    inverse: Matrix | None = None
    if gram.nnz > np.count_nonzero(gram.diagonal()):
        inverse = np.linalg.pinv(gram.toarray() / np.outer(lengths, lengths), 1e-13, hermitian=True)
    theta = np.zeros(len(lengths))
    # Refinement wins back the digits that a huge penalty costs the small ones.
    for _ in range(3):
        rest = (costs - terms @ theta) @ terms / lengths
        theta += (rest if inverse is None else inverse @ rest) / lengths
    theta[np.abs(theta * lengths) < 1e-13 * np.abs(theta * lengths).max()] = 0.0
    return np.array([float(f"{weight:.12g}") for weight in theta])
