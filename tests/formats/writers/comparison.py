"""Whether what was read is the specimen that was written."""

from math import inf

import numpy as np


def one_sided(A, lower, upper):
    """Return rows as a set of inequalities, since a writer may split a range in two."""
    sides = [*zip(A, upper, strict=True), *zip(-A, -np.array(lower), strict=True)]
    return {(*row, limit) for row, limit in sides if limit < inf and row.any()}


def columns_of(specimen, problem):
    """Return where each variable with a cost stands in the problem."""
    sizes = np.abs(problem.own_objective()).tolist()
    return [sizes.index(abs(v.cost)) for v in specimen.variables if v.cost]


def assert_same_model(specimen, problem):
    used = [v for v in specimen.variables if v.cost]
    columns = columns_of(specimen, problem)
    assert len(problem.variable_names) <= len(specimen.variables), problem.variable_names
    assert np.count_nonzero(problem.own_objective()) == len(used), problem.variable_names
    for v, j in zip(used, columns, strict=True):
        assert (problem.lower[j], problem.upper[j]) == (v.lower, v.upper), v
        assert problem.integer[j] == v.integer or v.lower == v.upper, v
    A = np.array([[row.terms.get(j, 0) for j in range(len(used))] for row in specimen.rows])
    written = one_sided(A, *zip(*((row.lower, row.upper) for row in specimen.rows), strict=True))
    read = one_sided(problem.A.toarray()[:, columns], problem.row_lower, problem.row_upper)
    assert read == written, "the rows differ"


def assert_same_direction(specimen, problem):
    sign = 1 if (problem.sense == "max") == specimen.maximise else -1
    costs = sign * problem.own_objective()[columns_of(specimen, problem)]
    assert costs.tolist() == [v.cost for v in specimen.variables if v.cost], "the sense is lost"


def assert_same_decision(specimen, case):
    read = case.decision[columns_of(specimen, case.problem)]
    assert read.tolist() == [v.best for v in specimen.variables if v.cost], read
