"""The shared part of adapters whose models are plain MILPs."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from obverse.core.arrays import Vector, share_apart
from obverse.core.errors import InputError
from obverse.core.plan import Sense
from obverse.core.problem import Problem
from obverse.modelling.adapter import Adapter
from obverse.modelling.decisions import as_decision
from obverse.problems.milp import BaseMilp
from obverse.problems.milp.completion import Partial

# A linear expression: its columns, their coefficients, and its constant. Columns may repeat.
Terms = tuple[Any, Any, float]
# For tools whose variables belong to a model only by being used in it.
IF_IT_BELONGS = " If it belongs here, use it in a constraint or in the objective."


@dataclass(frozen=True)
class Matrices:
    """A model's constraints, as `Milp` takes them. Names may be missing or repeated."""

    A: Any
    row_lower: Any
    row_upper: Any
    lower: Any
    upper: Any
    integer: Any
    variable_names: Sequence[str | None]
    row_names: Sequence[str | None]


class LinearAdapter(Adapter):
    """A subclass reads each feature with `read_features`, and then calls `hold`."""

    objective: Terms | None = None

    @abstractmethod
    def terms(self, expression: Any) -> Terms:
        """Read a feature that is not a plain number."""

    def read_objective(self, expression: Any) -> None:
        """Keep the model's own objective, if it is linear. Only today="model" needs it."""
        with suppress(InputError):
            self.objective = None if expression is None else self.terms(expression)

    def read_features(self, features: Mapping[str, Any]) -> None:
        self.features = features
        self.feature_terms: list[Terms] = []
        for name, feature in features.items():
            try:
                terms = self._feature(feature)
                if not (np.isfinite(terms[1]).all() and np.isfinite(terms[2])):
                    raise InputError("It has a coefficient or a constant that is not a number.")
            except InputError as error:
                raise InputError(f"Feature '{name}': {error}") from None
            self.feature_terms.append(terms)

    def _feature(self, feature: Any) -> Terms:
        if isinstance(feature, np.ndarray):
            if feature.size != 1:
                raise InputError("It is an array, and a feature is one number. Sum its entries.")
            feature = feature.item()
        return ([], [], float(feature)) if isinstance(feature, Real) else self.terms(feature)

    def hold(self, matrices: Matrices) -> None:
        self.matrices = matrices
        self.names = distinct(matrices.variable_names, "x")
        self._lower = np.asarray(matrices.lower, dtype=float)
        self._upper = np.asarray(matrices.upper, dtype=float)

    def problem(self, sense: Sense) -> Problem:
        return ModelMilp(self, sense)

    def defaults(self) -> Vector:
        return np.where(self._lower == self._upper, self._lower, 0.0)

    def completed(self, values: Vector) -> Vector:
        # Solvers give no value to a variable that nothing mentions.
        used = np.zeros(len(values), dtype=bool)
        used[csr_array(self.matrices.A).indices] = True
        for columns, _, _ in self.feature_terms:
            used[np.asarray(columns, dtype=np.intp)] = True
        whole = np.asarray(self.matrices.integer, dtype=bool)
        lower = np.where(whole, np.ceil(self._lower), self._lower)
        upper = np.where(whole, np.floor(self._upper), self._upper)
        settled = np.isnan(values) & (~used | (lower == upper))
        return np.where(settled, np.clip(0.0, lower, upper), values)


class ModelMilp(BaseMilp):
    """A tool's model. If features have constants, a last column that is fixed at 1 carries them."""

    def __init__(self, adapter: LinearAdapter, sense: Sense) -> None:
        model, count = adapter.matrices, len(adapter.names)
        if not count:
            raise InputError("The model has no variables.")
        extra = int(any(constant for _, _, constant in adapter.feature_terms))
        rows = [
            (np.append(columns, [count] * extra), np.append(factors, [constant] * extra))
            for columns, factors, constant in adapter.feature_terms
        ]
        A = csr_array(model.A)
        super().__init__(
            csr_array((A.data, A.indices, A.indptr), shape=(A.shape[0], count + extra)),
            model.row_lower,
            model.row_upper,
            np.append(model.lower, [1] * extra),
            np.append(model.upper, [1] * extra),
            # The extra column must not make an LP a MILP, nor a pure integer model a mixed one.
            np.append(model.integer, [np.any(model.integer)] * extra),
            sparse_rows(
                np.concatenate([columns for columns, _ in rows]),
                np.concatenate([factors for _, factors in rows]),
                [len(columns) for columns, _ in rows],
                count + extra,
            ),
            adapter.features,
            sense,
            variable_names=distinct([*adapter.names, "(constant)"], "x")
            if extra
            else adapter.names,
            row_names=distinct(model.row_names, "row "),
        )
        self._count, self._objective = count, adapter.objective

    def own_objective(self) -> Vector | None:
        if self._objective is None:
            return None
        (columns, factors, _), objective = self._objective, np.zeros(len(self.lower))
        np.add.at(objective, np.asarray(columns, np.intp), np.asarray(factors, float))
        return objective

    def given(self, decision: Any) -> Vector:
        """Return a decision's value for each variable, unchecked, and NaN where it is unknown."""
        return self._values(decision)

    def _values(self, decision: Any) -> Vector:
        if decision is None:
            raise InputError(self.undecided or "Give a decision, not None.")
        if self.adapter is not None:
            decision = as_decision(self.adapter, decision)
        given = decision.values if isinstance(decision, Partial) else decision
        if np.shape(given) == (self._count,) != self.lower.shape:
            given = np.append(given, 1.0)
        return super()._values(Partial(given) if isinstance(decision, Partial) else given)

    def named(self, decision: Vector) -> dict[str, float]:
        return dict(zip(self.variable_names, decision[: self._count].tolist(), strict=False))

    def share_changed(self, decision: Vector, other: Vector) -> float:
        counted = np.flatnonzero((self.integer | ~self.integer.any())[: self._count])
        return share_apart(decision[counted], other[counted])

    def __getstate__(self) -> dict[str, Any]:
        # A cluster's workers need only the matrices, and many tools' models cannot be sent.
        return {key: value for key, value in vars(self).items() if key != "adapter"}

    def __copy__(self) -> ModelMilp:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin


def sparse_rows(columns: Any, factors: Any, lengths: Any, width: int) -> csr_array:
    """Return the matrix whose rows take these numbers of entries, in turn."""
    starts = np.append(0, np.cumsum(lengths, dtype=np.intp))
    entries = np.asarray(factors, dtype=float), np.asarray(columns, dtype=np.intp)
    return csr_array((*entries, starts), shape=(len(lengths), width))


def stacked_rows(rows: Iterable[tuple[Sequence[int], Iterable[float]]], width: int) -> csr_array:
    """Return the matrix whose rows have these columns and coefficients."""
    columns, factors, lengths = list[int](), list[float](), []
    for places, coefficients in rows:
        columns += places
        factors += coefficients
        lengths.append(len(places))
    return sparse_rows(np.fromiter(columns, np.intp), np.fromiter(factors, float), lengths, width)


def row_limits(senses: Any, sides: Any, at_most: Any, at_least: Any) -> tuple[Vector, Vector]:
    """Turn senses and right-hand sides into limits. Any other sense is an equation."""
    senses, sides = np.asarray(senses), np.asarray(sides, dtype=float)
    return np.where(senses == at_most, -np.inf, sides), np.where(senses == at_least, np.inf, sides)


def bounds(values: Iterable[Any], missing: float) -> Vector:
    """Return bounds in which None stands for `missing`."""
    return np.array([missing if value is None else value for value in values], dtype=float)


def distinct(names: Sequence[Any], prefix: str) -> Sequence[str]:
    """Name by its place whatever has no name, and mark each repeat with its place."""
    if all(names) and len(set(names)) == len(names):
        return names
    taken, result = set(names), dict[str, None]()
    for place, given in enumerate(names):
        name = given or f"{prefix}{place}"
        while name in result or (name != given and name in taken):
            name = f"{name}#{place}"
        result[name] = None
    return list(result)
