"""Finite chains, against closed forms, enumeration of events and simulation."""

from itertools import product

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

import obverse as ov
from obverse.mcmc import FiniteChain

TWO = FiniteChain([[0.9, 0.1], [0.3, 0.7]])
quick = settings(max_examples=40, deadline=None, derandomize=True)


@st.composite
def chains(draw):
    size = draw(st.integers(1, 5))
    counts = draw(arrays(int, (size, size), elements=st.integers(0, 4), fill=st.nothing()))
    counts[np.arange(size), np.arange(size) - 1] += 1  # A cycle makes it irreducible.
    return FiniteChain(counts / counts.sum(axis=1, keepdims=True))


def walk(size, up):
    matrix = up * np.eye(size, k=1) + (1 - up) * np.eye(size, k=-1)
    return FiniteChain(matrix + np.diag(1 - matrix.sum(axis=1)).round(12))


def test_two_states():
    assert (TWO.mean([0, 1]), TWO.asymptotic_variance([0, 1])) == pytest.approx((0.25, 0.75))
    assert TWO.total_variation(90) == pytest.approx(0.75 * 0.6 ** np.arange(91), rel=1e-9, abs=0)
    assert TWO.total_variation(2, start=0) == pytest.approx([0.25, 0.15, 0.09])
    assert (TWO.alpha(2), TWO.rho(2), TWO.phi(2)) == pytest.approx((0.0675, 0.36, 0.27))
    assert TWO.reversible and TWO.period == 1


def test_intervals_cover_the_exact_mean():
    rng = np.random.default_rng(0)
    path = np.zeros((10_000, 600), dtype=bool)
    for step in range(1, len(path)):
        path[step] = rng.random(600) < np.where(path[step - 1], 0.7, 0.1)
    average = ov.mcmc.batch_means(path)
    assert 0.92 <= np.mean((average.low < 0.25) & (average.high > 0.25)) <= 0.98
    assert average.variance.mean() == pytest.approx(TWO.asymptotic_variance([0, 1]), rel=0.04)


def test_rare_moves_and_rare_states_keep_their_digits():
    p, q = 1e-18, 3e-18
    sticky = FiniteChain([[1 - p, p], [q, 1 - q]])
    assert sticky.asymptotic_variance([0, 1]) == pytest.approx(p * q * 2 / (p + q) ** 3)
    assert walk(60, 0.1).stationary == pytest.approx(8 / 9 / 9.0 ** np.arange(60), rel=1e-9, abs=0)
    assert walk(400, 0.9).stationary[-1] == pytest.approx(8 / 9)


def test_a_cycle_with_a_transient_state():
    chain = FiniteChain(sparse.csr_array(np.eye(4)[[1, 2, 3, 1]]))
    assert chain.stationary == pytest.approx([0, 1 / 3, 1 / 3, 1 / 3])
    assert chain.period == 3 and not chain.reversible
    assert chain.asymptotic_variance([9, 1, 2, 4]) == pytest.approx(0)
    assert (chain.rho(50), chain.phi(50)) == pytest.approx((1, 2 / 3))
    failed = chain.minorisation({1, 2})
    assert not failed and not chain.transitions[failed.witness, range(4)].any()


@quick
@given(chains())
def test_variance_is_the_sum_of_covariances(chain):
    assume(chain.period == 1 and chain.phi(400) < 1e-12)
    law, f = chain.stationary, np.arange(len(chain)) ** 2
    assert law @ chain.transitions == pytest.approx(law)
    g = ahead = f - law @ f
    total = law @ g**2
    for _ in range(400):
        ahead = chain.transitions @ ahead
        total += 2 * law @ (g * ahead)
    assert chain.asymptotic_variance(f) == pytest.approx(total, abs=1e-8)


@quick
@given(chains(), st.integers(1, 4))
def test_coefficients_meet_their_definitions_and_inequalities(chain, lag):
    law = chain.stationary
    ahead = np.linalg.matrix_power(chain.transitions, lag)
    events = np.array(list(product([0, 1], repeat=len(chain)))[1:])
    chances = events @ law
    gaps = np.abs(events * law @ ahead @ events.T - np.outer(chances, chances))
    alpha, rho, phi = chain.alpha(lag), chain.rho(lag), chain.phi(lag)
    assert (alpha, phi) == pytest.approx((gaps.max(), (gaps / chances[:, None]).max()))
    back = ahead.T * law / law[:, None]
    assert rho**2 == pytest.approx(
        np.sort([0, *np.linalg.eigvals(ahead @ back).real])[-2], abs=1e-9
    )
    assert 4 * alpha <= rho + 1e-9 and 2 * alpha <= phi + 1e-9 and rho**2 <= 4 * phi + 1e-9
    assert chain.rho(lag + 1) <= rho * chain.rho(1) + 1e-9
    assert chain.total_variation(lag)[-1] == pytest.approx(phi)
    assert chain.phi(3 * lag) <= (1 - chain.minorisation(steps=lag).epsilon) ** 3 + 1e-9


def test_alpha_on_many_states():
    assert FiniteChain(0.5 * np.eye(16) + 0.5 / 16).alpha(1) == pytest.approx(0.125)


def test_drift_and_minorisation_of_a_walk():
    chain, V = walk(10, 0.2), 2.0 ** np.arange(10)
    drift = chain.drift(V, [0])
    assert drift and (drift.d, drift.b) == pytest.approx((0.2, 0.4))
    linear = chain.drift(np.arange(1, 11), np.arange(10) == 0, power=0)
    assert (linear.d, linear.b) == pytest.approx((0.6, 0.8))
    V[4] = 1
    assert not chain.drift(V, [0]) and chain.drift(V, [0]).witness == 4
    assert not walk(10, 0.5).drift(1 + 0.1 * np.arange(10), [0])
    assert chain.drift(V, range(10)).witness is None
    small = chain.minorisation([0, 1])
    assert small.epsilon == pytest.approx(0.8) and small.measure[0] == 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: FiniteChain(np.eye(2)), "states 0 and 1"),
        (lambda: FiniteChain([[0.5, 0.4], [0, 1]]), "Row 0 .* not 0.9"),
        (lambda: FiniteChain([[2, -1], [0, 1]]), "state 0 to 1"),
        (lambda: FiniteChain([1]), "square"),
        (lambda: FiniteChain(sparse.eye(10**5)), "5,000 states"),
        (lambda: walk(30, 0.5).alpha(1), "at most 26"),
        (lambda: TWO.rho(0), "lag"),
        (lambda: TWO.drift([0, 1], [0]), "1 or more"),
        (lambda: TWO.minorisation([]), "at least one"),
        (lambda: TWO.minorisation([2]), "from 0 to 1"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ov.InputError, match=message):
        call()


def test_the_law_of_a_large_dense_chain():
    chain = FiniteChain(np.random.default_rng(0).dirichlet(np.full(150, 0.1), 150))
    assert chain.stationary == pytest.approx(np.linalg.matrix_power(chain.transitions, 64)[0])
