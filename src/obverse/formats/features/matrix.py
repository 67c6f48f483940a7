"""The features of a model that has no rules, and how several models come to share one list."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from obverse.core.arrays import Indices, Vector
from obverse.core.errors import InputError
from obverse.formats.models.model_file import ModelFile


@dataclass(frozen=True)
class Features:
    """Named features as the entries of a sparse matrix, whose rows count through `names`."""

    names: Sequence[str]
    rows: Indices
    columns: Indices
    values: Vector

    @classmethod
    def of_vectors(cls, vectors: Mapping[str, Vector]) -> Features:
        dense = np.array(list(vectors.values()), ndmin=2)
        rows, columns = dense.nonzero()
        return cls(list(vectors), rows, columns, dense[rows, columns])

    def __add__(self, other: Features) -> Features:
        return Features(
            [*self.names, *other.names],
            np.concatenate([self.rows, other.rows + len(self.names)]),
            np.concatenate([self.columns, other.columns]),
            np.concatenate([self.values, other.values]),
        )

    def matrix(self, positions: Mapping[str, int], n_variables: int) -> csr_array:
        """Lay the features out in the rows that `positions` gives them. Other rows are 0."""
        rows = np.array([positions[name] for name in self.names], dtype=np.intp)[self.rows]
        return csr_array((self.values, (rows, self.columns)), (len(positions), n_variables))


def own_features(models: Sequence[ModelFile]) -> list[Features]:
    """Return the named objectives if any model has several, or else each variable."""
    several = [model for model in models if len(model.objectives) > 1]
    if not several:
        return [_each_variable(model) for model in models]
    names = {name for model in several for name in model.objectives}
    for model in models:
        if not model.objectives or not names.issuperset(model.objectives):
            raise InputError(
                f"{model.path}: has none of the named objectives that {several[0].path.name} has "
                f"({', '.join(several[0].objectives)}). Name them here too, or add features.csv."
            )
    return [Features.of_vectors(model.objectives) for model in models]


def _each_variable(model: ModelFile) -> Features:
    diagonal = np.arange(len(model.variable_names))
    return Features(model.variable_names, diagonal, diagonal, np.ones(len(diagonal)))
