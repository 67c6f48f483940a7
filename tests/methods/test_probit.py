import numpy as np
import pytest
from noise import PLANTED, best, cosine
from scipy.optimize import approx_fprime
from scipy.stats import norm

import obverse as ov
from obverse.methods.estimation.likelihood import LogitModel
from obverse.methods.estimation.orthants import _OWN_VARIANCE, log_chances
from obverse.methods.estimation.probit import ProbitLikelihood
from obverse.methods.estimation.rival_sets import RivalSets


def table(seed, counts=(1, 3, 6, 2)):
    rows = np.random.default_rng(seed).normal(0.5, 1, size=(sum(counts), 4))
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    return RivalSets(rows, np.arange(len(counts)), np.array(counts), 1.0 + np.arange(len(counts)))


@pytest.mark.parametrize("seed", range(3))
def test_orthant_chances_are_those_of_simulated_weights(seed):
    sets, mean = table(seed), np.array([1.0, 0.5, 2.0, 0.0])
    draws = mean + np.random.default_rng(0).standard_normal((100_000, 4))
    wins = norm.cdf(draws @ sets.rows.T / np.sqrt(_OWN_VARIANCE))
    simulated = np.multiply.reduceat(wins, sets.starts, axis=1).mean(axis=0)
    assert np.exp(log_chances(sets.rows, sets.counts, mean)[0]) == pytest.approx(
        simulated, abs=0.02
    )


@pytest.mark.parametrize("length", [0.1, 1, 30])
def test_the_probits_slope_is_that_of_its_value(length):
    likelihood = ProbitLikelihood(table(0), LogitModel(length * PLANTED))
    slope = approx_fprime(likelihood.point, lambda point: likelihood(point)[0], 1e-6)
    # The slope is exact only at a fixed point of the propagation, which is stopped near one.
    assert likelihood(likelihood.point)[1] == pytest.approx(slope, abs=0.03 * np.linalg.norm(slope))


def test_a_decision_inside_its_rivals_hull_has_a_small_chance():
    rows = np.array([[1.0, 0], [-1, 0], [1, 0]])
    for length in (1, 1e3, 1e6):
        found = log_chances(rows, np.array([3]), np.array([length, 0.0]))
        assert found[0] < -2 and all(np.isfinite(part).all() for part in found)


def test_weights_that_vary_are_found_through_a_black_box(tmp_path):
    rng, planted, study = np.random.default_rng(0), np.array([1, 0.1, 0.15, 0.5]), []
    for _ in range(200):
        problem = ov.Assignment(rng.random((5, 5, 4)))
        taken = ov.Observation(problem, best(problem, planted * rng.normal(1, 0.3, 4)))
        box = ov.Oracle(
            lambda theta, p=problem: ov.Observation(p, best(p, theta)).features,
            feature_names=problem.feature_names,
        )
        study.append(ov.Observation(box, taken.features))
    fit = ov.fit(study, workers=1)
    assert fit.record.estimate.loss == "probit" and cosine(fit.theta, planted) > 0.998
    assert fit.record.solves < 17 * len(study)
    fit.save(tmp_path / "fit.json")
    assert ov.load(tmp_path / "fit.json").sample(20) == pytest.approx(fit.sample(20))
