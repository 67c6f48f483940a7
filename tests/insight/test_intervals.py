"""Intervals for planners that the likelihood does not describe."""

import numpy as np
import pytest
from noise import logit_choices, observed
from scipy.special import softmax

import obverse as ov
from benchmarks import intervals


def overconfident(seed, cases=1500):
    """The choices between distant alternatives are made at random, which no logit expects."""
    rng = np.random.default_rng(seed)
    features, chosen = logit_choices(seed, cases, sharpness=3)
    odd = rng.random(cases) < 0.1
    features[odd] *= 4
    return features, np.where(odd, rng.integers(4, size=cases), chosen)


def test_a_wrong_logit_has_sandwich_intervals_and_classical_errors():
    features, chosen = overconfident(0)
    fit = ov.fit(observed(features, chosen), method="logit")
    shares = softmax(features @ fit.theta, axis=1)
    centred = features - np.einsum("ij,ijk->ik", shares, features)[:, None]
    bread = np.linalg.inv(np.einsum("ij,ijk,ijl->kl", shares, centred, centred))
    scores = centred[np.arange(len(chosen)), chosen]
    classical, robust = np.sqrt([np.diag(bread), np.diag(bread @ scores.T @ scores @ bread)])
    assert (robust > 1.3 * classical).any()
    assert [*fit.standard_errors.values()] == pytest.approx(classical, rel=1e-3)
    assert fit.sample(3000).std(axis=0) == pytest.approx(robust, rel=0.12)


def test_a_case_that_counts_as_three_narrows_the_intervals_as_three_do():
    features, chosen = overconfident(1, 400)
    weighted = [
        ov.Observation(ov.Choice(menu), k, weight=3)
        for menu, k in zip(features, chosen, strict=True)
    ]
    repeated = observed(features.repeat(3, axis=0), chosen.repeat(3))
    one, other = (ov.fit(s, method="logit").sample(3000).std(axis=0) for s in (weighted, repeated))
    assert one == pytest.approx(other, rel=0.12)


def test_intervals_allow_for_the_loss_that_another_sample_would_choose():
    covered, _, chosen = intervals.measure(intervals.assignments(4), "auto", range(12))
    assert "perturbed" in chosen and "mixture" in chosen
    assert covered.min() > 0.9


def test_an_interval_holds_an_estimate_that_is_on_a_limit():
    fit = ov.fit(observed(*logit_choices(0)), "nonnegative")
    assert fit.ranges()["b"][0] <= fit.weights["b"] < 1e-3
