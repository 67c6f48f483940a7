"""Writes a MILP row by row, and fills in the helper variables of a plan."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.sparse import csr_array

import obverse as ov

Terms = dict[int, float]  # coefficients, by column


def total(columns: Iterable[int], coefficient: float = 1.0) -> Terms:
    return dict.fromkeys(columns, coefficient)


class Builder:
    def __init__(self, feature_names: Sequence[str]) -> None:
        self.features: dict[str, Terms] = {name: {} for name in feature_names}
        self.variables: list[tuple[str, float, bool]] = []
        self.rows: list[tuple[str, Terms, float, float]] = []
        self.helpers: list[tuple[int, Terms, float]] = []

    def variable(self, name: str, upper: float = np.inf, integer: bool = False) -> int:
        self.variables.append((name, upper, integer))
        return len(self.variables) - 1

    def binary(self, name: str) -> int:
        return self.variable(name, 1, True)

    def charge(self, feature: str, column: int, amount: float = 1.0) -> int:
        self.features[feature][column] = amount
        return column

    def penalty(
        self, feature: str, where: str, upper: float = np.inf, integer: bool = False
    ) -> int:
        """Add a variable that counts towards a feature, and is named after it."""
        return self.charge(feature, self.variable(f"{feature}[{where}]", upper, integer))

    def row(self, name: str, terms: Terms, lower: float = -np.inf, upper: float = np.inf) -> None:
        self.rows.append((name, terms, lower, upper))

    def at_most(self, name: str, terms: Terms, limit: float, excess: int) -> None:
        """Add terms - excess <= limit."""
        self.row(name, terms | {excess: -1}, upper=limit)
        self.helpers.append((excess, terms, limit))

    def at_least(self, name: str, terms: Terms, limit: float, shortfall: int) -> None:
        """Add terms + shortfall >= limit."""
        self.row(name, terms | {shortfall: 1}, lower=limit)
        self.helpers.append((shortfall, _negated(terms), -limit))

    def balance(self, name: str, terms: Terms, target: float, shortfall: int, excess: int) -> None:
        """Add terms + shortfall - excess = target."""
        self.row(name, terms | {shortfall: 1, excess: -1}, target, target)
        self.helpers += [(shortfall, _negated(terms), -target), (excess, terms, target)]

    def complete(self, columns: Iterable[int], values: float | np.ndarray = 1.0) -> np.ndarray:
        """Return the decision with these values, and each helper as small as its rows allow."""
        x = np.zeros(len(self.variables))
        x[list(columns)] = values
        for helper, terms, limit in self.helpers:
            x[helper] = max(x[helper], sum(a * x[j] for j, a in terms.items()) - limit)
        return x

    def milp(self) -> ov.Milp:
        names, upper, integer = zip(*self.variables, strict=True)
        row_names, terms, row_lower, row_upper = zip(*self.rows, strict=True)
        return ov.Milp(
            A=self._matrix(terms),
            row_lower=row_lower,
            row_upper=row_upper,
            upper=upper,
            integer=integer,
            features=self._matrix(list(self.features.values())),
            feature_names=list(self.features),
            variable_names=names,
            row_names=row_names,
        )

    def _matrix(self, rows: Sequence[Terms]) -> csr_array:
        values = [float(a) for row in rows for a in row.values()]
        columns = [j for row in rows for j in row]
        starts = np.cumsum([0, *map(len, rows)])
        matrix = csr_array((values, columns, starts), shape=(len(rows), len(self.variables)))
        return matrix.sorted_indices()


def _negated(terms: Terms) -> Terms:
    return {j: -a for j, a in terms.items()}
