"""Listed whole numbers, with margins that floats cannot see."""

from fractions import Fraction

import numpy as np
import pytest
from enumeration import Listed

import obverse as ov


def tight(K, d):
    unit = np.eye(d)
    return Listed(
        [np.vstack([unit[0], 0 * unit[0], -unit[-1], K * unit[:-1] - unit[1:]])], [0], "max"
    )


def wins_in_rationals(study, theta):
    weights = [Fraction(weight) for weight in theta.tolist()]
    return all(sum(map(Fraction.__mul__, weights, cut, strict=True)) > 0 for cut in study.cuts())


@pytest.mark.parametrize("allowed", ["any", "nonnegative"])
@pytest.mark.parametrize(("K", "d"), [(2, 4), (10, 12), (10, 25), (1000, 12)])
def test_the_tight_family_is_exact(K, d, allowed):
    fit = ov.fit(tight(K, d).as_choices(), allowed=allowed)
    assert fit.verdict == "exact"
    assert wins_in_rationals(tight(K, d), fit.theta)
    assert ov.verify(fit).passed


def between(low, high):
    """Weights (1, t) fit when low < t < high, each given as a numerator and a denominator."""
    rivals = [[-low[0], low[1]], [high[0], -high[1]], [9, 9]]
    return Listed([np.array([[0, 0], *rivals], float)], [0])


@pytest.mark.parametrize("fixed", [None, {"f0": 0.1}])
def test_a_sliver_of_1e_14_is_exact(fixed):
    n = 10**7
    study = between((n - 1, n), (n, n + 1))
    fit = ov.fit(study.as_choices(), fixed=fixed)
    assert fit.verdict == "exact"
    assert wins_in_rationals(study, fit.theta)


def test_a_sliver_that_holds_no_float_is_too_fine():
    n = 10**10
    fit = ov.fit(between((n - 1, n), (n, n + 1)).as_choices())
    assert (fit.verdict, fit.stopped_by) == ("stopped", "too_fine")
